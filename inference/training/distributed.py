"""The processes that share a fit under torchrun, and the sums that they exchange."""

import atexit
import os
import re
import socket
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from typing import Any

import torch
import torch.distributed as distributed
from torch import Tensor

from ..devices import first_line, is_out_of_memory
from ..options import FitError

# Long enough for the first process to prepare a large corpus while the others wait.
_DEFAULT_TIMEOUT_SECONDS = 1800
_LOST = re.compile(r"connection (closed|reset|refused)|broken pipe|timed? ?out|remote process exited", re.IGNORECASE)


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    size: int = 1
    through: str = "cpu"  # the kind of device whose tensors the default group takes
    cards: Any = None  # a group that sums from GPU to GPU

    def share(self, total: int) -> slice:
        """This process's part of `total` items."""
        return slice(total * self.rank // self.size, total * (self.rank + 1) // self.size)

    def on(self, device: torch.device) -> "Processes":
        """The same processes, joined by nccl if each has a card of its own, without which nccl fails."""
        if self.size == 1 or self.through != "cpu":
            return self
        place = 0
        if device.type == "cuda" and distributed.is_nccl_available():
            card = torch.cuda.get_device_properties(device).uuid
            place = 1 + zlib.crc32(f"{socket.gethostname()} {card}".encode())
        distinct = set(self.gather(place)) - {0}
        return replace(self, cards=_nccl_group(distributed.group.WORLD)) if len(distinct) == self.size else self

    def sum(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """Add up each tensor over the processes, in one exchange."""
        if self.size == 1 or not tensors:
            return list(tensors)
        flat = torch.cat([tensor.detach().reshape(-1) for tensor in tensors])
        group = self.cards if flat.is_cuda else None
        sent = flat if group or flat.device.type == self.through else flat.to(self.through)
        try:
            distributed.all_reduce(sent, group=group)
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise
            if isinstance(error, distributed.DistNetworkError) or _LOST.search(str(error)):
                raise FitError(
                    f"process {self.rank} lost a worker ({first_line(error)}); start all processes again with --resume"
                ) from error
            raise FitError(f"process {self.rank} could not sum with the others: {first_line(error)}") from error
        pieces = sent.to(flat.device).split([tensor.numel() for tensor in tensors])
        return [piece.view(t.shape).to(t.dtype) for piece, t in zip(pieces, tensors, strict=True)]

    def gather(self, number: int) -> list[int]:
        """Return every process's number, in the order of their ranks."""
        numbers = [number * (rank == self.rank) for rank in range(self.size)]
        return self.sum([torch.tensor(numbers, device="cpu")])[0].tolist()

    def barrier(self) -> None:
        self.gather(0)


def join() -> Processes:
    """Join the other processes if torchrun started this one or a process group exists; otherwise stand alone."""
    if not distributed.is_available():
        return Processes()
    if not distributed.is_initialized():
        if int(os.environ.get("WORLD_SIZE", "1")) < 2 or "MASTER_ADDR" not in os.environ:
            return Processes()
        distributed.init_process_group("gloo", timeout=_timeout())
        atexit.register(_leave)
    through = "cpu" if "cpu:" in distributed.get_backend_config() else "cuda"  # a caller's group may be nccl alone
    return Processes(distributed.get_rank(), distributed.get_world_size(), through)


@cache
def _nccl_group(world: Any) -> Any:
    """One for each default group."""
    return distributed.new_group(backend="nccl", timeout=_timeout())


def _timeout() -> timedelta:
    return timedelta(seconds=float(os.environ.get("DIFFERENTIA_WORKER_TIMEOUT", _DEFAULT_TIMEOUT_SECONDS)))


def _leave() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()
