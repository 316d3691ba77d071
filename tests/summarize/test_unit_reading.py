import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from differentia.corpus.text import Analyzer
from differentia.summarize.units.assemble import read_links, units_from_topics
from differentia.summarize.units.closest_pair import closest_pair, cosines
from differentia.summarize.units.clusters import pool_evidence
from differentia.summarize.units.collection import Collection
from differentia.summarize.units.text import analyze, term_matrix

ENGLISH = Analyzer()


def links(size, *entries):
    table = np.zeros((size, size))
    for first, second, chance in entries:
        table[first, second] = table[second, first] = chance
    return sparse.csr_array(table)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,250.50 tonnes and 40km of H5N1", ["1250.5", "40"]),
        ("Twenty-five, or two hundred and ten, or 1.5 million", ["25", "210", "1500000"]),
        ("twelve thousand three hundred men", ["12300"]),
        ("five six", ["5", "6"]),
        ("no one came in 2019, one of them said", ["2019"]),
        ("a hundred and more", ["100"]),
        ("5-1/4 to 5‑1/2, or 4 3/4, or 2½, or two and a half", ["5.25", "5.5", "4.75", "2.5", "2.5"]),
        ("two thirds or a quarter of it, for a third time", ["0.666666666666667", "0.25", "3"]),
        ("5 to 10 million, $1.2bn, £3m, 3 m and -0.4", ["5000000", "10000000", "1200000000", "3000000", "3", "-0.4"]),
        ("On Sept. 18, 2024 at 2 p.m. it may march", ["september", "18", "2024", "2:00"]),
        ("4.2 Fees under clause 4.2.1 are .5", ["4.2.1", "0.5"]),
    ],
)
def test_figures_are_read_by_value(text, values):
    assert [word.text for word in analyze(text, ENGLISH).words if word.kind == "figure"] == values


def test_decimal_commas_follow_the_language():
    assert [w.text for w in analyze("1.200 und 3,5", Analyzer("de")).words if w.kind == "figure"] == ["1200", "3.5"]


@given(st.text(st.sampled_from("ab1 0.,-/:$%'é中²½٣"), max_size=30) | st.text(max_size=30))
def test_words_lie_in_order_inside_any_text(text):
    words = analyze(text, ENGLISH).words
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)


def test_two_halves_of_a_sentence_are_two_units():
    fog, crew = "Thick fog covered the harbour", "injured sailors reached hospital"
    collection = Collection([[f"{fog} and {crew}."], [f"{crew}, but {fog}."], [f"{fog}."], [f"{crew}."]], ENGLISH)
    shared = links(4, (0, 1, 1), (0, 2, 0.9), (1, 2, 0.9), (0, 3, 0.8), (1, 3, 0.8))
    units = read_links(collection, shared, links(4), as_versions=False).units
    assert [[document for document, _ in unit.sentences] for unit in units] == [[0, 1, 2], [0, 1, 3]]
    assert units[0].confidence == pytest.approx(2.8 / 3, abs=1e-3)


def test_a_link_needs_words_to_show_and_its_chance_stays_in_the_confidence():
    collection = Collection([["It was the fox.", "..."], ["Then came the crow."]], ENGLISH)
    units = read_links(collection, links(3, (0, 2, 0.6)), links(3), as_versions=False).units
    assert [(unit.type, unit.confidence) for unit in units] == [("unique", 0.4)] * 2


def test_a_likely_match_needs_two_words_in_common():
    first = ["The mayor visited the flooded school.", "A builder was paid."]
    collection = Collection([first, ["Write to the mayor about the school.", "The building is old."]], ENGLISH)
    units = read_links(collection, links(4, (0, 2, 0.25), (1, 3, 0.25)), links(4)).units
    assert [(unit.maybe, unit.confidence) for unit in units[:2]] == [([(1, 0)], 0.75), ([], 0.75)]


def test_a_link_that_other_versions_lack_is_lowered():
    shared, whole = links(3, (0, 1, 1), (0, 2, 0.6)), links(3, (0, 1, 1))
    assert pool_evidence(shared, whole, np.array([0, 1, 2]))[0, 2] == pytest.approx(2 * 0.6 / 3)
    np.testing.assert_allclose(pool_evidence(shared, whole, np.array([0, 1, 1])).toarray(), shared.toarray())


def test_topics_become_units_above_the_papers_threshold():
    collection = Collection([["Red fox.", "It is."], ["Red foxes.", "Blue jay."]], ENGLISH)
    shares = np.array([[0.9, 0.1], [0.5, 0.5], [0.8, 0.2], [0.05, 0.95]])
    units = units_from_topics(collection, shares, np.array([[9, 1], [0, 0], [8, 2], [1, 19]]))
    assert [(unit.type, unit.sentences) for unit in units] == [
        ("similar", [(0, 0), (1, 0)]),
        ("unique", [(1, 0), (1, 1)]),
    ]


def test_cosines_match_scikit_learn():
    text = pytest.importorskip("sklearn.feature_extraction.text")
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.5, (6, 12)))
    vectors = text.TfidfTransformer().fit_transform(counts).toarray()
    np.testing.assert_allclose(cosines(counts), vectors @ vectors.T)


def test_the_closest_pair_is_no_near_copy():
    texts = ["ant bee cat dog", "ant bee cat dog", "owl pig rat yak", "owl pig rat elk", "ant owl"]
    assert closest_pair(term_matrix(texts, ENGLISH)) == (2, 3, pytest.approx(0.75))
    assert closest_pair(term_matrix(texts[:2], ENGLISH)) is None
