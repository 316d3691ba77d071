"""A story as a scikit-learn transformer. This module needs the `sklearn` extra."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ._fit.train import fit
from .corpus import Corpus
from .models import Story


class TopicTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn word counts into topic shares, as `LatentDirichletAllocation` does, with any story.

    Args:
        model: the story, as for `differentia.fit`.
        topics: the number of topics. The default suits the corpus's size.
        supervised: take `y` as the documents' groups. Otherwise it is ignored, and all documents are one group.
        options: further keywords of `differentia.fit`, such as `batch_size` or the story's own arguments.
        random_state: the seed.

    Attributes:
        fit_: the `Fit`.
        components_: each topic's word probabilities, topics x words.

    >>> TopicTransformer(topics=2, random_state=0).fit_transform([[9, 0, 1], [0, 8, 1]]).shape
    (2, 2)
    """

    def __init__(
        self,
        model: str | Story = "lda",
        *,
        topics: int | None = None,
        supervised: bool = False,
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.model = model
        self.topics = topics
        self.supervised = supervised
        self.options = options
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the story to a documents x words matrix of counts."""
        counts = self._counts(X, reset=True)
        if self.supervised and y is None:
            raise ValueError("a supervised TopicTransformer requires y to be passed, but the target y is None")
        groups = np.asarray(y) if self.supervised else ["all"] * counts.shape[0]
        corpus = Corpus.from_counts(counts, groups, getattr(self, "feature_names_in_", None))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.fit_ = fit(corpus, self.model, **{"topics": self.topics, "seed": seed, **(self.options or {})})
        self.components_ = self.fit_.topic_words
        if not len(self.components_):
            raise ValueError(f"the story {self.fit_.story.name!r} has no topics to transform documents into")
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return each document's topic shares: documents x topics."""
        check_is_fitted(self)
        return self.fit_.infer(self._counts(X)).to_numpy(float)[:, -len(self.components_) :]

    def score(self, X: Any, y: Any = None) -> float:
        """Return a lower bound on the documents' log-likelihood, in nats a word."""
        check_is_fitted(self)
        found = self.fit_.infer(self._counts(X))
        return float(found["log_likelihood"].sum() / max(found["words"].sum(), 1))

    def _counts(self, X: Any, reset: bool = False) -> Any:
        counts = validate_data(self, X, accept_sparse="csr", reset=reset)
        check_non_negative(counts, type(self).__name__)
        return counts

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # scikit-learn's one way to ask for whole numbers
        tags.target_tags.required = self.supervised
        return tags
