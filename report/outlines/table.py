"""The comparison table and the subjects."""

from collections.abc import Iterator

from ...results.comparison import Aspect, Cell, Comparison
from .. import wording
from ..sections import Grid, GridCell, GridRow, Part, Record, Section, Table, Term
from .words import quotes

SHOWN_SUBJECTS = 12
_SIDE_BY_SIDE = 4  # groups; with more, a subject names only those that take it up most


def table_parts(comparison: Comparison) -> list[Part]:
    if not comparison.aspects:
        return []
    rows = [GridRow(row.name, row.words, [_cell(cell) for cell in row.cells]) for row in comparison.aspects]
    key = "A cell has the words that mark its group in that row, each with how many documents use it there."
    if any(term.may_be_chance for row in rows for cell in row.cells for term in cell.terms):
        key += f" Those marked {wording.CHANCE_MARK} may be chance."
    columns = [(group.name, wording.count(group.documents, "document")) for group in comparison.groups]
    records = [record for row in comparison.aspects for cell in row.cells for record in _records(row, cell)]
    return [Part("table", "Table", [Grid(columns, rows, key, records=records)])]


def subject_parts(comparison: Comparison) -> list[Part]:
    if not comparison.subjects:
        return []
    sizes, shown = {group.name: group.documents for group in comparison.groups}, comparison.subjects[:SHOWN_SUBJECTS]
    if len(sizes) <= _SIDE_BY_SIDE:
        columns = ["Subject", *sizes]
        figures = [[f"{cell.documents:,} of {sizes[cell.group]:,}" for cell in subject.cells] for subject in shown]
    else:
        columns = ["Subject", "Most in", "Then in"]
        leaders = [sorted(subject.cells, key=lambda cell: -cell.share)[:2] for subject in shown]
        figures = [
            [f"{c.group}: {c.documents:,} of {sizes[c.group]:,}" if c.documents else "" for c in two] for two in leaders
        ]
    records = [
        vars(cell) | {"kind": "subject", "rank": rank, "text": ", ".join(subject.words)}
        for rank, subject in enumerate(comparison.subjects, 1)
        for cell in subject.cells
    ]
    rows = [[", ".join(subject.words), *own] for subject, own in zip(shown, figures, strict=True)]
    note = "documents that take each up"
    if len(shown) < len(comparison.subjects):
        note += f"; the {len(shown)} of {len(comparison.subjects)} that most divide the groups"
    return [Part("subjects", "Subjects", [Section("Subjects", [Table(columns, rows, records=records)], note)])]


def _cell(cell: Cell) -> GridCell:
    terms = [
        Term(word.word, word.documents, wording.may_be_chance(word), wording.figures(word, " in this row"))
        for word in cell.words
    ]
    note = f"{cell.share:.0%} of its sentences, in {wording.count(cell.documents, 'document')}"
    return GridCell(terms, quotes(cell.sentences, "", labelled=False).quotes, note)


def _records(row: Aspect, cell: Cell) -> Iterator[Record]:
    place = {"aspect": row.name, "group": cell.group}
    text = ", ".join(word.word for word in cell.words) or wording.NOTHING_OWN
    yield place | {"kind": "cell", "text": text, "share": cell.share, "documents": cell.documents}
    for rank, word in enumerate(cell.words, 1):
        yield word.to_dict() | place | {"kind": "cell word", "rank": rank, "text": word.word}
    yield from (record | place for record in quotes(cell.sentences, "cell sentence").records)
