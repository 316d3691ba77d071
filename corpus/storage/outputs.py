"""Write output files whole or not at all, and only over an earlier output of the same kind."""

import contextlib
import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError

_SAVED = rb'.{8}\{"__metadata__": ?\{"differentia": ?"\{\\"kind\\": \\"%b\\"'
# How the first bytes of each kind of output look.
_SIGNATURES = {
    "report": rb"\s*<!doctype html>\n.*\"Content-Security-Policy\".*\n\.differentia \{",
    "matrix": rb"(\xef\xbb\xbf)?document,group,[a-z_,]*aspect,term,direction,probability,sentence,page\r?\n"
    # A workbook's first member. A spreadsheet program drops it, so a workbook that was edited is the user's own.
    rb"|PK\x03\x04.{26}differentia\.xml",
    "fit": _SAVED % b"fit",
    "corpus": _SAVED % b"corpus",
    "checkpoint": _SAVED % b"checkpoint",
    "log": rb'\{"step": \d+, "objective": ',
    "figure": rb"\x89PNG.*tEXtSoftware\0differentia",
}
_HEAD_BYTES = 4096


def output_kind(path: str | os.PathLike[str]) -> str | None:
    """Return the kind of output that differentia wrote at `path`, such as "report", or None for any other file."""
    try:
        if not Path(path).is_file():  # reading a pipe would block, or use it up
            return None
        with Path(path).open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return None
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


def check_output(path: str | os.PathLike[str], kind: str | None) -> Path:
    """Return the expanded path if an output of this kind may be written there. Call it before long work too.

    Raises:
        InputError: The folder is missing or read-only, or `path` holds something else than an output of this kind.
    """
    target = Path(path).expanduser()
    if target.is_dir():
        raise InputError(f"{path}: cannot write there: it is a folder; give a file name")
    if not target.parent.is_dir():
        raise InputError(f"{path}: cannot write there: there is no folder {target.parent}")
    if kind == "matrix" and target.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path}: the matrix is written as .csv or .xlsx; end the name with one of them")
    if target.exists() and not target.is_file():  # a device or a pipe, such as /dev/stdout
        if kind in ("report", "log"):
            return target
        raise InputError(f"{path}: cannot save there: it is not a regular file")
    if kind in _SIGNATURES and target.exists() and target.stat().st_size and (found := output_kind(target)) != kind:
        held = f"a {found}, not a {kind}" if found else f"not a {kind} as differentia writes it"
        raise InputError(f"{path}: will not overwrite this file, which is {held}; choose another name, or remove it")
    if not os.access(target.resolve().parent, os.W_OK):
        raise InputError(f"{path}: cannot write there: the folder is read-only")
    return target


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str], kind: str | None) -> Iterator[Path]:
    """Yield a temporary file to write, then sync it and rename it to `path`. A failure leaves `path` as it was."""
    target = check_output(path, kind)
    if target.exists() and not target.is_file():
        with naming(path):
            yield target
        return
    target = target.resolve()
    # A folder, because a library may write temporary files of its own beside the one that it is given.
    prefix = f".{target.name[:100]}.partial-"
    for abandoned in target.parent.glob(f"{glob.escape(prefix)}*"):  # by a run that was killed
        shutil.rmtree(abandoned, ignore_errors=True)
    with naming(path), tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent) as folder:
        partial = Path(folder, target.name)
        partial.touch()
        mode = (target if target.exists() else partial).stat().st_mode
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        with contextlib.suppress(PermissionError):  # some file systems have no modes
            partial.chmod(mode)
        partial.replace(target)


@contextlib.contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make an `OSError` name the file that the user asked for, and not a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_text(path: str | os.PathLike[str], text: str, kind: str = "report") -> None:
    """Write UTF-8 text through `replacing`."""
    with replacing(path, kind) as file:
        file.write_text(text, encoding="utf-8", newline="")


def remove(path: Path) -> None:
    """Remove a temporary file or folder, if it is there and the system allows it."""
    with contextlib.suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
