"""The list of output formats, and the functions that render or print a result in one."""

import json
import shutil
import sys
from collections.abc import Callable
from typing import Any

from ..results.posterior import Posterior
from . import wording
from .escaping import json_text
from .fits import fit_outline
from .latex import as_latex
from .markdown import as_markdown
from .outlines import Result, outline
from .tables import as_csv
from .terminal import MAX_WIDTH, as_text, show


def _as_json(result: Result, ascii_only: bool = False) -> str:
    return json_text(json.dumps(result.to_dict(), indent=2, ensure_ascii=ascii_only, allow_nan=False)) + "\n"


_WRITERS: dict[str, Callable[[Result], str]] = {
    "text": lambda result: as_text(outline(result)),
    "json": _as_json,
    "markdown": lambda result: as_markdown(outline(result)),
    "csv": lambda result: as_csv(outline(result)),
    "latex": lambda result: as_latex(outline(result)),
}
TABLE_FORMATS = tuple(_WRITERS)  # of a comparison
FORMATS = tuple(name for name in _WRITERS if name != "latex")  # of every result


def render(result: Result, format: str = "text") -> str:
    """Return a result in one of `FORMATS`, without colour, or a comparison in one of `TABLE_FORMATS`."""
    if format not in _WRITERS:
        raise ValueError(f"unknown format {format!r}: choose from {', '.join(_WRITERS)}")
    return _WRITERS[format](result)


def fit_text(posterior: Posterior, **labels: Any) -> str:
    """Return a fit as plain text. The `labels` are those of `fit_outline`."""
    return as_text(fit_outline(posterior, **labels))


def print_result(result: Result, format: str = "text") -> None:
    """Print a result to standard output. Text is wrapped and coloured only on a terminal."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    unicode = encoding.lower().startswith("utf")
    if format == "text" and unicode and sys.stdout.isatty():
        show(outline(result), sys.stdout, min(shutil.get_terminal_size().columns, MAX_WIDTH))
    else:
        text = _as_json(result, ascii_only=not unicode) if format == "json" else render(result, format)
        if not unicode:
            text = text.translate(str.maketrans({wording.MORE: "^", wording.LESS: "v"}))
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
