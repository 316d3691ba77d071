"""What a command prints and writes: its flags, the check of its files, and its result."""

import argparse
import logging
import shlex
import sys
from pathlib import Path
from typing import Any

from .. import report
from ..corpus.storage.local_paths import without_folders
from ..corpus.storage.outputs import check_output, write_text
from .flags import choice, switch, written

SKIPPED_SHOWN = 10

QUIET = {"--quiet -q": switch("show no progress; warnings still appear")}
FORMAT = {"--format": choice(report.FORMATS, "what to print (default: text)", default="text")}
OUTPUT = FORMAT | {"--report": written("FILE.html", "also write a self-contained page to share")} | QUIET
TABLE_OUTPUT = OUTPUT | {
    "--format": FORMAT["--format"] | {"choices": report.TABLE_FORMATS},
    "--matrix": written("FILE", "write the evidence matrix, a paper a row: .xlsx or .csv"),
}

logger = logging.getLogger("differentia")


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


def emit(result: Any, args: argparse.Namespace) -> None:
    """Write the report and the matrix if they were asked for, then print the result."""
    for notice in result.notices:
        logger.warning("%s", notice)
    if args.report:
        command, fit = shlex.join(without_folders(shlex.split(args.command_line))), getattr(result, "fit", None)
        write_text(args.report, report.html_page(result, fit and fit.posterior, command))
        logger.info("Wrote %s", args.report)
    if getattr(args, "matrix", None):
        result.save_matrix(args.matrix)
        logger.info("Wrote %s", args.matrix)
    report.print_result(result, args.format)
    sys.stdout.flush()  # before whatever the command logs next


def log_reading(corpus: Any) -> None:
    """Tell what reading noticed and skipped, in a command that prints no result."""
    for notice in corpus.notices:
        logger.warning("%s", notice)
    for item in corpus.skipped[:SKIPPED_SHOWN]:
        logger.warning("Skipped %s: %s", item.source, item.reason)
    if (more := len(corpus.skipped) - SKIPPED_SHOWN) > 0:
        logger.warning("Skipped %d more, which `differentia inspect` lists.", more)
