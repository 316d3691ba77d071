"""How a result prints itself and fills a notebook cell."""

from dataclasses import dataclass, fields
from typing import Any, Self

from . import report
from .corpus.storage.local_paths import without_folders
from .report.escaping import plain
from .results import explanation

_MAY_NAME_PATHS = ("skipped", "notices", "settings")


class Displayed:
    @classmethod
    def _from_record(cls, record: Any, **more: Any) -> Self:
        """Copy a plain record. Every result passes here, so that no output names the user's folders."""
        values = {item.name: getattr(record, item.name) for item in fields(record)}
        groups = {group.name for group in values.get("groups", ())}
        values |= {name: without_folders(values[name], groups) for name in _MAY_NAME_PATHS if name in values}
        return cls(**values, **more)

    def render(self: Any, format: str = "text") -> str:
        """Return the result as "text", "json", "markdown" or "csv", or its table as "latex", as a command prints it."""
        return report.render(self, format)

    def __repr__(self) -> str:
        notices = [f"Note: {plain(notice)}" for notice in getattr(self, "notices", ())]
        return "\n".join([self.render().rstrip(), *notices])

    def _repr_html_(self: Any) -> str:
        return report.html_fragment(self)


@dataclass(frozen=True, repr=False)
class Explanation(Displayed, explanation.Explanation):
    """Why a sentence speaks for a group, word by word."""
