"""The posterior of words' rates in groups, against exact posteriors and planted confounders."""

from dataclasses import replace

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
from scipy import stats
from scipy.special import softmax

import differentia
from differentia.models import BY_USE, Learned, Rows, Topics, WordMixture

V = 40
GROUPS, WORDS = np.arange(60) % 2, np.arange(V)[:, None]


def dirichlet(data):
    with pyro.plate("groups", data.num_groups):
        return pyro.sample("group_words", dist.Dirichlet(data.full(V, 1.0)))


def logits(data):
    return pyro.sample("logits", dist.Normal(data.full((data.num_groups, V), 0), 10).to_event(2)).softmax(-1)


@pytest.mark.parametrize(("table", "options"), [(dirichlet, {}), (logits, {}), (dirichlet, {"batch_size": 30})])
def test_intervals_are_those_of_the_exact_posterior(table, options):
    def model(data):
        words = table(data)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, words, batch.groups)), obs=batch.counts)
        return Learned(words, words.mean(0))

    random = np.random.default_rng(0)
    counts = random.multinomial(100, random.dirichlet(np.full(V, 8), 2)[GROUPS])
    fit = differentia.fit(differentia.Corpus.from_counts(counts, GROUPS), model, **options)
    first, second = (np.log(random.dirichlet(counts[g::2].sum(0) + 1, 4000)) for g in (0, 1))
    found = np.array([(b.low, b.high, b.probability) for b in fit.posterior.distributions.credible(WORDS, 0)])
    np.testing.assert_allclose(found[:, :2].T, np.quantile(first - second, [0.05, 0.95], axis=0), atol=0.08)
    beyond = np.maximum(*((sign * (first - second) > np.log(1.1)).mean(0) for sign in (1, -1)))
    np.testing.assert_allclose(found[:, 2], beyond, atol=0.08)


def test_a_venue_explains_its_words_away_and_leaves_the_groups_own():
    def model(data):
        venues = data.facet("venue")
        shifts = pyro.sample("shifts", dist.Normal(data.full((venues.size, V), 0), 1).to_event(2))
        own = pyro.sample("own", dist.Normal(data.full((2, V), 0), 1).to_event(2))
        with data.documents() as batch:
            table = (own[:, None] + shifts).softmax(-1)
            pyro.sample("words", WordMixture(Rows(1, table, batch.groups, venues.ids)), obs=batch.counts)
        return Learned(own.softmax(-1), data.frequencies)

    venues, planted = np.where(np.arange(60) < 10, 1 - GROUPS, GROUPS), 1.5 * np.eye(V)
    counts = np.random.default_rng(0).multinomial(
        200, softmax(np.outer(GROUPS, planted[0]) + np.outer(venues, planted[1]), 1)
    )
    found = differentia.fit(differentia.Corpus.from_counts(counts, GROUPS, metadata={"venue": venues}), model)
    found = found.posterior.distributions
    assert found.explains_away([[0], [1], [V + 3]], 1).tolist() == [False, True, False]
    own, of_venue, unknown = found.credible([[0], [1], []], 1)
    assert own.low < 1.43 < own.high
    assert of_venue.low < -0.07 < of_venue.high
    assert unknown is None
    assert replace(found, log_rates=None, side_effects=None).credible([[0]], 1) == [None]


def test_side_data_that_acts_through_topic_shares_explains_away_too(world):
    def slopes(data):
        return pyro.sample("slopes", dist.Normal(data.full(4, 0), 2).to_event(1))

    def mix(batch, slopes):
        return pyro.sample("topic_shares", dist.Dirichlet((batch.covariate("x")[:, None] * slopes).exp()))

    x = world.random.normal(size=120) + 2 * (np.arange(120) % 2) - 1
    corpus = world.corpus(world.mixes(np.exp(np.outer(x, [1, -1, 0, 0]))) @ world.topics, 80, x=x)
    word = [[(world.topics[0] - world.topics[1:].sum(0)).argmax()]]
    with_x, without = (
        differentia.fit(corpus, m).posterior.distributions for m in (world.lda(slopes, mix), world.lda())
    )
    assert without.credible(word, 1)[0].probability > 0.99
    assert (with_x.explains_away(word, 1).item(), without.explains_away(word, 1).item()) == (True, False)


def test_groups_that_differ_only_by_chance_in_their_topics_get_honest_intervals(world):
    def model(data):
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(4, 0.2)))
            pyro.sample("words", WordMixture(Topics(1, mix, data.tensor(world.topics + 1e-9))), obs=batch.counts)
        return Learned(BY_USE, BY_USE, data.tensor(world.topics + 1e-9))

    corpus = world.corpus(world.mixes(0.2, 1200) @ world.topics, 60, np.arange(1200) % 40)
    found, top = differentia.fit(corpus, model).posterior.distributions, world.topics.argmax(1)
    scores = np.concatenate([np.divide(*found.log_ratios(top, group)[:2]) for group in range(40)])
    assert np.mean(np.abs(scores) < stats.norm.ppf(0.95)) == pytest.approx(0.9, abs=0.06)


def test_laplace_draws_of_common_words_are_centred(world):
    counts = world.random.multinomial(300, softmax(-1.5 * np.log(np.arange(300) + 3)), 10)
    fit = differentia.fit(differentia.Corpus.from_counts(counts, [0, 1] * 5), topics=2)
    draws = fit.draw("group_words", 60, approximation="laplace")["group_words"]
    assert draws.mean(0)[:, :10].sum() == pytest.approx(fit.group_words[:, :10].sum(), rel=0.05)
