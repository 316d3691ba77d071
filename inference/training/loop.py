"""The training loop: progress, convergence, checkpoints, signals and non-finite values."""

import json
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

import torch

from ..options import FitError, FitOptions, Progress
from ..svi.engine import Engine
from .checkpoints import Checkpoints, Snapshot
from .fitters import Fitter


def train(fitter: Fitter, options: FitOptions, checkpoints: Checkpoints | None) -> tuple[list[float], bool]:
    """Step until convergence or the last step. Returns the objective of each step, and whether it converged."""
    processes = fitter.engine.runtime.processes
    with ExitStack() as stack:
        signals = stack.enter_context(_deferred_signals()) if checkpoints else []
        snapshot = checkpoints.load() if checkpoints and options.resume else None
        history, seconds = (snapshot.history, snapshot.seconds) if snapshot else ([], [])
        began = time.perf_counter() - (seconds[-1] if seconds else 0)
        log = None
        if options.log is not None and processes.rank == 0:
            log = stack.enter_context(Path(options.log).open("w", encoding="utf-8", buffering=1))
            for index, (objective, elapsed) in enumerate(zip(history, seconds, strict=True)):
                _write(log, Progress(index + 1, fitter.max_steps, objective, elapsed))
        if snapshot:
            fitter.restore(snapshot.state)
        else:
            fitter.start()
        saved_at = time.perf_counter()
        while not (converged := fitter.has_converged(history)) and len(history) < fitter.max_steps:
            objective = fitter.step(history).item()  # the one wait for the device, between steps
            if not math.isfinite(objective):
                raise FitError(f"step {len(history) + 1}: {_diagnose(fitter.engine)}")
            history.append(objective)
            seconds.append(time.perf_counter() - began)
            progress = Progress(len(history), fitter.max_steps, objective, seconds[-1])
            if log:
                _write(log, progress)
            if options.callback:
                options.callback(progress)
            if checkpoints:
                due = time.perf_counter() - saved_at >= options.checkpoint_seconds
                # Processes must agree, whichever of them got the signal.
                stop, save = processes.sum([torch.tensor([float(bool(signals)), float(due)], device="cpu")])[0]
                if stop or save:
                    checkpoints.save(Snapshot(fitter.state(), history, seconds))
                    saved_at = time.perf_counter()
                if stop:
                    raise KeyboardInterrupt(f"stopped after step {len(history)}; --resume goes on from there")
    fitter.finish()
    return history, converged


def _write(log: TextIO, progress: Progress) -> None:
    log.write(json.dumps({"step": progress.step, "objective": progress.objective, "seconds": progress.seconds}) + "\n")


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


def _diagnose(engine: Engine) -> str:
    """Name the first site at which something is not finite."""
    advice = "check the story's priors and formulas there"
    names = [name for block in engine.structure.blocks for name in block.parameters]
    if spoilt := [name for name in names if engine.parameters[name].isnan().any()]:  # the story may not run on these
        return f"the parameter '{spoilt[0]}' is not finite; check the priors and formulas at its site"
    free = [engine.parameters.release(name).requires_grad_() for name in names]
    trace = engine.trace()
    for site in [*trace.model.values(), *trace.guide.values()]:
        if site is trace.words:
            continue
        density = site.log_prob().sum()
        if not site.value.isfinite().all():
            return f"the value of the site '{site.name}' is not finite; {advice}"
        if site.name in engine.structure.linear:
            density = torch.stack([tensor.sum() for tensor in site.tensors()]).sum()
        if not density.isfinite():
            return f"the log density of the site '{site.name}' is not finite; {advice}"
        if free and density.requires_grad:
            gradients = torch.autograd.grad(density, free, create_graph=True, materialize_grads=True)
            if not all(gradient.isfinite().all() for gradient in gradients):
                return f"the gradient at the site '{site.name}' is not finite; {advice}"
            slopes = [gradient.sum() for gradient in gradients if gradient.requires_grad]
            bends = torch.autograd.grad(slopes, free, retain_graph=True, materialize_grads=True) if slopes else ()
            if site.name in engine.structure.points and not all(bend.isfinite().all() for bend in bends):
                return (
                    f"the estimate of the site '{site.name}' has run to where its density is unbounded; give it a "
                    "posterior with `normal`, or use `point`, which takes the mode in unconstrained coordinates"
                )
    terms = engine.structure.terms
    suspects: set[str] = set()
    for index, component in enumerate(trace.mixture.components):
        suspects |= set() if component.table.isfinite().all() else terms.tables[index]
        suspects |= set() if component.weights(engine.data.size).isfinite().all() else terms.weights[index]
    origin = f" in what it computes from {', '.join(map(repr, sorted(suspects)))}" if suspects else ""
    return f"the site '{trace.words.name}' is not finite{origin}; {advice}"
