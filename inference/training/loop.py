"""The training loop: progress, convergence, checkpoints, signals and non-finite values."""

import json
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, Protocol

from torch import Tensor

from ...corpus.storage.outputs import check_output, naming
from ..options import FitError, FitOptions, Progress
from ..svi.engine import Engine
from .checkpoints import Checkpoints, Snapshot
from .diagnose import diagnose

_STEPS_AFTER_ESCAPE = 5
_WORK_A_SAVE = 20  # times as long as a checkpoint took, the run goes on before the next


class Fitter(Protocol):
    """What the training loop needs of a way of fitting."""

    engine: Engine
    objective: str
    max_steps: int
    window: int  # the last steps whose mean objective stands for the fit

    def start(self) -> None: ...
    def step(self, history: list[float]) -> Tensor: ...
    def has_converged(self, history: list[float]) -> bool: ...
    def state(self) -> dict[str, Tensor]: ...
    def restore(self, state: dict[str, Tensor]) -> None: ...
    def finish(self) -> None:
        """Leave the result in the engine."""


def train(
    fitter: Fitter, options: FitOptions, checkpoints: Checkpoints | None, escape: Callable[[Engine], bool] | None = None
) -> tuple[list[float], bool]:
    """Step until convergence or the last step. Returns the objective of each step, and whether it converged.

    At convergence, `escape` may move the engine to a better place and return True. The steps then go on.
    """
    processes = fitter.engine.runtime.processes
    with ExitStack() as stack:
        signals = stack.enter_context(_deferred_signals()) if checkpoints else []
        snapshot = checkpoints.load() if checkpoints and options.resume else None
        history, seconds = (snapshot.history, snapshot.seconds) if snapshot else ([], [])
        began = time.perf_counter() - (seconds[-1] if seconds else 0)
        log = None
        if options.log is not None and processes.rank == 0:
            log = stack.enter_context(check_output(options.log, "log").open("wb", buffering=0))
            for index, (objective, elapsed) in enumerate(zip(history, seconds, strict=True)):
                _write(log, Progress(index + 1, fitter.max_steps, objective, elapsed))
        if snapshot:
            fitter.restore(snapshot.state)
            snapshot.state.clear()  # or what was copied from it would be held twice
        else:
            fitter.start()
        saved_at, pause = time.perf_counter(), options.checkpoint_seconds
        earliest = 0  # the step from which convergence can be judged
        while True:
            converged = fitter.has_converged(history) and len(history) >= earliest
            if converged and escape and escape(fitter.engine):
                converged, earliest = False, len(history) + max(_STEPS_AFTER_ESCAPE, 2 * fitter.window)
            if converged or len(history) >= fitter.max_steps:
                break
            objective = fitter.step(history).item()  # the host waits for the device only between steps
            if not math.isfinite(objective):
                raise FitError(f"step {len(history) + 1}: {diagnose(fitter.engine)}")
            fitter.engine.settle(may_wait=True)
            history.append(objective)
            seconds.append(time.perf_counter() - began)
            progress = Progress(len(history), fitter.max_steps, objective, seconds[-1])
            if log:
                _write(log, progress)
            if options.callback:
                options.callback(progress)
            if checkpoints:
                # Processes must agree, whichever of them got the signal.
                stop = any(processes.gather(len(signals)))
                if stop or any(processes.gather(time.perf_counter() - saved_at >= pause)):
                    saving_at = time.perf_counter()
                    checkpoints.save(Snapshot(fitter.state(), history, seconds))
                    saved_at = time.perf_counter()
                    pause = pause and max(options.checkpoint_seconds, (saved_at - saving_at) * _WORK_A_SAVE)
                if stop:
                    raise KeyboardInterrupt(f"stopped after step {len(history)}; --resume goes on from there")
        if checkpoints and options.restarts > 1:  # so that a resumed run need not repeat a finished start
            checkpoints.save(Snapshot(fitter.state(), history, seconds))
    fitter.finish()
    return history, converged


def _write(log: BinaryIO, progress: Progress) -> None:
    line = json.dumps({"step": progress.step, "objective": progress.objective, "seconds": progress.seconds})
    with naming(log.name):
        log.write(f"{line}\n".encode())


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM instead of obeying them in the middle of a step. A second Ctrl-C stops at once."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                undo.callback(signal.signal, number, signal.signal(number, note) or signal.SIG_DFL)
        yield received
