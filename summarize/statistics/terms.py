"""Each term's rate among a group's words, against its rate in the other groups."""

from functools import cached_property

import numpy as np
from scipy import sparse

from .arrays import divided, summing
from .design import Design
from .estimates import Estimates
from .permutation_fdr import MAX_UNITS, permutation_q_values
from .q_values import PermutationTests, benjamini_hochberg
from .rates import AdjustedRates, GroupRates, unit_rates


class TermStatistics:
    """Rate ratios, intervals and q-values for the terms of a count matrix, under a design.

    Args:
        counts: Documents x terms.
        sizes: Each document's number of words, by which its counts are divided. Documents of size 0 take no part.
        against: The group that the others are compared with, in place of all the rest.
    """

    def __init__(
        self, design: Design, counts: sparse.csr_array, sizes: np.ndarray, against: int | None = None, seed: int = 0
    ) -> None:
        self.observed = GroupRates(counts, sizes, design.group_ids, design.num_groups)  # as counted in every document
        self._is_tested = np.bincount(design.group_ids, design.tested, design.num_groups) > 0
        if not (used := (sizes > 0) & (design.tested | ~self._is_tested[design.group_ids])).all():
            design, counts, sizes = design.subset(used), counts[used], sizes[used]
        self.design, self.counts, self.sizes = design, counts, sizes.astype(np.float64)
        self.against, self._seed = against, seed
        self._by_unit = self.observed if used.all() and design.clusters is None else unit_rates(design, counts, sizes)
        self._rates = (
            self._by_unit if design.strata is None else AdjustedRates(counts, self.sizes, design, self._by_unit)
        )

    def estimates(self, group: int, terms: np.ndarray) -> Estimates:
        """Return the terms' statistics in the group."""
        ratio, q = self._rates.ratio(group, terms, self.against), self.q_values(group, terms)
        own, other = self.observed.sides(group, terms, self.against)
        seen = (np.rint(values).astype(np.int64) for side in (own, other) for values in (side.documents, side.counts))
        documents, uses, other_documents, other_uses = seen
        low, high = ratio.interval()
        return Estimates(ratio.score, low, high, q, documents, uses, other_documents, other_uses, ratio.observed)

    def q_values(self, group: int, terms: np.ndarray) -> np.ndarray:
        """Return the terms' q-values, which are one-sided: is the rate higher in this group?"""
        q = np.ones(self.counts.shape[1])
        if self._is_tested[group]:
            q[self._by_unit.used(group)] = self._q_values[group]
        return q[terms]

    def rates(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return groups x terms: the rates, with any strata held equal, and the standard errors of their logs."""
        groups = range(self.design.num_groups)
        add = summing(self.design.group_ids, len(groups), self.design.weights)
        rates = divided((add @ self.counts[:, terms]).toarray(), (add @ self.sizes)[:, None])
        events = [self._by_unit.effective(self._by_unit.tally(group, terms), 1, terms)[0] for group in groups]
        design_effect = np.maximum(divided((add > 0).sum(1) * (add**2).sum(1), add.sum(1) ** 2), 1)  # Kish's
        return rates, np.sqrt(design_effect[:, None] / np.stack(events))

    @cached_property
    def _q_values(self) -> list[np.ndarray]:
        """For each group, the Benjamini-Hochberg q-values of the terms that it uses, over all terms in all groups.

        A term's p-value is the larger of two. The permutation test needs no model of bursts, but also reacts to
        documents that only differ in length; the test of equal rates does not. Small groups get a second
        q-value from `permutation_q_values`, and the smaller counts.
        """
        design, counts = self.design, self.counts
        used = [self._by_unit.used(group) for group in range(design.num_groups)]
        by_rates = [self._rates.ratio(group, terms, self.against).p_values() for group, terms in enumerate(used)]
        # The square root keeps one document's burst from outweighing many documents' use.
        roots = np.sqrt(counts.data / np.repeat(self.sizes, np.diff(counts.indptr)))
        tests = PermutationTests(design, sparse.csr_array((roots, counts.indices, counts.indptr), counts.shape))
        p_values = [
            np.maximum(tests.against(group, self.against).p_values(group, terms), p) if len(terms) else p
            for group, (terms, p) in enumerate(zip(used, by_rates, strict=True))
        ]
        flat = benjamini_hochberg(np.concatenate(p_values), max(np.sum(design.unit_counts > 1), 2) * counts.shape[1])
        found = np.split(flat, np.cumsum([len(p) for p in p_values])[:-1])
        if len(design.units.groups) <= MAX_UNITS and design.unit_counts.max(initial=0) > 1:
            permuted = permutation_q_values(design, counts, self.sizes, self.against, self._seed)
            for q, terms, p, own in zip(found, used, by_rates, permuted, strict=True):
                np.minimum(q, np.maximum(own[terms], p), out=q)
        return found
