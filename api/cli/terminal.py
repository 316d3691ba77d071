"""Notices and failures on standard error."""

import errno
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from ..report.escaping import printable

DEBUG_VARIABLE = "DIFFERENTIA_DEBUG"
_BAD_PATH = {errno.ENOENT, errno.EISDIR, errno.ENOTDIR, errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG, errno.EROFS}


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


@contextmanager
def notices_on_stderr(quiet: bool) -> Iterator[None]:
    """Print the library's log while a command runs; when quiet, its warnings only."""
    logger = logging.getLogger("differentia")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_PrintableFormatter())
    level, propagate = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.propagate = False  # some dependencies give the root logger a handler, which would repeat each line
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


def report_failure(error: BaseException) -> int:
    """Say what went wrong, with no traceback unless asked for one, and return the exit status."""
    if isinstance(error, BrokenPipeError):
        # The reader has left, as `head` does. Python flushes once more on exit, so that needs somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(error)
    message, status = _describe(error)
    print(f"differentia: {printable(message)}", file=sys.stderr)
    return status


def _describe(error: BaseException) -> tuple[str, int]:
    if isinstance(error, KeyboardInterrupt):
        return f"interrupted. {error}".strip(), 1
    if isinstance(error, ValueError):
        return f"error: {error}", 2
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        return f"error: {cause}", 2 if error.errno in _BAD_PATH else 1
    if isinstance(error, MemoryError):
        return "error: out of memory. Fit with `differentia fit --batch-size N`, which keeps the corpus on disk.", 1
    if isinstance(error, RuntimeError):
        return f"error: {error}", 1
    return f"unexpected {type(error).__name__}: {error}\nSet {DEBUG_VARIABLE}=1 to see where it came from.", 1
