"""The files below a folder."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

_CLUTTER = frozenset(["__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r", "$recycle.bin"])
# Alone or opening a date, but not in "2004.12345" or "P18-2027", which number papers.
_YEAR = re.compile(r"(?<!\d)(?<!\b[A-Z]\d\d-)((?:1[5-9]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d|\.\d{4})")


def is_clutter(name: str) -> bool:
    """Whether a file is one that systems and editors leave beside the user's files."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def children(folder: Path) -> list[Path]:
    """List a folder by name, without clutter and links that lead back up."""
    real = Path(os.path.realpath(folder))
    return [
        path
        for path in sorted(folder.iterdir(), key=lambda path: path.name)
        if not is_clutter(path.name) and not (path.is_symlink() and real.is_relative_to(os.path.realpath(path)))
    ]


def walk(folder: Path) -> Iterator[Path]:
    """Yield every file below a folder, and any folder that cannot be listed. Each folder is entered once."""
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
    """Return a file's name without its extensions."""
    return path.name if path.is_dir() else (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem


def distinct_tails(paths: Iterable[Path]) -> dict[Path, str]:
    """Return each file's name, with as many of its folders as it takes to tell it from the others."""
    pending = {path: Path(os.path.abspath(path)).parts[1:] for path in paths}  # noqa: PTH100 (links stay)
    tails: dict[Path, str] = {}
    for depth in range(1, max(map(len, pending.values()), default=0) + 1):
        counts = Counter(parts[-depth:] for parts in set(pending.values()))
        tails |= {path: "/".join(parts[-depth:]) for path, parts in pending.items()}
        pending = {path: parts for path, parts in pending.items() if counts[parts[-depth:]] > 1}
    return tails


def year_in_name(path: Path) -> str:
    """Return the first year in a file's name, or else in that of its folder."""
    found = _YEAR.search(path.name) or _YEAR.search(path.parent.name)
    return found[1] if found else ""
