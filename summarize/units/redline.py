"""Match the sentences of successive versions of a text, and show the result as a redline (a word-level diff)."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, pairwise, product
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...results.units import DifferenceKind, Edit
from .alignment import Disputes, matching_places
from .clusters import THRESHOLD
from .collection import Collection
from .differences import DisputedWords, describe_disputes
from .revisions import find_changes
from .text import NEAR, AnalyzedSentence, likeness

VERSION_SHARE = 0.5  # of two documents' pairs of adjacent words, that near sentences must have in common
LEAST_LIKENESS = 0.5  # of two sentences that are matched, with these additions:
IN_PLACE = 0.2  # what standing alone between the same unchanged sentences adds to a likeness; less among several
LINKED = 0.15  # and what a sure link adds
WIDEST_GAP = 2500  # pairs of sentences between two unchanged ones, of which all are tried

_PIECE = re.compile(r"\s*(?:[$€£¥₹]?\d+(?:[.,:/‑-]\d+)*\w*%?|[\u3040-\u9fff]|\w+(?:['’]\w+)*|.)", re.DOTALL)
_QUOTES = str.maketrans("‘’“”‐‑", "''\"\"--")

Mark = Literal["same", "added", "dropped"]


@dataclass
class Match:
    """Sentences that correspond, by their indices over all documents."""

    old: list[int]
    new: list[int]
    likeness: float
    changes: Disputes = field(default_factory=dict)  # indices of words, counted through each side's sentences


def find_versions(collection: Collection, probabilities: sparse.csr_array) -> np.ndarray:
    """Return documents x documents: whether two keep enough of each other, in linked sentences that are much alike."""
    sentences, owners = collection.sentences, collection.owners
    kept = np.zeros((len(sentences), len(collection.offsets) - 1), np.int32)  # a sentence's pairs of words in each
    for i, j in zip(*(probabilities >= THRESHOLD).nonzero(), strict=True):
        if likeness(sentences[i], sentences[j]) >= NEAR:
            kept[i, owners[j]] = max(kept[i, owners[j]], len(sentences[i].stem_pairs & sentences[j].stem_pairs))
    totals = np.add.reduceat(kept, collection.offsets[:-1])
    sizes = np.bincount(owners, [len(sentence.stem_pairs) for sentence in sentences])
    return totals + totals.T >= VERSION_SHARE * (sizes + sizes[:, None]).clip(1)


def edited_sentences(collection: Collection, as_versions: bool | None) -> np.ndarray | None:
    """Return the sentences that need linking, if copied ones alone show that each document revises the one before.

    A sentence that stands once, word for word, in its own and the neighbouring versions needs no link. Each document
    keeps its first, so that none is empty.
    """
    documents = [collection.sentences[start:end] for start, end in pairwise(collection.offsets)]
    uses = [Counter(sentence.wording for sentence in document) for document in documents]
    is_copied = np.ones(len(collection.sentences), bool)
    for index, (owner, sentence) in enumerate(zip(collection.owners.tolist(), collection.sentences, strict=True)):
        is_copied[index] = all(own[sentence.wording] == 1 for own in uses[max(owner - 1, 0) : owner + 2])
    sizes = np.array([len(sentence.stem_pairs) for sentence in collection.sentences])
    copied, total = (np.bincount(collection.owners, weights) for weights in (sizes * is_copied, sizes))
    if as_versions is False or len(documents) < 2 or not (copied >= VERSION_SHARE * total.clip(1)).all():
        return None
    return np.union1d(np.flatnonzero(~is_copied), collection.offsets[:-1])


def match_sentences(collection: Collection, probabilities: sparse.csr_array, first: int, second: int) -> list[Match]:
    """Match unchanged runs, then greedily the most similar pairs, then the parts of split or joined sentences."""
    sentences = collection.written
    old, new = (range(*collection.offsets[document : document + 2]) for document in (first, second))
    keys = {i: sentences[i].wording or sentences[i].text for i in (*old, *new)}
    matcher = SequenceMatcher(None, [keys[i] for i in old], [keys[j] for j in new], autojunk=False)
    matches: list[Match] = []
    bonuses: dict[tuple[int, int], float] = Counter()  # type: ignore[assignment]
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag == "equal":
            matches += [Match([i], [j], 1.0) for i, j in zip(old[a:b], new[c:d], strict=True)]
        elif 0 < (b - a) * (d - c) <= WIDEST_GAP:
            bonuses.update(dict.fromkeys(product(old[a:b], new[c:d]), IN_PLACE / max(b - a, d - c)))
    taken = {index: match for match in matches for index in (*match.old, *match.new)}
    links = sparse.coo_array(probabilities[old.start : old.stop, new.start : new.stop])
    for i, j, probability in zip(*(values.tolist() for values in (*links.coords, links.data)), strict=True):
        if old[i] not in taken and new[j] not in taken:
            bonuses[old[i], new[j]] += LINKED * probability
    left = [[index for index in side if index not in taken] for side in (old, new)]
    if len(left[0]) * len(left[1]) <= WIDEST_GAP:
        bonuses.update(dict.fromkeys(product(left[0], left[1]), 0))

    alike = {(i, j): float(keys[i] == keys[j]) or likeness(sentences[i], sentences[j]) for i, j in bonuses}
    for i, j in sorted(bonuses, key=lambda pair: (-round(alike[pair] + bonuses[pair], 2), pair)):
        is_shown = alike[i, j] >= LEAST_LIKENESS or any(map(sentences[j].has, sentences[i].keywords))
        if i not in taken and j not in taken and alike[i, j] + bonuses[i, j] >= LEAST_LIKENESS and is_shown:
            matches.append(Match([i], [j], max(alike[i, j], probabilities[i, j])))
            taken[i] = taken[j] = matches[-1]
    for match in matches:
        _take_in_neighbours(match.new, match.old, new, taken, sentences)
        _take_in_neighbours(match.old, match.new, old, taken, sentences)
    for match in matches:
        before, after = (AnalyzedSentence.joined([sentences[i] for i in side]) for side in (match.old, match.new))
        match.changes = {} if before.text == after.text else find_changes(before, after)
    return sorted(matches, key=lambda match: match.new)


def histories(collection: Collection, matches: list[Match]) -> Iterator[tuple[list[int], float, DisputedWords]]:
    """Follow each sentence through the versions, given the matches between successive ones.

    Yields:
        The sentences that it became, the likeness of its weakest match, and their changed words. All the words of a
        sentence are "added" if the version before lacks it, and "dropped" if the version after does.
    """
    sentences, owners, size = collection.written, collection.owners, len(collection.written)
    edges = np.array([pair for match in matches for pair in product(match.old, match.new)], int).reshape(-1, 2)
    labels = connected_components(sparse.coo_array((np.ones(len(edges)), edges.T), (size, size)), directed=False)[1]
    weakest = np.ones(size)
    changed: dict[int, dict[DifferenceKind, set[int]]] = defaultdict(lambda: defaultdict(set))
    for match in matches:
        weakest[match.new] = match.likeness
        for side, own in enumerate((match.old, match.new)):
            words = [(i, n) for i in own for n in range(len(sentences[i].words))]
            for kind, indices in match.changes.items():
                for i, n in map(words.__getitem__, indices[side]):
                    changed[i][kind].add(n)
    for kind, matched, edge in ("dropped", edges[:, 0], owners[-1]), ("added", edges[:, 1], owners[0]):
        for i in np.setdiff1d(np.flatnonzero(owners != edge), matched).tolist():
            changed[i][kind] = set(range(len(sentences[i].words)))

    chains: dict[int, list[int]] = defaultdict(list)
    units: dict[Hashable, list[int]] = defaultdict(list)
    for index in (index for index in range(size) if sentences[index].words):
        chains[labels[index]].append(index)
    for members in chains.values():
        history = tuple((owners[i], sentences[i].wording, frozenset(changed.get(i, ()))) for i in members)
        if any(i in changed or collection.sentences[i].words for i in members):  # a heading counts only if it changed
            units[history] += members  # a repeated sentence is one unit
    for members in map(sorted, units.values()):
        kinds = {kind for index in members for kind in changed.get(index, ())}
        yield members, weakest[members].min(), {kind: [changed[index][kind] for index in members] for kind in kinds}


def redline(collection: Collection, matches: list[Match], first: int, second: int) -> list[Edit]:
    """Return edits that hold every sentence once, in the second document's order. A dropped one keeps its place."""
    old, new = (range(*collection.offsets[document : document + 2]) for document in (first, second))
    starting, starts = {match.new[0]: match for match in matches}, [match.old[0] for match in matches]
    fixed = {starts[place] for place, _ in matching_places(starts, sorted(starts))}  # the others have moved
    matched = {index for match in matches for index in (*match.old, *match.new)}
    # The sentences dropped after each one that stayed in place.
    dropped, anchor = defaultdict(list), -1
    for i in old:
        anchor = i if i in fixed else anchor
        if i not in matched:
            dropped[anchor].append(_edit(collection, Match([i], [], 0)))
    edits = dropped[-1]
    for j in new:
        if match := starting.get(j):
            edits += [_edit(collection, match, match.old[0] not in fixed), *dropped[match.old[0]]]
        elif j not in matched:
            edits.append(_edit(collection, Match([], [j], 0)))
    return edits


def _take_in_neighbours(
    own: list[int], facing: list[int], document: range, taken: dict[int, Match], sentences: list[AnalyzedSentence]
) -> None:
    """Add to `own` each free neighbour of whose keywords a third are ones that only the `facing` sentences had."""
    match = taken[own[0]]
    for step in 1, -1:
        while (index := own[-1] + 1 if step > 0 else own[0] - 1) in document and index not in taken:
            spare = Counter(word.stem for i in facing for word in sentences[i].keywords)
            spare -= Counter(word.stem for i in own for word in sentences[i].keywords)
            found = (Counter(word.stem for word in sentences[index].keywords) & spare).total()
            if found < max(2, len(sentences[index].keywords) / 3):
                break
            own.insert(len(own) if step > 0 else 0, index)
            taken[index] = match


def _edit(collection: Collection, match: Match, moved: bool = False) -> Edit:
    old, new = match.old, match.new
    before, after = (AnalyzedSentence.joined([collection.written[i] for i in side]) for side in (old, new))
    places = [[collection.place(index) for index in side] for side in (old, new)]
    if not (old and new):
        kind: Literal["added", "dropped"] = "added" if new else "dropped"
        return Edit(kind, places[0], places[1], [(before.text + after.text, kind)])
    if before.text.translate(_QUOTES).split() == after.text.translate(_QUOTES).split():
        return Edit("same", places[0], places[1], [(after.text, "same")], moved)
    differences = describe_disputes([before, after], {kind: list(sides) for kind, sides in match.changes.items()})
    return Edit("altered", places[0], places[1], _pieces(before.text, after.text), moved, differences)


def _pieces(old: str, new: str) -> list[tuple[str, Mark]]:
    """Return a word-level diff. Each word carries the space before it, unless both versions have one there."""
    before, after = ([match[0] for match in _PIECE.finditer(f" {text}")] for text in (old, new))
    keys = ([re.sub(r"\s+", " ", piece).translate(_QUOTES) for piece in side] for side in (before, after))
    pieces: list[tuple[str, Mark]] = []
    for tag, a, b, c, d in SequenceMatcher(None, next(keys), next(keys), autojunk=False).get_opcodes():
        gone, come = "".join(before[a:b]), "".join(after[c:d])
        space = " " * (gone[:1] == come[:1] == " ")
        if tag == "equal":
            pieces.append((come, "same"))
        else:
            pieces += [(space, "same"), (gone[len(space) :], "dropped"), (come[len(space) :], "added")]
    first = next(n for n, (text, _) in enumerate(pieces) if text)
    pieces[first] = pieces[first][0].lstrip(), pieces[first][1]
    merged = groupby((piece for piece in pieces if piece[0]), key=lambda piece: piece[1])
    return [("".join(text for text, _ in run), mark) for mark, run in merged]
