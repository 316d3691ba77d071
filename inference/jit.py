"""numba compilation, cached on disk. With `sweep/simd.py`, the only file that relies on numba's internals."""

import hashlib
import os
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` with these `options`: compiled on first use, free of the GIL and of checks for division by zero."""
    if function is None:
        return partial(compiled, **options)
    jit = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    # numba watches only the function's own file, and names the cache by the function.
    function.__qualname__ += f"_{_digest_of_imports(function)}"
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        return jit(cache=True)
    usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    try:
        numba.config.CACHE_DIR = _private_folder()  # type: ignore[attr-defined]
        return jit(cache=True)
    except (OSError, RuntimeError):
        return jit()
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


def _digest_of_imports(function: Callable[..., Any]) -> str:
    """Of the constants that the function's module sees, and of the files of this package that it takes code from."""
    seen = function.__globals__
    package = str(seen.get("__package__")).partition(".")[0]
    constants = [(name, value) for name, value in seen.items() if isinstance(value, int | float | tuple)]
    modules = {getattr(value, "__module__", None) or getattr(value, "__name__", "") for value in seen.values()}
    digest = hashlib.sha256(repr(constants).encode())
    for name in sorted(name for name in modules if name.partition(".")[0] == package):
        with suppress(KeyError, AttributeError, TypeError, OSError):  # it has no file
            digest.update(Path(str(sys.modules[name].__file__)).read_bytes())
    return digest.hexdigest()[:8]


def _private_folder() -> str:
    """numba loads its cache as code, so a folder that anyone else could have filled will not do."""
    user = os.getuid() if hasattr(os, "getuid") else None
    folder = Path(tempfile.gettempdir()) / f"differentia-kernels-{user}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != user or status.st_mode & 0o077:
        raise PermissionError(folder)
    return str(folder)
