"""Abbreviations and their long forms, by the method of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

_BRACKETED = re.compile(r"\((?=[\w-]{1,11}[A-Z\d])([^\W_][\w-]{0,10}[^\W_])[);,]")
_IS_SHORT_FORM = re.compile(r".+[A-Z]|[A-Z].*\d")
_OPENS_BADLY = re.compile(r"(?:an?|and|as|at|by|for|in|of|on|or|the|to|versus|with|were?|was|is|are) ")
_LAST_WORDS = re.compile(r"[\w '’/-]*")


def definitions(text: str) -> Iterator[tuple[int, int, int, int]]:
    """The start and end of the long form, then those of the short form, for each "long form (LF)" in a text.

    A long form crosses no punctuation, and has few more words than the short form has letters.
    """
    for found in _BRACKETED.finditer(text):
        if not _IS_SHORT_FORM.match(short := found[1].removesuffix("s")):
            continue
        end = found.start() - (text[found.start() - 1 : found.start()] == " ")
        backwards = _LAST_WORDS.match(text[max(0, end - 200) : end][::-1])
        words = (backwards[0][::-1] if backwards else "").split(" ")[-min(len(short) + 5, 2 * len(short)) :]
        long = long_form(short, words)
        if (
            len(long) > len(short) + 2
            and short not in long.split()
            and long[-1].isalnum()
            and not _OPENS_BADLY.match(long)
        ):
            yield end - len(long), end, *found.span(1)


def long_form(short: str, words: list[str]) -> str:
    """The fewest last words that hold the letters of `short` in order, the first one opening a word; or "".

    >>> long_form("PFS", ["longer", "progression-free", "survival"])
    'progression-free survival'
    """
    letters, text = [letter for letter in short.lower() if letter.isalnum()], " ".join(words)
    # Initials come first: the general rule would find "AAA" inside "aortic aneurysm" too soon.
    for last in (words[-size:] for size in range(1, len(letters) + 1)):
        parts = [part for word in last for part in word.split("-")]
        if letters in ([each[:1].lower() for each in own] for own in (parts, last)):
            return " ".join(last)
    lowered, position = text.lower()[: len(text)], len(text)
    for letter in reversed(letters[1:]):
        position = lowered.rfind(letter, 0, max(position, 0))
    position = lowered.rfind(letters[0], 0, max(position, 0))
    while position > 0 and lowered[position - 1].isalnum():
        position = lowered.rfind(letters[0], 0, position)
    long = text[text.rfind(" ", 0, position) + 1 :] if position >= 0 else ""
    if re.search(r"-[A-Z]$", short) and not re.search(rf"\b{letters[-1]}", long.lower()):
        return ""  # "SCORE-B" is a variant of what "SCORE" abbreviates
    # By chance, the letters of a trial's name are somewhere in the words before it.
    initials = [word[0] in letters for word in long.lower().split() if len(word) > 3]
    is_clipped = long.lower().startswith(short.lower()) and len(short) > 2  # "zoledronic acid (ZOL)"
    return long if 2 * sum(initials) > len(initials) or " " not in long or is_clipped else ""
