"""What the story `kinds` is given, and the distribution that it observes."""

from dataclasses import dataclass

import pyro.distributions as dist
from pyro.distributions import constraints
from torch import Tensor


@dataclass(frozen=True)
class Mentions:
    """Pairs of a document and a concept that it mentions, with the cues that those mentions match.

    Kind 0 is "none", and the table's rows follow.
    """

    concept: Tensor  # pairs: an index below `num_concepts`
    num_concepts: int
    counts: Tensor  # pairs x cues: matching mentions, discounted because a document repeats itself
    exposure: Tensor  # pairs: all mentions, discounted alike
    is_only_cited: Tensor  # pairs: every mention is in a sentence about other work
    cue_rates: Tensor  # cues: each one's count per unit of exposure, in the whole corpus
    cue_weights: Tensor  # kinds x cues: the log factor by which a kind is believed to raise a cue's rate
    shares: Tensor  # kinds: the believed share of pairs
    needs_use: Tensor  # kinds: whether a concept must be used, and not only cited, to have it


class CueCounts(dist.TorchDistribution):
    """Independent Poisson counts with the means `exposure * rates[kind]`, without the terms that only the counts set.

    It never builds a tensor of kinds x pairs x cues, as `dist.Poisson` would when `kind` is enumerated.

    Args:
        rates: kinds x cues.
        kind: pairs, or as Pyro enumerates it.
        exposure: pairs.
    """

    arg_constraints = {"rates": constraints.positive}  # noqa: RUF012
    support = constraints.independent(constraints.nonnegative, 1)

    def __init__(self, rates: Tensor, kind: Tensor, exposure: Tensor) -> None:
        self.rates, self.kind, self.exposure = rates, kind, exposure
        super().__init__((kind + exposure).shape, rates.shape[-1:], validate_args=False)

    def log_prob(self, value: Tensor) -> Tensor:
        by_kind = self.rates.log() @ value.T - self.rates.sum(-1, keepdim=True) * self.exposure
        kind = self.kind.expand(self.batch_shape)
        return by_kind.gather(0, kind.reshape(-1, len(self.exposure))).reshape(self.batch_shape)

    def sample(self, sample_shape: tuple[int, ...] = ()) -> Tensor:  # type: ignore[override]
        return dist.Poisson(self.exposure[:, None] * self.rates[self.kind]).sample(sample_shape)
