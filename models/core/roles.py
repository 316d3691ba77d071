"""What is believed of the aspects before any text is seen: their names, cue words and usual places.

An *aspect* is what a sentence draws. A row of the comparison table gathers one or more: "problem" is both what is known
and what is lacking. With only the five rows as aspects, sentences of other kinds would pull each away from its name.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from .row_sets import ROW_SETS, is_pattern
from .sentences import SECTIONS, TENTHS, Lexicon
from .story import StoryError

Aspects = str | int | Mapping[str, str | Sequence[str]]

CUE_SHARE = 0.15  # cue words are believed to make up about this much more of their aspect's words than of other text
MOST_ASPECTS = 30
_PERSISTENCE = 1.5  # log odds that a sentence goes on as the one before it
_LEARNED_ASPECTS = 8
_SENTENCES_AN_ASPECT = 150  # fewer cannot define an aspect without cue words
_BESIDE_NAMED = 4  # learned aspects that take the sentences which belong in none of a user's rows


@dataclass(frozen=True)
class Role:
    """The prior beliefs about one aspect.

    Attributes:
        name: The aspect's name.
        row: Its row of the table. None leaves it out, and "" gives it a row that its words will name.
        cues: Words that it is believed to use often, separated by spaces.
        place: Where it usually stands, from 0 (a document's start) to 1.
        sections: Its log odds under each kind of heading.
        purpose: The part of the default summary that quotes it. That summary needs an "approach" and a "finding".
        restates: Whether, in a full paper, it repeats claims that other sentences make with their particulars.
    """

    name: str
    row: str | None
    cues: str = ""
    place: float | None = None
    sections: Mapping[str, float] = field(default_factory=dict, hash=False)
    purpose: Literal["context", "approach", "finding"] | None = None
    restates: bool = False


# Model-written, from how research is reported in any field.
RESEARCH = (
    Role("background", "problem", """important crucial essential fundamental major central common widely increasingly
        growing attention interest popular many role known has have been recent years previous prior studies et al
        #year""", 0.05, {"introduction": 2, "related": 4.5}, "context"),
    Role("gap", "problem", """however problem challenge difficult remains unclear unknown little poorly lack limited
        fail suffer drawback existing traditional current despite although unfortunately yet still often usually
        typically most cannot costly expensive not only require rely ignore""",
        0.2, {"introduction": 2, "related": 3}, "context"),
    Role("proposal", "method", """we paper study propose introduce present develop novel new approach method framework
        investigate examine aim address here this""",
        0.3, {"introduction": 2, "method": 1.5, "conclusion": 3}, "approach"),
    Role("procedure", "method", """first then each step algorithm procedure technique using apply combine compute
        estimate define construct obtain given based by""", 0.45, {"introduction": 1.5, "method": 4.5, "other": 1}),
    Role("data", "data", """data dataset corpus corpora collected sample participants patients respondents subjects
        cohort recruited enrolled survey database records interviews annotated contains consists drawn aged available
        total""", 0.5, {"method": 1.5, "data": 4.5, "experiments": 1.5}),
    Role("evaluation", "evaluation", """evaluate evaluation metric measure measured assess criteria experiment baseline
        test validation setting setup outcome endpoint score conduct analyzed
        assay quantified determined questionnaire statistical regression were""",
        0.6, {"method": 1.5, "experiments": 3}),
    Role("finding", "results", """results show showed found observed reveal significant significantly outperform achieve
        improve better best higher lower increased decreased reduced than compared substantially consistently whereas
        associated correlated enhanced inhibited resulted led our that #number""",
        0.8, {"experiments": 1.5, "results": 4.5, "conclusion": 1.5}, "finding"),
    Role("conclusion", "results", """results findings suggest indicate demonstrate conclude conclusion confirm evidence
        support overall together these our that""", 0.92, {"results": 1.5, "conclusion": 3}, "finding", restates=True),
    Role("outlook", None, "future will plan further would hope explore direction like", 0.97, {"conclusion": 3}),
)  # fmt: skip
_RESEARCH_ROWS = 5
# In little text, data and evaluation have too few sentences to hold their own, and would fill up with findings.
_BRIEF_RESEARCH = (
    *RESEARCH[:3],
    replace(RESEARCH[3], cues=" ".join(role.cues for role in RESEARCH[3:6]), place=0.35),
    replace(RESEARCH[6], place=0.65),
    *RESEARCH[7:],
)


@dataclass(frozen=True, eq=False)
class Roles:
    """The aspects of one corpus, with the means of their priors. Aspects are the last axis, but for the cues."""

    roles: tuple[Role, ...]
    word_cues: np.ndarray  # aspects x words: log factors
    function_cues: np.ndarray  # aspects x function words
    order: np.ndarray  # (tenths + sections + previous aspects + 1) x aspects: log odds
    is_research: bool  # whether the text is English research writing

    def __len__(self) -> int:
        return len(self.roles)

    @property
    def are_rhetorical(self) -> bool:
        """Whether they are about what a sentence does, which shows in its place and its heading."""
        return any(role.place is not None for role in self.roles)

    @property
    def use_function_words(self) -> bool:
        """Whether function words are evidence. In research they show a sentence's role; in reviews, only its style."""
        return self.are_rhetorical or (self.is_research and not any(role.cues for role in self.roles))

    @cached_property
    def order_spread(self) -> np.ndarray:
        """Authors know which section has their results, so what a heading says of a named aspect is hardly learned."""
        spread = np.full((len(self.order), 1), 0.3 if self.are_rhetorical else 1.0)
        spread[TENTHS : TENTHS + len(SECTIONS)] = 0.05 if self.are_rhetorical else 0.3
        return spread

    @cached_property
    def order_in_turn(self) -> np.ndarray:
        """An initialization in which aspects that have no cue words follow one another through a document."""
        if any(role.cues for role in self.roles):
            return self.order
        return np.concatenate([2 * _near((np.arange(len(self)) + 0.5) / len(self)), self.order[TENTHS:]])


def _near(places: np.ndarray) -> np.ndarray:
    """Tenths x places: log odds that fall with the distance, and are even for a place that is NaN."""
    return np.nan_to_num(-4 * ((np.arange(TENTHS)[:, None] + 0.5) / TENTHS - places) ** 2)


_CHOSEN: WeakKeyDictionary[Lexicon, dict[str, Roles]] = WeakKeyDictionary()  # a story asks at every trace


def choose_roles(aspects: Aspects | Sequence[Role], lexicon: Lexicon) -> Roles:
    """`aspects` is "auto", a row set's name, a number to learn, cue words by row, or `Role`s."""
    known, key = _CHOSEN.setdefault(lexicon, {}), repr(aspects)
    if key not in known:
        known[key] = _with_priors(roles_of(aspects, lexicon), lexicon)
    return known[key]


def check_aspects(aspects: Aspects | Sequence[Role]) -> None:
    if isinstance(aspects, Mapping):
        cues = [word for words in aspects.values() for word in (words if isinstance(words, list | tuple) else [words])]
        is_valid = 0 < len(aspects) <= MOST_ASPECTS and all(isinstance(x, str) and x.strip() for x in [*aspects, *cues])
    elif isinstance(aspects, list | tuple):
        is_valid = len(aspects) > 1 and all(isinstance(role, Role) for role in aspects)
    else:
        is_valid = aspects in ("auto", *ROW_SETS, *range(2, MOST_ASPECTS + 1))
    if not is_valid:
        raise StoryError(
            f"aspects must be 'auto', {', '.join(map(repr, ROW_SETS))}, a number from 2 to {MOST_ASPECTS}, or rows "
            f"with their cue words as in {{'cost': ['price', 'fee']}}, not {aspects!r:.60}"
        )


def roles_of(aspects: Aspects | Sequence[Role], lexicon: Lexicon) -> tuple[Role, ...]:
    check_aspects(aspects)
    if isinstance(aspects, str):
        if aspects != "auto" or lexicon.is_research:  # every row set is for research writing
            return RESEARCH if supported_aspects(lexicon, _RESEARCH_ROWS) == _RESEARCH_ROWS else _BRIEF_RESEARCH
        return _learned(max(supported_aspects(lexicon, _LEARNED_ASPECTS), 2), "")
    if isinstance(aspects, Mapping):
        named = tuple(Role(name, name, _cue_words(cues) or name) for name, cues in aspects.items())
        return named + _learned(max(supported_aspects(lexicon, _BESIDE_NAMED), 1), None)
    return _learned(int(aspects), "") if isinstance(aspects, int | np.integer | float) else tuple(aspects)


def _cue_words(cues: str | Sequence[str]) -> str:
    """Return a row's cues as plain words. A pattern such as "conducted in X" gives its longer ones."""
    own = [cues] if isinstance(cues, str) else cues
    return " ".join(" ".join(re.findall(r"[a-z]{3,}", cue)) if is_pattern(cue) else cue for cue in own).strip()


def supported_aspects(lexicon: Lexicon, most: int) -> int:
    """How many aspects this much text can define without cue words."""
    return min(most, lexicon.sentences // _SENTENCES_AN_ASPECT)


def _learned(count: int, row: str | None) -> tuple[Role, ...]:
    return tuple(Role(f"learned {number}", row) for number in range(1, count + 1))


def _with_priors(roles: tuple[Role, ...], lexicon: Lexicon) -> Roles:
    cues = np.zeros((len(roles), lexicon.num_terms))
    for row, role in zip(cues, roles, strict=True):
        row[lexicon.find(role.cues)] = 1
    kinds = np.split(cues, [lexicon.num_words], 1), np.split(lexicon.frequencies, [lexicon.num_words])
    # The rarer an aspect's cue words are together, the more each of them says.
    lifted = [
        is_cue * np.log1p(CUE_SHARE / np.maximum(is_cue @ shares, CUE_SHARE / 50))[:, None]
        for is_cue, shares in zip(*kinds, strict=True)
    ]
    by_place = _near(np.array([role.place for role in roles], dtype=float))
    by_section = [[role.sections.get(section, 0.0) for role in roles] for section in SECTIONS]
    by_previous = _PERSISTENCE * np.eye(len(roles) + 1, len(roles))
    order = np.concatenate([by_place, np.array(by_section), by_previous])
    return Roles(roles, lifted[0], lifted[1], order, lexicon.is_research)
