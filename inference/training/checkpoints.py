"""Checkpoints: one atomic file a process, which resumes only the run that wrote it."""

import hashlib
import inspect
import itertools
import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...corpus.errors import InputError
from ...corpus.storage.arrayfile import read_arrays, read_header, write_arrays
from ...corpus.storage.outputs import check_output, output_kind
from ..data import Batcher
from ..options import FitError, FitOptions
from ..program import Program
from ..runtime import Runtime
from .distributed import Processes

FORMAT = 2  # from which levels are in natural order
_KIND = "checkpoint"
_log = logging.getLogger("differentia")


@dataclass(frozen=True)
class Snapshot:
    state: dict[str, Tensor]
    history: list[float]
    seconds: list[float]


def checkpoint_files(path: Path | str, processes: Processes) -> tuple[Path, Path]:
    """This process's checkpoint, and the newer one that waits until every process has written its own."""
    own = Path(f"{path}.{processes.rank}" if processes.rank else path).expanduser()
    return own, own.with_name(f"{own.name}.next")


def remove_checkpoint(path: Path | str, processes: Processes | None = None) -> None:
    """Delete this process's files, once the fit is safely saved."""
    for number in itertools.count(1):  # of the restart
        files = checkpoint_files(f"{path}.start{number}" if number > 1 else path, processes or Processes())
        if not any(file.exists() for file in files):
            break
        for file in files:
            if output_kind(file) == _KIND:
                file.unlink()


def resumed_header(options: FitOptions, processes: Processes) -> dict[str, Any]:
    """The header of the checkpoint that this run is to resume, if there is one: the run keeps its choices."""
    files = checkpoint_files(options.checkpoint, processes) if options.checkpoint and options.resume else ()
    return next((read_header(file) for file in files if file.exists()), {})


class Checkpoints:
    def __init__(
        self, path: Path | str, program: Program, batcher: Batcher, options: FitOptions, runtime: Runtime
    ) -> None:
        self.program, self.batcher, self.options, self.runtime = program, batcher, options, runtime
        self.path, self.next = (check_output(file, _KIND) for file in checkpoint_files(path, runtime.processes))
        if self.path.exists() and not options.resume:
            _log.warning(f"starting afresh, although {self.path} holds an unfinished run; --resume would continue it")

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that decides where a run ends, but the device and the number of threads."""
        story, corpus, options = self.program.story, self.batcher.training, self.options
        data = hashlib.sha256(json.dumps([corpus.groups, corpus.vocabulary]).encode())
        counts, fields = corpus.counts, self.batcher.fields_in_use().values()
        for array in counts.indptr, counts.indices, counts.data, corpus.group_ids, *fields:
            for start in range(0, len(array), 1 << 20):
                data.update(np.asarray(array[start : start + (1 << 20)], dtype="<f8").tobytes())
        return {
            "data": data.hexdigest(),
            "story": story.name,
            "story's code": _code_digest(story),
            **{f"argument {name}": _plain(value) for name, value in self.program.arguments.items()},
            "inference": options.method,
            "init": options.init and hashlib.sha256(options.init.topic_words.tobytes()).hexdigest(),
            **{name: _plain(getattr(options, name)) for name in ("seed", "steps", "tolerance", "batch_size")},
            "number of processes": self.runtime.processes.size,
            "precision": str(torch.get_default_dtype()),
        }

    def save(self, snapshot: Snapshot) -> None:
        arrays = {f"state/{key}": value.detach().cpu().numpy() for key, value in snapshot.state.items()}
        arrays |= {"history": np.array(snapshot.history), "seconds": np.array(snapshot.seconds)}
        arrays["random"] = self.runtime.random_state().numpy()
        header = {
            "kind": _KIND,
            "format": FORMAT if self.batcher.natural_order else 1,
            "step": len(snapshot.history),
            "device": self.runtime.device.type,
            "demoted": sorted(self.program.plan.demoted),
            "identity": self.identity,
        }
        processes = self.runtime.processes
        try:
            write_arrays(self.next if processes.size > 1 else self.path, arrays, header)
            if processes.size > 1:
                processes.barrier()
                self.next.replace(self.path)
        except OSError as error:
            kept = "the last checkpoint is whole, so --resume can go on from it" if self.path.exists() else "try again"
            raise FitError(
                f"{self.path}: cannot write the checkpoint: {error.strerror}; make room, and {kept}"
            ) from error

    def load(self) -> Snapshot | None:
        """The latest checkpoint that every process has. It also restores the random state."""
        files = {self._step(file): file for file in (self.next, self.path) if file.exists()}
        held = [self.runtime.processes.gather(step) for step in [*files, 0, 0][:2]]  # steps x processes
        common = set.intersection(*map(set, zip(*held, strict=True))) - {0}
        if not common:
            _log.warning(f"there is no checkpoint to resume at {self.path}; starting afresh")
            return None
        files[max(common)].replace(self.path)
        self.next.unlink(missing_ok=True)
        arrays, header = read_arrays(self.path)
        if header["device"] == self.runtime.device.type:
            self.runtime.set_random_state(torch.from_numpy(arrays["random"]))
        state = {}
        for key in [key for key in arrays if key.startswith("state/")]:
            value = torch.from_numpy(arrays.pop(key))
            # The responsibilities are most of a run's memory, so the sweep takes them from the host as they are.
            is_large = key.startswith("state/memory/")
            state[key.removeprefix("state/")] = value if is_large else value.to(self.runtime.device, copy=True)
        _log.info(f"resuming from {self.path} after step {header['step']}")
        return Snapshot(state, arrays["history"].tolist(), arrays["seconds"].tolist())

    def _step(self, file: Path) -> int:
        header = read_header(file)
        if header.get("kind") != _KIND:
            raise InputError(f"{file}: not a checkpoint")
        if header["format"] > FORMAT:
            raise InputError(f"{file}: checkpoint format {header['format']} is newer than this release; upgrade it")
        saved = header["identity"]
        for name in self.identity | saved:
            if saved.get(name) != self.identity.get(name):
                hashed = name in ("data", "story's code", "init")
                values = "" if hashed else f" ({saved.get(name)!r} then, {self.identity.get(name)!r} now)"
                raise InputError(
                    f"{file}: cannot resume, because the {name} differs{values}; repeat the same run or drop --resume"
                )
        return header["step"]


def _plain(value: Any) -> Any:
    """A value as JSON returns it."""
    return json.loads(json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else type(v).__name__))


def _code_digest(story: Any) -> str | None:
    """A bundled story has none: it is known by its name, so that a later release may reword it."""
    if str(getattr(story.model, "__module__", "")).startswith("differentia."):
        return None
    try:
        code = "".join(inspect.getsource(function) for function in (story.model, story.guide) if function)
    except (OSError, TypeError):  # typed at a prompt, or no plain function
        return None
    return hashlib.sha256(code.encode()).hexdigest()
