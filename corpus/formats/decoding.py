"""Bytes to text. charset-normalizer chooses one encoding for each file, and ftfy repairs garbled accents."""

import gzip
import io
import itertools
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer
from charset_normalizer.utils import any_specified_encoding, identify_sig_or_bom

from ..errors import InputError
from . import limits

HEAD_BYTES = 1 << 16
_BLOCK_CHARACTERS = 1 << 17
_ADVICE = "name its encoding with --encoding, such as cp1251 or gbk"


def decode(data: bytes, name: object, encoding: str | None = None, notices: list[str] | None = None) -> str:
    """Return the text of the file `name`, with "\\n" line ends and no byte order mark."""
    return "".join(_blocks(io.BytesIO(data), name, encoding, [] if notices is None else notices, len(data)))


def read_text(path: Path, encoding: str | None, notices: list[str]) -> str:
    """Return a whole file's text."""
    limits.check_size(path)
    with _opened(path) as file:
        return "".join(_blocks(file, path, encoding, notices, min(limits.most_unpacked(path), limits.MAX_FILE_BYTES)))


def read_lines(path: Path, encoding: str | None, notices: list[str]) -> Iterator[str]:
    """Yield the lines of a file of any size, each with its "\\n"."""
    with _opened(path) as file:
        blocks = _blocks(file, path, encoding, notices, limits.most_unpacked(path))
        yield from itertools.chain.from_iterable(map(io.StringIO, blocks))


def read_head(path: Path) -> bytes:
    with _opened(path) as file:
        return file.read(HEAD_BYTES)


def head_text(head: bytes, path: Path, named: str | None) -> str:
    """Decode the start of a file well enough to tell its format."""
    encoding = _encoding_of(head, named) if named or b"\0" in head else None
    with _as_text(io.BytesIO(head), path, encoding, "replace") as text:
        return text.read().lstrip("\ufeff")


def _encoding_of(sample: bytes, named: str | None, declared: str | None = None) -> str | None:
    """Return the encoding of a byte order mark, else the named one, else the usual one that fits, if any does."""
    if stated := identify_sig_or_bom(sample)[0] or named:
        return stated
    usual = ["utf_8", "cp1252" if declared in (None, "latin_1", "utf_8", "utf_16", "ascii") else str(declared)]
    usual += ["utf_16_le", "utf_16_be"] if sample.count(b"\0") > 1 + len(sample) // 1000 else []
    matches = charset_normalizer.from_bytes(sample, cp_isolation=usual, threshold=math.inf, preemptive_behaviour=False)
    # Valid UTF-8 is UTF-8 however odd its characters are. Any other encoding must give plausible text.
    fitting = [match for match in matches if match.chaos < 0.5 or "utf_8" in match.could_be_from_charset]
    best = min(fitting, key=lambda match: "utf_8" not in match.could_be_from_charset or len(usual) > 2, default=None)
    return None if best is None else best.encoding


def _sample(file: IO[bytes], most_bytes: int) -> bytes:
    """Return the first block that says something about the encoding: the first accent may come late in a file."""
    while (block := file.read(HEAD_BYTES)) and file.tell() <= most_bytes:
        if file.tell() <= HEAD_BYTES and b"\0" in block:
            return block
        if not block.isascii():
            rest = file.readline(HEAD_BYTES)  # so that the sample does not end inside a character
            return block + rest if len(rest) < HEAD_BYTES else (block + rest).rstrip(bytes(range(128, 256)))
    return b""


def _blocks(file: IO[bytes], name: object, named: str | None, notices: list[str], most_bytes: int) -> Iterator[str]:
    """Yield a file's text in blocks of whole lines."""
    opening = file.read(2000)
    declared = any_specified_encoding(opening) if opening.lstrip().startswith(b"<") else None  # XML and HTML
    file.seek(0)
    sample = _sample(file, most_bytes)
    encoding = _encoding_of(sample, named, declared) if sample else named
    is_guessed, line = encoding == "cp1252" != named, 1
    file.seek(0)
    with _as_text(file, name, encoding, "surrogateescape") as text:
        while block := text.read(_BLOCK_CHARACTERS):
            block += text.readline(min(most_bytes, limits.MAX_FILE_BYTES))
            if file.tell() > most_bytes:
                raise InputError(f"{name}: unpacks to more than the limit of {limits.megabytes(most_bytes)}")
            if len(block) > limits.MAX_FILE_BYTES:
                raise InputError(f"{name}: a line is above the size limit of {limits.megabytes(limits.MAX_FILE_BYTES)}")
            _check_decoded(block, name, line, encoding or "utf_8")
            if is_guessed or _has_mojibake(block):
                block, untouched = _without_mojibake(block, is_guessed)
                if is_guessed and untouched is not None and not any(n.startswith(f"{name}: line") for n in notices):
                    advice = "if accents look wrong, use --encoding"
                    notices.append(f"{name}: line {line + untouched} is not valid UTF-8, read as cp1252; {advice}")
            yield block.lstrip("\ufeff")
            line += block.count("\n")


def _check_decoded(block: str, name: object, line: int, encoding: str) -> None:
    """Refuse binary data, and bytes that could not be decoded, which have become lone surrogates."""
    if block.count("\0", 0, HEAD_BYTES) > max(1, min(len(block), HEAD_BYTES) / 1000):  # databases export the odd one
        raise InputError(f"{name}: binary data, not text")
    try:
        block.encode()
    except UnicodeEncodeError as error:
        line += block.count("\n", 0, error.start)
        problem = f"line {line} has the byte {ord(block[error.start]) & 0xFF:#x}, which is not valid {encoding}"
        raise InputError(f"{name}: {problem}; correct that line, or {_ADVICE}") from None


def _has_mojibake(text: str) -> bool:
    return "â€" in text or ("Ã" in text and re.search("Ã[\xa1-\xbf]", text) is not None)


def _without_mojibake(block: str, every_line: bool) -> tuple[str, int | None]:
    """Repair UTF-8 that was taken for cp1252, as in "cafÃ©". Also return the first accented line that was right."""
    import ftfy

    lines = block.split("\n")
    fixed = [
        ftfy.fix_encoding(line) if (every_line and not line.isascii()) or _has_mojibake(line) else line
        for line in lines
    ]
    untouched = (index for index, line in enumerate(lines) if not line.isascii() and line == fixed[index])
    return "\n".join(fixed), next(untouched, None)


@contextmanager
def _as_text(file: IO[bytes], name: object, encoding: str | None, errors: str) -> Iterator[IO[str]]:
    try:
        with io.TextIOWrapper(file, encoding or "utf_8", errors) as text:
            yield text
    except LookupError:
        raise InputError(f"{name}: unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        raise InputError(f"{name}: not valid {encoding} ({error}); {_ADVICE}") from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: a damaged or truncated gzip file ({error})") from None
