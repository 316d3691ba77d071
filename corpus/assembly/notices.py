"""Wording that the notices about a corpus share."""

from collections.abc import Collection
from itertools import islice

EXAMPLES = 3


def examples(cases: Collection[str], total: int | None = None) -> str:
    """Return the first few of `total` cases, and how many more there are."""
    more = (len(cases) if total is None else total) - EXAMPLES
    return "; ".join(islice(cases, EXAMPLES)) + (f"; and {more:,} more" if more > 0 else "")


def counted(number: int) -> str:
    """Return "1 document" or "2,000 documents"."""
    return f"{number:,} document{'' if number == 1 else 's'}"
