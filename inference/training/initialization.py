"""Where topics and aspects start. `initialize` chooses among the named strategies, each of which gives words x topics.

| strategy | for topics that |
| --- | --- |
| `seeded_topics` | have seed words in their prior, or a start in the guide |
| `k_means_topics` | are many, or have many documents |
| `lda_topics` | would move too slowly to find their words, as those that the story computes do |
| `random_topics` | are none of these |
"""

import copy
from functools import singledispatch

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ...models import AspectChain, Data, Topics
from ..analysis.handlers import Trace
from ..likelihoods.base import EStep
from ..likelihoods.chain import ChainCounts, ChainEStep, expect
from ..likelihoods.classes import ClassEStep
from ..likelihoods.mixture import MixtureEStep
from ..options import Start
from ..runtime import Runtime
from ..svi.engine import Engine
from ..sweep import make_sweeper
from ..sweep.protocol import Factors, Sweep
from ..sweep.responsibilities import MANY_TOPICS
from ..sweep.sums import sum_by_index
from .clusters import initialize_classes, initialize_memberships
from .plain_start import match_topics

_LDA_SWEEPS, _LDA_RELAXATION = 40, 1.8
_LDA_WORK, _MOST_LDA_FITS = 2e7, 5  # entries x topics, over all those fits
_LDA_PRIORS = 0.1, 0.05  # of mixtures and of topics
_CLUSTER_SIZE, _K_MEANS_ITERATIONS = 20, 4  # the fewest documents a topic
_RANDOM_TOKENS = 100  # in each cluster, so that an empty one is still a topic
_ASPECT_NOISE = 0.1  # in the log probabilities of aspects that start alike
_ASPECT_SWEEPS, _ASPECT_SMOOTHING = 20, 10.0  # EM steps; counts added to both sides of a ratio


def initialize(engine: Engine, tokens: float, init: Start | None = None, k_means: bool = False) -> bool:
    """Break the symmetry of the topics, or take them and every global parameter that fits from an earlier fit.

    Args:
        tokens: the number of tokens that the first expected counts sum to.
        k_means: start topics from clusters of documents, if there are enough documents.

    Returns:
        Whether the topics start fitted, so that the other sites have to catch up with them.
    """
    given = None
    if init is not None:
        own = engine.conjugate_parameters() | engine.plan.local_parameters
        for name, now in engine.parameters.values().items():
            if name in init.parameters and name not in own and init.parameters[name].shape == now.shape:
                engine.parameters.load({name: torch.tensor(init.parameters[name]).to(now)})
        engine.refresh()
        given = torch.tensor(init.topic_words).to(engine.data.frequencies).T
    elif not engine.plan.likelihood.has_e_step and (topics := engine.current.learned.topic_words) is not None:
        match_topics(engine, lda_topics(engine.data, engine.runtime, random_topics(engine.data, len(topics))))
    is_fitted = initialize_statistics(engine.e_step, engine.current, tokens, given, k_means)
    if init is None:
        initialize_memberships(engine)
    return is_fitted


@singledispatch
def initialize_statistics(e_step: EStep, trace: Trace, tokens: float, given: Tensor | None, k_means: bool) -> bool:
    """`initialize` for one kind of E-step; `given` has the first topics. By default the guide's start is all."""
    return False


@initialize_statistics.register
def _of_mixture(e_step: MixtureEStep, trace: Trace, tokens: float, given: Tensor | None, k_means: bool) -> bool:
    """Word distributions other than topics start at the corpus's frequencies."""
    data, plan, is_fitted = e_step.data, e_step.plan, False
    for index, (table, component) in enumerate(zip(e_step.tables, e_step.components, strict=True)):
        topical, width = isinstance(component, Topics), component.width
        if table.local or not (table.site or (topical and plan.moves(plan.dependencies.tables[index]))):
            continue
        words = random_topics(data, width) if topical else data.frequencies[:, None]
        if topical and given is not None and given.shape[1]:
            first, given = given[:, :width], given[:, width:]
            words, is_fitted = torch.cat([first, words[:, first.shape[1] :]], 1), True
        elif topical:
            words, by_lda = _choose_topics(e_step, index, trace, words, k_means)
            is_fitted |= by_lda
        words = words.expand(component.num_rows, -1, -1)
        words = (words / words.sum(1, keepdim=True)).flatten(0, 1)
        if table.site:
            table.set_counts(words * (tokens / len(e_step.tables) / width / component.num_rows))
        else:
            table.base.copy_(words)
    return is_fitted


def _choose_topics(e_step: MixtureEStep, index: int, trace: Trace, words: Tensor, k_means: bool) -> tuple[Tensor, bool]:
    """Improve on the random `words` of one component. Also returns whether LDA was fitted."""
    data, runtime, table, layout = e_step.data, e_step.runtime, e_step.tables[index], e_step.components[index]
    followed = torch.zeros(layout.width, dtype=torch.bool, device=data.device)
    guide = [layout.by_cell(trace.guide[table.site].base.concentration.detach())] if table.site else []
    for hint in [table.base, *guide]:
        hint = hint.view(layout.num_rows, -1, layout.width).mean(0)
        if (hint != hint[:, :1]).any():
            words, more = seeded_topics(words, hint, data, runtime)
            followed |= more
    is_slow = not table.site or e_step.plan.moves(e_step.plan.dependencies.weights[index])
    if k_means and len(e_step.topical) == 1:
        if (clusters := k_means_topics(words, data, runtime)) is not None:
            words = words.where(followed, clusters)
        elif len(e_step.components) > 1 and e_step.concentration is None:
            is_slow = True  # the other sources would take every word before so many topics had formed
    return lda_topics(data, runtime, words, followed) if is_slow else words, is_slow


def random_topics(data: Data, topics: int) -> Tensor:
    """Words x topics, at random around the corpus's frequencies. Drawn on the CPU, to start all devices alike."""
    noise = torch.rand((data.num_words, topics), dtype=data.frequencies.dtype, device="cpu").to(data.device)
    return data.frequencies[:, None] * noise.mul_(0.999).neg_().log1p_().neg_()


def k_means_topics(start: Tensor, data: Data, runtime: Runtime) -> Tensor | None:
    """The words of clusters of documents, words x topics, if there are enough documents.

    From a random start, many topics freeze with each a few unrelated subjects. This is spherical k-means, which costs
    about as much as a few sweeps.
    """
    counts, total, topics = data.counts, runtime.processes.sum, start.shape[1]
    documents = sum(runtime.processes.gather(data.size))
    if documents < _CLUSTER_SIZE * topics:
        return None

    def by_cluster(values: Tensor) -> Tensor:
        places = clusters.index_select(0, counts.documents).add_(cells)
        return total([sum_by_index(values, places, start.numel())])[0].view(start.shape)

    cells = counts.words.long() * topics
    (spread,) = total([sum_by_index(counts.values.sign(), counts.words, len(start))])
    weights = (counts.values * (documents / spread.clamp_min(1)).log1p()[counts.words]).sqrt()
    weights /= counts.sum_by_document(weights.square()).sqrt().clamp_min(1e-9)[counts.documents]
    centres, clusters = start / data.frequencies[:, None], data.groups[:0]
    for turn in range(_K_MEANS_ITERATIONS):
        lengths = centres.norm(dim=0).clamp_min(1e-9)
        likeness = embedding_bag(
            counts.words, centres / lengths, counts.offsets[:-1], mode="sum", per_sample_weights=weights
        )
        if turn:  # or every document would be most like the cluster that it is in
            likeness.scatter_add_(1, clusters[:, None], -1 / lengths[clusters, None])
        clusters = likeness.argmax(1)
        centres = by_cluster(weights)
    return by_cluster(counts.values) + start / start.sum(0) * _RANDOM_TOKENS


def seeded_topics(start: Tensor, hint: Tensor, data: Data, runtime: Runtime) -> tuple[Tensor, Tensor]:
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
    near = sum_by_index(counts.values[:, None] * affinity[counts.documents], counts.words, len(start))
    near = runtime.processes.sum([near])[0] * (1 + raised) + 1e-12 * (data.frequencies[:, None] + raised)
    near = 0.9 * near / near.sum(0) + 0.1 * start / start.sum(0)
    alike = ~raised.any(0) & (lift.abs().amax(0) < 0.01)  # the one topic that the seeds of all others leave
    followed = seeded | (unique & ~alike)
    return torch.where(seeded, near, torch.where(followed, hint, start)), followed


def lda_topics(data: Data, runtime: Runtime, start: Tensor, followed: Tensor | None = None) -> Tensor:
    """The topics of plain LDA, words x topics: the best of some collapsed fits from `start`, whose free topics vary.

    Topics that a story computes move too slowly to find their words from a random start. Where they differ by group,
    each group would also number its topics in its own way.
    """
    entries = data.counts.num_entries if runtime.processes.size == 1 else _LDA_WORK  # processes must agree
    topics = start.shape[1]
    most = 1 if topics > MANY_TOPICS else _MOST_LDA_FITS  # luck evens out over many topics
    others = [random_topics(data, topics) for _ in range(1, min(most, int(_LDA_WORK / (entries * topics + 1))))]
    starts = [start, *(other if followed is None else start.where(followed, other) for other in others)]
    return max((_fit_lda(data, runtime, each) for each in starts), key=lambda fit: float(fit[1]))[0]


def _fit_lda(data: Data, runtime: Runtime, start: Tensor) -> tuple[Tensor, Tensor]:
    topics, (mix_prior, word_prior) = start.shape[1], _LDA_PRIORS
    by_document = data.full((data.size, topics), 0)
    by_word = start / start.sum(0) * (runtime.processes.sum([data.lengths.sum()])[0] / topics)
    sweeper = make_sweeper(data.counts, [Topics(1, by_document, by_word.T)], True, runtime)
    for sweep in range(_LDA_SWEEPS):
        mixes, words = by_document + mix_prior + max(0, 1 - sweep / 20), by_word + word_prior
        mix_slopes, word_slopes = (1 / mixes.sum(1, keepdim=True)).expand_as(mixes), 1 / words.sum(0, keepdim=True)
        factors = Factors(mixes * mix_slopes, mix_slopes, words * word_slopes, word_slopes)
        settings = Sweep(score=sweep + 1 == _LDA_SWEEPS, relaxation=_LDA_RELAXATION, whole_entries=topics > MANY_TOPICS)
        expected = sweeper.sweep([factors], None, settings)
        by_document, (by_word,) = expected.document_counts[0], runtime.processes.sum(expected.table_counts)
    return by_word + word_prior, runtime.processes.sum([expected.log_likelihood.sum()])[0]


@initialize_statistics.register
def _of_classes(e_step: ClassEStep, trace: Trace, tokens: float, given: Tensor | None, k_means: bool) -> bool:
    """Topics within classes come from LDA, and the classes from k-means."""
    data = e_step.data
    for table, part in zip(e_step.tables, e_step.components, strict=True):
        if isinstance(part, Topics):
            words = lda_topics(data, e_step.runtime, random_topics(data, part.width)).repeat(part.num_rows, 1)
            table.set_counts(words) if table.site else table.base.copy_(words * (part.num_rows / words.sum(0)))
    initialize_classes(e_step, given)
    return True


@initialize_statistics.register
def _of_chain(e_step: ChainEStep, trace: Trace, tokens: float, given: Tensor | None, k_means: bool) -> bool:
    """Aspects without cue words start alike, and Newton's steps would let the first to differ take all.

    So noise tells them apart, and plain EM shapes their words while the transitions stay at their start. If the text
    has no usual order, a second such run that ignores position fits it better, and is taken instead.
    """
    chain, cued = e_step.chain, [bool(role.cues) for role in e_step.chain.roles.roles]
    if all(cued):
        return False
    is_ordered = not any(cued) and chain.roles.is_research  # so position alone tells the aspects apart
    counts = _random_aspects(chain, e_step.runtime, 0 if is_ordered else _ASPECT_NOISE)
    if not any(cued) and not is_ordered:  # only then were the aspects' positions made up
        unordered = copy.copy(chain)
        unordered.chances = chain.chances.detach().mean(-4, keepdim=True).expand_as(chain.chances)
        other = _random_aspects(unordered, e_step.runtime, _ASPECT_NOISE)
        (gain,) = e_step.runtime.processes.sum([(other.log_likelihood - counts.log_likelihood).sum()])
        counts = other if gain > 0 else counts
    e_step.set_pass(counts)
    return False


def _random_aspects(chain: AspectChain, runtime: Runtime, spread: float) -> ChainCounts:
    """Return the expected counts after EM, from word distributions with noise of this `spread` in their logs."""
    start, size = chain.term_table().detach(), chain.sentences.lexicon.num_words
    noise = torch.randn(size, start.shape[2], dtype=start.dtype, device="cpu").to(start.device)
    words = start[:, :size] * (spread * noise).exp()
    function_words = start[:, size:]
    for _ in range(_ASPECT_SWEEPS):
        found = expect(chain, torch.cat([words / words.sum(1, keepdim=True), function_words], 1))
        (terms,) = runtime.processes.sum([found.terms])
        counts, heard, words = terms[:, :size], terms[:, size:].sum(0) + 1, start[:, :size]
        if chain.function_words is not None:
            function_words = (heard / heard.sum(0)).expand_as(function_words)
        for axis in (2, 0):  # what each row says everywhere, then each aspect in all rows
            expected = words / words.sum(1, keepdim=True) * counts.sum(1, keepdim=True)
            seen, predicted = (each.sum(axis, keepdim=True) + _ASPECT_SMOOTHING for each in (counts, expected))
            words = words * seen / predicted
    return found
