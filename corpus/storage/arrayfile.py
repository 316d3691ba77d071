"""One safetensors file of named arrays with a JSON header inside.

The library writes it and checks its index. Its numpy reader cannot map memory, so the arrays are read here.
"""

import json
import math
import mmap as memory_maps
import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from ..errors import InputError
from .outputs import replacing

_TYPES = {
    "BOOL": "|b1", "U8": "|u1", "I8": "|i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8",
}  # fmt: skip
_HEADER_KEY = "differentia"
_CHECKSUMS = "checksums"  # the CRC-32 of each array, and under "" that of the header; format 1 has none


def write_arrays(path: str | os.PathLike[str], arrays: Mapping[str, np.ndarray], header: Mapping[str, Any]) -> None:
    """Write the file whole or not at all: after any failure, what was at `path` is still there."""
    dense = {}
    for name, array in arrays.items():  # the library would ignore strides
        dense[name] = np.asarray(array, np.asarray(array).dtype.newbyteorder("<"), order="C")
        if dense[name].dtype.str not in _TYPES.values():
            raise TypeError(f"cannot save {name!r}: its type {dense[name].dtype} is not a plain number")
    checksums = {name: _checksum(array) for name, array in dense.items()} | {"": _header_checksum(header)}
    with replacing(path, header.get("kind")) as partial:
        try:
            save_file(dense, partial, {_HEADER_KEY: json.dumps({**header, _CHECKSUMS: checksums})})
        except SafetensorError as error:
            code = int(found[1]) if (found := re.search(r"os error (\d+)", str(error))) else None
            raise OSError(code, os.strerror(code) if code else str(error)) from error


def read_arrays(path: str | os.PathLike[str], mmap: bool = False) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return the arrays and the header. With `mmap`, the arrays are read-only views of the file."""
    (header, checksums), arrays = _checked_header(path), {}
    with Path(path).open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        first, mapped = file.tell(), memory_maps.mmap(file.fileno(), 0, access=memory_maps.ACCESS_READ)
        del index["__metadata__"]
        for name, entry in index.items():
            dtype, size, start = _TYPES[entry["dtype"]], math.prod(entry["shape"]), first + entry["data_offsets"][0]
            file.seek(start)
            flat = np.frombuffer(mapped, dtype, size, start) if mmap else np.fromfile(file, dtype, size)
            arrays[name] = flat.reshape(entry["shape"])
            if checksums and checksums[name] != _checksum(arrays[name]):
                raise InputError(f"{path}: the file is damaged: {name!r} does not match its checksum")
    return arrays, header


def read_header(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the header alone, after checking that the file is whole."""
    return _checked_header(path)[0]


def is_array_file(path: str | os.PathLike[str]) -> bool:
    """Return whether the file begins as `write_arrays` begins one. It may still be truncated or damaged."""
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as file:
            head = file.read(4096)
        # Two signs of the header, so that one damaged byte does not hide what the file is.
        return b"\0\0" in head[4:8] and (b'"differentia"' in head or b'{\\"kind\\"' in head)
    except (OSError, ValueError):
        return False


def _checksum(array: np.ndarray) -> int:
    return zlib.crc32(array.reshape(-1).view(np.uint8).data, zlib.crc32(f"{array.dtype.str}{array.shape}".encode()))


def _header_checksum(header: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(dict(header)).encode())


def _checked_header(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, int]]:
    """Return the header, and the checksum of each array."""
    try:
        with Path(path).open("rb"), safe_open(path, "np") as file:  # Python's own errors name the cause better
            header = dict(json.loads(file.metadata()[_HEADER_KEY]))
            types = {name: _TYPES[file.get_slice(name).get_dtype()] for name in file.keys()}  # noqa: SIM118 (no dict)
        checksums = dict(header.pop(_CHECKSUMS, {}))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: the file is truncated or damaged, or not a file that differentia saved") from error
    if checksums and (checksums.pop("", None) != _header_checksum(header) or checksums.keys() != types.keys()):
        raise InputError(f"{path}: the file is damaged: its header does not match its checksum")
    return header, checksums
