"""One safetensors file of named arrays with a JSON header inside.

The library's own writer holds a copy of everything and its numpy reader cannot map memory, so the format (a length,
a JSON index, the raw bytes) is written and read here. Any safetensors reader opens the result.
"""

import contextlib
import json
import math
import mmap as memory_maps
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..errors import InputError

_TYPES = {
    "BOOL": "|b1", "U8": "|u1", "I8": "|i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip
_TYPE_NAMES = {code: name for name, code in _TYPES.items()}
_HEADER_KEY = "differentia"
_OPENING = b'{"__metadata__": {"differentia"'
_BYTES_PER_WRITE = 1 << 24


def write_arrays(path: str | os.PathLike[str], arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    """Write the file whole or not at all: after any failure, what was at `path` is still there."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # replacing a device or a pipe would destroy it
        raise InputError(f"{path}: cannot save there: it is not a regular file")
    # Widest first, so that every array is aligned without padding, which the format forbids.
    ordered = sorted(((name, np.asarray(a)) for name, a in arrays.items()), key=lambda item: -item[1].itemsize)
    index = _index(ordered, header)
    partial = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("xb") as file:
            file.write(len(index).to_bytes(8, "little") + index)
            for _, array in ordered:
                flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)
                for start in range(0, len(flat), _BYTES_PER_WRITE):
                    file.write(flat[start : start + _BYTES_PER_WRITE].data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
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
            return file.read(8 + len(_OPENING))[8:] == _OPENING
    except (OSError, ValueError):
        return False


def _index(arrays: list[tuple[str, np.ndarray]], header: Mapping[str, Any]) -> bytes:
    index: dict[str, Any] = {"__metadata__": {_HEADER_KEY: json.dumps(header)}}
    end = 0
    for name, array in arrays:
        dtype = _TYPE_NAMES.get(array.dtype.newbyteorder("<").str)
        if dtype is None:
            raise TypeError(f"cannot save {name!r}: its type {array.dtype} is not a plain number")
        index[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [end, end + array.nbytes]}
        end += array.nbytes
    encoded = json.dumps(index).encode()
    return encoded + b" " * (-len(encoded) % 8)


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
