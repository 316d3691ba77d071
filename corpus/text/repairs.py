"""Repairs of extracted text: ligatures, control characters and broken words."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

OMISSION = "[…]"  # stands where a formula or an unresolved reference was left out of a sentence
INVISIBLES = "\u00ad\u200b\u2060\ufeff\ufffe\x02"  # PDF extractors leave the last two for a line-end hyphen


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_REPLACEMENTS: dict[int, str | None] = {
    **dict.fromkeys([*range(0x09), *range(0x0E, 0x1C), *range(0x7F, 0x85), *range(0x86, 0xA0)]),
    **dict.fromkeys([0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF, *range(0xD800, 0xE000)]),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    0x2010: "-",
    0x2011: "-",
}
COLOUR_CODE = re.compile(r"\x1b(?:\[[\d;:?]{0,40}[mK]|\]8;[^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)")
_REPLACED = re.compile(rf"{COLOUR_CODE.pattern}|[{''.join(map(chr, _REPLACEMENTS))}]")  # a colour code, or one of those
_SUPERSCRIPTS = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
ENTITY = re.compile(r"&(?:amp;)*(?:[A-Za-z]{2,8}|#\d{1,6}|#x[0-9A-Fa-f]{1,5});")
_IDEOGRAPHIC = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"'”’»)\]」]*(?:\[[\d, –-]+\]|[⁰¹²³⁴-⁹,⁻]+(?<!,))?$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_ADDRESS = re.compile(r"(?:https?:|(?:https?://|www\.)\S*[._=])$")
_ENDING = re.compile(r"\w{0,2}(?:i[sz]a|a|i)?(?:tion|sion|ment|tive|ity|ing|ally|ture|ence|ance)s?|\w{1,3}")
_WORD_END = re.compile(r"[\w-]{1,60}$")

# Parts of English compounds that are seldom a syllable of a longer word.
_FIRST_PARTS = word_set("self well cross non half ill quasi pseudo two three five first second third task time")
_LAST_PARTS = word_set(
    "specific based level aware driven dependent independent related oriented free like grained scale term "
    "range domain order known defined trained wise only art world quality dimensional tuning tuned purpose "
    "called sensitive centered centred induced mediated associated controlled friendly making source word step "
    "time"
)
_CLOSED_COMPOUNDS = word_set(
    "otherwise likewise clockwise pairwise unlike dislike unaware unknown unrelated correlated undefined "
    "predefined disorder reorder recorder resource keyword password lifetime sometime meantime runtime "
    "nonsense nonetheless constrained unconstrained restrained recalled insensitive unspecific commonly "
    "arrange midterm nonlinear crossing crossed twofold threefold firstly secondly thirdly selfish wellness "
    "illness uncontrolled"
)
_PREFIXES = word_set(
    "in un re de an as at be on to or for the con com pro pre per dis mis sub over under out with inter there "
    "where how afore some any every can more further never down"
)
_SUFFIXES = word_set("able ability age ally ance ant ate ing ion less ment ness ship ward work works set sets")


def clean_line(text: str) -> str:
    """Put a text on one line, with single spaces and without ligatures, soft hyphens and control characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _REPLACED.sub(lambda found: _REPLACEMENTS[ord(found[0][0])] or "", text))
    return " ".join(text.split())


def clean_paragraphs(text: str) -> str:
    """Clean each paragraph as a line, and leave a blank line between them."""
    return "\n\n".join(filter(None, map(clean_line, re.split(r"\n[^\S\n]*\n", text))))


def unescaped(entity: str) -> str:
    """Return the character of an HTML entity, however often it was escaped: "&amp;#39;"."""
    return html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", entity))


def superscript(text: str) -> str:
    """Write raised text so that it keeps its meaning in plain text: 10⁵, kg⁻¹, 10^0.5, but 2nd."""
    if re.fullmatch(r"[\d\s,+−–()=n-]*", text):
        return text.translate(_SUPERSCRIPTS)
    is_suffix = text in ("st", "nd", "rd", "th", "e", "er", "re", "o", "a", "TM") or not any(map(str.isalnum, text))
    return text if is_suffix else f"^{text}"


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-40:]) is not None


class LineJoiner:
    """Joins wrapped lines. The document's own spelling tells "summa-rization" from "group-specific"."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: Counter[str] = Counter()
        broken, stem, rejoined, line_count = False, "", set(), 0
        for line in lines:
            words = _WORD.findall(line.lower())
            if broken and words:
                rejoined.add((stem, words[0]))
            stem, line_count = words[-1] if words else "", line_count + 1
            start, broken = int(broken), line.endswith("-")
            self._words.update(words[start : len(words) - broken])  # the halves of broken words are no evidence
        self._pairs: Counter[tuple[str, str]] = Counter()
        for word, count in list(self._words.items()):
            parts = word.split("-")
            for pair in zip(parts, parts[1:], strict=False):
                self._pairs[pair] += count
            if len(parts) > 1:
                self._words.update(dict.fromkeys(parts, count))
        # Word processors and browsers break lines only at the hyphens that words already have.
        closed = sum(left + right in self._words and not self._pairs[left, right] for left, right in rejoined)
        self._unhyphenated = line_count > 100 and closed < max(line_count / 500, 0.15 * len(rejoined))
        self._beginnings = {word[:length] for word in self._words for length in range(5, min(len(word), 30) + 1)}

    def continued(self, line: str, following: str) -> str:
        """Return `line` as it must end for `following` to be appended: with a space, a hyphen or neither."""
        if not line or not following:
            return line
        if line[-1] == "-" and line[-2:-1].strip(" -"):
            if following.startswith(("and ", "or ", "und ", "oder ")) and not self._is_spelled_closed(line, following):
                return line + " "
            return line if self._keeps_hyphen(line, following) else line[:-1]
        if _BROKEN_ADDRESS.search(line[-100:]) and (following[0].islower() or following[0] == "/"):
            return line
        if _IDEOGRAPHIC.match(line[-1]) and _IDEOGRAPHIC.match(following[0]):
            return line
        if following[0] == "—" and following[1:2] != " ":
            return line
        return line if line[-1] in "–—/" and line[-2:-1] != " " else line + " "

    @staticmethod
    def _halves(line: str, following: str) -> tuple[list[str], list[str]]:
        left, right = _WORD_END.search(line[-61:-1]), _WORD.match(following)
        return (left[0] if left else "").split("-"), (right[0] if right else "").split("-")

    def _is_spelled_closed(self, line: str, following: str) -> bool:
        before, after = self._halves(line, following)
        return (before[-1] + after[0]).lower() in self._words

    def _keeps_hyphen(self, line: str, following: str) -> bool:
        before, after = self._halves(line, following)
        left, right = before[-1].lower(), after[0].lower()
        if not left.isalpha() or not right:
            return True
        closed, hyphenated = self._words[left + right], self._pairs[left, right]
        if closed or hyphenated:
            return hyphenated > closed
        if after[0][0].isupper() != before[-1].isupper() or len(left) == 1:  # "non-English", "LSTM-based", "n-gram"
            return True
        if left in ("of", "the", "to", "and", "by") and len(before) > 1:  # "state-of-the-art"
            return True
        if left + right in _CLOSED_COMPOUNDS or left in _PREFIXES or right in _SUFFIXES:
            return False
        if left in _FIRST_PARTS or right in _LAST_PARTS or (self._unhyphenated and not _ENDING.fullmatch(right)):
            return True
        if len(right) > 3 and left + right[: max(3, len(right) - 3)] in self._beginnings:  # another form of the word
            return False
        if len(left) > 4 and left.endswith("ly") and len(right) > 4 and right.endswith("ed"):  # "statically-typed"
            return True
        known_left, known_right = left in self._words, right in self._words
        if len(before) > 1 or len(after) > 1:  # typesetters seldom break a compound except at its hyphens
            return known_left or known_right or len(left) <= 3
        if known_left and len(left) > 3 and len(right) > 6 and right[0] not in f"aeiou{left[-1]}":
            return known_right or right.endswith(("ed", "ing"))  # "sleep-deprived"
        return (known_left and known_right and len(right) > 2) or (known_right and len(right) > 5 and len(left) > 4)
