"""Cluster linked sentences into sets that state one fact. A sentence may be in several.

The clustering is greedy. The most probable link that no cluster explains seeds the next one, which grows by average
linkage among the sentences that have its shared features (its *wording*). Clusters that rest on the same words of one
sentence are then joined.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set

import numpy as np
from scipy import sparse

from .text import NEAR, AnalyzedSentence, likeness

THRESHOLD = 0.3  # F1 is best when links are kept above half of the F1 that can be had
SAME_WORDS = 0.4  # the Jaccard index from which two parts of a sentence are one fact
REPEATING_SHARE = 0.8  # of a fact's wording, that a second sentence of one document needs; any other needs half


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


def cluster(
    probabilities: sparse.csr_array, sentences: Sequence[AnalyzedSentence], owners: np.ndarray
) -> list[list[int]]:
    """Return clusters of sentences that cover the likely links, given sentences x sentences `probabilities`."""
    features = [sentence.keyword_features or sentence.features for sentence in sentences]
    table = sparse.coo_array(sparse.triu(probabilities))
    likely = table.data >= THRESHOLD
    links = zip(table.data[likely].tolist(), *(side[likely].tolist() for side in table.coords), strict=True)
    clusters: list[set[int]] = []
    memberships: dict[int, set[int]] = defaultdict(set)
    for _, first, second in sorted(links, key=lambda link: (-round(link[0], 6), link[1:])):
        if memberships[first].isdisjoint(memberships[second]) and _are_alike(sentences[first], sentences[second]):
            clusters.append(_grown(probabilities, features, owners, first, second))
            for member in clusters[-1]:
                memberships[member].add(len(clusters))
    return list(map(sorted, _without_repeats(clusters, probabilities, features, owners)))


def mean_link(probabilities: sparse.csr_array, owners: np.ndarray, these: list[int], those: list[int]) -> float:
    """Return the mean probability of the links between two sets of sentences, or 1 if there could be none."""
    across = owners[these][:, None] != owners[those]
    return float(probabilities[these][:, those].toarray()[across].mean()) if across.any() else 1.0


def _are_alike(first: AnalyzedSentence, second: AnalyzedSentence) -> bool:
    """Whether a link between them could be shown: position and a few function words make no fact."""
    has_keyword = any(map(second.has, first.keywords)) or any(map(first.has, second.keywords))
    return has_keyword or likeness(first, second) >= NEAR


def _wording(members: set[int], features: list[frozenset[str]]) -> dict[str, float]:
    """Return each shared feature's weight: the cube of the share of members that have it."""
    uses = Counter(feature for member in members for feature in features[member])
    return {feature: (count / len(members)) ** 3 for feature, count in uses.items() if count > 1}


def _grown(
    probabilities: sparse.csr_array, features: list[frozenset[str]], owners: np.ndarray, first: int, second: int
) -> set[int]:
    """Return the cluster of a link, among the sentences that are linked to either end.

    The two ends may share more or less than the fact. So once three documents state it, the cluster is grown again
    from their wording.
    """
    rows = [slice(*probabilities.indptr[end : end + 2]) for end in (first, second)]
    near = np.union1d(*(probabilities.indices[row][probabilities.data[row] >= THRESHOLD / 2] for row in rows))
    links, members = probabilities[near][:, near].toarray(), {first, second}
    for _ in range(3):
        wording, was_inside = _wording(members, features), np.isin(near, list(members))
        shares = np.array([math.fsum(wording.get(feature, 0) for feature in features[index]) for index in near])
        shares = np.minimum(shares / max(np.median(shares[was_inside]), 1e-9), 1)
        strength = links * np.outer(was_inside * shares, was_inside * shares)
        if not strength.any():
            break
        seed = np.isin(np.arange(len(near)), divmod(int(strength.argmax()), len(near)))
        members, before = set(near[_average_linkage(seed, links, shares, owners[near])].tolist()), members
        if members == before or len(set(owners[list(members)])) < 3:
            break
    return members


def _average_linkage(inside: np.ndarray, links: np.ndarray, shares: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Add to the mask `inside` the sentences that are linked to it, the best first. `shares` are of its wording."""
    is_open, across = ~inside & (shares >= 0.5), owners[:, None] != owners
    while is_open.any():
        means = links[inside].sum(0) / np.maximum(across[inside].sum(0), 1)
        best = int(np.where(is_open, means * shares, -1).argmax())
        is_open[best] = False
        if across[best, inside].all():
            inside[best] = means[best] >= THRESHOLD
        else:
            inside[best] = shares[best] >= REPEATING_SHARE and links[best, inside & across[best]].min() >= THRESHOLD
    return inside


def _without_repeats(
    clusters: list[set[int]], probabilities: sparse.csr_array, features: list[frozenset[str]], owners: np.ndarray
) -> list[set[int]]:
    """Join the clusters that share the same words of one sentence, as when a headline and a lead both say them."""
    kept: list[set[int]] = []
    parts: dict[int, list[tuple[int, Set[str]]]] = defaultdict(list)  # of each sentence, in the kept clusters
    for members in clusters:
        wording = _wording(members, features).keys()
        own = {member: features[member] & wording for member in sorted(members)}
        same = (n for m, a in own.items() for n, b in parts[m] if len(a & b) >= SAME_WORDS * len(a | b))
        means = ((n, mean_link(probabilities, owners, [*members - kept[n]], [*kept[n] - members])) for n in same)
        number = next((n for n, mean in means if mean >= THRESHOLD / 2), len(kept))
        if number == len(kept):
            kept.append(set())
        kept[number] |= members
        for member, part in own.items():
            parts[member].append((number, part))
    return kept
