"""The terms that can have a trend: their counts, their written forms, and sentences that show them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ...corpus.concepts.variants import tokens_of
from ...corpus.corpus import Corpus
from ...corpus.text.repairs import clean_line
from ...corpus.text.tokens import has_inner_capital
from ...results.comparison import Sentence
from ..quotes import CONTEXT_WORDS, quote
from ..scope import Scope
from ..selection.standalone import standalone
from ..statistics import summing
from ..tokens import Phrase
from ..words.forms import written_uses
from ..words.index import TermIndex
from ..words.phrases import discover
from ..words.respelling import Respelling, is_spelling

LEAST_DOCUMENTS = 4  # that use a term
MOST_SENTENCES = 200_000  # in which phrases are sought
SAME = 0.6  # of a term's documents use a longer one, which then takes its place; half that if it is listed already
SHORTLIST = 12  # candidates that are read, beyond those wanted
LONGEST_WORD = 30  # letters, of the first of two words that an asked term is cut into


class TrendTerms:
    """The words and phrases that several documents use, and those that were asked for. Columns number them.

    Attributes:
        counts: Documents x columns.
        asked: The column of each text that was asked for, or None if no document has it.
    """

    def __init__(self, scope: Scope, asked: Sequence[str] = ()) -> None:
        self._corpus = corpus = scope.corpus
        wanted = [tokens for text in asked for tokens in _spellings(corpus, text)] if len(corpus.sentences) else []
        extra = [tokens for tokens in wanted if tokens[1:] or tokens[0] >= len(corpus.vocabulary)]
        self._index = index = TermIndex(scope, list(dict.fromkeys([*_phrases(corpus), *extra])))
        frequency = np.bincount(index.by_document.indices, minlength=len(index))
        named = [next((term for term in _meanings(index, text) if frequency[term]), None) for text in asked]
        is_kept = index.is_listed & (frequency >= LEAST_DOCUMENTS)
        is_kept[[term for term in named if term is not None]] = True
        self._terms = np.flatnonzero(is_kept)
        self.asked = [None if term is None else int(is_kept[:term].sum()) for term in named]
        self.counts = sparse.csc_array(self._index.by_document[:, self._terms])
        self._quoted: list[int] = []

    def __len__(self) -> int:
        return len(self._terms)

    def documents_with(self, column: int) -> np.ndarray:
        return self.counts.indices[self.counts.indptr[column] : self.counts.indptr[column + 1]]

    def owed_to_spelling(self, periods: np.ndarray) -> np.ndarray:
        """Mark the columns whose rates change with a concept's spelling, as that of "set" does with "data set".

        Args:
            periods: Each document's.
        """
        index, adding = self._index, summing(periods)
        counts, sizes = adding @ index.by_document, (adding @ self._corpus.counts.sum(1)).clip(1)
        tables = counts, *Respelling(index)(counts, adding @ index.scope.adding(None))
        written, *others = (table[:, self._terms].toarray() for table in tables)
        change = written / sizes[:, None] - written.sum(0) / sizes.sum()
        return is_spelling(*((change * table).sum(0) for table in (written, *others)))

    def written(self, column: int) -> str:
        """Return the term's name, with capitals if it has them. A long form comes with its abbreviation."""
        term = self._terms[column]
        (spelling,) = self._index.spellings([term])
        return spelling.written if spelling.is_name else self._index.name(term)

    def forms(self, columns: Sequence[int]) -> list[list[str]]:
        """Return each term's written forms, the commonest first. Of a large corpus, an even sample is read."""
        terms, corpus = self._terms[list(columns)], self._corpus
        uses = written_uses(corpus, [self._index.forms[term] for term in terms], self._index.by_term[:, terms])
        seen: list[dict[str, Counter[str]]] = [defaultdict(Counter) for _ in terms]
        for (place, written), count in Counter(use[1:] for use in uses).items():
            form = clean_line(written).replace("- ", "-").removesuffix("'s").removesuffix("’s")
            seen[place][form.lower()][form] += count
        words = corpus.vocabulary + corpus.other_words
        return [
            [cases.most_common(1)[0][0] for cases in sorted(own.values(), key=lambda cases: -cases.total())]
            or [" ".join(words[token] for token in phrase) for phrase in self._index.forms[term]]
            for own, term in zip(seen, terms, strict=True)
        ]

    def distinct(self, ranked: Sequence[int]) -> Iterator[int]:
        """Yield the columns in order, with one standing for all that share its words and much of its use."""
        words, given = {column: set(self._index.tokens[self._terms[column]]) for column in ranked}, list[int]()

        def share(column: int, other: int) -> float:
            return float(np.isin(self.documents_with(column), self.documents_with(other)).mean())

        for column in ranked:
            for other in ranked:
                if words[column] < words[other] and share(column, other) >= SAME:
                    column = other
            is_new = not any(words[column] & words[other] and share(column, other) >= SAME / 2 for other in given)
            if is_new and self._index.spellings([self._terms[column]])[0].is_whole:
                given.append(column)
                yield column

    def typical(self, documents: np.ndarray) -> Iterator[int]:
        """Yield the terms that these documents use most in excess of all, by pointwise Kullback-Leibler divergence."""
        is_own = np.isin(np.arange(self.counts.shape[0]), documents)
        own = is_own @ (self.counts > 0).astype(float) / len(documents)
        usual = np.diff(self.counts.indptr) / len(is_own)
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


def _spellings(corpus: Corpus, text: str) -> list[Phrase]:
    """Return the text's tokens, and then those of the one or two counted words that have the same letters."""
    letters = "".join(corpus.analyzer.split(text))
    tokens, *others = tokens_of(
        corpus, [text, *(f"{letters[:n]} {letters[n:]}" for n in range(min(len(letters), LONGEST_WORD)))]
    )
    others = [own for own in others if own and max(own) < len(corpus.vocabulary) and len(own) != len(tokens)]
    return [own for own in (tokens, *others) if own and min(own) >= 0]


def _meanings(index: TermIndex, text: str) -> Iterator[int]:
    """Yield the terms that a text may mean, the likeliest first. No document need spell it as the text does."""
    for tokens in _spellings(index.corpus, text):
        if has_inner_capital(text):
            yield from index.abbreviated_as(tokens)
        if tokens in index.term_of:
            yield index.term_of[tokens]


def _phrases(corpus: Corpus) -> list[Phrase]:
    rows = np.arange(len(corpus.sentences))
    if not len(rows):
        return []
    found = discover(corpus, rows[:: len(rows) // MOST_SENTENCES + 1], parts=True)
    return list(map(found.phrase, np.flatnonzero(np.bincount(found.counts.indices) >= LEAST_DOCUMENTS).tolist()))
