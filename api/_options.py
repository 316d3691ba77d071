"""The options of `fit` and `compare`. Those of reading and of training are declared where they are used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .corpus.errors import unknown_option
from .corpus.keywords import names_of
from .corpus.options import ReadOptions
from .inference.options import TrainingOptions

if TYPE_CHECKING:
    from ._fit.model import Fit
    from .models import Aspects, Story
    from .summarize import Selector

SHARED_WITH_STORIES = ("topics", "aspects")  # options that are also arguments of the stories that have them


@dataclass(frozen=True, kw_only=True)
class ModelOptions(TrainingOptions, ReadOptions):
    """Which stories are fitted.

    Args:
        model: The name of a bundled story (by default "contrast"), "file.py:name", or a `Story`.
        topics: The number of shared topics. The default suits the corpus's size.
        aspects: The rows of the table. "research" gives problem, method, data, evaluation and results; "trials"
            gives population, intervention, comparator, outcomes, design and results; `{"cost": ["price", "fee"]}`
            names rows by cue words; a number learns so many rows; False leaves the table out. "auto", the default,
            chooses from the text.
        kinds: Your copy of the story `kinds`, which gives each concept its row: "file.py:name", or a `Story`.
        init: An earlier fit, or its file, whose topics and parameters this one starts from. It may be of another story.
        progress: Show progress on standard error. By default only long fits in a terminal or notebook do.
    """

    model: "str | Story | None" = None
    topics: int | None = None
    aspects: "Aspects | bool | None" = None
    kinds: "str | Story | None" = None
    init: "Fit | str | Path | None" = None
    progress: bool | None = None


@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    """What a comparison shows of a fit.

    Args:
        words: The most words in each group's summary; 250 by default.
        sentences: Or its number of sentences.
        top_words: How many distinctive words and phrases to list for each group.
        against: Set each group against this one, not against all the rest.
        query: Keep to the differences on this subject.
        cluster: A metadata field, such as "author", whose values are the independent evidence in place of documents.
            By default one is chosen from the metadata; False uses none.
        adjust: Metadata fields, such as ["year"], to hold equal between the groups. By default the year is, unless it
            defines the groups; False holds nothing equal.
        method: How sentences are chosen: "aspects" (the default), "coverage", the paper's "dsw" or "dgp", or one of the
            baselines "centroid", "lexrank", "mmr", "dss" and "cds", which fit no model and no table unless asked to.
        redundancy: "units" makes the default method also avoid sentences whose content units it has already stated.
    """

    words: int | None = None
    sentences: int | None = None
    top_words: int = 10
    against: str | None = None
    query: str | None = None
    cluster: str | bool | None = None
    adjust: str | Sequence[str] | bool | None = None
    method: "str | Selector | None" = None
    redundancy: str | None = None


@dataclass(frozen=True, kw_only=True)
class CompareOptions(SummaryOptions, ModelOptions):
    """Where the groups come from, if not from the source.

    Args:
        find_groups: Find this many groups in the text. "auto", the default for a source without groups, chooses the
            number. "missing" gives the likeliest group to each document that lacks one. Such groups are described,
            and never tested.
        clusters: Your copy of the story `clusters`, which finds them: "file.py:name", or a `Story`.
    """

    find_groups: int | str | None = None
    clusters: "str | Story | None" = None


def story_arguments(function: str, story: "Story", options: Mapping[str, Any], record: type) -> dict[str, Any]:
    """The keywords of a call that are for the story. Wrong ones are refused now, and not after the reading."""
    from .models import StoryError

    known, own = names_of(record), story.argument_names
    for name in options:
        if name in known and name in own and name not in SHARED_WITH_STORIES:
            raise StoryError(f"{name!r} is an option of {function}; rename that argument of the story '{story.name}'")
        if name not in known and name not in own and not story.takes_any_argument:
            message = unknown_option(function, name, [*known, *own])
            if not message.endswith("?"):
                listed = ", ".join(own) or "none"
                message = f"{function} has no option {name!r}, and the story '{story.name}' has only: {listed}"
            raise StoryError(message)
    arguments = {name: value for name, value in options.items() if name not in known or name == "topics"}
    if "aspects" in own and not isinstance(options.get("aspects", True), bool):
        arguments["aspects"] = options["aspects"]
    return arguments
