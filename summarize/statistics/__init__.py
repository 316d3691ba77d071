"""Is a difference real, and how large is it? Documents, or clusters of them, are the evidence.

| to learn | call | which rests on |
| --- | --- | --- |
| which documents are independent, and which are compared | `make_design`, `time_design` | `confounders`, `fields` |
| whether a term's rate among words differs | `TermStatistics` | `rates`, `q_values`, `permutation_fdr` |
| whether its share of documents differs | `ShareStatistics` | `q_values` |
| whether the groups differ as wholes | `separation` | `lengths`, `accuracy` |
"""

from .arrays import centred, renumbered, split_by_group, summing, unit_vectors
from .design import Design
from .estimates import LEVEL
from .fields import listed
from .permutation_test import separation
from .planning import MAX_GROUPS, check_design, make_design, time_design
from .q_values import benjamini_hochberg, upper_tail
from .shares import ShareStatistics, jeffreys_interval, weighted_share
from .terms import TermStatistics

__all__ = [
    "LEVEL", "MAX_GROUPS", "Design", "ShareStatistics", "TermStatistics", "benjamini_hochberg", "centred",
    "check_design", "jeffreys_interval", "listed", "make_design", "renumbered", "separation", "split_by_group",
    "summing", "time_design", "unit_vectors", "upper_tail", "weighted_share",
]  # fmt: skip
