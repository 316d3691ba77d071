"""`fit`: from a corpus and a story to a `Fit`."""

from dataclasses import replace
from numbers import Integral
from typing import Any

from .._options import ModelOptions, story_arguments
from .._presets import get_preset
from .._sources import as_corpus
from ..corpus import Corpus, InputError
from ..corpus.keywords import among, takes
from ..corpus.options import ReadOptions
from ..corpus.storage.outputs import check_output
from ..inference import fit_story
from ..inference.options import FitOptions, TrainingOptions
from ..models import STORY_NAMES, Story, get_story
from .model import Fit
from .progress import shown_progress
from .start import start_of

MANY_TOPICS = 1000
MAX_TABLE_ENTRIES = 2**28  # topics x vocabulary: 1 GB, of which a fit holds several copies


@takes(ModelOptions, story_arguments=True)
def fit(corpus: Corpus | Any, model: str | Story | None = None, **options: Any) -> Fit:
    """Fit a generative story to grouped documents.

    Args:
        corpus: A `Corpus`, or anything that `read` takes.
        **options
        **arguments: The story's own, such as `topic_prior` and `word_prior`.

    Returns:
        The variational posterior with its corpus: point estimates (MAP) of the background θ0 and the deviations η,
        Gamma posteriors over their variances σ, and Dirichlet posteriors over topics and mixtures.
    """
    preset, training = options.get("preset"), among(options, TrainingOptions)
    story = get_story(get_preset(preset).model if model is None else model)
    arguments = story_arguments("fit", story, options, ModelOptions)
    check_outputs(options)
    corpus = as_corpus(corpus, on_disk="batch_size" in options, **among(options, ReadOptions))
    _refuse_too_many_topics(arguments.get("topics"), corpus)
    init = start_of(options["init"], corpus) if "init" in options else None
    with shown_progress(options.get("progress"), options.get("callback")) as on_step:
        chosen = replace(FitOptions(**training), callback=on_step, init=init)
        posterior = fit_story(story, corpus, arguments, chosen, preset=preset)
    settings = {
        "model": story.name,
        "built_in": model is None or (isinstance(model, str) and model in STORY_NAMES),
        "seed": int(chosen.seed),
    } | {name: options.get(name) for name in ("preset", "steps", "tolerance", "batch_size", "restarts")}
    fitted = Fit(corpus, posterior, settings, story)
    if options.keys() & {"aspects", "kinds"}:
        fitted.fit_rows(options.get("aspects", "auto"), options.get("kinds"), **training)
    return fitted


def check_outputs(options: dict[str, Any]) -> None:
    """Refuse a log or a checkpoint that would replace a file of another kind."""
    for kind in options.keys() & {"log", "checkpoint"}:
        check_output(options[kind], kind)


def _refuse_too_many_topics(topics: Any, corpus: Corpus) -> None:
    """Now, and not once the memory is full."""
    if isinstance(topics, Integral) and int(topics) > MANY_TOPICS:
        words, size = int(corpus.counts.sum()), len(corpus.vocabulary)
        if int(topics) > (most := max(MANY_TOPICS, min(words, MAX_TABLE_ENTRIES // size))):
            raise InputError(
                f"--topics {int(topics):,} is too many for {words:,} counted words in a vocabulary of {size:,}; "
                f"the limit here is {most:,}, and the default suits most corpora"
            )
