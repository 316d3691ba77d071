"""The reference summary model: what each use of an n-gram is worth to a group's summary.

Picture a short reference summary of one of the group's documents. A summary's k-th use of an n-gram is worth the
probability that this reference uses it at least k times, less that probability for the groups compared. Without the
second part, the sum of these values is the summary's expected number of ROUGE matches.
"""

import numpy as np
from scipy import sparse

from ...results.distributions import Distributions
from ..statistics import summing
from ..task import Task
from ..tokens import compact
from .ngrams import NGrams
from .recipe import Recipe

MOST_USES = 10  # further uses of an n-gram are worth nothing


class ReferenceModel:
    """Each n-gram's expected count in a reference summary of each group."""

    def __init__(self, task: Task, recipe: Recipe) -> None:
        self.task, self.recipe = task, recipe
        self.ngrams = NGrams(task.corpus, np.concatenate(task.candidates))
        means = sparse.vstack([self._counted_means(own) for own in task.candidates], format="csr")
        if task.distributions is not None and task.design.strata is None:  # the story did not hold strata equal
            means.data += recipe.model_share * (self._fitted_means(means, task.distributions) - means.data)
        self._means, self._sums = means, means.sum(0)
        self._groups = max(sum(len(own) > 0 for own in task.candidates), 2)

    def values(self, group: int, ngrams: np.ndarray, stress: float = 1.0) -> np.ndarray:
        """Return n-grams x uses: what each ascending n-gram's first, second, ... use adds. `stress` scales contrast."""
        recipe, against, own = self.recipe, self.task.against, self._means_at(group, ngrams)
        if against is None or against == group:
            usual = self._sums[ngrams] / (self._groups + recipe.empty_groups)
        else:
            usual = (own + self._means_at(against, ngrams)) / (2 + recipe.empty_groups)
        is_bigram = ngrams >= self.ngrams.num_unigrams
        contrast = stress * recipe.contrast * np.where(is_bigram, recipe.bigram_contrast, 1)
        weights = np.where(is_bigram, recipe.bigrams, 1.0)
        weights[self.ngrams.parts[:, ngrams].min(0) >= len(self.task.corpus.vocabulary)] *= recipe.stop_words
        return (weights * (self._tails(own) - contrast * self._tails(usual))).T

    def _means_at(self, group: int, ngrams: np.ndarray) -> np.ndarray:
        own = slice(*self._means.indptr[group : group + 2])
        used, places = np.append(self._means.indices[own], -1), self._means.indices[own].searchsorted(ngrams)
        return np.append(self._means.data[own], 0)[places] * (used[places] == ngrams)

    def _counted_means(self, sentences: np.ndarray) -> sparse.csr_array:
        """Return 1 x n-grams: the mean counts in a random excerpt of a document, which favours its start.

        A sentence is no evidence for its own n-grams, so each mean is discounted by how much of it one document gives.
        """
        task, shape = self.task, (1, self.ngrams.counts.shape[1])
        if not len(sentences):
            return sparse.csr_array(shape)
        used, counts = compact(self.ngrams.counts[sentences])
        documents, firsts, owners = np.unique(task.corpus.sentences.document[sentences], True, True)
        order = np.arange(len(sentences))
        odds = 1 / (1 + self.recipe.lead * (order - firsts[owners]))
        lengths = np.bincount(owners, odds * task.lengths[sentences].clip(1))
        kept = np.minimum(odds * self.recipe.reference_words / lengths[owners], 1)  # each sentence's probability
        weights = (task.design.weights[documents] / task.design.weights[documents].sum())[owners]
        by_document = sparse.csr_array((kept * weights, (owners, order))) @ counts
        sums, squares = by_document.sum(0), by_document.power(2).sum(0)
        means = sums - (1 - 1 / len(documents)) * squares / sums
        return sparse.csr_array((means, used, [0, len(used)]), shape)

    def _fitted_means(self, means: sparse.csr_array, fitted: Distributions) -> np.ndarray:
        """Pool each word's means, and divide the pool among the groups as the story predicts. Others stay."""
        corpus, result = self.task.corpus, means.data.copy()
        shared = np.array([fitted.shared_share[own].mean() if len(own) else 0 for own in self.task.documents])[:, None]
        predicted = fitted.group_words.astype(np.float64)
        if len(fitted.topic_words):
            predicted = (1 - shared) * predicted + shared * (fitted.group_topics @ fitted.topic_words)
        predicted = (predicted + 1e-30) ** self.recipe.sharpness
        predicted *= (np.diff(means.indptr) > 0)[:, None] / predicted.sum(1, keepdims=True)
        # The story describes whole documents, and a reference stresses some of their words more than others.
        add = summing(corpus.group_ids, len(corpus.groups), self.task.design.weights)
        stressed = means[:, : len(corpus.vocabulary)].toarray() * add.sum(1)[:, None]
        whole = (add @ corpus.counts).toarray()
        predicted *= (stressed + 1) / (whole * (stressed.sum(1) / whole.sum(1).clip(1))[:, None] + 1)
        is_word = means.indices < len(corpus.vocabulary)
        groups, words = means.tocoo().row[is_word], means.indices[is_word]
        result[is_word] = means.sum(0)[words] * predicted[groups, words] / predicted.sum(0)[words]
        return result

    def _tails(self, means: np.ndarray) -> np.ndarray:
        """Return uses x means: the negative binomial probabilities of at least 1, 2, ... uses."""
        shape = 1 / self.recipe.burstiness
        again, tails = means / (means + shape), np.empty((MOST_USES, len(means)))
        exactly, at_most = (1 - again) ** shape, 0
        for uses in range(1, MOST_USES + 1):
            at_most = at_most + exactly
            tails[uses - 1] = 1 - at_most
            exactly = exactly * (again * ((shape + uses - 1) / uses))
        return tails
