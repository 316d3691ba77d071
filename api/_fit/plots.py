"""A fit's Matplotlib plots. Each takes the axes to draw on, or makes its own, and returns them."""

from typing import TYPE_CHECKING

from ..report.plots import charts
from .record import Fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Plots:
    """`Fit.plot`."""

    def __init__(self, fit: Fitted) -> None:
        self._fit = fit

    def convergence(self, *, ax: "Axes | None" = None) -> "Axes":
        """The objective at each step."""
        return charts.convergence(self._fit.posterior, ax=ax)

    def differences(
        self, group: str, against: str | None = None, *, words: int = 15, ax: "Axes | None" = None
    ) -> "Axes":
        """A group's distinctive words with their 90% intervals, against one group or all the others."""
        from ..summarize import compare_groups

        if group == against:
            raise ValueError(f"{group!r} cannot be set against itself")
        fit = self._fit
        listed = compare_groups(fit.corpus, fit.posterior.distributions, against=against, top_words=words, sentences=1)
        return charts.word_differences(listed, group, words=words, ax=ax)

    def frequency_deviation(self, first: str, second: str, *, labels: int = 12, ax: "Axes | None" = None) -> "Axes":
        """Each word's frequency against its log ratio between two groups."""
        fit = self._fit
        return charts.frequency_deviation(
            fit.group_words, fit.groups, fit.vocabulary, first, second, labels=labels, ax=ax
        )

    def shrinkage(self, group: str | None = None, *, labels: int = 8, ax: "Axes | None" = None) -> "Axes":
        """Each deviation's variance (σ) against the deviation (η)."""
        fit = self._fit
        return charts.shrinkage(fit.posterior, fit.groups, fit.vocabulary, group=group, labels=labels, ax=ax)

    def topics_by_group(self, *, ax: "Axes | None" = None) -> "Axes":
        """How each group divides its shared-topic words among the topics."""
        fit = self._fit
        return charts.topics_by_group(fit.posterior.distributions, fit.groups, fit.vocabulary, ax=ax)

    def shared_share(self, *, ax: "Axes | None" = None) -> "Axes":
        """Each document's λ, by group."""
        fit = self._fit
        return charts.shared_share_by_group(fit.shared_share, fit.corpus.group_ids, fit.groups, ax=ax)

    def check(self, statistic: str, *, replicates: int = 50, seed: int = 0, ax: "Axes | None" = None) -> "Axes":
        """One of the statistics of `Fit.check`: its value in the corpus against those of corpora drawn from the fit."""
        from .checks import STATISTICS, measure

        if statistic not in STATISTICS:
            raise ValueError(f"there is no statistic {statistic!r}; choose from {', '.join(STATISTICS)}")
        observed, replicated = measure(self._fit, [STATISTICS[statistic]], replicates, seed)
        return charts.predictive_check(observed[0], replicated[:, 0], statistic.replace("_", " "), ax=ax)
