"""The ways in: read a source into a corpus, prepare it on disk, or go through its documents."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .assembly.assemble import build
from .corpus import Corpus, prepared
from .documents import Document, Skipped
from .errors import InputError, suggesting_options
from .options import Groups, Keywords, Ranges, ReadOptions, Words
from .sources.stream import Sources
from .storage import serialize
from .storage.arrayfile import is_array_file
from .storage.outputs import naming, remove
from .storage.spool import Spool
from .text.languages import language_code
from .text.tokens import Tokenizer


@suggesting_options
def read(
    source: Any,
    *,
    preset: str | None = None,
    language: str | None = None,
    stemmer: str | None = None,
    stop_words: Words | None = None,
    extra_stop_words: Words | None = None,
    tokenizer: Tokenizer | None = None,
    min_count: int | None = None,
    min_documents: int | None = None,
    text_field: str | None = None,
    group_field: str | None = None,
    ranges: Ranges | None = None,
    keywords: Keywords | None = None,
    keyword_fields: str | Sequence[str] | None = None,
    groups: Groups | None = None,
    year_from_name: bool | None = None,
    keep_duplicates: bool | None = None,
    keep_boilerplate: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    processes: int | None = None,
) -> Corpus:
    """Read grouped documents.

    >>> read({"cats": ["Cats purr and sleep.", "A cat hunts."], "dogs": ["Dogs bark at cats."]}).vocabulary
    ['bark', 'cats', 'dogs', 'hunts', 'purr', 'sleep']

    Args:
        source: A folder whose subfolders are the groups; a table with a group column; a list of paths or of
            "NAME=PATH"; a mapping from a group's name to a path or a list of texts; a DataFrame; a list of records;
            or a prepared corpus, which is memory-mapped.
        preset: "paper" for Porter's stemmer and at least 5 occurrences, as in He, Li and Zhuge (2016).
        language: A name or two-letter code, which sets the stop words and the stemmer. The default is English.
        stemmer: "snowball" (the default), "porter" or "none".
        stop_words: Words, or a file of them, in place of the language's.
        extra_stop_words: Words, or a file of them, beside the language's.
        tokenizer: A function from a sentence to its words.
        min_count: Prune words that occur less often. The default grows with the corpus, from 1 to 5.
        min_documents: Prune words that fewer documents use. The default is 1, or 2 in a larger corpus.
        text_field: The field that holds a record's text. The default is "text", or else the abstract.
        group_field: The field that holds its group.
        ranges: Groups as ranges of that field, or else of the year: ["..2009", "2010-2019", "2020-"].
        keywords: Groups as keyword filters: {"opinions": "sentiment, opinion", "summaries": "summar"}.
        keyword_fields: Where keywords are sought. The default is ["title", "text"].
        groups: The groups to keep, as ["a", "b"], or new names for them: {"life": ["Bio", "Med"], "matter": "Physics"}.
        year_from_name: Take a document's year from the name of its file, or else of its folder.
        keep_duplicates: Count a document each time that it, or a near-copy of it, occurs in a group.
        keep_boilerplate: Count and quote text that recurs across documents, such as a publisher's lines.
        encoding: That of text files without a byte order mark. The default is UTF-8, or else cp1252.
        sheet: The worksheet of an xlsx file.
        processes: How many processes analyse a large input. The default is one a core.

    Raises:
        InputError: The source cannot be read, or does not give two groups with a usable document each.
    """
    options = {name: value for name, value in locals().items() if name != "source"}
    return _read(source, options, Spool())


def survey(source: Any, **options: Any) -> Corpus:
    """As `read`, but too few groups or an empty one is a notice: `inspect` shows what there is."""
    return _read(source, options, Spool(), strict=False)


def prepare(source: Any, path: str | os.PathLike[str], **options: Any) -> Corpus:
    """As `read`, but streamed to the file `path`, from which the result is memory-mapped."""
    target = Path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"{path}: cannot write there: " + ("it is a folder" if target.is_dir() else "no such folder"))
    if target.is_file() and target.stat().st_size and not is_array_file(target):
        raise InputError(f"{path}: exists and is not a prepared corpus; choose another name, or remove it first")
    # Beside the result, because the system's temporary folder is often small or held in memory.
    with naming(path):
        folder = Path(tempfile.mkdtemp(prefix=".differentia-", dir=target.parent))
    try:
        _read(source, options, Spool(folder, target)).save(target)
    finally:
        remove(folder)
    return Corpus(**vars(serialize.load(target)))


def stream_documents(source: Any, skipped: list[Skipped] | None = None, **options: Any) -> Iterator[Document]:
    """The documents of a source that have text, one at a time. They need no groups. The rest go to `skipped`."""
    if (corpus := prepared(source)) is not None:
        yield from corpus.documents
        return
    for item in Sources(source, ReadOptions.of(options), needs_groups=False):
        if isinstance(item, Document) and item.text.strip():
            yield item
        elif skipped is not None:
            skipped.append(item if isinstance(item, Skipped) else Skipped(item.source or item.id, "no text"))


def read_document(path: str | os.PathLike[str], **options: Any) -> Document:
    """The one document in a file."""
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
    """A prepared corpus, if the options ask for nothing else."""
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
