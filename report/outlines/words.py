"""Listed words and quoted sentences as blocks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...results.comparison import Comparison, Group, Sentence
from .. import wording
from ..sections import Block, Interval, Intervals, Paragraph, Quote, Quotes, Record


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


def word_table(group: Group, scale: Scale) -> Block:
    if not group.words:
        return Paragraph(wording.NO_WORDS)
    intervals = [
        Interval(
            word.shown,
            scale.at(word.log_ratio),
            scale.at(word.low),
            scale.at(word.high),
            word.high > scale.high,
            wording.may_be_chance(word),
        )
        for word in group.words
    ]
    records = [
        word.to_dict() | {"kind": "word", "group": group.name, "rank": rank, "text": word.word}
        for rank, word in enumerate(group.words, 1)
    ]
    rows = [wording.word_row(word, group) for word in group.words]
    return Intervals(wording.WORD_COLUMNS, rows, intervals, scale.ticks(), records=records)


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
        )
        for each in sentences
    ]
    return Quotes(shown, records=[record | fields for record in _records(sentences, kind)])


def _records(sentences: Sequence[Sentence], kind: str) -> Iterator[Record]:
    for rank, sentence in enumerate(sentences, 1):
        details = {name: sentence.metadata.get(name) for name in ("authors", "year", "doi")}
        yield sentence.to_dict() | details | {"kind": kind, "rank": rank}
