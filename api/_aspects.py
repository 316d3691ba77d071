"""Where a comparison's aspects come from: the fit at hand if its story has some, and else the story `aspects`."""

from typing import Any
from weakref import WeakKeyDictionary

from ._fit.record import Fitted
from .corpus import Corpus
from .inference import FitOptions
from .inference.aspects import find_aspects
from .inference.posterior.aspects import sentence_aspects
from .models import Aspects, get_story
from .results.aspects import SentenceAspects

Found = tuple[SentenceAspects | None, list[str]]  # and notices

_LATEST: WeakKeyDictionary[Fitted, tuple[str, Found]] = WeakKeyDictionary()  # one fit is often compared many times


def aspects_for(corpus: Corpus, fit: Fitted | None, aspects: Aspects, seed: int, training: dict[str, Any]) -> Found:
    request = repr((aspects, seed))
    if fit is not None and fit in _LATEST and _LATEST[fit][0] == request:
        return _LATEST[fit][1]
    found, notices = _of_the_fit(fit) if fit is not None and aspects == "auto" else (None, [])
    if found is None:
        found, more = find_aspects(get_story("aspects"), corpus, aspects, FitOptions(seed=seed, **training))
        notices += more
    if fit is not None:
        _LATEST[fit] = request, (found, notices)
    return found, notices


def _of_the_fit(fit: Fitted) -> Found:
    if len(fit.topic_words) or not len(fit.corpus.sentences):  # a story with aspects has no topics
        return None, []
    try:
        story = fit.story
    except ValueError as error:
        has_aspects = "aspects" in fit.posterior.arguments
        return None, [f"The table comes from the bundled story aspects, since {error}."] if has_aspects else []
    return sentence_aspects(story, fit.posterior, fit.corpus, training=fit.corpus), []
