"""Many texts to flat arrays of sentences and tokens: the part of reading that runs on every core."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from . import characters as c
from .analyzer import Analyzer
from .citations import Span, boilerplate, uncounted, without_back_matter
from .damage import glued_words, split_words
from .mending import mend
from .prose import LONG_DOCUMENT_WORDS, OPENERS, Measures, edge_kinds, is_prose
from .sections import Outline, find_sections, is_label
from .sentences import split_mended
from .stop_words import common_words
from .tokens import distinct_words, has_inner_capital, own_tokens

BREAK = -1  # a token for punctuation, which no phrase crosses
_WINDOW_CHARACTERS = 10_000_000  # bounds the arrays that have one entry a character
_PLAIN, _FUNCTION, _OPENER, _LETTER, _NUMBER = range(5)


@dataclass(frozen=True)
class Batch:
    """Analysed texts. A token is BREAK, or twice an index into `words`, plus 1 where it must not count.

    Cited names do not count, nor do the halves of a broken word.
    """

    words: list[str]  # normalized, each once
    name_votes: np.ndarray  # for each word: its uses as a name such as "DocRED", less its other uses
    sentences_per_text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    length: np.ndarray
    is_prose: np.ndarray
    tokens_per_sentence: np.ndarray
    tokens: np.ndarray
    heading: np.ndarray  # an index into `headings`, or -1
    headings: list[str]


def analyze(texts: Sequence[str | tuple[str, Outline]], analyzer: Analyzer) -> Batch:
    """Split, tokenize and judge the sentences of `texts`, each of which may come with its sections."""
    pairs = ((text, ()) if isinstance(text, str) else text for text in texts)
    found = [find_sections(mend(without_back_matter(text)), sections) for text, sections in pairs]
    mended = [text for text, _, _ in found]
    offsets = np.cumsum([0] + [len(text) + 1 for text in mended])[:-1]
    sentences, document = _joined((split_mended(text, analyzer.language) for text in mended), offsets)
    cited, _ = _joined(map(uncounted, mended), offsets)
    unwanted, _ = _joined(([*boilerplate(text), *labels] for text, _, labels in found), offsets)
    text = "\n".join(mended)
    starts, ends = sentences.T

    is_long = np.array([len(text) > 8 * LONG_DOCUMENT_WORDS for text in mended], bool)[document]
    scanner = _Scanner(analyzer)
    edges = [0, *(np.flatnonzero(np.diff(starts // _WINDOW_CHARACTERS)) + 1), len(starts)]
    windows = []
    for first, last in itertools.pairwise(edges):
        low, high = (starts[first], ends[last - 1]) if last > first else (0, 0)
        spans = sentences[first:last] - low, cited - low, unwanted - low
        windows.append(scanner.scan(text[low:high], *spans, is_long[first:last]))
    measures = Measures(*(np.concatenate([getattr(w[0], f.name) for w in windows]) for f in fields(Measures)))
    heading, headings = _headings([sections for _, sections, _ in found], offsets, starts)
    return Batch(
        heading=heading,
        headings=headings,
        words=list(scanner.word_ids),
        name_votes=scanner.name_votes,
        sentences_per_text=np.bincount(document, minlength=len(texts)),
        start=(starts - offsets[document]).astype(np.int32),
        end=(ends - offsets[document]).astype(np.int32),
        length=measures.length.astype(np.int32),
        is_prose=is_prose(text, starts, ends, document, measures) if len(starts) else np.zeros(0, bool),
        tokens_per_sentence=np.concatenate([window[1] for window in windows]).astype(np.int32),
        tokens=np.concatenate([window[2] for window in windows]).astype(np.int32),
    )


def token_spans(sentence: str, analyzer: Analyzer) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """One sentence's words and tokens, as in a `Batch`, and where each token starts and ends."""
    text = mend(sentence)
    kinds = c.character_kinds(text)
    if analyzer.tokenizer is None or analyzer.lacks_tokenizer or not text:
        starts, ends = analyzer.word_spans(text, kinds)
        written = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    else:
        written, starts, ends = own_tokens(analyzer.tokenizer, text, np.array([0]), np.array([len(text)]))
    words = [analyzer.normalize(word) for word in written]
    tokens = 2 * np.arange(len(words))
    keep = np.array([any(map(str.isalnum, word)) for word in words], bool)
    if unwanted := [(0, len(text))] if is_label(text) else list(boilerplate(text)):
        keep &= ~_inside(starts, np.array(unwanted))
    if cited := list(uncounted(text)):
        tokens += _inside(starts, np.array(cited))
    tokens, starts, ends = tokens[keep], starts[keep], ends[keep]
    opens = _follows_punctuation(kinds, starts, ends)
    if analyzer.synonyms:
        added, ids, first, last = analyzer.with_main_names(written, tokens >> 1, opens)
        words += map(analyzer.normalize, added)
        tokens, starts, ends = 2 * ids + tokens[first] % 2, starts[first], ends[last]
        opens = opens[first] & (np.diff(first, prepend=-1) > 0)
    breaks = np.flatnonzero(opens[1:]) + 1
    repeats = np.bincount(breaks, minlength=len(tokens)) + 1
    at = breaks + np.arange(len(breaks))
    tokens, starts, ends = tokens.repeat(repeats), starts.repeat(repeats), ends.repeat(repeats)
    tokens[at], starts[at], ends[at] = BREAK, ends[at - 1], starts[at + 1]
    return words, tokens, starts, ends


def _headings(outlines: list[Outline], offsets: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The section that each sentence starts in, and the sections' names."""
    numbers: dict[str, int] = {}
    edges = [
        (offset + start, numbers.setdefault(name, len(numbers)) if name else -1)
        for offset, sections in zip(offsets.tolist(), outlines, strict=True)
        for start, name in ((0, ""), *sections)
    ]
    positions, names = np.array(edges, np.int64).reshape(-1, 2).T
    return names[positions.searchsorted(starts, "right") - 1].astype(np.int32), list(numbers)


def _joined(spans_per_text: Iterable[Iterable[Span]], offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the spans as offsets into the joined texts, and the text that each is in."""
    lists = [list(spans) for spans in spans_per_text]
    owner = np.repeat(np.arange(len(lists)), np.array([len(spans) for spans in lists], np.int64))
    flat = np.fromiter(itertools.chain.from_iterable(itertools.chain.from_iterable(lists)), np.int64)
    return flat.reshape(-1, 2) + offsets[owner, None], owner


def _inside(positions: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Which of the sorted positions lie in a span. Spans may overlap."""
    opened, closed = (np.bincount(positions.searchsorted(side), minlength=len(positions) + 1) for side in spans.T)
    return np.cumsum(opened - closed)[:-1] > 0


class _Scanner:
    """Tokenizes one window after another, looking at each distinct written word once."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.function_words = common_words(analyzer.language)
        self.word_ids: dict[str, int] = defaultdict(itertools.count().__next__)
        self.written_ids: dict[str, int] = defaultdict(itertools.count().__next__)
        self.traits = np.zeros((3, 0), np.int32)
        self.name_votes = np.zeros(0)

    def scan(
        self, text: str, sentences: np.ndarray, cited: np.ndarray, unwanted: np.ndarray, is_long: np.ndarray
    ) -> tuple[Measures, np.ndarray, np.ndarray]:
        """The sentences' measures, their numbers of tokens, and the tokens. Only long documents come from pages."""
        kinds = c.character_kinds(text)
        starts, ends = np.ascontiguousarray(sentences.T)
        written, word_starts, word_ends = self._written_words(text, kinds, starts, ends)
        is_unwanted = _inside(word_starts, unwanted)
        in_sentence = _inside(word_starts, sentences)
        owner = _owners(word_starts, starts)
        unwanted_words = np.bincount(owner[is_unwanted & in_sentence], minlength=len(starts))
        keep = np.flatnonzero(in_sentence & ~is_unwanted & (self.traits[0].take(written) >= 0))
        written, word_starts, word_ends, owner = written[keep], word_starts[keep], word_ends[keep], owner[keep]

        word, sort, is_name = self.traits.take(written, axis=1)
        is_cited = _inside(word_starts, cited)
        initial, before, two_before = (
            kinds[word_starts - back] for back in (0, min(1, len(kinds)), min(2, len(kinds)))
        )
        is_inner = np.diff(owner, prepend=-1) == 0
        breaks = _follows_punctuation(kinds, word_starts, word_ends) & is_inner
        is_spaced = is_inner & (before == c.SPACE) & ~breaks
        is_half = is_damaged = np.zeros(len(word), bool)
        if is_long.any() and self.analyzer.tokenizer is None:
            words = list(self.word_ids)
            is_half = split_words(word, is_spaced & (initial == c.LOWER) & is_long[owner], words)
            is_damaged = is_half | glued_words(word, words) | (is_spaced & (sort == _OPENER))

        def count(flags: np.ndarray) -> np.ndarray:
            return np.bincount(owner[flags], minlength=len(starts))

        characters, words_per_sentence = _count_characters(kinds, sentences), np.bincount(owner, minlength=len(starts))
        measures = Measures(
            characters,
            *edge_kinds(kinds, starts, ends),
            length=_lengths(kinds, sentences, characters),
            tokens=words_per_sentence,
            function_words=count((sort == _FUNCTION) | (sort == _OPENER)),
            lone_letters=count(sort == _LETTER),
            numbers=count((sort == _NUMBER) & ((before == c.SPACE) | (two_before != c.DIGIT))),  # "8,775" is one
            capitalised=count((initial == c.UPPER) & ~is_cited),
            cited=count(is_cited),
            boilerplate=unwanted_words,
            damaged=count(is_damaged),
        )
        is_small = initial == c.LOWER
        votes = 2 * (is_name & (np.roll(is_small, 1) | np.roll(is_small, -1))) - 1  # TEXT IN CAPITALS has no names
        is_uncounted = is_cited | is_half
        if self.analyzer.synonyms:
            added, ids, first, _ = self.analyzer.with_main_names(list(self.written_ids), written, breaks | ~is_inner)
            word = np.append(self.traits[0], [self.word_ids[self.analyzer.normalize(each)] for each in added])[ids]
            owner, is_uncounted, breaks = (
                owner[first],
                is_uncounted[first],
                breaks[first] & (np.diff(first, prepend=-1) > 0),
            )
            votes = np.where(ids == written[first], votes[first], 0)
        earlier, self.name_votes = self.name_votes, np.bincount(word, votes, len(self.word_ids)).astype(float)
        self.name_votes[: len(earlier)] += earlier
        tokens = np.full(len(owner) + breaks.sum(), BREAK, np.int32)
        tokens[np.arange(len(owner)) + np.cumsum(breaks)] = 2 * word + is_uncounted
        return measures, np.bincount(owner, minlength=len(starts)) + count(breaks), tokens

    def _written_words(
        self, text: str, kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self.analyzer.tokenizer is not None:
            written, word_starts, word_ends = own_tokens(self.analyzer.tokenizer, text, starts, ends)
            which = np.arange(len(written))
        else:
            word_starts, word_ends = self.analyzer.word_spans(text, kinds)
            written, which = distinct_words(text, word_starts, word_ends)
        ids = np.fromiter(map(self.written_ids.__getitem__, written), np.intp, len(written))[which]
        unseen = itertools.islice(self.written_ids, self.traits.shape[1], None)
        new = [(*self._traits(word), _is_name(word)) for word in unseen]
        traits = np.fromiter(itertools.chain.from_iterable(new), np.int32)
        self.traits = np.hstack([self.traits, traits.reshape(-1, 3).T])
        return ids, word_starts, word_ends

    def _traits(self, written: str) -> tuple[int, int]:
        """The word's number, or -1 if it is no word, and its sort."""
        word = self.analyzer.normalize(written)
        if word in self.function_words:
            return self.word_ids[word], _OPENER if written in OPENERS else _FUNCTION
        if word.isalpha():
            return self.word_ids[word], _LETTER if len(word) == 1 else _PLAIN
        is_year = word[:2] in ("19", "20") and word[:4].isdigit() and len(word) in (4, 5)
        sort = _NUMBER if word[:1].isdigit() and not is_year else _PLAIN
        return self.word_ids[word] if any(map(str.isalnum, word)) else -1, sort


def _is_name(written: str) -> bool:
    """A small "s" makes a plural, which is counted with its singular."""
    return not written.islower() and has_inner_capital(written) and not (written[-1] == "s" and written[-2].isupper())


def _follows_punctuation(kinds: np.ndarray, word_starts: np.ndarray, word_ends: np.ndarray) -> np.ndarray:
    follows = np.zeros(len(word_starts) + 1, bool)
    punctuation = np.flatnonzero(kinds >= c.COMMA)
    following = word_starts.searchsorted(punctuation)
    follows[following[punctuation >= np.append(0, word_ends)[following]]] = True
    return follows[:-1]


def _owners(positions: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The last sentence that starts at or before each of the sorted positions."""
    return np.repeat(np.arange(len(starts)), np.diff(positions.searchsorted(starts), append=len(positions)))


def _count_characters(kinds: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    starts, ends = sentences.T
    positions = np.flatnonzero(kinds != c.LOWER)  # small letters are what remains
    owner = _owners(positions, starts)
    cells = (owner * c.KINDS + kinds[positions])[positions < ends[owner]]
    counts = np.bincount(cells, minlength=len(starts) * c.KINDS).reshape(-1, c.KINDS).astype(np.int32)
    counts[:, c.LOWER] = ends - starts - counts.sum(1)
    return counts


def _lengths(kinds: np.ndarray, sentences: np.ndarray, characters: np.ndarray) -> np.ndarray:
    """Words by white space. In Chinese and Japanese, two characters stand for a word."""
    if characters[:, c.INVISIBLE].any():
        is_invisible = kinds == c.INVISIBLE
        kinds, sentences = kinds[~is_invisible], sentences - np.flatnonzero(is_invisible).searchsorted(sentences)
    word_starts, _ = c.runs(kinds != c.SPACE)
    later_words = word_starts.searchsorted(sentences[:, 1]) - word_starts.searchsorted(sentences[:, 0], "right")
    return 1 + later_words + characters[:, c.HAN : c.KATAKANA + 1].sum(1) // 2
