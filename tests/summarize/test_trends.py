"""Periods from what users really have, and the tests and slopes against brute force and planted truth."""

import numpy as np
import pytest
from scipy import optimize, sparse, special

from differentia.corpus import Corpus
from differentia.corpus.errors import InputError
from differentia.summarize.statistics import Design, time_design
from differentia.summarize.trends import find_trends, periods_of
from differentia.summarize.trends.significance import jackknife_variance, trend_p_values
from differentia.summarize.trends.slopes import slope

YEARS = np.repeat(np.arange(10), 60)


def trends_of(counts, years=YEARS, lab=None, **design):
    metadata = {"year": 2000 + years} | ({} if lab is None else {"lab": lab})
    corpus = Corpus.from_counts(counts, ["all"] * len(counts), metadata=metadata)
    periods = periods_of(corpus.metadata_column("year"), "year")
    return find_trends(corpus, periods, time_design(corpus, periods.of_document, periods.times, **design))


def found(*arguments, **design):
    result = trends_of(*arguments, **design)
    return {name: [trend.word for trend in getattr(result, name)] for name in ("rising", "falling", "new", "peaked")}


def background(seed, lengths=1.0, words=300):
    random = np.random.default_rng(seed)
    return random.poisson(
        random.gamma(0.5, 2, (len(YEARS), words)) * np.outer(lengths + 0 * YEARS, 10 / np.arange(10, words + 10))
    )


@pytest.mark.parametrize(
    ("values", "options", "labels"),
    [
        (["2020", "2018", "2019", None], {}, ["2018", "2019", "2020"]),
        (["10", "9", "9", "10", "11", "in press"], {}, ["9", "10", "11"]),
        (["1905", *["2019", "2020", "2021"] * 30], {}, ["1905–2019", "2020", "2021"]),
        ([str(year) for year in range(1992, 2004)], {"period": 5}, ["1992–1994", "1995–1999", "2000–2003"]),
        (["2020-01-31", "2020-02-01T10:00:00Z", "2020-03-15"], {"period": "month"}, ["2020-01", "2020-02", "2020-03"]),
        ([f"{year}-06-01" for year in range(2015, 2021)] + ["2021"], {}, [str(year) for year in range(2015, 2022)]),
        (["31/01/2020", "01/04/2020"], {"period": "quarter"}, ["2020 Q1", "2020 Q2"]),
        (["March 3, 2021", "2019 Dec"], {}, ["2019", "2021"]),
        (["wave 10", "Wave 2", "wave 2", "wave 1"], {}, ["wave 1", "wave 2", "wave 10"]),
        (["Q1 2020", "Q4 2019"], {}, ["Q4 2019", "Q1 2020"]),
        (["20200115", "20200301", "20200302"], {"period": "month"}, ["2020-01", "2020-03"]),
        (["1577880000", "1578484800"], {"period": "week"}, ["2019-12-30", "2020-01-06"]),
        (["2019 Spring", *(f"2020-0{month}" for month in range(1, 6))], {}, ["2019", "2020"]),
        (["final", "draft", "review"], {"order": "draft, review,final"}, ["draft", "review", "final"]),
    ],
)
def test_values_become_periods_in_order(values, options, labels):
    periods = periods_of(values, "when", **options)
    assert periods.labels == labels and (np.diff(periods.times) > 0).all()
    assert (periods.of_document < 0).tolist() == [value in (None, "in press") for value in values]


@pytest.mark.parametrize(
    ("name", "real", "stray"),
    [
        *(("year", [str(year) for year in range(2010, 2020)], stray) for stray in ("9999", "0", "-1", "1900", "2099")),
        ("date", [f"2021-{month:02}-05" for month in range(1, 11)], "1970-01-01"),
        ("wave", [str(wave) for wave in range(1, 11)], "999"),
    ],
)
def test_placeholders_are_in_no_period(name, real, stray):
    periods = periods_of(real * 20 + [stray] * 10, name)
    assert (
        len(periods.labels) == 10 and (periods.of_document[-10:] == -1).all() and periods.of_document[:-10].min() == 0
    )


def test_an_early_wave_is_no_placeholder():
    assert periods_of(["2010"] * 10 + ["2020", "2021"] * 50, "year").labels == ["2010", "2020", "2021"]


def test_many_values_give_few_periods_and_slopes_keep_their_unit():
    periods = periods_of([str(year) for year in range(1900, 2020)], "year")
    assert periods.labels[:2] == ["1900–1904", "1905–1909"] and periods.unit == "year"
    assert set(np.diff(periods.times)) == {5}


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["cats", "dogs"], {}, "not numbers or dates; list them first to last with --order"),
        (["2020", "2020"], {}, "at least two periods"),
        (["01/02/2020", "03/04/2021"], {}, "day or the month first"),
        (["2020-01", "2021-02"], {"period": "day"}, "choose a longer one"),
        (["1", "2"], {"period": "month"}, "must be a width"),
        (["2020-01-01", "2021-01-01"], {"period": "decade"}, "one of year"),
        (["a", "b"], {"order": ["a", "c"]}, "names 'c'"),
    ],
)
def test_what_has_no_order_is_refused_with_the_cause(values, options, message):
    with pytest.raises(InputError, match=message):
        periods_of(values, "when", **options)


@pytest.mark.parametrize("strata", [None, np.arange(96) % 3 == 0])
def test_p_values_follow_real_permutations(strata):
    random, periods = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [50, 25, 15, 6])
    blocks = np.zeros(96, int) if strata is None else strata.astype(int)
    times, orders = np.array([0.0, 1, 2, 5])[periods], np.tile(random.random(96) < 0.2 + 0.3 * blocks, (20_000, 1))
    for block in np.unique(blocks):
        orders[:, blocks == block] = random.permuted(orders[:, blocks == block], axis=1)
    sums = orders @ times
    picked = np.argsort(sums)[[-2000, -400, -100]]
    design = Design(periods, 4, strata=None if strata is None else blocks)
    p = trend_p_values(sparse.csr_array(orders[picked].T, dtype=float), times, design)[0]
    mid_p = [np.mean(sums > sums[each]) + np.mean(sums == sums[each]) / 2 for each in picked]
    np.testing.assert_allclose(p, mid_p, rtol=0.35)


def test_the_jackknife_equals_refitting_without_each_cluster():
    random = np.random.default_rng(0)
    clusters, x = np.arange(80) % 9, random.normal(size=80)
    values = random.poisson(0.4, (80, 5)).astype(float)
    slopes = [np.polyfit(x[clusters != left], values[clusters != left], 1)[0] for left in range(9)]
    expected = 8 / 9 * ((slopes - np.polyfit(x, values, 1)[0]) ** 2).sum(0)
    np.testing.assert_allclose(jackknife_variance(sparse.csr_array(values), x - x.mean(), clusters)[0], expected)


def test_slopes_are_a_logistic_regressions_and_cover_the_truth():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        lengths = np.exp(random.normal(4 + 0.05 * YEARS, 0.4))
        used = random.random(len(YEARS)) < special.expit(-6 + 0.15 * YEARS + np.log(lengths))
        estimate, low, high = slope(used, YEARS, lengths, Design(YEARS, 10))
        covered.append(low < 0.15 < high)
    assert 0.84 < np.mean(covered) < 0.96
    x = np.column_stack([np.ones(len(YEARS)), YEARS, np.log(lengths)])
    best = optimize.minimize(lambda b: (np.logaddexp(0, x @ b) - used * (x @ b)).sum(), np.zeros(3)).x
    assert estimate == pytest.approx(best[1], abs=0.01)


def test_each_planted_shape_is_found_in_its_own_list():
    counts, random = background(0), np.random.default_rng(1)
    shapes = [0.05 + 0.04 * YEARS, 0.45 - 0.04 * YEARS, 0.4 * (YEARS > 6), 0.05 + 0.5 * (abs(YEARS - 5) < 2)]
    counts[:, :4] = random.random((len(YEARS), 4)) < np.transpose(shapes)
    lists = found(counts)
    assert set(lists["rising"]) == {"word0", "word2"}
    assert (lists["falling"], lists["new"], lists["peaked"]) == (["word1"], ["word2"], ["word3"])


def test_documents_that_only_grow_longer_or_are_padded_have_no_trend():
    assert sum(any(found(background(seed, 1 + YEARS / 3)).values()) for seed in range(10)) <= 1
    padded = background(0)
    padded[:, 0] = 1 + 10 * YEARS
    assert not any(found(padded).values())


def test_a_labs_pet_word_is_no_trend_and_a_word_of_all_labs_is():
    random = np.random.default_rng(0)
    counts, labs = background(0), random.integers(8, size=len(YEARS))
    labs[(YEARS > 6) & (random.random(len(YEARS)) < 0.4)] = 8
    counts[:, 0], counts[:, 1] = labs == 8, random.random(len(YEARS)) < 0.05 + 0.05 * YEARS
    assert set(found(counts)["rising"]) == {"word0", "word1"}
    assert found(counts, lab=labs, cluster="lab")["rising"] == ["word1"]


def test_speakers_who_each_keep_to_a_year_are_clustered_without_being_named():
    counts = background(0)
    counts[:, 0] = YEARS == 9
    speakers = {"year": 2000 + YEARS, "speaker": [f"Speaker {year}" for year in YEARS]}
    corpus = Corpus.from_counts(counts, ["all"] * len(counts), metadata=speakers)
    periods = periods_of(corpus.metadata_column("year"), "year")
    clustered, plain = (
        find_trends(corpus, periods, time_design(corpus, periods.of_document, periods.times, cluster))
        for cluster in (None, False)
    )
    assert (clustered.settings["cluster"], clustered.rising) == ("speaker", [])
    assert (plain.settings["cluster"], [trend.word for trend in plain.rising]) == (None, ["word0"])


def test_a_change_of_sources_is_no_trend_once_they_are_held_equal():
    random, counts = np.random.default_rng(0), background(0)
    is_new_lab = random.random(len(YEARS)) < 0.1 + 0.08 * YEARS
    counts[:, 0] = random.random(len(YEARS)) < 0.05 + 0.7 * is_new_lab
    counts[:, 1] = random.random(len(YEARS)) < special.expit(-3 + 0.35 * YEARS)
    labs = np.where(is_new_lab, "new", "old")
    assert set(found(counts, lab=labs)["rising"]) == {"word0", "word1"}
    (trend,) = trends_of(counts, lab=labs, adjust="lab").rising
    assert trend.word == "word1" and trend.low < 0.35 < trend.high


def test_thousands_of_rare_words_do_not_hide_a_modest_rise():
    random, years = np.random.default_rng(0), np.arange(2000) % 10
    rare = sparse.csr_array(random.random((2000, 6000)) < 0.003)
    common = random.random((2000, 40)) < 0.2
    rising = np.zeros((2000, 1), bool)
    for year, users in enumerate([4, 6, 7, 8, 10, 11, 13, 14, 17, 20]):
        rising[np.flatnonzero(years == year)[:users]] = True
    result = trends_of(sparse.hstack([rising, common, rare]).astype(int).toarray(), years)
    assert [trend.word for trend in result.rising] == ["word0"] and result.rising[0].q_value < 0.005


def test_a_new_term_is_dated_from_when_it_took_hold():
    counts = background(0)
    counts[:, 0] = np.arange(len(YEARS)) % 60 < np.array([0, 0, 0, 0, 0, 2, 3, 20, 30, 40])[YEARS]
    assert [trend.since for trend in trends_of(counts).new] == ["2007"]


def test_documents_that_lose_words_at_random_have_no_trend():
    random = np.random.default_rng(0)
    kept = random.binomial(background(0, 3 * random.lognormal(0, 0.5, len(YEARS))), 0.3 + 0.07 * YEARS[:, None])
    assert not any(found(kept).values())
