"""Runs of characters with their place and style. This is the only module that calls PDFium's text functions."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise, repeat
from statistics import median, median_low
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from .fonts import Font, Run, font_named, ligature_at

_INVISIBLE = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_LEAST_SPACE = 0.085  # ems: more than kerning adds between two letters
_MAY_PART = re.compile("[a-z][A-Za-z]|[,;][A-Za-z]")
_LOST_LIGATURE = re.compile("f[bcdgmnvx]")
_WORD = re.compile(r"[^ \t\r\n\x00\xa0\x02\ufffe]*[\x02\ufffe]|[^ \t\r\n\x00\xa0]+")


def _with_addresses(function: Any, result: Any, *arguments: Any) -> Any:
    """Declare a function again with plain addresses, which are quick to pass and can be compared and hashed."""
    return ctypes.PYFUNCTYPE(result, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_POINTER, _INT = ctypes.c_void_p, ctypes.c_int
_text_object = _with_addresses(pdfium.FPDFText_GetTextObject, _POINTER, _POINTER, _INT)
_font_of = _with_addresses(pdfium.FPDFTextObj_GetFont, _POINTER, _POINTER)
_render_mode = _with_addresses(pdfium.FPDFTextObj_GetTextRenderMode, _INT, _POINTER)
_get_origin = _with_addresses(pdfium.FPDFText_GetCharOrigin, _INT, _POINTER, _INT, _POINTER, _POINTER)
_get_box = _with_addresses(pdfium.FPDFText_GetLooseCharBox, _INT, _POINTER, _INT, _POINTER)


class _Style(NamedTuple):
    font: Font
    size: float
    turns: int | None  # quarter turns from upright; None for slanted text, such as a watermark
    invisible: bool
    widths: "_Widths"


class _Widths(dict[str, float]):
    """How many ems each letter and word of a font takes without kerning. They are looked up on first use."""

    def __init__(self, font: object) -> None:
        self.font = font

    def __missing__(self, text: str) -> float:
        if len(text) > 1:
            self[text] = sum(map(self.__getitem__, text))
        else:
            width = ctypes.c_float()
            pdfium.FPDFFont_GetGlyphWidth(self.font, ord(text), 1, width)
            self[text] = width.value
        return self[text]


def page_runs(page: pypdfium2.PdfPage) -> list[Run]:
    """Return the runs in the page's main direction of writing, in the order in which they are drawn."""
    text_page = page.get_textpage()
    try:
        found = list(_PageReader(text_page).runs())
    finally:
        text_page.close()
    # Invisible text is all that a scan has. Elsewhere it is a proofreader's queries, or meant for machines.
    is_scan = sum(style.invisible for style, _ in found) > 0.7 * len(found)
    runs = [(style.turns or 0, run) for style, run in found if is_scan or not style.invisible]
    weights: Counter[int] = Counter()
    for turns, run in runs:
        weights[turns] += len(run.text)
    main = max(weights, key=weights.__getitem__, default=0)
    return _with_plausible_sizes([run for turns, run in runs if turns == main])


def _with_plausible_sizes(runs: list[Run]) -> list[Run]:
    """Correct sizes such as 0.12, which old bitmap fonts state: a letter is about half an em wide."""
    widths = [(run.right - run.left) / len(run.text) / run.size for run in runs]
    if widths and median(widths) > 2:
        scale = 2 * median(widths)
        for run in runs:
            run.size *= scale
    return runs


def _characters(page: pypdfium2.PdfTextPage) -> str:
    """One for each index. PDFium's text in one piece is quicker, but leaves out control codes."""
    count = page.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    if pdfium.FPDFText_GetText(page.raw, 0, count, buffer) == count + 1:
        text = bytes(buffer)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return re.sub("\ufffe", lambda found: chr(pdfium.FPDFText_GetUnicode(page.raw, found.start())), text)
    codes = map(pdfium.FPDFText_GetUnicode, repeat(page.raw), range(count))
    return "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])


class _PageReader:
    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self.handle, self.text = page.raw, _characters(page)
        self.widths: dict[int, _Widths] = {}
        self.styles: dict[int, _Style] = {}
        self.known: dict[tuple[float, ...], _Style] = {}
        self.name = ctypes.create_string_buffer(256)
        self.matrix = pdfium.FS_MATRIX()
        self.box = pdfium.FS_RECTF()
        self.x, self.y = ctypes.c_double(), ctypes.c_double()
        self.address = ctypes.cast(page.raw, _POINTER).value
        self.to_x, self.to_y, self.to_box = map(ctypes.addressof, (self.x, self.y, self.box))

    def runs(self) -> Iterator[tuple[_Style, Run]]:
        text = self.text
        may_lack_ligatures = "fi" not in text or _LOST_LIGATURE.search(text) is not None
        for word in _WORD.finditer(text):
            for owner, start, end in self._split_by_object(*word.span()):
                style = self.styles.get(owner) or self._style(owner, start)
                if style.turns is None or (run := self._run(style, start, end)) is None:
                    continue
                is_plain = style.turns == 0 and not style.invisible and not style.font.math
                extra = (run.right - run.left) / style.size - style.widths[run.text] if is_plain else 0
                is_wide = extra > (_LEAST_SPACE if run.text[-1] == "f" else _LEAST_SPACE / 2)
                is_suspect = is_wide or (may_lack_ligatures and is_plain and "f" in run.text)
                if is_suspect and end - start > 1 and run.text.isascii():
                    yield from ((style, part) for part in self._respelled(style, start, end, may_lack_ligatures))
                else:
                    yield style, run

    def _run(self, style: _Style, start: int, end: int) -> Run | None:
        _get_origin(self.address, start, self.to_x, self.to_y)
        _get_box(self.address, end - 1, self.to_box)
        x, y, box, text = self.x.value, self.y.value, self.box, self.text[start:end]
        left, right, baseline = x, box.right, -y
        if style.turns:
            left, right, baseline = ((y, box.top, x), (-x, -box.left, y), (-y, -box.bottom, -x))[style.turns - 1]
        if not math.isfinite(left + right + baseline):
            return None
        spaced = self.text[start - 1 : start] in " \t\xa0"
        left, right = (left, right) if left <= right else (right, left)
        run = Run(text, left, right, baseline, style.size, style.font, spaced)
        if text in ("b", "h", "m", "r") and not style.turns:
            edges = [ctypes.c_double() for _ in range(4)]
            pdfium.FPDFText_GetCharBox(self.handle, start, *edges)
            run.looks_greek = y - edges[2].value > 0.12 * style.size and not style.invisible
        return run

    def _respelled(self, style: _Style, start: int, end: int, may_lack_ligatures: bool) -> Iterator[Run]:
        """A word that is wider than its letters: it holds a narrow space, or a ligature that is mapped to "f"."""
        text, widths = self.text[start:end], style.widths
        origins = []
        for index in range(start, end):
            _get_origin(self.address, index, self.to_x, self.to_y)
            origins.append(self.x.value / style.size)
        steps = [after - before for before, after in pairwise([*origins, self.box.right / style.size])]
        gaps = [step - widths[letter] for step, letter in zip(steps, text, strict=True)]
        if not 0.4 < sum(steps) / (widths[text] or math.inf) < 2.5:  # the font misstates its size or its widths
            steps = gaps = [0] * len(text)
        tracking = max(0, median_low(gaps[:-1])) if len(text) > 3 else 0
        letters, cuts = list(text), [0]
        for index, (letter, gap) in enumerate(zip(text, gaps, strict=True)):
            narrow = widths["i"] + tracking
            if index and steps[index - 1] < 0.01:  # the letters of a ligature share its place
                continue
            # The last step is to the edge of the letter, which may lean out.
            is_wide = steps[index] > (1.75 if index + 1 < len(text) else 2.1) * narrow > 0.2
            is_ligature = letter == "f" and may_lack_ligatures and is_wide
            if is_ligature and (found := ligature_at(text, index, steps[index] > 2.8 * narrow)):
                letters[index] = found
            elif gap - tracking > _LEAST_SPACE and widths[letter] and _MAY_PART.fullmatch(text, index, index + 2):
                cuts.append(index + 1)
        for first, last in pairwise([*cuts, len(text)]):
            if run := self._run(style, start + first, start + last):
                run.text, run.spaced = "".join(letters[first:last]), run.spaced or first > 0
                if last < len(text):  # an "f" leans into the space after it
                    run.right = min(run.right, (origins[last] - 0.18) * style.size)
                yield run

    def _split_by_object(self, start: int, end: int) -> list[tuple[int, int, int]]:
        """Most words lie in one text object, which two calls show; only the others cost a call a character."""
        first = _text_object(self.address, start)
        if first == _text_object(self.address, end - 1):
            return [(first, start, end)] if first else []
        groups = groupby(range(start, end), partial(_text_object, self.address))
        return [(owner, (indices := list(group))[0], indices[-1] + 1) for owner, group in groups if owner]

    def _style(self, owner: int, index: int) -> _Style:
        """Many programs make an object of each word, so a style is worked out only once."""
        matrix = self.matrix
        pdfium.FPDFText_GetMatrix(self.handle, index, matrix)
        stated = pdfium.FPDFText_GetFontSize(self.handle, index)
        font, mode, a, b, c, d = _font_of(owner), _render_mode(owner), matrix.a, matrix.b, matrix.c, matrix.d
        key = font, mode, stated, a, b, c, d
        if key not in self.known:
            length = pdfium.FPDFText_GetFontInfo(self.handle, index, self.name, len(self.name), None)
            name = self.name.value.decode("latin-1") if 0 < length <= len(self.name) else ""
            size = abs(stated) * abs(a * d - b * c) / (math.hypot(a, b) or 1)
            angle = math.atan2(b, a) / (math.pi / 2)
            upright = math.isfinite(angle + size) and abs(angle - round(angle)) < 0.06 and size > 0
            turns = round(angle) % 4 if upright else None
            widths = self.widths.setdefault(font, _Widths(ctypes.cast(font, pdfium.FPDF_FONT)))
            self.known[key] = _Style(font_named(name), size, turns, mode in _INVISIBLE, widths)
        self.styles[owner] = self.known[key]
        return self.known[key]
