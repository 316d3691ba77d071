"""One safetensors file of named arrays with a JSON header inside.

The library writes it. Its numpy reader cannot map memory, so the index (a length, then JSON) is read here.
"""

import contextlib
import json
import math
import mmap as memory_maps
import os
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

from ..errors import InputError

_TYPES = {
    "BOOL": "|b1", "U8": "|u1", "I8": "|i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip
_HEADER_KEY = "differentia"
_OPENING = re.compile(rb'\{\s*"__metadata__"\s*:\s*\{.*?"differentia"\s*:', re.DOTALL)


def write_arrays(path: str | os.PathLike[str], arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    """Write the file whole or not at all: after any failure, what was at `path` is still there."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # replacing a device or a pipe would destroy it
        raise InputError(f"{path}: cannot save there: it is not a regular file")
    dense = {name: np.asarray(array, order="C") for name, array in arrays.items()}  # the library ignores strides
    partial = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.touch()
        mode = partial.stat().st_mode  # the library's own file is private to its owner
        save_file(dense, partial, {_HEADER_KEY: json.dumps(header)})
        partial.chmod(mode)
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except SafetensorError as error:
        code = int(found[1]) if (found := re.search(r"os error (\d+)", str(error))) else None
        raise OSError(code, os.strerror(code) if code else str(error), str(path)) from error
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    _sync_folder(target.parent)


def read_arrays(path: str | os.PathLike[str], mmap: bool = False) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and the header. With `mmap`, the arrays are read-only views of the file."""
    try:
        with Path(path).open("rb") as file:
            index, header = _read_index(file, path)
            first = file.tell()
            mapped = memory_maps.mmap(file.fileno(), 0, access=memory_maps.ACCESS_READ) if mmap else None
            arrays = {}
            for name, (dtype, shape, start) in index.items():
                if mapped is not None:
                    flat = np.frombuffer(mapped, dtype, math.prod(shape), first + start)
                else:
                    file.seek(first + start)
                    flat = np.fromfile(file, dtype, math.prod(shape))
                arrays[name] = flat.reshape(shape)
            return arrays, header
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


def read_header(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The header alone, after checking that the file is whole."""
    try:
        with Path(path).open("rb") as file:
            return _read_index(file, path)[1]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


def is_array_file(path: str | os.PathLike[str]) -> bool:
    """Whether the file opens as `write_arrays` opens one. It may still be truncated."""
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            return _OPENING.match(file.read(4096), 8) is not None
    except (OSError, ValueError):
        return False


def _read_index(file: BinaryIO, path: object) -> tuple[dict[str, tuple[np.dtype, list[int], int]], dict[str, Any]]:
    size = os.fstat(file.fileno()).st_size
    opening = file.read(9)
    if len(opening) == 9 and opening[8:] != b"{":
        raise InputError(f"{path}: not a file that differentia saved")
    length = int.from_bytes(opening[:8], "little")
    if len(opening) < 9 or 8 + length > size:
        raise InputError(f"{path}: the file is truncated: it ends inside its header, after {size:,} bytes")
    file.seek(8)
    try:
        entries = json.loads(file.read(length))
        header = dict(json.loads(entries.pop("__metadata__")[_HEADER_KEY]))
        index, needed = {}, 8 + length
        for name, entry in entries.items():
            dtype, shape, (start, end) = np.dtype(_TYPES[entry["dtype"]]), entry["shape"], entry["data_offsets"]
            if not all(type(n) is int and n >= 0 for n in [start, *shape]):
                raise ValueError(name)
            if end - start != math.prod(shape) * dtype.itemsize:
                raise ValueError(name)
            index[name] = dtype, shape, start
            needed = max(needed, 8 + length + end)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: the header is damaged, or this is not a file that differentia saved") from error
    if size < needed:
        raise InputError(f"{path}: the file is truncated: it has {size:,} of {needed:,} bytes")
    return index, header


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
