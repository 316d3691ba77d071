"""The chain's pass as three GPU kernels: sentences' emissions, each document's forward-backward, and terms' counts."""
# mypy: ignore-errors
# Triton reads annotations as its own types, so only constants have any.

import torch
import triton
import triton.language as tl

from ...models.core import chain as story
from ..sweep.triton_kernel import at_least

_TINY = tl.constexpr(story.TINY)
_TOKENS = tl.constexpr(32)  # at once; a sentence has about so many


@triton.jit
def _tokens(start, end, first_cell, terms, shares, table, repeats, num_read, SIZE: tl.constexpr, LANES: tl.constexpr):
    """Tokens x aspects: which count, their cells, their probabilities, the fresh draw's part, and which may copy."""
    token, lane = start + tl.arange(0, _TOKENS)[:, None], tl.arange(0, LANES)[None, :]
    term, share = tl.load(terms + token, token < end, 0), tl.load(shares + token, token < end, -1.0)
    counted, cell = (token < end) & (term < num_read) & (lane < SIZE), (first_cell + term) * SIZE + lane
    drawn, copied = tl.load(table + cell, counted, 1.0), tl.load(repeats)
    fresh = tl.where(share < 0, drawn, drawn * (1 - copied))
    return counted, cell, at_least(fresh + tl.where(share < 0, 0.0, share * copied), _TINY), fresh, share >= 0


@triton.jit(do_not_specialize=["num_read"])
def emit(
    token_offsets, first_cells, terms, shares, table, repeats, num_read, emissions, peaks,
    SIZE: tl.constexpr, LANES: tl.constexpr,
):  # fmt: skip
    """A sentence's probability under each aspect, as a share of their sum, and that sum's log."""
    s, lane = tl.program_id(0).to(tl.int64), tl.arange(0, LANES)
    start, end, first_cell = tl.load(token_offsets + s), tl.load(token_offsets + s + 1), tl.load(first_cells + s)
    logs = tl.where(lane < SIZE, 0.0, float("-inf"))
    while start < end:
        counted, _, probability, _, _ = _tokens(
            start, end, first_cell, terms, shares, table, repeats, num_read, SIZE, LANES
        )
        logs += tl.sum(tl.where(counted, tl.log(probability), 0.0), 0)
        start += _TOKENS
    peak = tl.max(logs)
    emission = tl.exp(logs - peak)
    tl.store(emissions + s * SIZE + lane, emission / tl.sum(emission), lane < SIZE)
    tl.store(peaks + s, peak + tl.log(tl.sum(emission)))


@triton.jit
def forward_backward(
    document_offsets, places, opens, steps, emissions, peaks, beliefs, marginals, step_counts, log_likelihood,
    SIZE: tl.constexpr, LANES: tl.constexpr,
):  # fmt: skip
    """A tile is previous aspects x aspects. The previous aspect `SIZE` stands for none, so LANES exceeds it."""
    d, lane = tl.program_id(0), tl.arange(0, LANES)
    first, last = tl.load(document_offsets + d), tl.load(document_offsets + d + 1)
    is_aspect, opening = lane < SIZE, tl.where(lane == SIZE, 1.0, 0.0)
    step, is_step = lane[:, None] * SIZE + lane[None, :], (lane[:, None] <= SIZE) & is_aspect[None, :]

    # `beliefs` holds each sentence's aspect given the sentences so far.
    s, belief, score = first, opening, tl.sum(opening) * 0
    while s < last:
        before = tl.where(tl.load(opens + s) != 0, opening, belief)
        taken = tl.load(steps + tl.load(places + s) * ((SIZE + 1) * SIZE) + step, is_step, 0.0)
        joint = tl.sum(before[:, None] * taken, 0) * tl.load(emissions + s * SIZE + lane, is_aspect, 0.0)
        joint = tl.where(is_aspect, at_least(joint, _TINY), 0.0)
        belief, score = joint / tl.sum(joint), score + tl.log(tl.sum(joint)) + tl.load(peaks + s)
        tl.store(beliefs + s * SIZE + lane, belief, is_aspect)
        s += 1
    tl.store(log_likelihood + d, score)
    tl.debug_barrier()  # other threads may read what these have written

    # `later` is the probability of the sentences still to come, up to a factor.
    later = tl.full((LANES,), 1.0, tl.float32)
    while s > first:
        s -= 1
        posterior = tl.load(beliefs + s * SIZE + lane, is_aspect, 0.0) * later
        tl.store(marginals + s * SIZE + lane, posterior / tl.sum(posterior), is_aspect)
        is_first, place = tl.load(opens + s) != 0, tl.load(places + s) * ((SIZE + 1) * SIZE) + step
        before = tl.where(is_first, opening, tl.load(beliefs + tl.maximum(s - 1, first) * SIZE + lane, is_aspect, 0.0))
        ahead = tl.load(emissions + s * SIZE + lane, is_aspect, 0.0) * later
        onward = tl.load(steps + place, is_step, 0.0) * ahead[None, :]
        carried = tl.sum(onward, 1)
        norm = tl.sum(carried * before) + _TINY
        uses = onward * (before / norm)[:, None]
        tl.atomic_add(step_counts + place, uses.to(tl.float64), is_step & (before != 0)[:, None], sem="relaxed")
        later = tl.where(is_first, 1.0, at_least(carried / norm, _TINY))


@triton.jit(do_not_specialize=["num_read"])
def count_terms(
    token_offsets, first_cells, terms, shares, table, repeats, num_read, marginals, term_counts, copies,
    SIZE: tl.constexpr, LANES: tl.constexpr,
):  # fmt: skip
    """`copies` gets, for each sentence, its tokens that are copies, and those that could have been but are not."""
    s, lane = tl.program_id(0).to(tl.int64), tl.arange(0, LANES)[None, :]
    start, end, first_cell = tl.load(token_offsets + s), tl.load(token_offsets + s + 1), tl.load(first_cells + s)
    posterior = tl.load(marginals + s * SIZE + lane, lane < SIZE, 0.0)
    copied, uncopied = tl.zeros((_TOKENS, LANES), tl.float32), tl.zeros((_TOKENS, LANES), tl.float32)
    while start < end:
        counted, cell, probability, fresh, may_copy = _tokens(
            start, end, first_cell, terms, shares, table, repeats, num_read, SIZE, LANES
        )
        draws = posterior * (fresh / probability)
        tl.atomic_add(term_counts + cell, draws.to(tl.float64), counted, sem="relaxed")
        copied += tl.where(counted & may_copy, posterior - draws, 0.0)
        uncopied += tl.where(counted & may_copy, draws, 0.0)
        start += _TOKENS
    tl.store(copies + 2 * s, tl.sum(copied))
    tl.store(copies + 2 * s + 1, tl.sum(uncopied))


def sweep_chain(chain, table):
    """The fields of `chain.ChainCounts`. Sums are in double precision: one word may have a hundred million tokens."""
    text, size, lexicon, rows = chain.sentences, table.shape[-1], chain.sentences.lexicon, chain.rows()
    on_device, sentences = text.on_device, len(text.sections)
    table, steps = table.contiguous(), chain.chances.detach().contiguous()
    tokens = (
        on_device(text.token_offsets),
        rows[on_device(text.documents)] * lexicon.num_terms,
        *map(on_device, (text.terms, text.earlier_shares)),
        table,
        chain.repeats.detach(),
        lexicon.num_words if chain.function_words is None else lexicon.num_terms,
    )
    emissions, beliefs, marginals = (table.new_empty(sentences, size) for _ in range(3))
    peaks, copies, log_likelihood = map(table.new_empty, (sentences, (sentences, 2), text.num_documents))
    term_counts, step_counts = (torch.zeros_like(each, dtype=torch.float64) for each in (table, steps))
    lanes = triton.next_power_of_2(size + 1)
    constants = {"SIZE": size, "LANES": lanes, "num_warps": 1 if lanes <= 16 else 4, "enable_fp_fusion": True}
    emit[(sentences,)](*tokens, emissions, peaks, **constants)
    order = on_device(text.document_offsets), chain.places(), on_device(text.opens), steps
    outputs = beliefs, marginals, step_counts, log_likelihood
    forward_backward[(text.num_documents,)](*order, emissions, peaks, *outputs, **constants)
    count_terms[(sentences,)](*tokens, marginals, term_counts, copies, **constants)
    return term_counts.float(), step_counts.float(), copies.sum(0), marginals, log_likelihood
