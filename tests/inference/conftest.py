"""Planted topics, and the pieces of stories that the tests of edits share."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

import differentia
from differentia.inference.sweep.protocol import Factors
from differentia.models import BY_USE, Counts, Learned, Own, Rows, Topics, WordMixture


class World:
    """Four sparse topics and a background, with ways to make corpora of them and stories about them."""

    K, V = 4, 150

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.topics = self.random.dirichlet(np.full(self.V, 0.05), self.K)
        self.background = np.log(self.random.dirichlet(np.full(self.V, 5.0)))

    def corpus(self, chances, length, groups=None, **metadata):
        counts = self.random.multinomial(length, chances / chances.sum(1, keepdims=True))
        groups = np.arange(len(counts)) % 2 if groups is None else groups
        metadata = {name: list(values) for name, values in metadata.items()}
        return differentia.Corpus.from_counts(counts, groups=groups, metadata=metadata or None)

    def mixes(self, concentration, documents=None):
        rows = np.broadcast_to(concentration, (documents or len(concentration), self.K))
        return np.stack([self.random.dirichlet(row) for row in rows])

    def deviating(self, deviations, each=30, length=150):
        """Half of a document's words are from topics, and half from its group's row of `deviations`."""
        groups = np.repeat(np.arange(len(deviations)), each)
        own = softmax(self.background + deviations, -1)[groups]
        return self.corpus(self.mixes(0.1, len(groups)) @ self.topics + own, length, groups)

    def order(self, fit):
        """The fit's number for each planted topic."""
        return linear_sum_assignment(np.abs(self.topics[:, None] - fit.topic_words).sum(-1))[1]

    def distances(self, topic_words):
        return np.abs(self.topics - topic_words).sum(1) / 2

    def with_deviations(self, draw):
        """A story for `deviating`, whose deviations come from `draw(data, zeros)`."""

        def model(data):
            deviations = draw(data, data.full((data.num_groups, self.V), 0))
            background = pyro.sample("background", dist.Dirichlet(data.full(self.V, 1.0)))
            group_words, topic_words = (background.log() + deviations).softmax(-1), self.topic_words(data)
            with data.documents() as batch:
                shared = pyro.sample("shared_share", dist.Beta(50.0, 50.0))
                mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(self.K, 0.1)))
                words = WordMixture(Topics(shared, mix, topic_words), Rows(1 - shared, group_words, batch.groups))
                pyro.sample("words", words, obs=batch.counts)
            return Learned(group_words, background, topic_words)

        return model

    def lda(self, shared=lambda data: 0.3, mix=None, after=None, topics=None):
        """LDA, with any of its parts replaced. What `shared(data)` returns goes to `mix` and `after`."""

        def model(data):
            topic_words, given = (topics or self.topic_words)(data), shared(data)
            with data.documents() as batch:
                shares = (
                    mix(batch, given) if mix else pyro.sample("topic_shares", dist.Dirichlet(data.full(self.K, 0.3)))
                )
                pyro.sample("words", WordMixture(Topics(1, shares, topic_words)), obs=batch.counts)
                if after:
                    after(batch, given, shares)
            return Learned(BY_USE, BY_USE, topic_words)

        return model

    def topic_words(self, data):
        with pyro.plate("topics", self.K):
            return pyro.sample("topic_words", dist.Dirichlet(data.full(self.V, 0.1)))


@pytest.fixture
def world():
    return World(0)


@pytest.fixture(scope="session")
def mixture_problem():
    """Makes counts, every kind of component (two of them topics), their factors, and concentrations."""

    def make(seed, documents, words, width):
        random, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
        dense = random.poisson(random.gamma(0.4, 8, (documents, words))) * (random.random((documents, 1)) < 0.85)
        counts, groups = Counts.from_scipy(sparse.csr_array(dense)), torch.from_numpy(random.integers(0, 2, documents))

        def rand(*shape):
            return (torch.rand(shape, generator=generator) + 0.1) / shape[-1]

        components = [
            Rows(rand(documents), rand(2, words), groups),
            Topics(rand(documents), rand(documents, width), rand(2, width, words), groups),
            Own(rand(documents), rand(counts.num_entries + documents)),
            Topics(rand(documents), rand(documents, 3), rand(2, 3, words), 1 - groups),
        ]
        factors = []
        for part in components:
            weights, table = part.weights(documents), part.by_cell(part.table).contiguous()
            rows = documents if isinstance(part, Own) else part.num_rows
            factors.append(Factors(weights, weights / 2, table, rand(rows, part.width) * table.min()))
        return counts, components, factors, rand(documents) * 3000

    return make
