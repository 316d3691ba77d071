"""Where the words of a text are."""

from collections.abc import Callable, Iterable

import numpy as np

from . import characters as c

Tokenizer = Callable[[str], Iterable[str]]

HASH_BASE = 0x9E3779B97F4A7C15
_HASHED_AT_ONCE = 1 << 14  # words, whose characters then fit the processor's cache


def word_spans(kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Start and end of each word: a run of letters and digits, with any apostrophe inside it."""
    in_word = kinds <= c.INVISIBLE
    apostrophes = np.flatnonzero(kinds[1:-1] == c.APOSTROPHE) + 1
    in_word[apostrophes] = in_word[apostrophes - 1] & (kinds[apostrophes + 1] <= c.CASELESS)
    starts, ends = c.runs(in_word)
    if not ((kinds >= c.HAN) & (kinds <= c.KATAKANA)).any():
        return starts, ends
    spans = [(starts, ends), _han_spans(kinds == c.HAN), c.runs(kinds == c.HIRAGANA), c.runs(kinds == c.KATAKANA)]
    starts, ends = (np.concatenate(side) for side in zip(*spans, strict=True))
    order = np.argsort(starts, kind="stable")  # quick on runs that are sorted already
    return starts[order], ends[order]


def has_inner_capital(written: str) -> bool:
    """Whether a word is written as acronyms and many names are: "PANSS", "DocRED"."""
    return any(map(str.isupper, written[1:]))


def distinct_words(text: str, starts: np.ndarray, ends: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct strings among the spans, and each span's index into them, with no string made for a repeat."""
    hashes = np.empty(len(starts), np.uint64)
    for first in range(0, len(starts), _HASHED_AT_ONCE):
        part = slice(first, first + _HASHED_AT_ONCE)
        low, high = starts[first], ends[part].max()
        hashes[part] = span_hashes(c.code_points(text[low:high]), starts[part] - low, ends[part] - low)
    example, inverse = distinct(hashes)
    spans = zip(starts[example].tolist(), ends[example].tolist(), strict=True)
    return [text[start:end] for start, end in spans], inverse


def distinct(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first place of each distinct 64-bit hash, from the least up, and each hash's index into those."""
    order, is_first = equal_together(hashes)
    inverse = np.empty(len(order), np.intp)
    inverse[order] = np.cumsum(is_first) - 1
    return order[is_first], inverse


def equal_together(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stable order of 64-bit hashes, and which places in it have a new one."""
    # numpy sorts values several times faster than indexes, so each index rides in the low bits of its hash.
    low = np.uint64((1 << len(hashes).bit_length()) - 1)
    order = (np.sort(hashes & ~low | np.arange(len(hashes), dtype=np.uint64)) & low).view(np.int64)
    ordered = hashes[order]
    if (ordered[1:] < ordered[:-1]).any():  # some differ in those bits alone
        ordered = hashes[order := order[np.argsort(ordered, kind="stable")]]
    return order, np.append(True, ordered[1:] != ordered[:-1])[: len(order)]


def span_hashes(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each span as a polynomial modulo 2**64, from one running sum."""
    powers = np.full(len(codes), HASH_BASE, np.uint64).cumprod()
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(powers * codes, out=sums[1:])
    # Every span is shifted to the text's end, and then all are shifted back alike.
    return (sums[ends] - sums[starts]) * powers[len(codes) - 1 - starts] * np.uint64(pow(HASH_BASE, -len(codes), 2**64))


def _han_spans(is_han: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Overlapping pairs: most Chinese and Sino-Japanese words have two characters, and this needs no dictionary."""
    pairs = np.flatnonzero(is_han[:-1] & is_han[1:])
    starts, ends = c.runs(is_han)
    singles = starts[ends - starts == 1]
    return np.concatenate([pairs, singles]), np.concatenate([pairs + 2, singles + 1])


def call_tokenizer(tokenizer: Tokenizer, sentence: str) -> list[str]:
    """A user's tokens for one sentence, without blank ones."""
    tokens = tokenizer(sentence)
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise ValueError(f"the tokenizer must return a list of strings, not {type(tokens).__name__}")
    return [token for token in map(str, tokens) if token.strip()]


def own_tokens(
    tokenizer: Tokenizer, text: str, starts: np.ndarray, ends: np.ndarray
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """A user's tokens and their spans. One that is not in the text, such as a lemma, sits where the last one ended."""
    words, spans = [], []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        sentence, position = text[start:end].lower(), 0
        for word in call_tokenizer(tokenizer, text[start:end].replace("\u00ad", "")):
            found = sentence.find(word.lower(), position, position + len(word) + 20)
            first, position = (position, position) if found < 0 else (found, found + len(word))
            words.append(word)
            spans.append((min(start + first, end - 1), min(start + position, end)))
    word_starts, word_ends = np.array(spans, np.int64).reshape(-1, 2).T
    return words, word_starts, word_ends
