"""The device, threads and random state of one fit, kept apart from the user's."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import pyro
import torch
from torch import Tensor

from .options import FitError
from .training.distributed import Processes

# Pyro's handler stack and torch's random state are global, so fits in one process take turns.
_TURN = threading.RLock()


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    threads: int = 1
    pool: ThreadPoolExecutor | None = None
    processes: Processes = field(default_factory=Processes)

    def random_state(self) -> Tensor:
        if self.device.type == "cpu":
            return torch.get_rng_state()
        return torch.get_device_module(self.device).get_rng_state(self.device)

    def set_random_state(self, state: Tensor) -> None:
        if self.device.type == "cpu":
            torch.set_rng_state(state)
        else:
            torch.get_device_module(self.device).set_rng_state(state.cpu(), self.device)


def find_device(name: str) -> torch.device:
    """The device that `name` asks for. "auto" is a CUDA device if there is one, else the CPU."""
    kind, _, number = str(name).partition(":")
    if kind == "auto" and not number:
        kind = "cuda" if torch.cuda.is_available() else "cpu"
    if kind == "cpu" and not number:
        return torch.device("cpu")
    if kind == "mps" and not number:
        if not torch.backends.mps.is_available():
            raise ValueError("device mps needs a Mac with Metal and a torch built for it; use --device cpu")
        return torch.device("mps", 0)
    if kind != "cuda" or (number and not number.isdecimal()):
        raise ValueError(f"there is no device {name!r}; choose from auto, cpu, cuda, cuda:N, mps")
    if not torch.cuda.is_available():
        cause = "no CUDA device is visible" if torch.version.cuda else "this torch was built without CUDA"
        raise ValueError(f"device {name}: {cause}; use --device cpu, or a CUDA build of torch on a machine with a GPU")
    index = int(number or os.environ.get("LOCAL_RANK") or torch.cuda.current_device())
    if index >= torch.cuda.device_count():
        raise ValueError(f"device cuda:{index} is absent; choose from cuda:0 to cuda:{torch.cuda.device_count() - 1}")
    return torch.device("cuda", index)


@contextmanager
def isolated(
    seed: int, device_name: str = "cpu", threads: int | None = None, processes: Processes | None = None
) -> Iterator[Runtime]:
    """Seed torch and switch validation off (it waits for the device), and put everything back afterwards."""
    device = find_device(device_name)
    with _TURN, ExitStack() as undo:
        threads = threads or torch.get_num_threads()
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)  # idle OpenMP threads spin, and would starve the kernel's threads
        undo.enter_context(pyro.validation_enabled(False))
        undo.enter_context(torch.enable_grad())
        runtime = Runtime(device, threads, undo.enter_context(ThreadPoolExecutor(threads)), processes or Processes())
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(int(seed))
        if device.type != "cpu":
            if device.type == "cuda":
                undo.enter_context(torch.cuda.device(device))
            undo.callback(runtime.set_random_state, runtime.random_state())
            torch.get_device_module(device).manual_seed(int(seed))
        try:
            yield runtime
        except (MemoryError, RuntimeError) as error:
            if not _is_out_of_memory(error):
                raise
            raise FitError(
                f"the fit ran out of memory on {device}; set or lower --batch-size, use fewer --topics or a higher "
                f"--min-count{'' if device.type == 'cpu' else ', or use --device cpu'}"
            ) from error


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Let torch use `count` threads for a stretch of large tensor work."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        phrase in str(error) for phrase in ("out of memory", "can't allocate memory")
    )
