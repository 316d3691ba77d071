"""From a corpus to the `Data` that a story is given: all of it, a shard or a minibatch."""

from dataclasses import dataclass, field

import numpy as np
import torch
from scipy import sparse

from ..corpus.corpus import Corpus
from ..models import Counts, Data, Facet

_ENTRIES_AT_ONCE = 1 << 22  # counts may be memory-mapped, so passes over them go in pieces


@dataclass
class Batcher:
    """Cuts batches from a training corpus, or from new documents with its vocabulary."""

    training: Corpus
    device: torch.device
    _facets: dict[tuple[int, str], tuple[Corpus, np.ndarray, tuple[str | None, ...]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        counts = self.training.counts
        totals = np.zeros(counts.shape[1])
        for start in range(0, counts.nnz, _ENTRIES_AT_ONCE):
            piece = slice(start, start + _ENTRIES_AT_ONCE)
            totals += np.bincount(counts.indices[piece], counts.data[piece], len(totals))
        self.tokens = float(totals.sum())
        self.size = counts.shape[0]
        frequencies = (totals + 1) / (totals + 1).sum()
        self.frequencies = torch.from_numpy(frequencies).to(torch.get_default_dtype()).to(self.device)

    def batch(
        self,
        documents: slice | np.ndarray = slice(None),
        *,
        scale: float = 1.0,
        corpus: Corpus | None = None,
        counts: sparse.csr_array | None = None,
        groups: np.ndarray | None = None,
    ) -> Data:
        """The given documents of `corpus`, each standing for `scale` documents.

        `counts` and `groups`, one row a document of the batch, replace the corpus's own.
        """
        origin = self.training if corpus is None else corpus
        if counts is None:
            everything = range(origin.counts.shape[0])
            whole = isinstance(documents, slice) and everything[documents] == everything  # slicing would copy
            counts = origin.counts if whole else origin.counts[documents]

        def read_facet(name: str) -> Facet:
            ids, levels = self.facet(origin, name)
            return Facet(self._indexes(ids[documents]), levels)

        return Data(
            counts=Counts.from_scipy(counts).to(self.device),
            groups=self._indexes(origin.group_ids[documents] if groups is None else groups),
            num_groups=len(self.training.groups),
            num_documents=self.size,
            frequencies=self.frequencies,
            plate_size=round(counts.shape[0] * scale),
            read_facet=read_facet,
        )

    def facet(self, corpus: Corpus, name: str) -> tuple[np.ndarray, tuple[str | None, ...]]:
        """Each document's level of a metadata field, and the levels that training saw."""
        if (id(corpus), name) not in self._facets:
            column = corpus.metadata_column(name)
            if corpus is self.training:
                levels = (*sorted({value for value in column if value}), None)
                if len(levels) == 1:
                    raise ValueError(f"the story asks for the field '{name}', which no document has")
            else:
                levels = self.facet(self.training, name)[1]
            position = {level: index for index, level in enumerate(levels)}
            ids = np.array([position.get(value, len(levels) - 1) for value in column], dtype=np.int64)
            self._facets[id(corpus), name] = corpus, ids, levels  # holding the corpus keeps its id unique
        return self._facets[id(corpus), name][1:]

    def facets_in_use(self) -> list[np.ndarray]:
        return [ids for corpus, ids, _ in self._facets.values() if corpus is self.training]

    def _indexes(self, ids: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(ids.astype(np.int64)).to(self.device)


def pieces(documents: range, size: int) -> list[slice]:
    """Consecutive slices of at most `size` documents."""
    return [slice(start, min(start + size, documents.stop)) for start in documents[::size]]
