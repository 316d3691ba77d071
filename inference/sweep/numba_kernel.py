"""The sweep as one fused loop. One component is *wide* and runs in SIMD lanes; the rest are *narrow*."""

import math
from typing import Any

import numpy as np

from ..jit import compiled
from .protocol import LEAST_SHARE, SHORT_DOCUMENT, TINY
from .responsibilities import DRAWS, WORD_STEP
from .simd import at_least, cast, if_equal, if_less, load, prefetch, store, total

# Short loops over a block of entries overlap in the processor, where one long body would not.
_BLOCK, _BLOCK_NUMBERS = 128, 3072  # at most; a block's shares must stay in the fastest cache
_LONGEST_SUM = 16  # repeats up to which a plain sum beats two digammas
_LINE = 16  # numbers in a cache line
_TURN = 16  # entries, after which a short document's weights follow them


@compiled
def _digamma(x: float) -> float:
    shift = 0.0
    while x < 10:
        shift -= 1 / x
        x += 1
    inverse = 1 / (x * x)
    return shift + math.log(x) - 0.5 / x - inverse * (1 / 12 - inverse * (1 / 120 - inverse / 252))


@compiled
def _discount_repeats(
    counts: np.ndarray, probabilities: np.ndarray, size: int, concentration: float, score: bool
) -> float:
    """Replace each count by its expected fresh draws from the mixture. Returns the log-likelihood if `score`."""
    summed = 0.0
    for j in range(size):
        count, mass = counts[j], np.float64(concentration * probabilities[j])
        if count > _LONGEST_SUM or count != int(count):
            counts[j] = 1 + mass * (_digamma(mass + count) - _digamma(mass + 1))
            if score:
                summed += math.lgamma(mass + count) - math.lgamma(mass)
        elif count:
            draws, rising = 1.0, mass
            for earlier in range(1, int(count)):
                draws += mass / (mass + earlier)
                rising *= mass + earlier
            counts[j] = draws
            if score:
                summed += math.log(rising)
    return summed


@compiled
def _draw_topics(
    width: tuple[int, ...], d: int, at: int, size: int, counts: Any, wide: Any, sparse: Any, scratch: Any
) -> None:
    """Put each stratum's joint probability in `shares`, and draw the topic that is to get its responsibility."""
    _, all_words, all_values, num_words = counts
    rows, _, _, table, _, kept, _, whole_entries, _ = wide
    topics, salts, slots, running, weight_slopes, cells, table_slopes = sparse
    shares, weights, cell_counts = scratch
    real, slot_count, topic_count = table.dtype.type, len(width), table.shape[1]
    final, least, turns = topic_count - slot_count, real(TINY * TINY), len(running)
    mine, row = d * topic_count, rows[d] * topic_count
    first_turn = load(slots, 0, width)
    nothing, last_turn = first_turn * 0, first_turn + final
    stride, repeated = nothing + slot_count, nothing + (turns * slot_count - 1)

    def joint(start, k, own, tokens):  # type: ignore[no-untyped-def]  # numba inlines only a plain closure
        in_weights = own * (tokens if whole_entries > 1 else real(1))
        weight = load(weights, k, width) - in_weights * load(weight_slopes, mine + k, width)
        word_factor = load(cells, start + k, width) - own * tokens * load(table_slopes, row + k, width)
        return at_least(weight * word_factor, least)

    for j in range(size):
        entry = np.uint64(at + j)
        start = row * num_words + all_words[entry] * topic_count
        ahead = row * num_words + all_words[min(entry + np.uint64(2), np.uint64(len(all_words) - 1))] * topic_count
        for k in range(0, topic_count + _LINE - 1, _LINE):
            prefetch(cells, ahead + k, (0,))
            prefetch(cell_counts, start + k, (0,))
        own, tokens = load(kept, entry, width), all_values[entry] if whole_entries else real(1)
        held, summed, these = cast(load(topics, entry, width), table), nothing, first_turn
        for turn in range(turns):
            summed = summed + joint(start, turn * slot_count, if_equal(these, held, own), tokens)
            store(running, turn, summed)
            these = these + stride
        summed = summed + if_less(repeated, last_turn, joint(start, final, if_equal(last_turn, held, own), tokens))
        store(shares, j, summed)
        drawn = (all_words[entry] * WORD_STEP + salts[d]) & (DRAWS - 1)
        threshold, these = summed * ((real(drawn) + real(0.5)) * real(1 / DRAWS)), first_turn
        for turn in range(turns - 1):
            these = these + if_less(load(running, turn, width), threshold, stride)
        these = these + if_less(load(running, turns - 1, width), threshold, last_turn - these)
        store(topics, entry, cast(these, topics))


@compiled
def sweep_documents(
    width: tuple[int, ...],
    first: int,
    last: int,
    counts: Any,
    wide: Any,
    sparse: Any,
    narrow: Any,
    concentration: np.ndarray | None,
    relaxation: float,
    collapsed: bool,
    score: bool,
    table_counts: np.ndarray,
    narrow_table_counts: np.ndarray,
    log_likelihood: np.ndarray,
) -> None:
    """Documents `first` to `last`. An absent `sparse`, `narrow` or `concentration` (None) is compiled away.

    With `sparse`, a lane is a stratum of topics, so one compiled kernel serves any number of them.
    """
    offsets, all_words, all_values, num_words = counts
    rows, weights, weight_slopes, table, table_slopes, kept, document_counts, whole_entries, gauss_seidel = wide
    real = table.dtype.type
    tiny, one = real(TINY), real(1)
    # Over-relaxation is max((1 - ω) old + ω new, LEAST_SHARE new). Times p / ω, it needs no division by p.
    of_old, least = real(1 / relaxation - 1), real(LEAST_SHARE / relaxation)
    shares = np.empty((_BLOCK, len(width)), table.dtype)
    totals, draws = np.empty(_BLOCK, table.dtype), np.empty(_BLOCK, table.dtype)
    last_entry = np.uint64(len(all_words) - 1)
    table_counts[:] = 0
    if sparse is not None:
        topics, (present, gone) = sparse[0], np.empty((2, table.shape[1]), table.dtype)
        scratch = shares, present, table_counts.reshape(-1)
    if narrow is not None:
        starts, strides, n_weights, n_weight_slopes, n_table, n_table_slopes, n_kept, n_document_counts = narrow
        n_shares = np.empty((len(strides), _BLOCK), table.dtype)
        n_cells = np.empty((len(strides), _BLOCK), np.uint64)
        narrow_table_counts[:] = 0
    for d in range(first, last):
        weight, weight_slope = load(weights, d, width), load(weight_slopes, d, width)
        table_slope, first_cell = load(table_slopes, rows[d], width), rows[d] * num_words
        used = nothing = weight * 0
        follows = gauss_seidel and offsets[d + 1] - offsets[d] <= SHORT_DOCUMENT
        block_size = max(8, min(_TURN if follows else _BLOCK, _BLOCK_NUMBERS // len(width)))
        if sparse is not None:
            document_counts[d] = gone[:] = 0
        scored = 0.0
        for block in range(offsets[d], offsets[d + 1], block_size):
            # Unsigned indexes spare numba its test for negative ones.
            at, size = np.uint64(block), np.uint64(min(block_size, offsets[d + 1] - block))

            # The joint probability of each word and source.
            if sparse is not None:
                for k in range(len(present)):
                    present[k] = weights[d, k] + follows * (document_counts[d, k] - gone[k]) * weight_slopes[d, k]
                for j in range(size if follows else 0):
                    for slot in range(len(width)):
                        gone[np.uint16(topics[at + j, slot])] += kept[at + j, slot] * all_values[at + j]
                _draw_topics(width, d, at, size, counts, wide, sparse, scratch)
                for j in range(size):
                    totals[j] = total(load(shares, j, width))
            else:
                for j in range(size):
                    prefetch(table_counts, first_cell + all_words[at + j], width)
                    own = load(kept, at + j, width) if collapsed else nothing
                    in_table = own * all_values[at + j] if whole_entries else own
                    word_factor = load(table, first_cell + all_words[at + j], width) - in_table * table_slope
                    share = at_least(weight - (in_table if whole_entries > 1 else own) * weight_slope, tiny)
                    share = share * at_least(word_factor, tiny)
                    store(shares, j, share)
                    totals[j] = total(share)
            if narrow is not None:
                for m in range(len(strides)):
                    n_weight, n_slope, n_table_slope = n_weights[m, d], n_weight_slopes[m, d], n_table_slopes[m, d]
                    start, stride = starts[m, d], strides[m]
                    for j in range(size):
                        n_cells[m, j] = start + (all_words[at + j] * stride if stride else np.int64(at + j))
                        n_shares[m, j] = n_table[n_cells[m, j]]
                    for j in range(size):
                        n_own = n_kept[m, at + j] if collapsed else real(0)
                        n_factor = max(n_shares[m, j] - n_own * n_table_slope, tiny)
                        n_shares[m, j] = max(n_weight - n_own * n_slope, tiny) * n_factor
                        totals[j] += n_shares[m, j]

            for j in range(size):
                draws[j] = all_values[at + j]
            if concentration is not None:
                scored += _discount_repeats(draws, totals, size, concentration[d], score)
            elif score:
                for j in range(size):
                    scored += draws[j] * math.log(totals[j])

            if collapsed:
                if narrow is not None:
                    for m in range(len(strides)):
                        for j in range(size):
                            n_old, n_new = n_kept[m, at + j] * totals[j], n_shares[m, j]
                            n_shares[m, j] = max(n_old * of_old + n_new, n_new * least)
                for j in range(size):
                    share = load(shares, j, width)
                    share = at_least(load(kept, at + j, width) * (totals[j] * of_old) + share, share * least)
                    store(shares, j, share)
                    totals[j] = total(share)
                if narrow is not None:
                    for m in range(len(strides)):
                        for j in range(size):
                            totals[j] += n_shares[m, j]
            for j in range(size):
                totals[j] = one / totals[j]

            # Responsibilities, and their sums.
            if sparse is not None:
                for j in range(size):
                    share = load(shares, j, width) * totals[j]
                    store(kept, at + j, share)
                    store(shares, j, share * draws[j])
                for j in range(size):
                    word_cell = np.uint64(first_cell + all_words[at + j])
                    for slot in range(len(width)):
                        topic, part = np.uint16(topics[at + j, slot]), shares[j, slot]
                        document_counts[np.uint64(d), topic] += part
                        table_counts[word_cell, topic] += part
            else:
                for j in range(size):
                    ahead = min(at + size + j, last_entry)  # the next block's, while this one is being written
                    prefetch(table, first_cell + all_words[ahead], width)
                    prefetch(kept, ahead, width)
                    share, cell = load(shares, j, width) * totals[j], first_cell + all_words[at + j]
                    if follows:
                        weight = weight + (share - load(kept, at + j, width)) * (weight_slope * draws[j])
                    if collapsed:
                        store(kept, at + j, share)
                    used = used + share * draws[j]
                    store(table_counts, cell, load(table_counts, cell, width) + share * draws[j])
            if narrow is not None:
                for m in range(len(strides)):
                    n_used = real(0)
                    for j in range(size):
                        n_share = n_shares[m, j] * totals[j]
                        if collapsed:
                            n_kept[m, at + j] = n_share
                        n_used += n_share * draws[j]
                        narrow_table_counts[n_cells[m, j]] += n_share * draws[j]
                    n_document_counts[m, d] += n_used
        log_likelihood[d] = scored
        if sparse is None:
            store(document_counts, d, used)
