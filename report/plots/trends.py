"""The curves of some trends on one pair of axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...results.trends import LISTS, Trend, Trends
from ..escaping import plot_label
from .style import COLOURS, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLES = ("-", "--", ":", "-.")
_MOST_TICKS = 10


def trend_curves(
    trends: Trends, words: str | Sequence[str] | None = None, top: int = 6, ax: "Axes | None" = None
) -> "Axes":
    """Draw the shares of `words`, or of the `top` of a named list. By default: the asked terms, or what moves most."""
    chosen, ax = _chosen(trends, words, top), prepare(ax, width=8.0)
    places = np.arange(len(trends.periods))
    for number, trend in enumerate(chosen):
        style, colour = divmod(number, len(COLOURS))
        percents = 100 * np.array(trend.shares)
        ax.plot(places, percents, _STYLES[style % 4], color=COLOURS[colour], marker="o", markersize=3)
    step = (len(places) - 1) // _MOST_TICKS + 1
    labels = [plot_label(label, 24) for label in trends.periods[::step]]
    slanted = sum(map(len, labels)) > 45
    ax.set_xticks(places[::step], labels, rotation=30 * slanted, ha="right" if slanted else "center")
    ax.set(xlabel=plot_label(str(trends.settings.get("by", ""))), ylabel="% of documents", ylim=(0, None))
    if chosen:
        names = [plot_label(trend.shown, 36) for trend in chosen]
        ax.legend(ax.lines[-len(chosen) :], names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    else:
        ax.set_title("Nothing is shown to change", loc="left")
    return ax


def _chosen(trends: Trends, words: str | Sequence[str] | None, top: int) -> list[Trend]:
    lists = {name: getattr(trends, name) for name in LISTS}
    if words is None:
        return trends.asked or [*trends.rising[: (top + 1) // 2], *trends.falling[: top // 2]] or trends.peaked[:top]
    if isinstance(words, str) and words in lists:
        return list(lists[words][:top])
    known = {trend.word.lower(): trend for listed in lists.values() for trend in listed}
    wanted = [words] if isinstance(words, str) else list(words)
    for word in wanted:
        if word.lower() not in known:
            raise ValueError(f"{word!r} is not a listed trend, nor one of {', '.join(lists)}; ask for it with terms=")
    return [known[word.lower()] for word in wanted]
