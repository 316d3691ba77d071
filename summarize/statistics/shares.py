"""The share of a group's documents that have a term, against that share in the other groups."""

from functools import cached_property

import numpy as np
from scipy import sparse, special, stats

from .arrays import divided, summing
from .design import Design
from .estimates import LEVEL, Estimates, bounded_score, counted_ratio, widened
from .q_values import PermutationTests, benjamini_hochberg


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
            self._share(present, weights * used) for weights in design.sides(group, used, self.against)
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

    def _share(self, present: sparse.csc_array, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each term's weighted share of one side, and its effective sample size (Korn and Graubard 1998)."""
        weights = divided(weights, weights.sum())
        share, most = np.minimum(weights @ present, 1), divided(weights.sum(), weights @ weights)
        if self.design.clusters is None:
            return share, np.full(len(share), most)
        add = summing(self.design.clusters, weights=weights)
        sums, sizes = add @ present, add.sum(1)
        variance = (sums**2).sum(0) - 2 * share * (sizes @ sums) + share**2 * (sizes @ sizes)
        least = divided(sizes.sum(), sizes @ sizes)  # if the documents of a cluster always agree
        variance *= divided(least, least - 1)
        return share, np.clip(divided(share * (1 - share), variance), min(least, most), most)

    @cached_property
    def q_values(self) -> np.ndarray:
        """Groups x terms. A rare term cannot reach a small p-value, so at each level the Benjamini-Hochberg
        procedure counts only the tests that could reach it (after Tarone 1990 and Heyse 2011)."""
        design, present = self.design.subset(self.design.tested), self._present.tocsr()[self.design.tested]
        terms, q_values = np.flatnonzero(present.sum(0) > 1), np.ones((design.num_groups, present.shape[1]))
        groups, tests = np.unique(design.group_ids).tolist(), PermutationTests(design, present[:, terms])
        if len(terms) and len(groups) > 1:
            p_values, smallest = np.hstack([_two_sided(tests.against(group, self.against), group) for group in groups])
            reachable = np.sort(smallest).searchsorted(p_values * (1 + 1e-9), "right")
            found = np.where(p_values < 1, np.maximum(benjamini_hochberg(p_values, reachable), p_values), 1)
            q_values[np.ix_(groups, terms)] = found.reshape(len(groups), -1)
        return q_values


def _two_sided(tests: PermutationTests, group: int) -> np.ndarray:
    """Return 2 x terms: twice the smaller tail, and the least that this could be.

    Independent documents get Fisher's exact test. Other designs get the permutation test, with a continuity correction.
    """
    urns, terms = tests.urns, np.arange(tests.values.shape[1])
    drawn, excess = tests.observed(group)
    if tests.design.clusters is None and len(drawn) == 1:
        totals = tests.values.sum(0)
        # Few pairs of counts are distinct, and each costs a sum.
        pairs, which = np.unique(totals + 1j * np.rint(excess + totals * drawn / urns.sizes), return_inverse=True)
        null = stats.hypergeom(urns.sizes[0], pairs.real, drawn[0])
        tail = np.minimum(null.cdf(pairs.imag), null.sf(pairs.imag - 1))[which]
    else:
        half_step = 0.5 * urns.sizes.sum() / tests.values.shape[0]
        higher = urns.p_values(drawn, terms, excess - half_step)
        tail = np.minimum(higher, urns.p_values(urns.sizes - drawn, terms, -excess - half_step))
    smallest = np.minimum(urns.smallest_p_values(drawn, terms), urns.smallest_p_values(urns.sizes - drawn, terms))
    return np.minimum(2 * np.array([tail, smallest]), 1)


def _log_share(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the log of the share's posterior mean under Jeffreys' prior, and the distances to its interval's ends."""
    having, lacking = share * size + 0.5, (1 - share) * size + 0.5
    low, high = (np.log(special.betaincinv(having, lacking, (1 + sign * LEVEL) / 2)) for sign in (-1, 1))
    middle = np.log(having / (having + lacking))
    return middle, middle - low, high - middle
