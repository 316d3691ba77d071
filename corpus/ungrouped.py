"""A corpus for questions that need no groups."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .assembly.assemble import build
from .corpus import Corpus
from .documents import Document, Skipped
from .options import GROUPING_OPTIONS, ReadOptions
from .sources.groups import Choice, grouping
from .sources.stream import Item, Sources
from .storage.spool import Spool

EVERY = "all"


def read_ungrouped(source: Any, **given: Any) -> Corpus:
    """As `read`, but into one group. A document's own label, if it has one, becomes its field "group".

    The options that form groups only choose documents here.
    """
    options = ReadOptions.of(given)
    plain = ReadOptions.of(given | dict.fromkeys(GROUPING_OPTIONS))
    contents = build(_OneGroup(source, options), plain, Spool())
    return Corpus(**vars(replace(contents, settings=contents.settings | options.field_settings())))


class _OneGroup(Sources):
    def __init__(self, source: Any, options: ReadOptions) -> None:
        super().__init__(source, options, needs_groups=False)
        self.groups = []

    def with_groups(self) -> Iterator[tuple[Item, str | None]]:
        rule, named = grouping(self.options)
        for item, _ in super().with_groups():
            if isinstance(item, Document):
                label = rule(item) if named else item.group
                if isinstance(label, Skipped):
                    yield label, None
                    continue
                item = replace(item, group=EVERY, metadata={**({"group": label} if label else {}), **item.metadata})
            yield item, None
        if isinstance(rule, Choice):
            rule.check()
