"""The Gamma posterior over σ, against numerical optimisation of its bound."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import differentia
from differentia.inference.svi.gamma import Variance
from differentia.models import Learned, Rows, WordMixture


def best_by_search(deviation, prior_shape, prior_rate):
    """For σ ~ Gamma(prior_shape, prior_rate): 1 is the exponential, and (0, 0) is Jeffreys' prior."""

    def loss(x):
        shape, rate = 1 + np.exp(x[0]), np.exp(x[1])
        mean_log = special.digamma(shape) - np.log(rate)
        normal = -mean_log / 2 - deviation**2 / 2 * rate / (shape - 1)
        prior = (prior_shape - 1) * mean_log - prior_rate * shape / rate
        return -(normal + prior + stats.gamma.entropy(shape) - np.log(rate))

    x = optimize.minimize(loss, [0, 0], method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-13}).x
    return 1 + np.exp(x[0]), np.exp(x[1])


@settings(max_examples=25)
@given(deviation=st.floats(0.02, 8), prior=st.just((0, 0)) | st.tuples(st.floats(0.3, 4), st.floats(0.05, 20)))
def test_the_update_maximises_the_bound(deviation, prior):
    power, decay, pull, start = torch.tensor([prior[0] - 1.5, prior[1], deviation**2 / 2, 10], dtype=torch.float64)
    found = Variance(power, decay, absorbing=False).best_gamma(pull, start, rounds=40)
    np.testing.assert_allclose(found, best_by_search(deviation, *prior), rtol=2e-3)


@pytest.mark.parametrize("sparsity", [0.3, 4.0])
def test_a_fit_ends_at_that_optimum_for_the_prior_in_its_story(planted, sparsity):
    corpus = planted(documents=10).corpus
    sites = differentia.fit(corpus, "dtm-sage", topics=3, sparsity=sparsity, steps=40, tolerance=0).posterior.sites
    for word in range(4):
        found = [sites["variances"].parameters[name][0, word] for name in ("concentration", "rate")]
        np.testing.assert_allclose(found, best_by_search(sites["deviations"].mean[0, word], 1, sparsity), rtol=0.01)


@pytest.mark.parametrize(
    ("prior", "scale", "update"),
    [
        (lambda one: dist.Gamma(2 * one, 3), torch.sqrt, "fixed-point"),
        (lambda one: dist.InverseGamma(2 * one, 3), torch.sqrt, "fixed-point"),
        (dist.Exponential, lambda x: x, "newton"),  # a prior on the standard deviation
        (dist.Exponential, torch.rsqrt, "newton"),  # on the precision
        (dist.HalfCauchy, torch.sqrt, "newton"),
    ],
)
def test_the_update_is_used_only_where_the_story_has_its_form(planted, prior, scale, update):
    def model(data):
        with pyro.plate("groups", data.num_groups):
            spread = pyro.sample("spread", prior(data.full(data.num_words, 1)).to_event(1))
            deviations = pyro.sample("deviations", dist.Normal(0, scale(spread)).to_event(1))
        group_words = (data.frequencies.log() + deviations).softmax(-1)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, group_words, batch.groups)), obs=batch.counts)
        return Learned(group_words=group_words, background=data.frequencies)

    assert differentia.fit(planted(documents=3).corpus, model, steps=2).sites["spread"]["update"] == update
