"""Clusters, strata and small groups, on counts whose truth is known."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats

from differentia.corpus import Corpus, read
from differentia.corpus.errors import InputError
from differentia.summarize import Recipe, compare_groups, make_task, word_statistics
from differentia.summarize.selection.reference import ReferenceModel
from differentia.summarize.statistics import Design, TermStatistics, make_design, renumbered, separation

WORDS = 150


def simulated(seed, *habits, length=60, boost=None):
    """Counts in which each of `habits` gives every document a level, and every level has word rates of its own."""
    random = np.random.default_rng(seed)
    rates = random.gamma(3, size=(len(habits[0]), WORDS)) / (np.arange(WORDS) + 10)
    for levels in habits:
        rates *= random.lognormal(0, 0.4, (levels.max() + 1, WORDS))[levels]
    rates[:, :3] *= 1 if boost is None else boost[:, None]
    return sparse.csr_array(random.multinomial(length, rates / rates.sum(1, keepdims=True)))


def judged(counts, design):
    """The test of the groups, and the first group's significant words, then the second's."""
    statistics = TermStatistics(design, counts, counts.sum(1))
    significant = [np.flatnonzero(statistics.estimates(group, np.arange(WORDS)).q_value < 0.05) for group in (0, 1)]
    return separation(counts, design), *significant


def designs(name, seed):
    """A design in which the groups do not differ, and what its words do depend on."""
    random, authors = np.random.default_rng(seed), np.repeat(np.arange(24), np.arange(24) % 5 * 3 + 4)
    years = np.clip(authors // 6 + random.integers(-1, 2, len(authors)), 0, 3)
    by_author = (random.random(24) < np.linspace(0.15, 0.85, 24)).astype(int)[authors]
    by_document = (random.random(len(authors)) < np.linspace(0.1, 0.9, 4)[years]).astype(int)
    return {
        "clusters": (Design(by_author, 2, authors), [authors]),
        "strata": (Design(by_document, 2, strata=years), [years]),
        "clusters across strata": (Design(by_author, 2, authors, years), [authors, years]),
        "clusters across groups": (Design(by_document, 2, authors), [authors, renumbered(authors, by_document)]),
    }[name]


@pytest.mark.parametrize("name", ["clusters", "strata", "clusters across strata", "clusters across groups"])
def test_a_design_ends_false_alarms_and_keeps_real_findings(name):
    naive, alarms = 0, np.zeros(2)
    for seed in range(10):
        design, habits = designs(name, seed)
        counts = simulated(seed, *habits)
        found, *significant = judged(counts, design)
        naive += found.plain_p_value < 0.05
        alarms += found.differ, any(map(len, significant))
    assert naive >= 9 and alarms.max() <= 2
    found, first, _ = judged(simulated(0, *habits, boost=np.where(design.group_ids == 0, 8, 1)), design)
    assert found.differ and {0, 1, 2} <= set(first) and len(first) < 6


def test_adjusting_undoes_simpsons_paradox_as_mantel_and_haenszel_do():
    cells = {("a", 1): (5, 40), ("b", 1): (45, 20), ("a", 2): (45, 4), ("b", 2): (5, 2)}  # documents, and uses in each
    rows = [(group, year, uses) for (group, year), (size, uses) in cells.items() for _ in range(size)]
    groups, years, uses = zip(*rows, strict=True)
    corpus = Corpus.from_counts([[n, 100 - n] for n in uses], groups, ["x", "y"], {"year": years})
    plain, adjusted = (word_statistics(corpus, "a", ["x"], adjust=fields)[0] for fields in (False, "year"))
    assert plain.ratio == pytest.approx(380 / 910) and adjusted.ratio == pytest.approx(2)
    assert adjusted.low < np.log(2) < adjusted.high and (adjusted.uses, adjusted.other_uses) == (380, 910)


@given(arrays(np.int64, 30, elements=st.integers(0, 2)), arrays(np.int64, 30, elements=st.integers(0, 3)))
def test_weights_give_both_sides_the_same_mix_of_strata(groups, strata):
    design, sizes = Design(groups, 3, strata=renumbered(strata)), np.arange(1.0, 31)
    assume(set(strata[groups == 0]) & set(strata[groups > 0]))
    own, other = design.sides(0, sizes)
    np.testing.assert_allclose(np.bincount(strata, own * sizes), np.bincount(strata, other * sizes))
    two = Design(np.minimum(groups, 1), 2, strata=design.strata)
    first, second = (np.bincount(strata, two.weights * (two.group_ids == group)) for group in (0, 1))
    np.testing.assert_allclose(first * second.sum(), second * first.sum(), atol=1e-9)


def test_small_groups_find_significant_words_at_the_nominal_rate_of_alarms(bursty):
    def significant(seed, planted):
        counts, lengths, groups, _ = bursty((6, 6), seed, effect=0, words=1500, lengths=(1500, 1500))
        counts = counts.toarray()
        counts[:, 0] = planted * (groups == 0) * np.array([3, 40, 8, 15, 6, 25] * 2)
        statistics = TermStatistics(Design(groups, 2), sparse.csr_array(counts), lengths)
        return [statistics.estimates(group, np.arange(1500)).q_value < 0.05 for group in (0, 1)]

    assert sum(significant(seed, True)[0][0] for seed in range(5)) >= 4
    assert sum(np.any(significant(seed, False)) for seed in range(40)) <= 4


@pytest.mark.parametrize("distance", [0, 1, 2])
def test_accuracy_approaches_the_best_possible_even_if_one_group_is_far_larger(distance):
    random, groups = np.random.default_rng(distance), np.repeat([0, 1], [300, 1500])
    chances = np.full((2, 20), 0.05) * (1 + 0.1 * distance * np.outer([1, -1], [1, -1] * 10))
    counts = random.multinomial(40, chances[groups])
    even = np.arange(41)
    best = np.maximum(*(stats.binom.pmf(even, 40, own[::2].sum()) for own in chances)).sum() / 2
    found = separation(sparse.csr_array(counts), Design(groups, 2))
    assert found.chance == 0.5 and found.accuracy == pytest.approx(best, abs=0.05)


def test_accuracy_holds_clusters_out_whole():
    authors = np.repeat(np.arange(60), 10)
    counts, groups = sparse.csr_array(5 * np.eye(60, dtype=int)[authors]), authors % 2  # a word an author, and no other
    assert separation(counts, Design(groups, 2)).accuracy > 0.99
    assert separation(counts, Design(groups, 2, authors)).accuracy == pytest.approx(0.5, abs=0.1)


def with_fields(groups, **fields):
    return Corpus.from_counts(np.ones((len(groups), 2), int), groups, metadata=fields)


@pytest.mark.parametrize("values", [np.repeat([2001, 2002, 2003, 2004], 30), np.arange(120) / 7])
def test_groups_that_do_not_overlap_cannot_be_adjusted(values):
    corpus = with_fields(np.repeat(["a", "b"], 60), year=values)
    assert make_design(corpus).strata is None and make_design(corpus).clusters is None
    with pytest.raises(InputError, match="do not overlap in 'year' at all, so they cannot be adjusted"):
        make_design(corpus, adjust="year")


def test_awkward_fields_are_used_and_reported():
    authors = ["Lee; Kim", "lee", None, "Kim", None, "Kim; Lee"] * 10
    design = make_design(with_fields(["a", "b"] * 30, authors=authors, cited=np.arange(60)), "authors", ["cited"])
    assert len(set(design.clusters)) == 22 and len(set(design.strata[design.weights > 0])) == 7
    assert all(part in " ".join(design.notices) for part in ("first entry", "missing in 20 documents", "7 ranges"))
    with pytest.raises(InputError, match="no document has the field 'autor'; the fields are: authors"):
        make_design(with_fields(["a", "b"], authors=["x", "y"]), "autor")


def test_words_and_sentences_follow_the_adjustment():
    random, records = np.random.default_rng(0), []
    fillers = [first + second + "x" for first in ("ba", "do", "fi", "gu", "ka") for second in ("pa", "ro", "ti", "vu")]
    for number in range(300):
        old = number < 150
        group = "ab"[int(random.random() < (0.1 if old else 0.9))]
        terms = [
            "telegrams" if old else "websites",
            "herons" if group == "a" and number % 3 == 0 else random.choice(fillers),
        ]
        text = " ".join(
            "The {} of a {} is near the {} and a {}.".format(term, *random.choice(fillers, 3)) for term in terms
        )
        records.append({"group": group, "year": 2000 + 20 * (not old), "text": text})
    corpus = read(records, keep_boilerplate=True)
    plain, first = (
        compare_groups(corpus, adjust=fields, sentences=6).groups[corpus.group_index("a")] for fields in (False, "year")
    )
    assert (plain.words[0].word, first.words[0].word) == ("telegrams", "herons")
    terms = np.sort(corpus.word_ids("herons telegrams"))
    tasks = make_task(corpus, adjust=False), make_task(corpus, adjust="year")
    before, after = (ReferenceModel(task, Recipe()).values(corpus.group_index("a"), terms)[:, 0] for task in tasks)
    assert before[1] > before[0] and after[1] < after[0]  # what a sentence gains by each
    assert [entry.word for entry in first.words if entry.q_value < 0.05] == ["herons"]


def test_no_figure_contradicts_the_counts():
    counts = np.full((203, 3), 20)
    counts[:, 0], counts[:, 1] = np.arange(203) == 100, np.arange(203) < 3
    corpus = Corpus.from_counts(counts, ["small"] * 3 + ["large"] * 200, ["once", "own", "all"])
    once, own, _ = word_statistics(corpus, "small")
    assert (once.uses, once.ratio) == (0, 0) and once.score <= 0
    assert (own.other_uses, own.ratio) == (0, None)
    rates = compare_groups(corpus).rates
    assert rates.counted[1, rates.words.index("once")] == pytest.approx(1 / 4001)


def test_a_group_must_overlap_with_the_one_it_is_set_against():
    corpus = with_fields(list("aabbcc"), venue=list("xxxyyy"))
    assert make_design(corpus, adjust="venue").weights.all()
    with pytest.raises(InputError, match="'c': no overlap with 'a'"):
        compare_groups(corpus, adjust="venue", against="a")


def test_a_field_that_only_one_group_has_is_not_named():
    corpus = with_fields(["a"] * 40 + ["b"] * 30, place=[f"town {n % 8}" for n in range(40)] + [None] * 30)
    assert make_design(corpus).notices == ()
