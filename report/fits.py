"""A fit in a few lines: how the fitting went, and what each group's distribution favours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..results.posterior import Posterior
from . import wording
from .escaping import plain

SHOWN_GROUPS = 20


@dataclass(frozen=True)
class Diagnostics:
    """How the fitting went. `trace` is the objective as the points of an SVG line in a 100 x 100 box."""

    rows: list[tuple[str, str]]
    warnings: list[str]
    trace: str
    trace_caption: str


@dataclass(frozen=True)
class Overview:
    """What a fit shows as a notebook cell's value."""

    title: str
    groups: list[tuple[str, int, str]]  # name, documents, words
    more: str
    sites: list[tuple[str, str, str]]  # name, posterior, update
    diagnostics: Diagnostics


def diagnose(posterior: Posterior) -> Diagnostics:
    """Convergence, dead and twin topics, and the share of words that went to shared topics."""
    history = np.asarray(posterior.history, dtype=float)
    ending = "converged" if posterior.converged else "stopped"
    rows = [("inference", f"{posterior.inference}, {ending} after {wording.count(len(history), 'step')}")]
    warnings = [] if posterior.converged else ["The fit stopped before it converged."]
    topics, shares = len(posterior.distributions.topic_words), posterior.distributions.shared_share
    if topics:
        dead, twins = len(posterior.dead_topics), len(posterior.twin_topics)
        spare = f", {dead} dead" * bool(dead) + f", {wording.count(twins, 'twin')}" * bool(twins)
        rows.append(("shared topics", f"{topics - dead - twins} in use{spare}" if spare else f"{topics}, all in use"))
    if len(shares):
        low, middle, high = np.quantile(shares, [0.05, 0.5, 0.95])
        rows.append(("shared-topic words (λ)", f"median {middle:.2f}; {low:.2f} to {high:.2f} in 90% of documents"))
    if len(history) < 2:
        return Diagnostics(rows, warnings, "", "")
    steps = np.unique(np.linspace(0, len(history) - 1, 200).astype(int))
    heights = (history.max() - history[steps]) / (np.ptp(history) or 1.0)
    trace = " ".join(f"{100 * x:.1f},{100 * y:.1f}" for x, y in zip(steps / steps[-1], heights, strict=True))
    return Diagnostics(
        rows, warnings, trace, f"By step: {posterior.objective}, {history[0]:,.6g} to {history[-1]:,.6g}"
    )


def overview(
    posterior: Posterior, groups: Sequence[str], vocabulary: Sequence[str], group_sizes: Sequence[int], model: str
) -> Overview:
    """The first groups, each with the words that are both frequent in it and far above the background."""
    learned = posterior.distributions
    rows = []
    for name, size, words in zip(groups[:SHOWN_GROUPS], group_sizes, learned.group_words, strict=False):
        gain = np.sqrt(words) * np.log(np.maximum(words, 1e-30) / np.maximum(learned.background, 1e-30))
        best = [vocabulary[word] for word in np.argsort(-gain, kind="stable")[:8] if gain[word] > 0]
        rows.append((name, int(size), ", ".join(best)))
    documents = wording.count(int(sum(group_sizes)), "document")
    return Overview(
        f"“{model}” fitted to {documents} in {wording.count(len(groups), 'group')}, {len(vocabulary):,} distinct words",
        rows,
        f"and {wording.count(len(groups) - len(rows), 'more group')}" if len(groups) > len(rows) else "",
        [(name, site.family, site.update) for name, site in posterior.sites.items()],
        diagnose(posterior),
    )


def fit_text(
    posterior: Posterior, *, groups: Sequence[str], vocabulary: Sequence[str], group_sizes: Sequence[int], model: str
) -> str:
    """A fit as plain text."""
    fit = overview(posterior, groups, vocabulary, group_sizes, model)
    lines = [f"{name} ({size:,}): {words}" for name, size, words in fit.groups]
    lines += [fit.more, *(f"{name}: {value}" for name, value in fit.diagnostics.rows), *fit.diagnostics.warnings]
    lines += [f"site {name}: {family}, {update}" for name, family, update in fit.sites]
    return "\n  ".join(plain(line) for line in [fit.title, *lines] if line)
