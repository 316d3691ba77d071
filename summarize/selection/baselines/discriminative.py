"""Discriminative sentence selection (Wang, Zhu, Li and Gong, 2012).

Documents are observations. A sentence is a variable: its cosine with each document. Treating these and the one-hot
groups as jointly Gaussian, DSS keeps adding the sentence that most lowers the groups' conditional entropy.
"""

import numpy as np
from scipy import sparse

from ...statistics import unit_vectors
from ...task import Pick, Task
from ..draft import Draft
from .vectors import BLOCK_CELLS, inverse_frequencies

RIDGE = 0.5  # positive, because centred one-hot groups are singular


def dss(task: Task) -> list[list[Pick]]:
    groups = np.arange(len(task.candidates))
    if task.against is None:
        return _select(task, groups)
    return [_select(task, np.append(group, task.others(group)))[0] for group in range(len(groups))]


class _Variables:
    """The documents x sentences matrix of standardised cosines, applied without ever being formed."""

    def __init__(self, documents: sparse.csr_array, sentences: sparse.csr_array) -> None:
        self._documents, self._sentences, self.size = documents, sentences, documents.shape[0]
        means = sentences @ documents.sum(axis=0) / self.size
        variances = self._squared_products(documents) / self.size - means**2
        self.varies = variances > 1e-12
        self._scales = self.varies / np.sqrt(np.where(self.varies, variances, 1))

    def column(self, sentence: int) -> np.ndarray:
        column = self._documents @ self._sentences[[sentence]].toarray()[0]
        return (column - column.mean()) * self._scales[sentence]

    def energy_along(self, directions: np.ndarray) -> np.ndarray:
        """Each column's summed squared products with the rows of `directions`, which have mean 0."""
        return self._squared_products(directions @ self._documents) * self._scales**2

    def _squared_products(self, rows: sparse.csr_array | np.ndarray) -> np.ndarray:
        total = np.zeros(self._sentences.shape[0])
        step = max(1, BLOCK_CELLS // max(self._sentences.shape))
        for start in range(0, rows.shape[0], step):
            block = rows[start : start + step]
            products = self._sentences @ (block if isinstance(block, np.ndarray) else block.toarray()).T
            total += np.einsum("ij,ij->i", products, products)
        return total


class _Conditional:
    """Every variable's variance given some directions. The residual projection is I - directions' directions."""

    def __init__(self, variables: _Variables, directions: np.ndarray) -> None:
        self._variables, self._directions = variables, directions
        self.variances = RIDGE + variables.size * variables.varies - variables.energy_along(directions)

    def observe(self, sentence: int) -> None:
        column = self._variables.column(sentence)
        direction = (column - self._directions @ column @ self._directions) / np.sqrt(self.variances[sentence])
        self._directions = np.vstack([self._directions, direction])
        self.variances -= self._variables.energy_along(direction[None])


def _select(task: Task, groups: np.ndarray) -> list[list[Pick]]:
    drafts = [Draft(task, group) for group in groups]
    offsets = np.cumsum([0, *(len(draft.sentences) for draft in drafts)])
    documents = np.flatnonzero(np.isin(task.corpus.group_ids, groups))
    idf = inverse_frequencies(task.counts)
    sentences = task.counts[np.concatenate([draft.sentences for draft in drafts])]
    variables = _Variables(unit_vectors(task.corpus.counts[documents], idf), unit_vectors(sentences, idf))

    labels = (task.corpus.group_ids[documents] == groups[:, None]).astype(float)
    labels -= labels.mean(axis=1, keepdims=True)
    whitened = np.linalg.solve(np.linalg.cholesky(labels @ labels.T + RIDGE * np.eye(len(groups))), labels)
    alone, given_groups = _Conditional(variables, whitened[:0]), _Conditional(variables, whitened)

    while len(free := np.flatnonzero(np.concatenate([draft.free for draft in drafts]))):
        information = 0.5 * np.log(alone.variances[free] / given_groups.variances[free])
        best = free[np.argmax(information)]
        owner = np.searchsorted(offsets, best, side="right") - 1
        drafts[owner].take(best - offsets[owner], information.max())
        alone.observe(best)
        given_groups.observe(best)
    return [draft.picks for draft in drafts]
