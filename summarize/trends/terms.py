"""The terms that can have a trend: their counts, their written forms, and sentences that show them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ...corpus.corpus import BREAK, Corpus
from ...corpus.text.mending import tidy
from ...results.comparison import Sentence
from ..quotes import CONTEXT_WORDS, quote
from ..scope import Scope
from ..selection.standalone import standalone
from ..tokens import Phrase
from ..words.index import TermIndex
from ..words.phrases import discover
from ..words.spelling import locate

LEAST_DOCUMENTS = 4  # that use a term
MOST_SENTENCES = 200_000  # in which phrases are sought
FORM_SENTENCES = 40_000  # in which written forms are counted
SAME = 0.6  # of a term's documents use a longer one, which then takes its place; half that if it is listed already
SHORTLIST = 12  # candidates that are read, beyond those wanted


class TrendTerms:
    """The words and phrases that several documents use, and those that were asked for. Columns number them.

    Attributes:
        counts: Documents x columns.
        asked: The column of each text that was asked for, or None if no document has it.
    """

    def __init__(self, scope: Scope, asked: Sequence[str] = ()) -> None:
        self._corpus = corpus = scope.corpus
        wanted = [_tokens_of(corpus, text) for text in asked]
        is_word = [len(tokens) < 2 and all(token < len(corpus.vocabulary) for token in tokens) for tokens in wanted]
        extra = [tokens for tokens, known in zip(wanted, is_word, strict=True) if not known and len(corpus.sentences)]
        self._index = TermIndex(scope, list(dict.fromkeys([*_phrases(corpus), *extra])))
        term_of = {tokens: term for term, tokens in enumerate(self._index.tokens)}
        frequency = np.bincount(self._index.by_document.indices, minlength=len(self._index))
        named = [term_of.get(tokens, -1) for tokens in wanted]
        is_named = np.isin(np.arange(len(frequency)), named)
        self._terms = np.flatnonzero(frequency >= np.where(is_named, 1, LEAST_DOCUMENTS))
        self.asked = [int(self._terms.searchsorted(term)) if term in self._terms else None for term in named]
        self.counts = sparse.csc_array(self._index.by_document[:, self._terms])
        self._quoted: list[int] = []

    def __len__(self) -> int:
        return len(self._terms)

    def documents_with(self, column: int) -> np.ndarray:
        return self.counts.indices[self.counts.indptr[column] : self.counts.indptr[column + 1]]

    def name(self, column: int) -> str:
        """Return the term in lower case."""
        return self._index.name(self._terms[column])

    def written(self, column: int) -> str:
        """Return the term with its capitals, if it is a name."""
        (spelling,) = self._index.spellings([self._terms[column]])
        return spelling.written if spelling.is_name else self.name(column)

    def forms(self, columns: Sequence[int]) -> list[list[str]]:
        """Return each term's written forms, the commonest first. Of a large corpus, an even sample is read."""
        terms, corpus = self._terms[list(columns)], self._corpus
        rows = np.unique(np.concatenate([[], *map(self._index.sentences_with, terms)])).astype(int)
        tokens = [self._index.tokens[term] for term in terms]
        seen: list[dict[str, Counter[str]]] = [defaultdict(Counter) for _ in terms]
        if len(rows):
            text, places = locate(corpus, rows[:: len(rows) // FORM_SENTENCES + 1], tokens)
            for (which, written), uses in Counter(
                (which, text[start:end]) for _, which, start, end, _ in places
            ).items():
                form = tidy(written).replace("- ", "-").removesuffix("'s").removesuffix("’s")
                seen[which][form.lower()][form] += uses
        words = corpus.vocabulary + corpus.other_words
        return [
            [cases.most_common(1)[0][0] for cases in sorted(own.values(), key=lambda cases: -cases.total())]
            or [" ".join(words[token] for token in phrase)]
            for own, phrase in zip(seen, tokens, strict=True)
        ]

    def distinct(self, ranked: Sequence[int]) -> Iterator[int]:
        """Yield the columns in order, with one standing for all that share its words and much of its use."""
        words, given = {column: set(self._index.tokens[self._terms[column]]) for column in ranked}, list[int]()

        def share(column: int, other: int) -> float:
            return float(np.isin(self.documents_with(column), self.documents_with(other)).mean())

        for place, column in enumerate(ranked):
            while longer := [
                other for other in ranked if words[column] < words[other] and share(column, other) >= SAME
            ]:
                column = longer[0]
            # "Low-resource" stands for "low-resource languages", if it ranks about as high and is more than that.
            cores = (
                other for other in ranked[: place + SHORTLIST] if len(words[other]) > 1 and words[other] < words[column]
            )
            column = next((core for core in cores if share(core, column) < SAME), column)
            is_new = not any(words[column] & words[other] and share(column, other) >= SAME / 2 for other in given)
            if is_new and self._index.spellings([self._terms[column]])[0].is_whole:
                given.append(column)
                yield column

    def typical(self, documents: np.ndarray) -> Iterator[int]:
        """Yield the terms that these documents use most in excess of all, by pointwise Kullback-Leibler divergence."""
        is_own = np.isin(np.arange(self.counts.shape[0]), documents)
        own, usual = (
            is_own @ (self.counts > 0).astype(float) / len(documents),
            np.diff(self.counts.indptr) / len(is_own),
        )
        return self.distinct(np.argsort(-own * np.log(np.maximum(own / usual, 1)), kind="stable")[:100].tolist())

    def quotes(
        self, columns: Sequence[int], documents: np.ndarray, distance: np.ndarray, wanted: int
    ) -> list[Sentence]:
        """Return self-contained sentences of these documents that hold the terms, each from another document.

        Args:
            distance: For every document, its number of periods from the one that is to be shown.
        """
        corpus, sentences, terms = self._corpus, self._corpus.sentences, self._terms[list(columns)]
        rows, held = np.unique(np.concatenate([[], *map(self._index.sentences_with, terms)]), return_counts=True)
        rows = rows.astype(int)
        awkwardness = np.abs(sentences.length[rows] - CONTEXT_WORDS) + CONTEXT_WORDS
        score = held / awkwardness / (2 + distance[sentences.document[rows]])
        rows = rows[np.lexsort((-score, np.isin(rows, self._quoted)))]
        rows = rows[np.isin(sentences.document[rows], documents)]
        prose = sentences.is_prose[rows]
        rows = rows[prose if prose.any() else sentences.length[rows] > 1]
        _, firsts = np.unique(sentences.document[rows], return_index=True)
        few = rows[np.sort(firsts)[: wanted + SHORTLIST]].tolist() if wanted else []
        few.sort(key=lambda row: (row in self._quoted, -round(standalone(corpus.sentence_text(row)), 1)))
        self._quoted += few[:wanted]
        return [quote(corpus, row, 0.0, self._index.names(terms)) for row in few[:wanted]]


def _phrases(corpus: Corpus) -> list[Phrase]:
    rows = np.arange(len(corpus.sentences))
    if not len(rows):
        return []
    found = discover(corpus, rows[:: len(rows) // MOST_SENTENCES + 1], parts=True)
    return list(map(found.phrase, np.flatnonzero(np.bincount(found.counts.indices) >= LEAST_DOCUMENTS).tolist()))


def _tokens_of(corpus: Corpus, text: str) -> Phrase:
    """Return no tokens if the corpus lacks one of the words."""
    tokens = tuple(token for token in corpus.token_spans(text)[0].tolist() if token != BREAK)
    return tokens if min(tokens, default=0) >= 0 else ()
