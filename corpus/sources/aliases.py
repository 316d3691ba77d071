"""What databases and reference managers call the fields that cite a document, and those fields in one form."""

import functools
import re
import unicodedata

from ..dates import Date, find_year, read_date
from ..text.abstracts import is_placeholder, without_tags

# Best first, in lower case and with spaces for underscores. Nested JSON fields are named with dots.
_NAMES = {
    "id": "id|key|eid|ut|ut (unique wos id)|nct number|nctid|protocolsection.identificationmodule.nctid|trialid"
    "|application id|awardnumber|responseid|respondent id",
    "key": "citation key|citation-key|citekey|bibtex key|key",
    "title": "title|document title|article title|ti|title primary|primary title|display name|item title|dc:title"
    "|paper title|record title|study title|brief title|brieftitle|official title|public title|project title"
    "|protocolsection.identificationmodule.brieftitle|title-题名",
    "authors": "authors|author|au|author(s)|author/s|author names|authors, primary|first authors|author full names"
    "|authorships|authorships.author.display name|authorships.raw author name|authorstring|creators|dc:creator|by"
    "|contact pi / project leader|pi names|principalinvestigator|author-作者",
    "year": "year|publication year|py|pubyear|pub year|published year|year published|year of publication|yr"
    "|publication date|publicationdate|date|date published|date of publication|published|issued.date-parts"
    "|published.date-parts|published-print.date-parts|published-online.date-parts|prism:coverdate|coverdate|dp"
    "|issued.raw|issued.literal|issued|ea|early access date|year-年|pubtime-发表时间"
    "|fy|fiscal year|start date|startdate"
    "|protocolsection.statusmodule.startdatestruct.date|created utc|created at|timestamp",
    "doi": "doi|di|externalids.doi|ids.doi|item doi|prism:doi|digital object identifier|doi link|do",
    "pmid": "pmid|pubmed id|medline pmid|externalids.pubmed|ids.pmid|pubmed-id|pm",
    "journal": "journal|publication title|source title|so|journal/book|journal title|periodical full|journal.name"
    "|primary location.source.display name|container-title|venue|prism:publicationname|journaltitle"
    "|source-文献来源",
    "keywords": "keywords|author keywords|manual tags|de|keyword|keyword-关键词",
    "abstract": "abstract|abstract note|ab|abstracttext|dc:description|abstract inverted index|abstract text"
    "|project abstract|brief summary|briefsummary|protocolsection.descriptionmodule.briefsummary|summary-摘要",
    "file": "file|file attachments",
}
ALIASES = {name: tuple(aliases.split("|")) for name, aliases in _NAMES.items()}

_DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s\"<>]|<\d[^\s<>]*:[^\s<>]*>)+")  # old ones have brackets: "8<857::AID-B7>3.0"
_OPENS_WITH_YEAR = re.compile(r"(?:19|20)\d\d(?:$|[-/ ])")
_INITIALS = r"(?:[A-ZÀ-Þ]\.?[ -]?){1,4}"
_NAME_AND_INITIALS = re.compile(rf"[^,]+? {_INITIALS}")
_BETWEEN_INVERTED_NAMES = re.compile(rf"(?<=\.), (?:& )?(?!{_INITIALS}(?:,|$)|Jr)")
_FULL_NAME = re.compile(r"[^\Wa-z]\S*(?: (?!(?:of|for|the) )\S+){0,3} \S+[^\s.]")
_LINKS = ("url", "link", "links")


@functools.lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """A field's name without its case and spacing."""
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
    """The fields, with id, title, authors, year and doi under those names whatever the export calls them."""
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
    if noted := re.search(r"Citation Key: (\S+)", fields.get("extra") or fields.get("note", "")):  # Zotero's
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


_FORMS = {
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
