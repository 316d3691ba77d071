"""--format and --report, and the check of every file that a command is to write."""

import argparse
import logging
import shlex
import sys
from pathlib import Path
from typing import Any

from .. import report
from ..corpus.storage.local_paths import without_folders
from ..corpus.storage.outputs import check_output, write_text
from ..report import FORMATS, TABLE_FORMATS

__all__ = ["FORMATS", "TABLE_FORMATS", "add_output_arguments", "add_quiet_argument", "check_outputs", "emit"]


def writable_path(text: str) -> Path:
    """The argument type of a file to write, which `check_outputs` checks."""
    return Path(text).expanduser()


def check_outputs(args: argparse.Namespace) -> None:
    """Refuse, before the work starts, an output that cannot be written or would destroy another file."""
    kinds = {"report": "report", "matrix": "matrix", "log": "log"}
    kinds["output"] = "corpus" if args.command == "prepare" else "fit"
    flags: dict[Path, str] = {}
    for flag, kind in kinds.items():
        if path := getattr(args, flag, None):
            target = check_output(path, kind).resolve()
            if (other := flags.setdefault(target, flag)) != flag:
                raise ValueError(f"--{other} and --{flag} both name {path}; give each a file of its own")


def add_output_arguments(parser: argparse.ArgumentParser, formats: tuple[str, ...] = FORMATS) -> Any:
    """Add --format, --report and --quiet, and return their group."""
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=formats, default="text", help="what to print (default: text)")
    group.add_argument(
        "--report", type=writable_path, metavar="FILE.html", help="also write a self-contained page to share"
    )
    add_quiet_argument(group)
    return group


def add_quiet_argument(group: "argparse._ActionsContainer") -> None:
    group.add_argument("--quiet", "-q", action="store_true", help="show no progress; warnings still appear")


def emit(result: Any, args: argparse.Namespace, posterior: Any = None) -> None:
    """Write the report if one was asked for, then print the result. `posterior` adds fit diagnostics to the report."""
    logger = logging.getLogger("differentia")
    for notice in result.notices:
        logger.warning("%s", notice)
    if args.report:
        command = shlex.join(without_folders(shlex.split(args.command_line)))
        write_text(args.report, report.html_page(result, posterior, command), "report")
        logger.info("Wrote %s", args.report)
    if getattr(args, "matrix", None):
        result.save_matrix(args.matrix)
        logger.info("Wrote %s", args.matrix)
    report.print_result(result, args.format)
    sys.stdout.flush()
