"""The flags of every command that reads documents."""

import argparse
import csv
import importlib
import runpy
from typing import Any

from .flags import choice, given, number, repeated, switch, value

SOURCE = {
    "sources": value(
        "SOURCE",
        "a folder whose subfolders are the groups, a table or an export, a file or folder for each group, NAME=PATH, "
        "or a prepared corpus",
        nargs="+",
    ),
    "--preset": choice(("paper",), "the settings of He, Li and Zhuge (2016)"),
}
GROUPS = {
    "--group-field": value("FIELD", "the column or field that holds the group"),
    "--ranges": value("LIST", "groups as ranges of the year or of --group-field: ..2009,2010-2019,2020-"),
    "--keyword": repeated("NAME=WORDS", "a group by keywords: 'opinions=sentiment,opinion' (a comma is or, & is and)"),
    "--keyword-fields": value("LIST", "where keywords are sought (default: title,text)"),
    "--groups": repeated("[NAME=]LIST", "keep only these groups: 'a,b'; or merge or rename them: 'life=Bio,Med'"),
    "--year-from-name": switch("take the year from a file's or its folder's name"),
    "--keep-duplicates": switch("keep every copy of a work in a group"),
}
TEXT = {
    "--text-field": value("FIELD", "the field with the text (default: text, else abstract)"),
    "--sheet": value("NAME", "the worksheet of an xlsx file, or several: 'A,B'"),
    "--encoding": value("NAME", "that of text files (default: UTF-8, else cp1252)"),
    "--language": value("NAME", "sets stop words and stemming: german, es, ... (default: en)"),
    "--stop-words": value("FILE", "stop words in place of the language's, or 'none'"),
    "--extra-stop-words": value("FILE", "stop words beside the language's"),
}
VOCABULARY = {
    "--stemmer": choice(("snowball", "porter", "none"), "(default: snowball)"),
    "--tokenizer": value("FILE.py:NAME", "your function from a sentence to its words"),
    "--keep-boilerplate": switch("count text that recurs across documents"),
    "--synonyms": value("FILE", "terms to count as one, such as a drug's two names"),
    "--min-count": number("prune rarer words (default: 1 to 5, by size)"),
    "--min-documents": number("prune words in fewer documents (default: 1 or 2)"),
    "--processes": number("processes that analyse text (default: one a core)"),
}
READING = {"source": SOURCE, "groups": GROUPS, "text": TEXT | VOCABULARY}


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags of reading as keywords of `read`."""
    options = given(args, SOURCE | GROUPS | TEXT | VOCABULARY)
    del options["sources"]
    for text in options.pop("keyword", ()):
        name, _, words = text.partition("=")
        options.setdefault("keywords", {}).setdefault(name.strip() or words, []).extend((words or name).split(","))
    for text in options.pop("groups", ()):
        name, _, listed = text.partition("=") if "=" in text.partition('"')[0] else ("", "", text)
        for label in next(csv.reader([listed], skipinitialspace=True), []):
            options.setdefault("groups", {}).setdefault(name.strip() or label.strip(), []).append(label)
    return options | ({"tokenizer": _load_tokenizer(args.tokenizer)} if args.tokenizer else {})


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
