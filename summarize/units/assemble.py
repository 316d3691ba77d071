"""Read content units from the probabilities of links, or from the topics of Hennig et al."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...results.units import Edit, OwnClause, Span, Unit, UnitType
from .alignment import spans_of
from .assertions import find_unasserted
from .clauses import MOST_MAYBE, find_own_clauses, heading
from .clusters import cluster, copies, mean_link, pool_evidence
from .collection import Collection
from .differences import DisputedWords, describe_disputes, written_figures
from .disagreement import find_disputes
from .redline import find_versions, histories, match_sentences, redline
from .revisions import find_changes
from .text import NEAR, AnalyzedSentence, Token, likeness

TOPIC_THRESHOLD = 0.1  # the paper's: a sentence has a topic whose share of it is greater
MAYBE = 0.2  # the probability from which a match that is too unsure to link is still shown
SURE = 0.55  # the probability from which two sentences can be said to disagree, and not to be about two things
SHOWN_WORDS = 8
COMPARED_WORDINGS = 4  # in a large unit, each wording is compared with this many before it


@dataclass(frozen=True)
class Findings:
    units: list[Unit]
    own_clauses: list[OwnClause]
    redline: list[Edit]


def read_links(
    collection: Collection, shared: sparse.csr_array, whole: sparse.csr_array, as_versions: bool | None = None
) -> Findings:
    """Turn the probabilities of links into units.

    Args:
        shared: sentences x sentences, the probability that two share a fact.
        whole: the same, that each retells the whole of the other.
        as_versions: whether each document is a version of the one before it. By default, the links decide.
    """
    pooled, owners = pool_evidence(shared, whole, collection.owners), collection.owners
    probabilities = pooled.maximum(copies(collection.sentences, owners))  # a copy is a unit by definition
    versions = find_versions(collection, probabilities) if as_versions is None else None
    if len(collection.offsets) > 2 and (as_versions if versions is None else versions.diagonal(1).all()):
        return _read_versions(collection, pooled.maximum(copies(collection.written, owners)))
    clusters = cluster(probabilities, collection.sentences, owners)
    units = [
        describe(collection, own, mean_link(probabilities, owners, own, own), probabilities, versions)
        for own in clusters
    ]
    units += _unique_units(collection, shared, set().union(*clusters))
    return Findings(in_pyramid_order(units), find_own_clauses(collection, units), [])


def describe(
    collection: Collection,
    members: Sequence[int],
    confidence: float,
    probabilities: sparse.csr_array | None = None,
    versions: np.ndarray | None = None,
) -> Unit:
    """Make a unit of these sentences, and compare them: all, or those whose link has a sure probability.

    `versions` says which documents revise one another, so that any edit between their sentences is a change.
    """
    sentences, owners = [collection.sentences[m] for m in members], collection.owners[members]
    if len(set(owners)) == 1 or len({one.wording for one in sentences}) == 1:
        return _unit(collection, members, confidence, {})
    is_compared = owners[:, None] != owners
    if probabilities is not None:
        is_compared &= probabilities[members][:, members].toarray() >= SURE
    is_revised = np.zeros_like(is_compared) if versions is None else versions[np.ix_(owners, owners)]
    disputed = find_unasserted(sentences) | _disputes(sentences, is_compared, is_revised & (owners[:, None] != owners))
    unit = _unit(collection, members, confidence, disputed)
    return replace(unit, text=heading(sentences, owners.tolist()))


def _read_versions(collection: Collection, probabilities: sparse.csr_array) -> Findings:
    """A unit follows a sentence through the versions. Its differences are the changes that it underwent."""
    pairs = list(pairwise(range(len(collection.offsets) - 1)))
    matches = {pair: match_sentences(collection, probabilities, *pair) for pair in pairs}
    units = []
    for members, confidence, disputed in histories(collection, [match for own in matches.values() for match in own]):
        unit = _unit(collection, members, confidence, disputed)
        last = [collection.written[m].text for m in members if collection.owners[m] == collection.owners[members[-1]]]
        units.append(replace(unit, text=" ".join(dict.fromkeys(last))))
    edits = [edit for pair in pairs for edit in redline(collection, matches[pair], *pair)]
    return Findings(in_pyramid_order(units), find_own_clauses(collection, units), edits)


def _unit(collection: Collection, members: Sequence[int], confidence: float, disputed: DisputedWords) -> Unit:
    """Give a set of sentences its type, and mark what they share and where they differ."""
    sentences, owners = [collection.written[m] for m in members], collection.owners[members]
    altered = {kind: words for kind, words in disputed.items() if kind not in ("added", "dropped")}
    kind: UnitType
    if len(set(owners)) == 1:
        kind, words, spans = "unique", [one.keywords for one in sentences], [list[Span]() for _ in members]
    elif len({one.wording for one in sentences}) == 1 and not altered:
        kind, words = "copy", [one.keywords or one.words for one in sentences]
        spans = [[(one.words[0].start, one.words[-1].end)] for one in sentences]
    else:
        words = _shared_words(sentences, owners)
        kind = "similar" if 2 * sum(map(_is_whole, sentences, words)) > len(sentences) else "clause"
        spans = [_spans(sentence, own, sentences) for sentence, own in zip(sentences, words, strict=True)]
    changes = [_unshared(one, sentences) for one in sentences]
    for own in altered.values():
        changes = list(map(set.union, changes, own))
    return Unit(
        type=kind,
        sentences=list(map(collection.place, members)),
        words=_label(collection, words),
        spans=spans,
        confidence=round(float(confidence), 3),
        figures=written_figures(sentences, disputed["figure"]) if "figure" in disputed else [],
        text=sentences[0].text,
        changes=list(map(spans_of, sentences, changes)),
        differences=describe_disputes(sentences, disputed),
    )


def facts_of_sentences(collection: Collection, shared: sparse.csr_array) -> list[list[int]]:
    """Return each sentence's units, as ids. What is left of a sentence that shares only clauses is one more unit."""
    size = len(collection.sentences)
    facts: list[list[int]] = [[] for _ in range(size)]
    has_more = np.ones(size, bool)
    for number, members in enumerate(cluster(shared, collection.sentences, collection.owners), size):
        sentences = [collection.sentences[member] for member in members]
        words = _shared_words(sentences, collection.owners[members])
        has_more[members] &= ~np.array(list(map(_is_whole, sentences, words)))
        for member in members:
            facts[member].append(number)
    return [[*own, index] if has_more[index] else own for index, own in enumerate(facts)]


def topic_members(topic_shares: np.ndarray, topic_counts: np.ndarray) -> np.ndarray:
    """Return topics x sentences, boolean, as in Hennig et al. A sentence with no counted word has no topic."""
    return ((topic_shares > TOPIC_THRESHOLD) & (topic_counts > 0)).T


def units_from_topics(collection: Collection, topic_shares: np.ndarray, topic_counts: np.ndarray) -> list[Unit]:
    """Return a unit for each topic that some sentence has. Its confidence is its mean share of those sentences."""
    has_words = np.array([bool(sentence.words) for sentence in collection.sentences])
    members = map(np.flatnonzero, topic_members(topic_shares, topic_counts) & has_words)
    topics = ((own.tolist(), topic_shares[own, k].mean()) for k, own in enumerate(members) if len(own))
    return in_pyramid_order([describe(collection, *topic) for topic in topics])


def in_pyramid_order(units: list[Unit]) -> list[Unit]:
    """Sort by weight, then by the gravest difference, then in reading order."""
    return sorted(units, key=lambda unit: (-unit.weight, unit.gravity, unit.sentences))


def _unique_units(collection: Collection, probabilities: sparse.csr_array, linked: set[int]) -> list[Unit]:
    """Return a unit for each sentence that is not `linked`. One that its document repeats is one unit."""
    repeats, sentences = defaultdict(list), collection.sentences
    for index, sentence in enumerate(sentences):
        if sentence.words and index not in linked:
            repeats[collection.owners[index], sentence.wording].append(index)
    units = []
    for members in repeats.values():
        row = slice(*probabilities.indptr[members[0] : members[0] + 2])
        near = sorted(zip((-probabilities.data[row]).tolist(), probabilities.indices[row].tolist(), strict=True))
        likely = [j for less, j in near if -less >= MAYBE and _may_match(collection, members[0], j)]
        unit = describe(collection, members, np.prod(1 - probabilities.data[row]))
        units.append(replace(unit, maybe=list(map(collection.place, likely[:MOST_MAYBE]))))
    return units


def _may_match(collection: Collection, one: int, other: int) -> bool:
    """Whether a reader would see why two sentences might match: two words in common, and not only the theme's."""
    sentence, words = collection.sentences[other], collection.sentences[one].keywords
    common = {word.text for word in words if word.stem in sentence.stems or word.senses & sentence.senses}
    return len(common) >= 2 and min(collection.sentence_frequency[text] for text in common) <= len(collection.offsets)


def _disputes(sentences: list[AnalyzedSentence], is_compared: np.ndarray, is_revised: np.ndarray) -> DisputedWords:
    """Compare the distinct wordings of a unit in pairs, and return each sentence's disputed words by kind."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, sentence in enumerate(sentences):
        alike[sentence.wording].append(position)
    wordings = list(alike.values())
    disputed: DisputedWords = {}
    for n, later in enumerate(wordings):
        for earlier in wordings[max(0, n - COMPARED_WORDINGS) : n]:
            pairs, one, other = np.ix_(earlier, later), sentences[earlier[0]], sentences[later[0]]
            is_edit = is_revised[pairs].any() and likeness(one, other) >= NEAR
            if not is_edit and not is_compared[pairs].any():
                continue
            for kind, words in (find_changes if is_edit else find_disputes)(one, other).items():
                for side, position in ((side, p) for side, own in enumerate((earlier, later)) for p in own):
                    disputed.setdefault(kind, [set() for _ in sentences])[position] |= words[side]
    return disputed


def _unshared(sentence: AnalyzedSentence, members: list[AnalyzedSentence]) -> set[int]:
    """Return the words that no other wording has."""
    elsewhere = set().union(*(other.stems for other in members if other.wording != sentence.wording))
    return {index for index, word in enumerate(sentence.words) if elsewhere and word.stem not in elsewhere}


def _label(collection: Collection, words: list[list[Token]]) -> list[str]:
    """The words that most members have and fewest other sentences do, without variants of one another."""
    inside = Counter(text for own in words for text in dict.fromkeys(word.text for word in own))
    first = {word.text: word for own in reversed(words) for word in reversed(own)}
    shown: list[Token] = []
    for text in sorted(inside, key=lambda text: -(inside[text] ** 2) / collection.sentence_frequency[text]):
        word = first[text]
        if all(2 * len(word.features & other.features) < len(word.features) for other in shown):
            shown.append(word)
    return [word.written.lower() if word.figure else word.text for word in shown[:SHOWN_WORDS]]


def _shared_words(sentences: list[AnalyzedSentence], owners: np.ndarray) -> list[list[Token]]:
    """In each sentence, the words that at least a third of the unit's other documents have too."""
    counts = Counter[object]()
    for owner in set(owners.tolist()):
        own = [sentence for sentence, other in zip(sentences, owners, strict=True) if other == owner]
        counts.update({key for sentence in own for key in (*sentence.keyword_features, *sentence.senses)})
    others = len(set(owners.tolist())) - 1
    common = {key for key, count in counts.items() if 3 * (count - 1) >= others}

    def is_shared(word: Token) -> bool:
        return 2 * len(word.features & common) > len(word.features) or not word.senses.isdisjoint(common)

    return [list(filter(is_shared, sentence.keywords)) for sentence in sentences]


def _is_whole(sentence: AnalyzedSentence, shared: list[Token]) -> bool:
    """Whether the shared words have half of the sentence's features."""
    return 2 * len(set().union(*(word.features for word in shared))) >= len(sentence.keyword_features)


def _spans(sentence: AnalyzedSentence, marked: list[Token], members: list[AnalyzedSentence]) -> list[Span]:
    """Marked words, joined into phrases across the function words that another member has too."""
    elsewhere = {word.text for other in members if other is not sentence for word in other.words}
    indices, last = set[int](), None  # the last marked word, while its phrase can go on
    for index, word in enumerate(sentence.words):
        if word in marked or (word.kind == "negation" and word.text in elsewhere):
            indices.update(range(index if last is None else last, index + 1))
            last = index
        elif word.is_keyword or word.text not in elsewhere:
            last = None
    return spans_of(sentence, indices)
