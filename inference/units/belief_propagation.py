"""Belief propagation over the links of retold sentences, compiled.

A piece that a sentence has is a factor: its Poisson rate, which is linear in what each link takes. So a message needs
only the other links' means, and is exact. The pieces that it lacks cost exp(-rate), which factorises over the links.
Fixed points are stationary points of the Bethe objective, which is the log evidence where the graph is a tree.
"""

import math

import numpy as np

from ..jit import compiled

MAX_SWEEPS = 50
TOLERANCE = 1e-4  # on the change of any piece's rate, as a share of that rate
FLOOR = 1e-250  # keeps a state that is all but ruled out able to return


@compiled
def propagate(
    beliefs: np.ndarray,
    taken: np.ndarray,
    own: np.ndarray,
    background: np.ndarray,
    piece_offsets: np.ndarray,
    pieces: np.ndarray,
    holder_offsets: np.ndarray,
    holders: np.ndarray,
    share: np.ndarray,
) -> float:
    """Turn `beliefs` (retold x source x states) from priors into posteriors, and return the Bethe log evidence.

    The evidence is relative to taking nothing. `taken` has the shape of `beliefs`. `pieces` lists each retold
    sentence's pieces, `holders` each piece's source sentences, and `share` a piece's part of each source sentence.
    """
    evidence = 0.0
    for i in range(len(beliefs)):
        mine = pieces[piece_offsets[i] : piece_offsets[i + 1]]
        evidence += _sentence(beliefs[i], taken[i], own[i], background, mine, holder_offsets, holders, share)
    return evidence


@compiled
def _sentence(
    beliefs: np.ndarray,
    taken: np.ndarray,
    size: float,
    background: np.ndarray,
    pieces: np.ndarray,
    holder_offsets: np.ndarray,
    holders: np.ndarray,
    share: np.ndarray,
) -> float:
    sources, states = beliefs.shape
    # Plain loops throughout: array expressions would triple the time to compile.
    evidence, logs = 0.0, np.empty((sources, states))
    for j in range(sources):
        for s in range(states):
            beliefs[j, s] *= math.exp(-min(taken[j, s] * (1 - share[j]), 500.0))
        evidence += math.log(_normalize(beliefs[j]))
        for s in range(states):
            logs[j, s] = math.log(beliefs[j, s]) if beliefs[j, s] > 0 else -math.inf

    # The message from a piece to a link in state s is 1 + slope * taken[s].
    offsets, own, rates = np.empty(len(pieces) + 1, np.int64), np.empty(len(pieces)), np.empty(len(pieces))
    offsets[0] = 0
    for f in range(len(pieces)):
        offsets[f + 1] = offsets[f] + holder_offsets[pieces[f] + 1] - holder_offsets[pieces[f]]
        own[f] = rates[f] = size * background[pieces[f]]
    slopes, means = np.empty(offsets[-1]), np.empty(offsets[-1])
    for m in range(len(slopes)):
        slopes[m] = 0.0
    for _ in range(MAX_SWEEPS):
        change = 0.0
        for f in range(len(pieces)):
            shift, rate = holder_offsets[pieces[f]] - offsets[f], own[f]
            for m in range(offsets[f], offsets[f + 1]):
                j = holders[m + shift]
                total = mean = 0.0
                for s in range(states):
                    beliefs[j, s] /= 1 + slopes[m] * taken[j, s]
                    total += beliefs[j, s]
                    mean += beliefs[j, s] * taken[j, s]
                means[m] = share[j] * mean / total
                rate += means[m]
            for m in range(offsets[f], offsets[f + 1]):
                j = holders[m + shift]
                slopes[m] = share[j] / max(rate - means[m], own[f])
                for s in range(states):
                    beliefs[j, s] *= 1 + slopes[m] * taken[j, s]
                _normalize(beliefs[j])
            change, rates[f] = max(change, abs(rate - rates[f]) / rate), rate
        if change < TOLERANCE:
            break

    # The Bethe objective: factors and links, less the edges between them.
    for f in range(len(pieces)):
        evidence += math.log(rates[f] / own[f])
        for m in range(offsets[f], offsets[f + 1]):
            j = holders[m + holder_offsets[pieces[f]] - offsets[f]]
            evidence -= math.log1p(slopes[m] * means[m] / share[j])
            for s in range(states):
                logs[j, s] += math.log1p(slopes[m] * taken[j, s])
    for j in range(sources):
        top = -math.inf
        for s in range(states):
            top = max(top, logs[j, s])
        for s in range(states):
            beliefs[j, s] = math.exp(logs[j, s] - top)
        evidence += top + math.log(_normalize(beliefs[j]))
    return evidence


@compiled
def _normalize(weights: np.ndarray) -> float:
    total = 0.0
    for weight in weights:
        total += weight
    for s in range(len(weights)):
        if weights[s] > 0:
            weights[s] = max(weights[s] / total, FLOOR)
    return total
