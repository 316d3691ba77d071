"""Papers in XML: GROBID's TEI, and JATS as PubMed Central has it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..dates import find_year
from ..documents import Document, Skipped
from ..errors import InputError
from ..sources.aliases import find_doi
from ..text.repairs import OMISSION, clean_line, ends_sentence, word_set
from ..text.sections import is_label
from .file import InputFile
from .papers import Paragraph, is_caption, paper
from .xml_tree import Element, TagRole, paragraphs_of, parse_xml, text_of

_TEI_DROPPED = word_set(
    "figure table note bibl listBibl fw del surplus rdg metamark desc figDesc speaker stage index rt"
)
_TEI_ORIGINALS = frozenset({"sic", "orig", "abbr", "am"})  # in a choice, the editor's form stands beside these
_TEI_BLOCKS = frozenset({"p", "div", "item", "list", "ab", "lg", "sp", "opener", "closer", "trailer"})
_JATS_DROPPED = word_set(
    "fig fig-group table-wrap table-wrap-group table array fn fn-group ref-list ack label caption mixed-citation "
    "element-citation supplementary-material media graphic code preformat glossary object-id sec-meta kwd-group "
    "permissions chem-struct-wrap strike index-term attrib speaker term rt alt-text"
)
_JATS_FORMULAS = word_set("inline-formula disp-formula math tex-math inline-graphic private-char")
_JATS_DECLARATION = re.compile(r"(?i)\bcoi\b|conflict|competing|data.availability|supplementary.material")
_JATS_BLOCKS = word_set("p sec list-item disp-quote boxed-text app def-item statement verse-group speech")
_JATS_DATES = "pub-date[not(@*[contains(., 'release') or contains(., 'submitted')])]"
_JATS_ASIDE = "self::sup/xref | parent::abbrev | ../textual-form"  # a citation, a definition, a picture of the text
_JATS_ABSTRACT = "abstract[not(@abstract-type='graphical')][1]"
_JATS_AUTHORS = "contrib[@contrib-type='author' or not(@contrib-type or contains(../@content-type, 'editor'))]"


def read_xml(file: InputFile) -> Iterator[Document | Skipped]:
    text, path = file.text(), file.path
    root = parse_xml(text.encode("utf-8", "replace"), path, "utf-8")
    readers: dict[str, Callable[[Element, Path], Document]] = {"TEI": _tei, "article": _jats}
    if root.tag in readers:
        yield readers[root.tag](root, path)
    elif members := root.xpath(".//TEI | .//article[front]"):
        for number, member in enumerate(members, 1):
            try:
                yield replace(readers[member.tag](member, path), id=f"{path.name}#{number}")
            except InputError as error:
                yield Skipped(f"{path}#{number}", str(error).removeprefix(f"{path}: "))
    else:
        raise InputError(f"{path}: XML with the root <{root.tag}>, which is of no known kind; export RIS instead")


def _sections(parts: list[Element], role_of: Callable[[Element], TagRole | float]) -> Iterator[Paragraph]:
    """Yield the parts' paragraphs, joined again where a displayed formula cut a sentence in two."""
    held: list[str] = []
    for paragraph in (paragraph for part in parts for paragraph in _headed(part, role_of)):
        if paragraph.level is not None and is_caption(paragraph.text):
            continue
        goes_on = paragraph.text.startswith(OMISSION) or paragraph.text[:1].islower()
        if held and paragraph.level is None and goes_on and not ends_sentence(held[-1].removesuffix(f"{OMISSION}.")):
            held[-1] = held[-1].removesuffix(".")
        elif held:
            yield Paragraph(" ".join(held))
            held = []
        if paragraph.level is None:
            held.append(paragraph.text + "." * (paragraph.text == OMISSION))
        else:
            yield paragraph
    if held:
        yield Paragraph(" ".join(held))


def _headed(part: Element, role_of: Callable[[Element], TagRole | float]) -> Iterator[Paragraph]:
    """An abstract is a section with or without a heading, and what follows it is outside that section."""
    yield Paragraph("", 0, section="abstract" if part.tag == "abstract" else "")
    yield from paragraphs_of(part, role_of)


def _tei(root: Element, path: Path) -> Document:
    _join_broken_words(root)
    parts = root.xpath("teiHeader//abstract | text/body | text/back/div[@type='annex']")
    names = root.findall("teiHeader/fileDesc/sourceDesc//author/persName") or root.findall(".//titleStmt/author")
    return paper(
        path,
        _sections(parts, _tei_role),
        title=text_of(root.find("teiHeader//titleStmt/title")),
        authors=[text_of(name, " ") for name in names],
        year=find_year(" ".join(root.xpath("teiHeader/fileDesc//date/@when | teiHeader/fileDesc//date/text()"))),
        doi=find_doi(text_of(root.find("teiHeader//idno[@type='DOI']"))),
    )


def _tei_role(element: Element) -> TagRole | float:
    if element.tag in _TEI_DROPPED or (element.tag == "ref" and element.get("type") == "foot"):
        return TagRole.DROPPED
    if getattr(element.getparent(), "tag", "") == "choice" and (element.tag in _TEI_ORIGINALS or _has_chosen(element)):
        return TagRole.DROPPED
    if element.tag in ("choice", "subst", "app"):  # white space between the forms is no part of the text
        element.text = ""
        for form in element:
            form.tail = ""
    if element.tag == "head":  # GROBID numbers its sections, and does not nest them
        is_minor = not is_label(text_of(element)) and element.xpath("not(@n) and ../preceding-sibling::div/head[@n]")
        return len(element.xpath("ancestor::div")) + element.get("n", "").strip(".").count(".") + is_minor
    if element.tag == "p":  # the mark of a footnote that GROBID did not recognise
        owner, part = (element[-1], "tail") if len(element) else (element, "text")
        setattr(owner, part, re.sub(r"(?<=[a-z]{5}\.) ?\d{1,2}\s{0,9}$", "", getattr(owner, part) or ""))
    if element.tag in ("s", "l", "u", "w", "forename"):  # these need no space between them
        element.tail = " " + (element.tail or "")
    if element.tag in ("lb", "pb", "cb", "gap"):
        return TagRole.SPACE
    if element.tag == "formula":
        return TagRole.FORMULA
    return TagRole.BLOCK if element.tag in _TEI_BLOCKS else TagRole.INLINE


def _has_chosen(form: Element) -> bool:
    return any(other.tag not in _TEI_ORIGINALS for other in form.itersiblings(preceding=True))


def _join_broken_words(root: Element) -> None:
    """A break with `break="no"` is inside a word, whatever hyphen and white space stand around it."""
    for mark in root.xpath("//*[@break='no']"):
        owner, part = (mark.getparent(), "text") if mark.getprevious() is None else (mark.getprevious(), "tail")
        setattr(owner, part, (getattr(owner, part) or "").rstrip().removesuffix("-"))
        mark.tag, mark.tail = "seg", (mark.tail or "").lstrip()


def _jats(root: Element, path: Path) -> Document:
    meta = "front/article-meta"
    abstracts = root.xpath(f"{meta}/abstract[not(@abstract-type)]") or root.xpath(f"{meta}/{_JATS_ABSTRACT}")
    people = root.xpath(f"{meta}/contrib-group/{_JATS_AUTHORS}")
    title = root.find(f"{meta}/title-group/article-title")
    dates = [f"{text_of(date, ' ')} {date.get('iso-8601-date')}" for date in root.xpath(f"{meta}/{_JATS_DATES}")]
    names = "(.//name | .//string-name | .//collab | .//collab-name)[1]"
    return paper(
        path,
        _sections(abstracts + root.xpath("body | back/app-group"), _jats_role),
        title="" if title is None else " ".join(part.text for part in paragraphs_of(title, _title_role)),
        authors=[_jats_name(name) for person in people for name in person.xpath(names)],
        year=find_year(" ".join(dates)),
        doi=find_doi(text_of(root.find(f"{meta}/article-id[@pub-id-type='doi']"))),
        journal=text_of(root.find("front/journal-meta//journal-title")),
        keywords="; ".join(map(text_of, root.iterfind(f"{meta}//kwd"))),
    )


def _title_role(element: Element) -> TagRole:
    if element.tag == "xref" or element.tag in _JATS_DROPPED:
        return TagRole.DROPPED
    return TagRole.SPACE if element.tag == "break" else TagRole.INLINE


def _jats_name(person: Element) -> str:
    if person.tag == "collab":  # its members may be listed inside it
        return clean_line("".join(person.xpath("text() | *[not(self::contrib-group or self::xref)]//text()")))
    parts = [text_of(person.find(part)) for part in ("given-names", "surname", "suffix")]
    return " ".join(filter(None, parts)) or text_of(person)


def _jats_role(element: Element) -> TagRole | float:
    tag = element.tag
    is_aside = tag in ("sup", "def", "inline-graphic") and element.xpath(_JATS_ASIDE)
    if is_aside or tag in _JATS_DROPPED or _JATS_DECLARATION.search(element.get("sec-type", "")):
        return TagRole.DROPPED
    if tag == "xref":  # a bare number would stick to the word before it; a name and year are part of the sentence
        numeric = element.get("ref-type") == "bibr" and re.fullmatch(r"[\[(]?[\d, –-]{0,3}\d?[\])]?", text_of(element))
        is_year = find_year(text_of(element))
        dropped = "fn" in element.get("ref-type", "") or element.find("sup") is not None or (numeric and not is_year)
        is_listed = re.fullmatch(r"[, –-]{1,2}", element.tail or "") and getattr(element.getnext(), "tag", "") == "xref"
        if dropped and is_listed:
            element.tail = ""
        return TagRole.DROPPED if dropped else TagRole.INLINE
    if tag == "verse-line":
        element.tail = " " + (element.tail or "")
    if tag == "title":
        return sum(1 for _ in element.iterancestors("sec"))
    if tag in _JATS_FORMULAS:
        return TagRole.FORMULA
    return TagRole.BLOCK if tag in _JATS_BLOCKS else TagRole.SPACE if tag == "break" else TagRole.INLINE
