"""`trends`: what rises, falls, is new or has peaked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ._fit.model import Fit, load
from ._options import READING
from ._results import Trends
from ._sources import as_corpus, saved_file, saved_fit
from ._version import __version__
from .corpus import Corpus
from .corpus.documents import Skipped
from .corpus.errors import InputError, check_count, suggesting_options
from .corpus.options import Groups, Keywords, Ranges, Words
from .corpus.text.tokens import Tokenizer
from .corpus.ungrouped import read_ungrouped
from .summarize.statistics.fields import clusters_of
from .summarize.trends import find_trends, periods_of

SUBJECT_DOCUMENTS = 25  # a subject needs about this many to show a trend
MOST_SUBJECTS = 24
TOPIC_PRIOR = 0.2  # so that most documents have one main subject


@suggesting_options
def trends(
    source: Corpus | Fit | Any,
    *,
    by: str = "year",
    period: str | float | None = None,
    order: Sequence[str] | None = None,
    cluster: str | None = None,
    top_words: int = 15,
    sentences: int = 2,
    subjects: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    preset: str | None = None,
    language: str | None = None,
    stemmer: str | None = None,
    stop_words: Words | None = None,
    extra_stop_words: Words | None = None,
    tokenizer: Tokenizer | None = None,
    min_count: int | None = None,
    min_documents: int | None = None,
    text_field: str | None = None,
    group_field: str | None = None,
    ranges: Ranges | None = None,
    keywords: Keywords | None = None,
    keyword_fields: str | Sequence[str] | None = None,
    groups: Groups | None = None,
    year_from_name: bool | None = None,
    keep_duplicates: bool | None = None,
    keep_boilerplate: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    processes: int | None = None,
) -> Trends:
    """Say which words, phrases and subjects rise, fall, are new or have peaked along an ordered field.

    Args:
        source: anything that `read` takes, with or without groups; a `Corpus`; or a fit, for its corpus.
        by: a field of numbers, dates or labels such as "wave 2". "group" is a document's subfolder or label.
        period: "year", "quarter", "month", "week" or "day" for dates, or a width for numbers. By default there are at
            most 30 periods.
        order: the field's values, first to last, where they have no order of their own.
        cluster: a field, such as "author", whose values are the independent evidence in place of documents.
        top_words: the most terms to list in each direction.
        sentences: how many to cite for each.
        subjects: how many topics to fit, by LDA and without the periods. 0 fits none; the default suits the corpus.
        seed: of that fit.
        progress: show its progress on standard error. By default only long fits in a terminal or notebook do.
        preset, ..., processes: how a source is read; see `read`. Options that form groups only choose documents.

    Returns:
        For each term, the share of documents that use it in each period, the slope of its log odds with a 90%
        interval, a q-value, and cited sentences. Only terms with a q-value under 0.05 are listed.
    """
    reading = {name: value for name, value in locals().items() if name in READING and value is not None}
    check_count("top_words", top_words), check_count("sentences", sentences, least=0)
    subjects = None if subjects is None else check_count("subjects", subjects, least=0)
    if not isinstance(by, str):
        raise InputError(f"by must be the name of one field, not {by!r}")
    source = load(path) if (path := saved_fit(source)) else source
    source = source.corpus if isinstance(source, Fit) else source
    if isinstance(source, Corpus) or saved_file(source):
        corpus = as_corpus(source, on_disk=False, preset=preset, **reading)
    else:
        corpus = read_ungrouped(source, preset=preset, **reading)

    column, notices = _column(corpus, by)
    periods = periods_of(column, by, period, order)
    if lost := np.flatnonzero(periods.of_document < 0).tolist():
        reasons = (
            f"its {by} {column[row]!r} is in no period" if column[row] else f"no value in {by!r}" for row in lost
        )
        skipped = map(Skipped, (corpus.documents.description(row)[0] for row in lost), reasons)
        corpus = replace(corpus.subset(periods.of_document >= 0), skipped=[*corpus.skipped, *skipped])
        periods = periods._replace(of_document=np.delete(periods.of_document, lost))
    if cluster is not None:
        clusters_of(corpus, cluster, [])  # a wrong name is refused now, not after the fit

    if subjects is None:
        subjects = min(len(corpus.documents) // SUBJECT_DOCUMENTS, MOST_SUBJECTS)
        subjects = subjects if subjects >= 4 else 0
    settings = {
        "by": by,
        "period": period,
        "order": None if order is None else periods.labels,
        "subjects": subjects,
        "seed": seed,
    }
    record = find_trends(
        corpus,
        periods,
        cluster=cluster,
        top_words=top_words,
        sentences=sentences,
        topic_shares=_topic_shares(corpus, subjects, seed, progress) if subjects else None,
        settings={"version": __version__, "reading": corpus.settings, **settings},
    )
    return Trends._from_record(replace(record, notices=[*corpus.notices, *notices, *record.notices]))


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

    return fit(
        corpus, "lda", topics=topics, topic_prior=TOPIC_PRIOR, seed=seed, progress=progress
    ).posterior.document_topics
