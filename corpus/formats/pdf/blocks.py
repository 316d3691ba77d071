"""Lines to blocks, and what each block is: prose, a heading, a formula, or something to leave out."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import median

from ...text.matter import CAPTION, SECTION_NUMBER, names_abstract, names_other_matter, names_references
from ...text.repairs import OMISSION, ends_sentence
from .lines import WIDE, Line

LIST_ITEM = re.compile(r"(?:[•–*-]|\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})\)|\d{1,2}\.)(?: |$)")

_LEADER = re.compile(r"(?:\. ?){5}")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d+(?:\.\d+)?[a-z]?\)")
_LINKING_WORD = re.compile(r"(?:where|and|with|for|or|such|so|that|which|as|by|then|is|to|if)\b")
_LEADS_TO_REFERENCE = re.compile(r"(?:\b(?:in|see|of|and|from|to|by|with|cf\.)|\()$")


class Kind(Enum):
    PROSE = auto()
    SMALL_PRINT = auto()  # prose in a smaller size: an abstract, a methods section, or a note
    HEADING = auto()
    FORMULA = auto()
    CAPTION = auto()
    OTHER = auto()  # tables, code, footnotes and the labels of figures


@dataclass(frozen=True)
class Body:
    """How the running text is set."""

    size: float
    leading: float  # from baseline to baseline, in ems
    bold: bool
    monospaced: bool


@dataclass(eq=False)
class TextBlock:
    """Lines that stand together in one column."""

    lines: list[Line]
    kind: Kind = Kind.OTHER

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def words(self) -> list[str]:
        return [word for line in self.lines for word in line.words]

    @cached_property
    def size(self) -> float:
        return median(line.size for line in self.lines)

    @property
    def page(self) -> int:
        return self.lines[0].page

    @property
    def capitalized(self) -> float:
        """The share of words that start with a capital: high in names, titles and tables."""
        return sum(word[0].isupper() for word in self.words) / (len(self.words) or 1)


def measure_body(lines: list[Line]) -> Body:
    """Find the style of the running text: the one that holds most lower-case words before the references."""
    before = list(takewhile(lambda line: not names_references(line.text), lines))
    lines = before if sum(line.wide for line in before) >= 5 else lines
    weights: defaultdict[float, float] = defaultdict(float)
    for line in lines:
        weights[line.size] += sum(not word[0].isupper() for word in line.words) * (1 if line.wide else 0.1)
    size = max(weights, key=lambda size: (weights[size], size))
    # Methods or appendices in small print may be longer than the main text.
    size = max(other for other in weights if other <= 1.3 * size and weights[other] >= 0.6 * weights[size])
    body = [line for line in lines if abs(line.size - size) < 0.03 * size]
    steps = Counter(
        round((below.baseline - above.baseline) / size, 2)
        for above, below in pairwise(body)
        if above.wide and not ends_sentence(above.text) and 0.9 * size < below.baseline - above.baseline < 3.2 * size
    )
    sample = body[:: len(body) // 200 + 1]
    return Body(
        size,
        leading=max(sorted(step for step in steps if steps[step] > 1), key=steps.__getitem__, default=1.2),
        bold=sum(line.bold for line in sample) > 0.7 * len(sample),
        monospaced=sum(line.share("monospaced") for line in sample) > 0.7 * len(sample),
    )


def find_blocks(lines: list[Line], body: Body) -> list[TextBlock]:
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1], line, body):
            groups[-1].append(line)
        else:
            groups.append([line])
    blocks = [TextBlock(group) for group in groups]
    latest: dict[Kind, TextBlock] = {}
    for block in blocks:
        block.kind = _classify(block, latest.get(Kind.CAPTION), latest.get(Kind.PROSE), body)
        latest[block.kind] = block
    return blocks


def is_row(line: Line) -> bool:
    """Whether a line has the gaps of a table. Justified text stretches all its spaces alike."""
    if line.tabular or _LEADER.search(line.raw):
        return True
    gaps = line.gaps[1:] if LIST_ITEM.match(line.raw) or SECTION_NUMBER.match(line.raw) else line.gaps
    if not gaps or max(gaps) < 0.95 or _is_stretched(line):
        return False
    justified = abs(line.slack) < 0.3 and line.indent < 3 and len(line.words) > len(gaps) / 2
    if justified or (line.wide and sum(word.islower() for word in line.words) > 0.6 * len(gaps)):
        return max(gaps) > 3.5 or max(gaps) > max(2.3, 2.5 * median(gaps))
    return max(gaps) > 1.8 or sum(gap >= 0.95 for gap in gaps) >= max(2, len(gaps) / 3)


def _is_stretched(line: Line) -> bool:
    """Whether a few words are spread over a narrow column, as justifying without hyphenation does."""
    gaps = line.gaps
    fills_column = max(abs(line.slack), abs(line.indent)) < 0.1 and WIDE < (line.right - line.left) / line.size < 30
    is_even = max(gaps) - min(gaps) < 0.1 and sum(gaps) * line.size < 0.6 * (line.right - line.left)
    return fills_column and is_even and len(line.words) > len(gaps)


def _is_formula(line: Line) -> bool:
    """Whether a line is part of a displayed formula."""
    numbered = _EQUATION_NUMBER.fullmatch(line.runs[-1].text) and (not line.gaps or line.gaps[-1] > 0.9)
    if numbered and line.slack < 1:
        return True
    if line.indent > 0.7 and (OMISSION in line.text or "=" in line.raw or any(run.font.math for run in line.runs)):
        return sum(map(len, line.words)) < 0.35 * len(line.raw) or (line.indent > 2.5 and len(line.words) < 4)
    return False


def _continues(group: list[Line], line: Line, body: Body) -> bool:
    above = group[-1]
    if (above.page, above.column) != (line.page, line.column) or abs(above.size - line.size) > 0.06 * line.size:
        return False
    step = (line.baseline - above.baseline) / line.size
    open_ended = not ends_sentence(above.text) and above.slack < _room_needed(line)
    if not 0.5 < step < max(body.leading, 1.15) * (1.45 if open_ended else 1.14):
        return False
    if CAPTION.match(line.text) and ends_sentence(above.text) and len(line.words) > 3:
        return False
    announces = above.text.endswith(":") and not above.text.endswith(("http:", "https:"))
    if announces and line.indent > 0.5 and line.share("monospaced") == 1 > above.share("monospaced"):
        return False
    if above.tabular and group[0].tabular and not is_row(line) and not line.text[:1].islower():
        return False
    if _is_formula(above) != _is_formula(line) or is_row(above) != is_row(line):
        return open_ended and above.wide and abs(line.left - above.left) < 0.2 * line.size and len(group) > 1
    if above.bold != line.bold and not (open_ended and above.slack < 1 and not SECTION_NUMBER.match(group[0].raw)):
        return False
    if above.bold and line.bold:
        return not re.match(r"\d+(?:\.\d+)*\.? [A-Z]", line.raw)
    if line.text.startswith("•") or (LIST_ITEM.match(line.text) and above.text.endswith((".", ":", ";"))):
        return False
    if line.text[:1].islower() and not ends_sentence(above.text):
        return True
    shift = (line.left - above.left) / line.size
    if above.slack > _room_needed(line) + 1 and not _is_set_narrow(group, line):
        return False
    return not (ends_sentence(above.text) and shift > 0.6 and not (len(group) == 1 and LIST_ITEM.match(above.text)))


def _room_needed(line: Line) -> float:
    """Return the ems that this line's first word would have taken on the line above."""
    return line.first_word + 1.5


def _is_set_narrow(group: list[Line], line: Line) -> bool:
    """Whether the last line only looks short because the block is narrower than its column, as abstracts are."""
    above = group[-1]
    right = max(other.right for other in (*group[-4:], line))
    return above.wide and (right - above.right) / line.size < _room_needed(line) and (len(group) > 1 or line.wide)


def _classify(block: TextBlock, last_caption: TextBlock | None, last_prose: TextBlock | None, body: Body) -> Kind:
    lines, first = block.lines, block.lines[0]
    small = block.size < 0.955 * body.size
    if CAPTION.match(block.text) and not _is_cross_reference(block, last_prose):
        return Kind.CAPTION
    if len(lines) == 1 and (names_other_matter(block.text) or names_abstract(block.text)):
        named = block.text[0].isupper() or block.text[0].isdigit() or not block.text.isascii()
        if named and not is_row(first) and (first.bold or not ends_sentence(block.text)):
            stands_out = block.size > 0.75 * body.size and (first.bold or first.indent < 1 or not small)
            return Kind.HEADING if stands_out else Kind.OTHER
    if sum(map(_is_formula, lines)) > len(lines) / 2:
        return Kind.OTHER if small else Kind.FORMULA
    if sum(map(is_row, lines)) > len(lines) / 2:
        return Kind.OTHER
    if not body.monospaced and all(line.share("monospaced") > 0.9 for line in lines[:3]):
        return Kind.OTHER  # program code
    if _is_heading(block, body):
        return Kind.HEADING
    if first.starts_with_mark and (small or len(first.words) > 1 and first.words[0][0].isupper()):
        return Kind.OTHER
    if last_caption and _is_rest_of_caption(last_caption, block, body):
        return Kind.CAPTION
    if not _reads_as_prose(block):
        return Kind.OTHER
    return Kind.SMALL_PRINT if small else Kind.PROSE


def _is_cross_reference(block: TextBlock, last_prose: TextBlock | None) -> bool:
    """Whether "Table 2. We" at the top of a column ends the sentence that was broken off with "shown in"."""
    if last_prose is None or block.lines[0].runs[0].font.bold or abs(block.size - last_prose.size) > 0.2:
        return False
    return bool(re.match(r"\S+ \S+\.", block.text) and _LEADS_TO_REFERENCE.search(last_prose.text[-20:]))


def _is_rest_of_caption(caption: TextBlock, block: TextBlock, body: Body) -> bool:
    above, first = caption.lines[-1], block.lines[0]
    step = (first.baseline - above.baseline) / first.size
    if above.page != first.page or step <= 0 or first.left > above.right or first.right < above.left:
        return False
    if len(caption.words) < 3 or above.bold:  # a label or title on a line of its own
        return step < 1.7
    return step < 1.1 * body.leading and above.slack < 1.5 and abs(above.size - first.size) < 0.2


def _is_heading(block: TextBlock, body: Body) -> bool:
    first, text = block.lines[0], block.text
    if len(block.lines) > 3 or len(block.words) > 25 or not block.words or text[0].islower() or text[-1] in ",;":
        return False
    numbered = SECTION_NUMBER.match(text) is not None
    if block.size > 1.08 * body.size:
        return not (ends_sentence(text) and len(block.words) > 8)
    if block.size < 0.78 * body.size:
        return False
    if all(line.bold for line in block.lines) and not body.bold:
        return block.size >= 0.88 * body.size or numbered
    if ends_sentence(text) or len(block.lines) > 2:
        return False
    if numbered and (text.isupper() or first.share("italic") > 0.9):
        return True
    plain = len(block.lines) == 1 and first.slack > 3 and block.size > 0.955 * body.size and text[-1] != ":"
    return plain and first.indent < 0.5 and len(block.words) <= 10 and OMISSION not in text


def _reads_as_prose(block: TextBlock) -> bool:
    lines, first = block.lines, block.lines[0]
    at_margin, is_closed = first.indent < 3.2, ends_sentence(block.text)
    if LIST_ITEM.match(block.text) and first.indent < 6 and len(block.words) > 1:
        return True
    if any(line.wide or (at_margin and line.slack < 6 and len(line.words) > 3) for line in lines):
        is_worded = sum(map(len, block.words)) >= 0.35 * len(block.text)
        return (is_worded or len(lines) == 1) and (at_margin or is_closed or len(lines) > 2)
    # What remains is the end of a paragraph, the words between two formulas, or a narrow column.
    if at_margin and (is_closed or block.text.endswith((":", ",")) or _LINKING_WORD.match(block.text)):
        return True
    return is_closed and len(lines) > 3 and len(block.words) > 3 * len(lines)
