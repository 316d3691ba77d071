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


def correlated_topics(world: World) -> Result:
    """Blei and Lafferty (2007), with an LKJ prior."""

    def model(data: Data) -> Learned:
        topics = topic_words(data)
        mean = pyro.sample("mean", dist.Normal(data.full(K, 0), 1).to_event(1))
        scales = pyro.sample("scales", dist.HalfNormal(data.full(K, 2)).to_event(1))
        root = scales[:, None] * pyro.sample("correlations", dist.LKJCholesky(K, 1.0))
        with data.documents() as batch:
            mix = pyro.sample("logits", dist.MultivariateNormal(mean, scale_tril=root)).softmax(-1)
            pyro.sample("words", WordMixture(Topics(1, mix, topics)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    covariance, centring = 2 * np.kron(np.eye(2), [[1, 0.7], [0.7, 1]]), np.eye(K) - 1 / K
    fit = world.fit(model, softmax(world.random.multivariate_normal(np.zeros(K), covariance, D), 1) @ world.topics)
    root = (fit.posterior.sites["scales"].mean[:, None] * fit.posterior.sites["correlations"].mean)[world.order(fit)]
    found, truth = (centring @ matrix @ centring for matrix in (root @ root.T, covariance))
    error = np.linalg.norm(found - truth) / np.linalg.norm(truth)
    return fit, "covariance of centred logits, 1 less the relative error", 1 - error


def dynamic_topics(world: World) -> Result:
    """Blei and Lafferty (2006): each topic's logits take a random walk, whose step is learned."""

    def model(data: Data) -> Learned:
        years, step = data.facet("year"), pyro.sample("step", dist.HalfNormal(1.0))
        logits = [pyro.sample("logits_0", dist.Normal(data.full((K, V), 0), 3).to_event(2))]
        for year in range(1, years.size):
            logits.append(pyro.sample(f"logits_{year}", dist.Normal(logits[-1], step).to_event(2)))
        topics = torch.stack(logits).softmax(-1)
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(K, 0.3)))
            pyro.sample("words", WordMixture(Topics(1, mix, topics, years.ids)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics[0])

    moves, years = world.random.normal(0, 0.4, (4, K, V)), np.arange(D) // (D // 4)
    topics = softmax(np.log(world.topics + 1e-4) + moves.cumsum(0) - moves[0], -1)
    fit = world.fit(model, np.einsum("dk,dkv->dv", world.random.dirichlet([0.3] * K, D), topics[years]), year=years)
    return fit, "the step, 1 less the relative error", 1 - abs(fit.posterior.sites["step"].mean / 0.4 - 1)


def cross_collection(world: World) -> Result:
    """Paul and Girju (2009): each topic has shared words, and words of each group."""

    def model(data: Data) -> Learned:
        topics = topic_words(data)
        with pyro.plate("own_topics", K), pyro.plate("groups", 2):
            own_words = pyro.sample("own_words", dist.Dirichlet(data.full(V, 0.1)))
            own_share = pyro.sample("own_share", dist.Beta(2.0, 2.0))
        table = own_share[..., None] * own_words + (1 - own_share[..., None]) * topics
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(K, 0.3)))
            pyro.sample("words", WordMixture(Topics(1, mix, table, batch.groups)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    table = 0.6 * world.topics + 0.4 * world.random.dirichlet(np.full(V, 0.05), (2, K))
    fit = world.fit(model, np.einsum("dk,dkv->dv", world.random.dirichlet([0.3] * K, D), table[np.arange(D) % 2]))
    return (
        fit,
        "share of own words, 1 less the mean error",
        1 - np.abs(fit.posterior.sites["own_share"].mean - 0.4).mean(),
    )


def joint_sentiment_topic(world: World) -> Result:
    """Lin and He (2009): two sentiments with two topics each, told apart by a lexicon in the topics' prior."""
    lexicon = (world.topics.reshape(2, 2, V).sum(1) - world.topics.sum(0) / 2).argsort(1)[:, -6:]

    def model(data: Data) -> Learned:
        prior = data.full((2, V), 0.1).scatter(1, torch.tensor(lexicon), 5)
        with pyro.plate("topics", K):
            topics = pyro.sample("topic_words", dist.Dirichlet(prior.repeat_interleave(2, 0)))
        with data.documents() as batch:
            sentiment = pyro.sample("sentiment", dist.Dirichlet(data.full(2, 0.5)))
            shares = pyro.sample("shares", dist.Dirichlet(data.full((2, 2), 0.5)).to_event(1))
            mix = (sentiment[..., None] * shares).flatten(-2)
            pyro.sample("words", WordMixture(Topics(1, mix, topics)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    sentiments = world.random.dirichlet([0.5, 0.5], D)
    mixes = sentiments[..., None] * world.random.dirichlet([0.5, 0.5], (D, 2))
    fit = world.fit(model, mixes.reshape(D, K) @ world.topics)
    return fit, "documents' sentiments, correlation", correlation(fit.document_topics[:, :2].sum(1), sentiments[:, 0])


def prod_lda(world: World) -> Result:
    """Srivastava and Sutton (2017), without the encoder: topics are mixed before the softmax."""

    def model(data: Data) -> Learned:
        logits = pyro.sample("topic_logits", dist.Normal(data.full((K, V), 0), 3).to_event(2))
        with data.documents() as batch:
            mix = pyro.sample("logits", dist.Normal(data.full(K, 0), 2).to_event(1)).softmax(-1)
            pyro.sample("words", dist.Multinomial(80, logits=mix @ logits), obs=batch.counts)
        return Learned(BY_USE, BY_USE, logits.softmax(-1), mix)

    logits = np.log(world.topics + 1e-3)
    world.topics = softmax(logits, -1)
    fit = world.fit(model, softmax(softmax(world.random.normal(0, 2, (D, K)), 1) @ logits, 1))
    return fit, "topics, overlap", world.overlap(fit.topic_words[world.order(fit)])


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


MODELS = (
    author_topic,
    labeled_lda,
    pachinko,
    correlated_topics,
    dynamic_topics,
    cross_collection,
    joint_sentiment_topic,
    prod_lda,
    topics_over_time,
    wordfish,
    gamma_poisson,
    semi_supervised_naive_bayes,
)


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
