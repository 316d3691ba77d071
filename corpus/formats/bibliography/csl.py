"""CSL-JSON, as Zotero and Pandoc write it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...documents import Document, Skipped
from ...errors import InputError
from .records import record

_NAMES = {"author": "authors", "container-title": "journal", "keyword": "keywords", "issued": "year"}
_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix")


def read_csl(text: str, path: Path, notices: list[str]) -> Iterator[Document | Skipped]:
    try:
        items = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    for number, item in enumerate(items["items"] if isinstance(items, dict) else items, 1):
        if not isinstance(item, dict):
            yield Skipped(f"{path}#{number}", "not a CSL record")
            continue
        fields = {_NAMES.get(name.lower(), name.lower()): _plain(value) for name, value in item.items()}
        yield record(path, fields.get("citation-key") or number, fields)


def _plain(value: Any) -> str:
    """A list, a name or a date as text."""
    if isinstance(value, list):
        return "; ".join(filter(None, map(_plain, value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    if dates := value.get("date-parts"):
        return _plain(dates[0] if isinstance(dates, list) else dates).replace("; ", "-")
    name = " ".join(_plain(value[part]) for part in _NAME_PARTS if value.get(part))
    return name or _plain(value.get("literal") or value.get("raw") or value.get("name"))
