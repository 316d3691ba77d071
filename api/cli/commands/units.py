"""`differentia units`: the facts that related documents share."""

import argparse
from pathlib import Path

from ..arguments import positive_integer, seed_integer
from ..output import add_output_arguments, emit

_PASSED_ON = ("closest", "language", "preset", "topics", "seed")
_READING = ("stop_words", "extra_stop_words", "encoding", "text_field", "sheet")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "documents", nargs="+", type=Path, metavar="DOCUMENT", help="two or more files, or a folder or table of them"
    )
    parser.add_argument(
        "--summary",
        action="append",
        default=[],
        type=Path,
        dest="summaries",
        metavar="FILE",
        help="score this summary by the weight of the units that it covers; may be repeated",
    )
    parser.add_argument(
        "--closest", action="store_true", help="keep only the two most similar documents that are not near copies"
    )
    text = parser.add_argument_group("text")
    text.add_argument("--language", default="en", metavar="NAME", help="german, es, ... (default: en)")
    text.add_argument("--stop-words", metavar="FILE", help="function words in place of the language's, or 'none'")
    text.add_argument("--extra-stop-words", metavar="FILE", help="function words beside the language's")
    text.add_argument("--encoding", metavar="NAME", help="that of text files (default: UTF-8, else cp1252)")
    text.add_argument(
        "--text-field", metavar="FIELD", help="a table's field with the text (default: text, else abstract)"
    )
    text.add_argument("--sheet", metavar="NAME", help="the worksheet of an xlsx file")
    paper = parser.add_argument_group("as published")
    paper.add_argument("--preset", choices=["paper"], help="LDA on sentences, as in Hennig et al.; needs --topics")
    paper.add_argument("--topics", type=positive_integer, metavar="T", help="the paper's number of topics")
    paper.add_argument(
        "--seed",
        type=seed_integer,
        default=0,
        metavar="N",
        help="for the paper's sampler; the default method needs none",
    )
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..._units.find import find_units

    options = {name: value for name in (*_PASSED_ON, *_READING) if (value := getattr(args, name)) is not None}
    emit(find_units(args.documents, summaries=args.summaries, **options), args)
