"""Results as users get them: the plain records, able to print themselves, fill a notebook cell and write a report."""

from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from . import report
from .report.escaping import plain
from .results import comparison, explanation, units

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._fit.model import Fit


class _Displayed:
    @classmethod
    def _from_record(cls, record: Any, **more: Any) -> Self:
        return cls(**{item.name: getattr(record, item.name) for item in fields(record)}, **more)

    def render(self: Any, format: str = "text") -> str:
        """The result as "text", "json", "markdown" or "csv": what the command line prints."""
        return report.render(self, format)

    def __repr__(self) -> str:
        notices = [f"Note: {plain(notice)}" for notice in getattr(self, "notices", ())]
        return "\n".join([self.render().rstrip(), *notices])

    def _repr_html_(self: Any) -> str:
        return report.html_fragment(self)


@dataclass(frozen=True, repr=False)
class Comparison(_Displayed, comparison.Comparison):
    """How groups differ: `groups`, `common`, `separation`, and the `fit` behind them (None for a baseline method)."""

    fit: "Fit | None" = field(default=None, compare=False)

    def save_report(self, path: str | PathLike[str]) -> None:
        """Write one self-contained HTML page."""
        page = report.html_page(self, self.fit.posterior if self.fit else None)
        Path(path).expanduser().write_text(page, encoding="utf-8")

    def plot(self, group: str, *, words: int = 15, ax: "Axes | None" = None) -> "Axes":
        """A group's distinctive words with their 90% intervals."""
        from .report import plots

        return plots.word_differences(self, group, words=words, ax=ax)


@dataclass(frozen=True, repr=False)
class Units(_Displayed, units.Units):
    """The facts that documents share, and those that only one of them states."""

    def save_report(self, path: str | PathLike[str]) -> None:
        """Write one self-contained HTML page."""
        Path(path).expanduser().write_text(report.html_page(self), encoding="utf-8")

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Which documents state each unit."""
        from .report import plots

        return plots.units_across_documents(self, ax=ax)


@dataclass(frozen=True, repr=False)
class Explanation(_Displayed, explanation.Explanation):
    """Why a sentence speaks for a group, word by word."""
