"""`rank_stories`: which story, and how many topics, predict held-out text best?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._sources import as_corpus
from ..corpus import Corpus
from ..corpus.keywords import names_of
from ..corpus.options import ReadOptions
from ..evaluation.perplexity import hold_out, split_corpus, split_tokens
from ..inference.data import Indexed
from ..inference.posterior.predict import completion_log_likelihood
from ..models import Story, get_story
from .train import fit


def rank_stories(
    corpus: Corpus | Any,
    stories: Mapping[str, Any] | Sequence[str],
    *,
    topics: int | Sequence[int] | None = None,
    held_out: float = 0.2,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Fit stories to the same training documents, and rank them by document completion on the others.

    Half of each held-out document's words give its mixture, and the other half are scored.

    Args:
        corpus: a `Corpus`, or anything that `read` takes.
        stories: names for them, each with a story as `fit` takes it, or a pair of a story and its own keywords.
            A list of built-in names will do too.
        topics: a number of topics, or several, for every story that has that argument.
        held_out: the share of each group's documents that no story is fitted to.
        seed: of the split and of the fits.
        **options: those of `read` and `fit`, for all stories.

    Returns:
        A row for each fit, the best first. `score` is the log-likelihood in nats a word, and `difference` its gap to
        the best. `standard_error` and `difference_error` take documents as the units, and the latter pairs them.
    """
    if not 0 < held_out < 1:
        raise ValueError(f"held_out must be between 0 and 1, not {held_out!r}")
    candidates = _candidates(stories, topics)
    reading = {name: options.pop(name) for name in names_of(ReadOptions) if name in options}
    whole = as_corpus(corpus, on_disk=False, preset=options.get("preset"), **reading)
    training, held = map(Indexed.of, split_corpus(whole, held_out, seed), hold_out(whole.group_ids, held_out, seed))
    seen, unseen = split_tokens(held.counts, seed)
    words = unseen.sum(axis=1)
    if np.count_nonzero(words) < 2:
        raise ValueError("fewer than two held-out documents have words to score; a larger corpus or held_out is needed")
    scores, sizes = {}, {}
    for name, (story, own) in candidates.items():
        keywords: dict[str, Any] = {"seed": seed, **options, **own}
        fitted = fit(training, story, **keywords)
        scores[name] = completion_log_likelihood(story, fitted.posterior, held, seen, unseen, training=training)
        sizes[name] = len(fitted.topic_words)
    best = max(scores.values(), key=np.sum)
    rows = {
        name: (sizes[name], *_per_word(each, words), *_per_word(each - best, words)) for name, each in scores.items()
    }
    columns = ["topics", "score", "standard_error", "difference", "difference_error"]
    table = pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("story")
    return table.assign(perplexity=np.exp(-table["score"])).sort_values("score", ascending=False, kind="stable")


def _candidates(
    stories: Mapping[str, Any] | Sequence[str], topics: int | Sequence[int] | None
) -> dict[str, tuple[Story, dict[str, Any]]]:
    if not isinstance(stories, Mapping):
        stories = {str(name): name for name in ([stories] if isinstance(stories, str) else stories)}
    sizes = [] if topics is None else np.atleast_1d(topics).tolist()
    found = {}
    for name, entry in stories.items():
        model, own = entry if isinstance(entry, tuple) else (entry, {})
        story = get_story(model)
        if not sizes or "topics" in own or "topics" not in story.argument_names:
            found[name] = story, own
            continue
        found |= {f"{name} ({size} topics)" if sizes[1:] else name: (story, own | {"topics": size}) for size in sizes}
    if not found:
        raise ValueError("there is no story to rank")
    return found


def _per_word(totals: np.ndarray, words: np.ndarray) -> tuple[float, float]:
    """A ratio of sums over documents, and its standard error by the delta method."""
    ratio = totals.sum() / words.sum()
    return ratio, np.std(totals - ratio * words, ddof=1) * np.sqrt(len(words)) / words.sum()
