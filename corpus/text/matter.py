"""What in a paper is not its own prose: references, acknowledgements, declarations, rights statements and captions."""

import re

SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})*\.?|[IVX]{1,5}\.?)\s+(?=\w)")
REFERENCES = (
    r"references?(?: list| cited| and notes)?|(?:selected? )?bibliography|bibliographical references|works cited"
    r"|literature cited|cited literature|notes and references|further reading|quellen(?:verzeichnis)?|einzelnachweise"
    r"|(?:seznam )?litt?eratu+r(?:[ay]|verzeichnis|lijst|liste|förteckning)?|bibliogra(?:ph|f)[íi][ae]?"
    r"|r[ée]f[ée]rences(?: bibliographiques)?|refer[eê]ncias(?: bibliogr[áa]ficas)?|riferimenti bibliografici"
    r"|referen(?:ties|[sc]er|zen)|referanser|käll(?:or|förteckning)|lähteet|kaynak(?:ça|lar)|piśmiennictwo"
    r"|irodalom(?:jegyzék)?|hivatkozások|daftar pustaka|(?:список )?л[иі]тератур[аыи]|βιβλιογραφ[ίι]α|参考文献|參考文獻"
    r"|bronnen(?:lijst)?|참고문헌|المراجع"
)
# These name a declaration in a paper, but can be the subject of a report, a plan or an interview.
_TOPICS = (
    r"funding(?: sources?)?|financial support|(?:competing|conflicts? of|conflicting) (?:financial )?interests?"
    r"|(?:data|code) availability|disclosures?|declarations|affiliations?|additional information|open access"
    r"|data sharing|contributors|rights and permissions"
)
_OTHER_MATTER = (
    r"acknowledge?ments?(?: (?:and|&) [\w ]+)?|funding (?:information|statement)"
    r"|(?:credit )?author(?:s|s'|s’|ship)? (?:contributions?(?: statement)?|information|details|biographies)"
    r"|(?:declarations? of )?(?:competing|conflicts? of|conflicting) (?:financial )?interests?(?: statement)?"
    r"|(?:data|code) availability statement|availability of data and materials?|disclosure statement"
    r"|duality of interests?|publisher['’]s note|about the authors?|orcid(?: ids?)?|(?:foot|end)notes"
    r"|supporting information|supplementary (?:information|data)|additional files?|(?:list of )?abbreviations"
    r"|ethics (?:declarations?|approval(?: and consent to participate)?)"
    r"|consent (?:for publication|to participate|to publish)|patient consent(?: for publication| statement)?"
    r"|(?:institutional review board|informed consent|data sharing|data accessibility|transparency) statement"
    r"|statements and declarations|compliance with ethical standards"
    r"|role of the (?:funding source|funder/sponsor)|provenance and peer review|peer review information"
    r"|reporting summary|declaration of (?:interests?|generative ai[\w -]*)|conflict of interest disclosures"
    r"|(?:table of )?contents|list of (?:figures|tables)|index|external links|see also|ccs concepts"
    r"|acm reference format|key ?words|index terms|article info|danksagung|dankwoord|remerciements|agradecimi?entos"
    r"|ringraziamenti|teşekkür|podziękowania|ευχαριστίες|благодарности|致谢|謝辞"
)
_HEADINGS = {
    kind: re.compile(pattern.replace(" ?", "").replace(" ", ""), re.IGNORECASE)
    for kind, pattern in {
        "abstract": "abstract|summary|zusammenfassung|samenvatting|résumé|resum(?:en|o)|özet|περίληψη|аннотация|摘要",
        "references": REFERENCES,
        "listing": "(?:table of )?contents|keywords|index terms|article info",
        "topic": _TOPICS,
        "other": _OTHER_MATTER,
    }.items()
}

_AUTHORS = (
    r"(?:(?:[A-Z]\.?-? ?){2,4}|(?:Dr|Prof|Mr|Ms)s?\.? [\w'-]+|[A-Z]\w+(?: [A-Z]\.)? [A-Z][\w'-]+"
    r"|(?:The|All|No|None of the)(?: other| remaining)? authors?|We|I)"
)
# Thanks, and statements of funding and of interests, by the way in which their sentences open.
DECLARATION = re.compile(
    r"(?:We|I|The authors?) (?:(?:would|also|gratefully|sincerely|like|wish|want|to) ){0,5}"
    r"(?:thanks? |(?:am|are|is) grateful |(?<=fully )acknowledges? )"
    r"|This (?:work|research|material|study|project) (?:was|is|has been) (?:\w+ly |in part |based upon work )?"
    r"(?:supported|funded) (?:in|by|\w+ly)"
    r"|(?:The|All) authors? (?:declares?|(?:have|has) declared)"
    r"|(?:There (?:is|are) no|No) (?:\w+ )?(?:conflicts? of interests?|competing (?:\w+ )?interests?)"
    r"(?:\.| (?:was|were|is|are|to) (?:reported|declare|disclose))"
    rf"|{_AUTHORS}(?:(?:,| and|, and) {_AUTHORS}){{0,6}} (?:"
    r"(?:ha(?:s|ve)|reports?|declares?|discloses?)(?: \w+){0,3} "
    r"(?:no(?: \w+){0,2} (?:conflicts? of|competing|financial (?:int|rel|dis))"
    r"|nothing to (?:disclose|declare))"
    r"|(?:(?:has|have) received|receive[sd]?|report(?:s|ed)?)(?: [\w-]+,?){0,6} "
    r"(?:honorari\w+|(?:personal|consult\w+|speak\w+|lecture) fees|research (?:funding|support|grants?) from)"
    r"|(?:serves?|(?:has|have) served) (?:as (?:an? )?(?:paid )?consultant|on (?:\w+ ){0,2}advisory board))"
    r"|(?:(?:[A-Z]\.?){2,4}(?:,| and|, and)? ){1,6}(?:is|are) (?:an? )?(?:paid |full-time |co-?)?"
    r"(?:employee|consultant|shareholder|founder)s? (?:of|for|to|at|in|and) "
)
_NOTE = re.compile(
    r"(?:(?:additional )?key ?words?(?: and phrases)?|index terms|ccs concepts|acm reference format|citation"
    r"|e-?mail(?: address(?:es)?)?"
    r"|funding|competing interests?|editor|copyright|correspondence|jel (?:codes?|classifications?)|pacs numbers?|doi"
    r"|acknowledge?ments?|关键词|ключевые слова|schlüsselwörter|palabras clave|mots[- ]clés)\s*[:：—–.·]"
    r"|©|copyright\s*(?:©|\(c\)|c?\s*\d{4})|permission to make digital|\W{0,2}corresponding author"
    r"|(?:manuscript )?(?:received|accepted|published(?: online)?):? (?:on )?(?:\d{1,2} )?[a-z]{3,9}\.? \d"
    r"|this (?:work|article|paper) is (?:licen[sc]ed|distributed) under|this is an open.access article"
    r"|open access this |springer nature remains neutral",
    re.IGNORECASE,
)
CAPTION = re.compile(
    r"(?:Supplementary |Extended Data )?"
    r"(?i:fig(?:ure|ura)?\.?|tab(?:le|la|elle|leau|ella)?\.?|algorithm|listing|scheme|chart|exhibit|abb(?:ildung)?\.?"
    r"|рис(?:унок)?\.?|таблица|πίνακας|σχήμα|εικόνα|图|表)"
    r"\s*(?:[A-Z]?\.?\d+(?:[.-]\d+)*[a-z]?|[IVX]+)(?:\s*[:|—–]|\.(?!\d)|\s*$|\s+(?=[A-ZА-Я]))"
)


def heading_kind(text: str) -> str | None:
    """Return the key of `_HEADINGS` that a heading names, or None for an ordinary section."""
    if len(text) >= 80:
        return None
    # Small capitals come out of a PDF as "R EFERENCES", so spaces are ignored.
    number = SECTION_NUMBER.match(text)
    if number and not re.match(r"[A-Z] (?:[A-Z] |CKNOW|BSTRACT|EFERENC|IBLIOGR)", text):
        text = text[number.end() :]
    name = text.strip(" .:—–").replace(" ", "")
    return next((kind for kind, pattern in _HEADINGS.items() if pattern.fullmatch(name)), None)


def names_references(text: str) -> bool:
    return heading_kind(text) == "references"


def names_abstract(text: str) -> bool:
    return heading_kind(text) == "abstract"


def names_other_matter(text: str) -> bool:
    """Whether a heading opens references, acknowledgements or another part that is not a paper's own prose."""
    return heading_kind(text) not in (None, "abstract")


def is_note(text: str) -> bool:
    """Whether a paragraph is a list of keywords, a rights statement, a declaration or the like."""
    label, _, rest = text[:80].partition(": ")
    is_labelled = bool(rest) and label[:1].isupper() and " " in label and names_other_matter(label)
    return is_labelled or bool(_NOTE.match(text, 0, 200) or DECLARATION.match(text, 0, 300))
