"""A fit in a few lines: how the fitting went, and what each group's distribution favours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..results.posterior import Posterior
from . import wording
from .sections import Lines, Outline, OutlineBlock, Paragraph, Part, TextTable

SHOWN_GROUPS = 20


class Diagnostics(NamedTuple):
    """How the fitting went. `trace` is the objective as the points of an SVG line in a 100 x 100 box."""

    rows: list[tuple[str, str]]
    warnings: list[str]
    trace: str = ""
    trace_caption: str = ""


def diagnose(posterior: Posterior) -> Diagnostics:
    """Return the convergence, the dead and twin topics, and the share of words that went to shared topics."""
    history = np.asarray(posterior.history, dtype=float)
    ending = "converged" if posterior.converged else "stopped"
    rows = [("inference", f"{posterior.inference}, {ending} after {wording.count(len(history), 'step')}")]
    warnings = [] if posterior.converged else ["The fit stopped before it converged."]
    topics, shares = len(posterior.distributions.topic_words), posterior.distributions.shared_share
    if topics:
        dead, twins = len(posterior.dead_topics), len(posterior.twin_topics)
        spare = f", {dead} dead" * bool(dead) + f", {wording.count(twins, 'twin')}" * bool(twins)
        rows.append(("shared topics", f"{topics - dead - twins} in use{spare}" if spare else f"{topics}, all in use"))
    if topics and len(shares):
        low, middle, high = np.quantile(shares, [0.05, 0.5, 0.95])
        rows.append(("shared-topic words (λ)", f"median {middle:.2f}; {low:.2f} to {high:.2f} in 90% of documents"))
    if len(history) < 2:
        return Diagnostics(rows, warnings)
    steps = np.unique(np.linspace(0, len(history) - 1, 200).astype(int))
    heights = (history.max() - history[steps]) / (np.ptp(history) or 1.0)
    trace = " ".join(f"{100 * x:.1f},{100 * y:.1f}" for x, y in zip(steps / steps[-1], heights, strict=True))
    caption = f"By step: {posterior.objective}, {history[0]:,.6g} to {history[-1]:,.6g}"
    return Diagnostics(rows, warnings, trace, caption)


def fit_outline(
    posterior: Posterior, *, groups: Sequence[str], vocabulary: Sequence[str], group_sizes: Sequence[int], model: str
) -> Outline:
    """Return the first groups, each with words that are frequent in it and far above the background; then the sites."""
    learned, diagnostics, rows = posterior.distributions, diagnose(posterior), []
    for name, size, words in zip(groups[:SHOWN_GROUPS], group_sizes, learned.group_words, strict=False):
        gain = np.sqrt(words) * np.log(np.maximum(words, 1e-30) / np.maximum(learned.background, 1e-30))
        best = [vocabulary[word] for word in np.argsort(-gain, kind="stable")[:8] if gain[word] > 0]
        rows.append((name, f"{size:,}", ", ".join(best)))
    rows += [(f"and {len(groups) - len(rows):,} more", "", "")] * (len(groups) > len(rows))
    sites = [(name, site.family, site.update) for name, site in posterior.sites.items()]
    blocks: list[OutlineBlock] = [
        TextTable(["Group", "Documents", "Words above the background"], rows, text_columns=(0, 2)),
        TextTable(["Site", "Posterior", "Update"], sites, text_columns=(0, 1, 2)),
        Lines([f"{name}: {value}" for name, value in diagnostics.rows]),
    ]
    scope = f"{wording.count(int(sum(group_sizes)), 'document')} in {wording.count(len(groups), 'group')}"
    title = f"“{model}” fitted to {scope}, {len(vocabulary):,} distinct words"
    return Outline(title, [Paragraph(text, "warning") for text in diagnostics.warnings], [Part("fit", "", blocks)], ())
