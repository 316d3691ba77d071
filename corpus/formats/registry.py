"""Each kind of file's reader. Papers and bibliographies are read in processes that they may hang or crash."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

from ..assembly.workers import Failure, map_in_processes, usable_cores
from ..documents import Document, Skipped
from ..errors import InputError
from . import limits
from .decoding import read_text
from .latex.files import included_parts

# Each format's module and function. They are imported in the workers only, and only when needed.
_BINARY_READERS = {"pdf": ("pdf", "read_pdf"), "docx": ("docx", "read_docx")}
TAGGED = ("ris", "medline", "wos", "endnote", "refworks")
_TEXT_READERS = {
    "bibtex": ("bibliography.bibtex", "read_bibtex"),
    **dict.fromkeys(TAGGED, ("bibliography.tagged", "read_tagged")),
    "labelled": ("bibliography.labelled", "read_labelled"),
    "pubmed-text": ("bibliography.labelled", "read_pubmed_text"),
    "xml-records": ("bibliography.xml_records", "read_xml_records"),
    "csl-json": ("bibliography.csl", "read_csl"),
    "xml": ("xml_articles", "read_xml"),
    "html": ("html", "read_html"),
    "latex": ("latex.reader", "read_latex"),
}
_MAX_PROCESSES = 16


def read_files(
    kinds: Mapping[Path, str], encoding: str | None = None, notices: list[str] | None = None
) -> Iterator[tuple[Path, Document | Skipped]]:
    """Yield what each file holds, in order: one item for a paper, one for each record of a bibliography.

    Every file yields at least one item. A record's text is its abstract, and empty if it has none.
    """
    files = list(kinds)
    parts = included_parts(files)
    outcomes = map_in_processes(
        partial(_read_pair, encoding=encoding),
        kinds.items(),
        processes=min(usable_cores(), _MAX_PROCESSES),
        seconds=lambda pair: limits.seconds_for(pair[0]),
        memory=limits.MAX_WORKER_BYTES,
        ahead=16,  # one long file should not leave the other processes idle
    )
    for path, outcome in zip(files, outcomes, strict=True):
        if path in parts:
            yield path, Skipped(str(path), f"read as part of {parts[path].name}")
            continue
        if isinstance(outcome, Failure):
            yield path, Skipped(str(path), f"reading it {outcome.reason}")
            continue
        items, remarks = outcome
        if notices is not None:
            notices.extend(remarks)
        for item in items:
            yield path, item


def _read_pair(pair: tuple[Path, str], encoding: str | None) -> tuple[list[Document | Skipped], list[str]]:
    return read_file(*pair, encoding)


def read_file(path: Path, kind: str, encoding: str | None = None) -> tuple[list[Document | Skipped], list[str]]:
    """The items of one file and the notices about it, read in this process."""
    notices: list[str] = []
    try:
        return list(_read(path, kind, encoding, notices)) or [Skipped(str(path), "holds no records")], notices
    except InputError as error:
        reason = str(error).removeprefix(f"{path}: ")
    except OSError as error:
        reason = f"cannot be read: {error.strerror or error}"
    except MemoryError:
        reason = f"needs more memory than the limit of {limits.MAX_WORKER_BYTES // limits.MEGABYTE:,} MB"
    except RecursionError:
        reason = f"nested deeper than the limit of {limits.MAX_NESTING} levels"
    except ImportError:
        raise  # a broken installation is not the file's fault
    except Exception as error:  # parsers fail on damaged files in ways that they do not document
        reason = f"cannot be parsed ({type(error).__name__}: {error})"
    return [Skipped(str(path), reason)], notices


def _read(path: Path, kind: str, encoding: str | None, notices: list[str]) -> Iterable[Document | Skipped]:
    limits.check_size(path)
    module, function = (_BINARY_READERS | _TEXT_READERS)[kind]
    reader = getattr(import_module(f".{module}", __package__), function)
    if kind in TAGGED:
        reader = partial(reader, kind=kind)
    if kind in _BINARY_READERS:
        return reader(path, notices)
    return reader(read_text(path, encoding, notices, is_markup=kind in ("html", "xml", "xml-records")), path, notices)
