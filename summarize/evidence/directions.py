"""Which way an outcome went, where an English sentence says so plainly.

A sentence is cut into clauses. An outcome takes the direction of the predicate that governs it, as in "less pain" or
"pain was lower", reversed if the clause speaks of the comparator. A result that is not significant is "no difference".
Whatever is unclear has no direction, since a wrong one is worse than none.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...results.evidence import DIRECTIONS
from ...results.separation import SIGNIFICANCE

Span = tuple[int, int]
HIGHER, LOWER, SAME = DIRECTIONS
_NAMES = {1: HIGHER, -1: LOWER, 0: SAME}


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_ADVERBS = r"(?:(?:\w+ly|also|much|all|both|still|any|an?|to be|found|shown?|appear|seem|to) )*"
_CHANGE = (
    r"(?:differ|affect|chang|alter|improv|reduc|increas|decreas|influenc|lower|higher|prolong|prevent|associat)\w*"
)
_PREDICATE = _words(
    rf"(?P<same>(?:not|neither|nor|failed to) {_ADVERBS}(?:{_CHANGE}|significant|effective in \w+|reach\w* \w+)"
    rf"|(?:no|without|not {_ADVERBS}) ?(?:[\w-]+ ){{0,3}}?(?:{_CHANGE}|effects?|benefits?|impact|advantage)"
    rf"|(?:non-?|in)significant\w*(?: {_CHANGE})?|similar(?:ly)?|comparable|equivalent|the same|unchanged|unaffected)"
    r"|(?P<up>higher|greater|larger|longer|more(?! than \d)|increas\w+|elevat\w+|prolong\w+|raised|rose|enhanc\w+)"
    r"|(?P<down>lower(?:ed|s)?(?! (?:limb|extremit|back|urinary|respiratory))|smaller|shorter|less(?! than \d)|fewer"
    r"|earlier|(?:reduc|decreas|declin|shorten|attenuat|diminish|alleviat|reliev)\w+|prevent(?:ed|s)|fell"
    r"|counter(?:ed|acted|vailed)|mitigated|offset)"
    r"|(?P<better>better|superior|improv\w+)|(?P<worse>worse|inferior|poorer|worsen\w+|deteriorat\w+)"
)
_COMPARATIVE = _words("higher|greater|larger|more|lower|smaller|less|fewer|longer|shorter|better|worse|poorer")
_DEGREES = ("more", "less")
_IS_CHANGE = _words(r"(?:increase|reduction|decrease|decline|improvement|elevation|worsening|deterioration)s?")
# What tells that a predicate follows its subject ("pain was lower", "pain decreased by half").
_AFTER_COPULA = re.compile(
    rf"\b(?:was|were|is|are|been|be|remained|tended|occurred) {_ADVERBS}(?:[\d.]+\W*(?:fold|times|%) )?$", re.IGNORECASE
)
_EXISTENTIAL = re.compile(rf"\bthere (?:\w+ )?(?:was|were|is|are) {_ADVERBS}$", re.IGNORECASE)
_WITHOUT_OBJECT = re.compile(
    r"\s*(?:\w+ly\s+)*(?:$|[.,]|(?:in|by|from|with|at|after|than|compared|between|among|across|over|to|for|during"
    r"|more|less|often|frequently)\b)"
)
_TAKES_OBJECT = re.compile(r"(?:\s+[^\s,]+){0,3}?\s+(?:in|of|for|on)\b")
_IS_NOUN = re.compile(r"(?:ences?|ions?|ments?|effects?|benefits?|impact|advantage|[ie]n?creases?|changes?|decline)$")
_CLAUSE_END = re.compile(
    r";|\b(?:but|while|whilst|whereas|although|though|however|despite|except)\b|, with(?= no\b)", re.I
)
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_P_VALUE = re.compile(r"\b[Pp](?:[- ]?values?)?\s*(?:(?P<sign>[<>=≤≥:])\s*=?\s*(?P<value>0?[.·,]\d+)|=\s*NS)|\bNS\b")
_AGAINST = _words(r"than|compared|comparison|versus|vs|v|relative to|superior to|inferior to|over(?= placebo| control)")
_BETWEEN = _words(r"between|among (?:the )?(?:\w+ )?(?:groups|arms)|groups|arms|treatments")
_UNCERTAIN = _words("trends?|tended|tendency|slightly|marginally|numerically|borderline")
_NO_REPORT = _words(
    "whether|if|may|might|could|would|will|hypothes[ie]\\w+|aim(?:s|ed)?|sought|previous(?:ly)? (?:studies|trials)"
    "|(?:has|have) been (?:shown|reported)|correlat\\w+|predict\\w+|associations?"
)
_AT_BASELINE = re.compile(r"\bat baseline\b|(?:^(?:the )?|\bfor )baseline\b|\bbefore (?:the )?treatment", re.I)
_SUBGROUP = re.compile(r"(?:Among|In|For) (?![^,]*\b(?:group|arm|comparison)\b)[^,]*,")  # says whom, and not which arm
_NAMES_ARM = re.compile(r"\s+(?:intervention|arm|group|program(?:me)?)s?\b")  # "the physical activity arm"
_AS_SETTING = re.compile(r"\b(?:during|after|following) $")
_WITHIN_GROUPS = _words(
    r"(?:both|all|each|either) (?:[\w-]+ ){0,2}(?:groups?|arms?|treatments?)|within|^both|regardless"
)
_OVER_TIME = _words(r"(?:from|than|to|with|versus|vs\.?) (?:the |their |at )?(?:baseline|before|pre[- ]?\w+)|over time")
_TREATED = _words(
    r"interventions?|experimental|active|treated|supplement\w*|(?:treatment|study|test|case) (?:group|arm)"
)
_CONTROL = _words(
    r"placebo|controls|control (?:group|arm|patient|subject|participant|condition)s?|(?:to|than|with|versus) control"
    r"|sham|saline|vehicle|untreated|(?:usual|standard|routine) care|wait\w*[- ]?list"
)
_FIGURES = re.compile(
    r"(?<![\w.±-])(\d+(?:\.\d+)?) ?(%|months|days|weeks|years|hours|min)?[^\d;]{0,60}?"
    r"\b(?:versus|vs\.?|v\.?|compared (?:with|to)) (\d+(?:\.\d+)?) ?(%|months|days|weeks|years|hours|min)?"
)
# "Better" is higher for these outcomes, and lower for those.
_WANTED = _words(
    r"survival|quality|QOL|function\w*|response|satisfaction|knowledge|adherence|strength|fitness|capacity|control"
    r"|well-?being|performance|cognition|efficacy|self-\w+|activity|recovery|healing|density|mobility|motion|vigou?r"
)
_UNWANTED = _words(
    r"pain|fatigue|symptoms?|depress\w+|anxiety|(?:di)?stress|severity|disability|mortality|\w+ pressure"
)


class _Predicate(NamedTuple):
    start: int
    end: int
    kind: str  # a group's name in _PREDICATE
    text: str
    follows_subject: bool


class ResultSentence:
    """A sentence that may report outcomes.

    Args:
        treated: Where it names the arm whose results are wanted.
        control: Where it names the arms that this one is set against.
        is_background: Whether it seems to be about earlier work. Then it reports nothing, unless it has a p-value.
    """

    def __init__(
        self, text: str, treated: Sequence[Span], control: Sequence[Span], is_background: bool = False
    ) -> None:
        self._text = text
        self._plain = _BRACKETS.sub(lambda match: " " * len(match[0]), text)  # offsets stay as they are
        names_control = bool(control)
        treated = [*treated, *(match.span() for match in _TREATED.finditer(text))]
        # A learned comparator may be mistaken, so it counts only beside a treated arm, and never inside one's name.
        control = [span for span in control if treated and not any(a <= span[0] and span[1] <= b for a, b in treated)]
        control += [match.span() for match in _CONTROL.finditer(text)]
        treated = [span for span in treated if not any(a <= span[0] and span[1] <= b for a, b in control)]
        first = opening.end() if (opening := _SUBGROUP.match(self._plain)) else 0
        arms = sorted([*((start, 1) for start, _ in treated), *((start, -1) for start, _ in control)])
        self._arms = [arm for arm in arms if arm[0] >= first and not _AS_SETTING.search(text, 0, arm[0])]
        self._names_doubtful_arm = names_control and not self._arms
        self._is_report = not (_NO_REPORT.search(self._plain) or _AT_BASELINE.search(text) or text.endswith("?"))
        self._is_report &= not is_background or bool(_P_VALUE.search(text))

    def direction(self, outcome: Span) -> str | None:
        """Return "higher", "lower" or "no difference" for the outcome named at this place, or else None."""
        if not self._is_report or _NAMES_ARM.match(self._plain, outcome[1]):
            return None
        cuts = [match.start() for match in _CLAUSE_END.finditer(self._plain)]
        start = max((cut for cut in cuts if cut <= outcome[0]), default=0)
        end = min((cut for cut in cuts if cut >= outcome[1]), default=len(self._text))
        sign = self._sign(outcome, start, end)
        return None if sign is None else _NAMES[sign]

    def _sign(self, outcome: Span, start: int, end: int) -> int | None:
        clause, governing = self._plain[start:end], self._governing(outcome, start, end)
        is_significant = self._is_significant(outcome[1], end)
        is_compared = bool(_AGAINST.search(self._text[start:end]) or _BETWEEN.search(clause))
        if any(predicate.kind == "same" for predicate in governing):
            return None if is_significant and not is_compared else 0
        if _WITHIN_GROUPS.search(clause) and not _AGAINST.search(clause):
            return None
        if is_significant is False:
            return 0 if is_compared or self._arms else None
        if not governing:
            return self._sign_of_figures(outcome, start, end) if is_significant else None
        if _UNCERTAIN.search(clause) and not is_significant:
            return None
        sign = self._side(start, end, bool(is_significant) or "significant" in clause)
        for predicate in governing:
            sign *= _sign_of(predicate.kind, self._text[slice(*outcome)])
        return sign or None

    def _governing(self, outcome: Span, start: int, end: int) -> list[_Predicate]:
        """Return the predicate of the outcome, or both of them in "a greater reduction in pain"."""
        predicates = [self._predicate(match) for match in _PREDICATE.finditer(self._plain, start, end)]
        before = [p for p in predicates if p.start < outcome[0] or (p.start == outcome[0] and p.end < outcome[1])]
        later = [p for p in predicates if p.start >= outcome[1]]
        after = later[0] if later and later[0].follows_subject else None
        if not before or (before[-1].follows_subject and (after or before[-1].kind != "same")):
            is_modified = after and later[1:] and later[1].text in _DEGREES and len(self._between(*later[:2])) <= 2
            return later[:2] if is_modified else [after] if after else []  # "pain fell less"
        last = before[-1]
        if not last.start and _COMPARATIVE.fullmatch(last.text) and "associated" in self._plain:
            return []  # "lower pain was associated with sleep"
        if _IS_CHANGE.fullmatch(last.text) and not _TAKES_OBJECT.match(self._plain, last.end):
            return [after] if after else []
        if after and after.text in _DEGREES and not _AFTER_COPULA.search(self._plain, 0, after.start):
            return [last, after]  # "reduced pain more"
        if _IS_CHANGE.fullmatch(last.text):
            if after and (after.kind == "same" or _COMPARATIVE.fullmatch(after.text)):
                return [last, after]
            gap = self._between(*before[-2:]) if before[1:] else ["and"]
            if "and" not in gap and (len(gap) <= 1 or before[-2].kind == "same"):
                return before[-2:]
        return [after or last]

    def _between(self, first: _Predicate, second: _Predicate) -> list[str]:
        return self._plain[first.end : second.start].split()

    def _predicate(self, match: re.Match[str]) -> _Predicate:
        before, text = re.sub(" +", " ", self._plain[: match.start()]), match[0].lower()
        is_complement = _AFTER_COPULA.search(before) and not _EXISTENTIAL.search(before) and "associat" not in text
        is_intransitive = _WITHOUT_OBJECT.match(self._plain, match.end()) and "associat" not in text
        follows_subject = not _IS_NOUN.search(text) and bool(is_complement or is_intransitive)
        return _Predicate(*match.span(), str(match.lastgroup), text, follows_subject)

    def _is_significant(self, start: int, end: int) -> bool | None:
        """Judge by the first p-value in this stretch, if there is one."""
        match = _P_VALUE.search(self._text, start, end)
        if match is None:
            return None
        if not match["value"]:
            return False
        value = float(re.sub("[·,]", ".", match["value"]))
        if match["sign"] in ">≥":
            return False if value >= SIGNIFICANCE else None
        return None if value == SIGNIFICANCE and match["sign"] == "=" else value <= SIGNIFICANCE

    def _side(self, start: int, end: int, is_tested: bool) -> int:
        """Return 1 if the clause speaks of the treated arm, -1 if of its comparator, and 0 if that is unclear.

        Authors report a tested result from the treated arm's side, unless they name another.
        """
        against = _AGAINST.search(self._plain, start, end)
        since = against.start() if against else start
        if self._names_doubtful_arm or (
            _OVER_TIME.search(self._plain, since, end) and -1 not in self._sides(since, end)
        ):
            return 0
        if against is None:
            if own := self._sides(start, end):
                return own[0] if len(set(own)) == 1 else 0
            return self._side(0, start, is_tested) if start else int(is_tested)
        # The arm that is compared against stands right after "than", up to a comma.
        stop = self._plain.find(",", against.end(), end)
        stop = end if stop < 0 else stop
        reference, own = self._sides(against.start(), stop), self._sides(start, against.start())
        if not own and len(self._plain[start : against.start()].split()) <= 2:  # "Compared with placebo, ..."
            own = self._sides(stop, end)
        if own and reference and own[-1] == reference[0]:
            return own[0] if own[0] != own[-1] else 0
        return -reference[0] if reference else own[-1] if own else 0

    def _sides(self, start: int, end: int) -> list[int]:
        return [side for place, side in self._arms if start <= place < end and self._plain[place] != " "]

    def _sign_of_figures(self, outcome: Span, start: int, end: int) -> int | None:
        """Read "32% vs 21%" in the order in which the clause names the arms."""
        match = _FIGURES.search(self._text, outcome[1], end)
        sides = [side for place, side in self._arms if start <= place < end]
        if not match or not match[4] or match[2] not in (None, match[4]) or len(set(sides)) < 2:
            return None
        first, second = float(match[1]), float(match[3])
        return sides[0] * ((first > second) - (first < second)) or None


def _sign_of(kind: str, outcome: str) -> int:
    if kind in ("up", "down"):
        return 1 if kind == "up" else -1
    valence = bool(_WANTED.search(outcome)) - bool(_UNWANTED.search(outcome))
    return valence if kind == "better" else -valence
