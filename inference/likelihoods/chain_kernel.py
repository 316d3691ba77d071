"""Forward-backward over each document's sentences, fused with the sums of expected counts."""

import math
from typing import Any

import numpy as np

from ..jit import compiled
from ..sweep.simd import at_least, load, store, total

_RESCALE_EVERY = 8  # tokens; a product of so many probabilities cannot underflow
_TINY = 1e-30


@compiled
def sweep_sentences(
    width: tuple[int, ...],
    text: Any,
    rows: np.ndarray,
    kinds: tuple[int, int],
    table: np.ndarray,
    steps: np.ndarray,
    repeats: float,
    out: Any,
) -> None:
    """One lane an aspect. Terms below `kinds[0]` are words, and those from `kinds[1]` on are passed over.

    `table` is (row, term) x aspects, `steps` is (place, previous aspect) x aspects, and `out` starts at zero.
    """
    document_offsets, token_offsets, terms, places, opens, num_terms = text
    term_counts, step_counts, copy_counts, marginals, log_likelihood = out
    size, odds, log_fresh = len(width), repeats / (1 - repeats), math.log(1 - repeats)
    seen, earlier = np.zeros(num_terms, np.int32), np.zeros(2, np.int32)
    copies = np.empty(np.diff(token_offsets[document_offsets]).max())  # each token's odds of being a copy
    emissions, carried = np.empty((np.diff(document_offsets).max(), size)), np.empty((1, size))
    nothing = load(steps, 0, width) * 0
    for d in range(len(rows)):
        first, last, first_cell = document_offsets[d], document_offsets[d + 1], rows[d] * num_terms
        start, earlier[:] = token_offsets[first], 0

        # Forward. `marginals` holds each sentence's aspect given the sentences so far.
        for s in range(first, last):
            emission, log_scale = nothing + 1, 0.0
            for t in range(token_offsets[s], token_offsets[s + 1]):
                term = terms[t]
                if term < kinds[1]:
                    kind = np.uint64(term >= kinds[0])
                    copies[t - start] = copy = odds * seen[term] / max(earlier[kind], 1)
                    seen[term] += 1
                    earlier[kind] += 1
                    emission = emission * (load(table, first_cell + term, width) + copy)
                if t % _RESCALE_EVERY == 0 and total(emission) < _TINY:
                    log_scale += math.log(total(emission))
                    emission = emission / total(emission)
            scale, step = total(emission), places[s] * (size + 1)
            store(emissions, s - first, emission / scale)
            expected = load(steps, step + size, width) if opens[s] else nothing
            for previous in range(0 if opens[s] else size):
                expected = expected + load(steps, step + previous, width) * marginals[s - 1, previous]
            joint = at_least(expected * load(emissions, s - first, width), _TINY)
            store(marginals, s, joint / total(joint))
            log_likelihood[d] += log_scale + math.log(scale * total(joint))
        could_copy = max(earlier[0] - 1, 0) + max(earlier[1] - 1, 0)
        log_likelihood[d] += could_copy * log_fresh

        # Backward. `later` is the probability of the sentences still to come, up to a factor.
        later, copied = nothing + 1, nothing
        for s in range(last - 1, first - 1, -1):
            posterior, step = load(marginals, s, width) * later, places[s] * (size + 1)
            posterior = posterior / total(posterior)
            store(marginals, s, posterior)
            if opens[s]:
                store(step_counts, step + size, load(step_counts, step + size, width) + posterior)
                later = nothing + 1
            else:
                ahead, norm = load(emissions, s - first, width) * later, _TINY
                for previous in range(size):
                    carried[0, previous] = total(load(steps, step + previous, width) * ahead)
                    norm += carried[0, previous] * marginals[s - 1, previous]
                for previous in range(size):
                    taken = load(steps, step + previous, width) * ahead * (marginals[s - 1, previous] / norm)
                    store(step_counts, step + previous, load(step_counts, step + previous, width) + taken)
                later = at_least(load(carried, 0, width) / norm, _TINY)
            for t in range(token_offsets[s], token_offsets[s + 1]):
                if terms[t] < kinds[1]:
                    cell, seen[terms[t]] = first_cell + terms[t], 0
                    drawn = load(table, cell, width)
                    fresh = posterior * drawn / (drawn + copies[t - start])
                    store(term_counts, cell, load(term_counts, cell, width) + fresh)
                    copied = copied + (posterior - fresh)
        copy_counts[0] += total(copied)
        copy_counts[1] += could_copy - total(copied)
