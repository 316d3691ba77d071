"""Quote the disputed words of sentences for a reader."""

import re
from collections.abc import Sequence

from ...results.units import DIFFERENCE_KINDS, Difference, DifferenceKind, Span
from .alignment import are_alike, negated_word, spans_of
from .text import AnalyzedSentence

DisputedWords = dict[DifferenceKind, list[set[int]]]  # for each kind, the indices of words in each sentence

_BETWEEN = re.compile(r".?| \w\. ")  # what may part the words of one expression: a space, or an initial in a name


def describe_disputes(sentences: Sequence[AnalyzedSentence], disputed: DisputedWords) -> list[Difference]:
    """Return a difference for each kind of disputed words, the gravest first."""
    differences = []
    for kind in (kind for kind in DIFFERENCE_KINDS if kind in disputed):
        shown = _with_affirmed(sentences, disputed[kind]) if kind == "negation" else disputed[kind]
        spans = list(map(spans_of, sentences, disputed[kind]))
        wordings = [_wording(sentence, own, kind) for sentence, own in zip(sentences, shown, strict=True)]
        differences.append(Difference(kind, wordings, spans))
    return differences


def written_figures(sentences: Sequence[AnalyzedSentence], disputed: list[set[int]]) -> list[list[str]]:
    """Each sentence's disputed numbers as written; with their units, if it is only those that differ."""
    words = [[sentence.words[i] for i in sorted(own)] for sentence, own in zip(sentences, disputed, strict=True)]
    bare = [[word.written for word in own if word.figure] for own in words]
    if all(own == bare[0] for own in bare):
        return [[_wording(sentence, own, "figure")] for sentence, own in zip(sentences, disputed, strict=True)]
    return bare


def _with_affirmed(sentences: Sequence[AnalyzedSentence], negations: list[set[int]]) -> list[set[int]]:
    """For a sentence with no negation, its word that another negates: "liable" against "not liable"."""
    places = (
        (one.words, negated_word(one.words, i)) for one, own in zip(sentences, negations, strict=True) for i in own
    )
    heads = [words[head] for words, head in places if head is not None]
    twins = ([i for i, word in enumerate(one.words) if any(are_alike(word, h) for h in heads)] for one in sentences)
    return [own or set(same[:1]) for own, same in zip(negations, twins, strict=True)]


def _wording(sentence: AnalyzedSentence, indices: set[int], kind: DifferenceKind) -> str:
    """The disputed words; a figure with its unit or its whole range, and a negation with what it negates."""
    extents: list[Span] = []
    text = sentence.text
    for index in sorted(indices):
        word = sentence.words[index]
        start, end = word.figure.extent if word.figure else (word.start, word.end)
        if kind == word.kind == "negation" and (head := negated_word(sentence.words, index)) is not None:
            end = sentence.words[head].end
        if extents and (index - 1 in indices or _BETWEEN.fullmatch(text[extents[-1][1] : start])):
            start, end = min(start, extents[-1][0]), max(end, extents.pop()[1])
        extents.append((start, end))
    parts = dict.fromkeys(text[start:end] for start, end in extents)
    return (" … " if kind == "word" and any(" " in part for part in parts) else ", ").join(parts)
