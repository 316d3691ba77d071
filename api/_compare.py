"""`compare`: read, fit and summarize in one call."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._fit.model import Fit, load
from ._fit.progress import Callback
from ._fit.storage import describe
from ._options import READING, Options
from ._presets import get_preset
from ._results import Comparison
from ._sources import as_corpus, saved_fit
from ._version import __version__
from .corpus import Corpus
from .corpus.assembly.workers import while_waiting
from .corpus.errors import check_count
from .corpus.options import Groups, Keywords, Ranges, Words
from .corpus.text.tokens import Tokenizer
from .results.distributions import DocumentTopics
from .summarize import METHODS, Selector, compare_groups
from .summarize.selection.baselines import BASELINES
from .summarize.statistics.fields import make_design
from .summarize.task import FactFinder

if TYPE_CHECKING:
    from .models import Aspects, Story

# The keywords that `compare` uses itself. Its other keywords are for reading or for `fit`.
_SUMMARIZING = (
    "words",
    "sentences",
    "aspects",
    "top_words",
    "against",
    "query",
    "cluster",
    "adjust",
    "method",
    "redundancy",
    "preset",
    "seed",
    "progress",
)


def compare(
    source: Corpus | Fit | Any,
    *,
    words: int | None = None,
    sentences: int | None = None,
    aspects: "Aspects | bool | None" = None,
    top_words: int = 10,
    against: str | None = None,
    query: str | None = None,
    cluster: str | None = None,
    adjust: str | Sequence[str] | None = None,
    method: str | Selector | None = None,
    redundancy: str | None = None,
    model: "str | Story | None" = None,
    preset: str | None = None,
    seed: int | None = None,
    progress: bool | None = None,
    topics: int | None = None,
    inference: str | None = None,
    device: str | None = None,
    steps: int | None = None,
    tolerance: float | None = None,
    batch_size: int | None = None,
    threads: int | None = None,
    checkpoint: str | Path | None = None,
    checkpoint_seconds: float | None = None,
    resume: bool | None = None,
    callback: Callback | None = None,
    log: str | Path | None = None,
    restarts: int = 1,
    init: Fit | str | Path | None = None,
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
    **arguments: Any,
) -> Comparison:
    """Say how groups of documents differ: each group's distinctive words, and sentences quoted from it.

    Args:
        source: anything that `read` takes, a `Corpus`, a `Fit`, or the path of a saved fit.
        words: the most words in each group's summary.
        sentences: or its number of sentences.
        aspects: the rows of the table. "research" gives problem, method, data, evaluation and results; a number
            learns so many rows; `{"cost": ["price", "fee"]}` names rows by cue words; False leaves the table out.
            "auto", the default for all but the baselines, chooses the first for English research writing, and
            else up to 8 learned rows.
        top_words: how many distinctive words and phrases to list for each group.
        against: set each group against this one, not against all the rest.
        query: keep to the differences on this subject.
        cluster: a metadata field, such as "author", whose values are the independent evidence in place of documents.
        adjust: metadata fields, such as ["year"], to hold equal between the groups.
        method: how sentences are chosen: "aspects" (the default), "coverage", the paper's "dsw" or "dgp", or one of the
            baselines "centroid", "lexrank", "mmr", "dss" and "cds", for which no model is fitted unless asked for.
        redundancy: "units" makes the default method also avoid sentences whose content units it has already stated.
        model: the story to fit; see `fit`.
        preset: "paper" reads, fits and summarizes as He, Li and Zhuge (2016) did.
        seed: 0 by default; for a `Fit`, the seed that it was fitted with.
        progress: show the fit's progress on standard error. By default only long fits in a terminal or notebook do.
        topics, ..., init: how the story is fitted; see `fit`.
        language, ..., processes: how a source is read; see `read`.
        **arguments: the story's own, such as `word_prior`.

    Returns:
        Each group's words with rate ratios, 90% intervals and q-values; its extractive summary; what the groups
        share; and a permutation test of whether they differ at all.
    """
    _check_request(method, redundancy, words=words, sentences=sentences, top_words=top_words)
    story = _story(model, preset) if arguments or model is not None else None
    given = Options.of(compare, locals(), story)
    reading, design = given.among(READING), given.among(("cluster", "adjust"))
    fitting = given.among(name for name in given.own if name not in (*_SUMMARIZING, *READING)) | given.story
    rows = given.own.get("aspects", False if method in BASELINES else "auto")
    if not isinstance(given.own.get("aspects"), bool | None):
        from .models.core.roles import check_aspects

        check_aspects(rows)  # now, and not after a long fit
    if path := saved_fit(source):
        source = load(path)

    fitted: Fit | None = None
    if isinstance(source, Fit):
        _refuse_changing(source, preset, reading | fitting)
        fitted, corpus, preset = source, source.corpus, source.settings.get("preset")
        seed = fitted.settings["seed"] if seed is None else seed
    else:
        seed = 0 if seed is None else seed
        is_fitted = bool(fitting) or method not in BASELINES
        with while_waiting(_load_training if is_fitted and "torch" not in sys.modules else None):
            corpus = as_corpus(source, on_disk=batch_size is not None, preset=preset, **reading)
        if against is not None:
            corpus.group_index(against)  # a wrong name is refused now, not after a long fit
        make_design(corpus, **design)  # and so is a wrong field
        if is_fitted:
            from ._fit.train import fit
            from .models import STORY_NAMES

            if story is not None and story.name not in STORY_NAMES:
                fitting["model"] = story  # its file has run once
            fitted = fit(corpus, preset=preset, seed=seed, progress=progress, **fitting)

    defaults = get_preset(preset)
    method = method or defaults.method
    found, notices = None, list[str]()
    if rows is not False:
        from ._aspects import aspects_for

        found, notices = aspects_for(
            corpus, fitted, "auto" if rows is True else rows, seed, given.among(("device", "threads"))
        )
    record = compare_groups(
        corpus,
        fitted.posterior.distributions if fitted else None,
        method=BASELINES.get(method, method) if isinstance(method, str) else method,
        words=words,
        sentences=defaults.sentences if words is None and sentences is None else sentences,
        top_words=top_words,
        against=against,
        query=query,
        seed=seed,
        facts=_fact_finder(redundancy),
        settings=_settings(corpus, fitted, seed, redundancy) | {"aspects": describe(rows)},
        aspects=found,
        topics=_document_topics(fitted),
        **design,
    )
    return Comparison._from_record(
        replace(record, notices=[*corpus.notices, *notices, *record.notices]), fit=fitted, corpus=corpus
    )


def _load_training() -> None:
    """Importing torch takes as long as reading a hundred papers, and one core can do each."""
    import_module("._fit.train", __package__)


def _story(model: "str | Story | None", preset: str | None) -> "Story":
    from .models import get_story  # loads torch, which a baseline or a saved fit does without

    return get_story(get_preset(preset).model if model is None else model)


def _check_request(method: str | Selector | None, redundancy: str | None, **limits: int | None) -> None:
    if method is not None and not callable(method) and method not in (*METHODS, *BASELINES):
        raise ValueError(f"there is no method {method!r}; choose from {', '.join([*METHODS, *BASELINES])}")
    if redundancy not in (None, "units"):
        raise ValueError(f"there is no redundancy control {redundancy!r}; the only one is 'units'")
    if limits["words"] is not None and limits["sentences"] is not None:
        raise ValueError("limit a summary by words or by sentences, not by both")
    for name, limit in limits.items():
        if limit is not None:
            check_count(name, limit)


def _refuse_changing(fit: Fit, preset: str | None, options: dict[str, Any]) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise ValueError(f"{given[0]} cannot change a fit that is already made; leave it out, or refit")
    if preset not in (None, fit.settings.get("preset")):
        raise ValueError(f"this fit was not made with the preset {preset!r}; leave the preset out, or refit")


def _document_topics(fit: Fit | None) -> DocumentTopics | None:
    if fit is None or not len(fit.topic_words):
        return None
    try:
        return DocumentTopics(fit.document_topics, [*fit.posterior.dead_topics, *fit.posterior.twin_topics])
    except ValueError:  # a minibatch fit keeps none, and its story's code is not at hand to find them
        return None


def _fact_finder(redundancy: str | None) -> FactFinder | None:
    if redundancy is None:
        return None
    from ._units.find import shared_facts

    return shared_facts


def _settings(corpus: Corpus, fit: Fit | None, seed: int, redundancy: str | None) -> dict[str, Any]:
    """What it takes to repeat the run, besides what the summarizer records itself."""
    settings = {"version": __version__, "reading": corpus.settings} | (fit.settings if fit else {})
    if fit and fit.settings["seed"] != seed:
        settings["fit_seed"] = fit.settings["seed"]
    if redundancy:
        settings["redundancy"] = redundancy
    return settings
