"""Each baseline against a dense, direct statement of its definition."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.preprocessing import normalize

from differentia.corpus import read
from differentia.summarize import make_task
from differentia.summarize.selection.baselines import BASELINES, discriminative, vectors
from differentia.summarize.selection.baselines.generic import page_rank
from differentia.summarize.statistics import unit_vectors

WORDS = np.array([f"z{a}{b}{c}k" for a in "aeiou" for b in "bdfglmnprt" for c in "aeiou"])


def random_corpus(seed, groups=3, documents=4, sentences=6):
    """Each group prefers 20 words of its own."""
    generator = np.random.default_rng(seed)

    def document(group):
        weights = np.where(np.arange(len(WORDS)) // 20 == group, 6.0, 1.0)
        rows = generator.choice(WORDS, (sentences, 9), p=weights / weights.sum())
        cut = [row[: generator.integers(5, 10)] for row in rows]
        return " ".join(f"The {row[0]} is in the {' '.join(row[1:])}." for row in cut)

    return read({f"g{g}": [document(g) for _ in range(documents)] for g in range(groups)}, min_count=1, processes=1)


@pytest.fixture(params=[0, 1])
def task(request, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK_CELLS", 200)
    monkeypatch.setattr(discriminative, "BLOCK_CELLS", 1000)
    task = make_task(random_corpus(request.param), sentences=4)
    assert [len(own) for own in task.candidates] == [24] * 3
    return task


def dense(task):
    counts = task.counts.toarray()
    idf = np.log(len(counts) / (counts > 0).sum(axis=0))
    return normalize(counts * idf), idf


def chosen(name, task):
    return [[pick.sentence for pick in picks] for picks in BASELINES[name](task)]


def test_centroid(task):
    _, idf = dense(task)
    for own, picks in zip(task.candidates, chosen("centroid", task), strict=True):
        counts = task.counts.toarray()[own]
        weights = counts.sum(axis=0) / 4 * idf
        kept = sorted(range(len(idf)), key=lambda word: -weights[word])[: max(32, (weights > 3).sum())]
        centrality = counts[:, kept] @ weights[kept]
        scores = centrality / centrality.max() + 1 / np.sqrt(own % 6 + 1)
        assert picks == own[np.argsort(-scores)[:4]].tolist()


def test_lexrank(task):
    unit, idf = dense(task)
    for own, picks in zip(task.candidates, chosen("lexrank", task), strict=True):
        edges = unit[own] @ unit[own].T > 0.1
        rank = np.linalg.solve(np.eye(24) - 0.85 * edges / edges.sum(axis=0), np.full(24, 0.15 / 24))
        assert page_rank(unit_vectors(task.counts[own], idf)) == pytest.approx(rank, abs=1e-7)
        assert rank[picks - own[0]] == pytest.approx(np.sort(rank)[::-1][:4], abs=1e-7)  # ranks can tie


def test_mmr(task):
    unit, _ = dense(task)
    for own, picks in zip(task.candidates, chosen("mmr", task), strict=True):
        query, expected = normalize(unit[own].mean(axis=0, keepdims=True))[0], []
        for _ in range(4):
            overlap = (unit @ unit[expected].T).max(axis=1, initial=0)
            scores = 0.7 * unit @ query - 0.3 * overlap
            expected.append(max((s for s in own if s not in expected), key=scores.__getitem__))
        assert picks == expected


def test_dss_minimises_the_groups_conditional_entropy(task):
    unit, idf = dense(task)
    cosines = normalize(task.corpus.counts.toarray() * idf) @ unit.T
    joint = np.hstack([cosines / cosines.std(axis=0), np.eye(3)[task.corpus.group_ids]])
    joint -= joint.mean(axis=0)
    covariance, labels = joint.T @ joint + 0.5 * np.eye(75), [72, 73, 74]

    def entropy(given):
        whole, part = (np.linalg.slogdet(covariance[np.ix_(rows, rows)])[1] for rows in (given + labels, given))
        return whole - part

    expected, taken = [[], [], []], []
    for _ in range(12):
        free = [s for s in range(72) if s not in taken and len(expected[s // 24]) < 4]
        taken.append(min(free, key=lambda s: entropy([*taken, s])))
        expected[taken[-1] // 24].append(taken[-1])
    assert chosen("dss", task) == expected


@pytest.mark.parametrize("against", [None, 0])
def test_cds(task, against):
    task, (unit, _) = replace(task, against=against), dense(task)
    near = [set(np.flatnonzero(row > 0.1)) for row in unit @ unit.T]

    def dominate(own, uncovered):
        picks = []
        while len(picks) < 4 and any(near[s] & uncovered for s in own):
            picks.append(max(own, key=lambda s: len(near[s] & uncovered)))
            uncovered -= near[picks[-1]]
        return picks

    sets = [dominate(own, set(own)) for own in task.candidates]
    for group, picks in enumerate(chosen("cds", task)):
        own, others = task.candidates[group], task.others(group)
        graph = {s for g in (group, *others) for s in task.candidates[g]}
        expected = dominate(own, graph - {t for g in others for s in sets[g] for t in near[s]})
        by_degree = sorted(own, key=lambda s: -len(near[s] & set(own)))
        assert picks == [*expected, *(s for s in by_degree if s not in expected)][:4]


def test_dss_against_a_group_ignores_the_third():
    task = make_task(random_corpus(0), sentences=4, against="g0")
    emptied = replace(task, candidates=[*task.candidates[:2], task.candidates[2][:0]])
    assert chosen("dss", task)[1] == chosen("dss", emptied)[1] != chosen("dss", replace(task, against=None))[1]


@pytest.mark.parametrize("name", ["centroid", "lexrank"])
def test_mead_skips_repeats_and_puts_short_sentences_last(name):
    repeated = "The glaciers carve deep valleys and leave long ridges of gravel behind them."
    short = "The glaciers carve ridges of gravel."
    other = "Some travellers have reported that the northern road closes in early autumn."
    corpus = read({"a": [f"{short} {repeated} {repeated} {other}"], "b": ["Bakers knead their dough before dawn."]})
    task = replace(make_task(corpus, sentences=2), candidates=[np.arange(4), np.array([4])])
    first, second = chosen(name, task)[0]
    assert first in (1, 2)
    assert second == 3


@given(st.sampled_from(list(BASELINES)), st.integers(0, 3), st.integers(1, 90), st.sampled_from([None, "g1"]))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_summaries_fill_the_limit_with_their_own_sentences(name, seed, words, against):
    task = make_task(random_corpus(seed, documents=seed + 1, sentences=3), words=words, against=against)
    task = replace(task, candidates=[*task.candidates[:2], task.candidates[2][:seed]])
    for own, picks in zip(task.candidates, BASELINES[name](task), strict=True):
        taken = [pick.sentence for pick in picks]
        room = words - task.costs[taken].sum()
        assert len(set(taken) & set(own)) == len(taken)
        assert room >= 0
        assert all(task.costs[s] > room for s in set(own) - set(taken))
        assert all(np.isfinite(pick.score) for pick in picks)


@pytest.mark.parametrize("name", BASELINES)
def test_sentences_with_no_weighted_word_or_no_candidates(name):
    same = "The river floods the lower meadow in every spring."
    task = make_task(read({"a": [same], "b": [same]}), sentences=2)
    assert chosen(name, task) == [[0], [1]]
    assert chosen(name, replace(task, candidates=[own[:0] for own in task.candidates])) == [[], []]


def test_no_baseline_holds_a_dense_matrix_of_sentences(monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK_CELLS", 50_000)
    task = make_task(random_corpus(0, groups=2, documents=20, sentences=100), sentences=3)
    for name, baseline in BASELINES.items():
        tracemalloc.start()
        baseline(task)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 4 * len(task.candidates[0]) ** 2, name  # one group's float32 similarities
