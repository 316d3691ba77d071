"""Published topic models, written without a guide and fitted to corpora with planted truth (see docs/editing.md).

Each function plants a corpus, fits the model, and returns the fit, what was measured and its value, of which 1 is best.
"""

import argparse
from typing import Any

import numpy as np
import pyro
import pyro.distributions as dist
import torch
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from torch import Tensor

import differentia
from differentia.models import BY_USE, Data, Learned, Rows, Topics, WordMixture

D, V, K = 240, 150, 4

Result = tuple[differentia.Fit, str, float]


class World:
    """Sparse topics, and corpora made of them."""

    def __init__(self, seed: int, batch_size: int | None) -> None:
        self.random, self.options = np.random.default_rng(seed), {"seed": seed, "batch_size": batch_size}
        self.topics = self.random.dirichlet(np.full(V, 0.05), K)

    def fit(self, model: Any, rates: np.ndarray, length: int = 80, **metadata: Any) -> differentia.Fit:
        counts = self.random.multinomial(length, rates / rates.sum(1, keepdims=True))
        corpus = differentia.Corpus.from_counts(counts, np.arange(D) % 2, metadata=metadata)
        return differentia.fit(corpus, model, progress=False, **self.options)

    def order(self, fit: differentia.Fit) -> np.ndarray:
        return linear_sum_assignment(np.abs(self.topics[:, None] - fit.topic_words).sum(-1))[1]

    def overlap(self, topic_words: np.ndarray) -> float:
        """Of the worst topic with its planted one: 1 less their total variation."""
        return float(np.minimum(self.topics, topic_words).sum(1).min())


def topic_words(data: Data) -> Tensor:
    with pyro.plate("topics", K):
        return pyro.sample("topic_words", dist.Dirichlet(data.full(V, 0.1)))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])


def author_topic(world: World) -> Result:
    """Rosen-Zvi, Griffiths, Steyvers and Smyth (2004)."""

    def model(data: Data) -> Learned:
        topics, authors = topic_words(data), data.facet("authors", separator=";")
        with pyro.plate("authors", authors.size):
            interests = pyro.sample("interests", dist.Dirichlet(data.full(K, 0.3)))
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Topics(1, authors.mean(interests), topics)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    interests = world.random.dirichlet(np.full(K, 0.3), 30)
    teams = [world.random.choice(30, world.random.integers(1, 4), replace=False) for _ in range(D)]
    rates = np.array([interests[team].mean(0) for team in teams]) @ world.topics
    fit = world.fit(model, rates, authors=["; ".join(map(str, team)) for team in teams])
    found = fit.posterior.sites["interests"].mean[:30, world.order(fit)]
    return fit, "authors' interests, correlation", correlation(found, interests)


def labeled_lda(world: World) -> Result:
    """Ramage, Hall, Nallapati and Manning (2009)."""

    def model(data: Data) -> Learned:
        topics = topic_words(data)
        with data.documents() as batch:
            has_label = batch.facet("labels", separator=";").mean(torch.eye(K + 1, K)) > 0
            mix = pyro.sample("topic_shares", dist.Dirichlet(torch.where(has_label, 1.0, 1e-4)))
            pyro.sample("words", WordMixture(Topics(1, mix, topics)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    labels = [world.random.choice(K, world.random.integers(1, 4), replace=False) for _ in range(D)]
    rates = np.array([world.random.dirichlet(np.ones(len(own))) @ world.topics[own] for own in labels])
    fit = world.fit(model, rates, labels=["; ".join(map(str, own)) for own in labels])
    return fit, "each label's own topic, overlap", world.overlap(fit.topic_words)


def pachinko(world: World) -> Result:
    """Li and McCallum (2006): two super-topics, each with a learned prior over the topics."""

    def model(data: Data) -> Learned:
        topics = topic_words(data)
        priors = pyro.sample("priors", dist.Gamma(data.full((2, K), 1), 1.0).to_event(2))
        with data.documents() as batch:
            upper = pyro.sample("upper", dist.Dirichlet(data.full(2, 0.2)))
            lower = pyro.sample("lower", dist.Dirichlet(priors).to_event(1))
            mix = (upper[..., None] * lower).sum(-2)
            pyro.sample("words", WordMixture(Topics(1, mix, topics)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    priors = np.array([[3, 3, 0.05, 0.05], [0.05, 0.05, 3, 3]])
    lower = np.stack([world.random.dirichlet(prior, D) for prior in priors], 1)
    fit = world.fit(model, np.einsum("ds,dsk->dk", world.random.dirichlet([0.2, 0.2], D), lower) @ world.topics)
    found = fit.posterior.sites["priors"].mean[:, world.order(fit)]
    return fit, "super-topics, correlation", abs(correlation(found / found.sum(1, keepdims=True), priors))


def topics_over_time(world: World) -> Result:
    """Wang and McCallum (2006), with one time stamp a document."""

    def model(data: Data) -> Learned:
        topics = topic_words(data)
        shapes = pyro.sample("shapes", dist.LogNormal(data.full((2, K), 1), 1.0).to_event(2))
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(K, 0.1)))
            pyro.sample("words", WordMixture(Topics(1, mix, topics)), obs=batch.counts)
            stamps = dist.MixtureSameFamily(dist.Categorical(mix), dist.Beta(*shapes))
            pyro.sample("time", stamps, obs=batch.covariate("time"))
        return Learned(BY_USE, BY_USE, topics)

    mixes, peaks = world.random.dirichlet(np.full(K, 0.1), D), np.linspace(0.15, 0.85, K)
    own = peaks[world.random.multinomial(1, mixes).argmax(1)]
    fit = world.fit(model, mixes @ world.topics, time=world.random.beta(20 * own, 20 * (1 - own)))
    shapes = fit.posterior.sites["shapes"].mean[:, world.order(fit)]
    return fit, "topics' mean times, 1 less the largest error", 1 - np.abs(shapes[0] / shapes.sum(0) - peaks).max()


def wordfish(world: World) -> Result:
    """Slapin and Proksch (2008)."""

    def model(data: Data) -> Learned:
        with pyro.plate("vocabulary", V):
            base = pyro.sample("base", dist.Normal(data.full((), 0), 3))
            weight = pyro.sample("weight", dist.Normal(data.full((), 0), 1))
        with data.documents() as batch:
            length = pyro.sample("length", dist.Normal(data.full((), 0), 1))
            position = pyro.sample("position", dist.Normal(data.full((), 0), 1))
            rates = (length[:, None] + base + position[:, None] * weight).exp()
            pyro.sample("words", dist.Poisson(rates).to_event(1), obs=batch.counts)
        return Learned(base.softmax(-1).expand(data.num_groups, -1), base.softmax(-1))

    positions = world.random.normal(size=D)
    fit = world.fit(
        model, softmax(world.random.normal(size=V) + np.outer(positions, world.random.normal(0, 0.5, V)), 1)
    )
    found = fit.draw("position", 20)["position"].mean(0)
    return fit, "documents' positions, correlation", abs(correlation(found, positions))


def gamma_poisson(world: World) -> Result:
    """Canny (2004)."""

    def model(data: Data) -> Learned:
        topics = topic_words(data)
        with data.documents() as batch:
            amounts = pyro.sample("amounts", dist.Gamma(data.full(K, 0.3), 0.015).to_event(1))
            pyro.sample("words", dist.Poisson(amounts @ topics).to_event(1), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    fit = world.fit(model, world.random.dirichlet(np.full(K, 0.3), D) @ world.topics)
    return fit, "topics, overlap", world.overlap(fit.topic_words[world.order(fit)])


def semi_supervised_naive_bayes(world: World) -> Result:
    """Nigam, McCallum, Thrun and Mitchell (2000): one document in twenty has a label."""

    def model(data: Data) -> Learned:
        words, shares = topic_words(data), pyro.sample("shares", dist.Dirichlet(data.full(K, 1)))
        with data.documents() as batch:
            own, label = pyro.sample("class", dist.Categorical(shares)), batch.covariate("label", missing=-1)
            pyro.factor("agrees", torch.where((label < 0) | (label == own), 0, -1e3))
            pyro.sample("words", WordMixture(Rows(1, words, own)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, words)

    classes = np.arange(D) // 2 % K
    labels = [own if row < D // 20 else None for row, own in enumerate(classes)]
    fit = world.fit(model, world.topics[classes] + 4 / V, length=40, label=labels)
    return fit, "documents' classes, accuracy", np.mean(fit.posterior.sites["class"].mean.argmax(1) == classes)


MODELS = author_topic, labeled_lda, pachinko, topics_over_time, wordfish, gamma_poisson, semi_supervised_naive_bayes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=[model.__name__ for model in MODELS])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--batch-size", type=int)
    args = parser.parse_args()
    print("| model | updates | measured | by seed |\n| --- | --- | --- | --- |")
    for model in (model for model in MODELS if model.__name__ in args.models):
        fits, measured, values = zip(*(model(World(s, args.batch_size)) for s in range(args.repeats)), strict=True)
        updates = ", ".join(sorted({site["update"] for fit in fits for site in fit.sites.values()}))
        print(f"| {model.__name__} | {updates} | {measured[0]} | {', '.join(f'{v:.2f}' for v in values)} |", flush=True)


if __name__ == "__main__":
    main()
