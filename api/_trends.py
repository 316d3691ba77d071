"""`trends`: what rises, falls, is new or has peaked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ._fit.model import Fit, load
from ._results import Trends
from ._sources import as_corpus, saved_file, saved_fit
from ._version import __version__
from .corpus import Corpus
from .corpus.documents import Skipped
from .corpus.errors import InputError, check_count
from .corpus.keywords import among, takes
from .corpus.options import ReadOptions
from .corpus.ungrouped import read_ungrouped
from .summarize.statistics import time_design
from .summarize.trends import Periods, find_trends, periods_of

SUBJECT_DOCUMENTS = 25  # a subject needs about this many to show a trend
FEWEST_SUBJECTS, MOST_SUBJECTS = 4, 24
TOPIC_PRIOR = 0.2  # so that most documents have one main subject


@dataclass(frozen=True, kw_only=True)
class TrendOptions(ReadOptions):
    """What `trends` looks for.

    Args:
        by: A field of numbers, dates or labels such as "wave 2". "group" is a document's subfolder or label.
        period: "year", "quarter", "month", "week" or "day" for dates, or a width for numbers. By default there are at
            most 30 periods.
        order: The field's values, first to last, where they have no order of their own.
        terms: Words or phrases whose curves are wanted, whether they change or not. They are the result's `asked`.
        cluster: A field, such as "author", whose values are the independent evidence in place of documents. By default
            it is a field whose values each keep to a stretch of time, if there is one. False counts documents.
        adjust: Fields, such as "journal", to hold equal between the periods. By default there are none.
        top_words: The most terms to list in each direction.
        sentences: How many to cite for each.
        subjects: How many topics to fit, by LDA and without the periods. 0 fits none; the default suits the corpus.
        seed: That of this fit.
        progress: Show its progress on standard error. By default only long fits in a terminal or notebook do.
    """

    by: str = "year"
    period: str | float | None = None
    order: Sequence[str] | None = None
    terms: str | Sequence[str] = ()
    cluster: str | Literal[False] | None = None
    adjust: str | Sequence[str] | Literal[False] | None = None
    top_words: int = 15
    sentences: int = 2
    subjects: int | None = None
    seed: int = 0
    progress: bool | None = None

    def __post_init__(self) -> None:
        check_count("top_words", self.top_words)
        check_count("sentences", self.sentences, least=0)
        check_count("subjects", self.subjects or 0, least=0)
        if not isinstance(self.by, str):
            raise InputError(f"by must be the name of one field, not {self.by!r}")


@takes(TrendOptions)
def trends(source: Corpus | Fit | Any, **options: Any) -> Trends:
    """Find the words, phrases and subjects that rise, fall, are new or have peaked along an ordered field.

    Args:
        source: Anything that `read` takes, with or without groups; a `Corpus`; or a fit, for its corpus. The options
            that form groups only choose documents here.
        **options

    Returns:
        For each term, the share of documents that use it in each period, the slope of its log odds with a 90%
        interval, a q-value, and cited sentences. Only terms with a q-value under 0.05 are listed.
    """
    chosen, terms = TrendOptions(**options), _terms(options.get("terms", ()))
    corpus = _corpus(source, among(options, ReadOptions))
    column, notices = _column(corpus, chosen.by)
    corpus, periods = _dated(corpus, periods_of(column, chosen.by, chosen.period, chosen.order), column, chosen.by)
    design = time_design(corpus, periods.of_document, periods.times, chosen.cluster, chosen.adjust)
    subjects = chosen.subjects
    if subjects is None:
        subjects = min(len(corpus.documents) // SUBJECT_DOCUMENTS, MOST_SUBJECTS)
        subjects = subjects if subjects >= FEWEST_SUBJECTS else 0
    record = find_trends(
        corpus,
        periods,
        design,
        asked=terms,
        top_words=chosen.top_words,
        sentences=chosen.sentences,
        topic_shares=_topic_shares(corpus, subjects, chosen.seed, chosen.progress) if subjects else None,
    )
    settings: dict[str, Any] = {"version": __version__, "reading": corpus.settings, "by": chosen.by}
    settings |= {"period": chosen.period, "order": None if chosen.order is None else periods.labels}
    settings |= {name: int(getattr(chosen, name)) for name in ("top_words", "sentences", "seed")}
    settings |= {"subjects": int(subjects)}
    notices = [*corpus.notices, *notices, *record.notices]
    return Trends._from_record(replace(record, settings=settings | record.settings, notices=notices))


def _terms(given: Any) -> list[str]:
    terms = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(term, str) and term.strip() for term in terms):
        raise InputError(f"terms must be a list of words or phrases, not {given!r}")
    return list(dict.fromkeys(term.strip() for term in terms))


def _corpus(source: Any, reading: dict[str, Any]) -> Corpus:
    source = load(path) if (path := saved_fit(source)) else source
    source = source.corpus if isinstance(source, Fit) else source
    if isinstance(source, Corpus) or saved_file(source):
        return as_corpus(source, on_disk=False, **reading)
    return read_ungrouped(source, **reading)


def _dated(corpus: Corpus, periods: Periods, column: list[str | None], by: str) -> tuple[Corpus, Periods]:
    """Move the documents that are in no period to the skipped ones."""
    if not (lost := np.flatnonzero(periods.of_document < 0).tolist()):
        return corpus, periods
    reasons = (f"its {by} {column[row]!r} is in no period" if column[row] else f"no value in {by!r}" for row in lost)
    skipped = map(Skipped, (corpus.documents.description(row)[0] for row in lost), reasons)
    corpus = replace(corpus.subset(periods.of_document >= 0), skipped=[*corpus.skipped, *skipped])
    return corpus, periods._replace(of_document=np.delete(periods.of_document, lost))


def _column(corpus: Corpus, by: str) -> tuple[list[str | None], list[str]]:
    """The field's values, or else the groups' names if they are asked for or are plainly years."""
    try:
        return corpus.metadata_column(by), []
    except InputError:
        labels = corpus.documents.column("group")
        if len(corpus.groups) > 1:
            labels = [corpus.groups[group] for group in corpus.group_ids]
        if any(labels) and by == "group":
            return labels, []
        if by == "year" and all(label and len(label) == 4 and label.isdecimal() for label in labels):
            return labels, ["no document has a year, so the groups' names are taken for it"]
        raise


def _topic_shares(corpus: Corpus, topics: int, seed: int, progress: bool | None) -> np.ndarray | None:
    from ._fit.train import fit

    fitted = fit(corpus, "lda", topics=topics, topic_prior=TOPIC_PRIOR, seed=seed, progress=progress)
    return fitted.posterior.document_topics
