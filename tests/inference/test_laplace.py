"""Laplace draws against a dense solve, an exact posterior and planted truth; and held-out scores."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp, softmax

import differentia
from differentia.inference.svi.curvature import Factor, correlated
from differentia.models import Learned, Rows, WordMixture


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), words=st.sampled_from([5, 40]))
def test_draws_have_the_inverse_of_the_precision_as_their_covariance(seed, words):
    leaves, generator = [torch.zeros(3, words).double(), torch.zeros(20).double()], torch.Generator().manual_seed(seed)
    size = 3 * words + 20
    root = torch.randn(size, 2 * size, generator=generator).double() * torch.randn(size, 1, generator=generator).exp()
    matrix = root @ root.T
    factor = Factor(lambda vectors: vectors @ matrix, leaves, words)
    columns = correlated(lambda vectors: vectors @ matrix, factor, torch.eye(size).double(), 40, 1e-6)
    spreads = matrix.inverse().diagonal().sqrt()
    assert ((columns.T @ columns - matrix.inverse()) / spreads / spreads[:, None]).abs().max() < 0.02


def exact_moments(counts, common, near):
    """The mean and spread of a group's centred deviations, by importance sampling; the shares by quadrature."""
    noise, shares = np.random.default_rng(0).normal(size=(20_000, 5)), np.linspace(0.02, 0.98, 33)[:, None]
    noise -= noise.mean(1, keepdims=True)
    draws = near - near.mean() + 0.6 * noise
    logs = np.log(shares * common + (1 - shares) * softmax(draws, 1)[:, None]) @ counts.T + stats.beta(4, 4).logpdf(
        shares
    )
    weights = softmax(logsumexp(logs, 1).sum(1) - (draws**2 - noise**2).sum(1) / 2)
    assert 1 / (weights @ weights) > 500
    return weights @ draws, np.sqrt(weights @ (draws - weights @ draws) ** 2)


def test_the_spread_is_the_exact_posteriors_where_sources_are_uncertain():
    common = torch.tensor([0.3, 0.3, 0.2, 0.1, 0.1])

    def model(data):
        deviations = pyro.sample("deviations", dist.Normal(data.full((2, 5), 0), 1).to_event(2))
        with data.documents() as batch:
            share = pyro.sample("share", dist.Beta(4.0, 4.0))
            words = WordMixture(Rows(share, common), Rows(1 - share, deviations.softmax(-1), batch.groups))
            pyro.sample("words", words, obs=batch.counts)
        return Learned(deviations.softmax(-1), common)

    def contrasts(deviations):
        return (deviations - deviations.mean(-1, keepdims=True)).reshape(len(deviations), -1)

    given = {"deviations": [[0.5, 0, 0, 0, -0.5], [-0.5, 0, 0.5, 0, 0]]}
    fit = differentia.fit(
        differentia.simulate(model, documents=6, words=5, length=100, given=given).corpus, model, tolerance=1e-5
    )
    counts, near = fit.corpus.counts.toarray().reshape(2, 6, 5), fit.posterior.sites["deviations"].mean
    mean, spread = np.hstack([exact_moments(counts[group], common.numpy(), near[group]) for group in (0, 1)])
    ours = contrasts(fit.draw("deviations", 500, approximation="laplace")["deviations"])
    as_if_seen = (fit.group_words * 300).ravel() ** -0.5 * 0.8**0.5
    assert np.median(as_if_seen / spread) < 0.7
    assert 0.75 < np.median(ours.std(0) / spread) < 1.05
    assert (np.abs(ours.mean(0) - mean) < 0.5 * spread).all()


def covered(draws, truth):
    low, high = np.quantile(draws, [0.05, 0.95], axis=0)
    return np.mean((low <= truth) & (truth <= high))


def test_the_default_storys_intervals_cover_deviations_and_word_differences(world, request):
    truth, groups = world.random.laplace(0, 0.5**0.5, (3, world.V)), np.arange(150) % 3
    own = softmax(world.background + truth, -1)
    chances = (world.mixes(0.1, 150) @ world.topics + own[groups]) / 2
    corpus = world.corpus(np.stack([world.random.dirichlet(150 * row) for row in chances]), 200, groups)
    fit = differentia.fit(corpus, topics=world.K)
    draws = fit.draw(["deviations", "group_words"], 100, approximation="laplace")
    logs = np.log(draws["group_words"])
    assert 0.84 < covered(logs - np.roll(logs, 1, 1), np.log(own / np.roll(own, 1, 0))) < 0.96
    assert 0.8 < covered(draws["deviations"], truth) < 0.96
    assert np.ptp(fit.draw("deviations", 2)["deviations"], axis=0).max() == 0
    horseshoe = differentia.fit(corpus, str(request.config.rootpath / "docs/edits/horseshoe.py"), topics=world.K)
    assert covered(horseshoe.draw("deviations", 40, approximation="laplace")["deviations"], truth) > 0.4


def test_intervals_of_slopes_cover_though_documents_are_short(world):
    def mix(batch, slopes):
        x = torch.stack([batch.covariate(f"x{i}") for i in range(15)], 1)
        return pyro.sample("topic_shares", dist.Dirichlet((x @ slopes - 1).exp()))

    x, truth = world.random.normal(size=(1000, 15)), world.random.normal(0, 0.2, (15, world.K))
    fields = {f"x{i}": column for i, column in enumerate(x.T)}
    corpus = world.corpus(world.mixes(np.exp(x @ truth - 1)) @ world.topics, 15, **fields)
    model = world.lda(lambda data: pyro.sample("slopes", dist.Normal(data.full(truth.shape, 0), 1).to_event(2)), mix)
    fit = differentia.fit(corpus, model)
    assert (
        0.8 <= covered(fit.draw("slopes", 200, approximation="laplace")["slopes"][..., world.order(fit)], truth) < 0.99
    )


def test_a_learned_scale_has_the_spread_of_its_marginal_likelihood(world):
    """With a count of n and a scale s, a word tells 2 (s² n / (1 + s² n))² of the scale's log."""

    def model(data):
        scale = pyro.sample("scale", dist.LogNormal(0.0, 3.0))
        group_words = pyro.sample("deviations", dist.Normal(data.full((2, world.V), 0), scale).to_event(2)).softmax(-1)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, group_words, batch.groups)), obs=batch.counts)
        return Learned(group_words, data.frequencies)

    fit = differentia.fit(world.corpus(softmax(world.random.normal(0, 0.3, (2, world.V)), -1), 1500), model)
    told = fit.posterior.sites["scale"].mean ** 2 * 1500 * fit.group_words
    spread = np.log(fit.draw("scale", 200, approximation="laplace")["scale"]).std()
    assert spread == pytest.approx((2 * (told / (1 + told)) ** 2).sum() ** -0.5, rel=0.2)


@pytest.mark.parametrize(
    "model", [*differentia.models.STORY_NAMES, "docs/edits/horseshoe.py", "docs/edits/logistic_normal.py"]
)
def test_every_story_has_laplace_draws(model, request):
    from differentia.examples import PAPERS

    model = str(request.config.rootpath / model) if model.endswith(".py") else model
    fit = differentia.fit(PAPERS, model, min_count=8, steps=8)
    name = "topic_words" if model == "lda" else "group_words"
    draws = fit.draw(name, 5, approximation="laplace")[name]
    assert np.median(np.log(draws).std(0)) > 0.05
    assert np.abs(draws.mean(0) - getattr(fit, name)).sum(-1).max() / 2 < 0.35


def test_arviz_gets_each_documents_log_likelihood(world):
    corpus = world.corpus(world.mixes(0.3, 12) @ world.topics, 30)
    tree = differentia.fit(corpus, "lda", topics=2).to_arviz(["topic_words", "topic_shares"], 3)
    posterior, scores = tree["posterior"], tree["log_likelihood"]["words"]
    chances = posterior["topic_shares"].to_numpy() @ posterior["topic_words"].to_numpy()
    assert scores.dims == ("chain", "draw", "document")
    np.testing.assert_allclose(scores, (corpus.counts.toarray() * np.log(chances)).sum(-1), rtol=1e-4)


def test_rank_stories_finds_the_number_of_topics(world):
    corpus = world.corpus(world.mixes(0.3, 200) @ world.topics, 80)
    stories = {"lda": "lda", "again": ("lda", {"topics": 4}), "none": "dualsum"}
    table = differentia.rank_stories(corpus, stories, topics=[1, 2, 4], steps=10)
    assert list(table.index[:2]) == ["lda (4 topics)", "again"]
    assert (table.loc["again", ["difference", "difference_error"]] == 0).all()
    assert (table["difference"][2:] < -3 * table["difference_error"][2:]).all()
    assert table.loc["lda (2 topics)", "score"] > table.loc["lda (1 topics)", "score"]


def test_its_standard_error_is_the_spread_of_scores_between_corpora(world):
    corpora = (world.corpus(world.mixes(0.3, 100) @ world.topics, 80) for _ in range(15))
    rows = np.array([differentia.rank_stories(corpus, ["lda"], topics=1, steps=1).iloc[0, 1:3] for corpus in corpora])
    assert rows[:, 0].std(ddof=1) == pytest.approx(rows[:, 1].mean(), rel=0.45)
