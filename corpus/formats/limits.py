"""Limits on input. They lie far above real files, and turn a hostile or mistaken file into a quick refusal."""

import zipfile
from pathlib import Path

from ..errors import InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE  # a file that is read whole
MAX_UNPACKED_BYTES = 1000 * MEGABYTE  # the XML inside a docx or xlsx
MAX_PACKING_RATIO = 200  # real XML packs up to about 50 to 1, a run of one byte 1,000 to 1
FREE_UNPACKED_BYTES = 100 * MEGABYTE  # a gzip file may unpack to this much at any ratio
MAX_ARCHIVE_MEMBERS = 20_000
MAX_PAGES = 5_000
MAX_NESTING = 250  # XML and HTML elements, JSON values, LaTeX braces
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
MAX_INCLUDED_FILES = 1_000  # LaTeX's \input
MAX_WORKER_BYTES = 8_000 * MEGABYTE
BASE_SECONDS = 60
SECONDS_PER_MEGABYTE = 10


def check_size(path: Path) -> None:
    """Refuse a file that is too large to be read whole."""
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path}: {megabytes(size)} is above the size limit of {megabytes(MAX_FILE_BYTES)}")


def check_archive(path: Path) -> None:
    """Refuse a docx or xlsx that is damaged or unpacks to too much. Nothing is unpacked.

    The declared sizes can be trusted, because `zipfile` never returns more than a member declares.
    """
    check_size(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{path}: damaged, encrypted or not an Office file ({error})") from None
    if len(members) > MAX_ARCHIVE_MEMBERS:
        raise InputError(f"{path}: holds {len(members):,} files, above the limit of {MAX_ARCHIVE_MEMBERS:,}")
    unpacked = sum(member.file_size for member in members)
    problem = f"{path}: unpacks to {megabytes(unpacked)}, above the limit of"
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(f"{problem} {megabytes(MAX_UNPACKED_BYTES)}")
    dense = sum(member.file_size for member in members if member.file_size > MAX_PACKING_RATIO * member.compress_size)
    if dense > 20 * MEGABYTE:
        raise InputError(f"{problem} {MAX_PACKING_RATIO} times its packed size")


def most_unpacked(path: Path) -> int:
    """Return how many bytes a gzip file may give."""
    return max(FREE_UNPACKED_BYTES, MAX_PACKING_RATIO * path.stat().st_size)


def seconds_for(path: Path) -> float:
    """Return how long reading one file may take."""
    try:
        return BASE_SECONDS + SECONDS_PER_MEGABYTE * min(path.stat().st_size, MAX_FILE_BYTES) / MEGABYTE
    except OSError:
        return BASE_SECONDS


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"
