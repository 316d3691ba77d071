"""Parts of sentences: the one that heads a unit, and those that only one document has."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from ...results.units import OwnClause, Span, Unit
from .assertions import unasserted
from .collection import Collection
from .lexicon import senses_of, word_class
from .text import AnalyzedSentence, Token, set_matrix

OWN_WORDS = 3  # keywords that a clause needs to state a fact; one fewer after "and"
MOST_SHARED = 0.25  # of an own clause's keywords
MOST_MAYBE = 3
WHOLE_BONUS = 0.15  # added to the Dice score of a heading that is a whole sentence, since that reads better

_OPENERS = word_class("coordinator", "subordinator", "condition")
_JOINING = frozenset(["and", "but", "after", "since", "because", "while", "when"])  # the clause after one is asserted
_PHRASE_OPENERS = _OPENERS | word_class("preposition")


def split_clauses(sentence: AnalyzedSentence, openers: frozenset[str] = _OPENERS) -> list[list[Token]]:
    """Cut at punctuation and before `openers`. Without a parser, some of the parts are only phrases."""
    clauses: list[list[Token]] = []
    for index, word in enumerate(sentence.words):
        opens = index and word.text in openers and any(earlier.is_keyword for earlier in clauses[-1])
        if opens or sentence.follows_punctuation(index):
            clauses.append([])
        clauses[-1].append(word)
    return clauses


def heading(sentences: Sequence[AnalyzedSentence], owners: list[int]) -> str:
    """Return the sentence or excerpt that best gives what all the documents of a unit state.

    Each document must have half of the keywords of every clause in it. Of such excerpts, the one with most keywords
    that all documents have, and fewest others, is taken. Where there is none, the heading lists those keywords.
    """
    documents = [[one for one, own in zip(sentences, owners, strict=True) if own == owner] for owner in set(owners)]
    distinct = {one.text: one for one in sentences}.values()
    keywords = [word for sentence in distinct for word in sentence.keywords]
    having = {word: np.array([any(one.has(word) for one in own) for own in documents]) for word in keywords}

    def common(words: list[Token]) -> list[Token]:
        return [word for word in words if word.is_keyword and having[word].all()]

    def is_stated(clause: list[Token]) -> bool:
        return bool(np.all(2 * sum(having[word] for word in clause if word.is_keyword) >= _size(clause)))

    def score(option: tuple[AnalyzedSentence, list[Token]]) -> float:
        sentence, words = option
        return 2 * len(common(words)) / (len(most) + _size(words) or 1) + WHOLE_BONUS * (words == sentence.words)

    most = max((common(sentence.words) for sentence in distinct), key=len)
    options = [
        (sentence, _with_governors(sentence, words))
        for sentence in distinct
        for words in _excerpts(sentence, is_stated)
        if words == sentence.words or len(common(words)) >= max(OWN_WORDS, len(most) / 2)
    ]
    if options:
        return _excerpt(*max(options, key=score))
    listed = most or [word for word in keywords if 2 * having[word].sum() > len(documents)] or keywords
    return "Words in common: " + ", ".join({word.stem: word.written for word in listed}.values())


def find_own_clauses(collection: Collection, units: Sequence[Unit]) -> list[OwnClause]:
    """The clauses of shared sentences that no linked sentence states or disputes."""
    linked: dict[int, set[int]] = defaultdict(set)
    disputed: dict[int, list[Span]] = defaultdict(list)
    for unit in (unit for unit in units if unit.weight > 1 and unit.type != "copy"):
        members = list(map(collection.index, unit.sentences))
        for position, member in enumerate(members):
            linked[member].update(m for m in members if collection.owners[m] != collection.owners[member])
            replaced = (difference.spans for difference in unit.differences if all(difference.spans))
            disputed[member] += [span for spans in replaced for span in spans[position]]
    found = []
    for index in sorted(linked):
        others = [collection.sentences[m] for m in linked[index]]
        found += [(index, words) for words in _own_runs(collection.sentences[index], others, disputed[index])]

    # Another sentence may have the clause, though the two were not linked.
    runs = [*(words for _, words in found), *(sentence.words for sentence in collection.sentences)]
    stems = [{word.stem: 1 for word in words if word.is_keyword} for words in runs]
    table = set_matrix(stems)
    columns, clauses = table[len(found) :].T.tocsr(), []
    for row, (index, words) in enumerate(found):
        common = table[[row]] @ columns
        near, counts = common.indices, common.data
        likely = (counts >= max(2, len(stems[row]) / 2)) & (collection.owners[near] != collection.owners[index])
        best = near[likely][np.lexsort((near[likely], -counts[likely]))][:MOST_MAYBE]
        extent = _extent(collection.sentences[index], words)
        clauses.append(OwnClause(collection.place(index), extent, list(map(collection.place, best))))
    return clauses


def _own_runs(
    sentence: AnalyzedSentence, others: list[AnalyzedSentence], disputed: list[Span]
) -> Iterator[list[Token]]:
    stated = {word for word in sentence.keywords if any(other.has(word) for other in others)}

    def is_own(clause: list[Token]) -> bool:
        is_disputed = any(start < clause[-1].end and clause[0].start < end for start, end in disputed)
        return not is_disputed and len(stated.intersection(clause)) <= MOST_SHARED * sum(w.is_keyword for w in clause)

    for own, run in groupby(split_clauses(sentence, _PHRASE_OPENERS), is_own):
        words = [word for clause in run for word in clause]
        new = [word for word in words if word.is_keyword and word not in stated]
        is_attribution = any(word.stem == "accord" or word.senses & senses_of(["say"]) for word in new)
        is_joined = words[0].text in ("and", "but") and len(words) > OWN_WORDS + 1
        needed = OWN_WORDS + 2 if is_attribution else OWN_WORDS - is_joined  # "the operator said" is no fact
        if own and len(new) >= needed and words != sentence.words:
            yield words


def _excerpts(sentence: AnalyzedSentence, is_stated: Callable[[list[Token]], bool]) -> Iterator[list[Token]]:
    """Yield the runs of stated clauses, and the stated beginning of each other clause, up to a preposition."""
    clauses = split_clauses(sentence, _OPENERS - {"that", "which", "who", "as", "with"})  # these cannot stand alone
    for stated, run in groupby(clauses, is_stated):
        if stated:
            words = [word for clause in run for word in clause]
            yield words[1:] if words[0] != sentence.words[0] and words[0].text in _JOINING else words
            continue
        for clause in run:
            cuts = [n for n, word in enumerate(clause) if word.text in _PHRASE_OPENERS]
            yield from (clause[:cut] for cut in cuts if is_stated(clause[:cut]))


def _size(words: list[Token]) -> int:
    return sum(word.is_keyword for word in words)


def _with_governors(sentence: AnalyzedSentence, words: list[Token]) -> list[Token]:
    """Widen an excerpt to the negation or condition that it stands under, so that it does not read as an assertion."""
    first, last = sentence.words.index(words[0]), sentence.words.index(words[-1])
    for scope in unasserted(sentence):
        if scope.words.start <= last and first < scope.words.stop:
            first, last = (0, len(sentence.words) - 1) if scope.is_main else (min(first, *scope.governor), last)
    opening = max(index for index in range(first + 1) if sentence.follows_punctuation(index))
    if words[0].text != "but" and any(word.kind == "negation" for word in sentence.words[opening:first]):
        first = opening
    return sentence.words[first : last + 1]


def _extent(sentence: AnalyzedSentence, words: list[Token]) -> Span:
    first, last = words[0], words[-1]
    return first.figure.extent[0] if first.figure else first.start, last.figure.extent[1] if last.figure else last.end


def _excerpt(sentence: AnalyzedSentence, words: list[Token]) -> str:
    start, end = _extent(sentence, words)
    before, after = "… " * (words[0] != sentence.words[0]), " …" * (words[-1] != sentence.words[-1])
    return before + sentence.text[start if before else 0 : end if after else None] + after
