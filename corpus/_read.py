"""The ways in: read a source into a corpus, prepare it on disk, or go through its documents."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from .assembly.assemble import build
from .corpus import Corpus, prepared
from .documents import Document, Skipped
from .errors import InputError
from .keywords import takes
from .options import ReadOptions
from .sources.stream import Sources
from .storage import serialize
from .storage.outputs import check_output
from .storage.spool import Spool
from .text.languages import language_code


@takes(ReadOptions)
def read(source: Any, **options: Any) -> Corpus:
    """Read grouped documents.

    >>> read({"cats": ["Cats purr and sleep.", "A cat hunts."], "dogs": ["Dogs bark at cats."]}).vocabulary
    ['bark', 'cats', 'dogs', 'hunts', 'purr', 'sleep']

    Args:
        source: A folder whose subfolders are the groups; a table with a group column; a list of paths or of
            "NAME=PATH"; a mapping from a group's name to a path or a list of texts; a DataFrame; a list of records;
            or a prepared corpus, which is memory-mapped.
        **options

    Raises:
        InputError: The source cannot be read, or does not give two groups with a usable document each.
    """
    return _read(source, options, Spool())


def survey(source: Any, **options: Any) -> Corpus:
    """As `read`, but too few groups or an empty one is a notice: `inspect` shows what there is."""
    return _read(source, options, Spool(), strict=False)


def prepare(source: Any, path: str | os.PathLike[str], **options: Any) -> Corpus:
    """As `read`, but streamed to the file `path`, from which the result is memory-mapped."""
    target = check_output(path, "corpus")
    with contextlib.closing(Spool(target)) as spool:
        _read(source, options, spool).save(target)
    return Corpus(**vars(serialize.load(target)))


def stream_documents(source: Any, skipped: list[Skipped] | None = None, **options: Any) -> Iterator[Document]:
    """Yield the documents of a source that have text. They need no groups. The rest go to `skipped`."""
    if (corpus := prepared(source)) is not None:
        yield from corpus.documents
        return
    for item in Sources(source, ReadOptions.of(options), needs_groups=False):
        if isinstance(item, Document) and item.text.strip():
            yield item
        elif skipped is not None:
            skipped.append(item if isinstance(item, Skipped) else Skipped(item.source or item.id, "no text"))


def read_document(path: str | os.PathLike[str], **options: Any) -> Document:
    """Read the one document in a file."""
    skipped: list[Skipped] = []
    documents = stream_documents(Path(path), skipped, **options)
    first = next(documents, None)
    if first is None:
        raise InputError(f"{path}: {skipped[0].reason if skipped else 'no text'}")
    if next(documents, None) is not None:
        raise InputError(f"{path}: holds several documents, where one was expected")
    return first


def _read(source: Any, given: Mapping[str, Any], spool: Spool, strict: bool = True) -> Corpus:
    options = ReadOptions.of(given)
    if (corpus := prepared(source)) is not None:
        return _unchanged(corpus, given)
    return Corpus(**vars(build(Sources(source, options, needs_groups=True, strict=strict), options, spool, strict)))


def _unchanged(corpus: Corpus, given: Mapping[str, Any]) -> Corpus:
    """Return a prepared corpus, after checking that the options would not change it."""
    for option, value in given.items():
        if option == "language" and value is not None and language_code(value) == corpus.analyzer.language:
            continue
        if value is None or value is False or option == "processes" or corpus.settings.get(option) == value:
            continue
        if option == "tokenizer" and corpus.analyzer.tokenizer is not None:  # functions are not saved
            corpus = replace(corpus, analyzer=corpus.analyzer.with_tokenizer(value))
        else:
            raise InputError(f"the corpus is already prepared, so {option} cannot change; read the documents again")
    return corpus
