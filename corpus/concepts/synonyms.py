"""Reading a user's synonyms."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import InputError
from ..formats.decoding import decode

Synonyms = Mapping[str, str | Sequence[str]] | str | os.PathLike[str]


def read_synonyms(given: Synonyms) -> dict[str, list[str]]:
    """Each main name with its other names, from a mapping or a file.

    A file is a JSON object, or has a line for each thing: its main name, then the others, parted by commas,
    semicolons, tabs, a colon or "=". A # opens a comment.
    """
    place = "synonyms"
    if isinstance(given, str | os.PathLike):
        place, given = str(given), _parse(given)
    if not isinstance(given, Mapping):
        raise InputError(f"{place}: give a file, or names as in {{'heart attack': ['myocardial infarction']}}")
    synonyms: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    for name, others in given.items():
        forms = [name, *(others if isinstance(others, list | tuple | set) else [others])]
        if not all(isinstance(form, str) and any(map(str.isalnum, form)) for form in forms):
            raise InputError(f"{place}: {name!r} and its synonyms must be words, not {others!r:.60}")
        name, *forms = (" ".join(form.split()) for form in forms)
        for form in (name, *forms):
            if (owner := owners.setdefault(form.lower(), name)) != name:
                raise InputError(f"{place}: {form!r} stands for both {owner!r} and {name!r}")
        synonyms[name] = sorted(forms)
    return synonyms


def _parse(path: str | os.PathLike[str]) -> Mapping[str, list[str]]:
    try:
        text = decode(Path(path).expanduser().read_bytes(), path)
        if text.lstrip().startswith("{"):
            return dict(json.loads(text))
    except OSError as error:
        raise InputError(f"{path}: cannot read this file of synonyms: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno} is no valid JSON: {error.msg}") from None
    synonyms: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        names = [name for part in re.split("[,;:=\t]", line.partition("#")[0]) if (name := part.strip(' "'))]
        if len(names) == 1:
            raise InputError(f"{path}: line {number} has one name; part it from its synonyms by commas")
        if names:
            synonyms.setdefault(names[0], []).extend(names[1:])
    return synonyms
