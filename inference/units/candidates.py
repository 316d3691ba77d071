"""Choose the pairs of sentences that may be linked, and build the data that the story is called with."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse

from ...corpus.errors import InputError
from ...models.units.data import LinkEnds, Matches, Pairs

ALL_UP_TO = 150_000  # pairs of sentences; past this, only passages that could match are compared
MOST_CANDIDATES, MOST_CLEAR = 6_000_000, 500_000  # pairs of sentences that are compared, and that are much alike
PASSAGE = 16  # sentences
NEAREST = 3  # sentences elsewhere, whose passages a sentence has compared with its own
LEAST_COSINE, CLEAR_COSINE = 0.2, 0.5  # none below the first is among the nearest, and all above the second are
BATCH = 60_000  # candidate links in one call of the story
SAMPLE = 20_000  # candidate links that the rates are learned from
NEIGHBOURS = ((-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1))  # steps in the retelling and in the source
MOST_CONTEXT = 0.3  # of a cosine, that one neighbour gives

Blocks = np.ndarray  # rows of a source run of sentences and a retold one: start, end, start, end


class Candidates:
    """Sentences x subword features (`pieces`), and the candidate links among them.

    Document d owns rows offsets[d] to offsets[d + 1]. Links join different documents, or with `within` the sentences
    of a single one. An entry of 1 says that the sentence has the piece, and a smaller one that it has a
    word that can stand for it.
    """

    def __init__(
        self, pieces: sparse.csr_array, offsets: np.ndarray, texts: Sequence[str] = (), within: bool = False
    ) -> None:
        self.within = within
        self.offers, self.offsets, self.texts = sparse.csr_array(pieces, dtype=float), np.asarray(offsets), texts
        self.has = sparse.csr_array(self.offers >= 1, dtype=float)
        self.sizes = np.diff(offsets)
        self.owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.lengths = self.has.sum(1) + 1
        self.totals = np.bincount(self.owners, self.lengths, len(self.sizes))
        self.shares = self.lengths / self.totals[self.owners]
        passed = np.cumsum(self.lengths) - (np.cumsum(self.totals) - self.totals)[self.owners]
        self.middles = passed / self.totals[self.owners] - self.shares / 2
        membership = sparse.csr_array((np.ones(len(self.owners)), (self.owners, np.arange(len(self.owners)))))
        self.uses, self.uses_anywhere = (membership @ self.has).sorted_indices(), self.has.sum(0)
        self.rarity = np.log((1 + len(self.owners)) / (1 + self.uses_anywhere)) + 1e-3
        self.norms = np.sqrt(self.has @ self.rarity**2).clip(1e-9)

    def blocks(self) -> tuple[Blocks, Blocks]:
        """Return the blocks to compare, and a sample to learn the rates from."""
        count = self.sizes[0] ** 2 if self.within else (self.sizes.sum() ** 2 - (self.sizes**2).sum()) // 2
        if count <= ALL_UP_TO:
            documents = np.column_stack(np.triu_indices(len(self.sizes), 0 if self.within else 1))
            chosen = self._both_ways(self.offsets, documents)
            return chosen, chosen if 2 * count <= SAMPLE else self._sample()
        if self.within:
            edges = np.arange(self.offsets[-1] + 1)  # sentences set against one another have no order to keep
        else:
            edges = np.concatenate([*(_cuts(*ends) for ends in pairwise(self.offsets)), self.offsets[-1:]])
        return self._both_ways(edges, self._near(edges)), self._sample()

    def batches(self, blocks: Blocks) -> list[Blocks]:
        """Split the blocks into batches. No pair is cut, since a retold sentence's links compete."""
        pair = self._numbered(blocks)
        numbers = (np.cumsum(np.bincount(pair, _sizes(blocks))) - 1)[pair] // BATCH
        return np.split(blocks, np.flatnonzero(np.diff(numbers)) + 1) if len(blocks) else []

    def pairs(self, blocks: Blocks) -> Pairs:
        """Return the story's data. Neighbouring blocks with one source document and one retold run are one pair."""
        sizes, numbers = _sizes(blocks), self._numbered(blocks)
        block = np.repeat(np.arange(len(blocks)), sizes)
        width, height = (blocks[:, 1] - blocks[:, 0])[block], (blocks[:, 3] - blocks[:, 2])[block]
        down, across = np.divmod(np.arange(len(block)) - (np.cumsum(sizes) - sizes)[block], width)
        source, retold = blocks[block, 0] + across, blocks[block, 2] + down
        kept, cosines, context = source != retold, np.zeros(len(block)), np.zeros(len(block))
        offers = sparse.coo_array(self.offers[source[kept]].multiply(self.has[retold[kept]]))
        cosines[kept] = (offers.tocsr() @ self.rarity**2) / (self.norms[source] * self.norms[retold])[kept]
        for rows, columns in NEIGHBOURS:
            exists = (down + rows >= 0) & (down + rows < height) & (across + columns >= 0) & (across + columns < width)
            context[exists] += cosines[np.flatnonzero(exists) + rows * width[exists] + columns].clip(0, MOST_CONTEXT)
        pair, down, source, retold, context = (each[kept] for each in (numbers[block], down, source, retold, context))
        matches = self._matches(offers, pair * height.max() + down, source, retold)
        ends = self._sentences(source), self._sentences(retold)
        size = int(numbers[-1]) + 1
        return Pairs(size, torch.from_numpy(pair), *ends, torch.from_numpy(context), matches, self.texts)

    def _both_ways(self, edges: np.ndarray, runs: np.ndarray) -> Blocks:
        """Each of two runs as the source, in the order of the retold runs."""
        runs = np.unique(np.concatenate([runs, runs[:, ::-1]]), axis=0)[:, ::-1]
        return edges[runs[:, [0, 0, 1, 1]] + [0, 1, 0, 1]]

    def _numbered(self, blocks: Blocks) -> np.ndarray:
        keys = self.owners[blocks[:, 0]] * len(self.owners) + blocks[:, 2]
        return np.cumsum(np.diff(keys, prepend=-1) != 0) - 1

    def _sample(self) -> Blocks:
        """Random runs, each with a whole source. The longer that is, the shorter the run."""
        first, second = np.random.default_rng(0).integers(len(self.owners), size=(2, 10 * SAMPLE))
        paired = self._are_paired(first, second)
        source, retold, drawn = self.owners[first[paired]], self.owners[second[paired]], second[paired]
        length = (SAMPLE // (20 * self.sizes[source])).clip(1, PASSAGE)
        start = drawn - (drawn - self.offsets[retold]) % length
        end = np.minimum(start + length, self.offsets[retold + 1])
        blocks = np.column_stack([self.offsets[source], self.offsets[source + 1], start, end])
        blocks = blocks[np.sort(np.unique(blocks, axis=0, return_index=True)[1])]
        return blocks[np.cumsum(_sizes(blocks)) - _sizes(blocks) < SAMPLE]

    def _sentences(self, index: np.ndarray) -> LinkEnds:
        owners = self.owners[index]
        own = index, index - self.offsets[owners], self.lengths[index], self.shares[index], self.middles[index]
        return LinkEnds(*map(torch.from_numpy, (*own, self.sizes[owners].astype(float))))

    def _matches(self, offers: sparse.coo_array, row: np.ndarray, source: np.ndarray, retold: np.ndarray) -> Matches:
        """`offers` is candidate links x pieces, and `row` numbers the retold sentences of all pairs."""
        keys = row[offers.coords[0]] * self.has.shape[1] + offers.coords[1]
        order = np.argsort(keys, kind="stable")
        links, is_first = offers.coords[0][order].astype(np.int64), np.diff(keys[order], prepend=-1) > 0
        link, piece = links[is_first], offers.coords[1][order][is_first]
        one, other = self.owners[source[link]], self.owners[retold[link]]
        uses = self.uses[one, piece] + self.uses[other, piece] if len(link) else np.empty(0)
        of_matches = self.lengths[retold[link]], uses, self.totals[one] + self.totals[other], self.uses_anywhere[piece]
        length, in_pair, total, anywhere = map(torch.from_numpy, of_matches)
        of_offers = np.cumsum(is_first) - 1, links, offers.data[order] / self.lengths[source[links]]
        starts = np.append(np.flatnonzero(np.diff(row[link], prepend=-1)), len(link))
        rest = map(torch.from_numpy, (*of_offers, starts))
        return Matches(length, in_pair, total, anywhere, float(self.totals.sum()), *rest)

    def _are_paired(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first != second if self.within else self.owners[first] != self.owners[second]

    def _near(self, edges: np.ndarray) -> np.ndarray:
        """The pairs of runs in which some sentence has one of its nearest, by the tf-idf cosine of their pieces."""
        size, sizes = len(self.owners), np.diff(edges)
        vectors = (sparse.diags_array(1 / self.norms) @ self.has @ sparse.diags_array(self.rarity)).astype(np.float32)
        columns, runs = vectors.T.tocsr(), np.repeat(np.arange(len(sizes)), sizes)
        found, clear, step = np.empty(0, np.int64), 0, max(1, 2_000_000 // size)
        for start in range(0, size, step):
            cosines = (vectors[start : start + step] @ columns).toarray()
            rows, others = np.nonzero(cosines >= LEAST_COSINE)
            values, rows = cosines[rows, others], rows + start
            order = np.lexsort((-values, rows))
            order = order[self._are_paired(rows, others)[order]]
            rows, others, values = rows[order], others[order], values[order]
            kept = (np.arange(len(rows)) - rows.searchsorted(rows) < NEAREST) | (values >= CLEAR_COSINE)
            found = np.union1d(found, np.sort(runs[np.column_stack([rows[kept], others[kept]])]) @ [len(sizes), 1])
            clear += (values >= CLEAR_COSINE).sum() // 2
            if clear > MOST_CLEAR or sizes[found // len(sizes)] @ sizes[found % len(sizes)] > MOST_CANDIDATES:
                raise InputError(
                    f"these documents have more than {MOST_CANDIDATES:,} pairs of sentences that could match, or more "
                    f"than {MOST_CLEAR:,} that are much alike; compare fewer of them, or compare them part by part"
                )
        return np.column_stack(np.divmod(found, len(sizes)))


def _cuts(start: int, end: int) -> np.ndarray:
    """Where a document's passages begin."""
    return np.linspace(start, end, -((start - end) // PASSAGE), endpoint=False).astype(np.int64)


def _sizes(blocks: Blocks) -> np.ndarray:
    return (blocks[:, 1] - blocks[:, 0]) * (blocks[:, 3] - blocks[:, 2])
