"""differentia prepare: read a source once, and save it for reuse."""

import argparse

from ..flags import written
from ..output import QUIET, log_reading, logger
from ..sources import READING, reading_options

USAGE = "SOURCE... --output FILE [more options]"
FLAGS = READING | {"output": {"--output -o": written("FILE", "a SOURCE for later commands", required=True)} | QUIET}


def run(args: argparse.Namespace) -> None:
    from ...corpus import prepare

    corpus = prepare(args.sources, args.output, **reading_options(args))
    log_reading(corpus)
    sizes = f"{len(corpus.documents):,} documents in {len(corpus.groups):,} groups, {len(corpus.vocabulary):,} words"
    logger.info("Wrote %s: %s, %.1f MB", args.output, sizes, args.output.stat().st_size / 1e6)
