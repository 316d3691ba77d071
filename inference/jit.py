"""numba compilation, cached on disk. With `sweep/simd.py`, the only file that relies on numba's internals."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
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
    _warn_of_no_cache()
    return jit()


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger("differentia").warning(
        "compiled kernels cannot be cached, so every run compiles them; set NUMBA_CACHE_DIR to a writable folder"
    )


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
