"""What can be known of a written token out of context: its lemma, its case and its usual part of speech."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

import Stemmer

from ..text import Analyzer
from ..text.stop_words import common_words
from . import english
from .spelling import american

NOUN, NAME, ADJECTIVE, VERB, PARTICIPLE, GERUND, ADVERB, DETERMINER, NUMBER, FUNCTION, MARK = range(11)
LOWER, CAPITALIZED, ACRONYM = range(3)  # the last is any mix of capitals or digits, as in "WordNet" and "text8"

_TAGS = {"NN": NOUN, "JJ": ADJECTIVE, "VB": VERB, "VBN": PARTICIPLE, "VBD": PARTICIPLE, "VBG": GERUND, "RB": ADVERB}
_TAGS |= {"IN": FUNCTION, "MD": FUNCTION, "CC": FUNCTION}
_ENDINGS = re.compile(r"(?:(?P<VBN>ed)|(?P<VBG>ing)|(?P<RB>[^p]ly)|(?P<JJ>al|ic|ive|ous|ar|[ao]ry|ble|nt|ine))$")
_QUANTITY = re.compile(r"[\d.,:-]+(?:st|nd|rd|th|[a-z]|(?:mg|kg|ml|gy|fold|hour|day|week|month|year|min|item|arm).*)?")
_IDENTIFIER = re.compile(r"\d{6}")  # as of a trial's registration
_MIXED = re.compile(r"[^\W_][A-Z]|[^\W\d_]-?\d|\d-?[A-Z]")
_CENTURY = re.compile(r"(?:^|(?<=[a-z]{3})-?)(?:['’]|19(?=9)|20(?=[0-3]))(?=\d\d$)")  # "ACE 2005" is "ACE05"
_PLURAL_ENDINGS = (("ies", "y"), ("s", ""), ("es", ""), ("ses", "sis"))


class Word(NamedTuple):
    """One written token."""

    lemma: str  # in lower case and American spelling, singular, without hyphens; never a stem
    last: str  # the last part of a compound, by which cues know it; "#" for a number
    tag: int
    case: int = LOWER
    is_plural: bool = False
    is_known: bool = True  # whether the lexicon has its last part as a common word
    may_be_verb: bool = False
    is_compound: bool = False


class WordReader:
    """Describes written tokens of English.

    Args:
        written: the corpus's distinct tokens. A word is a plural only if its singular is known or among them.
    """

    def __init__(self, analyzer: Analyzer, written: Iterable[str]) -> None:
        self._analyzer, self._seen = analyzer, set(" ".join(written).lower().replace("-", " ").split())
        self._lexicon = english.brill_lexicon()
        self._function_words = common_words("en") | analyzer.stop_words  # a user's stop word is no concept
        self._simple = functools.cache(self._read_simple)

    def __call__(self, written: str) -> Word:
        if written.isascii() and written.isalpha() and written.islower() and len(written) > 2:
            return self._simple(written)
        word = self._analyzer.normalize(written).replace("\u2010", "-")
        if not written[0].isalnum() or not word:
            return Word("" if written in "/-" else written, written, MARK)
        *parts, last = _CENTURY.sub("", word).split("-")
        is_spelled_out = bool(parts) and parts[0] in english.NUMBERS and last in english.QUANTITIES
        if is_spelled_out or _QUANTITY.fullmatch(word) or _IDENTIFIER.search(word):
            return Word("".join([*parts, last]), "#", NUMBER)
        lemma, last, tag, _, is_plural, is_known, may_be_verb, _ = self._simple(last)
        case = ACRONYM if _MIXED.search(written) else CAPITALIZED if written[0].isupper() else LOWER
        if case == ACRONYM and written[-1] == "S" and len(written) <= 6:  # "AIDS" is no plural
            lemma, is_plural = last, False
        if case == LOWER and len(word) == 2 and not is_known:  # a symbol of a formula
            tag = FUNCTION
        if written.endswith(("'s", "’s")) and tag == NOUN:
            tag = ADJECTIVE
        elif parts:
            lemma = "" if last == "based" else lemma  # a "BERT-based model" is a "BERT model"
            hyphen = "-" if parts == ["re"] and last.startswith(english.ANOTHER_WORD_WITH_RE) else ""
            lemma, may_be_verb = "".join(map(american, parts)) + hyphen + lemma, False
            is_modifier = tag in (ADJECTIVE, PARTICIPLE, ADVERB) or last in english.ENDS_OF_MODIFIERS
            tag = ADJECTIVE if is_modifier else NOUN
        return Word(lemma, last, tag, case, is_plural, is_known, may_be_verb, bool(parts))

    def _read_simple(self, word: str) -> Word:
        if word in english.NUMBERS or word.isdigit():
            return Word(word, "#", NUMBER)
        spelled = american(word)
        penn = self._lexicon.get(spelled) or self._lexicon.get(word, "")
        singular = self._singular(word, penn)
        get = self._lexicon.get
        penn = penn or ("VBZ" if get(singular) == "VB" else "")
        pasts = singular + "ed", singular + "d", singular + singular[-1:] + "ed", singular.removesuffix("y") + "ied"
        past = next(filter(None, map(get, pasts)), "")
        lemma = spelled if singular == word else american(singular)
        is_plural = singular != word or penn == "NNS"
        return Word(lemma, word, self._tag(word, penn), LOWER, is_plural, bool(penn), past[:2] == "VB")

    def _singular(self, word: str, penn: str) -> str:
        if word[-1:] != "s" or penn not in ("", "NNS", "VBZ") or word.endswith(("ss", "us")):
            return english.IRREGULAR_PLURALS.get(word, word)
        forms = (word.removesuffix(plural) + ending for plural, ending in _PLURAL_ENDINGS if word.endswith(plural))
        known = (form for form in forms if len(form) > 1 and (form in self._seen or (penn and form in self._lexicon)))
        return english.IRREGULAR_PLURALS.get(word) or next(known, word)

    def _tag(self, word: str, penn: str) -> int:
        if word in english.DETERMINERS:
            return DETERMINER
        if word in self._function_words or word in english.CONNECTIVES or len(word) == 1:
            return ADVERB if penn == "RB" and word not in ("not", "alone") else FUNCTION
        if not penn and len(word) > 4 and (ending := _ENDINGS.search(word, len(word) - 3)):
            penn = ending.lastgroup or ""
        return _TAGS.get(penn, _TAGS.get(penn[:2], NOUN))


def cue_stems(words: list[str]) -> list[str]:
    """The forms under which a cue's words and the text's are compared."""
    plain = [english.AUXILIARIES.get(word) or american(english.IRREGULAR_PLURALS.get(word, word)) for word in words]
    return list(Stemmer.Stemmer("english", 0).stemWords(plain))
