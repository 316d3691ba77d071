from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.evaluation import coherence as module
from differentia.evaluation.coherence import coherence, cosine_of_pairs, npmi
from differentia.evaluation.cooccurrence import Occurrences, context_counts, sliding_counts

small_corpora = st.lists(st.lists(st.integers(-1, 3), max_size=14), min_size=1, max_size=5)
quick = settings(derandomize=True, deadline=None, max_examples=120)


def occurrences(documents):
    tokens = np.array([token for document in documents for token in document], int)
    return Occurrences(np.flatnonzero(tokens >= 0), tokens[tokens >= 0], np.array([len(d) for d in documents]), 4)


@given(small_corpora, st.integers(1, 8))
@quick
def test_sliding_counts_equal_enumeration(documents, width):
    windows = [d[i : i + width] for d in documents if d for i in range(max(1, len(d) - width + 1))]
    counts, total = sliding_counts(occurrences(documents), width)
    assert total == len(windows)
    assert (
        counts.toarray() == np.triu([[sum(a in w and b in w for w in windows) for b in range(4)] for a in range(4)])
    ).all()


@given(small_corpora, st.integers(1, 5))
@quick
def test_context_counts_equal_enumeration(documents, reach):
    pairs = [{d[i], d[j]} for d in documents for i, j in combinations(range(len(d)), 2) if j - i <= reach]
    expected = [
        [sum(d.count(a) for d in documents) if a == b else pairs.count({a, b}) for b in range(4)] for a in range(4)
    ]
    assert (context_counts(occurrences(documents), reach)[0].toarray() == np.triu(expected)).all()


@pytest.mark.parametrize(
    ("presence", "uci", "normalised", "c_v", "c_a"),  # UCI and NPMI are the values in Palmetto's own tests
    [
        ("011 101 110", -0.287682, -0.261860, (0.257867, 0.653463), (-0.400257, 0.140521)),
        ("0001 0101 0011", 0.462098, 0.333333, (0.838042, 0.741377), (0.553531, 0.324494)),
        ("1000 0101 0011", -17.034386, -0.616495, (0.258320, 0.891789), (-0.396219, 0.693007)),
    ],
)
@pytest.mark.parametrize("gamma", [1, 2])
def test_known_values(presence, uci, normalised, c_v, c_a, gamma):
    bits = np.array([[int(bit) for bit in word] for word in presence.split()])
    documents = [["x", *(word for word, bit in zip("abc", column, strict=True) if bit)] for column in bits.T]
    scores = coherence([["a", "b", "c"]], documents, gamma=gamma)[0].scores
    expected = [uci, normalised, c_v[gamma - 1], c_a[gamma - 1]]
    pairwise = cosine_of_pairs(npmi(bits @ bits.T / bits.shape[1]) ** gamma)
    assert [scores["C_UCI"], scores["C_NPMI"], scores["C_V"], pairwise] == pytest.approx(expected, abs=1e-6)
    # No document here is longer than five tokens, so context windows count just as whole documents do.
    assert scores["C_A"] == pytest.approx(c_a[gamma - 1], abs=1e-6)


def test_both_vector_measures_default_to_a_power_of_one():
    scores = coherence([["a", "b", "c"]], [["b", "c"], ["a", "c"], ["a", "b"]])[0].scores
    assert [scores["C_V"], scores["C_A"]] == pytest.approx([0.257867, -0.400257], abs=1e-6)


def test_agrees_with_gensim_where_no_word_repeats_in_a_document():
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    generator, words = np.random.default_rng(0), [f"w{i}" for i in range(200)]
    documents = [list(map(str, generator.permutation(words)[: generator.integers(3, 140)])) for _ in range(40)]
    ours = coherence([words[:8]], documents)[0].scores
    for name in ("C_V", "C_UCI", "C_NPMI"):
        theirs = CoherenceModel(
            topics=[words[:8]], texts=documents, dictionary=Dictionary(documents), coherence=name.lower(), processes=1
        )
        assert ours[name] == pytest.approx(theirs.get_coherence(), abs=1e-5)


def test_batches_and_other_lists_change_nothing(monkeypatch):
    documents = np.random.default_rng(0).choice(list("abcdefghijkl"), (30, 25)).tolist()
    whole = coherence([list("abc")], documents)[0]
    monkeypatch.setattr(module, "BATCH_DOCUMENTS", 4)
    streamed = coherence([list("ckl"), list("abc"), list("abc")], iter(documents))
    assert streamed[1] == streamed[2] == whole != streamed[0]


def test_an_absent_word_counts_as_zero_and_is_named():
    documents = [["a", "b"], ["a", "b"], ["x"]]
    pair, with_absent = coherence([["a", "b"], ["a", "b", "z"]], documents)
    assert (pair.absent, with_absent.absent) == ([], ["z"])
    assert with_absent.scores["C_UCI"] == pytest.approx(pair.scores["C_UCI"] / 3)
    assert set(coherence([["a", "b"]], documents, min_count=3)[0].scores.values()) == {0}
    assert set(coherence([["a", "b"]], [])[0].scores.values()) == {0}


def test_words_that_are_always_together_have_npmi_one():
    assert coherence([["a", "b"]], [["a", "b"]] * 3)[0].scores["C_NPMI"] == 1


@given(small_corpora)
@quick
def test_scores_are_always_finite(documents):
    scores = coherence([list("0123")], [list(map(str, d)) for d in documents])[0].scores
    assert np.isfinite(scores["C_UCI"])
    assert all(abs(scores[name]) <= 1 + 1e-9 for name in ("C_A", "C_V", "C_NPMI"))


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="two different words"):
        coherence([["a", "a"]], [])
    with pytest.raises(ValueError, match="gamma"):
        coherence([["a", "b"]], [], gamma=0.5)
    with pytest.raises(TypeError, match="list of tokens"):
        coherence([["a", "b"]], ["a b"])
