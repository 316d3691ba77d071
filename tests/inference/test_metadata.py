"""Numbers and levels from metadata: as covariates, as responses, and as the axes of sites."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
from scipy.special import softmax

import differentia
from differentia.inference.analysis import additive
from differentia.inference.data import in_natural_order
from differentia.models import Learned, Rows, StoryError, WordMixture

SLOPES = np.array([1, -1, 0.5, 0])


def regression(world, read=lambda batch: batch.covariate("x"), spread=2.0):
    def coefficients(data):
        return [
            pyro.sample(name, dist.Normal(data.full(world.K, 0), spread).to_event(1)) for name in ("level", "slopes")
        ]

    def mix(batch, given):
        return pyro.sample("topic_shares", dist.Dirichlet((given[0] + read(batch)[:, None] * given[1]).exp()))

    return world.lda(coefficients, mix)


def with_prevalence(world, documents=800, length=80, shift=0):
    x = world.random.normal(size=documents)
    return world.corpus(world.mixes(np.exp(x[:, None] * SLOPES - 1)) @ world.topics, length, x=x + shift)


@pytest.mark.parametrize("options", [{}, {"batch_size": 200}, {"batch_size": 40}, {"inference": "mean-field"}], ids=str)
def test_slopes_are_recovered(world, options):
    fit = differentia.fit(with_prevalence(world), regression(world), **options)
    level, slopes = (fit.posterior.sites[name].mean[world.order(fit)] for name in ("level", "slopes"))
    assert slopes == pytest.approx(SLOPES, abs=0.2)
    assert level == pytest.approx(-1, abs=0.25)
    assert fit.posterior.converged


@pytest.mark.parametrize("standardize", [False, True])
def test_years_need_no_centring(world, standardize):
    model = regression(world, lambda batch: batch.covariate("x", standardize=standardize), spread=1e4)
    fit = differentia.fit(with_prevalence(world, shift=2000), model)
    assert fit.posterior.sites["slopes"].mean[world.order(fit)] == pytest.approx(SLOPES, abs=0.2)


def test_a_new_documents_number_need_not_have_been_seen(world):
    fit = differentia.fit(with_prevalence(world, 300), regression(world, lambda b: b.covariate("x", standardize=True)))
    new = world.corpus(world.topics[[2, 2]], 1, x=[2.5, -2.5])
    first = fit.infer(new)[f"topic_{world.order(fit)[0]}"]
    assert first.iloc[0] > first.iloc[1] + 0.3
    assert fit.infer(new.subset([0])).iloc[0].to_numpy() == pytest.approx(fit.infer(new).iloc[0].to_numpy(), abs=1e-4)


@pytest.mark.parametrize(
    ("value", "message"),
    [(None, "no value for 'x'.*missing="), ("many", "'many', which is no finite number"), ("inf", "finite")],
)
def test_a_value_that_is_no_number_is_named(world, value, message):
    with pytest.raises(differentia.InputError, match=message):
        differentia.fit(world.corpus(world.topics, 9, x=[1, value, 2, 3]), regression(world))


def test_missing_values_can_be_filled_in(world):
    fit = differentia.fit(world.corpus(world.topics, 9, x=[1, None, " 2 ", "−3"]), "lda", steps=1)
    assert fit.data.covariate("x", missing=7).tolist() == [1, 7, 2, -3]


def test_centring_on_the_documents_at_hand_is_refused(world):
    with pytest.raises(StoryError, match="'topic_shares' a document depends on the others"):
        differentia.fit(
            with_prevalence(world, 30), regression(world, lambda b: b.covariate("x") - b.covariate("x").mean())
        )


@pytest.mark.parametrize("levels", [["1", "2", "10", "11"], ["-2", "-1.5", "0", "1e3"], ["week 2", "week 10", "x"]])
def test_levels_are_in_natural_order(levels):
    assert in_natural_order(levels[::-1]) == levels


def supervised(world):
    def coefficients(data):
        weights = pyro.sample("weights", dist.Normal(data.full(world.K, 0), 5.0).to_event(1))
        return weights, pyro.sample("noise", dist.LogNormal(0.0, 1.0))

    def respond(batch, given, mix):
        pyro.sample("rating", dist.Normal(mix @ given[0], given[1]), obs=batch.covariate("stars"))

    return world.lda(coefficients, after=respond)


def test_a_response_is_predicted_and_never_read(world):
    mixes, weights = world.mixes(0.3, 600), np.array([2, -2, 1, 0])
    stars = world.random.normal(mixes @ weights, 0.3)
    corpus = world.corpus(mixes @ world.topics, 40, stars=stars)
    fit = differentia.fit(corpus.subset(np.arange(400)), supervised(world))
    assert fit.posterior.sites["weights"].mean[world.order(fit)] == pytest.approx(weights, abs=0.3)
    assert fit.posterior.sites["noise"].mean == pytest.approx(0.3, rel=0.3)
    new = corpus.subset(np.arange(400, 600))
    unrated = differentia.Corpus.from_counts(new.counts, groups=new.group_ids)
    assert fit.perplexity(new) == fit.perplexity(unrated)
    np.testing.assert_array_equal(fit.infer(new), fit.infer(unrated))
    np.testing.assert_array_equal(fit.group_probabilities(new), fit.group_probabilities(unrated))
    assert np.std(fit.infer(new)["rating"] - stars[400:]) < 0.45 < 1 < np.std(stars)


@pytest.mark.parametrize("field", ["kind", None])
def test_a_category_is_predicted_from_the_words(world, field):
    def classify(batch, weights, mix):
        pyro.sample(
            "label", dist.Categorical(logits=mix @ weights), obs=batch.facet(field).ids if field else batch.groups
        )

    mixes = world.mixes(0.3, 300)
    kinds = (mixes[:, 0] + mixes[:, 1] > 0.5).astype(int)
    corpus = world.corpus(mixes @ world.topics, 60, kinds, kind=kinds)
    model = world.lda(
        lambda data: pyro.sample("weights", dist.Normal(data.full((world.K, 2), 0), 5).to_event(2)), after=classify
    )
    fit = differentia.fit(corpus, model, steps=18)
    wrong = differentia.Corpus.from_counts(corpus.counts, groups=1 - kinds, metadata={"kind": list(1 - kinds)})
    np.testing.assert_allclose(fit.infer(wrong), fit.infer(corpus), atol=1e-5)
    assert ((fit.infer(wrong)["label_1"] > 0.5) == kinds).mean() > 0.9
    assert (fit.group_probabilities(wrong).to_numpy().argmax(1) == kinds).mean() > 0.9


def by_month(world):
    def model(data):
        months = data.facet("month")
        with pyro.plate("levels", months.size):
            effects = pyro.sample("effects", dist.Normal(data.full(world.V, 0), 1).to_event(1))
        deviations = pyro.sample("deviations", dist.Normal(data.full((data.num_groups, world.V), 0), 1).to_event(2))
        pyro.sample("pair", dist.Normal(data.full(2, 0), 1).to_event(1))  # as long as there are groups, by chance
        pyro.deterministic("crossed", (deviations[:, None] + effects)[..., 0])
        table = (data.frequencies.log() + deviations[:, None] + effects).softmax(-1)
        with data.documents() as batch:
            share = pyro.sample("share", dist.Beta(20.0, 2.0))
            rows = Rows(share, table, batch.groups, months.ids), Rows(1 - share, data.frequencies)
            pyro.sample("words", WordMixture(*rows), obs=batch.counts)
        return Learned((data.frequencies.log() + deviations).softmax(-1), data.frequencies)

    return model


def monthly(world):
    months, groups = np.arange(60) % 12, np.arange(60) // 30
    logits = (
        world.background
        + world.random.normal(0, 1, (12, world.V))[months]
        + world.random.normal(0, 1, (2, world.V))[groups]
    )
    return world.corpus(softmax(logits, -1), 200, groups, month=months + 1)


def test_axes_carry_their_labels_through_a_file(world, tmp_path):
    differentia.fit(monthly(world), by_month(world), steps=1).save(tmp_path / "fit")
    table, months = differentia.load(tmp_path / "fit").table, [*map(str, range(1, 13)), "(missing)"]
    assert (table.site("effects").columns.name, list(table.site("effects").columns)) == ("month", months)
    assert (list(table.site("crossed").index), table.site("crossed").columns.name) == (months, "group")
    assert table.site("pair").index.name == "pair_dim_0"


@pytest.mark.parametrize("options", [{}, {"batch_size": 20}], ids=str)
def test_a_sum_of_deviations_fits_the_same_without_being_built(world, monkeypatch, options, double_precision):
    corpus, model = monthly(world), by_month(world)
    built = differentia.fit(corpus, model, steps=4, **options)
    monkeypatch.setattr(additive, "LEAST_SIZE", 0)
    shapes, dense = [], additive.Additive.dense.func
    monkeypatch.setattr(additive.Additive.dense, "func", lambda table: shapes.append(table.normalised) or dense(table))
    unbuilt = differentia.fit(corpus, model, steps=4, **options)
    assert shapes
    assert not any(shapes)  # only the deterministic site, which asks for numbers, was
    np.testing.assert_allclose(unbuilt.group_words, built.group_words, rtol=1e-5)
    np.testing.assert_allclose(unbuilt.group_probabilities(corpus), built.group_probabilities(corpus), atol=1e-5)
    assert unbuilt.perplexity(corpus) == pytest.approx(built.perplexity(corpus))


def test_files_of_format_1_keep_their_levels_sorted_as_text(world, monkeypatch, tmp_path):
    corpus, model = monthly(world), by_month(world)
    options = {"steps": 3, "checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
    with monkeypatch.context() as patch:  # write as the first release did
        patch.setattr("differentia.inference.fit.resumed_header", lambda *_: {"format": 1, "identity": {}})
        differentia.fit(corpus, model, **options).save(tmp_path / "fit")
    natural = differentia.fit(corpus, model, steps=3)
    for old in differentia.load(tmp_path / "fit", story=model), differentia.fit(corpus, model, resume=True, **options):
        assert old.data.facet("month").levels[:3] == ("1", "10", "11")
        assert old.perplexity(corpus) == pytest.approx(natural.perplexity(corpus), rel=0.01)
