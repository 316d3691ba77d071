"""Where topics start: at random, on clusters of documents, on seed words, where a guide says, or after a pilot."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ...models import Data, Topics
from ..runtime import Runtime
from ..sweep import make_sweeper
from ..sweep.memory import MANY_TOPICS
from ..sweep.protocol import Factors

_PILOT_SWEEPS, _PILOT_RELAXATION = 40, 1.8
_PILOT_WORK, _MOST_PILOTS = 2e7, 5  # entries x topics, over all pilots
_PILOT_PRIORS = 0.1, 0.05  # of mixtures and of topics
_CLUSTER_SIZE, _CLUSTER_TURNS = 20, 8  # the fewest documents a topic
_SCATTERED_WORDS = 100  # in each cluster, so that an empty one is still a topic


def scattered(data: Data, topics: int) -> Tensor:
    """Words x topics, at random around the corpus's frequencies. Drawn on the CPU, to start all devices alike."""
    noise = torch.rand((data.num_words, topics), dtype=data.frequencies.dtype, device="cpu").to(data.device)
    return data.frequencies[:, None] * noise.mul_(0.999).neg_().log1p_().neg_()


def clustered(start: Tensor, data: Data, runtime: Runtime) -> Tensor | None:
    """The words of clusters of documents, words x topics, if there are enough documents.

    From a random start, many topics freeze with each a few unrelated subjects. This is spherical k-means, which costs
    about as much as a few sweeps.
    """
    counts, total, topics = data.counts, runtime.processes.sum, start.shape[1]
    documents = int(total([torch.tensor([data.size], device="cpu")])[0])
    if documents < _CLUSTER_SIZE * topics:
        return None

    def by_cluster(values: Tensor) -> Tensor:
        places = clusters.index_select(0, counts.documents).add_(cells)
        return total([start.new_zeros(start.numel()).scatter_add_(0, places, values)])[0].view(start.shape)

    cells = counts.words.long() * topics
    (spread,) = total([start.new_zeros(len(start)).index_add_(0, counts.words, counts.values.sign())])
    weights = (counts.values * (documents / spread.clamp_min(1)).log1p()[counts.words]).sqrt()
    weights /= counts.sum_by_document(weights.square()).sqrt().clamp_min(1e-9)[counts.documents]
    centres, clusters = start / data.frequencies[:, None], data.groups[:0]
    for turn in range(_CLUSTER_TURNS):
        lengths = centres.norm(dim=0).clamp_min(1e-9)
        likeness = embedding_bag(
            counts.words, centres / lengths, counts.offsets[:-1], mode="sum", per_sample_weights=weights
        )
        if turn:  # or every document would be most like the cluster that it is in
            likeness.scatter_add_(1, clusters[:, None], -1 / lengths[clusters, None])
        clusters = likeness.argmax(1)
        centres = by_cluster(weights)
    return by_cluster(counts.values) + start / start.sum(0) * _SCATTERED_WORDS


def hinted(start: Tensor, hint: Tensor, data: Data, runtime: Runtime) -> tuple[Tensor, Tensor]:
    """Follow a prior or a guide's start, words x topics, for each topic in which it is unlike every other.

    A topic that is raised in a few seed words starts from the documents that have them. Any other starts as it is.
    Returns the start, and which topics followed the hint.
    """
    lift = hint / hint.amin(1, keepdim=True).clamp_min(1e-30)
    lift = (lift / lift.median(0).values.clamp_min(1e-30)).log()
    mark = (hint / hint.sum(0) * torch.linspace(1, 2, len(hint), device=hint.device)[:, None].square()).sum(0)
    unique = ((mark[:, None] - mark).abs() <= 1e-6).sum(1) == 1
    raised = lift > 0.01
    seeded = raised.any(0) & ((lift.abs() > 0.01).sum(0) < len(hint) / 4)
    counts, seeds = data.counts, lift * raised * seeded
    # Each use of a seed counts less the more common the seed is, and a document by its share of seeds.
    evidence = counts.values.log1p()[:, None] * (seeds / data.frequencies[:, None].sqrt())[counts.words]
    affinity = (counts.sum_by_document(evidence.T) / data.lengths.clamp_min(1).sqrt()).T.square()
    near = torch.zeros_like(start).index_add_(0, counts.words, counts.values[:, None] * affinity[counts.documents])
    near = runtime.processes.sum([near])[0] * (1 + raised) + 1e-12 * (data.frequencies[:, None] + raised)
    near = 0.9 * near / near.sum(0) + 0.1 * start / start.sum(0)
    alike = ~raised.any(0) & (lift.abs().amax(0) < 0.01)  # the one topic that the seeds of all others leave
    followed = seeded | (unique & ~alike)
    return torch.where(seeded, near, torch.where(followed, hint, start)), followed


def pilot(data: Data, runtime: Runtime, topics: int, start: Tensor, followed: Tensor) -> Tensor:
    """The topics of plain LDA, words x topics: the best of some collapsed fits from `start`, whose free topics vary.

    Topics that a story computes move too slowly to find their words from a random start. Where they differ by group,
    each group would also number its topics in its own way.
    """
    entries = data.counts.num_entries if runtime.processes.size == 1 else _PILOT_WORK  # processes must agree
    best, record = start, data.full((), -torch.inf)
    most = 1 if topics > MANY_TOPICS else _MOST_PILOTS  # luck evens out over many topics
    for attempt in range(max(1, min(most, int(_PILOT_WORK / (entries * topics + 1))))):
        words, score = _fit_lda(data, runtime, start.where(followed, scattered(data, topics)) if attempt else start)
        best, record = torch.where(score > record, words, best), score.maximum(record)
    return best


def _fit_lda(data: Data, runtime: Runtime, start: Tensor) -> tuple[Tensor, Tensor]:
    topics, (mix_prior, word_prior) = start.shape[1], _PILOT_PRIORS
    by_document = data.full((data.size, topics), 0)
    by_word = start / start.sum(0) * (runtime.processes.sum([data.lengths.sum()])[0] / topics)
    sweeper = make_sweeper(data.counts, [Topics(1, by_document, by_word.T)], True, runtime)
    for sweep in range(_PILOT_SWEEPS):
        mixes, words = by_document + mix_prior + max(0, 1 - sweep / 20), by_word + word_prior
        mix_slopes, word_slopes = (1 / mixes.sum(1, keepdim=True)).expand_as(mixes), 1 / words.sum(0, keepdim=True)
        factors = Factors(mixes * mix_slopes, mix_slopes, words * word_slopes, word_slopes, topics > MANY_TOPICS)
        expected = sweeper.sweep([factors], None, _PILOT_RELAXATION, sweep + 1 == _PILOT_SWEEPS)
        by_document, (by_word,) = expected.document_counts[0], runtime.processes.sum(expected.table_counts)
    return by_word + word_prior, runtime.processes.sum([expected.log_likelihood.sum()])[0]
