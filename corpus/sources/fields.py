"""From a record's fields to a document: which field is the text, the group, the title."""

import datetime
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..documents import Document, Skipped
from ..errors import InputError
from ..formats.limits import TOO_DEEP
from ..text.repairs import OMISSION
from .aliases import ALIASES, field_key, loose_key, with_aliases

# In order of preference. Names in one tuple fit equally well.
_TEXT_NAMES = (("text",), ALIASES["abstract"][:3], *zip(ALIASES["abstract"][3:], strict=True), ("full text",))
# Twitter cuts `text` short, and gives the whole in one of these.
_UNCUT = ("extended_tweet.full_text", "note_tweet.text")
_UNCUT_TEXTS = (*(f"retweeted_status.{name}" for name in (*_UNCUT, "full_text", "text")), *_UNCUT)
_GROUP_NAMES = (("group",),)
_NAME_PARTS = ("given", "first", "dropping-particle", "non-dropping-particle", "family", "last", "suffix")
_MAX_LISTED = 60
INVERTED_ABSTRACT = "abstract inverted index"


def as_text(value: Any) -> str:
    """Return a cell as it was typed, as far as its type shows that. A missing value gives an empty string."""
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
        return _name_of(value) or json.dumps(dict(value), default=str, ensure_ascii=False, skipkeys=True)
    return str(value)


def _name_of(entity: Mapping[Any, Any]) -> str:
    """That of an author or a subject, as the services of databases give them."""
    named = entity["author"] if isinstance(entity.get("author"), Mapping) else entity
    name = " ".join(named[part].strip() for part in _NAME_PARTS if isinstance(named.get(part), str) and named[part])
    names = (name, *map(named.get, ("display_name", "name", "fullName", "literal")), entity.get("raw_author_name"))
    return next((name for name in names if name and isinstance(name, str)), "")


def encodable(text: str) -> str:
    """Replace the lone surrogates that broken JSON and file names leave, because they cannot be printed."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def list_names(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names if name.strip()]
    return ", ".join(shown[:_MAX_LISTED]) + (", ..." if len(shown) > _MAX_LISTED else "") or "none"


def find_column(names: Sequence[str], wanted: str) -> list[str]:
    """Find the columns that a field's name means: exactly, else in any case, else as an export spells it."""
    keys = [loose_key(name) for name in names]
    if wanted in names:
        return [name for name in names if name == wanted]
    fallbacks = (*ALIASES["pmid"], *ALIASES["doi"]) if loose_key(wanted) == "id" else ()
    for key in (loose_key(wanted), *ALIASES.get(loose_key(wanted), ()), *fallbacks):
        if key in keys:
            return [name for name, other in zip(names, keys, strict=True) if other == key]
    return []


def text_columns(names: Sequence[str], text_field: str | None) -> list[str]:
    return _fitting(names, text_field, _TEXT_NAMES)


class Layout:
    """The roles of a table's columns.

    With `needs_group`, a missing or ambiguous group column is an error. Without, a document has a group only if
    one column is plainly it.
    """

    def __init__(
        self, table: str, names: Sequence[str], text_field: str | None, group_field: str | None, needs_group: bool
    ) -> None:
        self.table, self.names = table, list(names)
        self.text = self._only(text_columns(names, text_field), "text", text_field)
        groups = [name for name in _fitting(names, group_field, _GROUP_NAMES) if name != self.text]
        self.group = self._only(groups, "group", group_field) if needs_group or len(groups) == 1 else None
        self.is_abstract = loose_key(self.text) in ALIASES["abstract"]
        self._group_is_year = loose_key(group_field or "") == "year"
        self._group_key = None if self.group is None else field_key(self.group)
        self._falls_back = text_field is None
        self._may_be_cut = self.text in ("text", "full_text") and not {*_UNCUT_TEXTS, "truncated"}.isdisjoint(names)

    def document(self, record: Mapping[str, Any], place: str, default_id: str) -> Document | Skipped:
        """Make a document of a record, which `place` names in messages."""
        name = self.text
        if record.get(name) is None:  # JSON records need not all have the same fields
            present = [name for name, value in record.items() if value is not None]
            name = next(iter(_fitting(present, None if self._falls_back else loose_key(name), _TEXT_NAMES)), name)
        if self._may_be_cut:
            name = next((uncut for uncut in _UNCUT_TEXTS if as_text(record.get(uncut))), name)
        text = record.get(name)
        if loose_key(name) == INVERTED_ABSTRACT:
            text = _uninverted(text)
        if hasattr(text, "tolist"):
            text = text.tolist()  # type: ignore[union-attr]
        if isinstance(text, list) and all(isinstance(part, str) for part in text):
            text = "\n\n".join(text)
        if isinstance(text, list | Mapping):
            return Skipped(place, f"its {name!r} is a nested structure, not text")
        text = as_text(text)
        if self._may_be_cut and name == self.text and as_text(record.get("truncated")).lower() == "true":
            text = text.replace("…", f" {OMISSION}")  # so that the broken sentence is not quoted
        try:
            values = {
                field_key(key): (value if type(value) is str else as_text(value)).strip()
                for key, value in record.items()
                if key != name and key != "abstract_inverted_index"
            }
        except RecursionError:
            return Skipped(place, TOO_DEEP)
        metadata = with_aliases({key: value for key, value in values.items() if value})
        group = metadata.get("year" if self._group_is_year else self._group_key or "")
        if group and isinstance(typed := record.get(self.group or ""), str) and typed.strip() == group:
            group = typed  # with its spaces, so that a merge of "Bio " with "Bio" is reported
        return Document(metadata.pop("id", default_id), text, group, metadata.pop("title", None), place, metadata)

    def _only(self, fitting: list[str], role: str, wanted: str | None) -> str:
        if len(fitting) == 1:
            return fitting[0]
        action = "Choose one" if len(set(fitting)) == len(fitting) else "Rename one, or choose another"
        advice = f"{action} with --{role}-field"
        if fitting:
            problem = f"{list_names(fitting)} fit the {role} column equally"
        elif wanted is not None:
            problem = f"no column named {wanted!r}"
        else:
            problem = "no text or abstract column" if role == "text" else "no group column"
            advice += "" if role == "text" else ", or form the groups with --ranges, --keyword or NAME=PATH"
        raise InputError(f"{self.table}: {problem}. The columns are: {list_names(self.names)}. {advice}")


def _uninverted(index: Any) -> str:
    """OpenAlex gives an abstract as each word's positions."""
    try:
        index = json.loads(index) if isinstance(index, str) else index
        pairs = index.items() if isinstance(index, Mapping) else index  # Parquet has a list of pairs
        return " ".join(word for _, word in sorted((at, word) for word, places in pairs for at in places or ()))
    except (TypeError, ValueError):
        return ""


def _fitting(names: Sequence[str], wanted: str | None, defaults: Sequence[Sequence[str]]) -> list[str]:
    if wanted is not None:
        return find_column(names, wanted)
    for equals in defaults:
        if found := [name for name in names if loose_key(name) in equals]:
            return found
    return []
