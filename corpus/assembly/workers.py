"""Apply a function to many items in worker processes, each item under a limit of time and memory.

Pebble's pool replaces a worker that crashes or runs out of time. Its workers start as loky's do, as new interpreters:
forking is unsafe once torch has started threads, and spawning would run the user's script again.
"""

import contextlib
import functools
import gc
import multiprocessing
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

import lazy_loader

loky, pebble = lazy_loader.load("loky"), lazy_loader.load("pebble")  # a small input needs neither

Item = TypeVar("Item")
Result = TypeVar("Result")

# PYTHONSAFEPATH: a module in the current folder must not shadow the standard library while a worker starts.
_ENVIRONMENT = dict.fromkeys(["PYTHONSAFEPATH", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Failure:
    """Stands for the result of an item whose process crashed or ran out of time."""

    reason: str


def usable_cores() -> int:
    """Return the number of cores that this process may use, also in a container."""
    return int(loky.cpu_count())


def can_send(function: object) -> bool:
    """Return whether workers can import `function`. They cannot import lambdas, or what a script defines."""
    try:
        return b"__main__" not in pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


def map_in_processes(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    processes: int | None = None,
    seconds: Callable[[Item], float] | None = None,
    memory: int | None = None,
    ahead: int = 2,
) -> Iterator[Result | Failure]:
    """Yield `function(item)` for each item, in order, and raise what the function raises.

    Args:
        seconds: Gives an item's time limit.
        memory: The bytes that a process may allocate, where the system enforces that.
        ahead: How many items are drawn early, for each process.
    """
    if multiprocessing.current_process().daemon:  # Python lets it start no process, so the limits do not hold
        yield from map(function, items)
        return
    count = processes or usable_cores()
    context = loky.backend.context.LokyContext()
    context.Process = functools.partial(context.Process, env=_ENVIRONMENT)
    pool = pebble.ProcessPool(count, initializer=_start_worker, initargs=[memory], context=context)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            with _safe_path():
                pending.append(pool.schedule(function, [item], timeout=seconds(item) if seconds else None))
            if len(pending) > ahead * count:
                yield _outcome(pending.popleft())
        yield from map(_outcome, pending)
    finally:
        pool.stop()
        pool.join()


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """The first task also starts loky's resource trackers, which take this process's own environment."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _outcome(future: Future[Result]) -> Result | Failure:
    try:
        return future.result()
    except TimeoutError as error:
        return Failure(f"took longer than the limit of {error.args[1]:.0f} s")
    except pebble.ProcessExpired as error:
        return Failure(f"crashed its process (exit status {error.exitcode})")


def _start_worker(memory: int | None) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a parser's stray print must not end up in the user's output
    gc.set_threshold(100_000)  # readers make many small objects, and hardly any cycles
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit; a lower one stays
        import resource

        if memory:
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
