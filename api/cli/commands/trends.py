"""`differentia trends`."""

import argparse

from ..arguments import add_adjust_argument, add_cluster_argument, design_options, positive_integer, seed_integer
from ..output import add_output_arguments, emit
from ..sources import add_source_arguments, reading_options

_OWN = ("by", "period", "order", "top_words", "sentences", "subjects", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE... [--by FIELD] [--report FILE.html] [more options]"
    parser.epilog = "SOURCE needs no groups. Here the flags that form groups only choose documents."
    group = parser.add_argument_group("trends")
    group.add_argument("--by", metavar="FIELD", help="a field of numbers or dates, or 'group' (default: year)")
    group.add_argument("--period", metavar="P", help="year, quarter, month, week or day; for numbers, a width")
    group.add_argument("--order", metavar="LIST", help="the field's values, first to last: draft,review,final")
    group.add_argument(
        "--terms", action="append", metavar="LIST", help="also show these, changing or not: 'BERT,beam search'"
    )
    add_cluster_argument(group)
    add_adjust_argument(group)
    group.add_argument("--top-words", type=positive_integer, metavar="N", help="in each direction (default: 15)")
    group.add_argument("--sentences", type=seed_integer, metavar="N", help="to cite for each (default: 2)")
    group.add_argument("--subjects", type=seed_integer, metavar="K", help="topics to fit, or 0 (default: by size)")
    group.add_argument("--seed", type=seed_integer, metavar="N", help="of the subjects' fit (default: 0)")
    add_output_arguments(parser)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..._trends import trends

    options = {name: value for name in _OWN if (value := getattr(args, name)) is not None}
    options["terms"] = [term for given in args.terms or () for term in given.split(",") if term.strip()]
    options |= design_options(args)
    emit(trends(args.sources, progress=not args.quiet, **options, **reading_options(args)), args)
