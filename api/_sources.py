"""From whatever a user passes as a source to a corpus, or to the path of a saved fit."""

import os
from pathlib import Path
from typing import Any

from ._fit.storage import KIND
from .corpus import Corpus, read
from .corpus.storage.arrayfile import is_array_file, read_header
from .corpus.ungrouped import read_optional_groups


def saved_file(source: Any) -> Path | None:
    """The path, if `source` is one file that differentia saved: a fit or a prepared corpus."""
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    return Path(source) if isinstance(source, str | os.PathLike) and is_array_file(source) else None


def saved_fit(source: Any) -> Path | None:
    path = saved_file(source)
    return path if path and read_header(path).get("kind") == KIND else None


def as_corpus(
    source: Any, *, on_disk: bool, keep_missing: bool = False, preset: str | None = None, **options: Any
) -> Corpus:
    """Read `source` unless it is a corpus already. A source without groups gives a corpus of one group.

    Args:
        on_disk: Stream it to temporary files, and map those.
        keep_missing: Keep the documents whose group is missing, with the group id -1.
    """
    if isinstance(source, Corpus):
        return read(source, **options) if options else source  # `read` refuses options that would change it
    return read_optional_groups(source, keep_missing, on_disk, preset=preset, **options)
