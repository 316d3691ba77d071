"""`differentia units`: what related documents share, and where they differ."""

import argparse
from pathlib import Path

from ..arguments import positive_integer, seed_integer, story_argument
from ..output import add_output_arguments, emit

_PASSED_ON = ("redline", "closest", "language", "model", "preset", "topics", "seed")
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
        help="score this summary by how much it states of the units; may be repeated, and needs only one document",
    )
    parser.add_argument(
        "--redline",
        action=argparse.BooleanOptionalAction,
        help="show each document as a revision of the one before it (default: if they are that much alike)",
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
    story = parser.add_argument_group("story")
    story.add_argument("--model", metavar="FILE.py:NAME", help="your edit of what `differentia story units` prints")
    story.add_argument(
        "--set",
        type=story_argument,
        action="append",
        default=[],
        dest="story_arguments",
        metavar="NAME=VALUE",
        help="an argument of the story, such as link_rate=0.1; may be repeated",
    )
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
    from ..._units.find import find_units, units_story

    options = {name: value for name in (*_PASSED_ON, *_READING) if (value := getattr(args, name)) is not None}
    story = units_story(args.model)
    for name, value in args.story_arguments:
        if name in vars(args) or name == "progress":
            raise ValueError(f"--set is for the story's own arguments, and {name} is not one; see --help")
        options[name] = value
    story.settle(dict(args.story_arguments))
    options |= {"model": story} if args.model else {}
    emit(find_units(args.documents, summaries=args.summaries, progress=not args.quiet, **options), args)
