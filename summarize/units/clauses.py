"""Parts of sentences: the one that heads a unit, and those that only one document has."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ...results.units import OwnClause, Span, Unit
from .collection import Collection
from .lexicon import senses_of
from .text import AnalyzedSentence, Token, set_matrix

OWN_WORDS = 3  # telling words that a clause needs to state a fact; one fewer after "and", or between versions
MOST_SHARED = 0.25  # of an own clause's telling words
MOST_MAYBE = 3

_JOINING = "and but or while whereas although though because since after before when which who that with as"
_CONDITIONS = frozenset(["if", "unless", "until", "except", "provided", "whether"])
_OPENERS = frozenset(_JOINING.split()) | _CONDITIONS
_PREPOSITIONS = frozenset(["about", "at", "by", "during", "for", "from", "in", "into", "on", "to"])
_BREAK = re.compile(r"[,;:()，；、]|\s[-–]\s|—|--")


def split_clauses(sentence: AnalyzedSentence, openers: frozenset[str] = _OPENERS) -> list[list[Token]]:
    """Cut at punctuation and before conjunctions. Without a parser, some of the parts are only phrases."""
    clauses: list[list[Token]] = []
    for word in sentence.words:
        last = clauses[-1][-1] if clauses else None
        is_one_date = last and last.figure and word.figure and last.figure.extent == word.figure.extent
        opens = last and word.text in openers and any(earlier.is_telling for earlier in clauses[-1])
        if last is None or (not is_one_date and (opens or _BREAK.search(sentence.text, last.end, word.start))):
            clauses.append([])
        clauses[-1].append(word)
    return clauses


def plainest(sentences: Sequence[AnalyzedSentence], shared: Sequence[list[Token]]) -> str:
    """The wording that has most of the shared words and fewest others: a sentence, or its clauses that have them."""
    most = max(map(len, shared)) or 1
    options = []
    for sentence, words in zip(sentences, shared, strict=True):
        kept = _stating(sentence, words)
        size = sum(word.is_telling for word in kept)
        is_whole = len(kept) == len(sentence.words)
        score = 2 * len(words) / (most + max(size, 1)) + 0.15 * is_whole  # a whole sentence reads better
        options.append((score, sentence.text if is_whole else _excerpt(sentence, kept)))
    return max(options, key=lambda option: round(option[0], 6))[1]


def find_own_clauses(collection: Collection, units: Sequence[Unit], versions: set[tuple[int, int]]) -> list[OwnClause]:
    """The clauses of shared sentences that no linked sentence states or disputes."""
    linked: dict[int, set[int]] = defaultdict(set)
    disputed: dict[int, list[Span]] = defaultdict(list)
    for unit in (unit for unit in units if unit.weight > 1):
        members = list(map(collection.index, unit.sentences))
        for position, member in enumerate(members):
            linked[member].update(m for m in members if collection.owners[m] != collection.owners[member])
            disputed[member] += [span for difference in unit.differences for span in difference.spans[position]]
    revised = {document for pair in versions for document in pair}
    found = []
    for index in sorted(linked):
        others, least = (
            [collection.sentences[m] for m in linked[index]],
            OWN_WORDS - (collection.owners[index] in revised),
        )
        found += [(index, words) for words in _own_runs(collection.sentences[index], others, disputed[index], least)]

    # Another sentence may have the clause, though the two were not linked.
    stems = [{word.stem for word in words if word.is_telling} for _, words in found]
    table = set_matrix([*stems, *({word.stem for word in sentence.telling} for sentence in collection.sentences)])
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
    sentence: AnalyzedSentence, others: list[AnalyzedSentence], disputed: list[Span], least: int
) -> Iterator[list[Token]]:
    stated = {word for word in sentence.telling if any(other.has(word) for other in others)}

    def is_own(clause: list[Token]) -> bool:
        is_disputed = any(start < clause[-1].end and clause[0].start < end for start, end in disputed)
        return not is_disputed and len(stated.intersection(clause)) <= MOST_SHARED * sum(w.is_telling for w in clause)

    for own, run in groupby(split_clauses(sentence, _OPENERS | _PREPOSITIONS), is_own):
        words = [word for clause in run for word in clause]
        new = [word for word in words if word.is_telling and word not in stated]
        is_attribution = any(word.stem == "accord" or word.senses & senses_of(["say"]) for word in new)
        is_joined = words[0].text in ("and", "but") and len(words) > OWN_WORDS + 1
        needed = (
            OWN_WORDS + 2 if is_attribution else min(least, OWN_WORDS - is_joined)
        )  # "the operator said" is no fact
        if own and len(new) >= needed and words != sentence.words:
            yield words


def _stating(sentence: AnalyzedSentence, shared: list[Token]) -> list[Token]:
    """From the first clause with a shared word to the last, and whatever may negate or restrict them."""
    clauses = split_clauses(sentence)
    having = [n for n, clause in enumerate(clauses) if set(shared).intersection(clause)] or [0, len(clauses) - 1]
    first, last = having[0], having[-1]
    while first and (clauses[first][0].text in ("that", "which", "who", "as", "with") or len(clauses[first]) < 3):
        first -= 1  # such a clause cannot stand alone
    if any(word.kind == "negation" or word.text in _CONDITIONS for clause in clauses[:first] for word in clause):
        first = 0
    if any(clause[0].text in _CONDITIONS for clause in clauses[last + 1 :]):
        last = len(clauses) - 1
    return [word for clause in clauses[first : last + 1] for word in clause]


def _extent(sentence: AnalyzedSentence, words: list[Token]) -> Span:
    first, last = words[0], words[-1]
    return first.figure.extent[0] if first.figure else first.start, last.figure.extent[1] if last.figure else last.end


def _excerpt(sentence: AnalyzedSentence, words: list[Token]) -> str:
    start, end = _extent(sentence, words)
    before, after = "… " * (words[0] != sentence.words[0]), " …" * (words[-1] != sentence.words[-1])
    return before + sentence.text[start if before else 0 : end if after else None] + after
