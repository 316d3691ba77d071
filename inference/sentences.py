"""From a corpus to the `Sentences` that a story is given."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy import sparse

from ..corpus import research
from ..corpus.corpus import Corpus
from ..models.core.sentences import SECTIONS, Lexicon, Sentences

_NUMBERS = ("#number", "#year")
_YEAR = re.compile(r"(?:1[89]|20)\d\d[a-z]?")
_TOKENS_AT_ONCE = 1 << 22  # they may be memory-mapped
_SECTION_IDS = np.array([SECTIONS.index(kind) for kind in research.SECTIONS])


def lexicon_of(corpus: Corpus, frequencies: np.ndarray, tokens: float) -> Lexicon:
    """`frequencies` and `tokens` are those of the counted words."""
    size = len(corpus.vocabulary)
    function_words = [*sorted(corpus.analyzer.stop_words.intersection(corpus.other_words)), *_NUMBERS]
    table, totals = _term_table(corpus, function_words), np.ones(size + len(function_words))
    for start in range(0, len(corpus.sentences.tokens), _TOKENS_AT_ONCE):
        terms = table[corpus.sentences.tokens[start : start + _TOKENS_AT_ONCE]]
        totals += np.bincount(terms[terms >= 0], minlength=len(totals))
    shares = np.concatenate([frequencies, totals[size:] / totals[size:].sum()])
    find = partial(_find, corpus, {word: term for term, word in enumerate(function_words, size)})
    return Lexicon(
        size,
        function_words,
        shares,
        tokens,
        len(corpus.sentences) or corpus.counts.shape[0],
        research.is_research(corpus),
        find,
    )


def sentences_of(corpus: Corpus, documents: slice | np.ndarray, lexicon: Lexicon, like: torch.Tensor) -> Sentences:
    total = corpus.counts.shape[0]
    rows = np.arange(total)[documents]
    whole = isinstance(documents, slice) and len(rows) == total
    text = corpus.sentences if whole else corpus.sentences.of_documents(rows, total)
    terms = _term_table(corpus, lexicon.function_words)[text.tokens]
    kept = np.flatnonzero(terms >= 0)
    opens = (np.diff(text.document, prepend=-1) != 0) | (np.diff(text.heading, prepend=-1) != 0)
    return Sentences(
        lexicon=lexicon,
        document_offsets=text.document.searchsorted(np.arange(len(rows) + 1, dtype=text.document.dtype)),
        token_offsets=kept.searchsorted(text.token_offsets),
        terms=terms[kept],
        sections=_SECTION_IDS[research.sentence_sections(corpus.headings, text.heading, text.document)],
        opens=opens,
        like=like,
    )


def bags_of_words(counts: sparse.csr_array, lexicon: Lexicon, like: torch.Tensor) -> Sentences:
    """Where only counts are known, each document is one sentence."""
    uses, size = np.rint(counts.data).astype(np.int64), counts.shape[0]
    offsets = np.append(0, np.cumsum(uses))[counts.indptr]
    terms = np.repeat(counts.indices, uses).astype(np.int32)
    shuffled = np.lexsort((np.random.default_rng(0).random(len(terms)), np.repeat(np.arange(size), np.diff(offsets))))
    return Sentences(
        lexicon=lexicon,
        document_offsets=np.arange(size + 1),
        token_offsets=offsets,
        terms=terms[shuffled],
        sections=np.zeros(size, np.int64),
        opens=np.ones(size, bool),
        like=like,
    )


def _term_table(corpus: Corpus, function_words: Sequence[str]) -> np.ndarray:
    """From a corpus's tokens to terms, or -1. The last two entries serve the negative tokens."""
    size = len(corpus.vocabulary)
    known = {word: term for term, word in enumerate(function_words, size)}
    number, year = (known[name] for name in _NUMBERS)
    others = [
        (year if _YEAR.fullmatch(word) else number) if word[:1].isdigit() else known.get(word, -1)
        for word in corpus.other_words
    ]
    return np.concatenate([np.arange(size), others, [-1, -1]]).astype(np.int32)


def _find(corpus: Corpus, function_words: dict[str, int], text: str) -> list[int]:
    written = [function_words[word] for word in text.lower().replace(",", " ").split() if word in function_words]
    return written + corpus.word_ids(re.sub(r"#\w+", "", text)).tolist()
