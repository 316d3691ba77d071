"""Listed words and quoted sentences as blocks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...results.comparison import Comparison, Group, Sentence, Word
from .. import wording
from ..sections import (
    Count,
    Counted,
    Interval,
    IntervalTable,
    ListedWord,
    OutlineBlock,
    Paragraph,
    Quote,
    Quotes,
    Record,
)


@dataclass(frozen=True)
class Scale:
    """One axis of log ratios for every group's intervals, so that they can be compared by eye."""

    low: float
    high: float

    @classmethod
    def covering(cls, comparison: Comparison) -> "Scale":
        words = [word for group in comparison.groups for word in group.words]
        # A word that no other group uses has an upper bound in the thousands, which would squeeze the rest.
        high = max([1.0, *(min(word.high, word.log_ratio + 1) for word in words)])
        return cls(max(min([0.0, *(word.low for word in words)]), -high), high)

    def at(self, log_ratio: float) -> float:
        """A position in percent, with a margin for the dot."""
        return round(8 + 88 * min(max((log_ratio - self.low) / (self.high - self.low), 0.0), 1.0), 1)

    def ticks(self) -> list[tuple[str, float]]:
        """Up to three round ratios, far enough apart for their labels."""
        span = self.high - self.low
        ratios = (1, 2, 4) if span < 2 else (1, 3, 10) if span < 3.5 else (1, 10, 100) if span < 9 else (1, 100)
        return [(str(ratio), self.at(math.log(ratio))) for ratio in ratios if math.log(ratio) <= self.high]

    def interval(self, word: Word) -> Interval:
        positions = self.at(word.log_ratio), self.at(word.low), self.at(word.high)
        return Interval(*positions, word.high > self.high, wording.interval(word))


def word_table(group: Group, scale: Scale | None) -> OutlineBlock:
    """A group's words. Groups that were not tested have no `scale`, and their words no intervals."""
    if not group.words:
        return Paragraph(wording.NO_WORDS)
    listed, rows, records = [], [], []
    for rank, word in enumerate(group.words, 1):
        figures = wording.figures(word, scale is not None)
        count = Count(counted_in_text(word), group.name, word.documents, group.documents, figures)
        ratio = wording.NOT_USED if word.other_documents == 0 else wording.ratio(word.log_ratio)
        listed.append(ListedWord(word.word, word.shown, ratio, count, scale.interval(word) if scale else None))
        interval = [wording.interval(word)] if scale else []
        rows.append([word.shown, ratio, *interval, f"{word.documents:,} of {group.documents:,}"])
        records.append(word_record(word, scale is not None) | {"kind": "word", "group": group.name, "rank": rank})
    columns = ["Word", "Times as frequent", *(["90% interval"] if scale else []), "Documents"]
    return IntervalTable(columns, rows, listed, scale.ticks() if scale else [], records=records)


def counted_in_text(word: Word) -> Counted:
    return Counted("word", "", word.shown)


def word_record(word: Word, is_tested: bool) -> Record:
    """A word's figures by CSV column."""
    record: Record = word.to_dict() | {"text": word.word}
    record |= {direction.replace(" ", "_"): papers for direction, papers in (word.directions or {}).items()}
    if not is_tested:
        return record | dict.fromkeys(("low", "high", "q_value"))
    return record | {f"posterior_{name}": value for name, value in (record["posterior"] or {}).items()}


def quotes(
    sentences: Sequence[Sentence], kind: str, with_group: bool = False, labelled: bool = True, **fields: str
) -> Quotes:
    """`kind` and `fields` go into each sentence's record."""
    shown = [
        Quote(
            list(wording.labelled_pieces(each.text, [(m.start, m.end, m.word) for m in each.marks])),
            wording.citation(each, with_group),
            each.aspect or "" if labelled else "",
            wording.doi_link(each),
            each.index,
            each.metadata.get("key", ""),
        )
        for each in sentences
    ]
    return Quotes(shown, records=[record | fields for record in _records(sentences, kind)])


def _records(sentences: Sequence[Sentence], kind: str) -> Iterator[Record]:
    for rank, sentence in enumerate(sentences, 1):
        details = {name: sentence.metadata.get(name) for name in ("authors", "year", "doi")}
        yield sentence.to_dict() | details | {"kind": kind, "rank": rank}
