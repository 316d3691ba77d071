"""Which documents state each unit, and Figures 1 and 2 of Hennig et al."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...results.units import Units
from ..escaping import plot_label
from ..outlines.units import numbered_facts
from ..wording import count
from .style import BLUE, GREY, ORANGE, name_rows, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = (BLUE, ORANGE, "#009e73", GREY, "#cc79a7", "#e69f00")
_MOST_NAMES = 25


def units_across_documents(units: Units, top: int = 30, ax: "Axes | None" = None) -> "Axes":
    """Which documents state each of the first `top` shared facts, and in which sentence. Disputed ones come first."""
    facts = numbered_facts(units)
    shown = facts[:top]
    ax = prepare(ax, 1.8 + 0.3 * len(shown), 4.2 + 0.5 * len(units.documents))
    for row, unit in enumerate(shown):
        first_sentences = dict(sorted(unit.sentences, reverse=True))
        columns = sorted(first_sentences)
        colour, marker = (ORANGE, "s") if unit.differs else (BLUE, "o")
        ax.plot(columns, [row] * len(columns), color=colour, marker=marker, markersize=14, linewidth=1)
        for column, sentence in first_sentences.items():
            ax.text(column, row, str(sentence + 1), color="white", size=7.5, ha="center", va="center_baseline")
    name_rows(ax, [f"{number}. {unit.text or ', '.join(unit.words)}" for number, unit in enumerate(shown, 1)])
    names = [plot_label(name, 28) for name in units.names]
    ax.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.5, len(names) - 0.5)
    ax.grid(axis="x", color=GREY, alpha=0.25)
    disputed = any(unit.differs for unit in shown)
    ax.set_xlabel("numbers are sentences" + ("\nsquares: the documents disagree" if disputed else ""))
    title = count(len(facts), "fact")
    ax.set_title(title if len(shown) == len(facts) else f"{len(shown)} of {title}", loc="left")
    return ax


def topics_by_type(names: Sequence[str], types: Sequence[str], counts: np.ndarray, ax: "Axes | None" = None) -> "Axes":
    """Figure 1a: how many gold topics of each type each set of documents has. `counts` is sets x types."""
    ax = prepare(ax)
    for k, kind in enumerate(types):
        colour = _COLOURS[k % len(_COLOURS)]
        ax.bar(range(len(names)), counts[:, k], bottom=counts[:, :k].sum(1), color=colour, label=plot_label(kind))
    ax.set(ylabel="gold topics", ylim=(0, 1.2 * counts.sum(1).max()))
    ax.legend(frameon=False, ncols=4, loc="upper center", columnspacing=0.8, handlelength=1)
    _name_sets(ax, names)
    return ax


def f1_by_set(names: Sequence[str], f1: np.ndarray, ax: "Axes | None" = None) -> "Axes":
    """Figure 1b: each set's F1, averaged over matched topics and annotators."""
    ax = prepare(ax)
    ax.bar(range(len(names)), f1, color=BLUE)
    ax.axhline(f1.mean(), color=ORANGE, label=f"mean {f1.mean():.2f}")
    _score_axis(ax, "F1")
    _name_sets(ax, names)
    return ax


def scores_by_type(types: Sequence[str], scores: np.ndarray, ax: "Axes | None" = None) -> "Axes":
    """Figure 1c. `scores` is types x (precision, recall, F1)."""
    ax = prepare(ax)
    for k, measure in enumerate(("precision", "recall", "F1")):
        ax.bar(np.arange(len(types)) + 0.27 * (k - 1), scores[:, k], 0.27, color=_COLOURS[k], label=measure)
    ax.set_xticks(range(len(types)), [plot_label(kind) for kind in types])
    _score_axis(ax, "score")
    return ax


def topic_divergences(name: str, divergences: np.ndarray, ax: "Axes | None" = None) -> "Axes":
    """Figure 2: gold topics (rows) against found ones, with the matches along the diagonal."""
    ax = prepare(ax, 4.2, 5.0)
    image = ax.imshow(divergences, cmap="Blues_r", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="Jensen-Shannon divergence (bits)")
    ax.set(title=plot_label(name), xlabel="found topic", ylabel="gold topic")
    ax.locator_params(integer=True)
    return ax


def _score_axis(ax: "Axes", label: str) -> None:
    ax.set(ylabel=label, ylim=(0, 1.15), yticks=np.linspace(0, 1, 6))
    ax.legend(frameon=False, ncols=3, loc="upper center")


def _name_sets(ax: "Axes", names: Sequence[str]) -> None:
    if len(names) <= _MOST_NAMES:
        ax.set_xticks(range(len(names)), [plot_label(name, 14) for name in names], rotation=90)
    else:
        ax.set_xlabel("set of documents")
