"""--format and --report, for every command that prints a result."""

import argparse
import logging
import os
import sys
from pathlib import Path
from typing import Any

FORMATS = ("text", "json", "markdown", "csv")


def writable_path(text: str) -> Path:
    """An argument type for a file to write, so that a bad path is refused before the work and not after it."""
    path = Path(text).expanduser()
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a folder; give a file name")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path


def refuse_overwriting_inputs(args: argparse.Namespace) -> None:
    """Stop a slip such as `--log papers.jsonl` from destroying the documents."""
    given = [str(source) for name in ("sources", "documents") for source in _listed(getattr(args, name, None))]
    for flag in ("output", "report", "log"):
        target = getattr(args, flag, None)
        if not (target and os.path.isfile(target)):  # noqa: PTH113  (unlike Path's, it takes any string)
            continue
        for source in [*given, *(source.partition("=")[2] for source in given)]:
            if os.path.isfile(source) and Path(target).samefile(source):  # noqa: PTH113
                raise ValueError(f"--{flag} {target} would overwrite a source; choose another name")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def add_output_arguments(parser: argparse.ArgumentParser, formats: tuple[str, ...] = FORMATS) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=formats, default="text", help="what to print (default: text)")
    group.add_argument(
        "--report", type=writable_path, metavar="FILE.html", help="also write a self-contained page to share"
    )
    add_quiet_argument(group)


def add_quiet_argument(group: "argparse._ActionsContainer") -> None:
    group.add_argument("--quiet", "-q", action="store_true", help="show no progress; warnings still appear")


def emit(result: Any, args: argparse.Namespace, posterior: Any = None) -> None:
    """Write the report if one was asked for, then print the result. `posterior` adds fit diagnostics to the report."""
    from .. import report
    from ..corpus.storage.outputs import write_text

    logger = logging.getLogger("differentia")
    for notice in result.notices:
        logger.warning("%s", notice)
    if args.report:
        page = report.html_page(result, posterior, command=getattr(args, "command_line", None))
        write_text(args.report, page)
        logger.info("Wrote %s", args.report)
    report.print_result(result, args.format)
    sys.stdout.flush()
