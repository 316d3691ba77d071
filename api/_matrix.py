"""The evidence matrix as DataFrames."""

from collections import defaultdict
from functools import cache

import pandas as pd

from .results.evidence import FINDING, PARTICIPANTS, EvidenceMatrix

_CITATION = ["authors", "year", "doi", "pmid", "key"]


def entries_table(matrix: EvidenceMatrix) -> pd.DataFrame:
    """An entry a row."""
    passage = cache(matrix.passage)
    rows = [
        (paper.document, paper.group, *entry[1:-1], *passage(entry.sentence))
        for entry in matrix.entries
        for paper in [matrix.papers[entry.paper]]
    ]
    columns = ["document", "group", "aspect", "term", "direction", "probability", "sentence", "page"]
    return pd.DataFrame(rows, columns=columns, dtype=object).astype({"probability": float})


def papers_table(matrix: EvidenceMatrix) -> pd.DataFrame:
    """A paper a row. Citation fields that no paper has are left out."""
    rows = [{"document": p.document, "group": p.group, "title": p.title} | p.metadata for p in matrix.papers]
    table = pd.DataFrame(rows, columns=["document", "group", "title", *_CITATION])
    table = table.drop(columns=[name for name in _CITATION if table[name].isna().all()])
    if any(paper.probability is not None for paper in matrix.papers):
        table.insert(2, "probability", [paper.probability for paper in matrix.papers])

    texts = defaultdict(list)
    for entry in matrix.entries:
        text = matrix.passage(entry.sentence).text if entry.aspect == FINDING else entry.term
        texts[entry.paper, entry.aspect].append(f"{text} [{entry.direction}]" if entry.direction else text)
    for aspect in matrix.aspects:
        column = pd.Series(["; ".join(texts.get((paper, aspect), ())) or None for paper in table.index], dtype=object)
        name = f"{aspect} (row)" if aspect in table else aspect  # a user's row may be called "year"
        table[name] = pd.to_numeric(column).astype("Int64") if aspect == PARTICIPANTS else column
    return table
