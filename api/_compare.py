"""`compare`: read, fit and summarize in one call."""

from copy import copy
from dataclasses import replace
from typing import Any

from ._fit.model import Fit, load
from ._fit.rows import Rows, fit_rows
from ._fit.storage import describe
from ._groups import check_find_groups, find_groups
from ._options import CompareOptions, SummaryOptions, story_arguments
from ._presets import get_preset
from ._results import Comparison
from ._sources import as_corpus, saved_fit
from ._version import __version__
from .corpus import Corpus
from .corpus.errors import check_count
from .corpus.keywords import among, names_of, takes
from .corpus.options import ReadOptions
from .inference.options import TrainingOptions
from .results.distributions import DocumentTopics
from .results.evidence import EvidenceMatrix
from .results.learned import Learned
from .summarize import METHODS, compare_groups
from .summarize.selection.baselines import BASELINES
from .summarize.statistics import check_design

_NOT_FOR_FIT = {*names_of(SummaryOptions), "find_groups", "clusters"}
# Options that apply to a fit that is already made, and that do not make a baseline fit a story.
_ANY_SOURCE = {*_NOT_FOR_FIT, "aspects", "kinds", "preset", "seed", "progress"}


@takes(CompareOptions, story_arguments=True)
def compare(source: Corpus | Fit | Any, **options: Any) -> Comparison:
    """Say how groups of documents differ: a table of what each uses and finds, its distinctive words, and quotes.

    Args:
        source: Anything that `read` takes, a `Corpus`, a `Fit`, or the path of a saved fit. A fit keeps its own
            preset and seed, and refuses options of reading and training.
        **options
        **arguments: The story's own, such as `word_prior`.

    Returns:
        The table and its evidence matrix; each group's words with rate ratios, 90% intervals and q-values; its
        extractive summary; what the groups share; and a permutation test of whether they differ at all.
    """
    _check_request(options)
    source = load(path) if (path := saved_fit(source)) else source
    if options.get("method") in BASELINES and "kinds" not in options:
        options.setdefault("aspects", False)
    corpus, fit, rows = _from_fit(source, options) if isinstance(source, Fit) else _from_source(source, options)
    recorded = fit.settings if fit else options
    seed, preset = options.get("seed", recorded.get("seed", 0)), get_preset(recorded.get("preset"))
    learned = Learned(fit.posterior.distributions if fit else None, _document_topics(fit), rows.aspects, rows.kinds)

    summary = among(options, SummaryOptions)
    method, redundancy = summary.pop("method", preset.method), summary.pop("redundancy", None)
    if "words" not in summary:
        summary.setdefault("sentences", preset.sentences)
    if redundancy:
        from ._units.find import shared_facts

        summary["facts"] = shared_facts
    record = compare_groups(
        corpus,
        learned,
        method=BASELINES.get(method, method),
        seed=seed,
        settings=_settings(corpus, fit, seed, redundancy) | {"aspects": describe(rows.request)},
        **summary,
    )
    notices = [*corpus.notices, *rows.notices, *record.notices]
    return Comparison._from_record(
        replace(record, notices=notices, matrix=_with_probabilities(record.matrix, rows)), fit=fit, corpus=corpus
    )


def _check_request(options: dict[str, Any]) -> None:
    """Refuse what can be refused before anything is read."""
    method, redundancy = options.get("method"), options.get("redundancy")
    if method is not None and not callable(method) and method not in (*METHODS, *BASELINES):
        raise ValueError(f"there is no method {method!r}; choose from {', '.join([*METHODS, *BASELINES])}")
    if redundancy not in (None, "units"):
        raise ValueError(f"there is no redundancy control {redundancy!r}; the only one is 'units'")
    check_find_groups(options.get("find_groups"))
    if "words" in options and "sentences" in options:
        raise ValueError("limit a summary by words or by sentences, not by both")
    for name in options.keys() & {"words", "sentences", "top_words"}:
        check_count(name, options[name])
    if not isinstance(options.get("aspects", True), bool):
        from .models.core.roles import check_aspects

        check_aspects(options["aspects"])


def _from_fit(fit: Fit, options: dict[str, Any]) -> tuple[Corpus, Fit | None, Rows]:
    """A user's fit keeps its own rows when others are asked for. One without groups is fitted again with some."""
    if changes := [name for name in options if name not in _ANY_SOURCE]:
        raise ValueError(f"{changes[0]} cannot change a fit that is already made; leave it out, or refit")
    if options.get("preset") not in (None, fit.settings.get("preset")):
        raise ValueError(f"this fit was not made with the preset {options['preset']!r}; leave the preset out, or refit")
    if len(fit.groups) == 1 or options.get("find_groups"):
        return _from_source(fit.corpus, {"seed": fit.settings["seed"]} | options, fit)
    request, kinds, own = options.get("aspects", True), options.get("kinds"), fit.rows
    if request is False:
        return fit.corpus, fit, replace(own or Rows(False), request=False, aspects=None, kinds=None, notices=[])
    if (
        own
        and own.request is not False
        and not kinds
        and (request is True or describe(request) == describe(own.request))
    ):
        return fit.corpus, fit, own
    fit = fit if request is True and not kinds else copy(fit)
    return fit.corpus, fit, fit.fit_rows(request, kinds)


def _from_source(source: Any, options: dict[str, Any], earlier: Fit | None = None) -> tuple[Corpus, Fit | None, Rows]:
    reading, request = among(options, ReadOptions), options.get("find_groups")
    fitting = {name: options[name] for name in options.keys() - _NOT_FOR_FIT - (reading.keys() - {"preset"})}
    needs_fit = options.get("method") not in BASELINES or options.keys() - _ANY_SOURCE - reading.keys()
    if needs_fit:
        from ._fit.train import check_outputs, fit
        from .models import STORY_NAMES, get_story

        story = get_story(options.get("model") or get_preset(options.get("preset")).model)
        story_arguments("compare", story, options, CompareOptions)
        check_outputs(options)
        if story.name not in STORY_NAMES:
            fitting["model"] = story  # so that its file runs only once
    corpus = as_corpus(source, on_disk="batch_size" in options, keep_missing=request == "missing", **reading)
    rows: Rows | None = None
    if (corpus.group_ids < 0).any() or len(corpus.groups) == 1 or request not in (None, False, "missing"):
        corpus, rows = find_groups(corpus, options, earlier)
        fitting = {name: value for name, value in fitting.items() if name not in ("aspects", "kinds")}
    if "against" in options:
        corpus.group_index(options["against"])  # a wrong name or field is refused now, not after a long fit
    check_design(corpus, options.get("cluster"), options.get("adjust"))
    if not needs_fit:
        return corpus, None, rows or fit_rows(corpus, options.get("aspects", True), options.get("kinds"), None, options)
    fitted = fit(corpus, **fitting)
    fitted.rows = rows or fitted.rows or fitted.fit_rows(**among(options, TrainingOptions))
    return corpus, fitted, fitted.rows


def _with_probabilities(matrix: EvidenceMatrix | None, rows: Rows) -> EvidenceMatrix | None:
    if matrix is None or rows.group_probabilities is None:
        return matrix
    pairs = zip(matrix.papers, rows.group_probabilities.tolist(), strict=True)
    return replace(matrix, papers=[replace(paper, probability=probability) for paper, probability in pairs])


def _document_topics(fit: Fit | None) -> DocumentTopics | None:
    if fit is None or fit.posterior.document_topics is None or not len(fit.topic_words):
        return None
    return DocumentTopics(fit.posterior.document_topics, [*fit.posterior.dead_topics, *fit.posterior.twin_topics])


def _settings(corpus: Corpus, fit: Fit | None, seed: int, redundancy: str | None) -> dict[str, Any]:
    """What it takes to repeat the run, besides what the summarizer records itself."""
    settings = {"version": __version__, "reading": corpus.settings} | (fit.settings if fit else {})
    if fit and fit.settings["seed"] != seed:
        settings["fit_seed"] = fit.settings["seed"]
    if redundancy:
        settings["redundancy"] = redundancy
    return settings
