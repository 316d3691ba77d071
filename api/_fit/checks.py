"""Posterior predictive checks: does the fitted story generate corpora like the real one?"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import entr

from .record import Fitted

Statistic = Callable[[sparse.csr_array, np.ndarray], float]

# A replicate loses some of the corpus's rarest words and cannot gain others, so no statistic should hinge on them.
_COMMON = 5


def distinct_words(counts: sparse.csr_array, group_ids: np.ndarray) -> float:
    """Different words in a document, on average. Real text repeats its words, and so has fewer than most stories."""
    return counts.count_nonzero() / counts.shape[0]


def top_word_share(counts: sparse.csr_array, group_ids: np.ndarray) -> float:
    """The share of a document that its commonest word takes, on average."""
    lengths = counts.sum(axis=1)
    largest = counts.max(axis=1).toarray().ravel()
    return float(np.mean(largest[lengths > 0] / lengths[lengths > 0]))


def one_document_words(counts: sparse.csr_array, group_ids: np.ndarray) -> float:
    """How many repeated words just one document uses: its own jargon."""
    return float(np.count_nonzero(((counts > 0).sum(axis=0) == 1) & (counts.sum(axis=0) > 1)))


def group_information(counts: sparse.csr_array, group_ids: np.ndarray) -> float:
    """The mutual information of a word and its document's group, in nats, among words that are not rare."""
    membership = sparse.csr_array((np.ones(len(group_ids)), (group_ids, np.arange(len(group_ids)))))
    joint = membership @ counts[:, counts.sum(axis=0) >= _COMMON]
    joint = joint / max(joint.sum(), 1)
    return float(entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum() - entr(joint.data).sum())


STATISTICS: dict[str, Statistic] = {
    statistic.__name__: statistic
    for statistic in (distinct_words, top_word_share, one_document_words, group_information)
}


def measure(fit: Fitted, statistics: Sequence[Statistic], replicates: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each statistic of the corpus, and of each corpus drawn from the fit (replicates x statistics)."""
    from ..inference.posterior.draws import replicate

    if replicates < 1:
        raise ValueError(f"replicates must be at least 1, not {replicates}")

    def measured(counts: sparse.csr_array) -> list[float]:
        counts = _pruned(counts, fit.corpus.settings)
        return [float(statistic(counts, fit.corpus.group_ids)) for statistic in statistics]

    with closing(replicate(fit.story, fit.posterior, fit.corpus, replicates, seed)) as corpora:
        replicated = [measured(counts) for counts in corpora]
    return np.array(measured(fit.corpus.counts)), np.array(replicated)


def _pruned(counts: sparse.csr_array, settings: Mapping[str, Any]) -> sparse.csr_array:
    """Remove the words that reading would have pruned: the corpus cannot have them, so its replicates must not."""
    is_common = counts.sum(axis=0) >= (settings.get("min_count") or 0)
    is_spread = (counts > 0).sum(axis=0) >= (settings.get("min_documents") or 0)
    kept = counts.copy()
    kept.data *= (is_common & is_spread)[kept.indices]
    kept.eliminate_zeros()
    return kept


def check(fit: Fitted, statistics: Mapping[str, Statistic] | None, replicates: int, seed: int) -> pd.DataFrame:
    statistics = STATISTICS if statistics is None else statistics
    observed, replicated = measure(fit, list(statistics.values()), replicates, seed)
    rarer_tail = np.minimum((replicated >= observed).sum(axis=0), (replicated <= observed).sum(axis=0))
    columns = {
        "observed": observed,
        "replicated": replicated.mean(axis=0),
        "low": np.quantile(replicated, 0.05, axis=0),
        "high": np.quantile(replicated, 0.95, axis=0),
        "p_value": np.minimum(1, 2 * (rarer_tail + 1) / (replicates + 1)),
    }
    return pd.DataFrame(columns, pd.Index(list(statistics), name="statistic"))
