"""The distribution of a document's words, with every word's source (s and z) summed out, and those sources."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import torch
from pyro.distributions import TorchDistribution, constraints
from scipy import sparse
from torch import Tensor

from .counts import Counts
from .data import CURRENT_BATCH, Data
from .lazy import LazyTensor
from .priors import dirichlet_rows

_NUMBERS_AT_ONCE = 1 << 21  # documents x words; only a draw needs whole rows


class Component:
    """Gives word w in document d the probability Σ_k weights[d, k] · table[row(d), k, w].

    Under an enumerated latent class, whatever depends on the class has one more leading dimension, over classes.
    """

    table_dims = 1  # of one row

    def __init__(self, weight: Tensor | float, table: Tensor, index: tuple[Tensor, ...]) -> None:
        batch, leading = CURRENT_BATCH.get(), table.shape[: -self.table_dims]
        self.is_per_document = False
        if batch and not index and (leading[-1:] == (batch.size,) or leading[1:] == (1,)):  # as `table[z]` gives
            self.is_per_document = leading[-1] > 1
            table = table.flatten(0, len(leading) - 1)
            index = (torch.arange(len(table), device=table.device).view(leading),)
        self.weight = weight
        self.table = table
        self.index = index

    @property
    def classes(self) -> int:
        """The number of enumerated classes that it differs by, or 1."""
        by_document = [each for each in (self.weight, *self.index) if isinstance(each, Tensor)]
        return max((len(each) for each in by_document if each.dim() == 2), default=1)

    @property
    def width(self) -> int:
        """How many word distributions a document mixes here."""
        return 1

    @property
    def num_rows(self) -> int:
        return math.prod(self.table.shape[: len(self.index)])

    def weights(self, size: int) -> Tensor:
        """Return documents x width."""
        weight = self.weight if isinstance(self.weight, Tensor) else self.constant(self.weight)
        return weight.expand(*weight.shape[:-1], size).unsqueeze(-1)

    def constant(self, value: float) -> Tensor:
        return torch.full((), value, dtype=self.table.dtype, device=self.table.device)

    def rows(self, size: int) -> Tensor:
        """Each document's row of the table, with several indexes flattened into one."""
        rows = torch.zeros(size, dtype=torch.long, device=self.table.device)
        for extent, ids in zip(self.table.shape, self.index, strict=False):
            rows = rows * extent + ids
        return rows

    def cells(self, counts: Counts) -> Tensor:
        """Each entry's position in `by_cell`."""
        if not self.index:
            return counts.words
        return self.rows(counts.shape[0])[..., counts.documents] * counts.num_words + counts.words

    def by_cell(self, table: Tensor) -> Tensor:
        """A tensor shaped like the table, as (row, word) x width: the layout that a pass over counts reads."""
        return table.reshape(self.num_rows, self.width, -1).transpose(1, 2).reshape(-1, self.width)

    def from_cells(self, cells: Tensor) -> Tensor:
        """The inverse of `by_cell`."""
        return cells.reshape(self.num_rows, -1, self.width).transpose(1, 2).reshape(self.table.shape)

    def probabilities(self, counts: Counts) -> Tensor:
        """This component's part of each entry's probability."""
        return self.joint(counts).sum(-1)

    def joint(self, counts: Counts) -> Tensor:
        """The probability of each entry's word and each source: entries x width."""
        weights = self.weights(counts.shape[0]).index_select(-2, counts.documents)
        return weights * take_rows(self.by_cell(self.table).contiguous(), self.cells(counts))

    def whole_rows(self, data: Data, documents: slice) -> Tensor:
        """Its part of every word's probability in some documents."""
        weights, rows = self.weights(data.size)[documents], self.rows(data.size)[documents]
        table = self.table.reshape(self.num_rows, self.width, -1)
        probabilities = table.new_empty(len(rows), data.num_words)
        for row in rows.unique():
            probabilities[rows == row] = weights[rows == row] @ table[row]
        return probabilities


class Topics(Component):
    """With probability `weight`, a word comes from one of the topics, picked by the document's `mix`.

    `topic_words` is topics x words. With `index` it has one more leading dimension for each index:
    `Topics(1, mix, words_by_group_and_topic, batch.groups)`.
    """

    table_dims = 2

    def __init__(self, weight: Tensor | float, mix: Tensor, topic_words: Tensor, *index: Tensor) -> None:
        super().__init__(weight, topic_words, index)
        self.mix = mix

    @property
    def classes(self) -> int:
        return max(super().classes, len(self.mix) if self.mix.dim() == 3 else 1)

    @property
    def width(self) -> int:
        return self.table.shape[-2]

    def weights(self, size: int) -> Tensor:
        return super().weights(size) * self.mix


class Rows(Component):
    """With probability `weight`, a word comes from the document's row of `table`.

    `Rows(weight, background)`, `Rows(weight, group_words, batch.groups)`, or with one index a leading dimension:
    `Rows(weight, words_by_group_and_year, batch.groups, years.ids)`.
    """

    def __init__(self, weight: Tensor | float, table: Tensor, *index: Tensor) -> None:
        super().__init__(weight, table, index)

    def joint(self, counts: Counts) -> Tensor:
        if not isinstance(self.table, LazyTensor):
            return super().joint(counts)
        index = [ids.expand(*ids.shape[:-1], counts.shape[0])[..., counts.documents] for ids in self.index]
        drawn = self.table.at(torch.broadcast_tensors(*index, counts.words.long()))
        return self.weights(counts.shape[0])[..., counts.documents, :] * drawn[..., None]


class Own(Component):
    """With probability `weight`, a word comes from the document's own distribution, a value of `SparseDirichlet`."""

    def __init__(self, weight: Tensor | float, own_words: Tensor) -> None:
        super().__init__(weight, own_words, ())
        self.data = CURRENT_BATCH.get()

    def rows(self, size: int) -> Tensor:
        return torch.arange(size, device=self.table.device)

    def cells(self, counts: Counts) -> Tensor:
        return torch.arange(counts.num_entries, device=self.table.device)

    def joint(self, counts: Counts) -> Tensor:
        data = self.data
        if data is None or data.counts is counts:
            return super().joint(counts)
        return self.whole_rows(data, slice(0, data.size))[counts.documents, counts.words, None]

    def whole_rows(self, data: Data, documents: slice) -> Tensor:
        """The cell of the words that a document lacks is divided evenly among them."""
        counts, lumps = data.counts, self.table[data.counts.num_entries :]
        entries = slice(int(counts.offsets[documents.start]), int(counts.offsets[documents.stop]))
        even = (lumps / (data.num_words - counts.offsets.diff()).clamp_min(1))[documents, None]
        present = counts.documents[entries] - documents.start, counts.words[entries]
        return self.weights(data.size)[documents] * even.repeat(1, data.num_words).index_put(
            present, self.table[entries]
        )


class WordMixture(TorchDistribution):
    """Each word of a document comes from one of `components`, whose weights sum to 1.

    With a `concentration` c, words come in bursts: the document first draws a word distribution of its own
    from Dirichlet(c x the mixture), which is integrated out. The smaller c, the less a repeated word tells.

    `log_prob` takes counts and gives the log probability of each document's sequence of words. It touches their
    non-zero entries only. `sample` gives dense counts, for documents as long as those of the current batch.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    support = constraints.independent(constraints.nonnegative, 1)

    def __init__(self, *components: Component, concentration: Tensor | float | None = None) -> None:
        self.components = components
        self.concentration = concentration
        self.data = CURRENT_BATCH.get()
        classes = [part.classes for part in components if isinstance(part, Component)]
        if isinstance(concentration, Tensor) and concentration.dim() == 2:
            classes.append(len(concentration))
        shape = (max(classes), 1) if max(classes, default=1) > 1 else ()
        super().__init__(torch.Size(shape), validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "WordMixture":
        expanded = copy.copy(self)
        TorchDistribution.__init__(expanded, torch.Size(batch_shape), validate_args=False)
        expanded.data = CURRENT_BATCH.get() or self.data
        return expanded

    def concentrations(self, size: int) -> Tensor | None:
        """Each document's concentration, or None if words do not come in bursts."""
        if self.concentration is None:
            return None
        if isinstance(self.concentration, Tensor):
            return self.concentration.expand(*self.concentration.shape[:-1], size)
        return self.components[0].constant(self.concentration).expand(size)

    def probabilities(self, counts: Counts) -> Tensor:
        """The mixture's probability of each entry."""
        return reduce(torch.add, [component.probabilities(counts) for component in self.components])

    def next_word_probabilities(self, counts: Counts) -> Tensor:
        """Return, for each non-zero count, the probability that its document's next token is that word."""
        probabilities, concentration = self.probabilities(counts), self.concentrations(counts.shape[0])
        if concentration is None:
            return probabilities
        mass, total = concentration[..., counts.documents], (concentration + counts.lengths)[..., counts.documents]
        return (mass * probabilities + counts.values) / total

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        if self.data is None:
            raise ValueError("a WordMixture needs its documents' lengths: sample it in `with data.documents():`")
        if sample_shape:
            return torch.stack([self.sample(sample_shape[1:]) for _ in range(sample_shape[0])])
        random = np.random.default_rng(int(torch.randint(1 << 62, (), device="cpu")))
        return torch.from_numpy(self.generate(self.data, random).toarray()).to(self.data.frequencies)

    def generate(
        self, data: Data, random: np.random.Generator, own_rows: Callable[[Own, slice], np.ndarray] | None = None
    ) -> sparse.csr_array:
        """Sparse counts for documents as long as those of `data`. `own_rows` stands in for `Own`'s distributions."""

        def numbers(tensor: Tensor) -> np.ndarray:
            return tensor.detach().cpu().numpy().astype(np.float64)

        def part_of(component: Component, documents: slice) -> np.ndarray:
            if own_rows and isinstance(component, Own):
                return numbers(component.weights(data.size)[documents]) * own_rows(component, documents)
            return numbers(component.whole_rows(data, documents))

        concentration, blocks, step = self.concentrations(data.size), [], max(1, _NUMBERS_AT_ONCE // data.num_words)
        for documents in (slice(start, min(start + step, data.size)) for start in range(0, data.size, step)):
            probabilities = np.sum([part_of(component, documents) for component in self.components], 0)
            if concentration is not None:
                probabilities = dirichlet_rows(numbers(concentration)[documents, None] * probabilities, random)
            lengths = numbers(data.lengths)[documents].round().astype(np.int64)
            blocks.append(
                sparse.csr_array(random.multinomial(lengths, probabilities / probabilities.sum(1, keepdims=True)))
            )
        return sparse.vstack(blocks, format="csr")

    def log_prob(self, value: Tensor) -> Tensor:
        if not isinstance(value, Counts):
            value = Counts.from_dense(value)
        probabilities = self.probabilities(value)
        concentration = self.concentrations(value.shape[0])
        if concentration is None:
            return value.sum_by_document(value.values * probabilities.log())
        words = log_rising(concentration[..., value.documents] * probabilities, value.values)
        return value.sum_by_document(words) - log_rising(concentration, value.lengths)


def take_rows(matrix: Tensor, rows: Tensor) -> Tensor:
    """`matrix[rows]`, with a faster backward pass."""
    return matrix.index_select(0, rows.flatten()).unflatten(0, rows.shape)


def log_rising(start: Tensor, count: Tensor) -> Tensor:
    """log(start · (start + 1) · ... ), with `count` factors."""
    return (start + count).lgamma() - start.lgamma()
