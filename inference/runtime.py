"""The device, threads and random state of one fit, kept apart from the user's."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import pyro
import torch
from torch import Tensor

from .devices import find_device, is_out_of_memory
from .options import FitError
from .training.distributed import Processes

# Pyro's handler stack and torch's random state are global, so fits in one process take turns.
_TURN = threading.RLock()


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    threads: int = 1
    pool: ThreadPoolExecutor = field(default_factory=ThreadPoolExecutor)  # it starts its threads on demand
    processes: Processes = field(default_factory=Processes)
    draws_topics: bool | None = None  # among many, as sweep/responsibilities.py tells; by default where that saves much

    def random_state(self) -> Tensor:
        if self.device.type == "cpu":
            return torch.get_rng_state()
        return torch.get_device_module(self.device).get_rng_state(self.device)

    def set_random_state(self, state: Tensor) -> None:
        if self.device.type == "cpu":
            torch.set_rng_state(state)
        else:
            torch.get_device_module(self.device).set_rng_state(state.cpu(), self.device)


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
        pool = undo.enter_context(ThreadPoolExecutor(threads))
        runtime = Runtime(device, threads, pool, (processes or Processes()).on(device))
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(int(seed))
        if device.type != "cpu":
            if device.type == "cuda":
                undo.enter_context(torch.cuda.device(device))
            undo.callback(runtime.set_random_state, runtime.random_state())
            torch.get_device_module(device).manual_seed(int(seed))
        try:
            yield runtime
        except Exception as error:
            # A story's first run may be where memory ends, and whatever fails there is laid at the story's door.
            if isinstance(error, FitError) or not any(map(is_out_of_memory, (error, error.__cause__ or error))):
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
