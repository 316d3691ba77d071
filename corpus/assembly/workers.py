"""Apply a function to many items in fresh Python processes.

`multiprocessing` does not fit: forking is unsafe once torch has started threads, and spawning runs the user's
script again. These workers are new interpreters that import only the function's own module.
"""

import contextlib
import faulthandler
import os
import pickle
import queue
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_CHORE: ContextVar[Callable[[], object] | None] = ContextVar("chore", default=None)


@dataclass(frozen=True)
class Failure:
    """Stands for the result of an item whose process crashed or ran out of time."""

    reason: str


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_send(function: object) -> bool:
    """Whether workers can import `function`. They cannot import lambdas, or what a script or notebook defines."""
    try:
        return b"__main__" not in pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


@contextlib.contextmanager
def while_waiting(chore: Callable[[], object] | None) -> Iterator[None]:
    """Within this block, the first wait for workers is spent on `chore`. Without workers it is not done."""
    token = _CHORE.set(chore)
    try:
        yield
    finally:
        _CHORE.reset(token)


def has_chore() -> bool:
    return _CHORE.get() is not None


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

    The function is sent once to each process. Items are drawn lazily, `ahead` for each process. `seconds` gives an
    item's time limit, and `memory` the bytes that a process may allocate where the system enforces that.
    """
    count = processes or usable_cores()
    setup = pickle.dumps((function, memory))
    workers = [_Worker(setup) for _ in range(count)]
    idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # last in, first out: a started process is preferred
    for worker in workers:
        idle.put(worker)

    def call(item: Item) -> Result | Failure:
        worker = idle.get()
        try:
            return worker.call(item, seconds(item) if seconds else None)
        finally:
            idle.put(worker)

    def next_result() -> Result | Failure:
        if chore := _CHORE.get():
            _CHORE.set(None)
            chore()
        return pending.popleft().result()

    threads = ThreadPoolExecutor(count)
    pending: deque[Future[Result | Failure]] = deque()
    try:
        for item in items:
            pending.append(threads.submit(call, item))
            if len(pending) > ahead * count:
                yield next_result()
        while pending:
            yield next_result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.retire()
        threads.shutdown()
        for worker in workers:
            worker.stop()


class _Worker:
    """One process, started on first use and again after it dies."""

    def __init__(self, setup: bytes) -> None:
        self.setup = setup
        self.process: subprocess.Popen[bytes] | None = None
        self.retired = False

    def call(self, item: object, seconds: float | None) -> Any:
        request = pickle.dumps((item, seconds), pickle.HIGHEST_PROTOCOL)
        if self.process is None:
            # -P: a module in the current folder must not shadow the standard library while the worker starts.
            command = [sys.executable, "-P", "-c", _START, *map(str, sys.path)]
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _ONE_THREAD)
            request = self.setup + request
        if self.retired:
            return Failure("the run was stopped")
        assert self.process.stdin and self.process.stdout
        started = time.monotonic()
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
            raised, value = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self.stop()
            if seconds is not None and time.monotonic() - started >= seconds:
                return Failure(f"took longer than the limit of {seconds:.0f} s")
            return Failure(f"crashed its process (exit status {status})")
        if raised:
            raise value
        return value

    def retire(self) -> None:
        """Interrupt a call that another thread is waiting for."""
        self.retired = True
        if process := self.process:
            process.kill()

    def stop(self) -> int | None:
        process, self.process = self.process, None
        if process is None:
            return None
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)  # a process that is already dying keeps its own exit status
        process.kill()
        with contextlib.suppress(OSError), process:  # closes the pipes
            pass
        return process.wait()


def _limit_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit; a lower one stays
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _serve() -> None:
    """A worker's life: answer requests until the parent closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # a stray print must not corrupt the replies
    with contextlib.suppress(EOFError, BrokenPipeError):
        function, memory = pickle.load(requests)
        if memory:
            _limit_memory(memory)
        while True:
            item, seconds = pickle.load(requests)
            if seconds is not None:
                # This watchdog is a C thread: it ends a hang in native code too, even if the parent is gone.
                faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                reply = False, function(item)
            except Exception as error:
                reply = True, error
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
