"""What the story of content units is given, and the distribution of retold sentences.

A *piece* is a subword feature: a word's stem, its first three or five letters, or a number's value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from pyro.distributions import TorchDistribution, constraints
from torch import Tensor


@dataclass(frozen=True)
class LinkEnds:
    """One end of each candidate link."""

    index: Tensor  # counted through all documents
    position: Tensor  # in its document, from 0
    length: Tensor  # its number of pieces, plus one so that none is empty
    share: Tensor  # of its document's length
    middle: Tensor  # where it stands in its document, from 0 to 1
    among: Tensor  # its document's number of sentences


@dataclass(frozen=True)
class Matches:
    """The pieces of retold sentences that their source has too. No other piece tells anything about a link."""

    length: Tensor  # of the retold sentence
    uses: Tensor  # sentences of the two documents that have the piece
    total: Tensor  # the two documents' length
    uses_anywhere: Tensor  # sentences of all documents that have it
    total_anywhere: float
    # An offer is a candidate link whose source sentence could have given the piece.
    offer_match: Tensor  # sorted
    offer_link: Tensor
    offer_share: Tensor  # the piece's part of the source sentence
    sentence_offsets: Tensor  # where each retold sentence's matches begin, and where the last one's end


@dataclass(frozen=True)
class Pairs:
    """Pairs of a source and a document that may retell it. Any two of their sentences are a candidate link."""

    size: int
    pair: Tensor  # of each candidate link
    source: LinkEnds
    retold: LinkEnds
    context: Tensor  # how alike the sentences around each link are: the sum of six cosines, each at most 0.3
    matches: Matches
    texts: Sequence[str] = ()  # every sentence, by its `index`

    @property
    def candidates(self) -> int:
        return len(self.pair)

    @cached_property
    def gaps(self) -> Tensor:
        """How far apart two sentences stand in their documents, from 0 to 1, allowing for their lengths."""
        apart = (self.source.middle - self.retold.middle).abs()
        return (apart - (self.source.share + self.retold.share) / 4).clamp_min(0)

    def mean(self, values: Tensor) -> Tensor:
        """For each candidate link, the mean of `values` over its pair."""
        sums = values.new_zeros(self.size).index_add(0, self.pair, values)
        return sums[self.pair] / self.pair.bincount()[self.pair]

    @property
    def pieces(self) -> Tensor:
        """What is observed: each match is there once."""
        return torch.ones_like(self.matches.uses)


class Retold(TorchDistribution):
    """The pieces of retold sentences: independent Poisson counts, whose rates add up what each sentence draws on.

    A sentence has a piece at the rate `own` from the background, and each link brings `taken` pieces, evenly from its
    source sentence. Only matches are kept, so `log_prob` is relative to taking nothing, and there is no `sample`.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    support = constraints.independent(constraints.nonnegative_integer, 1)

    def __init__(self, own: Tensor, taken: Tensor, matches: Matches) -> None:
        self.own, self.taken, self.matches = own, taken, matches
        super().__init__(torch.Size(), own.shape, validate_args=False)

    def log_prob(self, value: Tensor) -> Tensor:
        brought = self.taken[self.matches.offer_link] * self.matches.offer_share
        rates = self.own.index_add(0, self.matches.offer_match, brought)
        return (value * (rates / self.own).log()).sum() - self.taken.sum()
