"""How a plain record prints itself and fills a notebook cell."""

from dataclasses import dataclass, fields
from typing import Any, Self

from . import report
from .report.escaping import plain
from .results import explanation


class Displayed:
    @classmethod
    def _from_record(cls, record: Any, **more: Any) -> Self:
        return cls(**{item.name: getattr(record, item.name) for item in fields(record)}, **more)

    def render(self: Any, format: str = "text") -> str:
        """The result as "text", "json", "markdown" or "csv", or its table as "latex": what the command line prints."""
        return report.render(self, format)

    def __repr__(self) -> str:
        notices = [f"Note: {plain(notice)}" for notice in getattr(self, "notices", ())]
        return "\n".join([self.render().rstrip(), *notices])

    def _repr_html_(self: Any) -> str:
        return report.html_fragment(self)


@dataclass(frozen=True, repr=False)
class Explanation(Displayed, explanation.Explanation):
    """Why a sentence speaks for a group, word by word."""
