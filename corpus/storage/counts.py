"""A corpus from a matrix of counts that the user already has."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..sources.fields import as_text
from ..text import Analyzer
from .contents import Contents, Sentences
from .documents import Documents


def corpus_from_counts(
    matrix: Any, groups: Iterable[Any], vocabulary: Iterable[str] | None, metadata: Mapping[str, Sequence[Any]] | None
) -> Contents:
    counts = _checked_counts(matrix)
    documents, size = counts.shape
    words = [f"word{index}" for index in range(size)] if vocabulary is None else _words(vocabulary)
    if len(words) != size:
        raise InputError(f"the matrix has {size:,} columns, but the vocabulary has {len(words):,} words")
    labels, group_ids = _coded(groups, "groups", documents)
    if None in labels:
        raise InputError(f"document {np.flatnonzero(group_ids == labels.index(None))[0]} has no group label")
    names = [str(label) for label in labels]
    arrays, columns = {"rows": np.arange(documents)}, {}
    for name, values in ({} if metadata is None else metadata).items():
        columns[str(name)], arrays[f"column.{name}"] = _coded(values, f"metadata[{name!r}]", documents)
    none = np.zeros(0, np.int32)
    return Contents(
        counts=counts,
        group_ids=group_ids,
        groups=names,
        vocabulary=words,
        other_words=[],
        documents=Documents(arrays, group_ids, names, columns),
        sentences=Sentences(none, none, none, np.zeros(0, bool), np.zeros(1, np.int64), none, none),
        analyzer=Analyzer(stemmer="none", stop_words=()),
    )


def _checked_counts(matrix: Any) -> sparse.csr_array:
    try:
        counts = sparse.csr_array(matrix if sparse.issparse(matrix) else np.asarray(matrix), copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"the counts must be a documents x words matrix of numbers: {error}") from None
    if counts.ndim != 2 or 0 in counts.shape:
        raise InputError(f"the counts must be a documents x words matrix, not one of shape {counts.shape}")
    values = counts.data
    wrong = ~((values >= 0) & (values < 2**31))
    if values.dtype.kind == "f":
        wrong |= values != np.floor(values)
    if wrong.any():
        first = wrong.argmax()
        raise InputError(
            f"counts must be whole numbers from 0 up, not weights such as tf-idf: row "
            f"{counts.indptr.searchsorted(first, 'right') - 1}, column {counts.indices[first]} is {values[first]}"
        )
    index_type = np.int32 if counts.nnz < 2**31 else np.int64
    parts = values.astype(np.int32), counts.indices.astype(index_type, copy=False), counts.indptr.astype(index_type)
    counts = sparse.csr_array(parts, counts.shape)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def _words(vocabulary: Iterable[str]) -> list[str]:
    if isinstance(vocabulary, Mapping):  # scikit-learn maps a word to its column, gensim a column to its word
        by_word = all(isinstance(key, str) for key in vocabulary)
        columns = vocabulary
        vocabulary = sorted(columns, key=columns.__getitem__) if by_word else [columns[i] for i in sorted(columns)]
    words = [str(word) for word in vocabulary]
    if len(set(words)) < len(words):
        raise InputError(f"the vocabulary has {Counter(words).most_common(1)[0][0]!r} more than once")
    return words


def _coded(values: Iterable[Any], name: str, documents: int) -> tuple[list[str | None], np.ndarray]:
    """Return the distinct values as text, in order of appearance or of number, and each document's index into them."""
    listed = values.tolist() if hasattr(values, "tolist") else list(values)
    listed = [as_text(value) if isinstance(value, list | np.ndarray) else value for value in listed]
    if len(listed) != documents:
        raise InputError(f"the matrix has {documents:,} rows, but {name} has {len(listed):,} values")
    distinct = list(dict.fromkeys(listed))
    if all(isinstance(value, int | np.integer) for value in distinct):
        distinct.sort()
    codes: dict[str | None, int] = {}
    code_of = {value: codes.setdefault(as_text(value) or None, len(codes)) for value in distinct}
    return list(codes), np.fromiter(map(code_of.__getitem__, listed), np.int32, documents)
