"""Parts of a paper that are not about its subject: cited names, venues, addresses, copyright lines, references."""

import re
from collections.abc import Iterator

from .abstracts import rights_notices
from .matter import REFERENCES
from .repairs import word_set

Span = tuple[int, int]

# Parts of addresses, and venues whose names mean nothing else.
NEVER_WORDS = word_set(
    """http https www doi arxiv biorxiv medrxiv ibid isbn issn emnlp naacl eacl coling lrec ijcnlp tacl neurips icml
    iclr aaai ijcai sigir sigkdd cikm wsdm cvpr iccv eccv icassp interspeech jmlr pnas plos elsevier"""
)

_NAME = r"[A-ZÀ-ÖØ-ÞĀ-ŽА-Я][^\W\d_]{0,30}[a-zß-žа-я](?:['’\u00ad-]{1,3}[^\W\d_]{1,30}){0,2}"
_AUTHOR = rf"(?:(?:[vV][ao]n|[dD][aeiu][nlr]?|[lL][ae]) ){{0,2}}(?:[OD]['’])?{_NAME}"
_JOINT = r"(?:,? (?:and|&|und|y|et|e|и) )"
_AUTHORS_BEFORE = re.compile(rf"\b{_AUTHOR}(?:(?:, {_AUTHOR}){{0,4}}{_JOINT}{_AUTHOR})?(?:['’]s)?\Z")
_YEARS = [re.compile(rf"{century}\d\d[a-z]?(?= ?[);\]]|[,:] ?(?:\d|pp?\.|[A-Z]))") for century in (19, 20)]
_ET_AL = re.compile(r"et(?<= et)\.? al\b")
_MONTHS = word_set("January February March April May June July August September October November December")
_CAPITALISED = r"(?: (?:of|on|the|for|and|in|&)){0,3} (?:[A-Z][\w-]{0,30}|\d{1,4}(?:st|nd|rd|th)?)"
# Each pattern runs only where its cue occurs, which a plain substring search finds much faster.
_PATTERNS = {
    **{
        cue: re.compile(rf"{re.escape(cue)}[nf]?(?:{_CAPITALISED}){{1,14}}")
        for cue in ("Proceedings of", "Proc.", "Journal of", "Conference on", "Workshop on", "Transactions o")
    },
    "Association for": re.compile(r"Association for Comput\w+ [A-Z]\w+"),
    "ACL": re.compile(r"ACL(?<!\wACL)(?:\d{2,4})?\b(?:[ -](?:HLT|Anthology))?"),
    "<": re.compile(r"</?(?:a|em|strong|span|div|su[bp]|li|ul)(?: [^<>]{0,300})?>"),
    "[": re.compile(r"\[(?i:inaudible|unintelligible|unclear|crosstalk|laugh\w*|pause|music|applause)[^\]\n]{0,20}\]"),
}
_OTHER_ACLS = ("cruciate", "ligament", "knee", "injur", "reconstruction", "access control", "access-control")
_ADDRESS_CUES = ("://", "www.", "@", "doi:", "DOI:", "doi.org/", ".com/", ".org/", ".edu/", ".io/")
_ADDRESS_TAIL = re.compile(r"[^\s\u3000-\u9fff]{0,2000}")
_ADDRESS_HEAD = re.compile(r"[A-Za-z0-9._{},+-]{0,60}\Z")
_BACK_MATTER = re.compile(
    rf"\n[ \t#\u2060]{{0,8}}+(?:\d{{1,2}}\.? )?(?=[^\n]{{4,40}}\n)(?:{REFERENCES}|(?P<thanks>Acknowledge?ments?))"
    r"[.:\u2060]{0,3} {0,3}\r?\n",
    re.IGNORECASE,
)
_ANY_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")


def uncounted(text: str) -> Iterator[Span]:
    """Find cited authors, as in "Lee et al." and "(Lee, 2019)", venues, stray HTML and a transcript's noises."""
    for match in _ET_AL.finditer(text):
        if authors := _authors_before(text, match.start() - 1):
            yield authors.start(), match.end()
    has_brackets = "(" in text or "[" in text
    for match in (match for pattern in _YEARS if has_brackets for match in pattern.finditer(text)):
        before = text[max(0, match.start() - 4) : match.start()]
        gap = len(before) - len(before.rstrip(" ,(["))
        authors = _authors_before(text, match.start() - gap) if gap else None
        if authors and authors[0] not in _MONTHS:
            context = text[max(0, authors.start() - 200) : match.start()]
            if context.rfind("(") > context.rfind(")") or context.rfind("[") > context.rfind("]"):
                yield authors.span()
    for cue, pattern in _PATTERNS.items():
        if cue[0] in text and cue in text and not (cue == "ACL" and any(map(text.lower().__contains__, _OTHER_ACLS))):
            yield from (match.span() for match in pattern.finditer(text))


def _authors_before(text: str, end: int) -> re.Match[str] | None:
    if not text[end - 1 : end].islower() or text.endswith(" al", 0, end):
        return None
    return _AUTHORS_BEFORE.search(text, max(0, end - 60), end)


def boilerplate(text: str) -> Iterator[Span]:
    """Yield the spans of web and mail addresses, and of publishers' rights notices."""
    has_signs = "/" in text or ":" in text or "@" in text  # one character is sought far quicker than several
    for cue in _ADDRESS_CUES if has_signs else ["www."]:
        position = text.find(cue)
        while position >= 0:
            head = _ADDRESS_HEAD.search(text, max(0, position - 60), position)
            tail = _ADDRESS_TAIL.match(text, position)
            assert head and tail  # both can match nothing
            address = tail[0].rstrip(".,;)")
            if cue != "@" or (head[0] and "." in address):
                yield head.start(), position + len(address)
            position = text.find(cue, tail.end())
    yield from rights_notices(text)


def without_back_matter(text: str) -> str:
    """Replace the acknowledgements and reference list of a paper in plain text by spaces."""
    if "\n" not in text:
        return text
    headings = list(_BACK_MATTER.finditer(text, len(text) // 4))[-4:]
    for heading in headings:
        start = heading.end()
        if heading["thanks"]:
            end = text.find("\n\n", start + 2, start + 1500)
            end = len(text) if end < 0 and len(text) - start < 1500 else end
        else:
            end = _end_of_references(text, start)
        if end > start:
            text = text[: heading.start()] + "\n".ljust(end - heading.start()) + text[end:]
    return text


def _end_of_references(text: str, start: int) -> int:
    """A list goes on while years keep coming, so an appendix after it is kept."""
    end = start
    for year in _ANY_YEAR.finditer(text, start):
        if year.start() - end > 600:
            break
        end = year.end()
    if end == start:
        return start
    paragraph_end = text.find("\n\n", end, end + 600)
    return paragraph_end if paragraph_end >= 0 else len(text) if len(text) - end < 600 else end
