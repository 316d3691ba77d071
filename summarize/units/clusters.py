"""Cluster linked sentences into sets that state one fact. A sentence may be in several.

The clustering is greedy. The most probable link that no cluster explains seeds the next one, which grows by average
linkage among the sentences that have its shared features (its *wording*).
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .text import NEAR, AnalyzedSentence, likeness

THRESHOLD = 0.3  # F1 is best when links are kept above half of the F1 that can be had
SAME_WORDING = 0.7  # the cosine from which two overlapping clusters are one fact
SAME_WORDS = 0.4  # the Jaccard index from which two parts of a sentence are one fact
ROUNDS = 3  # of growing a cluster from its own wording
JOINING_SHARE = 0.5  # of a fact's wording, that another document's sentence needs to state it too
REPEATING_SHARE = 0.8  # and that a second sentence of the same document needs


@dataclass(frozen=True)
class Cluster:
    """Sentences that state one fact, by their indices over all documents."""

    members: list[int]
    confidence: float


def pool_evidence(shared: sparse.csr_array, whole: sparse.csr_array, owners: np.ndarray) -> sparse.csr_array:
    """Lower each link's probability to its mean over the other documents' versions of either sentence.

    With many documents, chance links outnumber the facts; few of them survive a change of wording.
    With two documents nothing changes.
    """
    sums = sparse.coo_array(2 * shared + whole @ shared + shared @ whole)
    rows, columns = sums.coords
    membership = sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)))
    versions = (whole @ membership).sorted_indices()  # sentences x documents
    if not len(rows):
        return shared
    anywhere, facing = versions.sum(1), versions[rows, owners[columns]] + versions[columns, owners[rows]]
    probabilities = sums.data / (2 + anywhere[rows] + anywhere[columns] - facing)
    kept = owners[rows] != owners[columns]
    return shared.minimum(sparse.csr_array((probabilities[kept], (rows[kept], columns[kept])), shared.shape))


def copies(sentences: Sequence[AnalyzedSentence], owners: np.ndarray) -> sparse.csr_array:
    """Return sentences x sentences, with 1 where sentences of different documents have the same words."""
    numbers: dict[tuple[str, ...], int] = {}
    columns = [numbers.setdefault(sentence.wording, len(numbers)) for sentence in sentences]
    has_words = [float(bool(sentence.words)) for sentence in sentences]
    wordings = sparse.csr_array((has_words, (np.arange(len(sentences)), columns)))
    same = sparse.coo_array(wordings @ wordings.T)
    rows, others = same.coords
    return sparse.csr_array((same.data * (owners[rows] != owners[others]), same.coords), same.shape)


def have_words_in_common(first: AnalyzedSentence, second: AnalyzedSentence) -> bool:
    """Whether a link between them could be shown: position and a few function words make no fact."""
    if any(map(second.has, first.keywords)) or any(map(first.has, second.keywords)):
        return True
    return likeness(first, second) >= NEAR


def cluster(
    probabilities: sparse.csr_array, sentences: Sequence[AnalyzedSentence], owners: np.ndarray
) -> list[Cluster]:
    """Return clusters that cover the likely links, given sentences x sentences `probabilities`."""
    clustering = _Clustering(probabilities, sentences, owners)
    table = sparse.coo_array(sparse.triu(probabilities))
    likely = table.data >= THRESHOLD
    links = zip(table.data[likely].tolist(), *(side[likely].tolist() for side in table.coords), strict=True)
    for _, first, second in sorted(links, key=lambda link: (-round(link[0], 6), link[1:])):
        is_new = clustering.memberships[first].isdisjoint(clustering.memberships[second])
        if is_new and have_words_in_common(sentences[first], sentences[second]):
            clustering.add(_Neighbours(clustering, first, second).converged())
    return [Cluster(members, clustering.confidence(members)) for members in map(sorted, clustering.without_repeats())]


class _Clustering:
    """The clusters so far, and those that each sentence is in."""

    def __init__(
        self, probabilities: sparse.csr_array, sentences: Sequence[AnalyzedSentence], owners: np.ndarray
    ) -> None:
        self.probabilities, self.owners = probabilities, owners
        self.features = [sentence.keyword_features or sentence.features for sentence in sentences]
        self.clusters: list[set[int]] = []
        self.memberships: dict[int, set[int]] = defaultdict(set)

    def add(self, members: set[int]) -> None:
        """A new cluster, or more members for the one that has the same fact."""
        known = sorted(set().union(*(self.memberships[member] for member in members)))
        number = next((n for n in known if self._is_same_fact(members, self.clusters[n])), len(self.clusters))
        if number == len(self.clusters):
            self.clusters.append(members)
        else:
            self.clusters[number] |= {m for m in members if self._fits(m, self.clusters[number])}
        for member in self.clusters[number]:
            self.memberships[member].add(number)

    def without_repeats(self) -> list[set[int]]:
        """Join the clusters that share the same words of one sentence, as when a headline and a lead both say them."""
        kept: list[set[int]] = []
        parts: dict[int, list[tuple[int, Set[str]]]] = defaultdict(list)
        for members in self.clusters:
            wording = self.wording(members).keys()
            own = {member: self.features[member] & wording for member in sorted(members)}
            same = (n for m, part in own.items() for n, other in parts[m] if _are_same_words(part, other))
            number = next((n for n in same if self._are_linked(members, kept[n])), len(kept))
            if number == len(kept):
                kept.append(set())
            kept[number] |= members
            for member, part in own.items():
                parts[member].append((number, part))
        return kept

    def _are_linked(self, these: set[int], those: set[int]) -> bool:
        """Whether the links that joining them would claim are likely enough."""
        new, old = sorted(these - those), sorted(those - these)
        across = self.owners[new][:, None] != self.owners[old]
        return not across.any() or self.probabilities[new][:, old].toarray()[across].mean() >= THRESHOLD / 2

    def wording(self, members: set[int]) -> dict[str, float]:
        """Return each shared feature's weight: the cube of the share of members that have it."""
        uses = Counter(feature for member in sorted(members) for feature in sorted(self.features[member]))
        return {feature: (count / len(members)) ** 3 for feature, count in uses.items() if count > 1}

    def confidence(self, members: list[int]) -> float:
        across = self.owners[members][:, None] != self.owners[members]
        return float(self.probabilities[members][:, members].toarray()[across].mean())

    def is_established(self, members: set[int]) -> bool:
        """Whether three documents state it. Only such a cluster may overrule a link of the story."""
        return len(set(self.owners[list(members)])) >= 3

    def _is_same_fact(self, new: set[int], old: set[int]) -> bool:
        if not self.is_established(old) or 2 * len(new & old) < min(len(new), len(old)):
            return new == old
        one, other = self.wording(new), self.wording(old)
        product = sum(weight * other.get(feature, 0) for feature, weight in one.items())
        return product >= SAME_WORDING * math.hypot(*one.values()) * math.hypot(*other.values())

    def _fits(self, sentence: int, members: set[int]) -> bool:
        others = sorted(member for member in members if self.owners[member] != self.owners[sentence])
        return len(others) == len(members) and self.probabilities[[sentence]][:, others].sum() >= THRESHOLD * len(
            others
        )


class _Neighbours:
    """The sentences that are linked to either end of a link, among which its cluster is sought."""

    def __init__(self, clustering: _Clustering, first: int, second: int) -> None:
        self.clustering, self.seeds, probabilities = clustering, {first, second}, clustering.probabilities
        rows = [slice(*probabilities.indptr[end : end + 2]) for end in (first, second)]
        self.indices = np.union1d(
            *(probabilities.indices[row][probabilities.data[row] >= THRESHOLD / 2] for row in rows)
        )
        self.probabilities = probabilities[self.indices][:, self.indices].toarray()
        self.across = clustering.owners[self.indices][:, None] != clustering.owners[self.indices]

    def converged(self) -> set[int]:
        """Grow from the seeds, then again from the members' wording: the seeds may share more or less."""
        members = self.seeds
        for _ in range(ROUNDS):
            members, before = self._grow(members), members
            if members == before or not self.clustering.is_established(members):
                break
        return members

    def _grow(self, members: set[int]) -> set[int]:
        wording = self.clustering.wording(members)
        parts = [self.clustering.features[index] & wording.keys() for index in self.indices]
        scores = np.array([math.fsum(wording[feature] for feature in part) for part in parts])
        was_inside = np.isin(self.indices, list(members))
        scores /= max(np.median(scores[was_inside]), 1e-9)
        strength = self.probabilities * np.outer(was_inside * np.minimum(scores, 1), was_inside * np.minimum(scores, 1))
        if not strength.any():
            return members
        inside = np.isin(np.arange(len(parts)), divmod(int(strength.argmax()), len(parts)))
        is_open = ~inside & (scores >= JOINING_SHARE)
        sums, counts = self.probabilities[inside].sum(0), self.across[inside].sum(0)
        while is_open.any():
            means = sums / np.maximum(counts, 1)
            best = int(np.where(is_open, means * np.minimum(scores, 1), -1).argmax())
            is_open[best] = False
            unlinked = np.flatnonzero(inside & self.across[best] & (self.probabilities[best] < THRESHOLD))
            if self.across[best, inside].all():
                # Two halves of a long sentence are both linked to it, but are two facts.
                inside[best] = means[best] >= THRESHOLD and all(_overlap(parts[best], parts[s]) for s in unlinked)
            else:
                inside[best] = scores[best] >= REPEATING_SHARE and not len(unlinked)
            if inside[best]:
                sums, counts = sums + self.probabilities[best], counts + self.across[best]
        return set(self.indices[inside].tolist())


def _overlap(one: Set[str], other: Set[str]) -> bool:
    return 4 * len(one & other) >= min(len(one), len(other))


def _are_same_words(one: Set[str], other: Set[str]) -> bool:
    return len(one & other) >= SAME_WORDS * len(one | other)
