"""What a corpus holds, as plain data."""

from dataclasses import asdict
from typing import Any

import numpy as np

from .corpus import Corpus
from .errors import InputError
from .sources.fields import list_names
from .storage.local_paths import without_folders
from .text import clean
from .text.citations import without_back_matter

_COMMON_WORDS = 20


def overview(corpus: Corpus) -> dict[str, Any]:
    """Return the sizes, the commonest words, and all that was left out or is in doubt."""
    sentences, size = corpus.sentences, len(corpus.groups)
    sentence_groups = corpus.group_ids[sentences.document]
    columns = {
        "documents": np.bincount(corpus.group_ids, minlength=size),
        "sentences": np.bincount(sentence_groups, minlength=size),
        "quotable": np.bincount(sentence_groups[sentences.is_prose], minlength=size),
        "words": np.bincount(sentence_groups, sentences.length, minlength=size),
        "counted": np.bincount(corpus.group_ids, corpus.counts.sum(axis=1), minlength=size),
    }
    commonest = np.argsort(-corpus.counts.sum(axis=0), kind="stable")[:_COMMON_WORDS]
    return {
        "groups": [
            {"name": name, **{column: int(values[index]) for column, values in columns.items()}}
            for index, name in enumerate(corpus.groups)
        ],
        **{column: int(values.sum()) for column, values in columns.items()},
        "vocabulary": len(corpus.vocabulary),
        "commonest_words": [corpus.vocabulary[index] for index in commonest],
        "fields": corpus.documents.field_names(),
        "duplicates": [{"document": repeat, "of": first} for repeat, first in corpus.duplicates],
        "skipped": without_folders([asdict(item) for item in corpus.skipped], corpus.groups),
        "notices": without_folders(corpus.notices, corpus.groups),
        "settings": without_folders(corpus.settings, corpus.groups),
    }


def document_view(corpus: Corpus, name: str) -> dict[str, Any]:
    """Return one document's cleaned text and sentences."""
    index = _find_document(corpus, name)
    document, sentences = corpus.documents[index], corpus.sentences
    return {
        "id": document.id,
        "group": document.group,
        "title": document.title,
        "source": document.source,
        "metadata": document.metadata,
        "text": clean(without_back_matter(document.text)),
        "sentences": [
            {
                "text": corpus.sentence_text(i),
                "start": int(sentences.start[i]),
                "end": int(sentences.end[i]),
                "page": corpus.sentence_page(i),
                "printed_page": corpus.printed_page(i),
                "heading": corpus.headings[sentences.heading[i]] if sentences.heading[i] >= 0 else None,
                "quotable": bool(sentences.is_prose[i]),
            }
            for i in range(*sentences.document.searchsorted([index, index + 1]))
        ],
    }


def _find_document(corpus: Corpus, name: str) -> int:
    """Find a document by its id, else its position from 1, else a part of its id, title or path."""
    labels = [corpus.documents.description(index)[:3] for index in range(len(corpus.documents))]
    path = without_folders(name, corpus.groups)
    found = [index for index, (document, _, source) in enumerate(labels) if name == document or path == source]
    if not found and name.isdecimal() and 1 <= int(name) <= len(labels):
        return int(name) - 1
    for part in range(3):
        found = found or [index for index, label in enumerate(labels) if name.lower() in (label[part] or "").lower()]
    if len(found) == 1:
        return found[0]
    if found:
        choices = list_names(f"{index + 1}: {labels[index][0]}" for index in found[:10])
        raise InputError(f"{len(found):,} documents match {name!r}; give one's id or number: {choices}")
    for item in corpus.skipped:
        if name in item.source:
            raise InputError(f"{item.source} was skipped: {item.reason}")
    raise InputError(f"no document matches {name!r}; the first ids are {list_names(label[0] for label in labels[:5])}")
