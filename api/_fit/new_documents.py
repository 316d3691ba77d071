"""New documents for a fit: texts or a count matrix, perhaps with side data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpus import Corpus, InputError
from ..inference.data import Indexed
from .record import Fitted


def encode(fit: Fitted, documents: Any, options: dict[str, Any]) -> Corpus:
    """Return the documents in the fit's vocabulary. Options named like the story's arguments are their side data."""
    side_data = {name: value for name, value in options.items() if name in fit.posterior.arguments}
    options = {name: value for name, value in options.items() if name not in side_data}
    corpus = (
        _from_counts(fit, documents, **options) if _is_matrix(documents) else fit.corpus.encode(documents, **options)
    )
    return Indexed.of(corpus, np.arange(corpus.counts.shape[0]), side_data) if side_data else corpus


def _is_matrix(documents: Any) -> bool:
    if isinstance(documents, pd.DataFrame):
        return all(map(pd.api.types.is_numeric_dtype, documents.dtypes))
    return sparse.issparse(documents) or (isinstance(documents, np.ndarray) and documents.dtype.kind in "biuf")


def _from_counts(fit: Fitted, matrix: Any, groups: Any = None, metadata: Any = None) -> Corpus:
    if isinstance(matrix, pd.DataFrame) and not isinstance(matrix.columns, pd.RangeIndex):
        if not matrix.columns.isin(fit.vocabulary).any():
            raise InputError("none of the table's columns is a word of fit.vocabulary")
        matrix = matrix.reindex(columns=fit.vocabulary, fill_value=0)
    labels = ["unknown"] * matrix.shape[0] if groups is None else groups
    corpus = Corpus.from_counts(matrix, labels, fit.vocabulary, metadata)
    ids = np.array([-1 if groups is None else fit.corpus.group_index(name) for name in corpus.groups])[corpus.group_ids]
    documents = replace(corpus.documents, groups=fit.groups, group_ids=ids)
    return replace(corpus, groups=fit.groups, group_ids=ids, documents=documents)
