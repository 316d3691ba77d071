"""Join lines, and decide whether a hyphen at a line's end belongs to its word."""

import re
from collections import Counter
from itertools import pairwise

from .repairs import IDEOGRAPH, word_set

_LETTERS = re.compile(r"[^\W\d_]+")
_SEPARATORS = bytes(code if code > 127 or chr(code).isalpha() or chr(code) == "-" else 32 for code in range(256))
_BREAK = re.compile(r"-(?<=[^\W\d_]-)\s{1,45}([^\W\d_]+)")
_WORD_END = re.compile(r"[\w-]{1,60}$")
_BROKEN_ADDRESS = re.compile(r"(?:https?:|(?:https?://|www\.)\S*[._=])$")
_ENDING = re.compile(r"\w{0,2}(?:i[sz]a|a|i)?(?:tion|sion|ment|tive|ity|ing|ally|ture|ence|ance|able)s?|\w{1,3}")
_PARTICIPLE = re.compile(r"[^aeiou]\w{2,}ed|[^aeiou]\w{3,}ing")
_SUSPENDED_BEFORE = word_set("and or to nor versus vs und oder bzw en och og")  # "short- and long-term"
# Parts of English compounds that are seldom a syllable of a longer word.
_FIRST_PARTS = word_set("self well cross non half quasi two three five first second third time")
_LAST_PARTS = word_set("based specific level aware driven dependent related oriented free scale induced mediated")
_CLOSED_FIRST_PARTS = word_set("over under inter with there where other some every further afore never")


class LineJoiner:
    """Joins the wrapped lines of a text, whose own spelling tells "summa-rization" from "group-specific"."""

    def __init__(self, text: str) -> None:
        lower = text.lower()
        self._counts = Counter(lower.encode(errors="replace").translate(_SEPARATORS).decode().split())
        for word, count in [item for item in self._counts.items() if "-" in item[0]]:
            parts = word.split("-")[: -2 if word[-1] == "-" else None]  # the halves of a broken word are no evidence
            self._counts.update(dict.fromkeys({*parts, *map("-".join, pairwise(parts))} - {word}, count))
        breaks = _BREAK.finditer(lower)
        broken = [(_LETTERS.findall(lower, max(0, each.start() - 30), each.start())[-1], each[1]) for each in breaks]
        self._counts.subtract(right for _, right in broken)
        # Word processors and browsers break lines only at the hyphens that words already have.
        lines, closed = text.count("\n"), sum(self.spelling(*halves) == "" for halves in broken)
        self._never_hyphenates = lines > 100 and closed < max(lines / 500, 0.15 * len(broken))

    def continued(self, line: str, following: str) -> str:
        """Return `line` as it must end for `following` to be appended: with a space, a hyphen or neither."""
        if not line or not following:
            return line
        if line[-1] == "-" and line[-2:-1].strip(" -"):
            return line[:-1] + self.joint(line[-61:-1], following)
        is_address = _BROKEN_ADDRESS.search(line[-100:]) and (following[0].islower() or following[0] == "/")
        is_unspaced = IDEOGRAPH.match(line[-1]) and IDEOGRAPH.match(following[0])
        has_dash = (line[-1] in "–—/" and line[-2:-1] != " ") or (following[0] == "—" and following[1:2] != " ")
        return line if is_address or is_unspaced or has_dash else line + " "

    def spelling(self, left: str, right: str) -> str | None:
        """Return what the text mostly puts between two halves: a hyphen or nothing. None if it has no such word."""
        closed, hyphenated = self._counts[f"{left}{right}".lower()], self._counts[f"{left}-{right}".lower()]
        return "-" if hyphenated > max(closed, 0) else "" if closed > 0 else None

    def joint(self, before: str, after: str) -> str:
        """Return what stands for a hyphen and a line end between two texts: "", "-", or "- " for two words."""
        word_end, word_start = _WORD_END.search(before), _LETTERS.match(after)
        if not word_end or not word_start:
            return "-"
        (*earlier, left), right = word_end[0].split("-"), word_start[0]
        if (spelled := self.spelling(left, right)) is not None:
            return spelled
        if right in _SUSPENDED_BEFORE and after[len(right) :][:1] in ("", " ") and not earlier:
            return "- "
        if not left.isalpha() or len(left) == 1 or right[0].isupper() != left.isupper():  # "n-gram", "LSTM-based"
            return "-"
        if left.lower() in _FIRST_PARTS or right in _LAST_PARTS:
            return "-"
        known_left, known_right = (len(half) > 3 and self._counts[half.lower()] > 0 for half in (left, right))
        if earlier or after[len(right) :][:1] == "-":  # typesetters seldom break a compound except at its hyphens
            return "-" * (known_left or known_right or min(len(left), len(right)) <= 3 or self._never_hyphenates)
        if _ENDING.fullmatch(right) or left.lower() in _CLOSED_FIRST_PARTS:
            return ""
        is_participle = (known_left or left.endswith("ly")) and _PARTICIPLE.fullmatch(right)  # "sleep-deprived"
        are_words = known_right and (known_left or min(len(left), len(right) - 1) > 4)
        return "-" * bool(are_words or is_participle or self._never_hyphenates)
