"""From a corpus in periods to its ranked trends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.separation import SIGNIFICANCE
from ...results.trends import TestedTerm, Trend, Trends
from ..scope import Scope
from ..statistics import Design, summing
from .periods import ENDS, Periods
from .significance import find_changes
from .slopes import slope
from .terms import TrendTerms

NEW = 0.03  # a new term's earlier share is under this much of its later one
MISSED = 8  # and at that later share, this many earlier documents would have used it
ARRIVED = 0.15  # of its highest share, from which a new term is dated
SUBJECT_TERMS = 6
LONGER = 1.3  # a change in the documents' length that a reader should know of


def find_trends(
    corpus: Corpus,
    periods: Periods,
    design: Design,
    *,
    asked: Sequence[str] = (),
    top_words: int = 15,
    sentences: int = 2,
    topic_shares: np.ndarray | None = None,
) -> Trends:
    """Test every word, phrase and subject, and list the strongest trends in each direction.

    Args:
        periods: Every document must have one.
        design: From `time_design`.
        asked: Terms to describe whether they change or not.
        topic_shares: Documents x topics, from a model that saw no periods.
    """
    terms = TrendTerms(Scope(corpus, design, None, None, None, 0), asked)
    search = _Search(corpus, periods, design, terms, topic_shares, sentences)
    is_term = np.arange(len(search.directions)) < len(terms)
    moving = {name: is_term & (search.directions == name) for name in ("rising", "falling", "peaked")}
    described = cache(search.trend)  # what is new is rising too, with the same sentences

    def listed(among: np.ndarray) -> Iterator[Trend]:
        return filter(_has_slope, map(described, terms.distinct(search.ranked(among))))

    new = list(islice(listed(moving["rising"] & (search.since > 0)), top_words))
    rising: list[Trend] = []
    for trend in listed(moving["rising"]):  # what is listed as new takes no place from the rest
        rising.append(trend)
        if sum(each not in new for each in rising) == top_words:
            break
    subjects = filter(_has_slope, map(search.trend, search.ranked(~is_term & (search.directions != "none"))))
    absent = [text for text, column in zip(asked, terms.asked, strict=True) if column is None]
    notices = [*design.notices, *_length_notice(search.lengths, periods)]
    if design.cluster and design.clusters is not None:
        values = design.clusters.max() + 1
        notices.append(f"The tests rest on {values:,} values of {design.cluster!r}. Few show only strong trends.")
    return Trends(
        periods=periods.labels,
        documents=search.sizes.tolist(),
        unit=periods.unit,
        rising=rising,
        falling=list(islice(listed(moving["falling"]), top_words)),
        new=new,
        peaked=list(islice(listed(moving["peaked"]), top_words)),
        subjects=list(islice(subjects, top_words)),
        asked=list(map(search.asked, asked, terms.asked)),
        tested=search.tested,
        counts={"tested": len(terms), **{name: int(chosen.sum()) for name, chosen in moving.items()}},
        skipped=[{"source": item.source, "reason": item.reason} for item in corpus.skipped],
        settings={"cluster": design.cluster, "adjust": [*design.adjust]},
        notices=[*notices, *(f"No document has {text!r}." for text in absent)],
    )


class _Search:
    """The tests of all columns: the terms, then the subjects. A document counts for its main subject."""

    def __init__(
        self,
        corpus: Corpus,
        periods: Periods,
        design: Design,
        terms: TrendTerms,
        topic_shares: np.ndarray | None,
        sentences: int,
    ) -> None:
        self.periods, self.design, self.terms, self.sentences = periods, design, terms, sentences
        self.lengths = np.maximum(corpus.counts.sum(1), 1).astype(np.float64)
        counts = terms.counts
        if topic_shares is not None:  # all of a document's words count for its main subject
            counts = sparse.hstack([counts, summing(topic_shares.argmax(1), topic_shares.shape[1], self.lengths).T])
        self.uses = sparse.csc_array(counts > 0, dtype=np.int32)
        self.sizes = np.bincount(periods.of_document)
        self.documents = (summing(periods.of_document) @ self.uses).toarray().astype(np.int64)  # periods x columns
        self.tests = find_changes(counts, self.lengths, design, periods.times)
        passed, coming = self.sizes.cumsum() - self.sizes, self.sizes.sum() - self.sizes.cumsum()
        ends = np.array([passed, coming]) < ENDS * self.sizes.sum()
        self.early, self.late = (self.documents[end].sum(0) / self.sizes[end].sum() for end in ends)
        # What has peaked is not said to rise, nor what ends no higher than it began, unless a field explains that.
        real, is_adjusted = {name: q < SIGNIFICANCE for name, q in self.tests.q_values.items()}, bool(design.adjust)
        rises, falls = (is_adjusted | (sign * (self.late - self.early) > 0) for sign in (1, -1))
        cases = [real["peaked"], real["rising"] & rises, real["falling"] & falls]
        self.directions = np.select(cases, ["peaked", "rising", "falling"], "none")
        self.directions[: len(terms)][terms.owed_to_spelling(periods.of_document)] = "none"
        self.since = _arrivals(self.documents, self.sizes, self.tests.peak)

    def ranked(self, among: np.ndarray) -> list[int]:
        """Order by the change in the share of documents times its log ratio, so neither rare nor general words lead."""
        columns = np.flatnonzero(among)
        early, late = self.early[columns], self.late[columns]
        # A peak counts with the periods beside it, so that one-off events rank low.
        is_near = np.abs(np.arange(len(self.sizes))[:, None] - self.tests.peak[columns]) <= 1
        top = (self.documents[:, columns] * is_near).sum(0) / (self.sizes @ is_near)
        top *= self.directions[columns] == "peaked"
        high = np.maximum.reduce([early, late, top]).clip(1e-9)
        low = np.where(top > 0, (early + late) / 2, np.minimum(early, late))
        return columns[np.argsort(-(high - low) * np.log(high / (low + 0.1 * high)), kind="stable")].tolist()

    def tested(self) -> list[TestedTerm]:
        """Return every term: those with a trend in their rank, then the others, the commonest first."""
        is_moving = self.directions[: len(self.terms)] != "none"
        others = np.flatnonzero(~is_moving)
        columns = self.ranked(is_moving) + others[np.argsort(-self.documents.sum(0)[others], kind="stable")].tolist()
        return [
            TestedTerm(forms, str(self.directions[column]), self.documents[:, column].tolist(), self.q_value(column))
            for column, forms in zip(columns, self.terms.forms(columns), strict=True)
        ]

    def q_value(self, column: int) -> float:
        """Return that of the column's direction, or the smallest if it has none."""
        q = {direction: float(values[column]) for direction, values in self.tests.q_values.items()}
        return q.get(self.directions[column], min(q.values()))

    def asked(self, text: str, column: int | None) -> Trend:
        """Describe a term under the name by which it was asked for."""
        zeros = [0] * len(self.sizes)
        unused = Trend("", "none", zeros, [0.0] * len(zeros), 0.0, 0.0, 0.0, 1.0, [])
        trend = unused if column is None else self.trend(column)
        return replace(trend, word=text.lower(), written=None if text == text.lower() else text)

    def trend(self, column: int) -> Trend:
        """Measure a term or a subject, and choose its sentences."""
        periods, direction, is_subject = self.periods, str(self.directions[column]), column >= len(self.terms)
        peak, documents = int(self.tests.peak[column]), self.documents[:, column]
        used = self.uses[:, [column]].toarray()[:, 0] > 0
        rows = np.flatnonzero(self.design.matched & (periods.of_document >= (peak if direction == "peaked" else 0)))
        times, holders = periods.times[periods.of_document[rows]], np.flatnonzero(used)
        change, low, high = slope(used[rows], times, self.lengths[rows], self.design.subset(rows), 1.0 - is_subject)
        terms = list(islice(self.terms.typical(holders), SUBJECT_TERMS)) if is_subject else [column]
        names = list(map(self.terms.written, terms))
        written = ", ".join(names[:3])
        return Trend(
            word=written.lower(),
            direction=direction,
            documents=documents.tolist(),
            shares=(documents / self.sizes).tolist(),
            slope=change,
            low=low,
            high=high,
            q_value=self.q_value(column),
            sentences=self.terms.quotes(terms, holders, np.abs(periods.of_document - peak), self.sentences),
            since=periods.labels[self.since[column]] if self.since[column] and direction == "rising" else None,
            peak=periods.labels[peak] if direction == "peaked" else None,
            words=[name.lower() for name in names] if is_subject else [],
            written=None if written == written.lower() else written,
            forms=[] if is_subject else self.terms.forms([column])[0],
        )


def _has_slope(trend: Trend) -> bool:
    """Whether the regression, which allows for length in another way than the test, agrees on the direction."""
    return trend.low > 0 if trend.direction == "rising" else trend.high < 0


def _arrivals(documents: np.ndarray, sizes: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Return for each term that was once all but unused the period in which it took hold, and for the others 0."""
    shares, before, earlier = documents / sizes[:, None], documents.cumsum(0)[:-1], sizes.cumsum()[:-1, None]
    later_share = (documents.sum(0) - before) / (sizes.sum() - earlier)
    was_unused = (shares[:-1] <= 2 * NEW * later_share) & (before <= NEW * later_share * earlier)
    was_unused &= (later_share * earlier >= MISSED) & (earlier >= ENDS * sizes.sum())
    start = (was_unused * np.arange(1, len(sizes))[:, None]).max(0)
    has_arrived = (shares >= ARRIVED * shares[peaks, np.arange(len(peaks))]) & (np.arange(len(sizes))[:, None] >= start)
    return np.where(start > 0, has_arrived.argmax(0), 0)


def _length_notice(lengths: np.ndarray, periods: Periods) -> Iterator[str]:
    early, late = np.quantile(periods.of_document, [ENDS, 1 - ENDS], method="nearest")
    first, last = (np.median(lengths[end]) for end in (periods.of_document <= early, periods.of_document >= late))
    if max(first / last, last / first) >= LONGER:
        yield (
            f"The median document has {first:,.0f} counted words up to {periods.labels[early]} and {last:,.0f} from "
            f"{periods.labels[late]}. The shares are as counted; the tests and slopes allow for length."
        )
