"""From a corpus to the `Sentences` that a story is given."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy import sparse

from ..corpus.corpus import Corpus
from ..models.core.sentences import SECTIONS, Lexicon, Sentences

_NUMBERS = ("#number", "#year")
_YEAR = re.compile(r"(?:1[89]|20)\d\d[a-z]?")
_TOKENS_AT_ONCE = 1 << 22  # they may be memory-mapped
_HEADINGS = {  # the first that matches
    "abstract": r"^(?:abstract|summary)$",
    "related": r"related|(?:previous|prior|past) (?:work|research|stud)|literature",
    "introduction": r"introduction|background|motivation|^(?:objectives?|purpose|aims?|context|importance)\b",
    "conclusion": r"conclu|future|^interpretation|^implications",
    "results": r"result|finding|discussion|(?<!statistical )(?<!data )analysis$|ablation|case stud",
    "data": r"\bdata(?! analysis)|\bcorpus|\bcorpora|participants|patients|^subjects|population|^samples?\b",
    "experiments": r"experiment|evaluat|metric|measures|baseline|set-?up|settings?$|statistic|outcomes",
    "method": r"^(?:\w+s and |research |online )?method(?:s|ology)?(?: and \w+)?$",
    "design": r"method|approach|model|architecture|algorithm|framework|system|design|procedure",
}
_SPECIFIC = ("data", "experiments", "results")
_KINDS = (*SECTIONS, "design")

_REPORTS_RESEARCH = re.compile(
    r"\b(?:(?:this|the (?:present|current)|our) (?:paper|study|article|work|research|review|thesis|essay|trial)"
    r"|(?:results|findings|experiments|analyses|data) (?:\w+ )?(?:show|suggest|indicat|demonstrat|reveal)"
    r"|(?:we|were) (?:\w+ )?(?:propos|present|introduc|investigat|examin|explor|evaluat|assess|analy[sz]|measur|estimat"
    r"|simulat|model|compar|test|survey|sampl|interview|stud[yi]|observ|demonstrat|show|argue|deriv|prove\b|conduct"
    r"|monitor|record|recruit|randomi[sz]|develop|describ|identif|characteri[sz]|report))"
)
_RESEARCH_SHARE = 0.3  # of the documents do so near their start
_OPENING_CHARACTERS, _OPENINGS = 2500, 100


def research_share(corpus: Corpus) -> float:
    if not len(corpus.sentences):
        return 0.0
    rows = np.unique(np.linspace(0, len(corpus.documents) - 1, _OPENINGS).astype(int)).tolist()
    openings = (" ".join(corpus.documents.text(row)[:_OPENING_CHARACTERS].lower().split()) for row in rows)
    return sum(bool(_REPORTS_RESEARCH.search(opening)) for opening in openings) / len(rows)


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
        research_share(corpus) >= _RESEARCH_SHARE,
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
        sections=_sections(corpus.headings, text.heading, text.document),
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


def section_of(heading: str) -> str:
    """The kind of a heading such as "experiments / datasets"."""
    outer, *_, inner = (_kind(part) for part in [*heading.split(" / "), heading.rpartition(" / ")[2]])
    refines = outer in ("abstract", "other") or (outer in ("method", "design", *_SPECIFIC) and inner in _SPECIFIC)
    return inner if refines and inner != "other" else outer


def _kind(heading: str) -> str:
    return next((kind for kind, pattern in _HEADINGS.items() if re.search(pattern, heading)), "other")


def _sections(headings: list[str], heading_ids: np.ndarray, documents: np.ndarray) -> np.ndarray:
    used, inverse = np.unique(heading_ids, return_inverse=True)
    kinds = np.array([_KINDS.index(section_of(headings[i])) if i >= 0 else 0 for i in used], np.int64)[inverse]
    # An unknown heading is taken for a subsection, and so is "Compared models" once the experiments have begun.
    for vague, within, else_ in ("design", _SPECIFIC[1:], "method"), ("other", ("method", *_SPECIFIC[1:]), "other"):
        is_vague = kinds == _KINDS.index(vague)
        is_clear = ~is_vague & (kinds != _KINDS.index("other")) | (np.diff(documents, prepend=-1) != 0)
        latest = kinds[np.maximum.accumulate(np.arange(len(kinds)) * is_clear)]
        carried = np.where(np.isin(latest, [_KINDS.index(kind) for kind in within]), latest, _KINDS.index(else_))
        kinds = np.where(is_vague, carried, kinds)
    return kinds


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
