"""From a record's fields to a document: which field is the text, the group, the title."""

import datetime
import functools
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..documents import Document, Skipped
from ..errors import InputError
from ..formats.limits import MAX_NESTING

_ABSTRACT_NAMES = ("abstract", "abstract note", "ab")
# In order of preference. Names in one tuple fit equally well.
_TEXT_NAMES = (("text",), _ABSTRACT_NAMES)
_GROUP_NAMES = (("group",),)
# What Zotero, Scopus, Web of Science, IEEE and PubMed call the fields that cite a document.
_ALIASES = {
    "id": ("id", "key", "eid", "ut", "ut (unique wos id)", "pmid", "doi", "di"),
    "title": ("title", "document title", "article title", "ti"),
    "authors": ("authors", "author", "au"),
    "year": ("year", "publication year", "py", "publication date", "date"),
    "doi": ("doi", "di"),
    "journal": ("journal", "publication title", "source title", "so", "journal/book"),
    "keywords": ("keywords", "author keywords", "manual tags", "de"),
    "abstract": _ABSTRACT_NAMES,
}
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_MAX_LISTED = 60


@functools.lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """A field's name without its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").replace("\u200b", "").lower().split())


def as_text(value: Any) -> str:
    """A cell as it was typed, as far as its type tells. Empty for a missing value."""
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(as_text, value)))
    if isinstance(value, Mapping):
        return json.dumps(dict(value), default=str, ensure_ascii=False, skipkeys=True)
    return str(value)


def encodable(text: str) -> str:
    """Without the half characters that broken JSON and file names in other encodings leave, which nothing prints."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def year_in(value: str) -> str | None:
    match = _YEAR.search(value)
    return match[0] if match else None


def list_names(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names if name.strip()]
    return ", ".join(shown[:_MAX_LISTED]) + (", ..." if len(shown) > _MAX_LISTED else "") or "none"


def find_column(names: Sequence[str], wanted: str) -> list[str]:
    """The columns that a user's name for a field fits: exactly, else whatever the case, else as an export spells it."""
    keys = [_loose(name) for name in names]
    if wanted in names:
        return [name for name in names if name == wanted]
    for key in (_loose(wanted), *_ALIASES.get(_loose(wanted), ())):
        if key in keys:
            return [name for name, other in zip(names, keys, strict=True) if other == key]
    return []


def has_text_column(names: Sequence[str], text_field: str | None) -> bool:
    return bool(_fitting(names, text_field, _TEXT_NAMES))


def with_aliases(fields: dict[str, str]) -> dict[str, str]:
    """The fields, with id, title, authors, year and doi under those names whatever the export calls them."""
    for name, source in _aliases_among(tuple(fields)):
        fields[name] = fields[source]
    if "year" in fields and len(fields["year"]) != 4:
        fields["year"] = year_in(fields["year"]) or fields["year"]
    return fields


class Layout:
    """The roles of a table's columns.

    With `needs_group`, a missing or ambiguous group column is an error. Without, a document has a group only if
    one column is plainly it.
    """

    def __init__(
        self, table: str, names: Sequence[str], text_field: str | None, group_field: str | None, needs_group: bool
    ) -> None:
        self.table, self.names = table, list(names)
        self.text = self._only(_fitting(names, text_field, _TEXT_NAMES), "text", text_field)
        groups = [name for name in _fitting(names, group_field, _GROUP_NAMES) if name != self.text]
        self.group = self._only(groups, "group", group_field) if needs_group or len(groups) == 1 else None
        self.is_abstract = _loose(self.text) in _ALIASES["abstract"]
        self._group_is_year = _loose(group_field or "") == "year"
        self._group_key = None if self.group is None else field_key(self.group)
        self._falls_back = text_field is None

    def document(self, record: Mapping[str, Any], place: str, default_id: str) -> Document | Skipped:
        """`place` names the record in messages."""
        name = self.text
        if record.get(name) is None:  # JSON records need not all have the same fields
            present = [name for name, value in record.items() if value is not None]
            name = next(iter(_fitting(present, None if self._falls_back else _loose(name), _TEXT_NAMES)), name)
        text = record.get(name)
        if hasattr(text, "tolist"):
            text = text.tolist()  # type: ignore[union-attr]
        if isinstance(text, list) and all(isinstance(part, str) for part in text):
            text = "\n\n".join(text)
        if isinstance(text, list | Mapping):
            return Skipped(place, f"its {name!r} is a nested structure, not text")
        text = as_text(text)
        try:
            values = {field_key(key): as_text(value).strip() for key, value in record.items() if key != name}
        except RecursionError:
            return Skipped(place, f"nested deeper than the limit of {MAX_NESTING} levels")
        metadata = with_aliases({key: value for key, value in values.items() if value})
        group = metadata.get("year" if self._group_is_year else self._group_key or "")
        if group and isinstance(typed := record.get(self.group or ""), str) and typed.strip() == group:
            group = typed  # with its spaces, so that a merge of "Bio " with "Bio" is reported
        return Document(metadata.pop("id", default_id), text, group, metadata.pop("title", None), place, metadata)

    def _only(self, fitting: list[str], role: str, wanted: str | None) -> str:
        if len(fitting) == 1:
            return fitting[0]
        advice = f"Choose one with --{role}-field"
        if fitting:
            problem = f"{list_names(fitting)} fit the {role} column equally"
            advice = (
                advice if len(set(fitting)) == len(fitting) else f"Rename one, or choose another with --{role}-field"
            )
        elif wanted is not None:
            problem = f"no column named {wanted!r}"
        else:
            problem = "no text or abstract column" if role == "text" else "no group column"
            advice += "" if role == "text" else ", or form the groups with --ranges, --keyword or NAME=PATH"
        raise InputError(f"{self.table}: {problem}. The columns are: {list_names(self.names)}. {advice}")


@functools.lru_cache(maxsize=1024)
def _aliases_among(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    loose = {_loose(key): key for key in keys}
    found = [(name, [loose[alias] for alias in aliases if alias in loose]) for name, aliases in _ALIASES.items()]
    return [(name, sources[0]) for name, sources in found if sources and name not in keys]


@functools.lru_cache(maxsize=4096)
def _loose(name: str) -> str:
    return field_key(name).replace("_", " ").rstrip(":* ")


def _fitting(names: Sequence[str], wanted: str | None, defaults: Sequence[Sequence[str]]) -> list[str]:
    if wanted is not None:
        return find_column(names, wanted)
    for equals in defaults:
        if found := [name for name in names if _loose(name) in equals]:
            return found
    return []
