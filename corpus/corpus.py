"""Grouped documents with their sentences, vocabulary and sparse counts."""

import bisect
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .assembly.assemble import build_like
from .assembly.vocabulary import WordIndex
from .errors import InputError
from .options import GROUPING_OPTIONS, ReadOptions
from .sources.aliases import field_key
from .sources.plan import is_path, names_groups
from .sources.stream import Sources
from .storage import serialize
from .storage.arrayfile import is_array_file, write_arrays
from .storage.contents import Contents, Sentences, count_tokens
from .storage.counts import corpus_from_counts
from .text import quote
from .text.batch import BREAK, token_spans

__all__ = ["BREAK", "Corpus", "Sentences"]


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Contents):
    """Documents in groups. Column v of `counts` is the stem that people see as `vocabulary[v]`."""

    @classmethod
    def from_counts(
        cls,
        matrix: Any,
        groups: Iterable[Any],
        vocabulary: Iterable[str] | None = None,
        metadata: Mapping[str, Sequence[Any]] | None = None,
    ) -> "Corpus":
        """Make a corpus from a documents x words matrix, as it is: nothing is pruned, and there are no sentences.

        `groups` has a label a document, and `metadata` maps a field's name to a value a document.

        >>> Corpus.from_counts([[2, 0], [1, 3]], groups=["a", "b"], vocabulary=["cat", "dog"])
        <Corpus: 2 documents in 2 groups, 2 words, 0 sentences>
        """
        return cls(**vars(corpus_from_counts(matrix, groups, vocabulary, metadata)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> "Corpus":
        """Rebuild a corpus from the result of `to_arrays`. The arrays are not copied."""
        return cls(**vars(serialize.from_arrays(arrays, header)))

    def to_arrays(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Return the whole corpus as numeric arrays and a header that JSON can hold."""
        return serialize.to_arrays(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which `read` maps back into memory."""
        write_arrays(path, *self.to_arrays())

    def __repr__(self) -> str:
        return (
            f"<Corpus: {len(self.documents):,} documents in {len(self.groups):,} groups, "
            f"{len(self.vocabulary):,} words, {len(self.sentences):,} sentences>"
        )

    def sentence_text(self, index: int) -> str:
        """Return sentence `index` on one line, with hyphenation and ligatures mended."""
        text = self.documents.text(int(self.sentences.document[index]))
        return quote(text, int(self.sentences.start[index]), int(self.sentences.end[index]))

    def sentence_page(self, index: int) -> int | None:
        """Return the page, from 1, on which the sentence starts; None if its document has no pages."""
        page_starts = self.documents.description(int(self.sentences.document[index]))[-1]
        return max(1, bisect.bisect_right(page_starts, self.sentences.start[index])) if page_starts else None

    def printed_page(self, index: int) -> str | None:
        """Return the number printed on the sentence's page, if the pages are not simply numbered from 1."""
        labels, page = self.documents.page_labels(int(self.sentences.document[index])), self.sentence_page(index)
        return labels[page - 1] or None if page and page <= len(labels) else None

    def sentence_counts(self) -> sparse.csr_array:
        """Return the sentences x vocabulary counts."""
        return count_tokens(self.sentences.tokens, self.sentences.token_offsets, len(self.vocabulary))

    def subset(self, document_indices: Sequence[int] | np.ndarray) -> "Corpus":
        """Return some documents, given by their positions or by a mask, with the same vocabulary and groups."""
        indices = np.asarray(document_indices)
        rows = np.arange(len(self.documents))[indices if indices.size else slice(0)]
        return replace(
            self,
            counts=self.counts[rows],
            group_ids=self.group_ids[rows],
            documents=self.documents.subset(rows),
            sentences=self.sentences.of_documents(rows, len(self.documents)),
            works=self.works[rows],
            families=self.families[rows],
        )

    def regrouped(self, names: Sequence[str], group_ids: Sequence[int] | np.ndarray) -> "Corpus":
        """Return the same documents in other groups. `group_ids` has an index into `names` for each, or -1."""
        ids, groups = np.asarray(group_ids, np.int32), list(names)
        if ids.shape != self.group_ids.shape or ((ids < -1) | (ids >= len(groups))).any():
            raise InputError(f"each document needs a group from -1 to {len(groups) - 1}")
        documents = replace(self.documents, group_ids=ids, groups=groups)
        return replace(self, group_ids=ids, groups=groups, documents=documents)

    def encode(self, source: Any, **options: Any) -> "Corpus":
        """Read new documents with this corpus's vocabulary and text handling, dropping none.

        `source` is a text, a list of texts, or anything that `read` takes. Fields, ranges and keywords are those that
        this corpus was read with, unless others are given. A document in none of its groups has the group id -1.
        """
        chosen, analyzer = {name: value for name, value in options.items() if value is not None}, self.analyzer
        if "tokenizer" in chosen:
            analyzer = analyzer.with_tokenizer(chosen["tokenizer"])
        if (ready := prepared(source)) is not None:
            if ready.vocabulary == self.vocabulary and ready.groups == self.groups:
                return ready
            if not len(ready.sentences):
                raise InputError("a corpus made from counts must have the same vocabulary and groups as the fitted one")
            source = ready.documents
        else:
            source = [source] if isinstance(source, str) and not is_path(source) else source
            regroups = names_groups(source) or chosen.keys() & GROUPING_OPTIONS
            inherited = ("text_field",) if regroups else ("text_field", *GROUPING_OPTIONS)
            chosen = {name: self.settings.get(name) for name in inherited} | {"language": analyzer.language} | chosen
        reading = ReadOptions.of(chosen)
        return Corpus(**vars(build_like(self, Sources(source, reading, needs_groups=False), analyzer, reading)))

    def group_index(self, name: str) -> int:
        """Return the position of the named group in `groups`."""
        if name not in self.groups:
            shown = ", ".join(map(repr, self.groups[:12])) + (", ..." if len(self.groups) > 12 else "")
            raise InputError(f"no group is named {name!r}; the groups are {shown}")
        return self.groups.index(name)

    def word_ids(self, text: str) -> np.ndarray:
        """Return the vocabulary index of each word of `text` that has one, in order."""
        ids = self._index.ids(self.analyzer.tokens(text))
        return ids[(ids >= 0) & (ids < len(self.vocabulary))]

    def token_spans(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a sentence's tokens, as in `sentences.tokens`, with their starts and ends. Unknown words are -2."""
        words, tokens, starts, ends = token_spans(text, self.analyzer)
        return self._index.table(words)[tokens], starts, ends

    def metadata_column(self, name: str) -> list[str | None]:
        """Return one field of every document, None where a document lacks it."""
        for key in dict.fromkeys([name, field_key(name)]):
            column = self.documents.column(key)
            if not column or any(value is not None for value in column):
                return column
        known = ", ".join(self.documents.field_names()) or "none"
        raise InputError(f"no document has the field {name!r}; the fields are: {known}")

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.vocabulary, self.other_words, self.analyzer)


def prepared(source: Any) -> Corpus | None:
    """Return the source as a corpus if it is one or the file of one, and else None."""
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    if isinstance(source, str | os.PathLike) and is_array_file(source):
        return Corpus(**vars(serialize.load(source)))
    return source if isinstance(source, Corpus) else None
