"""What the plots share: colours that survive colour blindness, bare axes, and labels that do not collide."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..escaping import plot_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#8c8c8c"
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "black", GREY)  # Okabe and Ito's
LABEL_POINTS = 8.5


def prepare(ax: "Axes | None", height: float = 4.2, width: float = 7.0) -> "Axes":
    """The given axes, or new ones of this size in inches. Matplotlib's global settings are left alone."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(min(width, 40), min(height, 60)), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def name_rows(ax: "Axes", names: Sequence[str], limit: int = 40) -> None:
    """One row for each name, the first on top."""
    ax.set_yticks(range(len(names)), [plot_label(name, limit) for name in names])
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def plain_log_ticks(axis: "Axis", suffix: str = "") -> None:
    """Label a log axis 0.1, 1, 10 rather than in powers, with 2 and 5 too where the range is short."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}{suffix}"))


def label_points(ax: "Axes", x: np.ndarray, y: np.ndarray, names: Sequence[str]) -> None:
    """Name the points in order, leaving out those for which there is no room. Call it once the limits are set."""
    ax.autoscale_view()
    to_points = 72 / ax.figure.dpi
    places = ax.transData.transform(np.column_stack([x, y])) * to_points
    left, right = ax.bbox.intervalx * to_points
    taken = [(px - 2, py - 2, px + 2, py + 2) for px, py in places]
    for (px, py), point, name in zip(places, zip(x, y, strict=True), map(plot_label, names), strict=True):
        width, height = 0.56 * LABEL_POINTS * len(name), LABEL_POINTS
        for dx, dy in ((4, -height / 2), (-4 - width, -height / 2), (-width / 2, 4), (-width / 2, -4 - height)):
            x0, y0, x1, y1 = box = (px + dx, py + dy, px + dx + width, py + dy + height)
            if left < x0 and x1 < right and all(a > x1 or c < x0 or b > y1 or d < y0 for a, b, c, d in taken):
                taken.append(box)
                centre = dx + width / 2, dy + height / 2
                ax.annotate(name, point, centre, textcoords="offset points", ha="center", va="center", size=height)
                break
