"""A corpus as arrays and a header, and back."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..documents import Skipped
from ..errors import InputError
from ..text import Analyzer
from .arrayfile import read_arrays
from .contents import Contents, Sentences, counts_from_parts
from .documents import Documents
from .local_paths import without_folders

FORMAT = 3  # format 2 has no works and families; format 1 also no headings and no checksums


def to_arrays(corpus: Contents) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    arrays = {
        **{name: getattr(corpus, name) for name in ("group_ids", "works", "families")},
        **{f"counts.{name}": getattr(corpus.counts, name) for name in ("data", "indices", "indptr")},
        **{f"sentences.{field.name}": getattr(corpus.sentences, field.name) for field in fields(Sentences)},
        **{f"documents.{name}": array for name, array in corpus.documents.arrays.items()},
    }
    header = {
        "kind": "corpus",
        "format": FORMAT,
        "groups": corpus.groups,
        "vocabulary": corpus.vocabulary,
        "other_words": corpus.other_words,
        "headings": corpus.headings,
        "columns": dict(corpus.documents.columns),
        "skipped": without_folders([[item.source, item.reason] for item in corpus.skipped], corpus.groups),
        "duplicates": [list(pair) for pair in corpus.duplicates],
        "notices": without_folders(corpus.notices, corpus.groups),
        "settings": without_folders(corpus.settings, corpus.groups),
        "analyzer": corpus.analyzer.to_dict(),
    }
    return arrays, header


def from_arrays(arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> Contents:
    version = header.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"the corpus was saved in format {version}, newer than format {FORMAT}, which this release reads; "
            "upgrade differentia"
        )

    def part(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    try:
        group_ids, groups, stored = arrays["group_ids"], list(header["groups"]), part("counts.")
        shape = len(group_ids), len(header["vocabulary"])
        corpus = Contents(
            counts=counts_from_parts(stored["data"], stored["indices"], stored["indptr"], shape),
            group_ids=group_ids,
            groups=groups,
            vocabulary=list(header["vocabulary"]),
            other_words=list(header["other_words"]),
            documents=Documents(part("documents."), group_ids, groups, header["columns"]),
            sentences=Sentences(**part("sentences.")),
            skipped=[Skipped(*item) for item in header["skipped"]],
            notices=list(header["notices"]),
            settings=dict(header["settings"]),
            analyzer=Analyzer.from_dict(header["analyzer"]),
            duplicates=[(repeat, first) for repeat, first in header["duplicates"]],
            headings=list(header.get("headings", [])),
        )
        works = arrays["works"] if header["format"] > 2 else _works_by_id(corpus)
        corpus = replace(corpus, works=works, families=arrays.get("families", works))
        _check(corpus)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"the saved corpus is damaged ({type(error).__name__}: {error})") from error
    return corpus


def load(path: str | os.PathLike[str]) -> Contents:
    """Memory-map a prepared corpus."""
    arrays, header = read_arrays(path, mmap=True)
    if header.get("kind") != "corpus":
        raise InputError(f"{path}: a saved {header.get('kind', 'file')}, not documents or a prepared corpus")
    try:
        return from_arrays(arrays, header)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _works_by_id(corpus: Contents) -> np.ndarray:
    """Return the works of a corpus in format 1 or 2, which names its copies only by their ids."""
    if not corpus.duplicates:
        return corpus.works
    first, numbers = dict(corpus.duplicates), dict[str, int]()
    ids, copied = corpus.documents.column("id"), set(first.values())
    names = [first.get(name or "", name) for name in ids]
    return np.array(
        [numbers.setdefault(name, row) if name in copied else row for row, name in enumerate(names)], np.int32
    )


def _check(corpus: Contents) -> None:
    """Compiled kernels index with these arrays unchecked, so a damaged file must not reach them."""
    counts, sentences = corpus.counts, corpus.sentences
    if counts.nnz and not 0 <= counts.indices.min() <= counts.indices.max() < len(corpus.vocabulary):
        raise ValueError("a count lies outside the vocabulary")
    if (np.diff(counts.indptr) < 0).any():
        raise ValueError("the rows of the counts are out of order")
    if ((corpus.group_ids < -1) | (corpus.group_ids >= len(corpus.groups))).any():
        raise ValueError("a document lies outside the groups")
    if not corpus.works.shape == corpus.families.shape == corpus.group_ids.shape:
        raise ValueError("the works do not match the documents")
    if len(sentences.token_offsets) != len(sentences) + 1 or sentences.token_offsets[-1] != len(sentences.tokens):
        raise ValueError("the sentences do not match their tokens")
