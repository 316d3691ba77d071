"""Belief propagation over the links of retold sentences, compiled.

A piece that a sentence has is a factor: its Poisson rate, which is linear in what each link takes. So a message needs
only the other links' means, and is exact. The pieces that it lacks cost exp(-rate), which factorises over the links.
Fixed points are stationary points of the Bethe objective, which is the log evidence where the graph is a tree.
"""

import math

import numpy as np

from ..jit import compiled

MAX_SWEEPS = 50
TOLERANCE = 1e-3  # on the change of any piece's rate, as a share of that rate
FLOOR = 1e-250  # keeps a state that is all but ruled out able to return


@compiled
def propagate(
    logs: np.ndarray,
    taken: np.ndarray,
    own: np.ndarray,
    sentence_offsets: np.ndarray,
    offer_offsets: np.ndarray,
    links: np.ndarray,
    shares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Run sum-product message passing, and return the evidence, its gains and the beliefs.

    `logs` (the log priors), `taken`, the gains and the beliefs are links x states. The rest are as in `Matches`.

    The evidence is spread over the links, and sums to the Bethe log evidence relative to taking nothing. Its
    derivative by `taken` is the gains times the beliefs. `logs` is overwritten.
    """
    # Plain loops throughout: array expressions would triple the time to compile.
    size, states = logs.shape
    beliefs, gains, evidence = np.empty((size, states)), np.empty((size, states)), np.zeros(size)
    for j in range(size):
        for s in range(states):
            logs[j, s] -= taken[j, s]
            gains[j, s] = -1.0
        _exponentiate(logs[j], beliefs[j])

    # The message from a piece to a link in state s is 1 + slope * taken[s].
    slopes, means, rates = np.zeros(len(links)), np.zeros(len(links)), own.copy()
    for i in range(len(sentence_offsets) - 1):
        for _ in range(MAX_SWEEPS):
            change = 0.0
            for f in range(sentence_offsets[i], sentence_offsets[i + 1]):
                rate = own[f]
                for m in range(offer_offsets[f], offer_offsets[f + 1]):
                    j, total, mean = links[m], 0.0, 0.0
                    for s in range(states):
                        beliefs[j, s] /= 1 + slopes[m] * taken[j, s]
                        total += beliefs[j, s]
                        mean += beliefs[j, s] * taken[j, s]
                    means[m] = shares[m] * mean / total
                    rate += means[m]
                for m in range(offer_offsets[f], offer_offsets[f + 1]):
                    j, total = links[m], 0.0
                    slopes[m] = shares[m] / max(rate - means[m], own[f])
                    for s in range(states):
                        beliefs[j, s] *= 1 + slopes[m] * taken[j, s]
                        total += beliefs[j, s]
                    for s in range(states):
                        if logs[j, s] > -math.inf:
                            beliefs[j, s] = max(beliefs[j, s] / total, FLOOR)
                change, rates[f] = max(change, abs(rate - rates[f]) / rate), rate
            if change < TOLERANCE:
                break

    # The Bethe objective: factors and links, less the edges between them.
    for f in range(len(own)):
        evidence[links[offer_offsets[f]]] += math.log(rates[f] / own[f])
        for m in range(offer_offsets[f], offer_offsets[f + 1]):
            j = links[m]
            evidence[j] -= math.log1p(slopes[m] * means[m] / shares[m])
            for s in range(states):
                if taken[j, s] > 0:
                    logs[j, s] += math.log1p(slopes[m] * taken[j, s])
                gains[j, s] += slopes[m] / (1 + slopes[m] * taken[j, s])
    for j in range(size):
        evidence[j] += _exponentiate(logs[j], beliefs[j])
    return evidence, gains, beliefs


@compiled
def _exponentiate(logs: np.ndarray, probabilities: np.ndarray) -> float:
    """Fill `probabilities` with the softmax of `logs`, and return their log-sum-exp."""
    top, total = -math.inf, 0.0
    for log in logs:
        top = max(top, log)
    for s in range(len(logs)):
        probabilities[s] = max(math.exp(logs[s] - top), FLOOR) if logs[s] > -math.inf else 0.0
        total += probabilities[s]
    if total > 0:
        for s in range(len(logs)):
            probabilities[s] /= total
    return top + math.log(total)
