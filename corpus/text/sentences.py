"""Sentence boundaries: sentencex's, corrected for scientific prose."""

import re

import sentencex

from .languages import language_code
from .mending import mend
from .repairs import INVISIBLES, OMISSION, word_set
from .stop_words import default_stop_words

Span = tuple[int, int]

MAX_SENTENCE_CHARACTERS = 2000  # longer text with no boundary is cut, and is never prose
_MAX_CALL_CHARACTERS = 20_000  # keeps the time linear whatever the splitter does with a long line
_SUSPECT_CHARACTERS = 400

_NEVER_LAST = word_set(
    """e.g i.e eg ie cf viz vs approx incl dr mr mrs ms prof z.b bzw vgl ggf sog т.е f.eks t.ex bl.a dvs d.v.s jf jfr
    pga iflg evt inkl s.k bijv o.a esim np tzw např tzv pl ill ún kb örn doç bkz yrd π.χ"""
)
# These languages write an ordinal number with a full stop.
_DOTTED_ORDINALS = word_set("cs da de et eu fi hr hu lv no pl sk sl sr tr")
_BEFORE_NUMBERS = word_set(
    """eq eqs eqn eqns fig figs tab tabs tbl sec secs sect ref refs no nos vol pp p ch chap app alg def thm prop ex
    ca al resp suppl exp abb nr kl art pág рис табл"""
)
_NUMBER_OR_LABEL = re.compile(r"[(\[]?(?:\d|[A-Z]\.?\d|[IVX]+\b|[B-Z]\b|…)")
_BULLET = re.compile(r"(?:[-*•◦▪‣–>]|#{1,6})\s+")
# A footnote mark after the full stop, or no space after it.
_MISSED_BOUNDARY = re.compile(
    r"\.(?<=[a-z)][a-z\d)]\.)(?:(?:\d{1,2}|[¹²³⁴-⁹][⁰¹²³⁴-⁹,⁻]{0,20}) (?=[A-Z])"
    r"|(?=(?:[A-Z][a-z]+|I|A),? [a-z]))(?<!\d\.\d )"
)
# But "index.Rmd" and "the os.Path class" are names.
_END_OF_NAME = re.compile(
    r"\.(?:(?![AEIOU])[A-Z][^\W\daeiouyA-Z]+\b|(?:R(?:data|history|profile|proj)|(?i:net|com|org|java|json|csv|docx))\b"
    r"|\w+\(|(?!Th|Our|Each|One|A\b)\w+ (?:file|folder|function|class|module|object)\b)"
)
_NUMBER_IN_BRACKETS = re.compile(r"(\([^()]{0,80}[^\s()]) (?=\d{1,4}\))")
_BRACKETED_NUMBER_END = re.compile(r"\)(?<=\d\))")  # quick to seek, since it opens with a literal
_PAIRS = re.compile("[\"'`“‘(\\[{«]")
_BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + INVISIBLES + "\0"


def split_sentences(text: str, language: str = "en") -> list[Span]:
    """Return the start and end of each sentence or heading. `quote(text, start, end)` gives its mended words."""
    return split_mended(mend(text), language_code(language))


def split_mended(text: str, language: str) -> list[Span]:
    """Split a text that has been through `mend` into sentences."""
    lines, offset = [], 0
    for line in text.split("\n"):
        if line and not line.isspace():
            lines.append(_line_spans(line, offset, language))
        offset += len(line) + 1
    openings = [text[start] for spans in lines for start, _ in spans]
    # Some people write no capitals. For the others, a small letter shows that the stop was an abbreviation's.
    uses_capitals = sum(map(str.islower, openings)) <= 0.3 * len(openings)
    sentences: list[Span] = []
    for spans in lines:
        for position, (start, end) in enumerate(spans):
            fits = position and end - sentences[-1][0] <= MAX_SENTENCE_CHARACTERS
            if fits and _continues(text, sentences[-1], start, uses_capitals, language):
                sentences[-1] = sentences[-1][0], end
            else:
                sentences.append((start, end))
    return sentences


def _continues(text: str, previous: Span, start: int, uses_capitals: bool, language: str) -> bool:
    first, end = previous
    if text[start] in ",;)]" or (text[end - 1] == "]" and text[start].islower()):
        return True
    if start == end and _END_OF_NAME.match(text, end - 1):
        return True
    if text[start].isupper() and text[end - 8 : end - 1].isalpha():  # the usual case: longer than any abbreviation
        return False
    last = text[max(first, end - 9) : end - 1].rpartition(" ")[2].lstrip("([").lower()
    if uses_capitals and text[start].islower() and text[start + 1 : start + 2].islower():
        return text[end - 1] != "." or len(last) <= 6 or not last.isalpha()
    if text[end - 1] != ".":
        return False
    if language in _DOTTED_ORDINALS and last.isdigit() and len(last) < 4:  # "am 3. Oktober", but "auf 3. Die"
        return text[start : start + 20].partition(" ")[0].lower() not in default_stop_words(language)
    if last in _BEFORE_NUMBERS:
        return text[start].islower() or bool(_NUMBER_OR_LABEL.match(text, start))
    return last in _NEVER_LAST or (language == "fr" and text.endswith("M.", first, end))


def _line_spans(line: str, offset: int, language: str) -> list[Span]:
    missed = [(match.start() + 1, match.end()) for match in _MISSED_BOUNDARY.finditer(line)]
    cuts = [(end, end) for end in _boundaries(_masked(line), language)]
    spans, start = [], 0
    for stop, resume in sorted(cuts + missed) if missed else cuts:
        while start < stop:
            cut = stop if stop - start <= MAX_SENTENCE_CHARACTERS else _cut(line, start, MAX_SENTENCE_CHARACTERS)
            first, last = _trim(line, start, cut)
            if first < last:
                spans.append((offset + first, offset + last))
            start = cut
        start = max(start, resume)
    return spans


def _masked(line: str) -> str:
    """Without what misleads the splitter: it takes the "117)" of "F(2, 117)" for a list's label."""
    line = line.replace(OMISSION, "x" * len(OMISSION))
    return _NUMBER_IN_BRACKETS.sub(r"\1x", line) if _BRACKETED_NUMBER_END.search(line) else line


def _boundaries(line: str, language: str) -> list[int]:
    boundaries = [0]
    while (position := boundaries[-1]) < len(line):
        piece = line[position : position + _MAX_CALL_CHARACTERS]
        ends = _ends(piece, language)
        if position + len(piece) < len(line):  # the last sentence may go on, so it opens the next piece
            ends = ends[:-1] or [_cut(piece, 0, len(piece))]
        start = 0
        for end in ends:
            if end - start > _SUSPECT_CHARACTERS:  # an unclosed quote or bracket hides the stops after it
                inner = _ends(_PAIRS.sub("x", piece[start:end]), language)
                boundaries += [position + start + inner_end for inner_end in inner]
            else:
                boundaries.append(position + end)
            start = end
    return boundaries[1:]


def _ends(piece: str, language: str) -> list[int]:
    try:
        found = sentencex.get_sentence_boundaries(language, piece)
    except UnicodeEncodeError:  # half of a surrogate pair
        found = sentencex.get_sentence_boundaries(language, re.sub("[\ud800-\udfff]", "x", piece))
    return [*(end for sentence in found[:-1] if 0 < (end := sentence["end_index"]) < len(piece)), len(piece)]


def _cut(line: str, start: int, most: int) -> int:
    return line.rfind(" ", start + most // 2, start + most) + 1 or start + most


def _trim(line: str, start: int, end: int) -> Span:
    if line[start].isalpha() and line.endswith(". ", start, end):  # the usual case
        return start, end - 1
    end = start + len(line[start:end].rstrip(_BLANK))
    if start == end or line[start].isalpha():
        return start, end
    start = end - len(line[start:end].lstrip(_BLANK))
    bullet = _BULLET.match(line, start, end)
    return (end - len(line[bullet.end() : end].lstrip(_BLANK)) if bullet else start), end
