"""A file's text, whole or in blocks, gzipped or not."""

import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer
from charset_normalizer.utils import any_specified_encoding, identify_sig_or_bom

from ..errors import InputError
from . import limits

HEAD_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 22
_WIDE = ("utf_16", "utf_32", "utf_16_le", "utf_16_be")


def encoding_of(data: bytes, named: str | None = None, is_markup: bool = False) -> str | None:
    """That of a byte order mark, else the one named, else the first of the usual ones that gives plausible text."""
    if stated := identify_sig_or_bom(data)[0] or named:
        return stated
    declared = any_specified_encoding(data) if is_markup else None
    usual = ["utf_8", *(_WIDE if b"\0" in data else ()), *([declared] if declared not in (None, "latin_1") else ())]
    usual = [*map(str, usual), "cp1252"]
    fitting = charset_normalizer.from_bytes(data, threshold=0.5, cp_isolation=usual, preemptive_behaviour=False)
    return next((name for name in usual for match in fitting if name in match.could_be_from_charset), None)


def decode(
    data: bytes, name: object, encoding: str | None = None, notices: list[str] | None = None, is_markup: bool = False
) -> str:
    """The text of the file `name`, with "\\n" line ends and no byte order mark. A guess is added to `notices`."""
    found = encoding_of(data, encoding, is_markup)
    with _decoding(name, found):
        text = data.decode(found or "utf_8").lstrip("\ufeff")
    if text.count("\0", 0, HEAD_BYTES) > max(1, min(len(text), HEAD_BYTES) / 1000):  # databases export the odd one
        raise InputError(f"{name}: binary data, not text")
    if found == "cp1252" != encoding and notices is not None:
        notices.append(f"{name}: not valid UTF-8, read as cp1252; if accents look wrong, use --encoding")
    return _plain_line_ends(text)


def read_head(path: Path) -> bytes:
    with _opened(path) as file:
        return file.read(HEAD_BYTES)


def head_text(head: bytes, path: Path, encoding: str | None = None) -> str:
    """The start of a file, well enough to tell its kind."""
    with _decoding(path, found := encoding_of(head, encoding)):
        return _plain_line_ends(head.decode(found or "utf_8", "replace").lstrip("\ufeff"))


def read_text(path: Path, encoding: str | None, notices: list[str], is_markup: bool = False) -> str:
    """A whole file's text."""
    limits.check_size(path)
    with _opened(path) as file:
        data = file.read(limits.most_unpacked(path, limits.MAX_FILE_BYTES) + 1)
    limits.check_unpacked(path, len(data), limits.MAX_FILE_BYTES)
    return decode(data, path, encoding, notices, is_markup)


def read_lines(path: Path, encoding: str | None, notices: list[str]) -> Iterator[str]:
    """The lines of a file of any size, each with its "\\n"."""
    return itertools.chain.from_iterable(io.StringIO(block) for block in _blocks(path, encoding, notices))


def _blocks(path: Path, encoding: str | None, notices: list[str]) -> Iterator[str]:
    """A file's first accent may come late, so each block of a byte-wide encoding is judged by itself."""
    found = encoding_of(read_head(path), encoding)
    is_settled = encoding is not None or found in _WIDE
    with _opened(path) as file, _decoding(path, found):
        stream: IO[Any] = io.TextIOWrapper(file, found) if is_settled else file
        total, remarks = 0, list[str]()
        try:
            while block := stream.read(_BLOCK_BYTES):
                block += stream.readline(limits.most_unpacked(path, limits.MAX_FILE_BYTES))
                total += len(block)
                limits.check_unpacked(path, total, None)
                if len(block) > limits.MAX_FILE_BYTES:
                    limit = limits.megabytes(limits.MAX_FILE_BYTES)
                    raise InputError(f"{path}: a line is above the size limit of {limit}")
                yield block.lstrip("\ufeff") if is_settled else decode(block, path, None, remarks)
        finally:
            notices += remarks[:1]
            stream.close()


def _plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def _decoding(name: object, encoding: str | None) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise InputError(f"{name}: unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        cause = f"not valid {encoding} ({error})" if encoding else "binary data, or text not in UTF-8, UTF-16 or cp1252"
        raise InputError(f"{name}: {cause}; name its encoding with --encoding, such as cp1251 or gbk") from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: a damaged or truncated gzip file ({error})") from None
