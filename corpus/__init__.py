"""From files to documents, sentences, a vocabulary and sparse counts.

`read` leads through the folders in order: `sources` finds files and groups, `formats` turns each file into documents,
`text` splits them into sentences and words, `assembly` builds the `Corpus`, and `storage` saves and maps it.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .documents import Document, Skipped
from .errors import InputError

if TYPE_CHECKING:
    from ._read import prepare, read, read_document, stream_documents
    from .corpus import BREAK, Corpus, Sentences

# Worker processes import this package, and most of them need neither numpy nor scipy.
_LAZY = {
    **dict.fromkeys(["BREAK", "Corpus", "Sentences"], ".corpus"),
    **dict.fromkeys(["prepare", "read", "read_document", "stream_documents"], "._read"),
}
__all__ = [
    "BREAK", "Corpus", "Document", "InputError", "Sentences", "Skipped",
    "prepare", "read", "read_document", "stream_documents",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name], __name__), name)
