import itertools

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy import sparse, special

from differentia.inference.units.gibbs import Chain, sample_as_published, sample_topics, story_priors
from differentia.models import Story, StoryError, get_story

TINY = sparse.csr_array(np.array([[2.0, 1, 0], [0, 1, 1]]))


def log_dirichlet_multinomial(counts, prior):
    rising = special.gammaln(counts + prior) - special.gammaln(prior)
    return rising.sum() - (special.gammaln((counts + prior).sum(1)) - special.gammaln(prior.sum(1))).sum()


@pytest.mark.parametrize("scale", [0.2, 1.5])
def test_the_chain_visits_states_as_the_enumerated_posterior_says(scale):
    # Uneven priors, so that a swapped index or topic changes the answer.
    generator = np.random.default_rng(0)
    topic_prior, word_prior = scale * generator.uniform(0.5, 2, (2, 3)), scale * generator.uniform(0.5, 2, (3, 3))
    chain = Chain(TINY, topic_prior, word_prior, seed=1)
    logs = []
    for topics in itertools.product(range(3), repeat=5):
        by_document, by_topic = np.zeros((2, 3)), np.zeros((3, 3))
        np.add.at(by_document, (chain.documents, topics), 1)
        np.add.at(by_topic, (topics, chain.words), 1)
        logs.append(
            log_dirichlet_multinomial(by_document, topic_prior) + log_dirichlet_multinomial(by_topic, word_prior.T)
        )
    exact, visits, digits = special.softmax(logs), np.zeros(3**5), 3 ** np.arange(5)[::-1]
    for _ in range(25_000):
        chain.run(10)
        visits[chain.topics @ digits] += 1
    expected = exact * visits.sum()
    often = expected > 5
    assert ((visits - expected)[often] ** 2 / expected[often]).mean() < 1.4  # chi-square for each degree of freedom
    assert np.abs(visits / visits.sum() - exact).sum() / 2 < 0.05


def test_priors_come_from_the_story():
    def lopsided(data, topics):
        with pyro.plate("topics", topics):
            pyro.sample("topic_words", dist.Dirichlet(torch.tensor([1.0, 2, 3])))
        with data.documents():
            pyro.sample("topic_shares", dist.Dirichlet(torch.tensor([50.0, 1e-6])))

    topic_prior, word_prior = story_priors(Story(lopsided), TINY, {"topics": 2})
    np.testing.assert_allclose(topic_prior, [[50, 1e-6]] * 2, rtol=1e-6)
    np.testing.assert_allclose(word_prior, [[1, 1], [2, 2], [3, 3]])
    sample = sample_topics(Story(lopsided), TINY, {"topics": 2}, sweeps=200)
    np.testing.assert_allclose(sample.topic_words, [[3 / 11, 4 / 11, 4 / 11]])  # the empty topic is dropped


def test_a_story_that_is_not_lda_is_refused():
    with pytest.raises(StoryError, match="exactly the Dirichlet sites"):
        story_priors(get_story("dtm-dirichlet"), TINY, {"topics": 2})


def test_the_published_settings_separate_sentences_and_leave_no_trace():
    counts = sparse.csr_array(np.kron(np.eye(3), np.ones((2, 6))))
    state, names = torch.get_rng_state(), set(pyro.get_param_store())
    sample = sample_as_published(counts, 5, seed=0)
    topics = sample.topic_shares.argmax(1)
    assert (topics[::2] == topics[1::2]).all() and len(set(topics)) == 3
    assert sample.topic_counts.sum(0).all() and sample.topic_counts.sum() == counts.sum()
    np.testing.assert_array_equal(sample.topic_counts, sample_as_published(counts, 5, seed=0).topic_counts)
    assert torch.equal(state, torch.get_rng_state()) and set(pyro.get_param_store()) == names
