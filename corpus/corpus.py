"""Grouped documents with their sentences, vocabulary and sparse counts."""

import bisect
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .assembly.vocabulary import WordIndex
from .documents import Skipped
from .errors import InputError
from .storage.documents import Documents, take_rows
from .text import Analyzer, quote
from .text.batch import BREAK, token_spans

__all__ = ["BREAK", "Corpus", "Sentences"]


@dataclass(frozen=True, eq=False)
class Sentences:
    """Every sentence of a corpus, in document order, as flat arrays."""

    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    is_prose: np.ndarray  # well formed: no heading, fragment, table row or formula
    token_offsets: np.ndarray  # sentence i owns tokens[token_offsets[i] : token_offsets[i + 1]]
    tokens: np.ndarray  # BREAK, or an index into vocabulary + other_words
    length: np.ndarray  # words by white space; two Chinese or Japanese characters count as one more

    def __len__(self) -> int:
        return len(self.document)

    def of_documents(self, rows: np.ndarray, documents: int) -> "Sentences":
        """The sentences of some of the `documents` documents, which are numbered afresh."""
        firsts = self.document.searchsorted(np.arange(documents + 1, dtype=self.document.dtype))
        sizes = firsts[rows + 1] - firsts[rows]
        chosen = np.repeat(firsts[rows] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return Sentences(
            document=np.repeat(np.arange(len(rows), dtype=np.int32), sizes),
            start=self.start[chosen],
            end=self.end[chosen],
            is_prose=self.is_prose[chosen],
            token_offsets=np.append(0, np.cumsum(self.token_offsets[chosen + 1] - self.token_offsets[chosen])),
            tokens=take_rows(self.tokens, self.token_offsets[firsts], rows)[0],
            length=self.length[chosen],
        )


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents in groups. Column v of `counts` is the stem that people see as `vocabulary[v]`."""

    counts: sparse.csr_array  # documents x vocabulary, sorted indices
    group_ids: np.ndarray  # each document's index into `groups`
    groups: list[str]
    vocabulary: list[str]
    other_words: list[str]  # stop words, numbers, cited names and pruned words: in the sentences, not in `counts`
    documents: Documents
    sentences: Sentences
    skipped: list[Skipped] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    analyzer: Analyzer = field(default_factory=Analyzer)
    duplicates: list[tuple[str, str]] = field(default_factory=list)  # (the repeat's id, the first one's id)

    @classmethod
    def from_counts(
        cls,
        matrix: Any,
        groups: Iterable[Any],
        vocabulary: Iterable[str] | None = None,
        metadata: Mapping[str, Sequence[Any]] | None = None,
    ) -> "Corpus":
        """A corpus from a documents x words matrix, as it is: nothing is pruned, and there are no sentences.

        `groups` has a label a document, and `metadata` maps a field's name to a value a document.

        >>> Corpus.from_counts([[2, 0], [1, 3]], groups=["a", "b"], vocabulary=["cat", "dog"])
        <Corpus: 2 documents in 2 groups, 2 words, 0 sentences>
        """
        from .counts import corpus_from_counts

        return corpus_from_counts(matrix, groups, vocabulary, metadata)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> "Corpus":
        """The corpus that `to_arrays` gave these for. The arrays are not copied."""
        from .storage.serialize import from_arrays

        return from_arrays(arrays, header)

    def to_arrays(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The whole corpus as numeric arrays and a header that JSON can hold."""
        from .storage.serialize import to_arrays

        return to_arrays(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which `read` maps back into memory."""
        from .storage.arrayfile import write_arrays

        write_arrays(path, *self.to_arrays())

    def __repr__(self) -> str:
        return (
            f"<Corpus: {len(self.documents):,} documents in {len(self.groups):,} groups, "
            f"{len(self.vocabulary):,} words, {len(self.sentences):,} sentences>"
        )

    def sentence_text(self, index: int) -> str:
        """Sentence `index` on one line, with hyphenation and ligatures mended."""
        text = self.documents.text(int(self.sentences.document[index]))
        return quote(text, int(self.sentences.start[index]), int(self.sentences.end[index]))

    def sentence_page(self, index: int) -> int | None:
        """The page, from 1, on which the sentence starts; None if its document has no pages."""
        page_starts = self.documents.description(int(self.sentences.document[index]))[-1]
        return max(1, bisect.bisect_right(page_starts, self.sentences.start[index])) if page_starts else None

    def sentence_counts(self) -> sparse.csr_array:
        """Sentences x vocabulary."""
        return count_tokens(self.sentences.tokens, self.sentences.token_offsets, len(self.vocabulary))

    def subset(self, document_indices: Sequence[int] | np.ndarray) -> "Corpus":
        """These documents, in this order, with the same vocabulary and groups. A mask of booleans will do too."""
        indices = np.asarray(document_indices)
        rows = np.arange(len(self.documents))[indices if indices.size else slice(0)]
        return replace(
            self,
            counts=self.counts[rows],
            group_ids=self.group_ids[rows],
            documents=self.documents.subset(rows),
            sentences=self.sentences.of_documents(rows, len(self.documents)),
        )

    def encode(self, source: Any, **options: Any) -> "Corpus":
        """New documents with this corpus's vocabulary and text handling, none dropped.

        `source` is a text, a list of texts, or anything that `read` takes. Fields, ranges and keywords are those that
        this corpus was read with, unless others are given. A document in none of its groups has the group id -1.
        """
        from ._read import encode

        return encode(self, source, options)

    def group_index(self, name: str) -> int:
        """Where the group of this name stands in `groups`."""
        if name not in self.groups:
            shown = ", ".join(map(repr, self.groups[:12])) + (", ..." if len(self.groups) > 12 else "")
            raise InputError(f"no group is named {name!r}; the groups are {shown}")
        return self.groups.index(name)

    def word_ids(self, text: str) -> np.ndarray:
        """The vocabulary index of each word of `text` that has one, in order."""
        ids = self._index.ids(self.analyzer.tokens(text))
        return ids[(ids >= 0) & (ids < len(self.vocabulary))]

    def token_spans(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The tokens of one sentence, as in `sentences.tokens`, with their starts and ends. Unknown words are -2."""
        words, tokens, starts, ends = token_spans(text, self.analyzer)
        return self._index.table(words)[tokens], starts, ends

    def metadata_column(self, name: str) -> list[str | None]:
        """One field of every document, None where a document lacks it."""
        from .sources.fields import field_key

        for key in dict.fromkeys([name, field_key(name)]):
            column = self.documents.column(key)
            if not column or any(value is not None for value in column):
                return column
        known = ", ".join(self.documents.field_names()) or "none"
        raise InputError(f"no document has the field {name!r}; the fields are: {known}")

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.vocabulary, self.other_words, self.analyzer)


def count_tokens(tokens: np.ndarray, offsets: np.ndarray, words: int) -> sparse.csr_array:
    """Rows x words, where row i owns tokens[offsets[i] : offsets[i + 1]]."""
    counted = np.flatnonzero((tokens >= 0) & (tokens < words))
    row_starts = counted.searchsorted(offsets).astype(np.int32 if len(counted) < 2**31 else np.int64)
    counts = sparse.csr_array((np.ones(len(counted), np.int32), tokens[counted], row_starts), (len(offsets) - 1, words))
    counts.sum_duplicates()
    return counts
