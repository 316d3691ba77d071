"""Files that are written whole or not at all, and temporary ones that do not stay behind."""

import contextlib
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError

# It waits for its input to close, which happens however this process ends.
_REMOVER = """
import os, shutil, signal, sys, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.stdin.read()
for _ in range(120):
    try:
        (shutil.rmtree if os.path.isdir(sys.argv[1]) else os.remove)(sys.argv[1])
    except OSError:
        time.sleep(0.5)
    if not os.path.exists(sys.argv[1]):
        break
"""
_removers: list[subprocess.Popen[bytes]] = []


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. After any failure, what was there is still there."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # replacing a device or a pipe would destroy it
        raise InputError(f"{path}: cannot save there: it is not a regular file")
    partial = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with naming(path):
            partial.touch(exist_ok=False)
            mode = (target if target.exists() else partial).stat().st_mode
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            with contextlib.suppress(PermissionError):  # some file systems have no modes
                partial.chmod(mode)
            try:
                partial.replace(target)
            except PermissionError as error:
                advice = "; Windows cannot replace a file that is in use, so choose another name" * (os.name == "nt")
                raise OSError(error.errno, f"{error.strerror}{advice}") from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    _sync_folder(target.parent)


@contextlib.contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Let a failure to write name the file that the user asked for."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """In UTF-8. A device or a pipe, such as /dev/stdout, is written to as it is."""
    path = Path(path).expanduser()
    with (
        naming(path),
        contextlib.nullcontext(path) if path.exists() and not path.is_file() else replacing(path) as file,
    ):
        file.write_text(text, encoding="utf-8")


def remove(path: Path) -> None:
    """Remove a temporary file or folder. Windows cannot while it is mapped, so there it goes when this process ends."""
    with contextlib.suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if path.exists():
        command = [sys.executable, "-I", "-c", _REMOVER, str(path.absolute())]
        nowhere = subprocess.DEVNULL
        _removers.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere))


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
