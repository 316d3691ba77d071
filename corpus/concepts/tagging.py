"""Coarse parts of speech, as in Brill (1992): each word's usual tag, then rules that look at its neighbours.

Python sees each distinct token once. The rules run on whole arrays.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import Stemmer

from ..text import Analyzer
from . import english
from .spelling import american
from .stream import END, TokenStream

NOUN, NAME, ADJECTIVE, VERB, PARTICIPLE, GERUND, ADVERB, DETERMINER, NUMBER, FUNCTION, MARK = range(11)
LOWER, CAPITALIZED, ACRONYM = range(3)  # the last is any mix of capitals or digits, as in "WordNet" and "text8"

_TAGS = {"NN": NOUN, "FW": NOUN, "JJ": ADJECTIVE, "VBN": PARTICIPLE, "VBD": PARTICIPLE, "VBG": GERUND, "VB": VERB}
_TAGS |= {"RB": ADVERB, "CD": NUMBER, "IN": FUNCTION, "MD": FUNCTION, "CC": FUNCTION}
_ENDINGS = re.compile(r"(?P<VBN>..ed)$|(?P<VBG>...ing)$|(?P<RB>..[^p]ly)$|(?P<JJ>al|ic|ive|ous|ar|ary|ory|ble|nt|ine)$")
_HYPHENS = re.compile("[-\u2010\u2011]")
_QUANTITY = re.compile(
    r"[\d.,:-]+(?:st|nd|rd|th|[a-z]|-?(?:mg|kg|ml|gy|fold|hour|day|week|month|year|min|item|arm).*)?"
)
_MIXED = re.compile(r"[^\W_][A-Z]|[^\W\d_]-?\d|\d-?[A-Z]")
_PLURAL_ENDINGS = (("ies", "y"), ("s", ""), ("es", ""), ("ses", "sis"))
_YEAR = re.compile(r"(?:19|20)\d\d[a-z]?")


class Word(NamedTuple):
    """What is known of a written token, out of context."""

    lemma: str  # in lower case and American spelling, singular, without hyphens; never a stem
    last: str  # the last part of a compound, by which cues know it
    tag: int
    case: int
    is_plural: bool
    is_known: bool  # whether the lexicon has it as a common word
    may_be_verb: bool
    is_compound: bool = False


@dataclass(frozen=True, eq=False)
class TaggedStream:
    """A `TokenStream` with its words' traits and each token's part of speech."""

    stream: TokenStream
    words: Word  # of lists and arrays, with an element for each of `stream.written`
    tag: np.ndarray  # tokens
    stems: dict[str, int]  # numbers the stems that cues match
    stem: np.ndarray  # for each of `stream.written`

    def has_lemma(self, lemmas: Collection[str]) -> np.ndarray:
        """Which of `stream.written` have one of these lemmas."""
        return np.fromiter(map(lemmas.__contains__, self.words.lemma), bool, len(self.words.lemma))


class WordReader:
    """Describes written tokens, given the lower-case words that the corpus has."""

    def __init__(self, analyzer: Analyzer, seen: Collection[str]) -> None:
        self._analyzer, self._seen, self._is_english = analyzer, seen, analyzer.language == "en"
        self._lexicon = english.brill_lexicon() if self._is_english else {}

    def __call__(self, written: str) -> Word:
        word = self._analyzer.normalize(written)
        if not written[0].isalnum() or not word:
            return Word(written, written, MARK, LOWER, False, True, False)
        *parts, last = _HYPHENS.split(word)
        if (
            (written[0].isdigit() and _QUANTITY.fullmatch(word))
            or (parts or [last])[0] in english.NUMBERS
            and (last in english.NUMBERS or last in english.UNITS)
        ):
            return Word("".join([*parts, last]), "#", NUMBER, LOWER, False, True, False)
        case = (
            LOWER
            if written.isalpha() and written.islower()
            else ACRONYM
            if _MIXED.search(written)
            else CAPITALIZED * written[0].isupper()
        )
        if not self._is_english:
            tag = FUNCTION if word in self._analyzer.stop_words else NOUN
            return Word(
                self._analyzer.stems([word])[0] if case != ACRONYM else word, last, tag, case, False, True, False
            )
        penn = self._lexicon.get(last, "")
        singular = self._singular(last, penn) if written[-1] != "S" or len(written) > 6 else last
        lemma = "".join(map(american, [*parts, singular]))
        is_verb = any(self._lexicon.get(stem + "ed", "")[:2] == "VB" for stem in (singular, singular[:-1]))
        tag = self._tag(word, last, penn or self._lexicon.get(american(last), ""), bool(parts))
        is_plural = singular != last or penn == "NNS"
        return Word(lemma, last, tag, case, is_plural, bool(penn), is_verb and not parts, bool(parts))

    def _singular(self, word: str, penn: str) -> str:
        if word[-1:] != "s" or penn not in ("", "NNS", "VBZ") or word.endswith(("ss", "us", "is")):
            return english.IRREGULAR_PLURALS.get(word, word)
        forms = (word.removesuffix(plural) + ending for plural, ending in _PLURAL_ENDINGS if word.endswith(plural))
        known = (form for form in forms if len(form) > 1 and (form in self._seen or (penn and form in self._lexicon)))
        return english.IRREGULAR_PLURALS.get(word) or next(known, word)

    def _tag(self, word: str, last: str, penn: str, is_compound: bool) -> int:
        if word in english.DETERMINERS:
            return DETERMINER
        if word in self._analyzer.stop_words or word in english.CONNECTIVES:
            return ADVERB if penn == "RB" and word not in ("not", "alone") else FUNCTION
        if not penn and (ending := _ENDINGS.search(last)):
            penn = ending.lastgroup or ""
        tag = _TAGS.get(penn, _TAGS.get(penn[:2], NOUN))
        if is_compound:
            is_modifier = tag in (ADJECTIVE, PARTICIPLE, ADVERB) or last in english.ENDS_OF_MODIFIERS
            return ADJECTIVE if is_modifier else NOUN
        return FUNCTION if len(word) == 1 else tag


def cue_stems(words: list[str], language: str) -> list[str]:
    """The forms under which a cue's words and the text's are compared."""
    if language != "en":
        return Analyzer(language).stems(words)
    plain = [english.AUXILIARIES.get(word) or american(english.IRREGULAR_PLURALS.get(word, word)) for word in words]
    return list(Stemmer.Stemmer("english", 0).stemWords(plain))


def tag_stream(stream: TokenStream, analyzer: Analyzer, reader: WordReader) -> TaggedStream:
    """Give every token its part of speech."""
    lemma, last, *traits = zip(*map(reader, stream.written), strict=True)
    words = Word(lemma, last, *map(np.array, traits))
    stems: dict[str, int] = {}
    stem = np.array([stems.setdefault(each, len(stems)) for each in cue_stems(list(last), analyzer.language)], np.int32)
    tag = words.tag.astype(np.int8)[stream.token]
    tagged = TaggedStream(stream, words, tag, stems, stem)
    _find_names(tagged)
    _find_unknown_nouns(tagged)
    _apply_context_rules(tagged)
    _drop_cited_authors(tagged)
    return tagged


def one_of(tags: np.ndarray, *wanted: int) -> np.ndarray:
    """Which of `tags` are among those wanted."""
    return (np.bincount(wanted, minlength=MARK + 1) > 0)[tags]


def _find_names(tagged: TaggedStream) -> None:
    """Capitals make a name, except where any word would have them: at a sentence's start and in Title Case."""
    stream, words, tag = tagged.stream, tagged.words, tagged.tag
    case, is_word = words.case.astype(np.int8)[stream.token], tag < DETERMINER
    capitals, small = (
        np.bincount(stream.line[is_word & (case == each)], minlength=len(stream.document))
        for each in (CAPITALIZED, LOWER)
    )
    is_free = (capitals <= 3 * small)[stream.line] & ~np.roll(stream.among({END, ":", ".", "["}), 1)
    numbers: dict[str, int] = {}
    lemma = np.array([numbers.setdefault(each, len(numbers)) for each in words.lemma])
    in_lower_case = np.bincount(lemma, stream.counts * (words.case == LOWER))[lemma]
    as_name = np.bincount(lemma[stream.token[is_free & (case != LOWER)]], minlength=len(numbers))[lemma]
    is_modifier = words.is_compound & words.is_known & (words.tag == ADJECTIVE)  # "HER2-positive", "LSTM-based"
    is_usual_name = (words.case != LOWER) & (as_name > in_lower_case)
    is_shouted = (
        words.is_known
        & (in_lower_case > stream.counts)
        & np.array([len(w) > 4 and w.isupper() for w in stream.written])
    )
    is_acronym = (words.case == ACRONYM) & ~is_shouted & (words.tag != NUMBER) & ~is_modifier
    is_name = is_usual_name[stream.token] | (is_free & (case == CAPITALIZED))
    tag[is_word & is_name & ~is_modifier[stream.token]] = NAME
    tag[is_acronym[stream.token]] = NAME
    follows_name = np.roll(tag == NAME, 1)
    is_year = stream.among(set(filter(_YEAR.fullmatch, stream.written)))
    tag[is_year & follows_name & np.roll(case == ACRONYM, 1)] = NAME  # "DUC 2004"
    tag[stream.among(set("BCDEK")) & np.roll(tag == NOUN, 1)] = NOUN  # "vitamin D"
    tag[stream.among({"1", "2", "I"}) & np.roll(stream.among({"type", "Type"}), 1)] = NOUN
    is_slash = stream.among({"/"}) & follows_name & np.roll(tag == NAME, -1)
    tag[is_slash] = NAME


def _find_unknown_nouns(tagged: TaggedStream) -> None:
    """Of the words that the lexicon lacks, nouns often end a phrase and adjectives hardly ever do."""
    stream, words, tag = tagged.stream, tagged.words, tagged.tag
    ends_phrase = np.roll(one_of(tag, FUNCTION, MARK, PARTICIPLE, NUMBER), -1)
    endings = np.bincount(stream.token[ends_phrase], minlength=len(stream.written))
    is_noun = endings + 2 * (words.tag == NOUN) > 0.3 * (stream.counts + 2)
    is_open = ~words.is_known[stream.token] & one_of(tag, NOUN, ADJECTIVE)
    tag[is_open] = np.where(is_noun, NOUN, ADJECTIVE)[stream.token[is_open]]


def _apply_context_rules(tagged: TaggedStream) -> None:
    token, words, tag = tagged.stream.token, tagged.words, tagged.tag
    before, after = np.roll(tag, 1), np.roll(tag, -1)

    def follows(lemmas: Collection[str]) -> np.ndarray:
        return np.roll(tagged.has_lemma(lemmas)[token], 1)

    is_plural, after_preposition = words.is_plural[token], follows(english.PREPOSITIONS)
    after_plural, after_to = np.roll(is_plural, 1), follows({"to"})
    after_modifier, after_noun = one_of(before, DETERMINER, ADJECTIVE, NUMBER), one_of(before, NOUN, NAME)
    before_noun = one_of(after, NOUN, NAME, ADJECTIVE)
    before_object = before_noun | one_of(after, DETERMINER, NUMBER, ADVERB) | np.roll(follows({"that"}), -2)
    opens = follows({END, ":"})

    is_verb = (tag == NOUN) & words.may_be_verb[token]
    is_verb &= (
        follows(english.BEFORE_VERBS)
        | ((before == ADVERB) & before_object)
        | (after_to & (after == DETERMINER))
        | (after_noun & (is_plural != after_plural) & before_object & ~one_of(after, NUMBER, ADVERB))
        | (follows({"and", "that"}) & (after == DETERMINER))
    )
    is_noun = (tag == VERB) & (
        (one_of(before, DETERMINER, ADJECTIVE) & (after != DETERMINER))
        | after_preposition
        | (
            (opens | follows({",", "and"}) | (after_noun & ~after_plural & ~is_plural))
            & ~before_object
            & (after != FUNCTION)
        )
    )
    is_noun |= (
        (tag == GERUND)
        & (after != DETERMINER)
        & (
            one_of(before, DETERMINER, ADJECTIVE)
            | ((after_preposition | opens | (after_noun & ~after_plural) | follows({",", "and"})) & ~before_noun)
        )
    )
    is_adjective = (
        (tag == PARTICIPLE) & (before_noun | (after == GERUND)) & (after_modifier | after_preposition | opens)
    )
    is_adjective |= tagged.stream.among({"no"}) & follows({"or", "versus", "vs"})  # "or no surgery" is an arm
    tag[is_verb], tag[is_noun], tag[is_adjective] = VERB, NOUN, ADJECTIVE


def _drop_cited_authors(tagged: TaggedStream) -> None:
    """The names in "Lee et al." and "(Lee and Kim, 2019)" are no concepts."""
    stream, tag = tagged.stream, tagged.tag
    is_year = stream.among(set(filter(_YEAR.fullmatch, stream.written))) & (tag == NUMBER)
    is_capitalized = (tagged.words.case == CAPITALIZED)[stream.token] & (tag <= GERUND)
    is_author = np.roll(stream.among({"et"}), -1) | (
        is_capitalized & np.roll(stream.among({",", "("}), -1) & np.roll(is_year, -2)
    )
    is_author |= is_capitalized & np.roll(stream.among({"and", "&"}), -1) & np.roll(is_author, -2)
    tag[is_author & (tag != MARK)] = FUNCTION
