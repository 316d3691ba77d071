"""What a fit says of documents that it has not seen."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..corpus import Corpus
from ..inference.posterior import predict
from .labels import document_ids
from .tables import mixture_columns

if TYPE_CHECKING:
    from .model import Fit


def infer(fit: "Fit", documents: Any, options: dict[str, Any]) -> pd.DataFrame:
    corpus = fit.corpus.encode(documents, **options)
    found = predict.infer_documents(fit.story, fit.posterior, corpus, training=fit.corpus)
    columns = {
        "words": corpus.counts.sum(axis=1).astype(np.int64),
        "log_likelihood": found.log_likelihood,
        "shared_share": found.shared_share,
    }
    return pd.DataFrame(columns | mixture_columns(found.document_topics), _index(corpus))


def group_probabilities(fit: "Fit", documents: Any, options: dict[str, Any]) -> pd.DataFrame:
    corpus = fit.corpus.encode(documents, **options)
    probabilities = predict.group_probabilities(fit.story, fit.posterior, corpus, training=fit.corpus)
    return pd.DataFrame(probabilities, _index(corpus), pd.Index(fit.groups, name="group"))


def perplexity(fit: "Fit", documents: Any, seed: int, options: dict[str, Any]) -> float:
    from ..evaluation.perplexity import completion_perplexity

    corpus = fit.corpus.encode(documents, **options)
    return completion_perplexity(fit.story, fit.posterior, corpus, training=fit.corpus, seed=seed)


def _index(corpus: Corpus) -> pd.Index:
    return pd.Index(document_ids(corpus), name="document")
