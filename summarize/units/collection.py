"""Related documents as one run of analysed sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...corpus.text import Analyzer
from ...results.units import Place
from .text import LABEL, AnalyzedSentence, analyze

HEADING_WORDS = 5

_STOP = re.compile(r"[.!?;,…。！？؟।][\W_]*$")
_SECTION = re.compile(r"\d\d? [A-Z]\D*$|(?:Section|Article|Chapter|Part|Schedule|Appendix) \d+\b\D*$")
_CLOCK_END = re.compile(r"\d ?[ap]\.m\.$", re.IGNORECASE)
_TIME_ZONE = re.compile(
    r"(?:(?:Eastern|Central|Mountain|Pacific|[Ll]ocal)(?: \w+)? [Tt]ime|[ECMP][DS]?T|GMT|UTC|BST|CES?T)\b"
)


class Collection:
    """Related documents, with their sentences numbered through all of them.

    `written` has every sentence. In `sentences`, headings have no words, since they state no fact.
    """

    def __init__(self, documents: Sequence[Sequence[str]], analyzer: Analyzer) -> None:
        analysed = [[analyze(text, analyzer) for text in document] for document in documents]
        self.written = [sentence for document in analysed for sentence in document]
        is_heading = [flag for document in analysed for flag in _states_nothing(document)]
        flagged = zip(self.written, is_heading, strict=True)
        self.sentences = [AnalyzedSentence(sentence.text, []) if flag else sentence for sentence, flag in flagged]
        self.headings = sum(flag and bool(one.words) for one, flag in zip(self.written, is_heading, strict=True))
        self.offsets = np.cumsum([0, *map(len, documents)])
        self.owners = np.repeat(np.arange(len(documents)), np.diff(self.offsets))

    @cached_property
    def sentence_frequency(self) -> Counter[str]:
        """How many sentences have each word."""
        return Counter(text for sentence in self.written for text in {word.text for word in sentence.words})

    def place(self, index: int) -> Place:
        return int(self.owners[index]), int(index - self.offsets[self.owners[index]])

    def index(self, place: Place) -> int:
        return int(self.offsets[place[0]] + place[1])


def join_fragments(sentences: Sequence[str]) -> list[str]:
    """Mend two wrong cuts: after a clause's number, as in "4.", and between "2 p.m." and "Eastern time"."""
    joined: list[str] = []
    for text in sentences:
        joins = joined and (LABEL.fullmatch(joined[-1]) or _ends_a_time(joined[-1], text))
        joined.append(f"{joined.pop()} {text}" if joins else text)
    return joined


def _ends_a_time(before: str, text: str) -> bool:
    return bool(_CLOCK_END.search(before[-12:]) and (_TIME_ZONE.match(text) or len(text.split()) == 1))


def _states_nothing(document: Sequence[AnalyzedSentence]) -> list[bool]:
    """Mark the headings. One is short, and has no figure, nor the stop that most sentences have."""
    has_stop = [_STOP.search(sentence.text[-12:]) is not None for sentence in document]
    is_prose = 2 * sum(has_stop) > len(document)
    flags = []
    for n, (sentence, stop) in enumerate(zip(document, has_stop, strict=True)):
        text, size = sentence.text, len(sentence.words)
        is_short = size <= HEADING_WORDS and len(text) < 60 and n + 1 < len(document)
        is_title = bool(LABEL.match(text)) and text.istitle()  # "4.2 Late Fees."
        figures = [word.figure for word in sentence.words if word.figure]
        is_numbered = len(figures) == 1 and bool(_SECTION.match(text))
        flags.append(is_short and (is_prose and not stop or is_title) and (not figures or is_numbered))
    return flags
