"""`differentia compare`."""

import argparse

from ..arguments import (
    add_comparison_outputs,
    add_model_arguments,
    add_summary_arguments,
    fitting_options,
    summary_options,
)
from ..output import emit
from ..sources import add_source_arguments, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE... [--words N | --sentences N] [--report FILE.html] [more options]"
    parser.epilog = "SOURCE may also be a file saved by `differentia fit`, which is compared without fitting again."
    add_source_arguments(parser)
    found = parser.add_argument_group("groups found in the text")
    found.add_argument(
        "--find-groups",
        type=lambda text: int(text) if text.isdecimal() else text,
        metavar="N",
        help="find N groups; auto (the default without groups); or missing, to give one to documents that lack it",
    )
    found.add_argument("--clusters", metavar="FILE.py:NAME", help="your copy of the story that finds them")
    add_summary_arguments(parser)
    add_comparison_outputs(parser)
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..._compare import compare

    options = reading_options(args) | fitting_options(args) | summary_options(args)
    comparison = compare(
        args.sources, progress=not args.quiet, find_groups=args.find_groups, clusters=args.clusters, **options
    )
    emit(comparison, args, comparison.fit.posterior if comparison.fit else None)
