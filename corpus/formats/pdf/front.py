"""The first page: title, authors, year and DOI, and where the paper's own text begins."""

import math
import re
from itertools import pairwise
from typing import Any

from ...dates import find_year
from ...sources.aliases import find_doi
from ...text.hyphens import LineJoiner
from ...text.matter import is_note, names_abstract
from ...text.repairs import OMISSION, clean_line, ends_sentence, word_set
from .blocks import Body, Kind, TextBlock
from .lines import Line
from .spelling import is_script

_AFFILIATION = re.compile(
    r"@|\b(?:univ|institu|department|dept|school|college|facult|laborator|labs?\b|cent(?:er|re)\b|academy|research"
    r"|hospital|inc\b|corp|ltd|gmbh|group|division|science|engineering|technolog|comput|member|ieee|journal"
    r"|consortium|foundation)",
    re.IGNORECASE,
)
_NAME_PART = re.compile(r"[^\W\d_][\w.'’-]*")
_PARTICLES = word_set("van von de der den del della di da dos du la le bin al ter")
_NOT_A_TITLE = re.compile(
    r"untitled|^microsoft \w+ -|\.(?:pdf|docx?|dvi|tex|indd|qxd|html?|ps|rtf|odt)$|^doi:|^\S*$"
    r"|\d\.\.\d|\d{6}",
    re.I,
)
# The kinds of article that journals print above the title, without spaces: capitals come out as "R E S EAR CH".
_KIND_OF_ARTICLE = re.compile(
    r"(?:original|research|review|regular|short|brief|full(?:length)?|case|clinical|systematic|study|special|issue|open"
    r"|access|article|paper|report|communications?|investigation|contribution|protocol|letter|editorial|perspective"
    r"|commentary|methodology|accepted|author|manuscript|nihpublic|hhspublic|inpress|journalpreproof|abstract)+"
)
_JOURNAL = re.compile(
    r"(?:\w+ ){0,2}(?:Journal|Annals|Proceedings|Transactions|Archives|Bulletin) o[fn]"
    r"|\S*\d{4}\S*$|arXiv:|PLOS |(?:THE )?JOURNAL OF|BMC |Frontiers in "
    r"|(?:[A-Z&][\w-]* ){1,4}(?:Letters|Journal|Reports|Reviews|Communications|Quarterly|Transactions)$"
)
_VOLUME = r"(?:vol(?:ume|\.)? ?\d|\d+ ?\(\d{4}\)|\(\d{4}\),? \d|\d{4}[;,] ?\d+ ?[:,(])"
_COVER = re.compile(
    r"citation for (?:published|the original|this)|general rights|take.?down|document version|version of record"
    r"|download date|to cite this|this (?:is (?:an?|the)|version)[^.]{0,40}(?:accepted|published|post-?print|available)"
    r"|terms (?:and|&) conditions|terms of use|stable url|repository|open.access archive|hal id|eprints|permalink"
    r"|submit your article|article views|see discussions, stats|all content following this page|recommended citation"
    r"|follow this and additional works|you may also like|this is a pdf file of|please cite this|to appear in:",
    re.IGNORECASE,
)
_PUBLICATION = re.compile(
    r"©|copyright|\(c\)|proceedings|published|journal|\bvol(?:ume|\.)|conference|transactions|preprint|\bdated?\b"
    r"|\b(?:january|february|march|april|may|june|july|august|september|october|november|december)\b"
    r"|\(\d{4}\) \d|\d{4}; ?\d",
    re.IGNORECASE,
)


def remove_cover(pages: list[list[Line]]) -> list[Line]:
    """Empty the first page if a repository or publisher has put it before the paper, and return its lines."""
    lines = pages[0] if pages else []
    text = " ".join(line.raw for line in lines)
    signs = {found.lower() for found in _COVER.findall(text)}
    has_text = any(re.fullmatch(r"(?:1\.? )?(?:introduction|background)", line.raw, re.IGNORECASE) for line in lines)
    if len(signs) < 2 or has_text or text.count(" ") > 600 or not any(pages[1:]):
        return []
    pages[0] = []
    return lines


def read_front(
    blocks: list[TextBlock], running: list[Line], body: Body, properties: dict[str, str], cover: list[Line]
) -> tuple[dict[str, Any], list[TextBlock]]:
    """Return the citation's fields and the text's blocks. The file's `properties` count only if the page agrees."""
    first_page = [block for block in blocks if block.page == blocks[0].page]
    stated_title = "" if _NOT_A_TITLE.search(stated := clean_line(properties.get("Title", ""))) else stated
    title = _title_blocks(_above_the_text(first_page), body, stated_title, running)
    skipped = first_page.index(title[-1]) + 1 if title else 0
    start = _start_of_text(blocks, body, skipped)
    title = title if start >= skipped else []
    printed = _letters(" ".join(line.raw for block in first_page for line in block.lines))
    if title and _letters(title[0].text)[:20] not in _letters(stated_title) or _is_label(stated_title):
        stated_title = ""
    lines = [line for block in title for line in block.lines]
    texts = [line.raw.rstrip("⋆∗*†‡, ") if OMISSION in line.text else line.text for line in lines]
    joiner = LineJoiner("\n".join(line.text for block in first_page for line in block.lines))
    printed_title = "".join(map(joiner.continued, texts, [*texts[1:], ""]))
    authors = _names(first_page[skipped:start]) if title else []
    stated_authors = [name for name in re.split(r"\s*(?:;|,|\band\b)\s*", properties.get("Author", "")) if name]
    if stated_authors and all(_letters(name) in printed for name in stated_authors):
        authors = stated_authors if len(stated_authors) > 1 or not authors else authors

    aside = [line.raw for line in running if line.page <= blocks[0].page + 1]
    for index, block in enumerate(first_page):
        if index < start or block.kind is not Kind.PROSE or is_note(block.text):
            aside += [line.raw for line in block.lines]
    aside.sort(key=lambda text: bool(re.search("received|revised|accepted|submitted", text, re.IGNORECASE)))
    years = (find_year(re.sub(r"\d+ ?[–-] ?\d+|10\.\d{4}\S+", "", text)) for text in aside if _PUBLICATION.search(text))
    on_cover = " ".join(line.raw for line in cover)
    name = stated_title if len(_letters(stated_title)) >= len(_letters(printed_title)) - 1 else printed_title
    year = next(filter(None, years), "") or find_year(" ".join(re.findall(r"\(\d{4}\)", on_cover)))
    doi = find_doi(" ".join([*aside, properties.get("Subject", ""), on_cover]))
    return {"title": name, "authors": authors, "year": year, "doi": doi}, blocks[start:]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _start_of_text(blocks: list[TextBlock], body: Body, after: int) -> int:
    """Return the index of the abstract's heading, or else of the first paragraph or its heading, from `after` on."""
    early = [block for block in blocks if block.page <= blocks[0].page + 1]
    for index, block in enumerate(early[after:], after):
        if names_abstract(block.text):
            block.kind = Kind.HEADING
            return index
        if block.kind in (Kind.PROSE, Kind.SMALL_PRINT) and _is_paragraph(block):
            if block.kind is Kind.SMALL_PRINT:
                labelled = block.text.lower().startswith(("abstract", "summary"))
                comes_later = any(names_abstract(other.text) for other in early[index:])
                if not labelled and (len(block.words) < 20 or comes_later):
                    continue
                _keep_abstract(early[index:])
            above = early[index - 1]
            is_heading = above.kind is Kind.HEADING and above.lines[0].indent < 1 and above.lines[0].bold
            is_headed = is_heading and index > max(1, after) and above.size < max(each.size for each in early[:index])
            return index - 1 if is_headed else index
    return 0


def _is_paragraph(block: TextBlock) -> bool:
    text = block.text
    if is_note(text) or "@" in text or len(block.words) < 4 or block.capitalized > 0.55:
        return False
    if len(_AFFILIATION.findall(text)) > len(block.words) / 8 and block.capitalized > 0.35:
        return False
    return ends_sentence(text) or len(block.words) > 25 or bool(re.search(r"[a-z]{2}[.。] ", text))


def _keep_abstract(blocks: list[TextBlock]) -> None:
    for block in blocks:
        if block.kind is not Kind.SMALL_PRINT or abs(block.size - blocks[0].size) > 0.15:
            break
        block.kind = Kind.PROSE


def _above_the_text(page: list[TextBlock]) -> list[TextBlock]:
    """Return the blocks that stand higher than every paragraph that is read before them: a sidebar is read first."""
    found, top = [], math.inf
    for block in page:
        is_text = block.kind is Kind.PROSE or (block.kind is not Kind.HEADING and len(block.words) > 60)
        if (is_text and _is_paragraph(block)) or names_abstract(block.text):
            top = min(top, block.lines[0].baseline)
        elif block.lines[0].baseline < top - 2 * block.size:
            found.append(block)
    return found


def _is_label(text: str) -> bool:
    """Whether a text names a kind of article, a journal or a number."""
    return bool(_KIND_OF_ARTICLE.fullmatch(_letters(text)) or _JOURNAL.match(text))


def _title_blocks(blocks: list[TextBlock], body: Body, stated: str, running: list[Line]) -> list[TextBlock]:
    """The largest text that is no journal's name, or the text that the file states. It may be in several blocks."""
    lines = [line.raw.lower() for line in (*running[:20], *(line for block in blocks for line in block.lines))]

    def is_journal(block: TextBlock) -> bool:
        with_volume = re.compile(rf"{re.escape(block.text.lower())},? {_VOLUME}")
        is_short = len(block.words) <= 8 and len(block.lines) <= 2
        has_homepage = below[block].text.lower().startswith("journal homepage")
        return is_short and (has_homepage or any(map(with_volume.search, lines)))

    below = dict(pairwise([*blocks, *blocks[-1:]]))
    large = [block for block in blocks if block.size >= 1.08 * body.size or block.lines[0].bold]
    worded = [block for block in large if block.words and not _is_label(block.text) and not is_journal(block)]
    if not worded:
        return []
    largest = max(worded, key=lambda block: round(block.size))
    opening = _letters(stated)[:20] if len(stated.split()) > 3 and not _is_label(stated) else None
    rivals = [block for block in worded if opening and _letters(block.text).startswith(opening)]
    if not rivals and len(largest.words) <= 3:  # a masthead, if a longer line below it is large too
        lower = (block for block in worded[worded.index(largest) + 1 :] if len(block.words) > 4)
        rivals = [block for block in lower if 1.4 * body.size < block.size < largest.size - 0.3 and not _names([block])]
    largest = max(rivals, key=lambda block: round(block.size), default=largest)
    title = [largest]
    for block in blocks[blocks.index(largest) + 1 :]:
        step = block.lines[0].baseline - title[-1].lines[-1].baseline
        if abs(block.size - largest.size) > 0.3 or not 0 < step < 1.7 * block.size:
            break
        title.append(block)
    return title


def _names(blocks: list[TextBlock]) -> list[str]:
    """Return the personal names set in the same style as the first one below the title."""
    names: list[str] = []
    style = None
    for line in sorted((line for block in blocks for line in block.lines), key=lambda line: round(line.baseline / 3)):
        cells, right = [""], line.left
        for run in line.runs:
            is_mark = is_script(run, line.size, line.baseline)
            if is_mark or run.left - right > 0.55 * line.size:
                cells.append("")
            if not is_mark:
                cells[-1] += " " * (run.left - right > 0.15 * line.size) + run.text
            right = run.right
        parts = [clean_line(part) for cell in cells for part in re.split(r"[,;&·•∗*†‡]|\band\b|\bAND\b|^by\b", cell)]
        found = [part for part in parts if _is_name(part)]
        alike = style == (line.size, line.runs[0].font) and not _AFFILIATION.search(line.raw)
        if found and (alike or (style is None and not line.starts_with_mark)):
            style = line.size, line.runs[0].font
            names += found
    return list(dict.fromkeys(names))


def _is_name(text: str) -> bool:
    parts = text.split()
    shaped = all(part in _PARTICLES or (_NAME_PART.fullmatch(part) and part[0].isupper()) for part in parts)
    return 2 <= len(parts) <= 5 and shaped and not _AFFILIATION.search(text) and not re.search(r"\d", text)
