"""The search for a summary, on plain arrays."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from differentia.summarize.selection.search import Shortlist, first_gains, search
from differentia.summarize.selection.standalone import standalone
from differentia.summarize.tokens import find


def shortlist(rows, worth, **changes):
    size = len(rows)
    plain = Shortlist(
        counts=sparse.csr_array(rows),
        worth=np.array(worth, dtype=float),
        num_words=0,
        costs=np.ones(size, dtype=int),
        burdens=np.ones(size),
        quality=lambda _: 1.0,
        sources=np.arange(size),
        same_source=1.0,
    )
    return replace(plain, **changes)


def test_each_further_use_of_a_term_has_its_own_worth():
    assert first_gains(sparse.csr_array([[2, 0], [5, 1]]), np.array([[4, 2, 1], [3, 0, 0]])).tolist() == [6, 10]


def test_an_exchange_mends_the_greedy_choice():
    trap = shortlist([[0, 1, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]], [[2], [3], [3], [2]])
    assert 0 in search(trap, 2, 1.0, exchanges=0)
    assert sorted(search(trap, 2, 1.0, exchanges=10)) == [1, 2]


def test_the_search_comes_close_to_the_enumerated_best():
    shares = []
    for seed in range(15):
        random = np.random.default_rng(seed)
        rows, worth = random.poisson(0.3, (12, 20)), -np.sort(-random.random((20, 2)))

        def value(chosen, rows=rows, worth=worth):
            return (worth * (rows[list(chosen)].sum(0)[:, None] > np.arange(2))).sum()

        shares.append(value(search(shortlist(rows, worth), 4, 1.0, 50)) / max(map(value, combinations(range(12), 4))))
    assert min(shares) > 0.93 and np.mean(shares) > 0.99


@pytest.mark.parametrize(
    "control",
    [
        {"sources": np.array([7, 7, 8]), "same_source": 0.5},
        {"facts": [[1], [1], [2]]},
        {"quality": [1.0, 0.5, 1.0].__getitem__},
    ],
)
def test_a_used_source_a_stated_fact_or_a_flaw_gives_way(control):
    rows, worth = np.eye(3, dtype=int), [[1.0], [0.9], [0.8]]
    assert sorted(search(shortlist(rows, worth), 2, 1.0, 0)) == [0, 1]
    assert sorted(search(shortlist(rows, worth, **control), 2, 1.0, 0)) == [0, 2]
    assert sorted(search(shortlist(rows, worth, **control), 2, 1.0, 20)) == [0, 2]


def test_a_dangling_sentence_never_pads_a_summary_but_beats_none():
    rows, worth = np.eye(3, dtype=int), [[1.0], [900.0], [0.8]]
    assert search(shortlist(rows, worth, quality=[0.5, 0.01, 0.01].__getitem__, least_quality=0.01), 3, 1.0, 9) == [0]
    assert search(shortlist(rows, worth, quality=lambda _: 0.01, least_quality=0.01), 3, 1.0, 9) == [1]


def test_a_near_copy_is_never_taken():
    rows = [[1, 1, 1, 1, 1, 0, 0], [1, 1, 1, 1, 0, 1, 0], [0, 0, 0, 0, 0, 0, 1]]
    assert sorted(search(shortlist(rows, [[9, 9]] * 5 + [[1, 1]] * 2, num_words=7), 3, 1.0, 20)) == [0, 2]


@given(st.lists(st.integers(1, 12), min_size=1, max_size=10), st.integers(1, 40), st.integers(0, 99))
def test_the_limit_holds_and_is_used(costs, room, seed):
    random, costs = np.random.default_rng(seed), np.array(costs)
    problem = shortlist(random.poisson(1, (len(costs), 5)), random.normal(size=(5, 3)), costs=costs, burdens=costs)
    chosen, greedy = search(problem, room, 0.9, 20), search(problem, room, 0.9, 0)
    assert len(set(chosen)) == len(chosen)
    assert min(0.9 * room, costs[greedy].sum()) <= costs[chosen].sum() <= room
    assert bool(chosen) == (costs.min() <= room)


@given(
    st.lists(st.integers(-1, 4), max_size=40),
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=4).map(tuple), max_size=6, unique=True),
)
def test_find_agrees_with_a_plain_scan(tokens, phrases):
    starts, which = find(np.array(tokens, dtype=int), phrases, 3)
    places = range(len(tokens))
    expected = [(i, k) for i in places for k, own in enumerate(phrases) if tuple(tokens[i : i + len(own)]) == own]
    assert sorted(zip(starts.tolist(), which.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "This makes the parser faster.",
        "However, the parser is slow.",
        "They are kept in a separate list.",
        "Table 2 shows the accuracy of each parser.",
        "The score in (3) is largest for short words.",
        "We tune the weights as described in Section 4.1.",
        "The parser uses the features described above.",
        "Words are kept (if they are frequent.",
        "Why do parsers fail on long sentences?",
    ],
)
def test_sentences_that_lean_on_their_surroundings(text):
    assert standalone(text) <= 0.3


@pytest.mark.parametrize(
    "text",
    [
        "Thistles are weeds that farmers remove by hand.",
        "In this paper we describe a parser for noisy text.",
        "Vegetables such as leeks grow on a table of rock.",
        "First names are hard to tell from place names.",
        "Die Zimmer sind groß und sauber.",
    ],
)
def test_sentences_that_stand_alone(text):
    assert standalone(text) == 1
