"""A learned scale comes out as it was planted, however its hierarchy is written; or the fit says why not."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy.special import softmax

import differentia
from differentia.models import Story, point

YEARS = 10


def scale(name="scale"):
    return pyro.sample(name, dist.LogNormal(-1.0, 1.0))


def as_a_loop(data, zeros):
    step, rows = scale(), [zeros[0]]
    for year in range(YEARS):
        rows.append(pyro.sample(f"year_{year}", dist.Normal(rows[-1], step).to_event(1)))
    return torch.stack(rows[1:])


def as_a_multivariate_normal(data, zeros):
    return pyro.sample(
        "walk", dist.MultivariateNormal(zeros.T, scale_tril=scale() * torch.ones(YEARS, YEARS).tril()).to_event(1)
    ).T


def as_increments(data, zeros):
    return pyro.sample("increments", dist.Normal(zeros, scale()).to_event(2)).cumsum(0)


def non_centred(data, zeros):
    return scale() * pyro.sample("z", dist.Normal(zeros, 1).to_event(2)).cumsum(0)


def by_a_variance(data, zeros):
    variance = pyro.sample("variance", dist.Exponential(1.0))
    return pyro.sample(
        "increments", dist.Normal(zeros, pyro.deterministic("scale", variance.sqrt())).to_event(2)
    ).cumsum(0)


def by_a_log_scale(data, zeros):
    step = pyro.deterministic("scale", pyro.sample("log_scale", dist.Normal(0.0, 2.0)).exp())
    return pyro.sample("increments", dist.Normal(zeros, step).to_event(2)).cumsum(0)


def by_a_factor(data, zeros):
    walk = pyro.sample("walk", dist.Normal(zeros, 3).to_event(2))
    pyro.factor("smoothness", dist.Normal(0, scale()).log_prob(walk.diff(dim=0)).sum())
    return walk


def from_a_free_start(data, zeros):
    step, rows = scale(), [pyro.sample("start", dist.Normal(zeros[0], 3).to_event(1))]
    for year in range(1, YEARS):
        rows.append(pyro.sample(f"year_{year}", dist.Normal(rows[-1], step).to_event(1)))
    return torch.stack(rows)


def found(fit, name="scale"):
    return fit.posterior.sites[name].mean


@pytest.mark.parametrize(
    "walk",
    [
        as_a_loop,
        as_a_multivariate_normal,
        as_increments,
        non_centred,
        by_a_variance,
        by_a_log_scale,
        by_a_factor,
        from_a_free_start,
    ],
)
def test_a_random_walks_step_is_recovered(world, walk, caplog):
    truth = world.random.normal(0, 0.2, (YEARS, world.V)).cumsum(0)
    fit = differentia.fit(world.deviating(truth), world.with_deviations(walk))
    assert found(fit) == pytest.approx(0.2, rel=0.15)
    assert np.abs(fit.group_words - softmax(world.background + truth, -1)).sum(1).mean() / 2 < 0.1
    assert not caplog.text


@pytest.mark.parametrize(
    ("step", "options"),
    [(0.07, {}), (0.6, {}), (0.2, {"batch_size": 100}), (0.2, {"inference": "mean-field"})],
    ids=str,
)
def test_other_steps_and_other_inference_recover_it_too(world, step, options):
    corpus = world.deviating(world.random.normal(0, step, (YEARS, world.V)).cumsum(0))
    assert found(differentia.fit(corpus, world.with_deviations(as_increments), **options)) == pytest.approx(
        step, rel=0.25
    )


def test_venues_within_fields_recover_both_scales(world):
    def hierarchy(data, zeros):
        fields = pyro.sample("fields", dist.Normal(zeros[:3], scale("between")).to_event(2))
        return pyro.sample("venues", dist.Normal(fields.repeat_interleave(4, 0), scale()).to_event(2))

    truth = world.random.normal(world.random.normal(0, 0.6, (3, world.V)).repeat(4, 0), 0.25)
    fit = differentia.fit(world.deviating(truth), world.with_deviations(hierarchy))
    assert [found(fit), found(fit, "between")] == pytest.approx([0.25, 0.6], rel=0.2)


def test_correlated_topics_have_their_correlation(world):
    def mix(batch, factor):
        return pyro.sample("logits", dist.MultivariateNormal(batch.full(world.K, 0), scale_tril=factor)).softmax(-1)

    correlations = np.eye(world.K)
    correlations[0, 1] = correlations[1, 0] = 0.8
    logits = world.random.multivariate_normal(np.zeros(world.K), correlations, 400)
    model = world.lda(lambda data: pyro.sample("factor", dist.LKJCholesky(world.K, 1.0)), mix)
    fit = differentia.fit(world.corpus(softmax(logits, -1) @ world.topics, 100), model, steps=25)
    factor = found(fit, "factor")[world.order(fit)]
    assert factor[0] @ factor[1] == pytest.approx(0.8, abs=0.15)


def test_each_group_has_its_own_scale(world):
    def own(data, zeros):
        with pyro.plate("groups", data.num_groups):
            return pyro.sample("deviations", dist.Normal(zeros, scale()[:, None]).to_event(1))

    scales = np.array([0.4, 0.4, 0.4, 0.4, 1, 1])
    corpus = world.deviating(world.random.normal(0, scales[:, None], (6, world.V)), each=40)
    assert found(differentia.fit(corpus, world.with_deviations(own))) == pytest.approx(scales, rel=0.3)


@pytest.mark.parametrize(
    ("prior", "options"),
    [(dist.Laplace, {}), (lambda *given: dist.StudentT(4, *given), {})],
    ids=["laplace", "student"],
)
def test_heavy_tailed_priors_learn_their_scale(world, prior, options):
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        truth = prior(torch.zeros(6, world.V), 0.4).sample().numpy()
    model = world.with_deviations(lambda data, zeros: pyro.sample("deviations", prior(zeros, scale()).to_event(2)))
    assert found(differentia.fit(world.deviating(truth, each=40), model)) == pytest.approx(0.4, rel=0.25)


def test_the_spread_of_logistic_normal_mixtures_is_recovered(world):
    def shared(data):
        return pyro.sample("slopes", dist.Normal(data.full(world.K, 0), 2).to_event(1)), scale()

    def mix(batch, given):
        return pyro.sample(
            "logits", dist.Normal(batch.covariate("x")[:, None] * given[0], given[1]).to_event(1)
        ).softmax(-1)

    x, slopes = world.random.normal(size=400), np.array([1, -1, 0, 0])
    corpus = world.corpus(softmax(world.random.normal(x[:, None] * slopes, 1), -1) @ world.topics, 80, x=x)
    fit = differentia.fit(corpus, world.lda(shared, mix))
    assert found(fit) == pytest.approx(1, rel=0.25)
    assert found(fit, "slopes")[world.order(fit)] == pytest.approx(slopes, abs=0.25)


@pytest.mark.parametrize("options", [{}, {"batch_size": 150}], ids=str)
def test_authors_effects_on_mixtures_have_their_scale(world, options):
    def effects(data):
        return pyro.sample(
            "effects", dist.Normal(data.full((data.facet("author").size, world.K), 0), scale()).to_event(2)
        )

    def mix(batch, effects):
        return pyro.sample("topic_shares", dist.Dirichlet((effects[batch.facet("author").ids] - 0.5).exp()))

    authors, truth = np.arange(600) % 60, world.random.normal(0, 0.7, (60, world.K))
    corpus = world.corpus(world.mixes(np.exp(truth[authors] - 0.5)) @ world.topics, 80, author=authors)
    fit = differentia.fit(corpus, world.lda(effects, mix), **options)
    assert found(fit) == pytest.approx(0.7, rel=0.25)
    assert np.corrcoef(fit.posterior.sites["effects"].mean[:60, world.order(fit)].ravel(), truth.ravel())[0, 1] > 0.8
    assert fit.posterior.converged


def test_a_scale_that_the_words_do_not_support_is_reported(world, caplog):
    fit = differentia.fit(world.deviating(np.zeros((YEARS, world.V))), world.with_deviations(as_increments))
    assert found(fit) < 0.04
    assert "the scale 'scale' has collapsed" in caplog.text


def test_a_scale_over_estimates_without_a_posterior_is_reported(world, caplog):
    def guide(data):
        pyro.sample("deviations", point("deviations", data.full((2, world.V), 0), event_dim=2))

    model = world.with_deviations(
        lambda data, zeros: pyro.sample("deviations", dist.Laplace(zeros, scale()).to_event(2))
    )
    differentia.fit(world.deviating(np.zeros((2, world.V)), each=5), Story(model, guide), steps=2)
    assert "'scale' was fitted to point estimates of 'deviations'" in caplog.text


def test_a_resumed_run_keeps_its_pace(world, tmp_path):
    corpus, model = world.deviating(np.zeros((YEARS, world.V)), each=3), world.with_deviations(as_increments)
    options = {"steps": 5, "checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
    unbroken = differentia.fit(corpus, model, steps=5)
    with pytest.raises(ZeroDivisionError):
        differentia.fit(corpus, model, callback=lambda progress: 1 / (progress.step - 4), **options)
    np.testing.assert_equal(
        differentia.fit(corpus, model, resume=True, **options).posterior.parameters, unbroken.posterior.parameters
    )
