"""Is a difference real, and how large is it? Documents, or clusters of them, are the evidence.

`make_design` decides from the metadata which documents are independent and which are compared. Under that `Design`,
`TermStatistics` tests each term's rate among words, `ShareStatistics` its share of documents, and `separation` the
groups as wholes.
"""

from .arrays import centred, renumbered, split_by_group, summing
from .design import Design
from .estimates import LEVEL, Estimates
from .fields import listed
from .permutation_test import separation
from .planning import MAX_GROUPS, make_design, time_design
from .q_values import benjamini_hochberg, upper_tail
from .shares import ShareStatistics
from .terms import TermStatistics

__all__ = [
    "LEVEL", "MAX_GROUPS", "Design", "Estimates", "ShareStatistics", "TermStatistics", "benjamini_hochberg", "centred",
    "listed", "make_design", "renumbered", "separation", "split_by_group", "summing", "time_design", "upper_tail",
]  # fmt: skip
