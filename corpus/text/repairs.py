"""Repairs of extracted text: ligatures, control characters, entities and raised text."""

import html
import re
import unicodedata

OMISSION = "[…]"  # stands where a formula or an unresolved reference was left out of a sentence
INVISIBLES = "\u00ad\u200b\u2060\ufeff\ufffe\x02"  # PDF extractors leave the last two for a line-end hyphen


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_REPLACEMENTS: dict[int, str | None] = {
    **dict.fromkeys([*range(0x09), *range(0x0E, 0x1C), *range(0x7F, 0x85), *range(0x86, 0xA0)]),
    **dict.fromkeys([0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF]),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # halves of characters
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
COLOUR_CODE = re.compile(r"\x1b(?:\[[\d;:?]{0,40}[mK]|\]8;[^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\(B)")
_REPLACED = re.compile(rf"{COLOUR_CODE.pattern}|[{''.join(map(chr, _REPLACEMENTS))}]")  # a colour code, or one of those
_TYPOGRAPHIC = re.compile(f"[{INVISIBLES}\ufb00-\ufb06\ud800-\udfff]")
_SUPERSCRIPTS = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TAKES_A_POWER = re.compile(r"(?:(?<!\d{3})\d|(?:\d |/)[^\W\d]{1,3}|\b(?:[^\W\daI]|[ckmµμnd]m|ft|[A-Z]O\d?))$")
ENTITY = re.compile(r"&(?:amp;)*(?:[A-Za-z]{2,8}|#\d{1,6}|#x[0-9A-Fa-f]{1,5});")
IDEOGRAPH = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff1f]")  # scripts without spaces, and their punctuation
_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"'”’»)\]」]*(?:\[[\d, –-]+\]|[⁰¹²³⁴-⁹,⁻]+(?<!,))?$")


def clean_line(text: str, keep_controls: bool = False) -> str:
    """Put a text on one line, with single spaces and without ligatures, soft hyphens and control characters."""
    if not (text.isascii() and text.isprintable()):
        replaced = _TYPOGRAPHIC if keep_controls else _REPLACED
        text = replaced.sub(lambda found: _REPLACEMENTS[ord(found[0][0])] or "", text)
        # In pieces, because normalizing a run of accents takes quadratic time.
        text = "".join(unicodedata.normalize("NFC", text[i : i + 2000]) for i in range(0, len(text), 2000))
    elif "  " not in text:
        return text.strip()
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


def subscript(before: str, text: str) -> str:
    """Set lowered text on the line, as in CO2, unless that would make another number: 101₂, log₁₀5."""
    return text.translate(_SUBSCRIPTS) if before[-1:].isdigit() or before.endswith("log") else text


def takes_a_power(before: str) -> bool:
    """Whether a text ends in a number, a unit or a symbol. After other words, a raised number cites a note."""
    return _TAKES_A_POWER.search(before[-12:]) is not None


def without_ideograph_spaces(text: str) -> str:
    return re.sub(rf"(?<={IDEOGRAPH.pattern}) (?={IDEOGRAPH.pattern})", "", text)


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-40:]) is not None
