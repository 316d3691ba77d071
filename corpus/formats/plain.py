"""Plain text, and subtitles in SRT, WebVTT and SBV."""

import html
import re

from ..documents import Document
from ..errors import InputError
from ..text.repairs import clean_line, clean_paragraphs, without_ideograph_spaces
from ..text.transcripts import SPEAKER, chat_labels
from .file import InputFile

# Exports whose records cannot be told apart with certainty.
_UNREAD_EXPORTS = {
    "Scopus": re.compile(r"\A\s*Scopus\s+EXPORT DATE:", re.IGNORECASE),
    "PubMed (Summary)": re.compile(r"\A\s*1: .{10,2000}?PMID:\s\d+", re.DOTALL),
    "a database": re.compile(r"^(?:ABSTRACT|Abstract): *\S.*?^(?:ABSTRACT|Abstract): *\S", re.DOTALL | re.MULTILINE),
}
_TIMING = r"[\d:.,]+(?: *-->|,\d+:).*\n"
_CUE_TEXT = re.compile(rf"^{_TIMING}((?:(?!(?:\d+\n)?{_TIMING}).+\n?)+)", re.MULTILINE)
_NEW_VOICE = re.compile(rf"(?:>> ?|-(?!\d) ?)?(?:<v[^ >]* ([^>]*)>|({SPEAKER}): )|>> ?|-(?!\d) ?")
_NOT_SPOKEN = re.compile(r"</?[\w:.]+(?: [^<>]*)?>|\{\\[^{}]*\}|\[[^\[\]\d]{1,40}\]|♪")
_SOUND = re.compile(r"^\([^()\d]{1,30}\)(?: (?=[A-Z])|$)")  # "(door slams)"


def read_plain(file: InputFile) -> list[Document]:
    text = file.text()
    for name, sign in _UNREAD_EXPORTS.items():
        if sign.search(text, 0, 1 << 16):
            raise InputError(f"{file.path}: several records in the plain text of {name}; export them as RIS or CSV")
    return [Document(file.path.name, text, source=str(file.path))]


def read_subtitles(file: InputFile) -> list[Document]:
    """Join the cues into running text, with a paragraph for each speaker's turn."""
    cues = [line for cue in _CUE_TEXT.findall(file.text()) for line in cue.splitlines()]
    lines = [clean_line(html.unescape(re.sub(r"</?(?:font|[biu])\b[^<>]*>", "", line))) for line in cues]
    names = {label["untimed"] for label in chat_labels("\n".join(lines))}
    text, speaker, previous = [], None, None
    for line in lines:
        if (name := line.partition(": ")[0]) in names:
            line = f"<v {name}>{line[len(name) + 2 :]}"
        if voice := _NEW_VOICE.match(line):
            name, line = voice[1] or voice[2], line[voice.end() :]
            text.append("\n\n" if name is None or name != speaker else "")
            speaker = name
        spoken = _SOUND.sub("", clean_line(_NOT_SPOKEN.sub("", line)))
        if spoken and spoken != previous:  # rolling captions repeat each line
            text.append(previous := spoken)
    joined = re.sub(r"(?:\.\.\.|…) +(?:\.\.\.|…)", " ", " ".join(text))  # dots carry a sentence to the next cue
    return [Document(file.path.name, without_ideograph_spaces(clean_paragraphs(joined)), source=str(file.path))]
