"""Mend hyphenation, wrapped lines and ligatures.

A document keeps the text that the user gave, so that offsets point into it. `mend` therefore never changes a text's
length: what should vanish becomes a soft hyphen, which `clean_line` drops from words and quoted sentences.
"""

import functools
import re

from .hyphens import LineJoiner
from .repairs import COLOUR_CODE, ENTITY, IDEOGRAPH, clean_line, unescaped
from .transcripts import without_speakers, without_times

HIDDEN = "\u00ad"

_ESCAPED_CHARACTER = re.compile(r"_x00(0[9AD])_|<U\+([0-9A-F]{4})>")  # as pandas leaves Excel's, and as R writes
_LINE_ENDS = "\r\v\f\x85\u2028\u2029"
_UNSPACED_WRAP = re.compile(rf"(?<={IDEOGRAPH.pattern}) ?\n(?={IDEOGRAPH.pattern})")
# A pattern that opens with a literal is searched several times faster, so each hyphen has its own.
_BROKEN_WORD = {
    hyphen: re.compile(rf"{hyphen}(?<=[^\W\d_]{hyphen})([ \t]{{0,3}}\n[ \t]{{0,40}}| )(?=([^\W\d_]{{1,40}})(.?))")
    for hyphen in "-\u2010\u00ad"
}
_HTML_BREAK = re.compile(r"<(?:br ?/?|/?p)>", re.IGNORECASE)
# A backslash and an "n", but not in a path, in a command of LaTeX, or alone between spaces or quotation marks.
_ESCAPED_LINE_END = re.compile(
    r"(?:\\r)?\\n(?<![\\:]\\n)(?!(?:u|e|eq|i|ot|otin|abla|ew[a-z]+|o(?:indent|number|cite|rmal\w+))\b|\w*(?:\{|\\[^nr]))"
    r"(?!(?<=[ '\"`]\\n)[ '\"`])"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*•◦▪‣]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_OPEN_ENDING = re.compile(r"(?:,| (?:an?|the|of|and|or|in|on|by|to|for|with|from|as|at|that|is|are))$")
_joiner = functools.lru_cache(maxsize=2)(LineJoiner)  # a document's sentences are quoted one after another


def clean(text: str) -> str:
    """Return the text as it is analysed: one paragraph or heading a line, with words mended."""
    return "\n\n".join(filter(None, map(clean_line, mend(text).split("\n"))))


def quote(text: str, start: int, end: int) -> str:
    """Return the sentence `text[start:end]`, as people should see it."""
    return clean_line(_mend_words(_unified(text[start:end]), text), keep_controls=True)  # outputs show them as text


def mend(text: str) -> str:
    """Join broken words and wrapped lines, keeping the length. Each line end that remains ends a sentence."""
    unified = _unified(without_speakers(text))
    mended = _mend_words(unified, text)
    if "<" in mended:  # scraped reviews and posts keep these
        mended = _HTML_BREAK.sub(lambda tag: "\n\n".ljust(len(tag[0])), mended)
    if "\n" not in mended:
        return mended
    # The width comes from the lines as they were: mending a word has joined two of them.
    lengths = sorted(filter(None, map(len, map(str.rstrip, unified.split("\n"))))) or [0]
    width = max(50, lengths[int(0.9 * len(lengths))])
    lines = mended.split("\n")
    joints = [" " if _is_wrapped(line, after, width) else "\n" for line, after in zip(lines, lines[1:], strict=False)]
    return "".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=True))


def _unified(text: str) -> str:
    """Give a text one kind of line end, undo the escapes of scraped posts, and hide colour codes and time stamps."""
    if "&" in text:
        text = ENTITY.sub(lambda entity: unescaped(entity[0]).ljust(len(entity[0]), "\u2060"), text)
    if ("_" in text and "_x" in text) or ("<" in text and "<U" in text):
        text = _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1] or code[2], 16)).rjust(len(code[0]), "\u2060"), text)
    if "\\n" in text:
        text = _ESCAPED_LINE_END.sub(lambda escape: "\n".ljust(len(escape[0])), text)
    if "\x1b" in text:
        text = COLOUR_CODE.sub(lambda code: "\u2060" * len(code[0]), text)
    for line_end in _LINE_ENDS:
        if line_end in text:
            text = text.replace("\r\n", " \n").replace(line_end, "\n")
    return without_times(text)


def _is_wrapped(line: str, after: str, width: int) -> bool:
    """Whether the line ends only because the next word did not fit."""
    line, opening = line.rstrip(), after.lstrip()[:40]
    if not line or not opening or not any(map(str.isalnum, line[-80:])) or line.startswith("#"):
        return False
    is_full = width <= 200 and len(line) + 1 + len(opening.split()[0]) > 0.85 * width
    if _LIST_ITEM.match(opening) and line.rfind("(") <= line.rfind(")"):
        return is_full and line[-1] not in ".:;!?" and not opening.startswith(tuple("-*•◦▪‣"))
    if line[-1] in ".!?":
        return is_full and not (len(after) < width / 2 and after.rstrip()[-1].isalpha())  # a heading follows
    return is_full or opening[0].islower() or bool(_OPEN_ENDING.search(line[-6:]))


def _mend_words(part: str, document: str) -> str:
    def join(match: re.Match[str]) -> str:
        hyphen, gap, right = match[0][0], match[1], match[2]
        if hyphen == HIDDEN:
            return HIDDEN * len(match[0]) if "\n" in gap or right[0].islower() else match[0]
        before, joiner = clean_line(match.string[max(0, match.start() - 60) : match.start()]), _joiner(document)
        if "\n" in gap:
            joint: str | None = joiner.joint(before, clean_line(right) + match[3])
        else:  # the line end has become a space, if there was one
            joint = joiner.spelling(left := re.split(r"[\W\d_]", before)[-1], clean_line(right))
            joint = joint if joint or right[0].islower() or left.isupper() else None
        return match[0] if joint in (None, "- ") else (hyphen if joint else HIDDEN) + HIDDEN * len(gap)

    for hyphen, pattern in _BROKEN_WORD.items():
        if hyphen in part:
            part = pattern.sub(join, part)
    if "\n" in part and ("，" in part or "、" in part or "。" in document[:5000]):
        part = _UNSPACED_WRAP.sub(_unspaced_joint, part)
    return part


def _unspaced_joint(match: re.Match[str]) -> str:
    """Chinese and Japanese wrap inside words. A short line is a heading."""
    before = match.string[max(0, match.start() - 20) : match.start()]
    return match[0] if "\n" in before or len(before) < 20 else HIDDEN * len(match[0])
