"""Flags as tables. A command lists its groups of flags in `FLAGS`, and `given` turns them into keywords."""

import argparse
import ast
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

Flag = dict[str, Any]  # the keywords of `add_argument`
Flags = dict[str, Flag]  # by the flag's names, with spaces between them


def value(metavar: str, help: str, type: Callable[[str], Any] = str, **more: Any) -> Flag:
    return {"metavar": metavar, "help": help, "type": type, **more}


def repeated(metavar: str, help: str, type: Callable[[str], Any] = str, **more: Any) -> Flag:
    return value(metavar, f"{help}; may be repeated", type, action="append", **more)


def number(help: str, least: int = 1, **more: Any) -> Flag:
    return value("N", help, partial(_whole_number, least=least), **more)


def choice(choices: tuple[str, ...], help: str, **more: Any) -> Flag:
    return {"choices": choices, "help": help, **more}


def switch(help: str) -> Flag:
    return {"action": "store_true", "default": None, "help": help}


def written(metavar: str, help: str, **more: Any) -> Flag:
    """A file to write, which `check_outputs` checks."""
    return value(metavar, help, lambda text: Path(text).expanduser(), **more)


def some(flags: Flags, *names: str) -> Flags:
    return {name: flags[name] for name in names}


def add_flags(parser: argparse.ArgumentParser, groups: dict[str, Flags]) -> None:
    """Add each group under its title. A summary's length is given by --words or by --sentences, not by both."""
    for title, flags in groups.items():
        group = parser.add_argument_group(title)
        lengths = group.add_mutually_exclusive_group() if "--words" in flags else group
        for names, flag in flags.items():
            (lengths if names in ("--words", "--sentences") else group).add_argument(*names.split(), **flag)


def given(args: argparse.Namespace, flags: Flags) -> dict[str, Any]:
    """Return those of these flags that were given, as keywords."""
    keywords = (flag.get("dest", names.split()[0].lstrip("-").replace("-", "_")) for names, flag in flags.items())
    return {name: found for name in keywords if (found := getattr(args, name, None)) is not None}


def assignment(text: str) -> tuple[str, Any]:
    """Read NAME=VALUE. The value is a Python literal, true or false, or else text."""
    name, equals, literal = text.partition("=")
    name = name.strip().replace("-", "_")
    if not (equals and name.isidentifier()):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, such as word_prior=0.05, not {text!r}")
    if literal.lower() in ("true", "false"):
        return name, literal.lower() == "true"
    try:
        return name, ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        return name, literal


def _whole_number(text: str, least: int) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least {least}, not {text!r}")
    return int(text)
