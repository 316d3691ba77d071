"""The arguments of every command that reads documents."""

import argparse
import csv
import importlib
import runpy
from typing import Any

from .arguments import positive_integer

_PASSED_ON = (
    "preset", "language", "stemmer", "stop_words", "extra_stop_words", "min_count", "min_documents", "text_field",
    "group_field", "ranges", "keyword_fields", "keep_duplicates", "keep_boilerplate",
    "encoding", "sheet", "processes", "year_from_name", "synonyms",
)  # fmt: skip


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    """SOURCE... and every flag of reading."""
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a folder whose subfolders are the groups, a table with a group column, a file or folder for each "
        "group, NAME=PATH, or a prepared corpus",
    )
    parser.add_argument("--preset", choices=["paper"], help="the settings of He, Li and Zhuge (2016)")

    groups = parser.add_argument_group("groups")
    groups.add_argument("--group-field", metavar="FIELD", help="the column or field that holds the group")
    groups.add_argument(
        "--ranges", metavar="LIST", help="groups as ranges of the year or of --group-field: ..2009,2010-2019,2020-"
    )
    groups.add_argument(
        "--keyword",
        action="append",
        dest="keywords",
        metavar="NAME=WORDS",
        help="a group by keywords, once a group: 'opinions=sentiment,opinion' (a comma is or, & is and)",
    )
    groups.add_argument("--keyword-fields", metavar="LIST", help="where keywords are sought (default: title,text)")
    groups.add_argument(
        "--groups",
        action="append",
        metavar="[NAME=]LIST",
        help="keep only these groups: 'a,b'. With a name, merge or rename them: 'life=Bio,Med'. May be repeated",
    )
    groups.add_argument(
        "--year-from-name", action="store_true", default=None, help="take the year from a file's or its folder's name"
    )
    groups.add_argument(
        "--keep-duplicates", action="store_true", default=None, help="keep every copy of a work in a group"
    )

    text = add_text_arguments(parser)
    text.add_argument(
        "--keep-boilerplate", action="store_true", default=None, help="count text that recurs across documents"
    )
    text.add_argument("--synonyms", metavar="FILE", help="terms to count as one, such as a drug's two names")
    text.add_argument(
        "--min-count", type=positive_integer, metavar="N", help="prune rarer words (default: 1 to 5, by size)"
    )
    text.add_argument(
        "--min-documents", type=positive_integer, metavar="N", help="prune words in fewer documents (default: 1 or 2)"
    )
    text.add_argument(
        "--processes", type=positive_integer, metavar="N", help="processes that analyse text (default: one a core)"
    )


def add_text_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """The flags that make sense without groups."""
    text = parser.add_argument_group("text")
    text.add_argument("--text-field", metavar="FIELD", help="the field with the text (default: text, else abstract)")
    text.add_argument("--sheet", metavar="NAME", help="the worksheet of an xlsx file, or several: 'A,B'")
    text.add_argument("--encoding", metavar="NAME", help="that of text files (default: UTF-8, else cp1252)")
    text.add_argument("--language", metavar="NAME", help="sets stop words and stemming: german, es, ... (default: en)")
    text.add_argument("--stemmer", choices=["snowball", "porter", "none"], help="(default: snowball)")
    text.add_argument("--stop-words", metavar="FILE", help="stop words in place of the language's, or 'none'")
    text.add_argument("--extra-stop-words", metavar="FILE", help="stop words beside the language's")
    text.add_argument("--tokenizer", metavar="FILE.py:NAME", help="your function from a sentence to its words")
    return text


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as keyword arguments of `read`."""
    options = {name: value for name in _PASSED_ON if (value := getattr(args, name, None)) is not None}
    if getattr(args, "keywords", None):
        terms: dict[str, list[str]] = {}
        for given in args.keywords:
            name, _, words = given.partition("=")
            terms.setdefault(name.strip() or words, []).extend((words or name).split(","))
        options["keywords"] = terms
    for given in getattr(args, "groups", None) or ():
        name, _, listed = given.partition("=") if "=" in given.partition('"')[0] else ("", "", given)
        for label in next(csv.reader([listed], skipinitialspace=True), []):
            options.setdefault("groups", {}).setdefault(name.strip() or label.strip(), []).append(label)
    if getattr(args, "tokenizer", None):
        options["tokenizer"] = _load_tokenizer(args.tokenizer)
    return options


def _load_tokenizer(reference: str) -> Any:
    place, _, name = reference.rpartition(":")
    if not place or not name.isidentifier():
        raise ValueError(f"--tokenizer takes FILE.py:NAME or MODULE:NAME, not {reference!r}")
    try:
        names = runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))
    except Exception as error:  # the user's code can raise anything
        raise ValueError(f"cannot load the tokenizer from {place}: {type(error).__name__}: {error}") from error
    if not callable(names.get(name)):
        raise ValueError(f"{place} has no function {name!r}")
    return names[name]
