"""Reading topics as the stm package does (Roberts, Stewart and Tingley 2019): words, passages and effects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from ..corpus import InputError
from .record import Fitted

_SENTENCES_AT_ONCE = 20_000
_PRIOR_WORDS = 5  # added to a sentence's length, so that a sentence of two words cannot be the most typical


def frex(topic_words: np.ndarray) -> np.ndarray:
    """Return the harmonic mean of each word's ranks by frequency and exclusivity (Bischof and Airoldi 2012)."""
    exclusivity = topic_words / topic_words.sum(0).clip(np.finfo(float).tiny)
    ranks = [stats.rankdata(each, "max", axis=1) / topic_words.shape[1] for each in (topic_words, exclusivity)]
    return 2 / (1 / ranks[0] + 1 / ranks[1])


def sentence_shares(fit: Fitted) -> np.ndarray:
    """Return the expected share of each sentence's words that come from each topic: sentences x topics."""
    corpus, found = fit.corpus, []
    counts, weights = corpus.sentence_counts(), fit.document_topics * fit.shared_share[:, None]
    for start in range(0, counts.shape[0], _SENTENCES_AT_ONCE):
        part = counts[start : start + _SENTENCES_AT_ONCE].astype(float)
        owners = corpus.sentences.document[start : start + _SENTENCES_AT_ONCE]
        documents, lengths = owners.repeat(np.diff(part.indptr)), part.sum(axis=1)
        own = (1 - fit.shared_share[documents]) * fit.group_words[corpus.group_ids[documents], part.indices]
        part.data /= np.einsum("ek,ke->e", weights[documents], fit.topic_words[:, part.indices]) + own
        found.append(weights[owners] * (part @ fit.topic_words.T) / (lengths + _PRIOR_WORDS)[:, None])
    return np.concatenate(found)


def passages(fit: Fitted, count: int) -> pd.DataFrame:
    corpus, rows = fit.corpus, []
    if not len(corpus.sentences):
        raise ValueError("a corpus made from counts has no passages; sort table.documents() by a topic instead")
    prose = np.flatnonzero(corpus.sentences.is_prose)
    for topic, shares in enumerate(sentence_shares(fit).T):
        ranked = prose[np.argsort(-shares[prose], kind="stable")]
        for sentence in ranked[np.sort(np.unique(corpus.sentences.document[ranked], return_index=True)[1])[:count]]:
            document = corpus.sentences.document[sentence]
            name, group = corpus.documents.description(document)[0], fit.groups[corpus.group_ids[document]]
            rows.append((topic, name, group, fit.document_topics[document, topic], corpus.sentence_text(sentence)))
    return pd.DataFrame(rows, columns=["topic", "document", "group", "share", "sentence"]).set_index("topic")


def effects(fit: Fitted, fields: Sequence[str]) -> pd.DataFrame:
    """Regress the documents' topic shares on the fields by least squares, with HC3 standard errors."""
    table = pd.concat([_predictors(fit, name) for name in fields], axis=1).dropna()
    x, shares = np.column_stack([np.ones(len(table)), table - table.mean()]), fit.document_topics[table.index]
    if len(x) <= x.shape[1] or np.linalg.matrix_rank(x) < x.shape[1] or table.empty:
        raise InputError(
            f"the effects of {', '.join(fields)} cannot be told apart: in the {len(x):,} documents that have these "
            "fields, one is constant, follows from the others, or has a value for each document"
        )
    solver = np.linalg.pinv(x)
    estimates, leverages = solver @ shares, np.einsum("dp,pd->d", x, solver)
    # A document that is alone at its level has no residual, so the others' mean square stands in.
    squares, is_alone = (shares - x @ estimates) ** 2, leverages[:, None] > 1 - 1e-8
    squares = np.where(is_alone, squares.mean(0), squares / (1 - leverages[:, None]).clip(1e-8) ** 2)
    estimate, error = estimates[1:].T.ravel(), np.sqrt(solver**2 @ squares)[1:].T.ravel().clip(1e-12)
    student = stats.t(len(x) - x.shape[1])
    columns = {
        "estimate": estimate,
        "low": estimate - student.ppf(0.95) * error,
        "high": estimate + student.ppf(0.95) * error,
        "p_value": 2 * student.sf(abs(estimate) / error),
        "documents": len(x),
    }
    index = pd.MultiIndex.from_product([range(shares.shape[1]), table.columns], names=["topic", "term"])
    return pd.DataFrame(columns, index)


def _predictors(fit: Fitted, name: str) -> pd.DataFrame:
    """Return a numeric field as it is, and any other as a column for each level but the first."""
    if name == "group":
        values = pd.Series(pd.Categorical.from_codes(fit.corpus.group_ids, fit.groups)).cat.remove_unused_categories()
    else:
        values = pd.Series(fit.corpus.metadata_column(name))
        numbers = pd.to_numeric(values, errors="coerce")
        if np.isfinite(numbers).sum() == values.count():
            return numbers.to_frame(name)
    return pd.get_dummies(values, prefix=name, prefix_sep=": ", drop_first=True, dtype=float).mask(
        values.isna(), axis=0
    )
