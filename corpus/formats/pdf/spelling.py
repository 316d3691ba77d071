"""The text of a printed line: spaces, accents and ligatures restored, formulas and footnote marks left out."""

import math
import re
import unicodedata
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from ...text.repairs import OMISSION, clean_line, subscript, superscript, takes_a_power, without_ideograph_spaces
from .fonts import UNKNOWN, Run

# TeX draws an accent as a character of its own before the letter.
_ACCENTS = dict(
    zip("¨´`ˆ˜¸ˇ˘˚˙¯˝", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u0306\u030a\u0307\u0304\u030b", strict=True)
)
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS).replace('`', '')}]|(?<=[a-z])`(?=[aeiou]))([A-Za-zı])")
# Fonts without a Unicode map give their ligatures, quotes and dashes at their places in TeX's encodings.
_TEX_CODES = str.maketrans(
    {"\x0b": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl", "\x10": "“", "\x11": "”", "\x15": "–", "\x16": "—"}
    | {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
)
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "Ō": "ft"}  # the ligatures of Word's PDFs, mapped by their glyph numbers
_CALIBRI_LIGATURE = re.compile("(?<=[a-z])[ƟƩƫŌ]|Ɵ(?=[a-z])")
_SIGN = re.compile("[=<>+|^\u0391-\u03c9\u2200-\u22ff\u2190-\u21ff×±\U0001d400-\U0001d7ff\ud835]")
_ONLY_IN_FORMULAS = re.compile("[∈∉∑∏∫∂∇∀∃⊂⊆⊕⊗⊙∪∩√∝‖\ue000-\uf8ff\ufffd]")
_GREEK_LETTER = re.compile("[Ά-ώ]")
_GREEK_WORD = re.compile("[Α-Ω]{4}|[Ά-ώ][άέήίόύώ]|[άέήίόύώ][Ά-ώ]|και|το[υν]|τη[ςν]|των")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_FUNCTIONS = frozenset({"log", "exp", "tanh", "sin", "cos", "arg"})
# What reads well in a sentence: one symbol, a quantity, or a statement such as "p < 0.05".
_PLAIN_MATH = re.compile(
    r"[(\[“\"]?(?:[^\W\d_](?:[2²]?(?:\([\d, ]+\))? ?[=<>≤≥≈](?: ?[-−]?[\d.,]+ ?%?(?: ?± ?[\d.]*)?)?)?"
    r"|[-−+±×∼~≈<>≤≥=*/\d¹²³⁰-⁻.,%() ]+[^\W\d_]{0,2})"
    r"(?:-?[a-z]{2,}[\w-]*|[’']s)?[)\]”\".,;:]*"
)
# Figures, and statements about them: "57.5% (n = 23)", "[F(2, 117) = 4.2, p < .05]".
_STATISTICS = re.compile(
    r"(?:[^\W\d_][2²]?(?: ?\([\d., ]+\))? ?[=<>≤≥≈](?: ?[-−–]?[\d.]|$)|(?<![^\W\d_])[-−–+±×∼~≈<>≤≥=/\d.,;:%()\[\] ]"
    r"|(?<=[\d ])(?:[μµ][A-Za-z]{1,2}|°[CF]?|[ghmsLM])(?:/[A-Za-z]+)?(?:[.,;:)\] ]|$))++"
)
# Ions, cell markers and proteins: "Na+", "Ca2+", "CD4+", "IL-1β".
_NAME = re.compile(r"\(?(?:(?:[A-Z][A-Za-z]{0,3}\d{0,2}[²³]?[+−]/?)+(?:-\w+)?|[A-Z]+-?\d*[α-ω][A-Z]?\d*)[).,;:]*")
_SQUARED = re.compile(r"\(?[χηRr][2²]\)?[.,;]?")
_MARK = re.compile(r"(?!\+$)[\d,–\-−+∗*†‡§¶ ]+")
_BULLETS = "•◦▪■●○‣∙·\uf0b7\uf0a7"


@dataclass(slots=True)
class _Word:
    text: str = ""
    runs: list[Run] = field(default_factory=list)
    scripted: bool = False
    in_greek: bool = False  # its line is in Greek, so Greek letters are no symbols

    @property
    def mathematical(self) -> bool:
        if len(self.runs) == 1 and self.text.isascii() and self.text.isalpha() and not self.scripted:  # most words
            return self.runs[0].font.math
        is_greek = self.in_greek and _GREEK_LETTER.search(self.text) and not _ONLY_IN_FORMULAS.search(self.text)
        if is_greek or "++" in self.text:
            return False
        if _NAME.fullmatch(self.text) and not (self.runs[0].font.math or self.runs[0].font.italic):
            return False
        if _SIGN.search(self.text) and len(re.findall(r"[A-Za-z]", self.text)) < 3:
            return True
        if any(run.font.math and run.text.strip(".,") for run in self.runs) or _ONLY_IN_FORMULAS.search(self.text):
            return True
        stem = self.runs[0]
        return self.scripted and (stem.font.italic or stem.font.bold) and len(stem.text.lstrip("([")) == 1


def is_script(run: Run, size: float, baseline: float) -> bool:
    """Whether a run is a superscript or subscript in a line of this size and baseline."""
    return run.size < 0.88 * size and abs(run.baseline - baseline) > 0.08 * size


def line_text(runs: list[Run], size: float, baseline: float, verbatim: bool = False, hole: float = math.inf) -> str:
    """Spell out a line. A gap of more than `hole` ems inside a sentence is taken for a formula drawn as a picture."""
    words = _words(runs, size, baseline, verbatim, hole)
    if words and words[0].text[0] in _BULLETS:
        rest = words[0].text[1:]
        words = [_Word(rest, words[0].runs[-1:]), *words[1:]] if rest else words[1:]
        return f"• {_spell(words, verbatim)}".rstrip()
    return _spell(words, verbatim)


def _spell(words: list[_Word], verbatim: bool) -> str:
    text = " ".join([word.text for word in words] if verbatim else _without_formulas(words))
    if not text.isascii() or not text.isprintable() or "`" in text:
        text = re.sub("\xad$|[\x02\ufffe\u2010\u2011]", "-", text)
        text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
        text = without_ideograph_spaces(text)
        text = _CALIBRI_LIGATURE.sub(lambda found: _CALIBRI[found[0]], text)
        text = text.translate(_TEX_CODES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return clean_line(text)


def _words(runs: list[Run], size: float, baseline: float, verbatim: bool, hole: float) -> list[_Word]:
    words: list[_Word] = []
    right = 0.0
    in_mark = False
    printed = "".join([run.text for run in runs])
    in_greek = not printed.isascii() and _GREEK_WORD.search(printed) is not None
    for run, following in pairwise([*_with_whole_scripts(runs, size, baseline), runs[0]]):
        gap = (run.left - right) / size
        script = run.size < size and is_script(run, size, baseline)
        # An "f" leans into the space after it.
        starts = not words or gap > 0.17 or (gap > 0.08 and (run.spaced or words[-1].text.endswith("f")))
        right = max(right, run.right) if words else run.right
        if starts and not script and gap <= hole:  # most runs are whole words
            words.append(_Word(run.text, [run], False, in_greek))
            in_mark = False
            continue
        if gap > hole and _lacks_picture(words, run):
            words.append(_Word(OMISSION, [run]))
            starts = run.text[0] not in ".,;:)"
        raised = script and run.baseline < baseline and _MARK.fullmatch(run.text)
        follows_word = bool(raised and words and not words[-1].mathematical)
        is_isotope = follows_word and starts and _opens_element(run, following, size)
        is_signed = not in_mark and (run.text[0] in "-−–" or run.text[-1] in "+-−–")  # a power or a charge
        in_mark = bool(raised and words and not is_isotope and not is_signed and (in_mark or _takes_mark(words)))
        if in_mark and not verbatim:
            continue
        if starts or in_mark:
            words.append(_Word(in_greek=in_greek))
        word = words[-1]
        is_power = raised and word.text and (word.text[-1] in "χη" or not word.mathematical)
        if is_isotope or is_power:
            word.text += superscript(run.text)
        else:
            word.text += subscript(word.text, run.text) if script and run.baseline > baseline else run.text
        word.runs += [] if is_power else [run]
        word.scripted |= script
    return words


def _with_whole_scripts(runs: list[Run], size: float, baseline: float) -> list[Run]:
    """Make one run of each superscript and subscript. Two above each other, as in a fraction, cannot be spelled."""
    whole = runs[:1]
    for run in runs[1:]:
        last = whole[-1]
        if run.left - last.right < 0.08 * size and is_script(run, size, baseline) and is_script(last, size, baseline):
            is_level = abs(run.baseline - last.baseline) < 0.08 * size
            whole[-1] = replace(last, text=last.text + (run.text if is_level else UNKNOWN), right=run.right)
        else:
            whole.append(run)
    return whole


def place_accents(runs: list[Run]) -> list[Run]:
    """Put each accent that was drawn apart, often after its whole line, on the letter below it."""
    placed: list[Run] = []
    for index, run in enumerate(runs):
        middle = (run.left + run.right) / 2
        for other in (*runs[index + 1 : index + 2], *placed[:-40:-1]) if run.text in _ACCENTS else ():
            if other.left <= middle <= other.right and abs(other.baseline - run.baseline) < 0.5 * run.size:
                _add_accent(other, run.text, (middle - other.left) / (other.right - other.left or 1))
                break
        else:
            placed.append(run)
    return placed


def _add_accent(run: Run, accent: str, place: float) -> None:
    """`place` is a share of the run's width. Letters differ in width, so the nearest that takes the accent gets it."""
    text = run.text.replace("ı", "i")
    accented = {i: unicodedata.normalize("NFC", letter + _ACCENTS[accent]) for i, letter in enumerate(text)}
    fitting = [i for i, letter in accented.items() if len(letter) == 1]
    if fitting:
        unusual = [accent in "¨´`ˆ" and letter.lower() not in "aeiou" for letter in text]
        index = min(fitting, key=lambda i: abs(i + 0.5 - place * len(text)) + unusual[i])
        run.text = text[:index] + accented[index] + text[index + 1 :]


def _lacks_picture(words: list[_Word], run: Run) -> bool:
    if not words or words[-1].runs[-1].font != run.font or not words[-1].text[-1].islower():
        return False
    return run.text[0].islower() or run.text[0] in ".,;:)"


def _opens_element(number: Run, following: Run, size: float) -> bool:
    """Whether a raised number is the mass of an isotope, as in "¹⁴C"."""
    return abs(following.left - number.right) < 0.1 * size and bool(re.match(r"[A-Z][a-z]?(?![a-z])", following.text))


def _takes_mark(words: list[_Word]) -> bool:
    """Whether a raised number after these words points to a note, and is not a power as in "10³" or "km²"."""
    before = " ".join(word.text for word in words[-2:])
    is_symbol = words[-1].mathematical or re.fullmatch("[A-Z][a-z]", words[-1].text)
    return before[-1] in '.,;:”’"?!' or not (is_symbol or takes_a_power(before))


def _without_formulas(words: list[_Word]) -> list[str]:
    if not any(word.mathematical for word in words):
        return [word.text for word in words]
    texts = []
    for _, group in groupby(words, lambda word: word.mathematical or _is_operand(word.text)):
        span = list(group)
        inside = [index for index, word in enumerate(span) if word.mathematical]
        if not inside:
            texts += [word.text for word in span]
            continue
        start = inside[0] if span[0].text in ("a", "A", "I") else 0
        end = inside[-1] + 1 if span[-1].text in ("a", "A", "I") else len(span)
        formula = " ".join(word.text for word in span[start:end])
        indexed = any(word.scripted and word.mathematical and not _SQUARED.match(word.text) for word in span)
        parts = re.split(r"[,;] (?=\D)", formula)
        is_plain = all(len(part) < 40 and _PLAIN_MATH.fullmatch(part) or _SQUARED.fullmatch(part) for part in parts)
        if indexed or not (is_plain or _STATISTICS.fullmatch(formula)):
            formula = OMISSION + formula[len(formula.rstrip(".,;:")) :][-1:]
        texts += [*(word.text for word in span[:start]), formula, *(word.text for word in span[end:])]
    return texts


def _is_operand(text: str) -> bool:
    """Whether a word beside a formula may belong to it: it has no two letters in a row, or names a function."""
    return text in _FUNCTIONS or _TWO_LETTERS.search(text) is None
