"""Speakers' names and times in transcripts and chat logs, which are neither counted nor quoted."""

import re
from collections import Counter

_NAME = r"(?:[^\W\d_a-zß-ÿа-яα-ω][\w.'’\u0300-\u036f-]{0,25}|i[A-Z]\w+|de|van|von|der|to)"
_ROLE = r"(?i:interview(?:er|ee)|respondent|participant|moderator|speaker|researcher)"
SPEAKER = (
    rf"(?!(?:Fig|Tab)\w*\.? \d)\[?(?:{_NAME}(?:,? {_NAME}){{0,4}}|{_ROLE})(?:[ _]?\d{{1,3}})?\]?"
    r"(?: \([^\d()\n]{1,30}\))?"
)
_CLOCK = r"\d{1,2}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: [AaPp][Mm])?"
_TIME = rf"[\[(#]?(?:[\d./-]{{6,10}},? )?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK}|-\d)?[\])#]?"
_TURN = re.compile(
    r"^ {0,20}+(?:"
    rf"{_TIME}\s{{1,4}}(?:- )?{SPEAKER} {{0,4}}(?:[:：]|\t|(?=\n\w))"  # "[00:15] Ada:"
    rf"|{SPEAKER}:?[ \t]{{1,6}}{_TIME}:?(?= *$| +[^\sa-z])"  # "Ada (00:15):"
    rf"|(?P<untimed>{SPEAKER})(?: {{0,2}}:(?=\s)|：)"
    r")[ \t]*",
    re.MULTILINE,
)
_CHAT_LABEL = re.compile(rf"^(?:{_TIME} (?:- )?)?(?P<untimed>[^:\n]{{1,40}}): ", re.MULTILINE)
# A time without a speaker: in square brackets, alone on its line, or in full at the start of one.
_LONE_TIME = re.compile(
    rf"(?<!\w)(?=\[\d\d:\d\d){_TIME}(?<=\])|^{_TIME} *\n|^(?=\(?\d\d:\d\d:\d\d){_TIME}", re.MULTILINE
)
_SPACE = re.compile("[\r\xa0\u202f\u2060]")
_IS_ROLE = re.compile(rf"{_ROLE}|[QAIRP]\d*$")
_MOST_CHARACTERS_A_TURN = 2000  # on average. A paper with an odd "Note:" is no transcript


def without_times(text: str) -> str:
    """Return a text of the same length with spaces for time stamps, which may stand inside a sentence."""
    return _LONE_TIME.sub(lambda time: " " * len(time[0]), text) if re.search(r":\d\d", text) else text


def chat_labels(text: str) -> list[re.Match[str]]:
    """Return the labels of a text in which most lines open with one of a few. These need not look like names."""
    labels = list(_CHAT_LABEL.finditer(text))
    lines = sum(map(bool, map(str.strip, text.split("\n"))))
    return labels if lines / 2 < len(labels) >= 1.5 * len({label["untimed"] for label in labels}) else []


def without_speakers(text: str) -> str:
    """Return a text of the same length in which a blank line stands for the label of each turn."""
    fewest = max(2, len(text) / _MOST_CHARACTERS_A_TURN)
    if text.count("\n") + 1 < fewest or text.count(":") + text.count("：") < fewest:
        return text
    plain = _SPACE.sub(" ", text)
    labels = max(list(_TURN.finditer(plain)), chat_labels(plain), key=len)
    turns = Counter(label["untimed"] for label in labels)
    sure = sum(count for name, count in turns.items() if name is None or count > 1 or _IS_ROLE.match(name))
    if sure < fewest:
        return text
    parts, end = [], 0
    for label in labels:
        parts += [text[end : label.start()], "\n".ljust(len(label[0]))]
        end = label.end()
    return "".join([*parts, text[end:]])
