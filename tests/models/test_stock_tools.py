"""Pyro's own tools, on `fit.data`."""

import numpy as np
import pyro
import pytest
import torch
from pyro import poutine
from pyro.infer import MCMC, NUTS, SVI, Predictive, Trace_ELBO
from pyro.infer.inspect import get_model_relations
from scipy import stats

import differentia
from differentia.models import STORY_NAMES, SparseDirichlet
from differentia.models.core.story import arguments_of


@pytest.fixture(scope="module")
def corpus():
    counts = np.random.default_rng(0).poisson(np.arange(8) / 2, (6, 8)) + np.eye(6, 8, dtype=int)
    return differentia.Corpus.from_counts(counts, groups=list("aaabbb"))


@pytest.fixture(params=STORY_NAMES, scope="module")
def fit(request, corpus):
    return differentia.fit(corpus, request.param, steps=2)


@pytest.fixture(autouse=True)
def own_store_and_seed():
    with pyro.get_param_store().scope(), torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield


def test_the_graph_has_every_site(fit):
    relations = get_model_relations(fit.story.model, (fit.data,), fit.arguments)
    assert relations["observed"] == ["words"]
    assert relations["sample_sample"].keys() == {"words", *fit.sites}
    assert set(relations["sample_sample"]["words"]) == {
        name for name in fit.sites if "variances" not in name and name != "function_deviations"
    }  # learned aspects pass over function words


def test_predictive_gives_the_counts_and_new_ones_when_unconditioned(fit):
    counts = torch.tensor(fit.corpus.counts.toarray())
    observed = Predictive(fit.story.model, num_samples=2)(fit.data, **fit.arguments)["words"]
    assert (observed == counts).all()
    drawn = Predictive(poutine.uncondition(fit.story.model), num_samples=3)(fit.data, **fit.arguments)["words"]
    assert drawn.shape == (3, *counts.shape)
    assert (drawn.sum(-1) == counts.sum(-1)).all()
    assert (drawn != counts).any()
    trace = poutine.trace(poutine.uncondition(fit.story.model)).get_trace(fit.data, **fit.arguments)
    assert trace.log_prob_sum().isfinite()


def test_stock_svi_takes_the_storys_guide(fit):
    svi = SVI(
        fit.story.model,
        lambda data, **given: fit.story.guide(data, **arguments_of(fit.story.guide, given)),
        pyro.optim.Adam({"lr": 0.1}),
        Trace_ELBO(),
    )
    losses = [svi.step(fit.data, **fit.arguments) for _ in range(30)]
    assert np.mean(losses[-5:]) < np.mean(losses[:5])


def test_nuts_runs(fit):
    mcmc = MCMC(NUTS(fit.story.model, max_tree_depth=2), 3, 3, disable_progbar=True)
    mcmc.run(fit.data, **fit.arguments)
    for name, draws in mcmc.get_samples().items():
        assert draws.isfinite().all()
        assert draws.shape[1:] == fit.posterior.sites[name].mean.shape


def test_draws_follow_the_mixture(corpus):
    fit = differentia.fit(corpus, "lda", topics=2, steps=2)
    means = {name: torch.tensor(site.mean) for name, site in fit.posterior.sites.items()}
    words = poutine.trace(poutine.condition(fit.story.model, means)).get_trace(fit.data, topics=2).nodes["words"]["fn"]
    expected = 300 * fit.data.lengths[:, None] * means["topic_shares"] @ means["topic_words"]
    found = words.sample((300,)).sum(0)
    assert stats.chi2.sf(((found - expected) ** 2 / expected).sum(), 6 * 7) > 0.01
    torch.testing.assert_close(words.log_prob(fit.data.counts), words.log_prob(1 * fit.data.counts))


def test_a_sparse_dirichlets_coordinates_have_the_right_jacobian(corpus):
    prior = SparseDirichlet(differentia.fit(corpus, steps=1).data.counts, 1.0)
    transform, entries = torch.distributions.biject_to(prior.support), prior.counts.num_entries
    free = torch.randn(entries)
    jacobian = torch.autograd.functional.jacobian(lambda x: transform(x)[:entries], free)
    torch.testing.assert_close(transform.log_abs_det_jacobian(free, transform(free)), jacobian.slogdet()[1])
    torch.testing.assert_close(transform.inv(transform(free)), free)
