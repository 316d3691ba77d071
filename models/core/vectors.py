"""What the story `clusters` is given."""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Vectors:
    """Documents as vectors, and a first partition of them."""

    values: Tensor  # documents x dimensions, with a root mean square of 1
    allowed: Tensor  # documents x clusters: 1 where the document may be in the cluster, and else 0
    start: Tensor  # clusters x dimensions: the partition's means
    start_scales: Tensor  # dimensions: the standard deviations around them
