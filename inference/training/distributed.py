"""The processes that share a fit under torchrun, and the sums that they exchange."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import torch
import torch.distributed as distributed
from torch import Tensor

from ..options import FitError

# Long enough for the first process to prepare a large corpus while the others wait.
_DEFAULT_TIMEOUT_SECONDS = 1800


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    size: int = 1

    def share(self, total: int) -> slice:
        """This process's part of `total` items."""
        return slice(total * self.rank // self.size, total * (self.rank + 1) // self.size)

    def sum(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """Add up each tensor over the processes, in one exchange."""
        if self.size == 1 or not tensors:
            return list(tensors)
        flat = torch.cat([tensor.detach().reshape(-1) for tensor in tensors])
        try:
            distributed.all_reduce(flat)
        except RuntimeError as error:
            raise FitError(
                f"process {self.rank} lost a worker ({str(error).splitlines()[0]}); "
                "start all processes again with --resume"
            ) from error
        pieces = flat.split([tensor.numel() for tensor in tensors])
        return [piece.view(t.shape).to(t.dtype) for piece, t in zip(pieces, tensors, strict=True)]

    def barrier(self) -> None:
        self.sum([torch.zeros(1, device="cpu")])


def join() -> Processes:
    """Join the other processes if torchrun started this one or a process group exists; otherwise stand alone."""
    if not distributed.is_available():
        return Processes()
    if not distributed.is_initialized():
        if int(os.environ.get("WORLD_SIZE", "1")) < 2 or "MASTER_ADDR" not in os.environ:
            return Processes()
        on_gpus = torch.cuda.is_available() and distributed.is_nccl_available()
        seconds = float(os.environ.get("DIFFERENTIA_WORKER_TIMEOUT", _DEFAULT_TIMEOUT_SECONDS))
        distributed.init_process_group("cpu:gloo,cuda:nccl" if on_gpus else "gloo", timeout=timedelta(seconds=seconds))
        atexit.register(_leave)
    return Processes(distributed.get_rank(), distributed.get_world_size())


def _leave() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()
