"""The share of a group's documents that have a term, against that share in the other groups."""

from functools import cached_property

import numpy as np
from scipy import sparse, special, stats

from .arrays import divided, summing
from .design import Design
from .estimates import LEVEL, Estimates, bounded_score, counted_ratio, widened
from .q_values import PermutationTests, benjamini_hochberg, ranks_differ


class ShareStatistics:
    """Ratios of shares of documents, with intervals and two-sided q-values, under a design.

    Args:
        present: Documents x terms, not zero where the document has the term.
        against: The group that the others are compared with, in place of all the rest.
    """

    def __init__(self, design: Design, present: sparse.csr_array, against: int | None = None) -> None:
        self.design, self.against = design, against
        self._present = sparse.csc_array(present != 0, dtype=np.float64)

    def estimates(self, group: int, terms: np.ndarray) -> Estimates:
        """Return the terms' statistics in the group, also of those that it lacks. `uses` equals `documents`.

        The interval joins the Jeffreys intervals of the two shares by MOVER (Zou and Donner 2008).
        """
        design, present = self.design, self._present[:, terms]
        used = design.weights > 0
        (share, size), (other_share, other_size) = (
            weighted_share(design, present, weights * used) for weights in design.sides(group, used, self.against)
        )
        own, below, above = _log_share(share, size)
        other, other_below, other_above = _log_share(other_share, other_size)
        score, ratio = bounded_score(own - other, share, other_share), counted_ratio(share, other_share)
        low, high = own - other - np.hypot(below, other_above), own - other + np.hypot(above, other_below)
        documents, others = (
            np.rint(side @ present).astype(np.int64)
            for side in (design.group_ids == group, design.rivals(group, self.against))
        )
        low, high = widened(low, high, score, ratio)
        return Estimates(score, low, high, self.q_values[group, terms], documents, documents, others, others, ratio)

    @cached_property
    def q_values(self) -> np.ndarray:
        """The two-sided q-values, as groups x terms.

        A rare term cannot reach a small p-value, so at each level the Benjamini-Hochberg procedure counts only the
        tests that could reach it (after Tarone 1990 and Heyse 2011).
        """
        design, present = self.design.subset(self.design.tested), self._present.tocsr()[self.design.tested]
        terms, q_values = np.flatnonzero(present.sum(0) > 1), np.ones((design.num_groups, present.shape[1]))
        groups = np.unique(design.group_ids).tolist()
        if not len(terms) or len(groups) < 2:
            return q_values
        tests = PermutationTests(design, present[:, terms])
        by_length = design.mean_lengths is not None and ranks_differ(present.sum(1), design.group_ids)
        lengths = design.mean_lengths if by_length else None
        p_values, smallest = np.hstack(
            [_two_sided(tests.against(each, self.against), each, lengths) for each in groups]
        )
        reachable = np.sort(smallest).searchsorted(p_values * (1 + 1e-9), "right")
        found = np.maximum(benjamini_hochberg(p_values, reachable), p_values)
        q_values[np.ix_(groups, terms)] = found.reshape(len(groups), -1)
        return q_values


def _two_sided(tests: PermutationTests, group: int, mean_lengths: np.ndarray | None) -> np.ndarray:
    """Return 2 x terms: twice the smaller tail, and the least that this could be.

    Independent documents get Fisher's exact test. Other designs get the permutation test, with a continuity correction.
    """
    urns, terms, others = tests.urns, np.arange(tests.values.shape[1]), tests.design.group_ids != group
    drawn, excess = tests.observed(group)
    above = below = excess
    if mean_lengths is not None and others.any():
        # A share grows at most in proportion to length, so the longer side's counts are scaled down by as much.
        longer = mean_lengths[group] / mean_lengths[tests.design.group_ids[others]].mean()
        own = tests.contrast(group)[~others] @ tests.values[~others]
        above, below = excess - own * max(1 - 1 / longer, 0), own + (excess - own) * min(longer, 1)
    if tests.design.clusters is None and len(drawn) == 1:
        totals = tests.values.sum(0)
        expected = totals * drawn / urns.sizes
        higher = _at_least(np.rint(expected + above), totals, drawn[0], urns.sizes[0])
        lower = _at_least(np.rint(totals - expected - below), totals, urns.sizes[0] - drawn[0], urns.sizes[0])
    else:
        half_step = 0.5 * urns.sizes.sum() / len(others)
        higher = urns.p_values(drawn, terms, above - half_step)
        lower = urns.p_values(urns.sizes - drawn, terms, -below - half_step)
    smallest = np.minimum(urns.smallest_p_values(drawn, terms), urns.smallest_p_values(urns.sizes - drawn, terms))
    return np.minimum(2 * np.array([np.minimum(higher, lower), smallest]), 1)


def _at_least(counts: np.ndarray, totals: np.ndarray, drawn: int, documents: int) -> np.ndarray:
    """Return hypergeometric upper tails. Few pairs of counts are distinct, and each costs a sum."""
    pairs, which = np.unique(totals + 1j * counts, return_inverse=True)
    return stats.hypergeom.sf(pairs.imag - 1, documents, pairs.real, drawn)[which]


def _log_share(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the log of the share's posterior mean under Jeffreys' prior, and the distances to its interval's ends."""
    (low, high), middle = np.log(jeffreys_interval(share, size)), np.log((share * size + 0.5) / (size + 1))
    return middle, middle - low, high - middle


def weighted_share(design: Design, present: sparse.csc_array, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each term's weighted share of the documents, and its effective sample size (Korn and Graubard 1998)."""
    weights = divided(weights, weights.sum())
    share, most = np.minimum(weights @ present, 1), divided(weights.sum(), weights @ weights)
    if design.clusters is None:
        return share, np.full(len(share), most)
    add = summing(design.clusters, weights=weights)
    sums, sizes = add @ present, add.sum(1)
    variance = (sums**2).sum(0) - 2 * share * (sizes @ sums) + share**2 * (sizes @ sizes)
    least = divided(sizes.sum(), sizes @ sizes)  # if the documents of a cluster always agree
    variance *= divided(least, least - 1)
    return share, np.clip(divided(share * (1 - share), variance), min(least, most), most)


def jeffreys_interval(share: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Return 2 x shares: the ends of each share's posterior interval under Jeffreys' prior."""
    return special.betaincinv(share * size + 0.5, (1 - share) * size + 0.5, [[(1 - LEVEL) / 2], [(1 + LEVEL) / 2]])
