"""dsw and dgp against cases worked out step by step from section 4 of He, Li and Zhuge (2016)."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from differentia.summarize import Limit, select
from differentia.summarize.selection import published
from differentia.summarize.selection.draft import Draft
from differentia.summarize.selection.published import word_scores

GROUP_WORDS = np.array([[0.40, 0.48, 0.12, 0.00], [0.30, 0.20, 0.16, 0.34]])  # column norms: 0.5, 0.52, 0.2, 0.34
SCORES = np.array([0.10 / 0.55, 0.28 / 0.57, -0.04 / 0.25, -0.34 / 0.39])


def draft_of(costs, room):
    return Draft(SimpleNamespace(candidates=[np.arange(len(costs))], costs=costs, limit=Limit(room)), 0)


def pick_by_word_scores(counts, scores, costs, room, threshold=0.8):
    return published.pick_by_word_scores(draft_of(costs, room), counts, scores, threshold)


def pick_by_probability(counts, group_words, background, costs, room, balance=0.5):
    return published.pick_by_probability(draft_of(costs, room), counts, group_words, background, balance)


def ones(rows):
    return np.ones(len(rows), dtype=int)


def test_word_scores_by_hand():
    np.testing.assert_allclose(word_scores(GROUP_WORDS), [SCORES, -SCORES])


def test_word_scores_sum_over_the_other_groups_or_take_the_named_one():
    words = np.array([[0.6], [0.3], [0.2]])  # the norm is 0.7
    np.testing.assert_allclose(word_scores(words)[:, 0], [0.7 / 0.75, -0.2 / 0.75, -0.5 / 0.75])
    np.testing.assert_allclose(word_scores(words, against=2)[[0, 2], 0], [0.4 / (0.4**0.5 + 0.05), -0.5 / 0.75])


def test_dsw_ranks_by_mean_score_and_skips_the_redundant():
    rows = [[0, 0, 1, 1], [1, 1, 0, 0], [1, 3, 0, 0], [0, 2, 0, 0]]  # cosines with the last: 0, 0.707, 0.949
    picks = pick_by_word_scores(sparse.csr_array(rows), SCORES, ones(rows), 4)
    assert [pick.sentence for pick in picks] == [3, 1, 0]
    assert [pick.score for pick in picks] == pytest.approx([0.491228, 0.336523, -0.515897], abs=1e-6)


def test_dsw_keeps_a_cosine_of_exactly_the_threshold():
    rows = [[0, 1, 0, 0], [3, 4, 0, 0]]
    assert len(pick_by_word_scores(sparse.csr_array(rows), SCORES, ones(rows), 2)) == 2
    assert len(pick_by_word_scores(sparse.csr_array(rows), SCORES, ones(rows), 2, threshold=0.79)) == 1


def test_dsw_passes_over_a_sentence_that_does_not_fit():
    rows = sparse.csr_array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]])
    assert [pick.sentence for pick in pick_by_word_scores(rows, SCORES, np.array([6, 5, 4]), 10)] == [0, 2]


def test_dgp_squares_and_renormalises_by_hand():
    # ϑ goes from (.5, .3, .2) to (.25, .3, .2) / .75, so the repeat falls behind; then to (1/3, .16, 4/15) / .76.
    rows, group = [[1, 0, 0], [1, 0, 0], [0, 1, 0]], np.array([0.5, 0.3, 0.2])
    picks = pick_by_probability(sparse.csr_array(rows), group, np.array([0.25, 0.25, 0.5]), ones(rows), 3)
    assert [pick.sentence for pick in picks] == [0, 2, 1]
    assert [pick.score for pick in picks] == pytest.approx([log(2) / 2, log(1.6) / 2, log(4 / 3 / 0.76) / 2])
    assert group.tolist() == [0.5, 0.3, 0.2]


def test_dgp_counts_every_token_and_weighs_by_u():
    arrays = sparse.csr_array([[2, 0, 1]]), np.array([0.5, 0.3, 0.2]), np.array([0.25, 0.25, 0.5]), np.array([1])
    (pick,) = pick_by_probability(*arrays, 1, balance=0.7)
    assert pick.score == pytest.approx(0.7 * log(0.5 * 0.5 * 0.2) - 0.3 * log(0.25 * 0.25 * 0.5))
    with pytest.raises(ValueError, match="between 0 and 1"):
        pick_by_probability(*arrays, 1, balance=1.5)


def test_dgp_survives_a_word_squared_a_thousand_times():
    rows = [[1, 0, 0]] * 1200
    picks = pick_by_probability(sparse.csr_array(rows), np.array([0.5, 0.5, 0]), np.full(3, 1 / 3), ones(rows), 1200)
    assert len({pick.sentence for pick in picks}) == 1200
    assert np.isfinite([pick.score for pick in picks]).all()


@pytest.mark.parametrize("method", ["dsw", "dgp"])
def test_each_group_opens_with_its_own_theme(trades, themes, counted, method):
    for group, picks in zip(trades.groups, select(trades, counted(trades), method=method, sentences=3), strict=True):
        assert len(picks) == 3
        assert any(theme in trades.sentence_text(picks[0].sentence) for theme in [*themes[group], "zorblax"])
    with pytest.raises(ValueError, match="needs a fitted model"):
        select(trades, None, method=method)
