"""`differentia units`: what related documents share, and where they differ."""

import argparse
from pathlib import Path

from ..arguments import MODEL
from ..flags import choice, given, number, repeated, switch, value
from ..output import OUTPUT, emit
from ..sources import TEXT

USAGE = "DOCUMENT... [--summary FILE] [--report FILE.html] [more options]"
DOCUMENTS = {
    "documents": value("DOCUMENT", "two or more files, or a folder or table of them", Path, nargs="+"),
    "--summary": repeated("FILE", "score this summary against one document or more", Path, dest="summaries"),
    "--redline": {
        "action": argparse.BooleanOptionalAction,
        "help": "show each document as a revision of the one before it (default: if they are that much alike)",
    },
    "--closest": switch("keep only the two most similar documents that are not near copies"),
}
STORY = {
    "--model": value("FILE.py:NAME", "your edit of what `differentia story units` prints"),
    "--set": MODEL["--set"],
}
PAPER = {
    "--preset": choice(("paper",), "LDA on sentences, as in Hennig et al.; needs --topics"),
    "--topics": number("the paper's number of topics"),
    "--seed": number("for the paper's sampler; the default method needs none", least=0),
}
FLAGS = {"documents": DOCUMENTS, "text": TEXT, "story": STORY, "as published": PAPER, "output": OUTPUT}


def run(args: argparse.Namespace) -> None:
    from ..._units.find import find_units, units_story

    options = given(args, DOCUMENTS | TEXT | STORY | PAPER)
    story, arguments = units_story(args.model), dict(options.pop("set", ()))
    for name in arguments.keys() & {*vars(args), "progress"}:
        raise ValueError(f"--set is for the story's own arguments, and {name} is not one; see --help")
    story.settle(arguments)
    options |= {"model": story} if args.model else {}
    emit(find_units(progress=not args.quiet, **options, **arguments), args)
