"""What the matrix says of a study as a whole: its sample size and its main finding."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...corpus.corpus import Corpus
from ...results.aspects import SentenceAspects
from ..selection.standalone import quotable
from ..statistics import split_by_group
from ..units.numbers import find_figures

_PEOPLE = (
    r"patients|participants|subjects|women|men|children|adults|adolescents|infants|neonates|babies|survivors|people"
    r"|persons|individuals|volunteers|students|pupils|mothers|parents|couples|families|households|dyads|respondents"
    r"|\w+patients|pts|cases|residents|veterans|smokers|workers|nurses|physicians|girls|boys|males|females|youths?"
    r"|athletes|players|caregivers|recipients|users|drinkers|rats|mice|animals"
)
_MENTIONS_SIZE = re.compile(rf"\b(?:{_PEOPLE}|n ?=)", re.IGNORECASE)
_COUNTS_PEOPLE = re.compile(
    r" (?:\([^)]*\) )?(?:(?!(?:of|in|for|and|or|to|per|months?|years?|weeks?|days?|studies|trials)\b)[^\s(]+ ){0,6}?"
    rf"(?:{_PEOPLE})\b",
    re.IGNORECASE,
)
_N_EQUALS = re.compile(r"\bn ?= ?$", re.IGNORECASE)
_OF_PEOPLE = re.compile(rf"\b(?:{_PEOPLE})\b(?:(?!random|assign|allocat|receiv)[^()])*\(n ?= ?$", re.IGNORECASE)
_ASSIGNS = re.compile(r"\b(?:randomi[sz]ed(?! (?:\w+\W+){0,3}(?:trial|study))|randomly|assign|allocat|divided)", re.I)
_ENROLS = re.compile(r"\b(?:enrol|recruit|includ|participated|entered|accru|trial|study|studied|analy[sz]ed)", re.I)
_NOT_ENROLLED = re.compile(r"\b(?:screened|approached|invited|planned|needed|required|died|withdrew|excluded)", re.I)
_ONE_ARM = re.compile(r"\b(?:each|per) (?:group|arm)\b|^[^,;]{0,40}\bin the [\w -]+ (?:group|arm)\b", re.IGNORECASE)
_IN_AN_ARM = re.compile(r"[^,;()]{0,40}?\b(?:to|from|in) (?:the )?(?:[\w-]+ ){1,3}(?:group|arm)\b", re.IGNORECASE)
_JOINS_ARMS = re.compile(r"\b(?:and|compared with) [\w-]+$")
_PROTOCOL = re.compile(r"\b(?:(?:study|trial|review) protocol|protocol (?:for|of) an? .*(?:trial|study|review))", re.I)
_FUTURE_SHARE = 0.2  # of a protocol's sentences that say what "will" be done
_ABSTRACT_SENTENCES = 12
_SEARCHED_SENTENCES = 150  # a paper states its size in its abstract or its methods


class Size(NamedTuple):
    """A number of people, and the sentence that states it."""

    people: int
    sentence: int
    probability: float  # its share of the scores of all the numbers that the study states


def sample_size(sentences: Iterable[str]) -> Size | None:
    """Return the number of participants that a study's sentences state, preferring the number randomised."""
    stated = [
        (people, place, score)
        for place, text in enumerate(islice(sentences, _SEARCHED_SENTENCES))
        if _MENTIONS_SIZE.search(text)
        for people, score in _stated_sizes(text)
    ]
    numbers = [people for people, _, _ in stated]
    # Arms that add up to a number confirm it, and show that they are not the whole themselves.
    totals = {
        sum(numbers[start:end])
        for start in range(len(numbers))
        for end in range(start + 2, start + 5)[: len(numbers) - start - 1]
    }
    scores = np.array([score + 2 * (people in totals) + (people == max(numbers)) for people, _, score in stated])
    if not len(scores) or scores.max() < 1:
        return None
    people, place, _ = stated[scores.argmax()]
    weights = np.exp(scores)
    return Size(people, place, float(weights[np.equal(numbers, people)].sum() / weights.sum()))


def _stated_sizes(text: str) -> Iterator[tuple[int, int]]:
    """Yield each number of people in a sentence, with a score for its being the study's size."""
    context = 2 * bool(_ASSIGNS.search(text)) + bool(_ENROLS.search(text))
    found: list[tuple[int, bool]] = []  # and whether it may be the whole
    ends: list[int] = []
    for figure in find_figures(text):
        if figure.measure or isinstance(figure.value, str) or figure.value < 2 or figure.value % 1:
            continue
        before, after = text[: figure.start], text[figure.end :]
        if _N_EQUALS.search(before):
            found.append((int(figure.value), bool(_OF_PEOPLE.search(before)) or text.lower().count("n =") < 2))
        elif _COUNTS_PEOPLE.match(after) or before.lower().endswith("total of "):
            found.append((int(figure.value), not (_ONE_ARM.search(after[:60]) or _NOT_ENROLLED.search(after[:40]))))
        elif _ASSIGNS.search(after[:25]) and after.startswith((" were", " (")):
            found.append((int(figure.value), True))
        ends += [figure.end] * (len(found) - len(ends))
    # "23 women were assigned to yoga, and 21 women to the control group"
    if len(found) == 2 and _IN_AN_ARM.match(text, ends[1]) and _JOINS_ARMS.search(text, ends[0], ends[1]):
        found = [(people, False) for people, _ in found]
        yield found[0][0] + found[1][0], context
    for people, may_be_whole in found:
        yield people, context if may_be_whole else -2
    arms = [people for people, _ in found]
    if _ASSIGNS.search(text) and len(arms) > 1 and not any(whole for _, whole in found):
        yield sum(arms), context - 1


def main_findings(corpus: Corpus, aspects: SentenceAspects, mentions: np.ndarray) -> Iterator[tuple[int, float]]:
    """Yield each document's main finding as a sentence's index, with the probability that it is a finding.

    It is the likeliest finding that is self-contained and names most of the paper's entries. A protocol has none.

    Args:
        mentions: For each sentence, how many entries it mentions.
    """
    owners, documents = corpus.sentences.document, len(corpus.documents)
    finding = aspects.with_purpose("finding")
    probability = aspects.probabilities[:, finding].sum(1)
    place, sizes = np.arange(len(owners)) - owners.searchsorted(owners), np.bincount(owners)[owners]
    # An abstract ends on its findings. A full paper states them in its abstract, and again in its conclusion.
    position = np.where(
        sizes > _ABSTRACT_SENTENCES * 3, 1 + 4 * (place < _ABSTRACT_SENTENCES) + aspects.restates, 1 + place / sizes
    )
    scores = (probability + aspects.probabilities[:, finding[-1]]) * (1 + np.log1p(mentions.clip(0, 3))) * position
    candidates = np.flatnonzero((probability > 0.5) & corpus.sentences.is_prose & ~_are_protocols(corpus)[owners])
    candidates = candidates[np.argsort(-scores[candidates], kind="stable")]
    for own in split_by_group(owners[candidates], documents):
        best, best_score = -1, 0.0
        for sentence in candidates[own].tolist():
            if scores[sentence] <= best_score:
                break
            if (score := scores[sentence] * quotable(corpus.sentence_text(sentence))) > best_score:
                best, best_score = sentence, score
        if best >= 0:
            yield best, float(probability[best])


def _are_protocols(corpus: Corpus) -> np.ndarray:
    sentences, documents = corpus.sentences, len(corpus.documents)
    places = np.flatnonzero(sentences.tokens == corpus.token_spans("will")[0][0])
    in_future = np.unique(sentences.token_offsets.searchsorted(places, "right") - 1)
    future = np.bincount(sentences.document[in_future], minlength=documents)
    speaks_of_future = (future > 1) & (future > _FUTURE_SHARE * np.bincount(sentences.document, minlength=documents))
    titles = (corpus.documents.description(row)[1] or "" for row in range(documents))
    return speaks_of_future | np.array([bool(_PROTOCOL.search(title)) for title in titles])
