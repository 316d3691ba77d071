"""A permutation test of the groups: are documents more alike within groups than within random ones?"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...results.separation import Separation
from .accuracy import held_out_accuracy
from .arrays import centred, permutations, ranks, renumbered, split_by_group, summing, unit_vectors
from .design import Design, are_major, smallest_p_value
from .lengths import matched_lengths, rarefied
from .q_values import ranks_differ

PERMUTATIONS = 999
MAX_WORDS = 5000
MAX_BUNDLES = 1200
MAX_PAIRS = 40_000  # within groups: the work of one permutation
MINOR_WEIGHT = 0.2  # of the significance level, for the test that includes minor groups


class _Outcome(NamedTuple):
    p_value: float
    smallest: float  # that groups of these sizes can give
    is_rarefied: bool
    vectors: sparse.csr_array  # the documents as they were tested
    design: Design


def separation(counts: sparse.csr_array, design: Design, seed: int = 0) -> Separation:
    """Test whether the groups of documents x words `counts` differ, under the design and also without it."""
    if not design.tested.any() and not design.shared:
        return Separation(1.0, 0, 1.0, tested=False)
    random, used = np.random.default_rng(seed), design.tested & (np.diff(counts.indptr) > 0)
    if not used.all():
        counts, design = counts[used], design.subset(used)
    found, plain = _test_major_and_all(counts, design, random), None
    if found.is_rarefied or design.clusters is not None or design.strata is not None:
        plain = _test_major_and_all(counts, Design(design.group_ids, design.num_groups, equal_lengths=False), random)
    accuracy, chance = held_out_accuracy(found.vectors, found.design, random) if found.smallest < 1 else (None, None)
    return Separation(
        found.p_value,
        PERMUTATIONS if found.smallest < 1 else 0,
        found.smallest,
        accuracy,
        chance,
        plain_p_value=None if plain is None else plain.p_value,
        cluster=design.cluster,
        clusters=0 if design.clusters is None else len(np.unique(design.clusters)),
        similar=design.similar,
        adjusted=design.adjust,
        equal_lengths=found.is_rarefied,
        shared=design.shared,
    )


def _test_major_and_all(counts: sparse.csr_array, design: Design, random: np.random.Generator) -> _Outcome:
    """Test the major groups alone, then all groups, and join the p-values by weighted Bonferroni.

    The smallest group limits the size of bundles and the shortest the length of documents, so a stray label would
    otherwise weaken the test of all the others. A group of one unit has no pair to compare, and is left out.
    """

    def among(groups: np.ndarray) -> _Outcome:
        rows = groups[design.group_ids]
        return _test(counts, design, random) if rows.all() else _test(counts[rows], design.subset(rows), random)

    major = are_major(design.unit_counts)
    found, minor = among(major), ~major & (design.unit_counts > 1)
    if not minor.any():
        return found
    whole = among(major | minor)
    p_value = min(found.p_value / (1 - MINOR_WEIGHT), whole.p_value / MINOR_WEIGHT, 1)
    smallest = min(found.smallest / (1 - MINOR_WEIGHT), whole.smallest / MINOR_WEIGHT, 1)
    return (found if found.p_value <= whole.p_value else whole)._replace(p_value=p_value, smallest=smallest)


def _test(counts: sparse.csr_array, design: Design, random: np.random.Generator) -> _Outcome:
    """Rank the true grouping's mean within-group similarity among those of random groupings of the same sizes."""
    units = design.units
    bundles = _bundles(units.groups, units.blocks, random)
    _, firsts = np.unique(bundles, return_index=True)
    firsts = firsts[bundles[firsts] >= 0]
    groups, blocks = units.groups[firsts], renumbered(units.blocks[firsts])
    if not len(groups) or (smallest := max(smallest_p_value(groups, blocks), 1 / (1 + PERMUTATIONS))) == 1:
        return _Outcome(1.0, 1.0, False, counts, design)

    lengths = counts.sum(1)
    if is_rarefied := design.equal_lengths and ranks_differ(lengths, design.group_ids):
        counts = rarefied(counts, matched_lengths(lengths, design, random), random)
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    vectors = unit_vectors(counts.sqrt(), np.log1p(counts.shape[0] / np.maximum(frequencies, 1)))
    commonest = np.argsort(-frequencies, kind="stable")[:MAX_WORDS]
    adding = summing(np.maximum(bundles, 0), weights=(bundles >= 0) * 1.0) @ units.averaging
    summed = centred(design.residuals(adding, vectors[:, commonest]), blocks)
    flat, size = (summed @ summed.T).ravel(), len(summed)

    members = split_by_group(groups, design.num_groups)
    pairs = [own[np.array(np.triu_indices(len(own), 1))] for own in members]
    first, second = np.concatenate(pairs, axis=1)
    weights = np.repeat([1 / max(len(own) - 1, 1) for own in members], [pair.shape[1] for pair in pairs])

    def similarity(order: np.ndarray) -> float:
        return float(flat.take((order * size).take(first) + order.take(second)) @ weights)

    observed = similarity(np.arange(size)) - 1e-9  # a tie counts against the groups
    as_alike = sum(similarity(order) >= observed for order in permutations(blocks, PERMUTATIONS, random))
    return _Outcome(max((1 + as_alike) / (1 + PERMUTATIONS), smallest), smallest, is_rarefied, vectors, design)


def _bundles(groups: np.ndarray, blocks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return each unit's bundle, or -1 for none. A bundle is some random units of one group and block.

    A block's bundles are of one size, so they are exchangeable if its units are: the test stays exact, and large
    groups use all their units at the cost of a few hundred.
    """
    bundles, rows = np.full(len(groups), -1), random.permutation(len(groups))
    cells = renumbered(blocks[rows], groups[rows])
    rows = rows[np.bincount(blocks[rows])[blocks[rows]] > np.bincount(cells)[cells]]  # blocks with several groups
    if not len(rows):
        return bundles
    groups, blocks = renumbered(groups[rows]), blocks[rows]
    cells, sizes = renumbered(blocks, groups), np.bincount(groups)
    most = max(min(math.isqrt(2 * MAX_PAIRS // len(sizes)), MAX_BUNDLES // len(sizes)), 2)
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
