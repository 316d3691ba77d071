"""differentia prepare: read a source once, and save it for reuse."""

import argparse
import logging
from collections import Counter
from pathlib import Path

from ..output import add_quiet_argument, writable_path
from ..sources import add_source_arguments, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument(
        "--output",
        "-o",
        required=True,
        type=writable_path,
        metavar="FILE",
        help="the file to write: a SOURCE for later",
    )
    add_quiet_argument(parser)


def run(args: argparse.Namespace) -> None:
    from ...corpus import prepare

    log = logging.getLogger("differentia")
    corpus = prepare(args.sources, args.output, **reading_options(args))
    for notice in corpus.notices:
        log.warning("%s", notice)
    if corpus.skipped:
        reason = Counter(item.reason for item in corpus.skipped).most_common(1)[0][0]
        log.warning(
            "Skipped %s (most often: %s); `differentia inspect %s` lists them", len(corpus.skipped), reason, args.output
        )
    log.info(
        "Wrote %s: %s documents in %s groups, %s words, %.1f MB",
        args.output,
        *(f"{len(part):,}" for part in (corpus.documents, corpus.groups, corpus.vocabulary)),
        Path(args.output).stat().st_size / 1e6,
    )
