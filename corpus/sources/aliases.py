"""Give a record's citation fields their usual names and forms, whatever `field_names.toml` says it calls them."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Callable
from importlib import resources

from ..dates import Date, find_year, read_date
from ..text.abstracts import is_placeholder, without_tags

FIELD_NAMES = tomllib.loads(resources.files(__package__).joinpath("field_names.toml").read_text(encoding="utf-8"))
ALIASES: dict[str, list[str]] = FIELD_NAMES["columns"]

_DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s\"<>]|<\d[^\s<>]*:[^\s<>]*>)+")  # old ones have brackets: "8<857::AID-B7>3.0"
_OPENS_WITH_YEAR = re.compile(r"(?:19|20)\d\d(?:$|[-/ ])")
_INITIALS = r"(?:[A-ZÀ-Þ]\.?[ -]?){1,4}"
_NAME_AND_INITIALS = re.compile(rf"[^,]+? {_INITIALS}")
_BETWEEN_INVERTED_NAMES = re.compile(rf"(?<=\.), (?:& )?(?!{_INITIALS}(?:,|$)|Jr)")
_FULL_NAME = re.compile(r"[^\Wa-z]\S*(?: (?!(?:of|for|the) )\S+){0,3} \S+[^\s.]")
_ZOTERO_KEY = re.compile(r"Citation Key: (\S+)")
_LINKS = ("url", "link", "links")


@functools.lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """Return a field's name without its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").replace("\u200b", "").lower().split())


@functools.lru_cache(maxsize=4096)
def loose_key(name: str) -> str:
    return field_key(name).replace("_", " ").rstrip(":* ")


def find_doi(text: str) -> str:
    found = _DOI.search(text)
    if not found:
        return ""
    doi = found[0].rstrip(".,;]}")
    return doi.rstrip(").") if doi.count(")") > doi.count("(") else doi


def date_of(fields: dict[str, str]) -> Date | None:
    """Return a record's date: the year of its best field, with the month and day from any field that agrees."""
    names = _aliases_among(tuple(fields)).get("year", ())
    dates = [read_date(fields[name].replace("; ", "-"), name) for name in names]  # JSON has [2020, 3, 5]
    if (first := next(filter(None, dates), None)) is None:
        return None
    # Web of Science and EndNote give "Mar 5" apart from the year.
    apart = (fields[name] for name in ("date", "pd") if name in fields and not find_year(fields[name]))
    dates += [read_date(f"{value} {first.year}") for value in apart]
    return max((date for date in dates if date and date.year == first.year), key=lambda date: len(str(date)))


def with_aliases(fields: dict[str, str]) -> dict[str, str]:
    """Add id, title, authors, year, doi and the other usual fields, whatever the export calls them."""
    for name, sources in _aliases_among(tuple(fields)).items():
        for source in sources:
            if value := _in_usual_form(name, fields[source], source):
                fields[name] = value
                break
        else:
            fields.pop(name, None)
    for link in (fields[name] for name in _LINKS if name in fields):
        if "doi" not in fields and (found := re.search(r"doi\.org/(10\.\S+)", link)):
            fields["doi"] = find_doi(found[1])
        if "pmid" not in fields and (found := re.search(r"pubmed(?:\.ncbi\.nlm\.nih\.gov)?/(\d+)", link)):
            fields["pmid"] = found[1]
    if (note := fields.get("extra") or fields.get("note")) and (noted := _ZOTERO_KEY.search(note)):
        fields["key"] = noted[1]
    if "id" not in fields and (name := fields.get("pmid") or fields.get("doi", "")):
        fields["id"] = name
    return fields


def _in_usual_form(name: str, value: str, source: str) -> str:
    if name == "year":
        return _year(value, source)
    if name not in _FORMS:
        return value
    return "" if not value or (value[0].isalpha() and is_placeholder(value)) else _FORMS[name](value)


def _year(value: str, name: str) -> str:
    """A column called "year" may hold something else, such as the year of a course, which stays as typed."""
    if _OPENS_WITH_YEAR.match(value):  # the usual case, and the quickest
        return value[:4]
    date = read_date(value.replace("; ", "-"), name)
    return str(date.year) if date else value if name == "year" and value != "9999" and not is_placeholder(value) else ""


def _authors(value: str) -> str:
    """With "; " between the names, where the export's own separator is plain."""
    return "; ".join(name for name in map(str.strip, _names(value)) if not is_placeholder(name) or name.istitle())


def _names(value: str) -> list[str]:
    if value[0] == "[" and (listed := re.findall(r"""(['"])(.+?)\1(?=, |\]$)""", value)):  # a list that pandas wrote
        return [name for _, name in listed]
    if ";" in value or "|" in value:
        return re.split(r"[;|]", value)
    if all(map(_NAME_AND_INITIALS.fullmatch, names := value.split(", "))):  # "Quill A., Reed B."
        return names
    if len(names := _BETWEEN_INVERTED_NAMES.split(value)) > 1:  # "Quill, A., & Reed, B."
        return names
    if all(name.count(",") == 1 for name in value.split(" and ")) and " and " in value:
        return value.split(" and ")
    names = re.split(r",? and |, ", value)  # "Ada Quill, Ben Reed", but not "van Quill, Ada B."
    return names if all(_FULL_NAME.fullmatch(name) for name in names) else [value]


_FORMS: dict[str, Callable[[str], str]] = {
    "title": lambda value: without_tags(value) if "<" in value or "&" in value else value,
    "authors": _authors,
    "year": str,
    "key": str,
    "doi": lambda value: find_doi(value) or value,
    "pmid": lambda value: value.strip("/").rpartition("/")[2],
}


@functools.lru_cache(maxsize=1024)
def _aliases_among(keys: tuple[str, ...]) -> dict[str, list[str]]:
    loose = {loose_key(key): key for key in keys} | {key: key for key in keys}
    found = {name: [loose[alias] for alias in aliases if alias in loose] for name, aliases in ALIASES.items()}
    return {name: sources for name, sources in found.items() if sources and (name in _FORMS or name not in keys)}
