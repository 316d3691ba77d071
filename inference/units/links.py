"""Fit the story of content units to every pair of documents."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import torch
from pyro import poutine
from scipy import sparse, special

from ...models.units import story
from ...models.units.data import Pair, Telling
from ..runtime import isolated
from .belief_propagation import propagate

SMALLEST = 0.01  # less likely links are not stored


@dataclass(frozen=True)
class PairPosterior:
    """The guide's parameters for one pair."""

    relation: np.ndarray  # "relation.probs"
    links: np.ndarray  # "links.probs": relations x source sentences x retold sentences x states
    evidence: float  # the Bethe approximation to the log evidence, relative to taking nothing

    @property
    def marginals(self) -> np.ndarray:
        """Source sentences x retold sentences x states."""
        return np.einsum("r,rjis->jis", self.relation, self.links)


def fit_pair(pair: Pair, model: Callable[[Pair], None] = story.model) -> PairPosterior:
    """Variational inference by belief propagation. It draws no random number, and takes every prior from `model`."""
    relations, states = len(story.RELATIONS), len(story.LINKS)
    # Each latent site gets all its values at once, along a dimension of its own.
    every = {"relation": torch.arange(relations), "links": torch.arange(states).reshape(-1, 1, 1)}
    with torch.no_grad():
        sites: Any = poutine.trace(poutine.condition(model, every)).get_trace(pair).nodes
    retold = sites["pieces"]["fn"]
    shape = (pair.source.size, pair.retelling.size)
    beliefs = _array(sites["links"]["fn"].probs.expand(relations, *shape, states).transpose(1, 2))
    taken = _array(retold.taken.expand(states, *shape).permute(2, 1, 0))
    graph = (*_rows(pair.retelling.pieces.numpy()), *_rows(retold.source.pieces.numpy().T))
    own, background, share = _array(retold.own), _array(retold.background), _array(1 / retold.source.lengths)
    joint = np.array([propagate(given, taken, own, background, *graph, share) for given in beliefs])
    joint += sites["relation"]["fn"].logits.numpy()
    return PairPosterior(special.softmax(joint), beliefs.transpose(0, 2, 1, 3), float(special.logsumexp(joint)))


def link_documents(
    pieces: sparse.csr_array,
    offsets: np.ndarray,
    pairs: Iterable[tuple[int, int]] | None = None,
    **arguments: Any,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The chances that two sentences share a fact, and that each retells the whole of the other.

    Document d owns rows offsets[d] to offsets[d + 1] of `pieces`. Each document of a pair takes a turn as the source
    and the two posteriors are averaged, so the tables are symmetric and the documents' order does not matter.
    A document paired with itself has its sentences linked to one another. `arguments` go to the story.
    """
    model = partial(story.model, **arguments)
    documents = [pieces[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]
    found = [np.empty((4, 0))]
    with isolated(0, threads=1):
        for first, second in combinations(range(len(documents)), 2) if pairs is None else pairs:
            chances = _both_ways(documents[first], documents[second], model)
            kept = chances[0] >= SMALLEST
            rows, columns = np.nonzero(np.triu(kept) if first == second else kept)
            found.append(np.stack([rows + offsets[first], columns + offsets[second], *chances[:, rows, columns]]))
    rows, columns, *tables = np.concatenate(found, axis=1)
    places, shape = (rows.astype(np.int64), columns.astype(np.int64)), (pieces.shape[0],) * 2
    shared, whole = (sparse.csr_array((table, places), shape) for table in tables)
    return shared + shared.T, whole + whole.T


def _both_ways(first: sparse.csr_array, second: sparse.csr_array, model: Callable[[Pair], None]) -> np.ndarray:
    one, other = _tellings(first, second)
    if first is second:
        forth = back = fit_pair(Pair(one, one, 1 - torch.eye(one.size, device="cpu")), model).marginals
    else:
        forth, back = fit_pair(Pair(one, other), model).marginals, fit_pair(Pair(other, one), model).marginals
    back = back.transpose(1, 0, 2)
    return np.stack([1 - (forth[..., 0] + back[..., 0]) / 2, np.minimum(forth[..., -1], back[..., -1])])


def _tellings(*documents: sparse.csr_array) -> list[Telling]:
    """The documents over the pieces that they use."""
    used = np.unique(np.concatenate([document.indices for document in documents]))
    tables = [np.zeros((document.shape[0], len(used)), bool) for document in documents]
    for table, document in zip(tables, documents, strict=True):
        table[np.repeat(np.arange(len(table)), np.diff(document.indptr)), used.searchsorted(document.indices)] = True
    return [Telling(torch.from_numpy(table)) for table in tables]


def _rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.nonzero(table)
    return rows.searchsorted(np.arange(len(table) + 1)), np.ascontiguousarray(columns)


def _array(tensor: torch.Tensor) -> np.ndarray:
    return np.array(tensor.numpy(), np.float64, order="C")
