"""`differentia compare`."""

import argparse

from ..arguments import MODEL, SUMMARIES, TESTS, TRAINING, design_options, fitting_options
from ..flags import given, value
from ..output import TABLE_OUTPUT, emit
from ..sources import READING, reading_options

USAGE = "SOURCE... [--words N | --sentences N] [--report FILE.html] [more options]"
EPILOG = "SOURCE may also be a file saved by `differentia fit`, which is compared without fitting again."
FOUND = {
    "--find-groups": value(
        "N",
        "find N groups; auto (the default without groups); or missing, to give one to documents that lack it",
        lambda text: int(text) if text.isdecimal() else text,
    ),
    "--clusters": value("FILE.py:NAME", "your copy of the story that finds them"),
}
FLAGS = READING | {"groups found in the text": FOUND, "summaries": SUMMARIES, "tests": TESTS, "output": TABLE_OUTPUT}
FLAGS |= {"model": MODEL, "training": TRAINING}


def run(args: argparse.Namespace) -> None:
    from ..._compare import compare

    options = reading_options(args) | fitting_options(args) | design_options(args) | given(args, FOUND | SUMMARIES)
    emit(compare(args.sources, progress=not args.quiet, **options), args)
