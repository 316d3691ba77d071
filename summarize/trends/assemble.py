"""From a corpus in periods to its trends."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.separation import SIGNIFICANCE
from ...results.trends import Trend, Trends
from ..statistics.confounders import time_notices
from ..statistics.fields import clusters_of
from .examples import Terms
from .periods import Periods
from .significance import find_changes
from .slopes import slope

NEW = 0.03  # a new term's earlier share is under this much of its later one
MISSED = 8  # and at that later share, this many earlier documents would have used it
ENDS = 0.15  # of the documents, at either end, say how far a term has moved
SUBJECT_TERMS = 6
FEW_CLUSTERS = 15
LONGER = 1.3  # a change in the documents' length that a reader should know of


def find_trends(
    corpus: Corpus,
    periods: Periods,
    *,
    cluster: str | None = None,
    top_words: int = 15,
    sentences: int = 2,
    topic_shares: np.ndarray | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Trends:
    """Every document must have a period. `topic_shares` is documents x topics, from a model that saw no periods."""
    notices: list[str] = []
    clusters = None if cluster is None else clusters_of(corpus, cluster, notices)
    if clusters is not None and (values := clusters.max() + 1) < FEW_CLUSTERS:
        notices.append(
            f"The evidence is only {values} value{'s' * int(values > 1)} of {cluster!r}, too few for most trends."
        )
    shares = np.zeros((len(corpus.documents), 0)) if topic_shares is None else topic_shares
    search = _Search(corpus, periods, clusters, shares, sentences)
    is_term = np.arange(len(search.directions)) < len(search.terms)
    moving = {name: is_term & (search.directions == name) for name in ("rising", "falling", "peaked")}
    new = list(islice(search.listed(moving["rising"] & (search.since > 0)), top_words))
    rising: list[Trend] = []
    for trend in search.listed(moving["rising"]):  # what is listed as new takes no place from the rest
        rising.append(trend)
        if sum(each not in new for each in rising) == top_words:
            break
    subjects = map(search.trend, search.ranked(~is_term & (search.directions != "")))
    return Trends(
        periods=periods.labels,
        documents=search.sizes.tolist(),
        unit=periods.unit,
        rising=rising,
        falling=list(islice(search.listed(moving["falling"]), top_words)),
        new=new,
        peaked=list(islice(search.listed(moving["peaked"]), top_words)),
        subjects=list(islice(filter(None, subjects), top_words)),
        counts={"tested": len(search.terms), **{name: int(chosen.sum()) for name, chosen in moving.items()}},
        skipped=[{"source": item.source, "reason": item.reason} for item in corpus.skipped],
        settings={**(settings or {}), "cluster": cluster, "top_words": top_words, "sentences": sentences},
        notices=[
            *notices,
            *([] if cluster else time_notices(corpus, periods.times[periods.of_document])),
            *_length_notice(search.lengths, periods),
        ],
    )


class _Search:
    """The columns are the terms, then the subjects. A document counts for its main subject."""

    def __init__(
        self, corpus: Corpus, periods: Periods, clusters: np.ndarray | None, topic_shares: np.ndarray, sentences: int
    ) -> None:
        self.periods, self.clusters, self.sentences, self.terms = periods, clusters, sentences, Terms(corpus)
        self.lengths = np.maximum(corpus.counts.sum(1), 1).astype(np.float64)
        self.sizes, self._trends = np.bincount(periods.of_document), dict[int, Trend | None]()
        self.main = topic_shares.argmax(1) if topic_shares.size else np.zeros(len(self.lengths))
        on_subject = sparse.csr_array(self.main[:, None] == np.arange(topic_shares.shape[1]), dtype=np.int32)
        counts = sparse.hstack([self.terms.counts, on_subject], format="csr")
        rates = sparse.hstack([self.terms.counts / self.lengths[:, None], sparse.csr_array(topic_shares)], format="csr")
        self.tested = find_changes(counts, rates, periods.of_document, periods.times, clusters)
        documents, real = self.tested.documents, {name: q < SIGNIFICANCE for name, q in self.tested.q_values.items()}
        first, last = documents[0] / self.sizes[0], documents[-1] / self.sizes[-1]
        # What has peaked is not said to rise, nor what ends no higher than it began.
        cases = [real["peaked"], real["rising"] & (last > first), real["falling"] & (last < first)]
        self.directions = np.select(cases, ["peaked", "rising", "falling"], "")
        self.since = _first_periods(documents, self.sizes)

    def ranked(self, among: np.ndarray) -> list[int]:
        """By the change in the share of documents times its log ratio, so that neither rare nor general words lead."""
        columns, sizes = np.flatnonzero(among), self.sizes
        documents, before, after = (
            self.tested.documents[:, columns],
            sizes.cumsum() - sizes,
            sizes.sum() - sizes.cumsum(),
        )
        early, late = (
            (documents[end].sum(0) / sizes[end].sum()) for end in np.array([before, after]) < ENDS * sizes.sum()
        )
        is_near = np.abs(np.arange(len(sizes))[:, None] - self.tested.peak[columns]) <= 1  # one period's blip says less
        top = (documents * is_near).sum(0) / (sizes @ is_near) * (self.directions[columns] == "peaked")
        high, low = np.maximum.reduce([early, late, top]), np.minimum(early, late)
        low = np.where(top > 0, (early + late) / 2, low)
        return columns[np.argsort(-(high - low) * np.log(high / (low + 0.1 * high)), kind="stable")].tolist()

    def listed(self, among: np.ndarray) -> Iterator[Trend]:
        return filter(None, map(self.trend, self.terms.distinct(self.ranked(among))))

    def trend(self, column: int) -> Trend | None:
        if column not in self._trends:
            self._trends[column] = self._described(column)
        return self._trends[column]

    def _described(self, column: int) -> Trend | None:
        """None if its interval, which allows for length in another way than the test, includes no change."""
        periods, direction, subject = self.periods, str(self.directions[column]), column - len(self.terms)
        peak, documents = int(self.tested.peak[column]), self.tested.documents[:, column]
        users = self.terms.users(column) if subject < 0 else np.flatnonzero(self.main == subject)
        rows = np.flatnonzero(periods.of_document >= (peak if direction == "peaked" else 0))
        times, clusters = (
            periods.times[periods.of_document[rows]],
            None if self.clusters is None else self.clusters[rows],
        )
        change, low, high = slope(np.isin(rows, users), times, self.lengths[rows], clusters, float(subject < 0))
        if low <= 0 if direction == "rising" else high >= 0:
            return None
        terms = [column] if subject < 0 else list(islice(self.terms.typical(users), SUBJECT_TERMS))
        names, written = list(map(self.terms.name, terms)), ", ".join(map(self.terms.written, terms[:3]))
        return Trend(
            word=", ".join(names[:3]),
            direction=direction,
            documents=documents.tolist(),
            shares=(documents / self.sizes).tolist(),
            slope=change,
            low=low,
            high=high,
            q_value=float(self.tested.q_values[direction][column]),
            sentences=self.terms.sentences(terms, users, np.abs(periods.of_document - peak), self.sentences),
            since=periods.labels[self.since[column]] if self.since[column] and direction == "rising" else None,
            peak=periods.labels[peak] if direction == "peaked" else None,
            words=names if subject >= 0 else [],
            written=None if written == written.lower() else written,
        )


def _first_periods(documents: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each term, the last period before which it was all but unused, or 0."""
    before, earlier = documents.cumsum(0)[:-1], sizes.cumsum()[:-1, None]
    later_share = (documents.sum(0) - before) / (sizes.sum() - earlier)
    was_rare = documents[:-1] / sizes[:-1, None] <= 2 * NEW * later_share
    is_new = was_rare & (before <= NEW * later_share * earlier) & (later_share * earlier >= MISSED)
    is_new &= earlier >= ENDS * sizes.sum()
    return (is_new * np.arange(1, len(sizes))[:, None]).max(0)


def _length_notice(lengths: np.ndarray, periods: Periods) -> Iterator[str]:
    early, late = np.quantile(periods.of_document, [ENDS, 1 - ENDS], method="nearest")
    first, last = (np.median(lengths[end]) for end in (periods.of_document <= early, periods.of_document >= late))
    if max(first / last, last / first) >= LONGER:
        yield (
            f"The median document has {first:,.0f} counted words up to {periods.labels[early]} and {last:,.0f} from "
            f"{periods.labels[late]}. The shares are as counted; the tests and slopes allow for length."
        )
