"""A Triton kernel may never have met this card, so it is used only once it has agreed with the torch path."""

import logging
import os
from collections.abc import Callable, Hashable, Iterable
from importlib.util import find_spec

import torch
from torch import Tensor

from ..devices import first_line, is_out_of_memory

DEVICES = ("cuda",)
_TOLERANCE = 5e-3  # of a result's sum; rounding may tip the draw of a topic
_verdicts: dict[Hashable, bool] = {}
_log = logging.getLogger("differentia")


def triton_serves(like: Tensor, kind: Hashable, trial: Callable[[], Iterable[tuple[Tensor, Tensor]]]) -> bool:
    """Whether to use the kernel of this `kind` on such tensors. `trial` pairs its results with the torch path's."""
    if like.device.type not in DEVICES or like.dtype != torch.float32 or os.environ.get("DIFFERENTIA_TRITON") == "0":
        return False
    key = like.device, kind
    if key not in _verdicts:
        if fault := _fault(trial):
            _log.warning(f"the GPU kernel {fault}, so the slower torch path runs instead")
        _verdicts[key] = not fault
    return _verdicts[key]


def _fault(trial: Callable[[], Iterable[tuple[Tensor, Tensor]]]) -> str | None:
    if find_spec("triton") is None:
        return "needs the package triton"
    try:
        for ours, theirs in trial():
            if not (ours - theirs).abs().sum() <= _TOLERANCE * theirs.abs().sum() + 1e-4:
                return "disagrees with torch on this card"
    except Exception as error:  # a compiler fails in many ways: no C compiler, an old card, an unknown version
        if is_out_of_memory(error):
            raise
        return f"cannot run here ({type(error).__name__}: {first_line(error)})"
    return None
