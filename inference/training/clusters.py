"""Where documents' latent classes and memberships start: k-means++ (Arthur and Vassilvitskii 2007) on LSA vectors."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize, one_hot

from ...models import Data
from ..likelihoods.base import Sweep
from ..likelihoods.classes import ClassEStep
from ..svi.engine import Engine
from ..svi.steps import HELD_STEPS, fit_documents, m_step
from ..sweep.sums import sum_by_index
from .distributed import Processes

_LEAST_DIMENSIONS, _POWER_ITERATIONS = 16, 5  # of LSA, which has twice as many dimensions as there are classes
_STARTS, _ITERATIONS = 10, 20  # of k-means
_MEMBERSHIP_LOG_ODDS = 4
_HELD_PASSES = 10  # in which documents' own sites take shape, before they can tell the classes apart


def initialize_classes(e_step: ClassEStep, given: Tensor | None) -> None:
    """Give each document a class, and the tables the counts that follow. `given` is words x classes.

    Each cluster goes to the class that suits it best at the story's start, so that seed words and labels are followed.
    """
    from scipy.optimize import linear_sum_assignment  # other fits need not wait for it

    data, processes = e_step.data, e_step.runtime.processes
    start = e_step.assign(Sweep())
    if given is not None and given.shape[1] == len(start):
        clusters = _product(data, data.counts.values, given.clamp_min(1e-30).log()).argmax(1)
    else:
        vectors = lsa_vectors(data, max(2 * len(start), _LEAST_DIMENSIONS), processes)
        if any(ids is data.groups for part in e_step.components for ids in part.index):  # the story explains those
            groups = one_hot(data.groups, data.num_groups).to(vectors)
            sums, sizes = processes.sum([groups.T @ vectors, groups.sum(0)])
            vectors = normalize(vectors - groups @ (sums / sizes.clamp_min(1)[:, None]))
        clusters = k_means(vectors, len(start), processes)
    members = one_hot(clusters, len(start)).to(start)
    (fits,) = processes.sum([start.log_softmax(0).clamp_min(-30) @ members])
    order = linear_sum_assignment(fits.cpu().numpy(), maximize=True)[1]
    e_step.assign(Sweep(), members.T[order.tolist()])
    e_step.update_statistics(1, 1)
    e_step.held = _HELD_PASSES if e_step.plan.local_parameters else 0


def initialize_memberships(engine: Engine) -> None:
    """Start each document in one of the components that it mixes, such as super-topics, and fit those to the split.

    From even shares, one component takes all documents with few topics and the other the rest, a poor local optimum.
    """
    processes = engine.runtime.processes
    for logs in map(engine.parameters.release, engine.plan.memberships):
        size = logs.shape[-1]
        vectors = lsa_vectors(engine.data, max(2 * size, _LEAST_DIMENSIONS), processes)
        logs.add_(one_hot(k_means(vectors, size, processes), size), alpha=_MEMBERSHIP_LOG_ODDS)
    for _ in range(_HELD_PASSES if engine.plan.memberships else 0):
        fit_documents(engine, 1)
        m_step(engine, HELD_STEPS, local=False)


def lsa_vectors(data: Data, dimensions: int, processes: Processes) -> Tensor:
    """Return unit vectors, documents x dimensions: tf-idf rows projected on their leading singular subspace."""
    counts, shape = data.counts, (data.num_words, min(dimensions, data.num_words))
    frequency = sum_by_index(counts.values.sign(), counts.words, data.num_words)
    frequency, documents = processes.sum([frequency, data.full((), data.size)])
    weights = (1 + counts.values.log()) * (1 + ((1 + documents) / (1 + frequency)).log())[counts.words]
    weights = weights / counts.sum_by_document(weights.square()).sqrt()[counts.documents]
    basis = torch.randn(shape, device="cpu").to(weights)  # drawn on the CPU, to start all devices alike
    for _ in range(_POWER_ITERATIONS):
        parts = weights[:, None] * _product(data, weights, basis)[counts.documents]
        (image,) = processes.sum([sum_by_index(parts, counts.words, data.num_words)])
        basis = torch.linalg.qr(image.cpu()).Q.to(weights)  # not every device has a QR decomposition
    return normalize(_product(data, weights, basis))


def k_means(vectors: Tensor, clusters: int, processes: Processes) -> Tensor:
    """Return each vector's cluster, from the best of several starts that run side by side."""

    def squared_distances(centres: Tensor) -> Tensor:  # starts x vectors x centres
        return (vectors.square().sum(1)[:, None] - 2 * vectors @ centres.mT + centres.square().sum(2)[:, None]).relu()

    seed = int(torch.randint(2**62, (), device="cpu"))  # shards differ in size, and must leave torch's state alike
    random, nearest, seeds = torch.Generator().manual_seed(seed), vectors.new_ones(_STARTS, len(vectors)), []
    for index in range(clusters):
        waits = torch.empty(nearest.shape, device="cpu").exponential_(generator=random).to(nearest)
        drawn = vectors[(nearest / waits).argmax(1)] * (index % processes.size == processes.rank)
        seeds.append(processes.sum([drawn])[0])
        nearest = squared_distances(torch.stack(seeds, 1)).amin(2)
    centres = torch.stack(seeds, 1)
    for _ in range(_ITERATIONS):
        nearest, found = squared_distances(centres).min(2)
        members = one_hot(found, clusters).to(vectors).mT
        sums, sizes, errors = processes.sum([members @ vectors, members.sum(2, keepdim=True), nearest.sum(1)])
        centres = (sums / sizes.clamp_min(1)).where(sizes > 0, centres)
    return found[errors.argmin()]


def _product(data: Data, values: Tensor, matrix: Tensor) -> Tensor:
    """Multiply the sparse matrix that has these values at the non-zero counts by a words x columns matrix."""
    counts = data.counts
    return embedding_bag(counts.words, matrix.contiguous(), counts.offsets[:-1], mode="sum", per_sample_weights=values)
