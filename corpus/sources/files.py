"""Finding files, telling their kind, and reading their text in blocks."""

import gzip
import io
import itertools
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from ..formats import limits
from ..formats.decoding import decode, evident_encoding
from ..storage.arrayfile import is_array_file

_CLUTTER = frozenset(["__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin"])
_KINDS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "table"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".txt", ".text", ""], "text"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    ".parquet": "parquet",
}
_CONVERT = {
    **dict.fromkeys([".xls", ".ods", ".numbers"], "save it as xlsx or CSV"),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], "save it as docx, PDF or text"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz"], "unpack it first"),
}
COLLECTIONS = frozenset(["json", "table", "xlsx", "parquet"])
_GZIP = b"\x1f\x8b"
_HEAD_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 22
_FREE_UNPACKED_BYTES = 100 * limits.MEGABYTE
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')


def is_clutter(name: str) -> bool:
    """What systems and editors leave beside the user's files."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def children(folder: Path) -> list[Path]:
    """What a folder holds, by name, without clutter and links that lead back up."""
    real = Path(os.path.realpath(folder))
    return [
        path
        for path in sorted(folder.iterdir(), key=lambda path: path.name)
        if not is_clutter(path.name) and not (path.is_symlink() and real.is_relative_to(os.path.realpath(path)))
    ]


def walk(folder: Path) -> Iterator[Path]:
    """Every file below a folder, and any folder that cannot be listed. Each folder is entered once."""
    seen, pending = set(), [folder]
    while pending:
        path = pending.pop()
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is missing)
            yield path
        elif (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            try:
                pending += reversed(children(path))
            except OSError:
                yield path


def bare_name(path: Path) -> str:
    """A file's name without its extensions."""
    return path.name if path.is_dir() else (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def kind_of(path: Path, encoding: str | None) -> str:
    """ "json", "table", "xlsx", "parquet", "markdown" or "text": by content, else by extension."""
    from ..formats.tables import looks_like_table

    if path.is_dir():
        next(path.iterdir(), None)  # raises what kept it from being listed
    if not path.is_file():
        raise InputError(f"{path}: " + ("not a regular file" if os.path.exists(path) else "a broken link"))  # noqa: PTH110
    suffix = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).suffix.lower()
    with _opened(path) as file:
        head = _read_bytes(file, path, _HEAD_BYTES)
    named = _KINDS.get(suffix)
    if not head:
        raise InputError(f"{path}: empty file")
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith(b"PK\x03\x04") and _is_workbook(path):
        return "xlsx"
    if is_array_file(path):
        raise InputError(f"{path}: a prepared corpus or a saved fit, which must be the only source")
    text = head.decode(_known_encoding(head, encoding, path) or "utf-8", "replace").lstrip("\ufeff")
    if _JSON_OPENING.match(text) and (named or '"text"' in text or '"abstract"' in text):
        return "json"
    if named not in ("table", "markdown") and "\0" not in text and looks_like_table(text):
        return "table"
    if named is None and path.suffix.lower() == ".gz":
        raise InputError(f"{path}: only text, tables and JSON are read gzipped; unpack it first")
    if named is None:
        advice = f"; {_CONVERT[suffix]}" if suffix in _CONVERT else ""
        raise InputError(f"{path}: unknown file type {suffix}{advice}")
    return named


def read_text(path: Path, encoding: str | None, notices: list[str]) -> str:
    """A whole file's text."""
    limits.check_size(path)
    with _opened(path) as file:
        data = _read_bytes(file, path, _most_unpacked(path, limits.MAX_FILE_BYTES) + 1)
    _check_unpacked(path, len(data), limits.MAX_FILE_BYTES)
    return decode(data, path, encoding, notices)


def read_lines(path: Path, encoding: str | None, notices: list[str]) -> Iterator[str]:
    """The lines of a file of any size, each with its "\\n"."""
    return itertools.chain.from_iterable(io.StringIO(block) for block in _blocks(path, encoding, notices))


def _blocks(path: Path, encoding: str | None, notices: list[str]) -> Iterator[str]:
    with _opened(path) as file:
        head = _read_bytes(file, path, _HEAD_BYTES)
        known = _known_encoding(head, encoding, path)
        if known is None and b"\0" in head:
            decode(head, path)  # refuses binary data before a line of it is sought
        file.seek(0)
        stream: IO[Any] = io.TextIOWrapper(file, known) if known else file
        total, remarks = 0, list[str]()
        try:
            while block := stream.read(_BLOCK_BYTES):
                block += stream.readline(_most_unpacked(path, limits.MAX_FILE_BYTES))
                total += len(block)
                _check_unpacked(path, total, None)
                if len(block) > limits.MAX_FILE_BYTES:
                    raise InputError(
                        f"{path}: a line is above the size limit of {_in_megabytes(limits.MAX_FILE_BYTES)}"
                    )
                yield block.lstrip("\ufeff") if known else decode(block, path, None, remarks)
        except UnicodeError as error:
            raise InputError(f"{path}: not valid {known} ({error}); name its encoding with --encoding") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: a damaged or truncated gzip file ({error})") from None
        finally:
            notices += remarks[:1]
            stream.close()


def _known_encoding(head: bytes, encoding: str | None, path: Path) -> str | None:
    known = evident_encoding(head, encoding)
    try:
        b" ".decode(known or "ascii", "replace")
    except (LookupError, UnicodeError):
        raise InputError(f"{path}: unknown encoding {known!r}") from None
    return known


def _opened(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        is_packed = file.read(2) == _GZIP
    return io.BufferedReader(gzip.open(path)) if is_packed else path.open("rb")


def _read_bytes(file: IO[bytes], path: Path, most: int) -> bytes:
    try:
        return file.read(most)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: a damaged or truncated gzip file ({error})") from None


def _most_unpacked(path: Path, ceiling: int | None) -> int:
    most = max(_FREE_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * path.stat().st_size)
    return min(most, ceiling or most)


def _check_unpacked(path: Path, size: int, ceiling: int | None) -> None:
    if size > (most := _most_unpacked(path, ceiling)):
        raise InputError(f"{path}: unpacks to more than the limit of {_in_megabytes(most)} for a file of its size")


def _in_megabytes(size: int) -> str:
    return f"{size / limits.MEGABYTE:,.0f} MB"


def _is_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
