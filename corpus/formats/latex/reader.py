"""LaTeX source."""

import re

from ...dates import find_year
from ...documents import Document
from ...sources.aliases import find_doi
from ...text.repairs import OMISSION
from ..file import InputFile
from ..papers import Paragraph, paper, tidy
from .files import whole_source
from .markup import HEADING_MARK, Converter, Source

_FIELD = re.compile(r"\\(title|author|date|doi|acmDOI|acmYear|abstract)\b\*?")


def read_latex(file: InputFile) -> list[Document]:
    text, path = file.text(), file.path
    source = Source(whole_source(text, path, file.notices, set()))
    front, body = _split_front(source.text)
    converter = Converter()
    converter.text(front)  # for its macros
    fields: dict[str, list[str]] = {}
    end = 0
    for command in _FIELD.finditer(source.text):
        if command.start() >= end:
            value, end = source.argument(command.end())
            if command[1] != "abstract" or command.start() < len(front):
                fields.setdefault(command[1].removeprefix("acm").lower(), []).append(value)
    stated = re.search(r"\\begin\{abstract\}", front)
    abstracts = [front[stated.end() :].partition("\\end{abstract}")[0]] if stated else fields.get("abstract", [])
    abstract = "".join(f"\\section{{Abstract}}{value}\n\n" for value in abstracts)
    content = converter.text(abstract + body)

    def field(name: str) -> str:
        return tidy(converter.text(fields.get(name, [""])[0]))

    document = paper(
        path,
        map(_paragraph, re.split(r"\n\s*\n", content)),
        title=field("title"),
        authors=[name for value in fields.get("author", []) for name in _authors(value, converter)],
        year=find_year(field("date") or field("year")),
        doi=find_doi(field("doi")),
    )
    return [document]


def _split_front(source: str) -> tuple[str, str]:
    """Return the preamble with the title page, and the text."""
    start = source.find("\\begin{document}") + 1
    start = start and start + len("begin{document}")
    title = re.compile(r"\\(?:maketitle\b|end\{frontmatter\}|section\b|chapter\b)").search(source, start)
    if title and title[0] not in ("\\section", "\\chapter"):
        start = title.end()
    return source[:start], source[start:].partition("\\end{document}")[0]


def _paragraph(text: str) -> Paragraph:
    text = text.strip()
    if text[:1] == HEADING_MARK and text[1:2].isdecimal():
        return Paragraph(tidy(text[2:]).rstrip(".:"), int(text[1]))
    return Paragraph(tidy(text))


def _authors(markup: str, converter: Converter) -> list[str]:
    """In each block of `\\author`, the first line holds the names and the others their addresses."""
    lines = (re.split(r"\\\\", block)[0] for block in re.split(r"\\(?:and|And|AND)\b", markup))
    text = ",".join(converter.text(re.sub(r"\\q?quad", ",", line)) for line in lines).replace(OMISSION, "")
    return re.split(r",|\band\b", re.sub(r"\S*@\S*|[⁰¹²³⁴-⁹*†‡]|\^\S+", "", text[:20_000]))
