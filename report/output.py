"""One entry to every text format."""

import json
import shutil
import sys

from .escaping import json_text
from .markdown import as_markdown
from .outlines import Result, outline
from .tables import as_csv

FORMATS = ("text", "json", "markdown", "csv")


def render(result: Result, format: str = "text") -> str:
    """A result in one of `FORMATS`, without colour; or a comparison's table as "latex"."""
    if format == "text":
        from .terminal import as_text, outline_lines

        return as_text(outline_lines(outline(result)))
    if format == "json":
        return _json(result, ascii_only=False)
    if format == "markdown":
        return as_markdown(outline(result))
    if format == "csv":
        return as_csv(outline(result))
    if format == "latex":
        from .latex import as_latex

        return as_latex(outline(result))
    raise ValueError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}, or latex for a comparison's table")


def print_result(result: Result, format: str = "text") -> None:
    """Print a result to standard output. Text is wrapped and coloured only on a terminal."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    unicode = encoding.lower().startswith("utf")
    if format == "text" and unicode and sys.stdout.isatty():
        from .terminal import MAX_WIDTH, outline_lines, show

        show(outline_lines(outline(result), min(shutil.get_terminal_size().columns, MAX_WIDTH)), sys.stdout)
    else:
        text = _json(result, ascii_only=not unicode) if format == "json" else render(result, format)
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def _json(result: Result, ascii_only: bool) -> str:
    return json_text(json.dumps(result.to_dict(), indent=2, ensure_ascii=ascii_only, allow_nan=False)) + "\n"
