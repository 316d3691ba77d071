"""The greedy selector, on plain arrays."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from differentia.summarize.selection import greedy as module
from differentia.summarize.selection.greedy import Greedy, Objective


def selector(rows, values, words=None, documents=None, **changes):
    """By default each sentence has a word and a document of its own, and costs 1."""
    size = len(rows)
    sentences = SimpleNamespace(document=np.arange(size) if documents is None else np.array(documents))
    words = sparse.csr_array(np.eye(size, dtype=int) if words is None else words)
    plain = {"costs": np.ones(size, int), "quality": lambda _: 1.0, "same_source": 1.0}
    task = SimpleNamespace(corpus=SimpleNamespace(sentences=sentences), counts=words)
    objective = Objective(sparse.csr_array(rows), np.array(values, float).__getitem__)
    return Greedy(task, np.arange(size), objective, **plain | changes)


def select(greedy, budget, *more):
    return greedy.select(np.ones(len(greedy.costs)), budget, *more)


def test_each_further_use_of_a_feature_has_its_own_value():
    assert selector([[2, 0], [5, 1]], [[4, 2, 1], [3, 0, 0]]).objective.alone.tolist() == [6, 10]


def test_what_is_already_chosen_is_paid_for_and_not_covered_again():
    greedy = selector([[1, 0], [1, 0], [0, 1]], [[5], [1]])
    assert select(greedy, 1) == [0] and select(greedy, 2, [1]) == [1, 2] and select(greedy, 1, [1]) == [1]


@pytest.mark.parametrize("seed", range(10))
def test_each_step_takes_the_largest_gain_and_the_whole_is_within_the_bound_of_the_optimum(seed):
    random = np.random.default_rng(seed)
    rows, values = random.poisson(0.3, (12, 20)), -np.sort(-random.random((20, 2)))

    def value(chosen):
        return (values * (rows[list(chosen)].sum(0)[:, None] > np.arange(2))).sum()

    chosen = select(selector(rows, values), 4)
    for step, sentence in enumerate(chosen):
        assert sentence == max(set(range(12)) - set(chosen[:step]), key=lambda each: value([*chosen[:step], each]))
    assert value(chosen) >= (1 - 1 / np.e) * max(map(value, combinations(range(12), 4)))


@pytest.mark.parametrize(
    "control",
    [
        {"documents": [7, 7, 8], "same_source": 0.5},
        {"sources": np.array([7, 7, 8]), "same_source": 0.5},
        {"facts": lambda corpus, sentences: [[1], [1], [2]]},
        {"quality": [1.0, 0.5, 1.0].__getitem__},
        {"words": [[1, 1, 1, 1, 1, 0, 0], [1, 1, 1, 1, 0, 1, 0], [0, 0, 0, 0, 0, 0, 1]]},
    ],
)
def test_a_used_source_a_stated_fact_a_flaw_or_a_near_copy_gives_way(control):
    rows, values = np.eye(3, dtype=int), [[1.0], [0.9], [0.8]]
    assert select(selector(rows, values), 2) == [0, 1]
    assert select(selector(rows, values, **control), 2) == [0, 2]


def test_a_dangling_sentence_never_pads_a_summary():
    greedy = selector(np.eye(3, dtype=int), [[1.0], [900.0], [0.8]], quality=[0.5, 0.01, 0.01].__getitem__)
    assert select(greedy, 3) == [0]


def test_the_shortlist_keeps_the_best_sentences(monkeypatch):
    monkeypatch.setattr(module, "SHORTLIST", 5)
    values = np.random.default_rng(0).random((50, 1))
    assert select(selector(np.eye(50, dtype=int), values), 2) == np.argsort(-values[:, 0])[:2].tolist()


@given(st.lists(st.integers(1, 12), min_size=1, max_size=10), st.integers(1, 40), st.integers(0, 99))
def test_the_budget_holds_and_nothing_more_would_fit(costs, budget, seed):
    random, costs = np.random.default_rng(seed), np.array(costs)
    chosen = select(selector(random.poisson(1, (len(costs), 5)), random.normal(size=(5, 3)), costs=costs), budget)
    assert len(set(chosen)) == len(chosen)
    assert 0 <= budget - costs[chosen].sum() < np.delete(costs, chosen).min(initial=99)
