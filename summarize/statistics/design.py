"""Which documents are compared with which, and which of them are independent evidence."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from .arrays import divided, renumbered, summing

MINOR = 0.05  # of the second largest group


class SamplingUnits(NamedTuple):
    """The independent observations. If the groups do not differ, the units of a block are exchangeable."""

    of_document: np.ndarray
    groups: np.ndarray  # a value a unit
    blocks: np.ndarray
    span_strata: bool  # some cluster does, so blocks alone do not hold strata equal: their means must be subtracted

    @property
    def averaging(self) -> sparse.csr_array:
        """The units x documents matrix that takes the mean of each unit's documents."""
        return summing(self.of_document, len(self.groups), 1 / np.bincount(self.of_document)[self.of_document])


@dataclass(frozen=True, eq=False)
class Design:
    """Each document's group and, where they are known, its cluster and its stratum, all numbered from 0.

    The documents of a cluster (an author, say) count as one observation. Groups are compared within strata (years).
    """

    group_ids: np.ndarray
    num_groups: int
    clusters: np.ndarray | None = None
    strata: np.ndarray | None = None
    excluded: np.ndarray | None = None  # for each document, whether it is no evidence: it is in another group too
    equal_lengths: bool = True  # whether the tests hold the documents' length equal
    mean_lengths: np.ndarray | None = None  # of each group's documents, if they differ and are held equal
    # What the verdict says of the design:
    cluster: str | None = None  # the field behind `clusters`
    adjust: tuple[str, ...] = ()  # the fields behind `strata`
    similar: int = 0  # documents that are clustered because their texts are alike
    shared: int = 0  # works that are in several groups
    notices: tuple[str, ...] = ()

    @classmethod
    def untested(cls, group_ids: np.ndarray, num_groups: int) -> "Design":
        """Return the design for groups that were found in the texts: ratios describe them, and nothing is tested."""
        return cls(group_ids, num_groups, excluded=np.ones(len(group_ids), bool))

    def subset(self, rows: np.ndarray) -> "Design":
        """Return the design of some documents, given by position or by a mask."""
        clusters, strata = (None if ids is None else renumbered(ids[rows]) for ids in (self.clusters, self.strata))
        excluded = None if self.tested[rows].all() else ~self.tested[rows]
        return replace(self, group_ids=self.group_ids[rows], clusters=clusters, strata=strata, excluded=excluded)

    @cached_property
    def tested(self) -> np.ndarray:
        """For each document, whether the tests use it."""
        return np.ones(len(self.group_ids), bool) if self.excluded is None else ~self.excluded

    @cached_property
    def matched(self) -> np.ndarray:
        """For each document, whether it is tested and another group has a tested document in its stratum."""
        if self.strata is None:
            return self.tested
        cells = renumbered(self.strata, self.group_ids)
        in_stratum, in_cell = (np.bincount(ids, self.tested)[ids] for ids in (self.strata, cells))
        return self.tested & (in_stratum > in_cell)

    @cached_property
    def weights(self) -> np.ndarray:
        """A weight for each document, under which all groups have the same mix of strata, as far as they overlap.

        A stratum counts by the harmonic mean of its shares of the groups that it holds. Documents that are not
        `matched` weigh 0, unless their group has no others and must still be described. Weights average 1 in a group.
        """
        groups, weights = self.group_ids, self.matched.astype(np.float64)
        if self.strata is not None:
            cells = renumbered(self.strata, groups)
            per_cell = divided(weights, np.bincount(cells, weights)[cells])
            inverse_shares = per_cell**2 * np.bincount(groups, self.tested)[groups]
            mix = divided(np.bincount(self.strata, per_cell), np.bincount(self.strata, inverse_shares))
            weights = mix[self.strata] * per_cell
        weights[np.bincount(groups, weights)[groups] == 0] = 1
        return weights * np.bincount(groups)[groups] / np.bincount(groups, weights)[groups]

    def rivals(self, group: int, against: int | None = None) -> np.ndarray:
        """Return a mask of the documents that the group is compared with."""
        return self.group_ids != group if against in (None, group) else self.group_ids == against

    def sides(self, group: int, sizes: np.ndarray, against: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return Mantel-Haenszel weights for the documents of the group, and for those of its rivals.

        Under them each stratum makes up the same share of both sides' `sizes`. A group that shares no stratum with
        its rivals is compared with them unweighted.
        """
        own, other = self.group_ids == group, self.rivals(group, against)
        if self.strata is not None:
            ours, theirs = (np.bincount(self.strata, sizes * side)[self.strata] for side in (own, other))
            if (ours * theirs).any():
                return own * divided(theirs, ours + theirs), other * divided(ours, ours + theirs)
        return own.astype(np.float64), other.astype(np.float64)

    @cached_property
    def units(self) -> SamplingUnits:
        """A unit is a document, or all that a cluster has in one group.

        A cluster that is in several groups is compared with itself, so it is a block of its own. Units that are in
        several strata make one more block, with all the others if they are the majority.
        """
        strata = np.zeros(len(self.group_ids), np.int64) if self.strata is None else self.strata
        if self.clusters is None:
            return SamplingUnits(np.arange(len(strata)), self.group_ids, strata, False)
        _, firsts, of_document = np.unique(renumbered(self.clusters, self.group_ids), True, True)
        clusters = self.clusters[firsts]
        spans = np.bincount(of_document, strata != strata[firsts][of_document]) > 0
        in_several = np.bincount(clusters)[clusters] > 1
        blocks = np.where(
            in_several, -2 - clusters, np.where(spans | (2 * spans.sum() > len(spans)), -1, strata[firsts])
        )
        crosses = len(np.unique(renumbered(self.clusters, strata))) > len(np.unique(clusters))
        return SamplingUnits(of_document, self.group_ids[firsts], renumbered(blocks), crosses)

    @cached_property
    def unit_counts(self) -> np.ndarray:
        """Each group's number of sampling units."""
        return np.bincount(self.units.groups, minlength=self.num_groups)

    def residuals(self, adding: sparse.csr_array, values: sparse.csr_array) -> np.ndarray:
        """Return `adding @ values`, after subtracting each stratum's mean where the blocks do not hold strata equal."""
        sums = (adding @ values).toarray()
        if self.strata is None or not self.units.span_strata:
            return sums
        means = summing(self.strata, weights=1 / np.bincount(self.strata)[self.strata]) @ values
        return sums - (adding @ summing(self.strata).T @ means).toarray()


def are_major(sizes: np.ndarray) -> np.ndarray:
    """Return a mask of the groups that the two largest do not dwarf, as they do a mistyped label."""
    second = np.sort(np.append(sizes, [0, 0]))[-2]
    return sizes >= max(MINOR * second, min(second, 2))


def smallest_p_value(groups: np.ndarray, blocks: np.ndarray) -> float:
    """Return one over the number of different ways to part each block's units into groups of these sizes."""
    table = sparse.csr_array((np.ones(len(groups)), (renumbered(groups), blocks))).toarray()
    repeats = [*table.ravel(), *Counter(row.tobytes() for row in table).values()]
    log_ways = special.gammaln(table.sum(0) + 1).sum() - special.gammaln(np.add(repeats, 1)).sum()
    return min(round(math.exp(-log_ways), 12), 1.0)
