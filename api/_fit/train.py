"""`fit`: from a corpus and a story to a `Fit`."""

from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from .._options import READING, Options
from .._presets import get_preset
from .._sources import as_corpus
from ..corpus import Corpus, InputError
from ..corpus.options import Groups, Keywords, Ranges, Words
from ..corpus.text.tokens import Tokenizer
from ..inference import FitOptions, fit_story
from ..models import STORY_NAMES, Story, get_story
from .model import Fit
from .progress import Callback, shown_progress
from .start import start_of

MANY_TOPICS = 1000
MAX_TABLE_ENTRIES = 2**28  # topics x vocabulary: 1 GB, of which a fit holds several copies


def fit(
    corpus: Corpus | Any,
    model: str | Story | None = None,
    *,
    preset: str | None = None,
    inference: str | None = None,
    seed: int = 0,
    device: str = "auto",
    steps: int | None = None,
    tolerance: float | None = None,
    batch_size: int | None = None,
    threads: int | None = None,
    checkpoint: str | Path | None = None,
    checkpoint_seconds: float = 60,
    resume: bool = False,
    progress: bool | None = None,
    callback: Callback | None = None,
    log: str | Path | None = None,
    restarts: int = 1,
    init: Fit | str | Path | None = None,
    topics: int | None = None,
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
) -> Fit:
    """Fit a generative story to grouped documents.

    Args:
        corpus: a `Corpus`, or anything that `read` takes.
        model: the name of a built-in story (default "contrast"), "file.py:name", or a `Story`.
        preset: "paper" gives dTM-SAGE with the topics, priors and starting values of He, Li and Zhuge (2016).
        inference: "collapsed" (the default), "mean-field" or "adam".
        seed: the same seed gives the same fit on the same CPU and number of threads. A GPU adds in no fixed order.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps". "auto" takes a CUDA device that works and has room,
            unless the corpus is small.
        steps: the most steps to take.
        tolerance: stop when the objective improves by less than this.
        batch_size: documents in each step; all of them by default.
        threads: CPU threads; all cores by default.
        checkpoint: a file that receives the run's state every `checkpoint_seconds`, and on Ctrl-C.
        resume: continue from `checkpoint`.
        progress: show progress on standard error. By default only long fits in a terminal or notebook do.
        callback: called after each step with its `step`, `max_steps`, `objective` and `seconds`.
        log: a JSON Lines file that receives the same.
        restarts: fit from so many random starts, and keep the one with the highest objective.
        init: an earlier fit, or its file, whose topics and parameters this one starts from. It may be of another story.
        topics: the number of shared topics. The default suits the corpus's size.
        language, ..., processes: how a source is read; see `read`.
        **arguments: the story's own, such as `topic_prior` and `word_prior`.

    Returns:
        The variational posterior with its corpus: point estimates (MAP) of the background θ0 and the deviations η,
        Gamma posteriors over their variances σ, and Dirichlet posteriors over topics and mixtures.
    """
    story = get_story(get_preset(preset).model if model is None else model)
    given = Options.of(fit, locals(), story)
    corpus = as_corpus(corpus, on_disk=batch_size is not None, preset=preset, **given.among(READING))
    _refuse_too_many_topics(given.story.get("topics"), corpus)
    with shown_progress(progress, callback) as on_step:
        options = FitOptions(
            inference=inference,
            seed=seed,
            device=device,
            steps=steps,
            tolerance=tolerance,
            batch_size=batch_size,
            threads=threads,
            checkpoint=checkpoint,
            checkpoint_seconds=checkpoint_seconds,
            resume=resume,
            callback=on_step,
            log=log,
            restarts=given.own.get("restarts", 1),
            init=start_of(given.own["init"], corpus) if "init" in given.own else None,
        )
        posterior = fit_story(story, corpus, given.story, options, preset=preset)
    settings = {
        "model": story.name,
        "built_in": model is None or (isinstance(model, str) and model in STORY_NAMES),
        "preset": preset,
        "seed": int(seed),
        "steps": steps,
        "tolerance": tolerance,
        "batch_size": batch_size,
        "restarts": given.own.get("restarts"),
    }
    return Fit(corpus, posterior, settings, story)


def _refuse_too_many_topics(topics: Any, corpus: Corpus) -> None:
    """Now, and not once the memory is full."""
    if isinstance(topics, Integral) and int(topics) > MANY_TOPICS:
        words, size = int(corpus.counts.sum()), len(corpus.vocabulary)
        if int(topics) > (most := max(MANY_TOPICS, min(words, MAX_TABLE_ENTRIES // size))):
            raise InputError(
                f"--topics {int(topics):,} is too many for {words:,} counted words in a vocabulary of {size:,}; "
                f"the limit here is {most:,}, and the default suits most corpora"
            )
