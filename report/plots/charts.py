"""Matplotlib plots of plain records and arrays. Each draws on `ax`, or on a new figure, and returns the axes."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...results.comparison import Comparison
from ...results.distributions import Distributions
from ...results.posterior import Posterior
from .. import wording
from ..escaping import plot_label
from .style import BLUE, GREY, ORANGE, label_points, name_rows, plain_log_ticks, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TINY = 1e-30
_MOST_POINTS = 300  # documents drawn for each group


def convergence(posterior: Posterior, ax: "Axes | None" = None) -> "Axes":
    """The objective at each step of the fit."""
    ax = prepare(ax, 3.4)
    steps = len(posterior.history)
    ax.plot(np.arange(1, steps + 1), posterior.history, color=BLUE, marker="o" if steps < 2 else "")
    ax.set(xlabel="step", ylabel=plot_label(posterior.objective, 50))
    ax.locator_params(axis="x", integer=True)
    ending = "Converged" if posterior.converged else "Not converged"
    ax.set_title(f"{ending} after {wording.count(steps, 'step')}", loc="left")
    return ax


def word_differences(comparison: Comparison, group: str, words: int = 15, ax: "Axes | None" = None) -> "Axes":
    """A group's most distinctive words: how many times as frequent each is, with its 90% interval."""
    own = comparison.groups[_index([entry.name for entry in comparison.groups], group)]
    listed, separation = own.words[:words], comparison.separation
    ax = prepare(ax, 1.4 + 0.28 * len(listed))
    rows = np.arange(len(listed))
    scores, lows, highs = np.exp([[word.log_ratio, word.low, word.high] for word in listed]).reshape(-1, 3).T
    ax.set_xscale("log")
    if separation.tested:
        ax.hlines(rows, lows, highs, color=BLUE, alpha=0.5, linewidth=2)
    ax.scatter(scores, rows, color=BLUE, zorder=3)
    ax.axvline(1, color=GREY, linewidth=0.8)
    ax.set_xlim(lows.min(initial=1) / 1.2, highs.max(initial=2) * 1.2)
    plain_log_ticks(ax.xaxis, "×")
    name_rows(ax, [word.shown for word in listed])
    label = f"times as frequent as in {plot_label(wording.others(comparison, group))}"
    label += ", with 90% interval" * separation.tested
    ax.set_xlabel(label + f"\n{wording.DESCRIPTION}" * wording.is_description(comparison, own))
    doubt = "" if separation.differ else "\n" + textwrap.fill(plot_label(separation.headline, 200), 70)
    ax.set_title(plot_label(group, 60) + doubt, loc="left")
    return ax


def frequency_deviation(
    group_words: np.ndarray,
    groups: Sequence[str],
    vocabulary: Sequence[str],
    first: str,
    second: str,
    labels: int = 12,
    ax: "Axes | None" = None,
) -> "Axes":
    """Each word's mean probability in two groups against the log ratio between them; `labels` words a side."""
    if first == second:
        raise ValueError(f"choose two different groups, not {first!r} twice")
    one, other = np.maximum(group_words[[_index(groups, first), _index(groups, second)]], _TINY)
    frequency, deviation = (one + other) * 5_000, np.log(one / other)
    ax = prepare(ax, 5.0, 7.5)
    ax.set_xscale("log")
    ax.scatter(frequency, deviation, s=5, color=GREY, alpha=0.35, linewidths=0, rasterized=True)
    ax.axhline(0, color=GREY, linewidth=0.8)
    scores = deviation * np.sqrt(frequency)
    order = np.argsort(-np.abs(scores), kind="stable")
    sides = [order[scores[order] > 0][:labels], order[scores[order] < 0][:labels]]
    for side, name, colour, marker in zip(sides, (first, second), (BLUE, ORANGE), "^v", strict=True):
        label = f"more in {plot_label(name)}"
        ax.scatter(frequency[side], deviation[side], s=22, color=colour, marker=marker, label=label)
    ax.margins(0.08)
    plain_log_ticks(ax.xaxis)
    ax.set(xlabel="fitted uses per 10,000 words, mean of the two groups", ylabel="log ratio of fitted probabilities")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderaxespad=0, handletextpad=0)
    named = np.concatenate(sides)
    label_points(ax, frequency[named], deviation[named], [vocabulary[word] for word in named])
    return ax


def shrinkage(
    posterior: Posterior,
    groups: Sequence[str],
    vocabulary: Sequence[str],
    group: str | None = None,
    labels: int = 8,
    ax: "Axes | None" = None,
) -> "Axes":
    """The posterior mean of each variance σ against its deviation η, for one group or for all."""
    deviations, variances = (_group_site(posterior, name, groups, vocabulary) for name in ("deviations", "variances"))
    rows = slice(None) if group is None else _index(groups, group)
    eta, sigma = deviations[rows].ravel(), variances[rows].ravel()
    ax = prepare(ax)
    ax.scatter(eta, sigma, s=7, color=BLUE, alpha=0.4, linewidths=0, rasterized=True)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.margins(0.08)
    ax.set(xlabel="deviation from the background (η)", ylabel="its variance (σ), posterior mean")
    subject = "All groups" if group is None else plot_label(group)
    ax.set_title(f"{subject}: {np.mean(np.abs(eta) < 0.1):.0%} of deviations are within 0.1 of zero", loc="left")
    named = np.argsort(-np.abs(eta), kind="stable")[:labels]
    label_points(ax, eta[named], sigma[named], [vocabulary[cell % len(vocabulary)] for cell in named])
    return ax


def topics_by_group(
    distributions: Distributions, groups: Sequence[str], vocabulary: Sequence[str], ax: "Axes | None" = None
) -> "Axes":
    """How each group's shared-topic words divide among the topics, the most used topic first."""
    topics, shares = distributions.topic_words, distributions.group_topics
    if not len(topics):
        raise ValueError("this story has no shared topics to plot")
    order = np.argsort(-shares.mean(0), kind="stable")
    # Words that every topic uses would give every row the same name.
    scores = topics * np.log(np.maximum(topics, _TINY) / np.maximum(topics.mean(0), _TINY)) + 1e-6 * topics
    names = [f"{', '.join(vocabulary[w] for w in np.argsort(-scores[k], kind='stable')[:3])} ({k})" for k in order]
    ax = prepare(ax, 2.0 + 0.26 * len(topics), 5.0 + 0.45 * len(groups))
    image = ax.imshow(100 * shares[:, order].T, cmap="Blues", aspect="auto", vmin=0)
    name_rows(ax, names, 60)
    ax.set_xticks(range(len(groups)), map(plot_label, groups), rotation=35, ha="right", rotation_mode="anchor")
    ax.spines["bottom"].set_visible(False)
    ax.figure.colorbar(image, ax=ax, label="% of the group's shared-topic words", aspect=30)
    return ax


def shared_share_by_group(
    shared_share: np.ndarray, group_ids: np.ndarray, groups: Sequence[str], ax: "Axes | None" = None
) -> "Axes":
    """Each document's probability of a shared-topic word (λ), with its group's median and quartiles."""
    if len(shared_share) != len(group_ids):
        raise ValueError(f"{len(shared_share)} shared shares were given for {len(group_ids)} documents")
    ax = prepare(ax, 1.2 + 0.5 * len(groups))
    jitter = np.random.default_rng(0)
    for row in np.unique(group_ids):
        values = shared_share[group_ids == row]
        drawn = jitter.permutation(values)[:_MOST_POINTS]
        ax.scatter(drawn, row + jitter.uniform(-0.25, 0.25, len(drawn)), s=10, color=BLUE, alpha=0.4, linewidths=0)
        low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
        ax.plot([low, middle, high], [row] * 3, color="black", marker="|", markevery=[1], markersize=14)
    name_rows(ax, groups)
    ax.set(xlim=(-0.02, 1.02), xlabel="share of words from shared topics (λ)\nwith median and quartiles")
    return ax


def predictive_check(observed: float, replicated: np.ndarray, label: str = "", ax: "Axes | None" = None) -> "Axes":
    """A statistic of corpora drawn from the fit, against its value in the real one."""
    replicated = np.asarray(replicated, dtype=float)
    ax = prepare(ax, 3.2)
    ax.hist(replicated, bins="sturges", color=BLUE, alpha=0.6, label="drawn from the fit")
    ax.axvline(observed, color=ORANGE, linewidth=2, linestyle="--", label="observed")
    ax.set(xlabel=plot_label(label, 80), ylabel="draws")
    ax.set_title(f"{np.sum(replicated >= observed)} of {len(replicated)} draws reach the observed value", loc="left")
    ax.legend(frameon=False)
    return ax


def _index(groups: Sequence[str], name: str) -> int:
    if name not in groups:
        raise ValueError(f"there is no group {name!r}; the groups are {', '.join(map(repr, groups))}")
    return list(groups).index(name)


def _group_site(posterior: Posterior, name: str, groups: Sequence[str], vocabulary: Sequence[str]) -> np.ndarray:
    mean = posterior.sites[name].mean if name in posterior.sites else None
    if mean is None or mean.shape != (len(groups), len(vocabulary)):
        raise ValueError(f"a shrinkage plot needs a site {name!r} of groups x words, which this story does not have")
    return mean
