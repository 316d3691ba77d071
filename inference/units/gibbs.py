"""Collapsed Gibbs sampling for the LDA story (Griffiths and Steyvers 2004), with the priors that the story states."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyro.distributions as dist
import torch
from pyro import poutine
from scipy import sparse

from ...models import Counts, Data, Story, StoryError, get_story
from ..jit import compiled
from ..runtime import isolated

PAPER_PRIORS = {"topic_prior": 0.01, "word_prior": 0.01}  # α and β of Hennig et al.
PAPER_SWEEPS = 2000
_DRAWS_AT_ONCE = 200_000  # bounds the memory for random numbers, and lets Python see an interrupt


@dataclass(frozen=True)
class Sample:
    """The last state of a chain, without the topics that it left empty."""

    topic_words: np.ndarray  # topics x words (φ)
    topic_shares: np.ndarray  # documents x topics (θ); the dropped topics keep their part of the prior
    topic_counts: np.ndarray  # documents x topics: how many tokens each topic was given


def sample_as_published(counts: sparse.csr_array, topics: int, seed: int) -> Sample:
    """The bundled LDA story with the settings of Hennig et al. The rows of `counts` are sentences."""
    return sample_topics(get_story("lda"), counts, {"topics": topics, **PAPER_PRIORS}, sweeps=PAPER_SWEEPS, seed=seed)


def sample_topics(
    story: Story, counts: sparse.csr_array, arguments: dict[str, Any], *, sweeps: int, seed: int = 0
) -> Sample:
    """Run one chain from a random start, and estimate the distributions from its last state."""
    topic_prior, word_prior = story_priors(story, counts, arguments)
    chain = Chain(counts, topic_prior, word_prior, seed)
    at_once = max(1, _DRAWS_AT_ONCE // max(1, len(chain.words)))
    for done in range(0, sweeps, at_once):
        chain.run(min(at_once, sweeps - done))
    words, shares = (chain.word_counts + word_prior).T, chain.document_counts + topic_prior
    used = chain.word_counts.sum(0) > 0
    return Sample(
        topic_words=(words / words.sum(1, keepdims=True))[used],
        topic_shares=(shares / shares.sum(1, keepdims=True))[:, used],
        topic_counts=chain.document_counts[:, used].astype(np.int64),
    )


def story_priors(story: Story, counts: sparse.csr_array, arguments: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """The Dirichlet concentrations in a trace of the story: documents x topics (α), and words x topics (β)."""
    size, totals = counts.shape[0], torch.from_numpy(counts.sum(axis=0) + 1.0)

    def absent(*_: Any) -> Any:
        raise StoryError("Gibbs sampling gives a story only the sentences' counts")

    rows = torch.arange(size, device="cpu")
    data = Data(Counts.from_scipy(counts), 0 * rows, 1, size, totals / totals.sum(), size, absent, absent, absent, rows)
    with isolated(0, threads=1), torch.no_grad():
        trace = poutine.trace(story.model).get_trace(data, **arguments)
    sites: Any = (trace.nodes[name] for name in trace.stochastic_nodes)
    latent: dict[str, Any] = {site["name"]: site["fn"] for site in sites if not poutine.util.site_is_subsample(site)}
    are_dirichlet = all(isinstance(fn, dist.Dirichlet) for fn in latent.values())
    if latent.keys() != {"topic_shares", "topic_words"} or not are_dirichlet:
        raise StoryError(
            f"Gibbs sampling needs exactly the Dirichlet sites topic_shares and topic_words; "
            f"the story '{story.name}' has {', '.join(latent)}"
        )
    topic_prior, word_prior = latent["topic_shares"].concentration, latent["topic_words"].concentration.T
    return np.array(topic_prior.numpy(), float, order="C"), np.array(word_prior.numpy(), float, order="C")


class Chain:
    """Every token's topic, and the counts that follow from them."""

    def __init__(self, counts: sparse.csr_array, topic_prior: np.ndarray, word_prior: np.ndarray, seed: int) -> None:
        entries = sparse.coo_array(counts)
        self.documents, self.words = np.repeat(np.array(entries.coords, np.int64), entries.data.astype(int), axis=1)
        self.topic_prior, self.word_prior = topic_prior, word_prior
        self.generator = np.random.default_rng(seed)
        self.topics = self.generator.integers(topic_prior.shape[1], size=len(self.words))
        self.document_counts, self.word_counts = np.zeros_like(topic_prior), np.zeros_like(word_prior)
        np.add.at(self.document_counts, (self.documents, self.topics), 1)
        np.add.at(self.word_counts, (self.words, self.topics), 1)

    def run(self, sweeps: int) -> None:
        """Redraw every token's topic, `sweeps` times."""
        by_document, by_word = self.document_counts + self.topic_prior, self.word_counts + self.word_prior
        uniforms = self.generator.random((sweeps, len(self.words)))
        totals = by_word.sum(0)
        _sweep(self.documents, self.words, self.topics, by_document, by_word, totals, 1 / totals, uniforms)
        self.document_counts = (by_document - self.topic_prior).round()
        self.word_counts = (by_word - self.word_prior).round()


@compiled(fastmath={"reassoc", "contract"})  # sums may use vectors
def _sweep(
    documents: np.ndarray,
    words: np.ndarray,
    topics: np.ndarray,
    by_document: np.ndarray,
    by_word: np.ndarray,
    totals: np.ndarray,
    inverses: np.ndarray,
    uniforms: np.ndarray,
) -> None:
    """`by_document`, `by_word` and `totals` are counts plus priors; `uniforms` has a row for each sweep."""
    size = len(totals)
    for sweep in range(len(uniforms)):
        for token in range(len(words)):
            d, w, old = documents[token], words[token], topics[token]
            others = 0.0
            for k in range(size):
                others += by_document[d, k] * by_word[w, k] * inverses[k] if k != old else 0.0
            stay = (by_document[d, old] - 1) * (by_word[w, old] - 1) / (totals[old] - 1)
            left = uniforms[sweep, token] * (stay + others) - stay
            if left < 0:  # under sparse priors most tokens stay, and then nothing is written
                continue
            new = old
            for k in range(size):
                if k != old:
                    new, left = k, left - by_document[d, k] * by_word[w, k] * inverses[k]
                    if left < 0:
                        break
            topics[token] = new
            for topic, step in ((old, -1), (new, 1)):
                by_document[d, topic] += step
                by_word[w, topic] += step
                totals[topic] += step
                inverses[topic] = 1 / totals[topic]
