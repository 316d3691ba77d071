"""Small bundled examples. A language model wrote them; the studies, their findings and the event are invented.

`PAPERS` holds 36 short paper-like texts on three ways to cool a city, with the fields group, title, year and venue.
`TRIALS` holds 30 abstracts of trials of three treatments for poor sleep. They are no evidence about any treatment.
`REPORTS` are four short reports of one accident, for `find_units`.
"""

from pathlib import Path

PAPERS = Path(__file__).parent / "papers.jsonl"
TRIALS = Path(__file__).parent / "trials.jsonl"
REPORTS = sorted((Path(__file__).parent / "reports").glob("*.txt"))

__all__ = ["PAPERS", "REPORTS", "TRIALS"]
