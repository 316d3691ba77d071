"""What `make_design` and `time_design` choose when no option is given, and what the verdict then says."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats

from differentia.corpus import Corpus, InputError
from differentia.summarize.statistics import (
    MAX_GROUPS,
    Design,
    ShareStatistics,
    TermStatistics,
    make_design,
    separation,
    time_design,
)
from differentia.summarize.statistics.lengths import matched_lengths, rarefied

GROUPS = np.repeat(["a", "b"], 60)
NUMBERS = np.arange(120)
WORDS = np.arange(80)


def corpus_of(groups=GROUPS, habits=None, lengths=60, seed=0, **fields):
    """Bursty documents whose word rates depend on their level of `habits`, and on nothing else."""
    random = np.random.default_rng(seed)
    rates = random.gamma(3, size=(len(groups), len(WORDS))) / (WORDS + 10)
    if habits is not None:
        rates *= random.lognormal(0, 0.4, (habits.max() + 1, len(WORDS)))[habits]
    counts = random.multinomial(lengths, rates / rates.sum(1, keepdims=True))
    return Corpus.from_counts(counts, groups, metadata=fields)


def names(codes):
    return [f"secret{code}" for code in codes]


@pytest.mark.parametrize(
    ("fields", "cluster"),
    [
        ({"speaker": names(NUMBERS // 10), "speech": names(NUMBERS // 2)}, "speaker"),
        ({"village": names(NUMBERS // 10)}, "village"),
        ({"speaker_id": NUMBERS // 10}, "speaker_id"),
        ({"authors": [f"a{n // 3}; b{n}" for n in NUMBERS]}, "authors"),
        ({"speaker": names(NUMBERS // 60), "speech": names(NUMBERS // 5)}, "speech"),  # two speakers are the question
        ({"author": ["Anonymous"] * 60 + names(NUMBERS[60:])}, None),
        ({"speaker": names(NUMBERS % 6)}, None),
        ({"village": names(NUMBERS // 30)}, None),
        ({"volume": NUMBERS // 10, "vl": NUMBERS // 10 % 6 * 2 + NUMBERS // 60}, None),
        ({"subtopic": names(NUMBERS // 10)}, None),
        ({"year": 2000 + NUMBERS // 10}, None),
        ({"dose": NUMBERS // 10}, None),
    ],
)
def test_writers_and_sources_are_clusters_but_subjects_numbers_and_periods_are_not(fields, cluster):
    corpus = corpus_of(**fields)
    design = make_design(corpus)
    assert (design.cluster, design.adjust) == (cluster, ())
    assert "secret" not in str(design.notices) and "volume" not in str(design.notices)
    assert make_design(corpus, cluster=False).clusters is None


def test_the_verdict_names_the_cluster_and_gives_the_plain_result():
    corpus = corpus_of(habits=NUMBERS // 10, speaker=names(NUMBERS // 10))
    found = separation(corpus.counts, make_design(corpus))
    assert not found.differ and found.testable and found.plain_p_value < 0.05
    assert f"counts each value of 'speaker' once; a plain test gives p = {found.plain_p_value:.3f}" in found.verdict
    plain = separation(corpus.counts, make_design(corpus, cluster=False))
    assert plain.differ and plain.plain_p_value is None and plain.verdict == plain.headline


def test_speakers_whom_the_options_deal_into_groups_are_clusters():
    corpus = replace(corpus_of(speaker=names(NUMBERS // 10)), settings={"group_field": "speaker", "groups": {}})
    assert make_design(corpus).cluster == "speaker"


def test_too_few_speakers_cannot_be_told_from_groups():
    corpus = corpus_of(habits=NUMBERS // 30, speaker=names(NUMBERS // 30))
    found = separation(corpus.counts, make_design(corpus))
    assert not found.testable and "only 4 values of 'speaker'" in found.verdict and "cannot be told" in found.verdict


@pytest.mark.parametrize(
    ("years", "adjust"),
    [
        (np.where((NUMBERS % 6 == 0) == (NUMBERS < 60), 2010, 2020) + NUMBERS % 5, ("year",)),
        (2010 + NUMBERS % 5, ()),
        (2010 + (NUMBERS + 10) // 20, ()),  # two periods that meet within a year
    ],
)
def test_the_year_is_held_equal_if_the_groups_differ_in_it_and_it_does_not_define_them(years, adjust):
    corpus = corpus_of(habits=years // 5 - 400, year=years)
    design = make_design(corpus)
    assert design.adjust == adjust and make_design(corpus, adjust=False).strata is None
    if adjust:
        found = separation(corpus.counts, design)
        assert found.plain_p_value < 0.05 < found.p_value and "holds 'year' equal" in found.verdict
        assert make_design(replace(corpus, settings={"ranges": "..2014,2015-"})).adjust == ()


def test_an_uneven_field_is_named_without_its_values_and_a_volume_never():
    uneven = (NUMBERS % 6 == 0) == (NUMBERS < 60)
    corpus = corpus_of(venue=names(uneven), volume=10 * uneven + NUMBERS % 5, colour=names(NUMBERS % 3))
    assert make_design(corpus).notices == ("The groups differ sharply in 'venue'; --adjust venue holds it equal.",)
    assert make_design(corpus, adjust="venue").notices == ()


def test_shared_documents_change_no_test_and_are_still_counted():
    whole = corpus_of(habits=NUMBERS // 60)
    apart, rows = whole.subset(np.r_[:10, 60:70]), np.r_[:10, 20:26, 60:70, 20:26]
    both = whole.subset(rows).regrouped("ab", np.arange(32) // 16)
    found = separation(both.counts, make_design(both))
    assert found.p_value == separation(apart.counts, make_design(apart)).p_value < 0.05
    assert "6 documents are shared" in found.verdict
    for test in (
        (lambda c: TermStatistics(make_design(c), c.counts, c.counts.sum(1))),
        (lambda c: ShareStatistics(make_design(c), c.counts)),
    ):
        with_them, without = (test(corpus).estimates(0, WORDS) for corpus in (both, apart))
        np.testing.assert_allclose([with_them.q_value, with_them.low], [without.q_value, without.low])
        assert with_them.documents.tolist() == (both.counts[:16] > 0).sum(0).tolist()


def test_a_group_within_another_is_compared_with_the_rest_of_it_and_equal_groups_are_not_tested():
    whole = corpus_of(habits=NUMBERS // 60)
    inner = whole.subset(np.r_[:120, :60]).regrouped(["all", "part"], np.arange(180) // 120)
    design = make_design(inner)
    assert np.flatnonzero(~design.tested).tolist() == list(range(60)) and "'part' lies wholly" in design.notices[0]
    assert separation(inner.counts, design).differ
    twice = whole.subset(np.r_[:60, :60]).regrouped("ab", NUMBERS // 60)
    found = separation(twice.counts, design := make_design(twice))
    assert (found.p_value, found.testable, found.shared) == (1, False, 60) and design.weights.all()
    assert (TermStatistics(design, twice.counts, twice.counts.sum(1)).estimates(0, WORDS).q_value == 1).all()


def test_similar_documents_are_one_cluster_unless_they_are_the_whole_group():
    corpus = corpus_of(author=names(np.maximum(NUMBERS, 20) // 2))
    design = make_design(replace(corpus, families=np.where(np.isin(NUMBERS, [0, 30, 31]), 0, NUMBERS)), "author")
    assert design.similar == 3 and np.bincount(design.clusters).max() == 24
    assert make_design(replace(corpus_of(), families=NUMBERS // 60)).clusters is None


@pytest.mark.parametrize("stray", [1, 3])
def test_a_stray_group_does_not_weaken_the_test_of_the_others(stray):
    groups = np.repeat(["control", "treated", "treatd"], [1500, 1500, stray])
    habits = (groups == "treated") & (np.arange(len(groups)) % 8 == 0)
    corpus = corpus_of(groups, habits * 1, np.where(groups == "treatd", 2, 60))
    design = make_design(corpus)
    assert separation(corpus.counts, design).p_value < 0.01
    few = corpus.subset(np.r_[:160, 1500:1660])  # what a test with bundles of one document would use
    assert not separation(few.counts, make_design(few)).differ
    assert "misspelling of 'treated'" in design.notices[0]


def test_length_alone_is_no_difference():
    alarms = np.zeros(3)
    for seed in range(8):
        corpus = corpus_of(lengths=np.where(GROUPS == "a", 15, 150), seed=seed)
        found, shares = separation(corpus.counts, design := make_design(corpus)), ShareStatistics(design, corpus.counts)
        alarms += found.plain_p_value < 0.05, found.differ, (shares.q_values < 0.05).any()
    assert alarms[0] == 8 and alarms[1:].max() <= 1 and "holds length equal" in found.verdict
    assert separation(corpus.counts, make_design(corpus, adjust=False)).differ
    corpus = corpus_of(habits=NUMBERS // 60, lengths=np.where(GROUPS == "a", 15, 150))
    assert separation(corpus.counts, make_design(corpus)).differ


def test_rarefaction_is_multivariate_hypergeometric_and_gives_the_groups_one_distribution_of_length():
    random, row = np.random.default_rng(0), np.array([5, 0, 2, 13])
    drawn = rarefied(sparse.csr_array(np.tile(row, (4000, 1))), np.full(4000, 8), random).toarray()
    assert (drawn.sum(1) == 8).all()
    np.testing.assert_allclose(np.cov(drawn.T), stats.multivariate_hypergeom(row, 8).cov(), atol=0.08)
    lengths = np.r_[random.integers(5, 50, 60), random.integers(20, 30, 60)]
    matched = matched_lengths(lengths, Design(NUMBERS // 60, 2), random)
    assert (matched <= lengths).all() and sorted(matched[:60]) == sorted(matched[60:])


def test_trends_cluster_by_what_keeps_to_a_stretch_of_time():
    periods = NUMBERS // 5
    corpus = corpus_of(president=names(NUMBERS // 20), volume=names(NUMBERS // 30), colour=names(NUMBERS % 4))
    assert time_design(corpus, periods, np.arange(24.0)).cluster == "president"
    design = time_design(replace(corpus, works=NUMBERS % 100), periods, np.arange(24.0), False, "colour")
    assert design.clusters is None and design.strata.max() == 3 and design.tested.sum() == 100


def test_too_many_groups_are_refused():
    with pytest.raises(InputError, match=f"the limit is {MAX_GROUPS}"):
        make_design(corpus_of(np.arange(MAX_GROUPS + 1)))
