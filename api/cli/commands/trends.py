"""`differentia trends`."""

import argparse

from ..arguments import TESTS, design_options
from ..flags import given, number, repeated, value
from ..output import OUTPUT, emit
from ..sources import READING, reading_options

USAGE = "SOURCE... [--by FIELD] [--report FILE.html] [more options]"
EPILOG = "SOURCE needs no groups. Here the flags that form groups only choose documents."
TRENDS = {
    "--by": value("FIELD", "a field of numbers or dates, or 'group' (default: year)"),
    "--period": value("P", "year, quarter, month, week or day; for numbers, a width"),
    "--order": value("LIST", "the field's values, first to last: draft,review,final"),
    "--terms": repeated("LIST", "also show these, changing or not: 'BERT,beam search'"),
    "--top-words": number("in each direction (default: 15)"),
    "--sentences": number("to cite for each (default: 2)", least=0),
    "--subjects": number("topics to fit, or 0 (default: by size)", least=0),
    "--seed": number("of the subjects' fit (default: 0)", least=0),
}
FLAGS = {"trends": TRENDS | TESTS | {"--adjust": repeated("FIELD", "hold a field equal")}, "output": OUTPUT} | READING


def run(args: argparse.Namespace) -> None:
    from ..._trends import trends

    options = given(args, TRENDS) | design_options(args) | reading_options(args)
    options["terms"] = [term for listed in args.terms or () for term in listed.split(",") if term.strip()]
    emit(trends(args.sources, progress=not args.quiet, **options), args)
