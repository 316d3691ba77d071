"""Speakers' names and times in transcripts, which are neither counted nor quoted."""

import re
from collections import Counter

_NAME = r"(?:[^\W\d_a-zß-ÿа-яα-ω][\w.'’-]{0,25}|de|van|von|der)"
SPEAKER = rf"(?!(?:Fig|Tab)\w*\.? \d){_NAME}(?:,? {_NAME}){{0,3}}(?: ?\d{{1,3}})?(?: \([^\d()\n]{{1,30}}\))?"
_CLOCK = r"\d{1,2}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: [AP]M)?"
_TIME = rf"[\[(#]?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK}|-\d)?[\])#]?"
_TURN = re.compile(
    r"^[ \t\u2060]{0,8}(?:"
    rf"{_TIME}\s{{1,4}}(?:- )?{SPEAKER}\u2060*(?:[:：]|\t|(?=\n\w))"  # "[00:15] Ada:"
    rf"|{SPEAKER}\u2060*:?[ \t\u2060]{{1,4}}{_TIME}:?(?= *$| +[^\sa-z])"  # "Ada (00:15):"
    rf"|{_TIME}(?= *$)|[\[(]{_CLOCK}[\])]|\d\d:\d\d:\d\d\b"
    rf"|(?P<untimed>{SPEAKER})\u2060*(?::(?=[\s\u2060])|：)"
    r")[ \t\u2060]*",
    re.MULTILINE,
)
_ROLE = re.compile(r"(?i:interview|respondent|participant|moderator|speaker|researcher)|[QAIRP]\d*$")
_MOST_CHARACTERS_A_TURN = 2000  # on average. A paper with an odd "Note:" is no transcript


def without_speakers(text: str) -> str:
    """Return a text of the same length in which a blank line stands for the label of each turn."""
    if "\n" not in text or (":" not in text and "：" not in text):
        return text
    labels = list(_TURN.finditer(text))
    turns = Counter(label["untimed"] for label in labels)
    sure = sum(count for name, count in turns.items() if name is None or count > 1 or _ROLE.match(name))
    if sure < 2 or sure * _MOST_CHARACTERS_A_TURN < len(text):
        return text
    return _TURN.sub(_blank, text)


def _blank(label: re.Match[str]) -> str:
    """A bare time may stand inside a sentence, so it starts no paragraph."""
    is_turn = any(map(str.isalpha, label[0]))
    return "\n".ljust(len(label[0])) if is_turn else "\u2060" * len(label[0])
