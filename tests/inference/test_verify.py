"""Fast updates that would be wrong: saddle points, kinks, false conjugacy, planted faults and twin topics."""

import logging
from dataclasses import replace

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

import differentia
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.mixture import MixtureEStep
from differentia.inference.program import Program
from differentia.inference.svi import closed_form
from differentia.inference.svi.gamma import Variance
from differentia.models import Learned, Rows, Story, WordMixture, normal, point

V = 30
GROUPS = np.arange(40) % 2


def two_groups(shift):
    counts = np.random.default_rng(0).multinomial(100, softmax(GROUPS[:, None] * shift, 1))
    return differentia.Corpus.from_counts(counts, GROUPS)


def shifted(draw):
    def model(data):
        shift = draw(data)
        table = torch.stack([0 * shift, shift]).softmax(-1)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, table, batch.groups)), obs=batch.counts)
        return Learned(table, table[0])

    return model


def penalised(size):
    def draw(data):
        shift = pyro.sample("shift", dist.Normal(data.full(V, 0), 10).to_event(1))
        pyro.factor("penalty", -20 * size(shift).sum())
        return shift

    return shifted(draw)


@pytest.mark.parametrize(
    ("size", "is_kinked"),
    [
        (lambda x: x.clamp(min=0) + (-x).clamp(min=0), True),
        (lambda x: torch.maximum(x, -x), True),
        (torch.linalg.vector_norm, True),
        (lambda x: x * x.detach().sign(), True),
        (lambda x: torch.where(x.diff() > 0, x.diff(), -x.diff()), True),
        (lambda x: (x.square() + 0.01).sqrt(), False),
    ],
)
def test_a_kink_at_zero_is_seen_however_it_is_spelled(size, is_kinked):
    plan = Program(Story(penalised(size)), {}, Batcher(two_groups(np.zeros(V)), torch.device("cpu"))).plan
    assert plan.update("shift", "collapsed") == ("gradient" if is_kinked else "newton")


def test_a_kink_elsewhere_is_found_at_the_end_and_a_saved_fit_keeps_its_plan(tmp_path, caplog):
    corpus = two_groups(np.r_[np.full(4, 1.5), np.full(V - 4, 0.3)])
    model = penalised(lambda x: torch.maximum(x - 0.3, 0.3 - x))
    with caplog.at_level(logging.WARNING):
        fit = differentia.fit(corpus, model)
    assert "'shift' was fitted again by gradient steps" in caplog.text
    counts = corpus.counts[GROUPS == 1].sum(axis=0)

    def loss(parts):
        shift = 0.3 + parts[:V] - parts[V:]
        return 20 * parts.sum() + shift @ shift / 200 - counts @ log_softmax(shift)

    exact = minimize(loss, np.zeros(2 * V), bounds=[(0, None)] * 2 * V).x
    np.testing.assert_allclose(fit.posterior.sites["shift"].mean, 0.3 + exact[:V] - exact[V:], atol=0.05)
    fit.save(tmp_path / "fit")
    assert differentia.load(tmp_path / "fit", model).perplexity(corpus) == pytest.approx(fit.perplexity(corpus))


@pytest.mark.parametrize("guided", [False, True])
def test_a_product_of_zeros_leaves_its_saddle(guided):
    planted = np.r_[np.ones(5), np.zeros(V - 5)]

    def product(data):
        size = pyro.sample("size", dist.Normal(data.full((), 0), 1))
        return size * pyro.sample("direction", dist.Normal(data.full(V, 0), 1).to_event(1))

    def guide(data):
        pyro.sample("size", point("size", data.full((), 0), event_dim=0))
        pyro.sample("direction", point("direction", data.full(V, 0)))

    fit = differentia.fit(two_groups(planted), Story(shifted(product), guide if guided else None))
    assert np.abs(np.log(fit.group_words[1]) - log_softmax(planted)).mean() < 0.15


def test_a_site_that_is_conjugate_only_near_even_shares_gets_gradient_steps(world):
    def thresholded(batch, _):
        shares = pyro.sample("shares", dist.Dirichlet(batch.full(4, 0.3))).clamp(min=0.05)
        return shares / shares.sum(-1, keepdim=True)

    corpus = world.corpus((0.8 * world.mixes(0.1, 40) + 0.05) @ world.topics, 100)
    fit = differentia.fit(corpus, world.lda(mix=thresholded), steps=40)
    assert {name: site["update"] for name, site in fit.sites.items()} == {
        "topic_words": "collapsed",
        "shares": "fallback",
    }


def test_a_variance_of_another_form_near_zero_gets_gradient_steps():
    def floored(data):
        variances = pyro.sample("variances", dist.Exponential(data.full(V, 1)).to_event(1))
        return pyro.sample("shift", dist.Normal(0, variances.sqrt().clamp(min=0.4)).to_event(1))

    assert differentia.fit(two_groups(np.zeros(V)), shifted(floored)).sites["variances"]["update"] == "fallback"


def wrapped(monkeypatch, owner, name, change):
    """Plant a fault: `change` gets the function and its arguments."""
    function = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: change(function, *arguments))


def fallbacks(fit):
    return {name for name, site in fit.sites.items() if site["update"] == "fallback"}


@pytest.fixture
def deviating(world):
    return world.deviating(world.random.laplace(0, 1, (2, world.V)), each=15, length=100)


@pytest.mark.parametrize(
    ("owner", "name", "change", "blamed"),
    [
        (closed_form, "sage_moves", lambda moves, *a: moves(*a[:-1], 2 * a[-1]), {"background", "deviations"}),
        (closed_form, "sage_moves", lambda moves, *a: (moves(*a)[0], 0), {"background", "deviations"}),
        (Variance, "best_gamma", lambda best, own, *a: best(replace(own, decay=1.2 * own.decay), *a), {"variances"}),
    ],
    ids=["prior twice as tight", "deviations never move", "wrong rate"],
)
def test_a_fault_in_an_m_step_is_caught_and_mended(deviating, monkeypatch, owner, name, change, blamed):
    right = differentia.fit(deviating, topics=4)
    assert not fallbacks(right)
    wrapped(monkeypatch, owner, name, change)
    fit = differentia.fit(deviating, topics=4, steps=40)
    assert blamed <= fallbacks(fit) <= {"background", "deviations", "variances"}
    assert np.abs(fit.group_words - right.group_words).sum(1).max() / 2 < 0.1


def test_a_fault_in_the_e_step_ends_in_plain_svi(world, monkeypatch):
    def tilted(weights, *arguments):
        return [(means * torch.tensor([1.1, 1, 1, 1]), slopes) for means, slopes in weights(*arguments)]

    wrapped(monkeypatch, MixtureEStep, "weights", tilted)
    fit = differentia.fit(world.corpus(world.mixes(0.3, 80) @ world.topics, 80), world.lda(), tolerance=0.02)
    assert fallbacks(fit) == {"topic_words", "topic_shares"}
    assert fit.posterior.converged
    assert world.distances(fit.topic_words[world.order(fit)]).max() < 0.15


def test_a_mean_that_is_only_sampled_raises_no_alarm(world):
    def guide(data):
        with data.documents() as batch:
            even = data.full((batch.size, world.K), 1 / world.K)
            pyro.sample("topic_shares", normal("topic_shares", even, dist.constraints.simplex))

    corpus = world.corpus(world.mixes(0.3, 20) @ world.topics, 40)
    fit = differentia.fit(corpus, Story(world.lda(), guide), tolerance=0.1)
    assert fit.posterior.converged and not fallbacks(fit)


def test_a_refit_resumes_from_its_own_checkpoint(tmp_path):
    corpus = two_groups(np.r_[np.full(4, 1.5), np.full(V - 4, 0.3)])
    model, steps = penalised(lambda x: torch.maximum(x - 0.3, 0.3 - x)), []
    options = {"checkpoint": tmp_path / "run", "checkpoint_seconds": 0, "tolerance": 0.01}

    def stop_in_the_refit(progress):
        steps.append(progress.step)
        if steps.count(1) == 2 and progress.step == 30:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        differentia.fit(corpus, model, callback=stop_in_the_refit, **options)
    steps.clear()
    resumed = differentia.fit(corpus, model, resume=True, callback=lambda p: steps.append(p.step), **options)
    assert (steps[0], fallbacks(resumed)) == (30, {"shift"})
    np.testing.assert_equal(resumed.group_words, differentia.fit(corpus, model, tolerance=0.01).group_words)


def test_pachinko_allocation_finds_its_super_topics(world):
    def priors(data):
        return pyro.sample("priors", dist.Gamma(data.full((2, 4), 1), 1.0).to_event(2))

    def mix(batch, priors):
        upper = pyro.sample("upper", dist.Dirichlet(batch.full(2, 0.2)))
        return (upper[..., None] * pyro.sample("lower", dist.Dirichlet(priors).to_event(1))).sum(-2)

    truth = np.array([[3, 3, 0.05, 0.05], [0.05, 0.05, 3, 3]])
    mixes = np.einsum("ds,sdk->dk", world.random.dirichlet([0.2, 0.2], 200), [world.mixes(row, 200) for row in truth])
    fit = differentia.fit(world.corpus(mixes @ world.topics, 80), world.lda(priors, mix), steps=20)
    found = fit.posterior.sites["priors"].mean[:, world.order(fit)]
    assert abs(np.corrcoef(found.ravel(), truth.ravel())[0, 1]) > 0.95


def test_words_that_groups_share_stay_in_the_shared_part_of_a_mixed_table(world):
    def model(data):
        shared = pyro.sample("shared", dist.Dirichlet(data.full(world.V, 0.1)))
        own = pyro.sample("own", dist.Dirichlet(data.full((2, world.V), 0.1)).to_event(1))
        share = pyro.sample("share", dist.Beta(2.0, 2.0))
        table = share * own + (1 - share) * shared
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, table, batch.groups)), obs=batch.counts)
        return Learned(table, shared)

    fit = differentia.fit(world.corpus((0.6 * world.topics[2] + 0.4 * world.topics[:2])[GROUPS], 50), model)
    assert np.abs(fit.background - world.topics[2]).sum() / 2 < 0.2
    assert fit.posterior.sites["share"].mean == pytest.approx(0.4, abs=0.15)


def test_a_stick_breaking_prior_keeps_the_planted_topics(world):
    def weights(data):
        breaks = pyro.sample("breaks", dist.Beta(data.full(7, 1), 2.0).to_event(1))
        return torch.cat([breaks, data.full(1, 1)]) * torch.cat([data.full(1, 1), (1 - breaks).cumprod(0)])

    def topics(data):
        with pyro.plate("topics", 8):
            return pyro.sample("topic_words", dist.Dirichlet(data.full(world.V, 0.1)))

    model = world.lda(weights, lambda _, given: pyro.sample("mix", dist.Dirichlet(1.2 * given)), topics=topics)
    fit = differentia.fit(world.corpus(world.mixes(0.3, 150) @ world.topics, 80), model)
    assert fit.posterior.converged
    assert (fit.document_topics.mean(0) > 0.02).sum() == 4
    assert world.distances(fit.topic_words[world.order(fit)]).max() < 0.1
