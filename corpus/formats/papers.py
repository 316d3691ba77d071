"""What the readers of papers share: which sections are not the paper's own prose, and the finished document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..documents import Document
from ..errors import InputError
from ..text.repairs import OMISSION, clean_line, ends_sentence
from ..text.sections import Heading, outline

SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})*\.?|[IVX]{1,5}\.?)\s+(?=\w)")
LOWEST_LEVEL = 99  # of a heading that runs into its paragraph

_REFERENCES = (
    r"references?(?: list| cited| and notes)?|(?:selected? )?bibliography|bibliographical references|works cited"
    r"|literature cited|cited literature|notes and references|further reading|literatur(?:verzeichnis)?|quellen"
    r"|einzelnachweise|r[ée]f[ée]rences(?: bibliographiques)?|bibliographie|refer[eê]ncias(?: bibliogr[áa]ficas)?"
    r"|bibliograf[íi]a|riferimenti bibliografici|referenties|(?:список )?литератур[аы]|参考文献|참고문헌"
)
_OTHER_MATTER = (
    r"acknowledge?ments?(?: (?:and|&) [\w ]+)?|funding(?: information| sources?| statement)?|financial support"
    r"|(?:credit )?author(?:s|s'|s’|ship)? (?:contributions?(?: statement)?|information|details|biographies)"
    r"|(?:declarations? of )?(?:competing|conflicts? of|conflicting) (?:financial )?interests?(?: statement)?"
    r"|(?:data|code) availability(?: statement)?|availability of data and materials?|disclosures?(?: statement)?"
    r"|declarations|publisher['’]s note|about the authors?|affiliations?|orcid(?: ids?)?|(?:foot|end)notes"
    r"|supporting information|supplementary (?:information|data)|additional (?:information|files?)|abbreviations"
    r"|list of abbreviations|ethics (?:declarations?|approval(?: and consent to participate)?)|open access"
    r"|consent (?:for publication|to participate|to publish)|patient consent(?: for publication| statement)?"
    r"|(?:institutional review board|informed consent|data sharing|data accessibility|transparency) statement"
    r"|statements and declarations|compliance with ethical standards|rights and permissions|data sharing|contributors"
    r"|role of the (?:funding source|funder/sponsor)|provenance and peer review|peer review information"
    r"|reporting summary|declaration of (?:interests?|generative ai[\w -]*)|conflict of interest disclosures"
    r"|(?:table of )?contents|list of (?:figures|tables)|index|external links|see also|ccs concepts"
    r"|acm reference format|key ?words|index terms|article info|danksagung|remerciements|agradecimi?entos"
    r"|ringraziamenti|благодарности|致谢|謝辞"
)
_REFERENCE_HEADING = re.compile(_REFERENCES.replace(" ", ""), re.IGNORECASE)
_MATTER_HEADING = re.compile(f"{_REFERENCES}|{_OTHER_MATTER}".replace(" ?", "").replace(" ", ""), re.IGNORECASE)
_LISTING_HEADING = re.compile(r"(?:tableof)?contents|keywords|indexterms|articleinfo", re.IGNORECASE)
_ABSTRACT_HEADING = re.compile(r"abstract|summary|zusammenfassung|résumé|resum(?:en|o)|аннотация|摘要", re.IGNORECASE)
_NOT_PROSE = re.compile(
    r"(?:(?:additional )?key ?words?(?: and phrases)?|index terms|ccs concepts|acm reference format|citation"
    r"|e-?mail(?: address(?:es)?)?"
    r"|funding|competing interests?|editor|copyright|correspondence|jel (?:codes?|classifications?)|pacs numbers?|doi"
    r"|acknowledge?ments?|关键词|ключевые слова|schlüsselwörter|palabras clave|mots[- ]clés)\s*[:：—–.·]"
    r"|©|copyright\s*(?:©|\(c\)|c?\s*\d{4})|permission to make digital|\W{0,2}corresponding author"
    r"|(?:manuscript )?(?:received|accepted|published(?: online)?):? (?:on )?(?:\d{1,2} )?[a-z]{3,9}\.? \d"
    r"|this (?:work|article|paper) is (?:licen[sc]ed|distributed) under|this is an open.access article"
    r"|(?:we|i|the authors?) (?:would |also |wish to |like to |want to |gratefully |sincerely )*thanks? "
    r"|(?:the|all) authors? (?:declares?|(?:have|has) (?:declared|no (?:\w+ )?(?:conflict|competing|financial)))"
    r"|open access this |springer nature remains neutral"
    r"|(?:we|the authors?) (?:are grateful|gratefully acknowledges?) "
    r"|this (?:work|research|study|project) (?:was|is|has been) (?:\w+ly |in part )?(?:supported|funded) "
    r"(?:in|by|\w+ly)",
    re.IGNORECASE,
)
CAPTION = re.compile(
    r"(?:Supplementary |Extended Data )?"
    r"(?i:fig(?:ure|ura)?\.?|tab(?:le|la|elle|leau|ella)?\.?|algorithm|listing|scheme|chart|exhibit|abb(?:ildung)?\.?"
    r"|рис(?:унок)?\.?|таблица|图|表)"
    r"\s*(?:[A-Z]?\.?\d+(?:[.-]\d+)*[a-z]?|[IVX]+)(?:\s*[:|—–]|\.(?!\d)|\s*$|\s+(?=[A-ZА-Я]))"
)
_OMISSIONS = re.compile(r"\[…\](?:[\s,]*\[…\])+")


@dataclass
class Paragraph:
    """A paragraph, or a heading if it has a `level`: the lower the level, the higher the rank."""

    text: str
    level: float | None = None
    pages: list[tuple[int, int]] = field(default_factory=list)  # (offset in the text, page index) of each line
    rank: float | None = None  # in place of `level`, where something else says better which section holds which
    section: str | None = None  # the name of a section that starts here with no printed heading


def _heading_name(text: str) -> str:
    """Without its number and spaces: small capitals come out of a PDF as "R EFERENCES"."""
    number = SECTION_NUMBER.match(text)
    if number and not re.match(r"[A-Z] (?:[A-Z] |CKNOW|BSTRACT|EFERENC|IBLIOGR)", text):
        text = text[number.end() :]
    return text.strip(" .:—–").replace(" ", "")


def names_references(text: str) -> bool:
    return len(text) < 80 and _REFERENCE_HEADING.fullmatch(_heading_name(text)) is not None


def names_other_matter(text: str) -> bool:
    """Whether a heading opens references, acknowledgements or another part that is not the paper's own prose."""
    return len(text) < 80 and _MATTER_HEADING.fullmatch(_heading_name(text)) is not None


def names_abstract(text: str) -> bool:
    return len(text) < 40 and _ABSTRACT_HEADING.fullmatch(_heading_name(text)) is not None


def is_boilerplate(text: str) -> bool:
    """Whether a paragraph is a list of keywords, a rights statement, a note of thanks or the like."""
    label, _, rest = text[:80].partition(": ")
    is_declaration = bool(rest) and label[:1].isupper() and " " in label and names_other_matter(label)
    return is_declaration or _NOT_PROSE.match(text[:200]) is not None


def tidy(text: str) -> str:
    """One paragraph of marked-up text, without the empty brackets and spaces that removed citations leave."""
    text = re.sub(r" \([ ,;–-]*\)| ?\[[ ,;–-]*\]", "", clean_line(text))
    text = re.sub(r" (?=[,.;)](?: |$))", "", _OMISSIONS.sub(OMISSION, text))
    if text.endswith(OMISSION) and text != OMISSION:
        return text + "."
    return text


def is_caption(text: str) -> bool:
    return CAPTION.match(text[:200]) is not None


def title_page_length(paragraphs: list[Paragraph]) -> int:
    """How many paragraphs stand before the abstract, if they are only a title, names and addresses."""
    start = next((index for index, paragraph in enumerate(paragraphs[:40]) if names_abstract(paragraph.text)), 0)
    return 0 if any(_is_prose(paragraph.text) for paragraph in paragraphs[:start]) else start


def _is_prose(text: str) -> bool:
    opening = text[:2000]
    is_list = len(re.findall("[,;]", opening)) > opening.count(" ") / 4 > 5
    return ends_sentence(text) and len(re.findall(r" [a-z]", opening)) > 0.7 * opening.count(" ") > 3 and not is_list


def own_prose(paragraphs: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """Leave out references, acknowledgements and the like, each up to the next heading of its rank."""
    skipping: float | None = None
    in_listing = False
    for paragraph in paragraphs:
        text, level = paragraph.text, paragraph.level
        if level is None and names_other_matter(text) and text[0].isupper() and not ends_sentence(text):
            level = LOWEST_LEVEL - 1  # a heading that was typed as an ordinary paragraph
        if level is not None and (skipping is None or level <= skipping):
            skipping = level if names_other_matter(text) else None
            in_listing = skipping is not None and _LISTING_HEADING.fullmatch(_heading_name(text)) is not None
            if skipping == LOWEST_LEVEL and not names_references(text):
                skipping += 1  # "Keywords:" and "Funding:" head one paragraph only
        elif skipping is not None and skipping > LOWEST_LEVEL:
            skipping = None
            continue
        elif in_listing and len(text) > 200 and _is_prose(text):  # an introduction often has no heading
            skipping, in_listing = None, False
        if (
            skipping is None
            and (paragraph.section is not None or any(map(str.isalpha, text)))
            and not is_boilerplate(text)
        ):
            yield paragraph


def paper(
    path: Path,
    paragraphs: Iterable[Paragraph],
    *,
    title: str = "",
    authors: Iterable[str] = (),
    page_count: int = 0,
    **fields: str,
) -> Document:
    """The document of a paper's own prose. `fields` are further metadata, such as `year` and `doi`."""
    kept = list(own_prose(paragraphs))
    last = max((index for index, paragraph in enumerate(kept) if paragraph.level is None), default=len(kept))
    del kept[last + 1 :]  # headings whose sections held no prose
    if not any(paragraph.text for paragraph in kept):
        raise InputError(f"{path}: holds no running text")
    page_starts: list[int] = []
    headings, offset = [], 0
    for paragraph in kept:
        if paragraph.section is not None:
            headings.append(Heading(offset, paragraph.section, 0))
            continue
        if paragraph.level is not None:
            headings.append(
                Heading(offset, paragraph.text, paragraph.level if paragraph.rank is None else paragraph.rank)
            )
        for start, page in paragraph.pages:
            page_starts += [offset + start] * (page + 1 - len(page_starts))
        offset += len(paragraph.text) + 2
    text = "\n\n".join(paragraph.text for paragraph in kept if paragraph.section is None)
    page_starts += [len(text)] * (page_count - len(page_starts))
    fields["authors"] = "; ".join(filter(None, map(clean_line, authors)))
    return Document(
        id=path.name,
        text=text,
        title=clean_line(title) or None,
        source=str(path),
        metadata={name: cleaned for name, value in fields.items() if (cleaned := clean_line(value))},
        page_starts=tuple(page_starts),
        sections=outline(headings),
    )
