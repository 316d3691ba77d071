"""A LaTeX document's source, without comments and with the files that it includes."""

import re
from collections.abc import Iterable
from pathlib import Path

from ...errors import InputError
from .. import limits
from ..decoding import decode

_COMMENT = re.compile(r"(\\url\{[^{}\n]{0,500}\}|\\href\{[^{}\n]{0,500}\}|\\.)|%[^\n]*(?:\n[ \t]*+(?!\n))?")
_INCLUDE = re.compile(r"\\(?:input|include|subfile)\s*\{([^{}\n]{1,300})\}|\\input +([\w./-]{1,300})")


def whole_source(text: str, path: Path, notices: list[str], included: set[Path]) -> str:
    """Expand `\\input` once for each file in or below the document's folder, and add those files to `included`."""
    folder = path.parent.resolve()

    def include(command: re.Match[str]) -> str:
        name = (command[1] or command[2]).strip()
        candidates = ((folder / f"{name}{suffix}").resolve() for suffix in (".tex", ""))
        part = next((part for part in candidates if part.is_relative_to(folder) and part.is_file()), None)
        if part is None:
            notices.append(f"{path}: the included file {name!r} is not in its folder, and was left out")
        if part is None or part in included or part == path.resolve():
            return ""
        included.add(part)
        if len(included) > limits.MAX_INCLUDED_FILES:
            raise InputError(f"{path}: includes more than the limit of {limits.MAX_INCLUDED_FILES:,} files")
        limits.check_size(part)
        return expand(decode(part.read_bytes(), part, None, notices))

    def expand(source: str) -> str:
        return _INCLUDE.sub(include, _COMMENT.sub(lambda found: found[1] or "", source))

    return expand(text)


def included_parts(paths: Iterable[Path]) -> dict[Path, Path]:
    """Map each of `paths` that another one includes to the document that includes it."""
    sources = [path for path in paths if path.suffix.lower() == ".tex"]
    owners: dict[Path, Path] = {}
    for path in sources if len(sources) > 1 else ():
        included: set[Path] = set()
        try:
            if path.is_file() and path.stat().st_size < 10 * limits.MEGABYTE and path.resolve() not in owners:
                whole_source(decode(path.read_bytes(), path), path, [], included)
        except (OSError, ValueError, RuntimeError):
            continue  # reading it will report why
        owners.update(dict.fromkeys(included, path))
    return {path: owners[path.resolve()] for path in sources if owners and path.is_file() and path.resolve() in owners}
