"""A permutation test of the groups: are documents more alike within groups than within shuffled ones?"""

import math
from collections import Counter

import numpy as np
from scipy import sparse, special

from ...results.separation import Separation
from .accuracy import held_out_accuracy, unit_vectors
from .design import Design, centred, ranks, renumbered, shuffles, summing
from .rates import split_by_group

PERMUTATIONS = 999
MOST_WORDS = 5000
MOST_BUNDLES = 1200
MOST_PAIRS = 40_000  # within groups: the work of one permutation


def separation(counts: sparse.csr_array, design: Design, seed: int = 0) -> Separation:
    """Rank the true grouping's mean within-group similarity among those of random groupings of the same sizes."""
    random = np.random.default_rng(seed)
    if len(present := np.flatnonzero(np.diff(counts.indptr))) < counts.shape[0]:
        counts, design = counts[present], design.subset(present)
    units = design.units
    bundles = _bundle(units.groups, units.blocks, random)
    _, firsts = np.unique(bundles, return_index=True)
    firsts = firsts[bundles[firsts] >= 0]
    groups, blocks = units.groups[firsts], renumbered(units.blocks[firsts])
    if not len(groups) or (least := _least_p_value(groups, blocks)) == 1:
        return Separation(1.0, 0, 1.0, unit=design.unit)

    vectors = unit_vectors(counts)
    commonest = np.argsort(-np.bincount(vectors.indices, minlength=counts.shape[1]), kind="stable")[:MOST_WORDS]
    adding = summing(np.maximum(bundles, 0), weights=(bundles >= 0) * 1.0) @ units.averaging
    summed = centred(design.residuals(adding, vectors[:, commonest]), blocks)
    flat, size = (summed @ summed.T).ravel(), len(summed)

    members = split_by_group(groups, design.num_groups)
    pairs = [own[np.array(np.triu_indices(len(own), 1))] for own in members]
    first, second = np.concatenate(pairs, axis=1)
    weights = np.repeat([1 / max(len(own) - 1, 1) for own in members], [pair.shape[1] for pair in pairs])

    def likeness(order: np.ndarray) -> float:
        return float(flat.take((order * size).take(first) + order.take(second)) @ weights)

    observed = likeness(np.arange(size)) - 1e-9  # a tie counts against the groups
    as_alike = sum(likeness(order) >= observed for order in shuffles(blocks, PERMUTATIONS, random))
    p_value = max((1 + as_alike) / (1 + PERMUTATIONS), least)
    accuracy, chance = held_out_accuracy(vectors, design, random)
    return Separation(p_value, PERMUTATIONS, least, accuracy, chance, design.unit)


def _bundle(groups: np.ndarray, blocks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each unit's bundle, or -1. A block's bundles are of one size, so they are exchangeable if its units are: the
    test stays exact, and large groups use their units at the cost of a few bundles."""
    bundles, names = np.full(len(groups), -1), np.unique(groups)
    if len(names) > MOST_BUNDLES // 2:
        names = random.choice(names, MOST_BUNDLES // 2, replace=False)
    rows = random.permutation(np.flatnonzero(np.isin(groups, names)))
    cells = renumbered(blocks[rows], groups[rows])
    rows = rows[np.bincount(blocks[rows])[blocks[rows]] > np.bincount(cells)[cells]]  # blocks with several groups
    if not len(rows):
        return bundles
    groups, blocks = renumbered(groups[rows]), blocks[rows]
    cells, sizes = renumbered(blocks, groups), np.bincount(groups)
    most = min(math.isqrt(2 * MOST_PAIRS // len(sizes)), MOST_BUNDLES // len(sizes))
    in_cell = np.bincount(cells)[cells]
    widths = np.full(blocks.max() + 1, max(min(math.ceil(sizes.max() / most), sizes.min() // 2), 1))
    np.minimum.at(widths, blocks, in_cell)
    places, whole = ranks(cells) // widths[blocks], in_cell // widths[blocks]
    _, firsts, numbers = np.unique(renumbered(cells, places), True, True)
    # Where a group has too many bundles, every block is thinned alike, and small blocks are kept or left whole.
    turns = ((places + random.random(len(widths))[blocks]) / whole)[firsts]
    order = np.argsort(turns, kind="stable")
    kept = np.zeros(len(firsts), bool)
    kept[order] = (ranks(groups[firsts][order]) < most) & (turns[order] < 1)
    bundles[rows] = np.where(kept, np.cumsum(kept) - 1, -1)[numbers]
    return bundles


def _least_p_value(groups: np.ndarray, blocks: np.ndarray) -> float:
    """One over the number of different ways to part each block into groups of these sizes."""
    table = sparse.csr_array((np.ones(len(groups)), (renumbered(groups), blocks))).toarray()
    repeats = [*table.ravel(), *Counter(row.tobytes() for row in table).values()]
    log_ways = special.gammaln(table.sum(0) + 1).sum() - special.gammaln(np.add(repeats, 1)).sum()
    return min(max(round(math.exp(-log_ways), 12), 1 / (1 + PERMUTATIONS)), 1.0)
