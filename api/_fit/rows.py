"""Fitting the two small stories behind the comparison table: `aspects` for sentences, and `kinds` for concepts."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..corpus import Corpus
from ..results.aspects import SentenceAspects
from ..results.concepts import ConceptKinds
from ..results.posterior import Posterior

if TYPE_CHECKING:
    from ..models import Aspects, Story


@dataclass(frozen=True)
class Rows:
    """What those stories learned. A fit saves it, so that comparing needs no more training."""

    request: Any  # the `aspects` option that they were fitted for
    aspects: SentenceAspects | None = None  # None where there is no table; the notices say why
    kinds: ConceptKinds | None = None  # None where the rows list words, and not concepts
    notices: list[str] = field(default_factory=list)
    group_probabilities: np.ndarray | None = None  # of each document's group, where `find_groups` gave it one


def fit_rows(
    corpus: Corpus,
    request: "Aspects | bool",
    kinds: "str | Story | None",
    own: "tuple[Story, Posterior] | None",
    training: dict[str, Any],
) -> Rows:
    """Give each sentence an aspect, and each concept of each document a kind.

    Args:
        request: The `aspects` option.
        kinds: A story in place of the bundled `kinds`.
        own: A fitted story that has aspects, in place of the bundled `aspects`. For other rows than its own, the
            same story is fitted again.
        training: Options of `fit`, of which the seed, the device and the threads apply.
    """
    if request is False:
        return Rows(False)
    from ..inference.aspects import find_aspects
    from ..inference.kinds import find_kinds
    from ..inference.options import FitOptions
    from ..inference.posterior.aspects import sentence_aspects
    from ..models import get_story

    request = "auto" if request is True else request
    chosen = {name: training[name] for name in training.keys() & {"seed", "device", "threads"}}
    options = FitOptions(**chosen, single_process=True)  # under torchrun, only one process saves or compares
    aspects, notices = None, list[str]()
    if own and len(corpus.sentences) and request in ("auto", own[1].arguments["aspects"]):
        aspects = sentence_aspects(*own, corpus, training=corpus, device=options.device)
    if aspects is None:
        aspects, notices = find_aspects(own[0] if own else get_story("aspects"), corpus, request, options)
    found, more = find_kinds(get_story(kinds or "kinds"), corpus, request, aspects, options)
    return Rows(request, aspects, found, notices + more)
