"""The sweep as one GPU kernel: a program a document, which it takes in tiles of entries x lanes."""
# mypy: ignore-errors
# Triton reads annotations as its own types, so only constants have any.

import triton
import triton.language as tl

from . import protocol, responsibilities

_TINY, _LEAST_SHARE = tl.constexpr(protocol.TINY), tl.constexpr(protocol.LEAST_SHARE)
_WORD_STEP, _DRAWS = tl.constexpr(responsibilities.WORD_STEP), tl.constexpr(responsibilities.DRAWS)
_SHIFT = tl.constexpr(4)  # from here on, three terms of Stirling's series reach single precision


@triton.jit
def at_least(value, least):
    """A NaN survives, so that the fit notices it."""
    return tl.where(value < least, least, value)


@triton.jit
def _joint(weights, weight_slopes, table, table_slopes, in_weights, in_table):
    return at_least(weights - in_weights * weight_slopes, _TINY) * at_least(table - in_table * table_slopes, _TINY)


@triton.jit
def _repeats(mass, count):
    """Expected fresh draws, and log Γ(mass + count) - log Γ(mass). Each term is a difference, so nothing cancels."""
    more, slope, rising = count - 1, mass * 0, mass * 0 + 1
    for i in tl.static_range(_SHIFT):
        slope += more / ((mass + (1 + i)) * (mass + count + i))
        rising *= (mass + (1 + i)) / (mass + count + i)
    low, high = mass + (1 + _SHIFT), mass + count + _SHIFT
    ratio = 1 + more / low
    log_ratio = more / low * tl.where(ratio == 1, 1.0, tl.log(ratio) / tl.where(ratio == 1, 1.0, ratio - 1))  # log1p
    x, y = 1 / low, 1 / high
    slope += log_ratio + more * x * y * (0.5 + (x + y) * (1 / 12 - (x * x + y * y) / 120))
    logs = (low - 0.5) * log_ratio + more * (tl.log(high) - 1) - more * x * y * (1 / 12 - (x * x + x * y + y * y) / 360)
    return 1 + mass * slope, tl.log(mass) + tl.log(rising) + logs


@triton.jit
def _turn(turn, weights, weight_slopes, cells, table_slopes, held, own, more, WIDTH: tl.constexpr, LANES: tl.constexpr):
    """One more topic of each stratum, and its joint probability. The last turn ends at the last topic."""
    topic = tl.minimum(turn * LANES, WIDTH - LANES) + tl.arange(0, LANES)[None, :]
    left_out = tl.where(held == topic, own, 0.0)
    weight, slope, table_slope = tl.load(weights + topic), tl.load(weight_slopes + topic), tl.load(table_slopes + topic)
    joint = _joint(weight, slope, tl.load(cells + topic), table_slope, left_out, left_out * more)
    return topic, tl.where(topic >= turn * LANES, joint, 0.0)


@triton.jit
def _draw_topics(weights, slopes, cells, table_slopes, held, own, more, draw, WIDTH: tl.constexpr, LANES: tl.constexpr):
    """Each stratum's joint probability, and the topic that is to get its responsibility."""
    summed = tl.zeros_like(own)
    for turn in range((WIDTH + LANES - 1) // LANES):
        summed += _turn(turn, weights, slopes, cells, table_slopes, held, own, more, WIDTH, LANES)[1]
    running, chosen = tl.zeros_like(own), tl.zeros_like(held) + tl.arange(0, LANES)[None, :]
    for turn in range((WIDTH + LANES - 1) // LANES):  # again, from the cache: registers would not hold it all
        topic, joint = _turn(turn, weights, slopes, cells, table_slopes, held, own, more, WIDTH, LANES)
        chosen = tl.where((running < summed * draw) & (joint > 0), topic, chosen)
        running += joint
    return summed, chosen


@triton.jit
def _overshoot(own, proposed, relaxation):
    return at_least(own + (proposed - own) * relaxation, proposed * _LEAST_SHARE)


# Unspecialised numbers keep it to one compilation: the one that the trial has checked.
@triton.jit(
    do_not_specialize=["size", "entries", "num_words", "bursty", "score", "whole_entries", "narrow_start", "first"],
    do_not_specialize_on_alignment=["relaxation_at"],
)
def sweep_documents(
    offsets, all_words, all_values, concentrations,
    rows, weights, weight_slopes, table, table_slopes, shares,
    topics, salts,
    starts, strides, n_weights, n_weight_slopes, n_table, n_table_slopes, n_shares,
    size, entries, num_words, relaxation_at, bursty, score, whole_entries,
    document_counts, n_document_counts, log_likelihood, table_counts, narrow_start, first,
    WIDTH: tl.constexpr, LANES: tl.constexpr, ROWS: tl.constexpr, ROW_LANES: tl.constexpr, BLOCK: tl.constexpr,
    COLLAPSED: tl.constexpr, SPARSE: tl.constexpr,
):  # fmt: skip
    """Names that start with n_ are the narrow rows'. Outputs start at zero; `table_counts` has theirs at its end."""
    d = (first + tl.program_id(0)).to(tl.int64)
    relaxation = tl.load(relaxation_at)
    start, end, row = tl.load(offsets + d), tl.load(offsets + d + 1), tl.load(rows + d)
    weights, weight_slopes, table_slopes = weights + d * WIDTH, weight_slopes + d * WIDTH, table_slopes + row * WIDTH
    lane, m = tl.arange(0, LANES)[None, :], tl.arange(0, ROW_LANES)[None, :].to(tl.int64)
    is_lane, is_row = lane < WIDTH, m < ROWS
    if not SPARSE:
        weight, weight_slope = tl.load(weights + lane, is_lane, 0.0), tl.load(weight_slopes + lane, is_lane, 0.0)
        table_slope = tl.load(table_slopes + lane, is_lane, 0.0)
    if ROWS > 0:
        n_start, n_stride = tl.load(starts + m * size + d, is_row, 0), tl.load(strides + m, is_row, 0)
        n_weight = tl.load(n_weights + m * size + d, is_row, 0.0)
        n_weight_slope = tl.load(n_weight_slopes + m * size + d, is_row, 0.0)
        n_table_slope = tl.load(n_table_slopes + m * size + d, is_row, 0.0)
    used, n_used = tl.zeros((BLOCK, LANES), tl.float32), tl.zeros((BLOCK, ROW_LANES), tl.float32)
    scores = tl.zeros((BLOCK, 1), tl.float32)
    while start < end:
        # Past the document's end a tile repeats its last entry, and writes nothing.
        is_entry = start + tl.arange(0, BLOCK)[:, None] < end
        entry = tl.minimum(start + tl.arange(0, BLOCK)[:, None], end - 1)
        word, count = tl.load(all_words + entry).to(tl.int64), tl.load(all_values + entry)
        cell, kept = (row * num_words + word) * WIDTH, entry * (LANES if SPARSE else WIDTH) + lane

        # The joint probability of each word and source.
        own, n_own = tl.zeros((BLOCK, LANES), tl.float32), tl.zeros((BLOCK, ROW_LANES), tl.float32)
        if COLLAPSED:
            own = tl.load(shares + kept, is_entry & is_lane, 0.0)
        left_out = own * tl.where(whole_entries == 2, count, 1.0)  # of the weights; `more` times that of the table
        more = tl.where(whole_entries == 1, count, 1.0)
        if SPARSE:
            draw = (((word * _WORD_STEP + tl.load(salts + d)) & (_DRAWS - 1)).to(tl.float32) + 0.5) / _DRAWS
            held = tl.load(topics + kept, is_entry, 0).to(tl.int32)
            share, topic = _draw_topics(
                weights, weight_slopes, table + cell, table_slopes, held, left_out, more, draw, WIDTH, LANES
            )
        else:
            word_factor = tl.load(table + cell + lane, is_lane, 0.0)
            share = _joint(weight, weight_slope, word_factor, table_slope, left_out, left_out * more)
            share, topic = tl.where(is_lane, share, 0.0), lane
        probability = tl.sum(share, 1, keep_dims=True)
        if ROWS > 0:
            n_cell = n_start + tl.where(n_stride == 0, entry, word * n_stride)
            if COLLAPSED:
                n_own = tl.load(n_shares + m * entries + entry, is_entry & is_row, 0.0)
            n_factor = tl.load(n_table + n_cell, is_row, 0.0)
            n_share = _joint(n_weight, n_weight_slope, n_factor, n_table_slope, n_own, n_own)
            n_share = tl.where(is_row, n_share, 0.0)
            probability += tl.sum(n_share, 1, keep_dims=True)

        draws, logs = count, count * tl.log(probability)
        if bursty != 0:
            draws, logs = _repeats(tl.load(concentrations + d) * probability, count)
        draws = tl.where(is_entry & (count > 0), draws, 0.0)
        scores += tl.where(is_entry & (count > 0), logs, 0.0)

        # Responsibilities, and their sums.
        total = probability
        if COLLAPSED:
            share = _overshoot(own, share / probability, relaxation)
            total = tl.sum(share, 1, keep_dims=True)
            if ROWS > 0:
                n_share = _overshoot(n_own, n_share / probability, relaxation)
                total += tl.sum(n_share, 1, keep_dims=True)
            tl.debug_barrier()  # several threads may read one number, and all must have done so before it changes
            tl.store(shares + kept, share / total, is_entry & is_lane)
        share = share / total * draws
        tl.atomic_add(table_counts + cell + topic, share, is_entry & is_lane, sem="relaxed")
        if SPARSE:
            tl.store(topics + kept, topic.to(tl.int16), is_entry)
            tl.atomic_add(document_counts + d * WIDTH + topic, share, is_entry, sem="relaxed")
        else:
            used += share
        if ROWS > 0:
            if COLLAPSED:
                tl.store(n_shares + m * entries + entry, n_share / total, is_entry & is_row)
            n_share = n_share / total * draws
            tl.atomic_add(table_counts + narrow_start + n_cell, n_share, is_entry & is_row, sem="relaxed")
            n_used += n_share
        start += BLOCK
    if not SPARSE:
        tl.store(document_counts + d * WIDTH + lane, tl.sum(used, 0, keep_dims=True), is_lane)
    if ROWS > 0:
        tl.store(n_document_counts + m * size + d, tl.sum(n_used, 0, keep_dims=True), is_row)
    tl.store(log_likelihood + d, tl.sum(scores), score != 0)
