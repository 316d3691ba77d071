"""Inference against answers that are known exactly."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy import optimize, sparse, special, stats

import differentia
from differentia.inference.data import Batcher
from differentia.inference.program import Program
from differentia.models import Learned, Rows, Story, WordMixture, get_story

COUNTS = np.array([[5, 0, 2, 1], [3, 1, 0, 0], [0, 7, 1, 2], [1, 4, 0, 9]])
BY_GROUP = COUNTS.reshape(2, 2, 4).sum(1)
CORPUS = differentia.Corpus.from_counts(sparse.csr_array(COUNTS), groups=list("aabb"), vocabulary=list("wxyz"))


def observe(data, group_words, background, **options):
    with data.documents() as batch:
        pyro.sample("words", WordMixture(Rows(1, group_words, batch.groups), **options), obs=batch.counts)
    return Learned(group_words=group_words, background=background)


def conjugate(data, prior=1.5):
    with pyro.plate("groups", data.num_groups):
        group_words = pyro.sample("group_words", dist.Dirichlet(data.full(data.num_words, prior)))
    return observe(data, group_words, data.frequencies)


@pytest.mark.parametrize("inference", ["collapsed", "mean-field"])
@pytest.mark.parametrize("prior", [0.1, 1.5])
def test_a_conjugate_story_gets_its_exact_posterior(inference, prior):
    site = differentia.fit(CORPUS, conjugate, inference=inference, prior=prior).posterior.sites["group_words"]
    np.testing.assert_allclose(site.parameters["concentration"], prior + BY_GROUP, rtol=1e-5)


def test_there_the_elbo_is_the_evidence():
    def log_beta(concentration):
        return (special.gammaln(concentration).sum(-1) - special.gammaln(concentration.sum(-1))).sum()

    evidence = log_beta(1.5 + BY_GROUP) - log_beta(np.full((2, 4), 1.5))
    history = differentia.fit(CORPUS, conjugate, inference="mean-field").posterior.history
    assert history[-1] * COUNTS.sum() == pytest.approx(evidence, rel=1e-5)


def test_adam_comes_close():
    site = differentia.fit(CORPUS, conjugate, inference="adam", steps=2000, tolerance=0).posterior.sites["group_words"]
    exact = 1.5 + BY_GROUP
    np.testing.assert_allclose(site.mean, exact / exact.sum(1, keepdims=True), atol=0.04)
    np.testing.assert_allclose(site.parameters["concentration"].sum(1), exact.sum(1), rtol=0.3)


def test_a_site_with_no_closed_form_comes_close_by_gradient_steps():
    def guide(data):
        with pyro.plate("groups", data.num_groups):
            logs = pyro.param("logs", data.full((data.num_groups, data.num_words), 0))
            pyro.sample("group_words", dist.Dirichlet(logs.exp()))

    fit = differentia.fit(CORPUS, Story(conjugate, guide), steps=80, tolerance=0)
    assert fit.sites["group_words"] == {"posterior": "Dirichlet", "update": "gradient"}
    np.testing.assert_allclose(fit.group_words, (1.5 + BY_GROUP) / (6 + BY_GROUP.sum(1, keepdims=True)), atol=0.04)


def test_map_on_the_simplex_adds_the_prior_and_not_the_prior_less_one():
    def model(data):
        background = pyro.sample("background", dist.Dirichlet(data.full(data.num_words, 0.1)))
        return observe(data, background.log().softmax(-1).expand(2, -1), background)

    fit = differentia.fit(CORPUS, model)
    assert fit.sites["background"] == {"posterior": "Delta", "update": "newton"}
    np.testing.assert_allclose(fit.background, (COUNTS.sum(0) + 0.1) / (COUNTS.sum() + 0.4), rtol=1e-3)


def test_bursty_words_reach_the_dirichlet_multinomial_optimum(double_precision):
    def model(data):
        logits = pyro.sample("logits", dist.Normal(data.full(data.num_words, 0), 2).to_event(1))
        concentration = pyro.sample("concentration", dist.LogNormal(1.0, 1.0))
        return observe(data, logits.softmax(-1).expand(2, -1), data.frequencies, concentration=concentration)

    def loss(x):
        words = stats.dirichlet_multinomial.logpmf(COUNTS, np.exp(x[4]) * special.softmax(x[:4]), COUNTS.sum(1))
        return -words.sum() - stats.norm.logpdf(x[:4], 0, 2).sum() - stats.norm.logpdf(x[4], 1, 1)

    best = optimize.minimize(loss, np.zeros(5)).x
    sites = differentia.fit(CORPUS, model, steps=40, tolerance=0).posterior.sites
    np.testing.assert_allclose([*sites["logits"].mean, np.log(sites["concentration"].mean)], best, atol=1e-3)


def test_the_elbo_of_dtm_sage_is_a_close_lower_bound_on_pyros_own():
    """Ours also factorises s and z, which Pyro's sums out, so it may only be a little lower."""
    fit = differentia.fit(
        CORPUS, "dtm-sage", topics=2, word_prior=20, topic_prior=20, share_prior=20, inference="mean-field"
    )
    batcher = Batcher(CORPUS, torch.device("cpu"))
    with torch.random.fork_rng():
        torch.manual_seed(0)
        program = Program(get_story("dtm-sage"), fit.posterior.arguments, batcher)
        for name, value in fit.posterior.parameters.items():
            program.parameters.assign(name, torch.tensor(value))
        with program.parameters:
            stock = -pyro.infer.Trace_ELBO(num_particles=200).loss(program.model, program.guide, batcher.batch())
    assert -0.3 < stock - fit.posterior.history[-1] * COUNTS.sum() < 2
