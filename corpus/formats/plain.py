"""Plain text, and subtitles in SRT and WebVTT."""

import html
import re

from ..documents import Document
from ..errors import InputError
from ..text.repairs import clean_line
from ..text.transcripts import SPEAKER
from .file import InputFile

# Exports whose records cannot be told apart with certainty.
_UNREAD_EXPORTS = {
    "Scopus": re.compile(r"\A\s*Scopus\s+EXPORT DATE:", re.IGNORECASE),
    "PubMed (Summary)": re.compile(r"\A\s*1: .{10,2000}?PMID:\s\d+", re.DOTALL),
    "a database": re.compile(r"^(?:ABSTRACT|Abstract): *\S.*?^(?:ABSTRACT|Abstract): *\S", re.DOTALL | re.MULTILINE),
}
_CUE_TEXT = re.compile(r"^[\d:.,]+ *-->.*\n((?:.+\n?)+)", re.MULTILINE)
_NEW_VOICE = re.compile(rf"<v[^ >]* ([^>]*)>|({SPEAKER}): |(?:>>|-) ?")
_NOT_SPOKEN = re.compile(r"</?[\w:.]+(?: [^<>]*)?>|\{\\[^{}]*\}|\[[^\[\]\d]{1,40}\]|♪")


def read_plain(file: InputFile) -> list[Document]:
    text = file.text()
    for name, sign in _UNREAD_EXPORTS.items():
        if sign.search(text, 0, 1 << 16):
            raise InputError(f"{file.path}: several records in the plain text of {name}; export them as RIS or CSV")
    return [Document(file.path.name, text, source=str(file.path))]


def read_subtitles(file: InputFile) -> list[Document]:
    """Join the cues into running text, with a paragraph for each speaker's turn."""
    turns: list[list[str]] = [[]]
    speaker = previous = None
    for line in (line for cue in _CUE_TEXT.findall(file.text()) for line in cue.splitlines()):
        line = clean_line(html.unescape(line))
        if voice := _NEW_VOICE.match(line):
            name, line = voice[1] or voice[2], line[voice.end() :]
            if name is None or name != speaker:
                turns.append([])
            speaker = name
        spoken = " ".join(_NOT_SPOKEN.sub("", line).split())
        if spoken and spoken != previous and not line.isdigit():  # rolling captions repeat each line
            turns[-1].append(previous := spoken)
    return [Document(file.path.name, "\n\n".join(" ".join(turn) for turn in turns if turn), source=str(file.path))]
