"""What a corpus holds. `assembly` and `serialize` make it, and `Corpus` gives it its methods."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from ..documents import Skipped
from ..text import Analyzer
from .documents import Documents, take_rows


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
    heading: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))  # an index into `headings`, or -1

    def __post_init__(self) -> None:
        if not len(self.heading):
            object.__setattr__(self, "heading", np.full(len(self), -1, np.int32))

    def __len__(self) -> int:
        return len(self.document)

    def of_documents(self, rows: np.ndarray, documents: int) -> "Sentences":
        """Return the sentences of some of the `documents` documents, which are numbered afresh."""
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
            heading=self.heading[chosen],
        )


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """The fields of a `Corpus`."""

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
    headings: list[str] = field(default_factory=list)  # in lower case, without numbers: "experiments / datasets"
    # A label a document. It is the same for copies of one work, and in `families` also for texts that are alike.
    works: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    families: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))

    def __post_init__(self) -> None:
        for name in ("works", "families"):
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.arange(len(self.group_ids), dtype=np.int32))


def count_tokens(tokens: np.ndarray, offsets: np.ndarray, words: int) -> sparse.csr_array:
    """Return the rows x words counts, where row i owns tokens[offsets[i] : offsets[i + 1]]."""
    counted = np.flatnonzero((tokens >= 0) & (tokens < words))
    row_starts = counted.searchsorted(offsets).astype(np.int32 if len(counted) < 2**31 else np.int64)
    counts = sparse.csr_array((np.ones(len(counted), np.int32), tokens[counted], row_starts), (len(offsets) - 1, words))
    counts.sum_duplicates()
    return counts


def counts_from_parts(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a matrix that shares `data` and `indices`, whose rows are sorted and have no repeats."""
    narrow = indptr.astype(np.int32) if len(data) < 2**31 else indptr  # scipy would widen `indices` to match
    counts = sparse.csr_array((data, indices, narrow), shape)
    counts.has_canonical_format = True
    return counts
