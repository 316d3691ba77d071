"""The data to compare: which documents are set against which, and in which sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError
from .query import on_subject
from .statistics import Design, make_design, split_by_group, summing

Cluster = str | Literal[False] | None
Adjust = str | Sequence[str] | Literal[False] | None


@dataclass(frozen=True, eq=False)
class Scope:
    """A corpus with the design and the query under which its groups are compared."""

    corpus: Corpus
    design: Design
    against: int | None  # compare every other group with this one, and this one with the rest
    query: np.ndarray | None  # the query's words, as vocabulary indices
    subject: np.ndarray | None  # the sentences on the query's subject, ascending
    seed: int

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Sentences x vocabulary."""
        return self.corpus.sentence_counts()

    @cached_property
    def sentence_sizes(self) -> np.ndarray:
        """Each sentence's counted words."""
        return self.counts.sum(1)

    @cached_property
    def sentences(self) -> np.ndarray:
        """The sentences that are compared: those on the subject, or all."""
        return np.arange(len(self.corpus.sentences)) if self.subject is None else self.subject

    @cached_property
    def documents(self) -> list[np.ndarray]:
        """Each group's documents, without those that the design gives no weight."""
        members = split_by_group(self.corpus.group_ids, len(self.corpus.groups))
        return [own[self.design.weights[own] > 0] for own in members]

    def adding(self, sentences: np.ndarray | None) -> sparse.csr_array:
        """Return the documents x sentences matrix that adds up these sentences of each document, or all."""
        owners = self.corpus.sentences.document
        weights = None if sentences is None else np.bincount(sentences, minlength=len(owners))
        return summing(owners, self.corpus.counts.shape[0], weights).astype(np.int32)

    def groups_of(self, sentences: np.ndarray) -> np.ndarray:
        """Return each sentence's group."""
        return self.corpus.group_ids[self.corpus.sentences.document[sentences]]

    def shares(self, sentences: np.ndarray) -> tuple[list[float], list[int]]:
        """Return these sentences' share of each group's compared ones, and the number of its documents with one."""
        owners, size = self.corpus.sentences.document, len(self.corpus.groups)
        part, whole = (
            np.bincount(self.groups_of(rows), self.design.weights[owners[rows]], size)
            for rows in (sentences, self.sentences)
        )
        documents = np.bincount(self.corpus.group_ids[np.unique(owners[sentences])], minlength=size)
        return (part / np.maximum(whole, 1e-12)).tolist(), documents.tolist()

    def others(self, group: int) -> np.ndarray:
        """Return the groups that `group` is compared with."""
        if self.against in (None, group):
            return np.delete(np.arange(len(self.corpus.groups)), group)
        return np.array([self.against])


def make_scope(
    corpus: Corpus,
    *,
    against: str | None = None,
    query: str | None = None,
    cluster: Cluster = None,
    adjust: Adjust = None,
    seed: int = 0,
) -> Scope:
    """Resolve the names of a group and of metadata fields, and find the sentences on the query's subject."""
    if len(corpus.groups) < 2:
        raise InputError(f"a comparison needs at least two groups, and there is only {corpus.groups}")
    reference = None if against is None else corpus.group_index(against)
    words, subject = (None, None) if query is None else on_subject(corpus, query)
    return Scope(corpus, make_design(corpus, cluster, adjust, reference), reference, words, subject, seed)
