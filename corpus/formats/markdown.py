"""Markdown without its markup. The text keeps its length, so that offsets point into the file."""

import re

from ..documents import Document
from ..sources.aliases import with_aliases
from ..text.repairs import superscript
from .file import InputFile

_MARKUP = "\u2060"  # an invisible character, which words and quoted sentences drop

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[\w-]+:.*\n)(?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^([\w-]+):[ \t]*(\S.*)$", re.MULTILINE)
_FENCE = re.compile(r" {0,3}(```+|~~~+|\$\$(?=\s*$))")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
# Rules and underlines, table rows, and link definitions.
_NOT_TEXT = re.compile(r"[-=*_ \t|:]+$|\s*\|.*\|\s*$| {0,3}\[[^\]^]{1,200}\]:\s")
_QUOTE = re.compile(r"(?: {0,3}>)+")
_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}\)){0,1000}\)"
_DROPPED = re.compile(
    rf"!\[[^\[\]]{{0,500}}\]{_TARGET}|\[\^[^\[\]\s]{{1,30}}\]:?|\\(?=[*_`#<>$~^\[\]])"
    r"|~~(?=\S)[^~]{1,1000}(?<=\S)~~|<(del|s|strike)>[^<]{0,1000}</\1>"
    r"|</?(?:a|b|i|u|p|em|br|div|img|span|strong|sub|sup|center|details|summary)(?:\s[^<>]{0,500})?/?>"
)
_WRAPPERS = (
    re.compile(rf"\[([^\[\]]{{1,500}})\](?:{_TARGET}|\[[^\[\]\d]{{1,100}}\])"),
    re.compile(r"`{1,2}([^`]{1,500})`{1,2}"),
    re.compile(r"\*\*(?=\S)((?:[^*]|\*(?!\*)){1,1000}?)(?<=\S)\*\*"),
    re.compile(r"(?<![\w*])\*(?=\S)([^*]{1,500})(?<=\S)\*(?!\*)"),
    re.compile(r"(?<!\w)_{1,3}(?=\S)([^_]{1,500})(?<=\S)_{1,3}(?!\w)"),
)


def read_markdown(file: InputFile) -> list[Document]:
    text, fields = without_markup(file.text())
    fields = with_aliases(fields)
    return [Document(file.path.name, text, None, fields.pop("title", None), str(file.path), fields)]


def without_markup(text: str) -> tuple[str, dict[str, str]]:
    """Return the prose, and the fields of any front matter. The first heading stands in for a missing title."""
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value.strip().strip("\"'[]") for name, value in _FIELD.findall(front[1])}
        text = " " * (front.end() - 1) + "\n" + text[front.end() :]
    lines, closing = text.split("\n"), None
    for number, line in enumerate(lines):
        fence = _FENCE.match(line)
        if closing is not None:
            lines[number] = " " * len(line)
            closing = None if closing in line else closing
        elif fence or line.lstrip().startswith("<!--"):
            lines[number] = " " * len(line)
            closing = fence[1] if fence else None if "-->" in line else "-->"
        elif _NOT_TEXT.match(line):
            lines[number] = " " * len(line)
        elif quoted := _QUOTE.match(line):
            lines[number] = " " * quoted.end() + line[quoted.end() :]
        elif heading := _HEADING.match(line):
            fields.setdefault("title", _inline(heading[1]).replace(_MARKUP, "").strip("# "))
    return _inline("\n".join(lines)), fields


def _inline(text: str) -> str:
    text = re.sub("<sup>([^<>]{1,40})</sup>", lambda match: superscript(match[1]).ljust(len(match[0]), _MARKUP), text)
    text = _DROPPED.sub(lambda match: _MARKUP * len(match[0]), text)
    for wrapper in _WRAPPERS:
        text = wrapper.sub(_unwrapped, text)
    return text


def _unwrapped(match: re.Match[str]) -> str:
    if "\n\n" in match[0]:
        return match[0]
    return _MARKUP * (match.start(1) - match.start()) + match[1] + _MARKUP * (match.end() - match.end(1))
