"""Some documents' text, read so that all the ways to write one concept have the same key."""

import numpy as np

from ..corpus import Corpus
from .expansion import expand_abbreviations
from .keys import Keys
from .stream import read_stream
from .tagging import TaggedStream
from .words import WordReader


class KeyedText:
    """The tagged tokens of a corpus, or of the documents that `has_document` marks, and their keys.

    Attributes:
        corpus: Those documents.
        documents: Their indices in the whole corpus.
        sentences: Those of their sentences.
    """

    def __init__(self, whole: Corpus, has_document: np.ndarray | None = None) -> None:
        has_document = np.ones(len(whole.documents), bool) if has_document is None else has_document
        self.documents, self.sentences = map(np.flatnonzero, (has_document, has_document[whole.sentences.document]))
        self.corpus = whole if has_document.all() else whole.subset(has_document)
        stream = read_stream(self.corpus)
        self.reader = WordReader(whole.analyzer, stream.written)
        self.tagged = TaggedStream(stream, [*map(self.reader, stream.written)])
        self.keys = Keys(self.tagged)
        self.expansions = expand_abbreviations(self.tagged, self.keys)
