"""Find groups in a collection, or the missing groups of some documents, with the story `clusters`."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from ..corpus.corpus import Corpus
from ..models import Data, Story
from ..models.core.vectors import Vectors
from .data import Batcher
from .enumerated import fit_enumerated
from .runtime import isolated
from .training.clusters import k_means, lsa_vectors
from .training.distributed import Processes

MOST_CHOSEN_GROUPS = 12  # more make a table too wide to read
_DIMENSIONS_A_GROUP, _DOCUMENTS_A_DIMENSION, _SEARCHED_DIMENSIONS = 4, 5, 64
_NEIGHBOURS, _GRAPH_DOCUMENTS = 10, 2000
_STEPS = 25


def group_probabilities(story: Story, corpus: Corpus, groups: int | None, seed: int) -> np.ndarray:
    """Return the posterior of each document's group, as documents x groups.

    Args:
        groups: How many to find. None chooses the number. If some documents have the group id -1, the corpus's own
            groups are kept, and only those documents are free.
    """
    known = torch.tensor(corpus.group_ids, dtype=torch.long)
    has_labels = bool((known < 0).any())
    with isolated(seed):
        data = Batcher(corpus.regrouped(["all"], np.zeros(len(known))), torch.device("cpu")).batch()
        if has_labels:
            groups = len(corpus.groups)
        elif groups is None:
            groups = _choose_number(_vectors(data, min(MOST_CHOSEN_GROUPS // 2, data.size // 6)))
        values = _vectors(data, groups)
        if has_labels:
            members = one_hot(known.clamp_min(0), groups) * (known >= 0)[:, None]
            allowed = members + (known < 0)[:, None]
        else:
            members = one_hot(k_means(values, groups, Processes()), groups)
            allowed = torch.ones_like(members)
        centres, residuals = _centres(values, members.to(values))
        vectors = Vectors(values, allowed.to(values), centres, residuals.square().mean(0).sqrt().clamp_min(0.01))
    return fit_enumerated(story, vectors, "cluster", seed, _STEPS)


def _vectors(data: Data, groups: int) -> Tensor:
    """Return LSA vectors of unit variance. In a small collection, all but the first dimensions are noise."""
    dimensions = int(np.clip(data.size // _DOCUMENTS_A_DIMENSION, groups + 1, _DIMENSIONS_A_GROUP * groups))
    # Subspace iteration finds the leading directions only if it is given more than those.
    wide = lsa_vectors(data, max(dimensions, _SEARCHED_DIMENSIONS), Processes())
    left, singular, _ = torch.linalg.svd(wide, full_matrices=False)
    return normalize((left * singular)[:, :dimensions]) * dimensions**0.5


def _centres(values: Tensor, members: Tensor) -> tuple[Tensor, Tensor]:
    """Return each cluster's mean, and the residuals of the documents that are in a cluster."""
    centres = members.T @ values / members.sum(0).clamp_min(1)[:, None]
    return centres, (values - members @ centres)[members.any(1)]


def _choose_number(values: Tensor) -> int:
    """Return the number of k-means clusters with the highest modularity (Newman 2006) on the neighbour graph."""
    values = normalize(values[torch.randperm(len(values))[:_GRAPH_DOCUMENTS]])
    similarity = (values @ values.T).fill_diagonal_(-1)
    neighbours = similarity.topk(min(_NEIGHBOURS, max(len(values) // 4, 1))).indices

    def modularity(groups: int) -> float:
        cluster = k_means(values, groups, Processes())
        sources, targets = (
            ends.flatten().bincount(minlength=groups) / ends.numel() for ends in (cluster, cluster[neighbours])
        )
        return float((cluster[neighbours] == cluster[:, None]).float().mean() - sources @ targets)

    return max(range(2, int(np.clip(len(values) // 5, 2, MOST_CHOSEN_GROUPS)) + 1), key=modularity)
