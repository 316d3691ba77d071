"""Which documents state each unit, and Figures 1 and 2 of Hennig et al."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...results.units import Units
from ..escaping import plot_label
from ..outlines.units import numbered_facts
from ..wording import count
from .style import BLUE, COLOURS, GREY, ORANGE, name_rows, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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


def score_figure(
    names: Sequence[str], counts: np.ndarray, f1: np.ndarray, by_type: Mapping[str, np.ndarray]
) -> "Figure":
    """Draw Figure 1 of Hennig et al.

    Args:
        names: Those of the sets of documents.
        counts: Sets x types, the number of gold topics.
        f1: Each set's F1.
        by_type: Each type's precision, recall and F1.
    """
    from matplotlib.figure import Figure

    figure, types = Figure((14, 4.4), layout="constrained"), list(map(plot_label, by_type))
    topics, sets, scores = map(prepare, figure.subplots(1, 3))
    for ax in topics, scores:
        ax.set_prop_cycle(color=COLOURS)
    for k, kind in enumerate(types):
        topics.bar(range(len(names)), counts[:, k], bottom=counts[:, :k].sum(1), label=kind)
    topics.set(title="(a) Gold topics", xlabel="set of documents", ylim=(0, 1.2 * counts.sum(1).max()))
    sets.bar(range(len(names)), f1, color=BLUE)
    sets.axhline(f1.mean(), color=ORANGE, label=f"mean {f1.mean():.2f}")
    sets.set(title="(b) F1", xlabel="set of documents", ylim=(0, 1.15))
    for k, measure in enumerate(("precision", "recall", "F1")):
        scores.bar(np.arange(len(types)) + 0.27 * (k - 1), [own[k] for own in by_type.values()], 0.27, label=measure)
    scores.set(title="(c) By type", xticks=range(len(types)), xticklabels=types, ylim=(0, 1.15))
    for ax in figure.axes:
        ax.legend(frameon=False, ncols=4, loc="upper center", columnspacing=0.8, handlelength=1)
    for ax in (topics, sets) if len(names) <= _MOST_NAMES else ():
        ax.set_xticks(range(len(names)), [plot_label(name, 14) for name in names], rotation=90)
    return figure


def divergence_figure(names: Sequence[str], divergences: Sequence[np.ndarray]) -> "Figure":
    """Draw Figure 2 of Hennig et al. for the first three sets, from their gold x found topics' divergences."""
    from matplotlib.figure import Figure

    figure = Figure((4.7 * len(names[:3]), 4), layout="constrained")
    for name, table, ax in zip(names, divergences, figure.subplots(1, len(names[:3]), squeeze=False)[0], strict=False):
        image = ax.imshow(table, cmap="Blues_r", vmin=0, vmax=1, aspect="auto")
        figure.colorbar(image, ax=ax, label="Jensen-Shannon divergence (bits)")
        ax.set(title=plot_label(name), xlabel="found topic", ylabel="gold topic")
        ax.locator_params(integer=True)
    return figure
