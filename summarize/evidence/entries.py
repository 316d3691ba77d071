"""The concepts that each paper uses, with the sentence that shows each, and the directions of outcomes."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...corpus.corpus import Corpus
from ...results.aspects import SentenceAspects
from ...results.concepts import ConceptKinds
from .directions import HIGHER, LOWER, ResultSentence, Span
from .studies import Size, sample_size

INTERVENTION, COMPARATOR, OUTCOMES, DESIGN = "intervention", "comparator", "outcomes", "design"


class Entries:
    """The entries of `kinds` that a comparison counts: all of them, or those that a query's sentences mention.

    Attributes:
        mentions: The indices of the mentions that count.
        counted: The indices of the entries that count.
    """

    def __init__(
        self, corpus: Corpus, kinds: ConceptKinds, aspects: SentenceAspects | None, subject: np.ndarray | None
    ) -> None:
        self.corpus, self.kinds, self.aspects = corpus, kinds, aspects
        self.mentions = np.arange(len(kinds.mention_entry))
        self.counted = np.arange(len(kinds.document))
        if subject is not None:
            self.mentions = np.flatnonzero(np.isin(kinds.mention_sentence, subject))
            self.counted = np.unique(kinds.mention_entry[self.mentions])
        self.has_findings = aspects is not None and bool(aspects.with_purpose("finding"))

    @cached_property
    def sample_sizes(self) -> dict[int, Size]:
        """By document, for the studies that state one. Only rows that include the design have any."""
        corpus, sizes = self.corpus, {}
        firsts = corpus.sentences.document.searchsorted(np.arange(len(corpus.documents) + 1)).tolist()
        for paper, (start, end) in enumerate(pairwise(firsts) if DESIGN in self.kinds.rows else ()):
            if size := sample_size(map(corpus.sentence_text, range(start, end))):
                sizes[paper] = size._replace(sentence=start + size.sentence)
        return sizes

    @cached_property
    def sentences(self) -> np.ndarray:
        """For each entry of `kinds`, the sentence that gives its direction, or else its best one.

        The papers' titles are numbered after the sentences, for entries that only a title names.
        """
        backwards, sentences = self.mentions[::-1], len(self.corpus.sentences) + self.kinds.document.astype(np.int64)
        sentences[self.kinds.mention_entry[backwards]] = self.kinds.mention_sentence[backwards]
        for entry, (_, sentence) in self.directions.items():
            sentences[entry] = sentence
        return sentences

    @cached_property
    def directions(self) -> dict[int, tuple[str, int]]:
        """The direction and its sentence, for each outcome that has one. One reported both ways has none."""
        kinds, reported = self.kinds, defaultdict(list)
        outcomes = self._in_row(OUTCOMES, self.mentions)
        last, sentence = -1, None
        for mention in outcomes[np.argsort(kinds.mention_sentence[outcomes], kind="stable")].tolist():
            if (index := int(kinds.mention_sentence[mention])) != last or sentence is None:
                last, sentence = index, self._read(index)
            if direction := sentence.direction((int(kinds.mention_start[mention]), int(kinds.mention_end[mention]))):
                reported[int(kinds.mention_entry[mention])].append((direction, index))
        return {entry: own[0] for entry, own in reported.items() if not {HIGHER, LOWER} <= dict(own).keys()}

    def _read(self, index: int) -> ResultSentence:
        text, document = self.corpus.sentence_text(index), int(self.corpus.sentences.document[index])
        treated, control = (_spans(text, forms) for forms in self._arms(document))
        return ResultSentence(text, treated, control, self._is_background[index])

    @cached_property
    def _is_background(self) -> np.ndarray:
        if self.aspects is None:
            return np.zeros(len(self.corpus.sentences), bool)
        context, finding = (self.aspects.probabilities[:, self.aspects.with_purpose(p)] for p in ("context", "finding"))
        return context.sum(1) > finding.sum(1)

    def _arms(self, document: int) -> tuple[list[str], list[str]]:
        """The written forms of a paper's interventions, and of its comparators.

        In a group that is named after the paper's comparator, the two change places.
        """
        kinds, group = self.kinds, self.corpus.groups[self.corpus.group_ids[document]].casefold()
        own = range(*kinds.document.searchsorted([document, document + 1]).tolist())
        arms = [(kinds.rows[kinds.row[entry]], kinds.forms[kinds.concept[entry]]) for entry in own]
        treated, control = (
            [form for row, forms in arms if row == side for form in forms] for side in (INTERVENTION, COMPARATOR)
        )
        is_reversed = group in map(str.casefold, control) and not any(group in form.casefold() for form in treated)
        return (control, treated) if is_reversed else (treated, control)

    def _in_row(self, row: str, mentions: np.ndarray) -> np.ndarray:
        kinds = self.kinds
        return mentions[np.equal(kinds.rows, row)[kinds.row[kinds.mention_entry[mentions]]]]


def _spans(text: str, forms: list[str]) -> list[Span]:
    lowered = text.lower()
    present = (re.escape(form) for form in forms if form.lower() in lowered)
    return [match.span() for form in present for match in re.finditer(rf"(?<!\w){form}(?!\w)", text, re.IGNORECASE)]
