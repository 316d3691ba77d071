"""What the story `kinds` is given, and the distribution that it observes."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyro.distributions as dist
from pyro.distributions import constraints
from torch import Tensor
from torch.nn.functional import softplus


@dataclass(frozen=True)
class Mentions:
    """Pairs of a document and a concept that it mentions, with the cues that those mentions match.

    Kind 0 is "none", and the table's rows follow.
    """

    concept: Tensor  # pairs: an index below `num_concepts`; numbered names such as "IL-6" and "IL-8" share one
    num_concepts: int
    document: Tensor  # pairs: an index into the corpus's documents
    cues: Tensor  # pairs x cues: 1 if some mention matches, else 0
    is_possible: Tensor  # pairs x kinds: whether it has what the kind requires, such as being used and not only cited
    background: Tensor  # cues: the log odds of a match, apart from the kind
    cue_weights: Tensor  # kinds x cues: the log odds ratio by which a kind is believed to favour a cue
    shares: Tensor  # kinds: the believed share of pairs


class Cues(dist.TorchDistribution):
    """`Bernoulli(logits=logits[kind]).to_event(1)`, without a tensor of kinds x pairs x cues when `kind` is enumerated.

    Args:
        logits: kinds x cues.
        kind: one for each pair, or as Pyro enumerates them.
    """

    arg_constraints = {"logits": constraints.real}  # noqa: RUF012
    support = constraints.independent(constraints.boolean, 1)

    def __init__(self, logits: Tensor, kind: Tensor, batch_shape: Sequence[int] | None = None) -> None:
        self.logits, self.kind = logits, kind.expand(batch_shape or kind.shape)
        super().__init__(self.kind.shape, logits.shape[-1:], validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "Cues":
        return Cues(self.logits, self.kind, batch_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        by_kind = self.logits @ value.T - softplus(self.logits).sum(-1, keepdim=True)
        return by_kind.gather(0, self.kind.reshape(-1, len(value))).reshape(self.batch_shape)

    def sample(self, sample_shape: tuple[int, ...] = ()) -> Tensor:  # type: ignore[override]
        return dist.Bernoulli(logits=self.logits[self.kind]).sample(sample_shape)
