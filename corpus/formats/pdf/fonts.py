"""What a font's name says of it, and the letters of fonts whose map to Unicode is missing or wrong."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

UNKNOWN = "\ufffd"  # a word that holds it is left out, as a formula is

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cm(?:ss)?bx|cmb10|sf[bs]x|[.-]bd?i?(?:\+\d+)?$|libertine.?[bz]", re.I)
_ITALIC = re.compile(r"ital|obli|cmti|cmsl|sfti|[.-]b?it?(?:\+\d+)?$|libertine.?[bz]?i", re.I)
_MATH = re.compile(
    r"math|^(?:cm|lm|r?tx|r?px|ntx|newtx|mt2?|rmt)b?(?:mi|sy|ex)|^ms[ab]m|^eu[fs][mb]|rsfs|stmary|^bbm|dsrom|mt-?extra",
    re.I,
)
_MONOSPACED = re.compile(r"mono|courier|consol|menlo|typewriter|^(?:cm|sf|tx|t1x|ec)[si]?l?tt|nimbusmon|zi4", re.I)

# Fonts of Greek letters agree on these places, and differ on the others.
_GREEK = dict(zip("abdeghklmnprstzD", "αβδεγηκλμνπρστζΔ", strict=True))
_TEX_GREEK = dict(zip([*map(chr, range(0x0B, 0x20)), *":;="], "αβγδεζηθικλμνξπρστυφχ.,/", strict=True))
_TEX_GREEK_FONT = re.compile("CMMI|AdvP4C4E51")
_TEX_BRACKETS = dict(zip(b"fghijk", "{}⟨⟩|‖", strict=True))
# What a ligature that is mapped to a bare "f" stands for, by the letters around it. The first that fits counts.
_LIGATURES = {
    "ff": r"e\|(?:ec|or|ic|ut|lu)|(?:di|su|bu|pro)\|(?:er|us|ra|ic)|\ba\|(?:ec|or|ai)|\bo\|(?:er|s|i|l)|o\|ee|\|s?$",
    "fi": r"\|(?:[b-df-hj-np-tvxz]|e(?:[dr]s?$|s$|l|rc)|abl)",
    "fl": r"\|(?:[aouy]|e[cxew]|i[cpg])",
}


class Font(NamedTuple):
    name: str
    bold: bool
    italic: bool
    math: bool
    monospaced: bool


@dataclass(slots=True)
class Run:
    """A word, or the part of one that has one style. `baseline` grows down the page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    spaced: bool  # a space comes before it
    looks_greek: bool = False  # a lone b, h, m or r that reaches below the baseline, as β, η, μ and ρ do


@functools.lru_cache(maxsize=1024)
def font_named(name: str) -> Font:
    name = re.sub(r"^[A-Z]{6}\+", "", name)  # the mark of an embedded subset
    return Font(name, *(bool(pattern.search(name)) for pattern in (_BOLD, _ITALIC, _MATH, _MONOSPACED)))


def ligature_at(word: str, index: int, is_triple: bool) -> str | None:
    """Guess the ligature behind an "f" that is too wide. Return None for "ofthis", which has lost a space."""
    before, after = re.split("[^A-Za-z]", word[:index])[-1], re.split("[^a-z]", word[index + 1 :])[0]
    is_of_or_if = before.lower() in ("o", "i") and not re.match(r"er|set|ce$|ces$|cer|cia|lin|en[cds]|sp|$", after)
    if is_of_or_if or not before + after:
        return None
    if is_triple:
        return "ffl" if re.match("[eu]", after) else "ffi"
    context = f"{before}|{after}".lower()
    return next((letters for letters, pattern in _LIGATURES.items() if re.search(pattern, context)), UNKNOWN)


def decode_symbols(runs: Iterable[Run]) -> None:
    """Correct the runs of symbol fonts, which claim the wrong letters: "b-blocker", "p ¼ 0.05"."""
    by_font = defaultdict(list)
    for run in runs:
        by_font[run.font.name].append(run)
    for name, own in by_font.items():
        if name.startswith("CMSY"):
            table = _TEX_BRACKETS
        elif not name or any(len(run.text) > 2 and re.search(r"[^\W\d_]{3}", run.text) for run in own):
            continue
        else:
            table = {ord(code): sign for code, sign in _symbols(name, own).items()}
        for run in own if table else ():
            run.text = run.text.translate(table)


def _symbols(name: str, runs: list[Run]) -> dict[str, str]:
    used = set("".join(run.text for run in runs))
    if any(run.looks_greek for run in runs):
        return {letter: _GREEK.get(letter, UNKNOWN) for letter in used if letter.isascii() and letter.isalpha()}
    if used & set("þðÞ") or sum(run.text == "¼" and run.spaced for run in runs) > 1:
        return dict.fromkeys(used, UNKNOWN) | {"¼": "=", "þ": "+"}
    if _TEX_GREEK_FONT.match(name):
        return _TEX_GREEK if used & set(map(chr, range(0x0B, 0x20))) else {}
    # In other typesetters' fonts, control codes are TeX's ligatures.
    return {code: UNKNOWN for code in used if "\x02" < code < " " and name.startswith("Adv")}
