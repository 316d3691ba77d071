"""Intervals, q-values and the permutation test, against enumeration, peers and planted truth."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats

from differentia.corpus import Corpus
from differentia.summarize import word_statistics
from differentia.summarize.statistics import Design, TermStatistics, renumbered, separation
from differentia.summarize.statistics.q_values import Urns, benjamini_hochberg
from differentia.summarize.statistics.rates import GroupRates


def q_values(counts, lengths, groups):
    found = TermStatistics(Design(groups, groups.max() + 1), counts, lengths)
    return np.stack([found.estimates(group, np.arange(counts.shape[1])).q_value for group in range(groups.max() + 1)])


@pytest.mark.parametrize("burst", ["dirichlet", "lognormal"])
@pytest.mark.parametrize("sizes", [(10, 10), (20, 40, 60), (200, 200)])
def test_intervals_cover_the_truth_where_token_intervals_do_not(bursty, sizes, burst):
    words, covered, covered_by_tokens = np.arange(100), [], []
    for seed in range(10):
        counts, lengths, groups, truth = bursty(sizes, seed, burst=burst)
        rates = GroupRates(counts, lengths, groups, len(sizes))
        true = np.log(truth[0] / np.average(truth[1:], axis=0, weights=rates.totals[1:]))[words]
        ratio = rates.ratio(0, words)
        low, high = ratio.interval()
        covered.append((low < true) & (true < high))
        error = np.sqrt(sum(1 / (counts[side].sum(0)[words] + 0.5) for side in (groups == 0, groups > 0)))
        covered_by_tokens.append(abs(ratio.score - true) < 1.645 * error)
    assert 0.85 <= np.mean(covered) <= 0.95
    assert np.mean(covered_by_tokens) < 0.75


def test_one_documents_burst_is_weaker_evidence_than_the_same_count_spread_out():
    counts = np.full((40, 30), 3)
    counts[:, :2] = 0
    counts[0, 0], counts[:20, 1] = 60, 3
    corpus = Corpus.from_counts(counts, ["a"] * 20 + ["b"] * 20, ["burst", "spread", *(f"w{i}" for i in range(28))])
    burst, spread = word_statistics(corpus, "a", ["burst", "spread"])
    assert (burst.documents, spread.documents) == (1, 20)
    assert burst.q_value > 0.5 and spread.q_value < 1e-5
    assert burst.low < 1 < spread.low
    with pytest.raises(ValueError, match="'absent' is not one word"):
        word_statistics(corpus, "a", ["absent"])


def test_the_score_is_the_log_ratio_of_rates_against_the_rest_or_a_named_group():
    corpus = Corpus.from_counts([[400, 600]] * 5 + [[100, 900]] * 5 + [[300, 700]] * 5, "aaaaabbbbbccccc", ["x", "y"])
    assert word_statistics(corpus, "a")[0].score == pytest.approx(np.log(2), abs=0.002)
    assert word_statistics(corpus, "a", against="b")[0].score == pytest.approx(np.log(4), abs=0.002)


LABELS = st.none() | arrays(np.int64, 6, elements=st.integers(0, 2)).map(renumbered)


@given(
    arrays(np.int64, (6, 4), elements=st.integers(0, 30)),
    st.permutations([0, 1, 2]),
    st.sampled_from([None, 1]),
    LABELS,
    LABELS,
)
def test_any_counts_in_any_design_give_ordered_finite_statistics(counts, extra, against, clusters, strata):
    design, matrix = Design(np.array([0, 1, 2, *np.minimum(extra, 1)]), 3, clusters, strata), sparse.csr_array(counts)
    assume(counts.any())
    statistics = TermStatistics(design, matrix, counts.sum(1), against)
    for group in range(3):
        found = statistics.estimates(group, np.arange(4))
        assert np.isfinite([found.low, found.high]).all()
        assert (found.low <= found.score).all() and (found.score <= found.high).all()
        assert ((found.q_value > 0) & (found.q_value <= 1)).all()
        assert found.uses.tolist() == counts[design.group_ids == group].sum(0).tolist()
        assert (found.score[found.uses == 0] <= 0).all() and (found.score[found.other_uses == 0] >= 0).all()
    assert 0 < separation(matrix, design).p_value <= 1


@pytest.mark.parametrize("drawn", [[4], [9], [14], [2, 3], [6, 2]])
def test_shuffle_p_values_follow_the_enumerated_tail(drawn):
    random, blocks = np.random.default_rng(drawn), np.arange(18) % len(drawn)
    values, sums = random.gamma(2 + 3 * blocks) * (random.random(18) < 0.7), np.zeros(1)
    for block, size in enumerate(drawn):
        sums = np.add.outer(sums, list(map(sum, combinations(values[blocks == block], size)))).ravel()
    tails = np.array([0.2, 0.05, 0.01])
    urns = Urns(sparse.csr_array(values[:, None]), blocks)
    found = urns.p_values(np.array(drawn), np.zeros(3, int), np.quantile(sums, 1 - tails) - sums.mean())
    assert (found > 0.8 * tails).all() and (found < tails + 0.05).all()


def test_a_word_in_few_documents_cannot_beat_the_exact_chance():
    urns = Urns(sparse.csr_array(1.0 * (np.arange(100)[:, None] < 2)), np.zeros(100, int))
    assert urns.p_values(np.array([50]), np.array([0]), np.array([1.0])) == pytest.approx(50 * 49 / (100 * 99))


@given(arrays(float, st.integers(1, 30), elements=st.floats(0, 1)), st.integers(0, 20))
def test_benjamini_hochberg_agrees_with_scipy(p_values, untested):
    expected = stats.false_discovery_control(np.append(p_values, np.ones(untested)))[: len(p_values)]
    np.testing.assert_allclose(benjamini_hochberg(p_values, len(p_values) + untested), expected, atol=1e-12)


@pytest.mark.parametrize("lengths", [(300, 300), (1500, 60)])
def test_equal_rates_give_almost_no_discoveries_even_if_lengths_differ(bursty, lengths):
    alarms = 0
    for seed in range(20):
        counts, totals, groups, _ = bursty((25, 60), seed, effect=0, lengths=lengths)
        alarms += q_values(counts, totals, groups).min() < 0.05
    assert alarms <= 3


def test_discoveries_are_many_and_on_the_right_side(bursty):
    counts, lengths, groups, truth = bursty((60, 60), 0, effect=0.7)
    found = np.flatnonzero(q_values(counts, lengths, groups)[0] < 0.05)
    assert len(found) > 30
    assert np.mean(truth[0, found] > truth[1, found]) >= 0.95


def test_separation_is_calibrated_and_has_power(bursty):
    def p_value(seed, effect):
        counts, _, groups, _ = bursty((8, 12, 20), seed, effect=effect, words=100)
        return separation(counts, Design(groups, 3), seed).p_value

    assert stats.kstest([p_value(seed, 0) for seed in range(40)], "uniform").pvalue > 0.01
    assert p_value(0, 0.4) == 0.001


def test_bundles_keep_a_large_corpus_calibrated_and_find_a_faint_difference(bursty):
    def p_value(seed, effect):
        counts, _, groups, _ = bursty((4000, 2500), seed, effect=effect, words=60, lengths=(20, 20))
        return separation(counts, Design(groups, 2), seed).p_value

    assert np.median([p_value(seed, 0) for seed in range(5)]) > 0.1
    assert p_value(0, 0.05) < 0.01


def test_tiny_groups_are_never_shown_to_differ():
    counts = sparse.csr_array([[9, 0], [8, 0], [0, 9], [0, 8]])
    found = separation(counts, Design(np.array([0, 0, 1, 1]), 2))
    assert found.p_value == pytest.approx(1 / 3, abs=0.04)
    assert not found.differ and "too few documents" in found.verdict
    assert separation(counts[[0, 2]], Design(np.array([0, 1]), 2)).p_value == 1
