"""`compare`: read, fit and summarize in one call."""

from dataclasses import replace
from typing import Any

from . import __version__
from ._fit.model import Fit, load
from ._presets import get_preset
from ._results import Comparison
from ._sources import as_corpus, saved_fit, split_reading_options
from .corpus import Corpus
from .summarize import METHODS, Selector, compare_groups
from .summarize.candidates import check_count, group_index
from .summarize.selection.baselines import BASELINES
from .summarize.task import FactFinder


def compare(
    source: Corpus | Fit | Any,
    *,
    words: int | None = None,
    sentences: int | None = None,
    top_words: int = 10,
    against: str | None = None,
    query: str | None = None,
    method: str | Selector | None = None,
    redundancy: str | None = None,
    model: Any = None,
    preset: str | None = None,
    seed: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Comparison:
    """Say how groups of documents differ: each group's distinctive words, and sentences quoted from it.

    Args:
        source: anything that `read` takes, a `Corpus`, a `Fit`, or the path of a saved fit.
        words: the most words in each group's summary.
        sentences: or its number of sentences.
        top_words: how many distinctive words and phrases to list for each group.
        against: set each group against this one, not against all the rest.
        query: keep to the differences on this subject.
        method: how sentences are chosen: "coverage" (the default), the paper's "dsw" or "dgp", or one of the
            baselines "centroid", "lexrank", "mmr", "dss" and "cds", for which no model is fitted unless asked for.
        redundancy: "units" makes the default method also avoid sentences whose content units it has already stated.
        model: the story to fit; see `fit`.
        preset: "paper" reads, fits and summarizes as He, Li and Zhuge (2016) did.
        seed: 0 by default; for a `Fit`, the seed that it was fitted with.
        progress: show the fit's progress on standard error. By default only long fits in a terminal or notebook do.
        **options: any option of `read` or `fit`, or an argument of the story, such as `language` or `topics`.
    """
    _check_request(method, redundancy, words=words, sentences=sentences, top_words=top_words)
    if model is not None:
        options["model"] = model
    if path := saved_fit(source):
        source = load(path)

    fitted: Fit | None = None
    if isinstance(source, Fit):
        _refuse_changing(source, preset, options)
        fitted, corpus, preset = source, source.corpus, source.settings.get("preset")
        seed = fitted.settings["seed"] if seed is None else seed
    else:
        seed = 0 if seed is None else seed
        reading, fitting = split_reading_options(options)
        corpus = as_corpus(source, on_disk=fitting.get("batch_size") is not None, preset=preset, **reading)
        if against is not None:
            group_index(corpus, against)  # a wrong name is refused now, not after a long fit
        if fitting or method not in BASELINES:
            from ._fit.train import fit

            fitted = fit(corpus, preset=preset, seed=seed, progress=progress, **fitting)

    defaults = get_preset(preset)
    method = method or defaults.method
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
        settings=_settings(corpus, fitted, seed, redundancy),
    )
    return Comparison._from_record(replace(record, notices=[*corpus.notices, *record.notices]), fit=fitted)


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
