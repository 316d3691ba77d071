"""LaTeX markup to text, in one pass.

pylatexenc supplies the meaning of symbols and accents. Its parser is not used: it expands no macros, and takes the
"%" of an exported abstract for a comment.
"""

import logging
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from ...errors import InputError
from ...text.repairs import OMISSION, subscript, superscript, word_set
from ..limits import MAX_NESTING

HEADING_MARK = "\x01"  # a paragraph that starts with it and a digit is a heading of that level

_TOKEN = re.compile(r"\\[A-Za-z@]+\*?|\\.|\$\$?|[{}~]|---?|``|''", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SPACE = re.compile(r"[ \t]*\n?[ \t]*")
_OPTION = re.compile(r"[ \t]*\[(?:[^\[\]{}]|\{[^{}]{0,300}\}){0,500}\]")
_DIMENSION = re.compile(r" ?=? ?-?[\d.]{1,9} ?(?:pt|em|ex|[cm]m|in)\b")
_PLAIN_MATH = re.compile(r"[^\W\d_](?: ?[=<>≤≥≈] ?-?[\d.]+ ?%?)?|[-+±×∼≈<>≤≥=\d.,%°¹²³⁰-⁻ ]+[^\W\d_]?")
_POWER = re.compile(r"\^(?:\{([-+\d]+)\}|([-+\d])|\{?\\circ\}?)")
_MATH_SYMBOL = re.compile(r"\\(?:math(?:rm|bf|it)|text)\b|[{}]|\\([A-Za-z]+|.)")
_LITERALS = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "{": "", "}": ""}
_SYMBOLS = {"\\": " ", "-": "", "/": "", "@": "", "!": "", "LaTeX": "LaTeX", "TeX": "TeX", "par": "\n\n", "and": "\n\n"}
_SYMBOLS |= {"And": "\n\n", "AND": "\n\n", "item": "\n\n", "newline": " ", "textless": "<", "textgreater": ">"}
_SYMBOLS |= {sign: sign for sign in "%&$#_{}"} | dict.fromkeys(" \n\t,;:", " ")
_ACCENTS = frozenset("`'^\"~=.uvHcdbrk")
_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_UNRESOLVED = word_set("url citet Citet newcite textcite citeauthor si unit")
# Commands to leave out with their first argument, and those that have another number of them.
_DROPPED = word_set(
    "label footnote footnotetext thanks caption includegraphics vspace hspace index bibliography bibliographystyle "
    "todo marginpar title author date affiliation affil address email institute keywords pagestyle inst color "
    "thispagestyle usepackage documentclass input include orcid orcidID textcolor href ccsdesc pacs tnoteref "
    "IEEEauthorblockA IEEEauthorrefmark sout xout st deleted linespread graphicspath addbibresource texorpdfstring "
    "foreignlanguage colorbox hypertarget"
)
_ARGUMENTS = dict.fromkeys(word_set("setlength addtolength setcounter addtocounter markboth rule fontsize"), 2)
_ARGUMENTS |= {"captionof": 2, "addcontentsline": 3, "footnotemark": 0}
_DISPLAYS = word_set("equation align alignat flalign gather multline eqnarray displaymath math IEEEeqnarray")
_FLOATS = re.compile(
    r".*(?:figure|table|tabular[xy]?|picture|listing|keywords?|bibliography|biography)|algorithm.*|ack(?:s|nowledge?ments?)?"
    r"|verbatim|minted|comment|CCSXML|tabbing",
    re.IGNORECASE,
)
_DEFINITIONS = frozenset({"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "def"})
_DEFINED_NAME = re.compile(r"\s*\{?\s*\\([A-Za-z@]+)\s*\}?\s*(?:\[(\d)\]|((?:#\d)*))")
_BEFORE_NOUN = re.compile(r"(?:[a-z]{4}\.\s|\n\n|\b(?:[Ii]n|by|of|see|from|to|and|[Ff]ollowing|Refs?\.)[\s~])\s*$")
_MAX_EXPANSION = 5_000_000  # characters that macros may add

# It logs each command that it is asked about without arguments.
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class _Macro:
    body: str
    arguments: int
    default: str | None  # of an optional first argument


@cache
def _symbol(source: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        text = str(LatexNodes2Text().latex_to_text(source))
    except (IndexError, KeyError, TypeError, ValueError, AttributeError):  # a command that lacks its arguments
        return ""
    text = text.replace("ı", "i") if "{" in source else text
    return unicodedata.normalize("NFC", text) if len(text) < 4 and "%" not in text else ""


def _meaning(command: str) -> str:
    return _SYMBOLS[command] if command in _SYMBOLS else _symbol(f"\\{command}")


class Source:
    """LaTeX text whose groups can be skipped in constant time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._closers: dict[int, int] = {}
        self._missing: set[str] = set()
        opened: list[int] = []
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                opened.append(brace.start())
                if len(opened) > MAX_NESTING:
                    raise InputError(f"braces nested deeper than the limit of {MAX_NESTING} levels")
            elif brace[0] == "}" and opened:
                self._closers[opened.pop()] = brace.start()

    def option(self, at: int) -> tuple[str | None, int]:
        found = _OPTION.match(self.text, at)
        return (found[0].strip()[1:-1], found.end()) if found else (None, at)

    def argument(self, at: int) -> tuple[str, int]:
        """Return the group after any options at this offset, and the offset after it."""
        while found := _OPTION.match(self.text, at):
            at = found.end()
        start = self.after_space(at)
        end = self._closers.get(start)
        return ("", at) if end is None else (self.text[start + 1 : end], end + 1)

    def after_space(self, at: int) -> int:
        space = _SPACE.match(self.text, at)
        return space.end() if space and self.text[space.end() : space.end() + 1] != "\n" else at

    def until(self, closer: str, at: int) -> tuple[str | None, int]:
        """Return the text up to `closer` and the offset after that, or None if it never comes."""
        end = -1 if closer in self._missing else self.text.find(closer, at)
        while closer == "$" and end > 0 and self.text[end - 1] == "\\":
            end = self.text.find(closer, end + 1)
        if end < 0:
            self._missing.add(closer)
            return None, at
        return self.text[at:end], end + len(closer)


class Converter:
    """Converts the parts of one document, and remembers the macros that they define."""

    def __init__(self, strict_math: bool = True) -> None:
        self._macros: dict[str, _Macro] = {}
        self._active: list[str] = []
        self._budget = _MAX_EXPANSION
        self._strict_math = strict_math

    def text(self, markup: str) -> str:
        source, parts, at = Source(markup), [], 0
        while token := _TOKEN.search(markup, at):
            parts.append(markup[at : token.start()])
            if token[0] in _LITERALS:
                text, at = _LITERALS[token[0]], token.end()
            elif token[0] in ("$", "$$", "\\(", "\\["):
                text, at = self._formula(source, token[0], token.end())
            else:
                text, at = self._command(source, token[0][1:].rstrip("*"), token.end())
            parts.append(text)
        return "".join([*parts, markup[at:]])

    def _formula(self, source: Source, opener: str, at: int) -> tuple[str, int]:
        formula, end = source.until({"\\(": "\\)", "\\[": "\\]"}.get(opener, opener), at)
        if formula is None or not (self._strict_math or _looks_like_math(formula)):
            return opener if opener[0] == "$" else "", at
        if opener in ("$$", "\\["):
            return _omitted_display(formula), end
        plain = _POWER.sub(lambda power: superscript(power[1] or power[2] or "°"), formula[:60])
        plain = _MATH_SYMBOL.sub(lambda found: (_meaning(found[1]) or "??") if found[1] else "", plain).strip()
        if re.fullmatch(r"_\d+", plain):
            return subscript(source.text[max(0, at - 5) : at - len(opener)], plain[1:]), end
        return plain if len(formula) < 60 and _PLAIN_MATH.fullmatch(plain) else OMISSION, end

    def _command(self, source: Source, name: str, at: int) -> tuple[str, int]:
        if name in _DEFINITIONS:
            return "", self._define(source, at)
        if name in _LEVELS:
            title, at = source.argument(at)
            return f"\n\n{HEADING_MARK}{_LEVELS.index(name)}{' '.join(self.text(title).split())}\n\n", at
        cites = "cite" in name.lower()
        refers = name.endswith("ref") and name not in _DROPPED and name != "hyperref"
        if name in _UNRESOLVED or refers or (cites and _is_noun(source, name, at)):
            return OMISSION, source.argument(at)[1]
        if name in _DROPPED or name in _ARGUMENTS or cites:
            at = source.option(at)[1]
            for _ in range(_ARGUMENTS.get(name, 1)):
                at = source.argument(at)[1]
            return "", at
        if name in ("begin", "end"):
            return self._environment(source, name, at)
        if name in self._macros and name not in self._active:
            return self._expand(source, name, at)
        if name in _ACCENTS:
            return _accented(source, name, at)
        if name == "verb":
            code, at = source.until(source.text[at : at + 1], at + 1)
            return code or "", at
        if name == "iffalse":
            return "", source.until("\\fi", at)[1]
        if name in ("ensuremath", "textsuperscript"):
            inner, at = source.argument(at)
            return self.text(f"${inner}$") if name == "ensuremath" else superscript(self.text(inner)), at
        if name in ("item", "\\"):
            at = source.option(at)[1]
        symbol, (first, end) = _meaning(name), source.argument(at)
        if not symbol and first and source.text.startswith("{", end) and not source.text.startswith("{}", end):
            return OMISSION, end  # two arguments side by side, as in \nicefrac{1}{2}, would run together
        if not symbol and (dimension := _DIMENSION.match(source.text, at)):
            return "", dimension.end()
        return symbol, source.after_space(at) if name.isalpha() and len(symbol) == 1 and symbol.isalpha() else at

    def _environment(self, source: Source, command: str, at: int) -> tuple[str, int]:
        name, at = source.argument(at)
        if command == "end":
            return "\n\n", at
        if name.rstrip("*") in _DISPLAYS:
            formula, at = source.until(f"\\end{{{name}}}", at)
            return _omitted_display(formula or ""), at
        if _FLOATS.fullmatch(name.rstrip("*")[:40]):
            return "", source.after_space(source.until(f"\\end{{{name}}}", at)[1])
        at = source.option(at)[1]
        if name in ("minipage", "multicols", "spacing"):
            at = source.argument(at)[1]
        return f"\n\n{HEADING_MARK}2Abstract\n\n" if name == "abstract" else "\n\n", at

    def _define(self, source: Source, at: int) -> int:
        found = _DEFINED_NAME.match(source.text, at)
        if not found:
            return at
        default, at = source.option(found.end())
        body, at = source.argument(at)
        self._macros[found[1]] = _Macro(body, int(found[2] or len(found[3]) // 2), default)
        return at

    def _expand(self, source: Source, name: str, at: int) -> tuple[str, int]:
        macro, values = self._macros[name], []
        if opens := re.fullmatch(r"\s*\\begin\{(\w+)\*?\}\s*", macro.body):  # such as \be and \ee around equations
            ending = opens[0].strip().replace("begin", "end")
            closers = (other for other, each in self._macros.items() if each.body.strip() == ending)
            if opens[1] in _DISPLAYS and (closer := next(closers, None)):
                formula, at = source.until(f"\\{closer}", at)
                return _omitted_display(formula or ""), at
        if macro.default is not None:
            option, at = source.option(at)
            values.append(macro.default if option is None else option)
        while len(values) < macro.arguments:
            value, at = source.argument(at)
            values.append(value)
        self._budget -= len(macro.body) + macro.body.count("#") * max(map(len, values), default=0) + 50
        if self._budget < 0:
            raise InputError(f"its macros expand to more than the limit of {_MAX_EXPANSION:,} characters")
        body = re.sub(r"#([1-9])", lambda slot: "".join(values[int(slot[1]) - 1 : int(slot[1])]), macro.body)
        # A macro may recur in its own argument, but one that names itself would never end.
        self._active.append(name if f"\\{name}" not in "".join(values) else "")
        try:
            return self.text(body), at
        finally:
            self._active.pop()


def _is_noun(source: Source, name: str, at: int) -> bool:
    """Whether the sentence needs the citation: "As in \\cite{a}, we" does, "is known \\cite{a}." does not."""
    before = source.text[max(0, at - len(name) - 20) : at - len(name) - 1]
    return name != "nocite" and _BEFORE_NOUN.search(before) is not None


def _accented(source: Source, accent: str, at: int) -> tuple[str, int]:
    letter, end = source.argument(at)
    if end == at:
        bare = re.compile(r" ?(\\[ij]\b ?|[A-Za-z])").match(source.text, at)
        letter, end = (bare[1], bare.end()) if bare else ("", at)
    letter = letter.strip("\\{} ")
    if not letter[:1].isalpha():
        return letter or accent * (accent in "~^"), end
    return (_symbol(f"\\{accent}{{{letter[0]}}}") or letter[0]) + letter[1:], end


def _omitted_display(formula: str) -> str:
    """A displayed formula often holds the full stop of its sentence."""
    ending = re.sub(r"\\label\{[^{}]*\}|\\end\{\w+\}|\\nonumber|[\s}]", "", formula[-120:])[-1:]
    return f" {OMISSION}{ending if ending in '.,' else ''} "


def _looks_like_math(text: str) -> bool:
    """Exports leave "$5 to $10" unescaped."""
    is_price = len(text) > 2 and re.match(r"\s*\d|.*\s$", text) and not re.search(r"[\\_^=]", text)
    return len(text) < 300 and not is_price


def field_text(markup: str) -> str:
    """Convert a BibTeX field to text."""
    return Converter(strict_math=False).text(markup) if _TOKEN.search(markup) else markup
