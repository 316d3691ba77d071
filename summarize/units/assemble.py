"""Read content units from a fitted story's plain arrays: link chances by default, or the paper's topics."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ...corpus.text import Analyzer
from ...results.units import Span, Unit
from .clusters import cluster, copies, pool_evidence
from .disagreement import differing_figures, negation_differs
from .text import AnalyzedSentence, Token, analyze

TOPIC_THRESHOLD = 0.1  # the paper's: a sentence has a topic whose share of it is greater
SIMILAR_SHARE = 0.5  # of a sentence's pieces, that a unit must cover to be about the whole of it
SHOWN_WORDS = 8
HEADING_WORDS = 5

_STOP = re.compile(r"[.!?;,…。！？؟।][\W_]*$")


class Collection:
    """Related documents, with their sentences numbered through all of them."""

    def __init__(self, documents: Sequence[Sequence[str]], analyzer: Analyzer) -> None:
        is_heading = [flag for document in documents for flag in _headings(document)]
        texts = zip((text for document in documents for text in document), is_heading, strict=True)
        self.sentences = [AnalyzedSentence(text, []) if flag else analyze(text, analyzer) for text, flag in texts]
        self.headings = sum(is_heading)
        self.offsets = np.cumsum([0, *map(len, documents)])
        self.owners = np.repeat(np.arange(len(documents)), np.diff(self.offsets))

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(text for sentence in self.sentences for text in set(sentence.wording))

    def describe(self, members: Sequence[int], confidence: float) -> Unit:
        """Type a set of sentences, mark what they share, and note where they disagree."""
        places = [(int(self.owners[m]), int(m - self.offsets[self.owners[m]])) for m in members]
        sentences, confidence = [self.sentences[m] for m in members], round(float(confidence), 3)
        if len({document for document, _ in places}) == 1:
            words = [[word for word in sentence.words if word.is_telling] for sentence in sentences]
            return Unit("unique", places, self._label(sentences, words), [[] for _ in members], confidence)
        if len({sentence.wording for sentence in sentences}) == 1:
            words = [[w for w in sentence.words if w.is_telling] or sentence.words for sentence in sentences]
            spans = [[(sentence.words[0].start, sentence.words[-1].end)] for sentence in sentences]
            return Unit("copy", places, self._label(sentences, words), spans, confidence)
        words = _shared_words(sentences, self.owners[members])
        return Unit(
            type="similar" if 2 * sum(map(_is_whole, sentences, words)) > len(sentences) else "clause",
            sentences=places,
            words=self._label(sentences, words),
            spans=[_spans(sentence, own, sentences) for sentence, own in zip(sentences, words, strict=True)],
            confidence=confidence,
            figures=differing_figures(sentences),
            negation_differs=negation_differs(sentences),
        )

    def _label(self, sentences: list[AnalyzedSentence], words: list[list[Token]]) -> list[str]:
        """The words that most members have and fewest other sentences do, without variants of one another."""
        inside = Counter(text for own in words for text in dict.fromkeys(word.text for word in own))
        first: dict[str, tuple[Token, str]] = {}
        for sentence, own in zip(sentences, words, strict=True):
            for word in own:
                first.setdefault(word.text, (word, sentence.text[word.start : word.end].lower()))
        shown: list[tuple[Token, str]] = []
        for text in sorted(inside, key=lambda text: -(inside[text] ** 2) / self._uses[text]):
            word = first[text][0]
            if all(2 * len(word.pieces & other.pieces) < len(word.pieces) for other, _ in shown):
                shown.append(first[text])
        return [written if word.kind == "figure" else word.text for word, written in shown[:SHOWN_WORDS]]


def _headings(document: Sequence[str]) -> list[bool]:
    """Short lines with no stop, in a document that mostly has stops. "Introduction" is no shared fact."""
    has_stop = [_STOP.search(text[-12:]) is not None for text in document]
    is_prose = 3 * sum(has_stop) > 2 * len(document)
    return [
        is_prose and not stop and 0 < len(text.split()) <= HEADING_WORDS and len(text) < 60 and n < len(document)
        for n, (text, stop) in enumerate(zip(document, has_stop, strict=True), 1)
    ]


def units_from_links(collection: Collection, shared: sparse.csr_array, whole: sparse.csr_array) -> list[Unit]:
    """A unit for each cluster of linked sentences, and one for each other sentence that has words."""
    chances = pool_evidence(shared, whole, collection.owners)
    chances = chances.maximum(copies(collection.sentences, collection.owners))  # a copy is a unit by definition
    clusters = cluster(chances, collection.sentences, collection.owners)
    units = [collection.describe(found.members, found.confidence) for found in clusters]
    linked = {member for found in clusters for member in found.members}
    nearest = chances.max(axis=1).toarray().ravel()
    for index, sentence in enumerate(collection.sentences):
        if sentence.words and index not in linked:
            units.append(collection.describe([index], 1 - nearest[index]))
    return in_pyramid_order(units)


def facts_of_sentences(collection: Collection, shared: sparse.csr_array) -> list[list[int]]:
    """Each sentence's units, as ids. What is left of a sentence that shares only clauses is one more unit."""
    size = len(collection.sentences)
    facts: list[list[int]] = [[] for _ in range(size)]
    has_more = np.ones(size, bool)
    for number, found in enumerate(cluster(shared, collection.sentences, collection.owners), size):
        sentences = [collection.sentences[member] for member in found.members]
        words = _shared_words(sentences, collection.owners[found.members])
        has_more[found.members] &= ~np.array(list(map(_is_whole, sentences, words)))
        for member in found.members:
            facts[member].append(number)
    return [[*own, index] if has_more[index] else own for index, own in enumerate(facts)]


def topic_members(topic_shares: np.ndarray, topic_counts: np.ndarray) -> np.ndarray:
    """Topics x sentences, boolean, as in Hennig et al. A sentence with no counted word has no topic."""
    return ((topic_shares > TOPIC_THRESHOLD) & (topic_counts > 0)).T


def units_from_topics(collection: Collection, topic_shares: np.ndarray, topic_counts: np.ndarray) -> list[Unit]:
    """A unit for each topic that some sentence has. Its confidence is its mean share of those sentences."""
    has_words = np.array([bool(sentence.words) for sentence in collection.sentences])
    members = map(np.flatnonzero, topic_members(topic_shares, topic_counts) & has_words)
    units = [
        collection.describe(own.tolist(), topic_shares[own, k].mean()) for k, own in enumerate(members) if len(own)
    ]
    return in_pyramid_order(units)


def in_pyramid_order(units: list[Unit]) -> list[Unit]:
    return sorted(units, key=lambda unit: (-unit.weight, unit.sentences))


def _shared_words(sentences: list[AnalyzedSentence], owners: np.ndarray) -> list[list[Token]]:
    """In each sentence, the words that at least a third of the unit's other documents have too."""
    by_document: dict[int, set[str]] = {}
    for sentence, owner in zip(sentences, owners, strict=True):
        by_document.setdefault(owner, set()).update(sentence.telling_pieces)
    documents = Counter(piece for pieces in by_document.values() for piece in pieces)
    common = {piece for piece, count in documents.items() if 3 * (count - 1) >= len(by_document) - 1}
    marked = {word.text for sentence in sentences for word in sentence.words_among(common)}

    def is_shared(word: Token) -> bool:  # "foxes" has too few of the pieces of "fox"
        is_inflected = word.kind == "content" and any(word.text[:-n] in marked for n in (1, 2, 3))
        return word.text in marked or (is_inflected and bool(word.pieces & common))

    return [[word for word in sentence.words if word.is_telling and is_shared(word)] for sentence in sentences]


def _is_whole(sentence: AnalyzedSentence, shared: list[Token]) -> bool:
    return len(set().union(*(word.pieces for word in shared))) >= SIMILAR_SHARE * len(sentence.telling_pieces)


def _spans(sentence: AnalyzedSentence, marked: list[Token], members: list[AnalyzedSentence]) -> list[Span]:
    """Marked words, joined into phrases across the function words that another member has too."""
    elsewhere = {text for other in members if other is not sentence for text in other.wording}
    shared = set(marked)
    spans: list[Span] = []
    is_open = False
    for word in sentence.words:
        if word in shared or (word.kind == "negation" and word.text in elsewhere):
            joins = is_open or (spans and word.start <= spans[-1][1])  # Chinese words overlap
            spans.append((spans.pop()[0] if joins else word.start, word.end))
            is_open = True
        elif word.is_telling or word.text not in elsewhere:
            is_open = False
    return spans
