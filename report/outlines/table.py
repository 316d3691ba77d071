"""The comparison table and the subjects."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

from ...results.comparison import Aspect, Cell, Comparison, SampleSize, Subject, Uptake, Word
from ...results.evidence import DIRECTIONS, PARTICIPANTS
from ...results.separation import SIGNIFICANCE
from .. import wording
from ..sections import Count, Counted, CountTable, Grid, GridCell, GridRow, Part, Record, Section, Term
from .words import quotes, word_record

SHOWN_SUBJECTS = 12
_SIDE_BY_SIDE = 4  # groups; with more, a subject names only those that take it up most


def table_parts(comparison: Comparison) -> list[Part]:
    if not comparison.aspects:
        return []
    cells = _Cells(comparison)
    needs_words = not any(row.lists_concepts for row in comparison.aspects)  # to say what a row is about
    rows = [
        GridRow(row.name, row.words if needs_words else [], cells.of(row), is_quoted=not row.lists_concepts)
        for row in comparison.aspects
    ]
    columns = [(group.name, wording.count(group.documents, "document")) for group in comparison.groups]
    records = [
        record
        for row, shown in zip(comparison.aspects, rows, strict=True)
        for cell, own in zip(row.cells, shown.cells, strict=True)
        for record in cells.records(row, cell, own.text or shown.empty)
    ]
    key = _key(comparison, rows)
    return [Part("table", "Table", [Grid(columns, rows, key, records=[*records, {"kind": "key", "text": key}])])]


def counted_word(row: Aspect, word: Word) -> Counted:
    return Counted("entry" if row.lists_concepts else "word", row.name, word.shown)


def counted_subject(subject: Subject) -> Counted:
    return Counted("subject", str(subject.topic), ", ".join(subject.words))


class _Cells:
    """Makes a comparison's cells and their CSV records."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.is_tested = comparison, comparison.separation.tested
        self.sizes = {group.name: group.documents for group in comparison.groups}
        papers, entries = (matrix.papers, matrix.entries) if (matrix := comparison.matrix) else ([], [])
        # Exports that number their records give one key to several papers, and such a key cites none.
        owners = Counter(key for key, _ in {(paper.metadata.get("key"), paper.title) for paper in papers})
        self.citable = {key for key, size in owners.items() if key and size == 1}
        self.keys: dict[tuple[str, str, str], list[str]] = defaultdict(list)  # by group, row and term
        for entry in entries if self.citable else []:
            paper = papers[entry.paper]
            if (key := paper.metadata.get("key", "")) in self.citable:
                self.keys[paper.group, entry.aspect, entry.term].append(key)

    def of(self, row: Aspect) -> list[GridCell]:
        return [self._cell(row, cell) for cell in row.cells]

    def _cell(self, row: Aspect, cell: Cell) -> GridCell:
        terms = [self._term(row, cell.group, word) for word in cell.words]
        if cell.participants:
            terms.append(self._sample_size(cell.group, cell.participants))
        if row.lists_concepts:
            note = f"{cell.documents:,} of {wording.count(self.sizes[cell.group], 'document')} have an entry here"
        else:
            note = f"{cell.share:.0%} of its sentences, in {wording.count(cell.documents, 'document')}"
        quoted = quotes(cell.sentences, "", labelled=False).quotes
        return GridCell(terms, [each if each.key in self.citable else replace(each, key="") for each in quoted], note)

    def records(self, row: Aspect, cell: Cell, text: str) -> Iterator[Record]:
        place = {"aspect": row.name, "group": cell.group, "group_documents": self.sizes[cell.group]}
        yield place | {"kind": "cell", "text": text, "share": cell.share, "documents": cell.documents}
        for rank, word in enumerate(cell.words, 1):
            yield word_record(word, self.is_tested) | place | {"kind": "cell word", "rank": rank}
        if cell.participants:
            yield asdict(cell.participants) | place | {"kind": "sample size"}
        yield from (record | place for record in quotes(cell.sentences, "cell sentence").records)

    def _term(self, row: Aspect, group: str, word: Word) -> Term:
        size, tally = self.sizes[group], word.directions or {}
        figures = wording.figures(word, self.is_tested, " in this row")
        count = Count(counted_word(row, word), group, word.documents, size, figures)
        directions = sorted(filter(tally.get, DIRECTIONS), key=lambda direction: -tally[direction])
        notes = [direction if size == 1 else f"{direction} in {tally[direction]:,}" for direction in directions]
        if size == 1 and word.other_documents == 0:
            against = self.comparison.settings.get("against", group)
            notes.append("only here" if against in (None, group) else f"not in “{against}”")
        mark = wording.mark(word) if self.is_tested and size > 1 else ""
        return Term(word.shown, count, mark, ", ".join(notes), self.keys.get((group, row.name, word.shown), ()))

    def _sample_size(self, group: str, sizes: SampleSize) -> Term:
        name, extent = f"n = {sizes.median:,.0f}", ""
        if sizes.documents > 1:
            name, extent = f"median {name}", f"from {sizes.smallest:,} to {sizes.largest:,} participants"
        count = Count(Counted("entry", PARTICIPANTS, None), group, sizes.documents, self.sizes[group], extent)
        return Term(name + (", stated in" if count.out_of > 1 else ""), count)


def _key(comparison: Comparison, rows: list[GridRow]) -> str:
    """Say how to read the table, naming only what it holds."""
    terms = [term for row in rows for cell in row.cells for term in cell.terms]
    key = ["Each count is of the group’s documents."]
    if any(term.mark for term in terms):
        marks = f"{wording.MORE} more, {wording.LESS} less often"
        key.append(f"{marks} than in {wording.others(comparison)} (q < {SIGNIFICANCE}); the rest is description.")
    else:
        key.append("The cells are a description of each group, and show no tested difference.")
    if any(word.directions for row in comparison.aspects for cell in row.cells for word in cell.words):
        key.append("Higher and lower, against each study’s comparator, count reports and are no meta-analysis.")
    if any(term.note.endswith("only here") for term in terms):
        key.append("Only here: no other document has it in this row.")
    return " ".join(key)


def subject_parts(comparison: Comparison) -> list[Part]:
    if not comparison.subjects:
        return []
    sizes, shown = {group.name: group.documents for group in comparison.groups}, comparison.subjects[:SHOWN_SUBJECTS]
    is_wide = len(sizes) > _SIDE_BY_SIDE

    def cells(subject: Subject) -> list[Uptake]:
        return sorted(subject.cells, key=lambda cell: -cell.share)[:2] if is_wide else subject.cells

    def text(count: Count) -> str:
        figures = f"{count.documents:,} of {count.out_of:,}"
        return (f"{count.group}: {figures}" if count.documents else "") if is_wide else figures

    counts = [
        [Count(counted_subject(subject), cell.group, cell.documents, sizes[cell.group]) for cell in cells(subject)]
        for subject in shown
    ]
    rows = [[", ".join(subject.words), *map(text, own)] for subject, own in zip(shown, counts, strict=True)]
    records = [
        vars(cell) | {"kind": "subject", "rank": rank, "text": ", ".join(subject.words)}
        for rank, subject in enumerate(comparison.subjects, 1)
        for cell in subject.cells
    ]
    note = "documents that take each up"
    if len(shown) < len(comparison.subjects):
        note += f"; the {len(shown)} of {len(comparison.subjects)} that most divide the groups"
    table = CountTable(["Subject", *(["Most in", "Then in"] if is_wide else sizes)], rows, counts, records=records)
    return [Part("subjects", "Subjects", [Section("Subjects", [table], note)])]
