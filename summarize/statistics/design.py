"""Which documents are set against which, and which of them are independent evidence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Units(NamedTuple):
    """The pieces of evidence. If the groups do not differ, the units of a block could as well swap groups."""

    of_document: np.ndarray
    groups: np.ndarray
    blocks: np.ndarray
    span_strata: bool  # then the blocks do not hold the strata equal, and each stratum's mean must be taken out

    @property
    def averaging(self) -> sparse.csr_array:
        """Units x documents: takes the mean of each unit's documents."""
        return summing(self.of_document, len(self.groups), 1 / np.bincount(self.of_document)[self.of_document])


@dataclass(frozen=True, eq=False)
class Design:
    """Each document's group and, where they are known, its cluster and its stratum, all numbered from 0.

    Documents of a cluster (an author, say) are one piece of evidence. Groups are compared within strata (years, say).
    """

    group_ids: np.ndarray
    num_groups: int
    clusters: np.ndarray | None = None
    strata: np.ndarray | None = None
    unit: str = "documents"  # what a sentence calls the pieces of evidence
    notices: tuple[str, ...] = ()

    def subset(self, rows: np.ndarray) -> "Design":
        clusters, strata = (None if ids is None else renumbered(ids[rows]) for ids in (self.clusters, self.strata))
        return replace(self, group_ids=self.group_ids[rows], clusters=clusters, strata=strata)

    @cached_property
    def weights(self) -> np.ndarray:
        """A weight a document, under which all groups have the same mix of strata, as far as they overlap.

        A stratum counts by the harmonic mean of its shares of the groups that it holds, and not at all if it holds
        only one. Weights average 1 in each group, and are all 1 without strata.
        """
        if self.strata is None:
            return np.ones(len(self.group_ids))
        cells = renumbered(self.strata, self.group_ids)
        sizes, group_sizes = np.bincount(cells)[cells], np.bincount(self.group_ids)[self.group_ids]
        present = np.bincount(self.strata, 1 / sizes).round()
        mix = present * (present > 1) / np.bincount(self.strata, group_sizes / sizes**2)
        weights = mix[self.strata] / sizes
        return weights * group_sizes / np.maximum(np.bincount(self.group_ids, weights)[self.group_ids], 1e-300)

    def rivals(self, group: int, against: int | None = None) -> np.ndarray:
        """Which documents the group is compared with."""
        return self.group_ids != group if against in (None, group) else self.group_ids == against

    def sides(self, group: int, sizes: np.ndarray, against: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Mantel and Haenszel's weights for the documents of the group, and for those of its rivals.

        Under them each stratum makes up the same share of both sides' `sizes`.
        """
        own, other = self.group_ids == group, self.rivals(group, against)
        if self.strata is None:
            return own.astype(np.float64), other.astype(np.float64)
        ours, theirs = (np.bincount(self.strata, sizes * side)[self.strata] for side in (own, other))
        both = np.maximum(ours + theirs, 1e-300)
        return own * theirs / both, other * ours / both

    @cached_property
    def units(self) -> Units:
        """A unit is a document, or all that a cluster has in one group.

        A cluster that is in several groups is compared with itself, so it is a block of its own.
        """
        strata = np.zeros(len(self.group_ids), np.int64) if self.strata is None else self.strata
        if self.clusters is None:
            return Units(np.arange(len(strata)), self.group_ids, strata, False)
        _, firsts, of_document = np.unique(renumbered(self.clusters, self.group_ids), True, True)
        clusters = self.clusters[firsts]
        span_strata = bool((strata != strata[firsts][of_document]).any())
        shared = np.bincount(clusters)[clusters] > 1
        blocks = np.where(shared, -1 - clusters, 0 if span_strata else strata[firsts])
        return Units(of_document, self.group_ids[firsts], renumbered(blocks), span_strata)

    def residuals(self, adding: sparse.csr_array, values: sparse.csr_array) -> np.ndarray:
        """`adding @ values`, where each document's stratum mean is first taken out if the blocks cannot do that."""
        sums = (adding @ values).toarray()
        if self.strata is None or not self.units.span_strata:
            return sums
        means = summing(self.strata, weights=1 / np.bincount(self.strata)[self.strata]) @ values
        return sums - (adding @ summing(self.strata).T @ means).toarray()


def renumbered(*columns: np.ndarray) -> np.ndarray:
    """A number from 0 up for each distinct combination of values."""
    ids = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values, codes = np.unique(column, return_inverse=True)
        ids = np.unique(ids * len(values) + codes, return_inverse=True)[1]
    return ids


def ranks(owners: np.ndarray) -> np.ndarray:
    """How many earlier rows have the same owner."""
    order = np.argsort(owners, kind="stable")
    places = np.empty(len(owners), np.int64)
    places[order] = np.arange(len(owners)) - np.searchsorted(owners[order], owners[order])
    return places


def summing(owners: np.ndarray, size: int | None = None, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The matrix that adds up each owner's rows, weighted."""
    weights = np.ones(len(owners)) if weights is None else weights
    rows = np.flatnonzero(weights)
    shape = (int(owners.max(initial=-1)) + 1 if size is None else size, len(owners))
    return sparse.csr_array((weights[rows], (owners[rows].astype(np.int32), rows.astype(np.int32))), shape)


def centred(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Each row less the mean of its owner's rows."""
    means = summing(owners, weights=1 / np.bincount(owners)[owners]) @ values
    return values - means[owners].astype(values.dtype)


def shuffles(blocks: np.ndarray, times: int, random: np.random.Generator) -> np.ndarray:
    """Times x units: random orders, in which each unit stays in its block."""
    orders = np.empty((times, len(blocks)), np.int64)
    orders[:, np.argsort(blocks, kind="stable")] = np.argsort(blocks + random.random(orders.shape), axis=1)
    return orders
