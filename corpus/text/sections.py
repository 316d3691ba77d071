"""Which section each part of a text is in: by its headings, and by the labels of a structured abstract."""

import bisect
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .repairs import clean_line, ends_sentence, word_set

Outline = Sequence[tuple[int, str]]  # the offset at which each section starts, and its name

# A label is made of these words. One of the first kind is a label even where it is a text's only one.
_STRONG = word_set(
    "abstract background introduction objective objectives aim aims purpose purposes method methods methodology "
    "result results findings discussion conclusion conclusions interpretation motivation unlabelled unlabeled "
    "hintergrund einleitung methoden methodik ergebnisse schlussfolgerung schlussfolgerungen introducción objetivo "
    "objetivos método métodos resultados conclusión conclusiones introdução conclusão conclusões objectif objectifs "
    "méthode méthodes résultats"
)
_NOUNS = _STRONG | word_set(
    "summary context importance rationale goal goals hypothesis hypotheses question questions problem design setting "
    "settings participants patients subjects population sample material materials intervention interventions exposure "
    "exposures outcome outcomes measures measurements procedure procedures approach analysis data sources selection "
    "extraction synthesis criteria strategy limitations implications significance relevance originality value "
    "registration funding availability implementation presentation report description evidence recommendations "
    "contribution contributions highlights experiments experiment evaluation work works setup impact review lessons "
    "applications collection remarks perspectives directions appendix statement"
)
_MODIFIERS = word_set(
    "main primary secondary key principal major study research clinical practical social trial systematic case search "
    "eligibility level type related previous prior future experimental concluding general literature "
    "statistical author authors recent"
)
_JOINTS = word_set("and of for the y e et und")
# Sections that are seldom part of another one.
_MAIN = re.compile(
    r"(?:abstract|introduction|background|related works?|(?:\w+ and )?methods?|methodology|experiments|results"
    r"|(?:general )?discussion|conclusions?|appendix)(?: (?:and|&) .*)?"
)
_NUMBER = re.compile(
    r"(?:(?i:chapter|section) )?(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+|(?:[IVX]{1,5}|[A-Z])(?=[.)]))[.:)]? +(?=\w)"
)
_MAX_LINE = 100
_SHORT_TEXT = 6000  # characters: an abstract, where a label may go without a colon


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


_WORD = f"(?i:{_any_of(_NOUNS | _MODIFIERS)})(?:\\(s\\)|\\(S\\)|['’])?"
_PHRASE = rf"(?:{_WORD}(?: ?[,/&] ?| )(?:(?i:{_any_of(_JOINTS)}) ){{0,2}}){{0,6}}(?i:{_any_of(_NOUNS)})(?:\([sS]\))?"
_WHOLE_LABEL = re.compile(rf"{_PHRASE}[.:]?")
_LABEL = re.compile(rf"({_PHRASE})(?:( ?[:：]| ?[—–]| - |\.(?= [A-Z]))\s*(?=\S)| ?(?=[A-Z\d]))")
_CAPITALS = re.compile(r"([A-Z]{2,}(?:[ ,/&'-]{1,3}[A-Z]+){0,7})(:) *(?=\S)")
_CANDIDATE = re.compile(
    rf"[.!?)\n][ \u2060\"”’]{{0,4}}+(?=[A-Z])(?=[A-Z]{{3}}|{_any_of(map(str.title, _NOUNS | _MODIFIERS))})"
)
_OPENER = re.compile(r"(?:We|Our|The|This|These|There|An?|In|To|Of|Among|Although|Despite|Using|Here) [a-z\d]")


class Heading(NamedTuple):
    offset: int
    title: str
    rank: float  # the lower, the more it contains


@functools.lru_cache(maxsize=1024)
def heading_name(title: str) -> str:
    """Return a heading in lower case and without its number."""
    title = clean_line(title).strip("# ")
    number = _NUMBER.match(title)
    return title[number.end() if number else 0 :].strip(" .:—–").lower()


def outline(headings: Iterable[Heading]) -> tuple[tuple[int, str], ...]:
    """Return each heading's name, after that of the outermost section that holds it: "experiments / datasets"."""
    found = list(headings)
    if len(found) > 1 and found[0].rank < min(other.rank for other in found[1:]) and found[0].offset < 10:
        found = found[0 if _NUMBER.match(found[0].title) or is_label(found[0].title) else 1 :]  # the title
    # Where the usual sections are all there, any other is a part of one, whatever its type.
    names = " ".join(name for heading in found if _MAIN.fullmatch(name := heading_name(heading.title)))
    is_usual = all(name in names for name in ("method", "results", "discussion"))
    sections, top = [], None
    for heading in found:
        name = heading_name(heading.title)
        if top is not None and top.title and _is_inside(heading, top, is_usual):
            name = " / ".join(dict.fromkeys([heading_name(top.title), name]))
        else:
            top = heading
        sections.append((heading.offset, name))
    return tuple(sections)


def _is_inside(heading: Heading, top: Heading, is_usual: bool) -> bool:
    own, outer = (number[1] if (number := _NUMBER.match(each.title)) else "" for each in (heading, top))
    if own and outer:
        is_lettered = own.isalpha() and not own.startswith(("I", "V", "X")) and not outer.strip("IVX")
        return own.startswith(f"{outer}.") or is_lettered or (own.isdigit() and outer.isalpha())
    name, top_name = heading_name(heading.title), heading_name(top.title)
    if is_usual and not own and _MAIN.fullmatch(top_name) and not _MAIN.fullmatch(name):
        return True
    if top_name == "abstract":  # its type says nothing of its rank, and it holds only labels
        return heading.rank > top.rank and not own and name != "introduction" and bool(_WHOLE_LABEL.fullmatch(name))
    if heading.rank != top.rank:
        return heading.rank > top.rank
    return "." in own


def is_label(line: str, any_label: bool = False) -> bool:
    """Whether a line only names a usual section, as "2 Related work" does. Its words say nothing of the subject."""
    if len(line) > _MAX_LINE or line.lstrip("\u2060")[:1].islower():
        return False
    name = heading_name(line)
    return _WHOLE_LABEL.fullmatch(name) is not None and (any_label or _MAIN.fullmatch(name) is not None)


def find_sections(text: str, given: Outline = ()) -> tuple[str, Outline, list[tuple[int, int]]]:
    """Return a mended text with blanks for its labels, its sections, and the spans of lines that are only a label.

    `given` are the sections that its reader knew. Without them, heading lines are sought.
    """
    lines = list(_lines(text)) if "\n" in text else []
    sections = list(given or (outline(_heading_lines(lines)) if lines else ()))
    headed, labels = sections[:], _labels(text)
    for start, end, name in labels:
        above = bisect.bisect_right(headed, start, key=lambda section: section[0])
        top = headed[above - 1][1].partition(" / ")[0] if above else ""
        name = "" if name.startswith("unlabel") else name
        sections.append((start, " / ".join(dict.fromkeys(filter(None, (top, name))))))
        text = text[:start] + "\n".ljust(end - start) + text[end:]
    label_lines = [(start, start + len(line)) for start, line in lines if is_label(line)]
    return text, sorted(sections, key=lambda section: section[0]), label_lines


def _lines(text: str) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in text.split("\n"):
        if stripped := line.strip():
            yield offset + line.index(stripped[0]), stripped
        offset += len(line) + 1


def _heading_lines(lines: list[tuple[int, str]]) -> Iterator[Heading]:
    marked = [(start, line) for start, line in lines if line[0] == "#" and re.match(r"#{1,6} ", line)]
    if marked:
        yield from (Heading(start, line.lstrip("# "), line.index(" ")) for start, line in marked)
        return
    short = [(i, start, clean_line(line)) for i, (start, line) in enumerate(lines[:-1]) if len(line) <= _MAX_LINE]
    uses_stops = any(line.endswith(".") and is_label(line) for _, _, line in short)
    uses_numbers = any(_NUMBER.match(line) and is_label(line) for _, _, line in short)
    for index, start, line in short:
        number = _NUMBER.match(line)
        words = line[number.end() if number else 0 :].removesuffix("." if uses_stops else "").split()
        if not words or words[0][0].islower() or not words[0][0].isalpha():
            continue
        below = [other for _, other in lines[index + 1 : index + 3]]
        is_subsection = number and _NUMBER.match(below[0]) and "." in below[0][:3].rstrip(". ")
        body = "".join(below[1:] if is_subsection or set(below[0][:20]) <= set("=-~") else below[:1])
        heads_prose = body.count(" ", 0, 400) > 5 and (ends_sentence(body) or len(body) > 200)
        is_plain = len(words) <= 10 and re.fullmatch(r"[^\W\d_][\w&/'’ -]*(?:: [\w' -]+)?", " ".join(words))
        follows_prose = index > 0 and (len(lines[index - 1][1]) > _MAX_LINE or ends_sentence(lines[index - 1][1]))
        follows_heading = index > 0 and is_label(lines[index - 1][1])
        if is_label(line) or (heads_prose and is_plain and (number or follows_prose or follows_heading)):
            is_minor = not number and (follows_heading or uses_numbers) and not is_label(line)
            yield Heading(start, line, 0.5 if line.isupper() and len(line) > 5 else 2 if is_minor else 1)


def _labels(text: str) -> list[tuple[int, int, str]]:
    """Return each label's start, end and name. Those that could be ordinary words count only beside other labels."""
    found, end = [], 0
    for candidate in _CANDIDATE.finditer(f"\n{text}"):
        start = candidate.end() - 1
        while start >= end and text[start : start + 1].isupper():
            match = _LABEL.match(text, start)
            if not (match and match[2]):
                match = _CAPITALS.match(text, start) or match
            if not match or not (sureness := _sureness(match, text)):
                break
            name, end = heading_name(match[1]).replace("(s)", "").removeprefix("abstract "), match.end()
            found.append((start, end, name, sureness))
            start = end  # "Abstract Background ..."
    if not found:
        return []
    sure = Counter(sureness for *_, sureness in {label[2:] for label in found})
    is_structured = sure[3] > 0 or (sure[2] > 1 and len(text) < _SHORT_TEXT)
    least = 3 if len(text) >= _SHORT_TEXT else 1
    return [label[:3] for label in found if is_structured and label[3] >= least]


def _sureness(label: re.Match[str], text: str) -> int:
    """3: a label wherever it stands; 2: if there is another like it; 1: in a structured abstract; 0: none."""
    name, mark, rest = label[1], label[2], text[label.end() : label.end() + 40]
    words = set(re.findall(r"\w+", name.lower()))
    is_strong, is_glued = not words.isdisjoint(_STRONG), not mark and label.end() == label.end(1)
    if mark and mark.strip() in ":：":
        return 3 if is_strong else 1 if label.re is _CAPITALS or words & _NOUNS else 0
    if "\n" in label[0] or words.isdisjoint(_NOUNS) or not re.match(r"[A-Z\d]", rest):
        return 0
    if is_glued and not re.match("[A-Z][a-z]" if name.isupper() else r"[A-Z]|\d+\W", rest):
        return 0  # a longer word
    if _OPENER.match(rest) and (mark or is_glued or rest[:2] != "A ") or (name.isupper() and rest[1:2].islower()):
        return 3 if is_strong else 1
    is_name = re.match(r"[A-Z]\w+ (?!(?:We|The|To) )[A-Z][a-z]", rest)  # "Background Oriented Schlieren"
    is_numbered = re.match(r"(?:\d|(?:[B-Z]|[IVX]+)\b)", rest) and not name.lower().endswith(("ts", "gs", "ds", "ns"))
    is_doubtful = (is_name and name.lower() != "abstract") or is_numbered or (name == "Patients" and rest[0].isdigit())
    return 0 if is_doubtful and not (mark or is_glued) else 2 if is_strong else 1
