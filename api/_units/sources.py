"""From what the user gives `find_units` to named lists of sentences."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus import Document, InputError, Skipped, stream_documents
from ..corpus.text import quote, split_sentences
from ..summarize.units.collection import join_fragments

_FILE_NAME = re.compile(r"[!-~]+\.[a-z][a-z\d]{1,4}|[!-~]*[/\\][!-~]*|.{1,200}\.(?:txt|md|pdf|docx|html?|tex|xml)")


class NamedText(NamedTuple):
    name: str
    sentences: list[str]


def read_texts(
    given: Any, kind: str, language: str, skipped: list[Skipped], options: dict[str, Any], most: float = math.inf
) -> list[NamedText]:
    """Return a text for each path, string or list of sentences, and for each file of a folder or record of a table.

    Only a folder's or table's parts are ever skipped, so that indices otherwise follow what was given. Reading stops
    with an error as soon as there are more than `most` sentences.
    """
    if isinstance(given, str | os.PathLike | Document):
        given = [given]
    if not isinstance(given, Iterable):
        raise TypeError(f"expected a list with an entry for each {kind}, not {type(given).__name__}")
    if hasattr(given, "columns"):
        raise TypeError("expected a list of texts, not a table; give one of its columns")
    texts: list[NamedText] = []
    sentences = 0
    for number, (key, item) in enumerate(given.items() if isinstance(given, Mapping) else zip(repeat(None), given), 1):
        name, before = f"{kind} {number}" if key is None else str(key), len(texts)
        is_path = isinstance(item, os.PathLike) or (isinstance(item, str) and _is_path(item))
        for text in _read_path(Path(item), language, skipped, options) if is_path else [_given(item, name, language)]:
            texts.append(text)
            if (sentences := sentences + len(text.sentences)) > most:
                raise InputError(
                    f"content units take at most {most:,} sentences, and with {text.name} there are {sentences:,}; "
                    "give fewer documents, or compare them part by part"
                )
        if is_path and len(texts) == before + 1 and (key is not None or Path(item).expanduser().is_file()):
            texts[-1] = texts[-1]._replace(name=str(item) if key is None else name)
    return _distinct_names(texts)


def _is_path(text: str) -> bool:
    """A mistyped file name must not pass for a text of one word."""
    return bool(_FILE_NAME.fullmatch(text)) or (bool(text) and os.path.exists(text))  # noqa: PTH110


def _read_path(path: Path, language: str, skipped: list[Skipped], options: dict[str, Any]) -> Iterator[NamedText]:
    if not (path := path.expanduser()).exists():
        raise InputError(f"{path}: no such file or folder")
    before, document = len(skipped), None
    for document in stream_documents(path, skipped, language=language, **options):
        yield NamedText(document.id, _split(document.text, language))
    if document is None:
        raise InputError(f"{path}: {skipped[before].reason if len(skipped) > before else 'no text'}")


def _given(item: Any, name: str, language: str) -> NamedText:
    if isinstance(item, str | Document):
        sentences = _split(item if isinstance(item, str) else item.text, language)
    elif isinstance(item, Iterable) and not isinstance(item, bytes | Mapping):
        sentences = list(item)
        if wrong := [sentence for sentence in sentences if not isinstance(sentence, str)]:
            raise TypeError(f"{name}: a sentence must be a string, not {type(wrong[0]).__name__}")
    else:
        raise TypeError(f"{name}: expected a path, a text or a list of sentences, not {type(item).__name__}")
    if not any(sentence.strip() for sentence in sentences):
        raise InputError(f"{name} has no text")
    return NamedText(item.id if isinstance(item, Document) else name, list(map(str, sentences)))


def _split(text: str, language: str) -> list[str]:
    return join_fragments([quote(text, start, end) for start, end in split_sentences(text, language)])


def _distinct_names(texts: list[NamedText]) -> list[NamedText]:
    """Name a file by the shortest end of its path that no other has, and number the names that still repeat."""
    paths = {text.name: Path(text.name).parts for text in texts if _is_path(text.name)}
    uses_of_end = Counter(parts[start:] for parts in paths.values() for start in range(len(parts)))
    shortest = {
        name: "/".join(next((parts[-n:] for n in range(1, len(parts)) if uses_of_end[parts[-n:]] == 1), parts))
        for name, parts in paths.items()
    }
    names = [shortest.get(text.name, text.name).lstrip("/") for text in texts]
    uses, seen = Counter(names), Counter[str]()
    distinct = []
    for name, text in zip(names, texts, strict=True):
        seen[name] += 1
        distinct.append(NamedText(name if uses[name] == 1 else f"{name} ({seen[name]})", text.sentences))
    return distinct
