"""Read a source whose documents need not have groups."""

import contextlib
import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ._read import read
from .assembly.assemble import build
from .corpus import Corpus, prepared
from .documents import Document, Skipped
from .options import GROUPING_OPTIONS, ReadOptions
from .sources.groups import Choice, grouping
from .sources.plan import is_path, names_groups
from .sources.stream import Item, Sources
from .storage.spool import Spool

EVERY = "all"
_MISSING = "(no group)"


def read_ungrouped(source: Any, **given: Any) -> Corpus:
    """As `read`, but into one group. A document's own label, if it has one, becomes its field "group".

    The options that form groups only choose documents here.
    """
    options = ReadOptions.of(given)
    plain = ReadOptions.of(given | dict.fromkeys(GROUPING_OPTIONS))
    contents = build(_OneGroup(source, options), plain, Spool())
    return Corpus(**vars(replace(contents, settings=contents.settings | options.field_settings())))


def read_optional_groups(source: Any, keep_missing: bool = False, on_disk: bool = False, **given: Any) -> Corpus:
    """As `read`, but a source without groups gives a corpus of one group.

    With `keep_missing`, a document whose group is missing is not skipped, and has the group id -1. With `on_disk`,
    the corpus is memory-mapped from temporary files that have no names, and so go when the process ends.
    """
    if prepared(source) is not None:
        return read(source, **given)
    options = ReadOptions.of(given)
    is_chosen = any(getattr(options, name) is not None for name in ("ranges", "keywords", "groups"))
    sources = Sources(source, options, True) if is_chosen else _OptionalGroups(source, options, keep_missing)
    with contextlib.closing(Spool(Path(tempfile.gettempdir(), "corpus") if on_disk else None)) as spool:
        corpus = Corpus(**vars(build(sources, options, spool, needs_two=is_chosen)))
    if _MISSING not in corpus.groups:
        return corpus
    if len(corpus.groups) == 1:
        return corpus.regrouped([EVERY], corpus.group_ids)
    ids, missing = corpus.group_ids, corpus.groups.index(_MISSING)
    names = [name for name in corpus.groups if name != _MISSING]
    return corpus.regrouped(names, np.where(ids == missing, -1, ids - (ids > missing)))


class _OneGroup(Sources):
    def __init__(self, source: Any, options: ReadOptions) -> None:
        super().__init__(source, options, needs_groups=False)
        self.groups = []

    def with_groups(self) -> Iterator[tuple[Item, str | None]]:
        rule, named = grouping(self.options)
        for item, _ in super().with_groups():
            if isinstance(item, Document):
                labels = rule(item) if named else [item.group] if item.group else []
                if isinstance(labels, Skipped):
                    yield labels, None
                    continue
                own = {"group": "; ".join(labels)} if labels else {}
                item = replace(item, group=EVERY, metadata=own | item.metadata)
            yield item, None
        if isinstance(rule, Choice):
            rule.check()


class _OptionalGroups(Sources):
    def __init__(self, source: Any, options: ReadOptions, keep_missing: bool) -> None:
        super().__init__(source, options, needs_groups=not _is_text_list(source), strict=False)
        self._keep_missing = keep_missing

    def with_groups(self) -> Iterator[tuple[Item, str | None]]:
        items, held = super().with_groups(), []
        if not self._keep_missing:  # the first document that has a group shows that the others lack theirs
            for item, folder in items:
                held.append((item, folder))
                if isinstance(item, Document) and item.group:
                    yield from itertools.chain(held, items)
                    return
        for item, folder in itertools.chain(held, items):
            yield replace(item, group=_MISSING) if isinstance(item, Document) and not item.group else item, folder


def _is_text_list(source: Any) -> bool:
    """Return whether the source is a list of texts. Paths, also misspelt ones, have few spaces."""
    if not isinstance(source, list | tuple) or not all(isinstance(item, str) for item in source):
        return False
    is_file = [is_path(item) or names_groups(item) for item in source]  # a text may end in "= .", by chance
    return any(item.count(" ") > 3 for item in source) and 2 * sum(is_file) < len(source)
