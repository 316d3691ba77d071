"""Coarse parts of speech, as in Brill (1992): each word's usual tag, then rules that look at its neighbours.

Python sees each distinct token once. The rules run on whole arrays.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from . import english
from .stream import END, TokenStream
from .words import (
    ACRONYM,
    ADJECTIVE,
    ADVERB,
    CAPITALIZED,
    DETERMINER,
    FUNCTION,
    GERUND,
    LOWER,
    MARK,
    NAME,
    NOUN,
    NUMBER,
    PARTICIPLE,
    VERB,
    Word,
    cue_stems,
)  # fmt: skip

_YEAR = re.compile(r"(?:19|20)\d\d[a-z]?")
_PHRASE_FINAL = 0.3  # an unknown word is a noun if it ends a phrase more often than this
_AUTHOR_SHARE = 0.3  # a name that is a cited author this often is one everywhere


class TaggedStream:
    """A `TokenStream` with each token's part of speech in `tag`.

    The fields of `Word` are arrays here, with an element for each of `stream.written`. Its strings are numbered:
    `lemma` indexes `lemmas`, `last` indexes `lasts`, and `stem` indexes `stems`, the stems of the latter.
    """

    def __init__(self, stream: TokenStream, words: Sequence[Word]) -> None:
        self.stream = stream
        lemmas, lasts, *traits = zip(*words, strict=True)
        self.usual_tag, self.case = np.array(traits[:2], np.int8)
        self.is_plural, self.is_known, self.may_be_verb, self.is_compound = np.array(traits[2:], bool)
        (self.lemmas, self.lemma), (self.lasts, self.last) = numbered(lemmas), numbered(lasts)
        self.stems, stem_of_last = numbered(cue_stems([*self.lasts]))
        self.stem = stem_of_last[self.last]
        self.tag = self.usual_tag[stream.token]
        is_year = stream.among(filter(_YEAR.fullmatch, stream.written))
        self._find_names()
        self._extend_names(is_year)
        self._find_unknown_nouns()
        self._apply_context_rules()
        self._drop_cited_authors(is_year)

    def has_lemma(self, lemmas: Iterable[str]) -> np.ndarray:
        """Which tokens have one of these lemmas."""
        wanted = np.zeros(len(self.lemmas), bool)
        wanted[[self.lemmas[lemma] for lemma in lemmas if lemma in self.lemmas]] = True
        return wanted[self.lemma].take(self.stream.token)

    def _find_names(self) -> None:
        """Capitals make a name, except where any word would have them: at a sentence's start and in Title Case."""
        stream, tag = self.stream, self.tag
        case, is_word = self.case[stream.token], tag < DETERMINER
        capitals, small = (
            np.bincount(stream.line[is_word & (case == each)], minlength=len(stream.document))
            for each in (CAPITALIZED, LOWER)
        )
        is_title_case = (small == 0) | (stream.is_title & (capitals > small))
        shows_case = ~is_title_case[stream.line] & ~before(stream.among((END, ":", ".", "[")))
        is_capital = shows_case & (case == CAPITALIZED)
        in_lower_case = np.bincount(self.lemma, stream.counts * (self.case == LOWER))[self.lemma]
        capital_uses = np.bincount(self.lemma[stream.token[shows_case & (case != LOWER)]], minlength=len(self.lemmas))
        is_usual_name = (self.case != LOWER) & (capital_uses[self.lemma] > in_lower_case)
        is_long = np.array([len(word) > 4 and word.isupper() for word in stream.written])
        is_shouted = self.is_known & is_long & (in_lower_case > stream.counts)  # "METHODS"
        is_acronym = (self.case == ACRONYM) & ~is_shouted & (self.usual_tag != NUMBER)
        is_name = (is_word & (is_capital | is_usual_name[stream.token])) | is_acronym[stream.token]
        is_modifier = self.is_known & self.is_compound & (self.usual_tag == ADJECTIVE)  # "HER2-positive"
        tag[is_name & ~is_modifier[stream.token]] = NAME

    def _extend_names(self, is_year: np.ndarray) -> None:
        """Keep whole "DUC 2004", "vitamin D", "type 2 diabetes" and "CNN/Daily Mail"."""
        stream, tag = self.stream, self.tag
        after_name = before(tag == NAME)
        tag[is_year & after_name & before((self.case == ACRONYM)[stream.token])] = NAME
        tag[stream.among("ABCDEK") & before(tag == NOUN)] = NOUN
        tag[stream.among("12I") & before(self.has_lemma(["type"]))] = NOUN
        is_joint = stream.among("/") & after_name
        tag[is_joint & after(tag == NAME)] = NAME
        is_joint &= after((tag == ADJECTIVE) & self.is_compound[stream.token])  # "ER/PR-positive" is one adjective
        tag[is_joint | after(is_joint)] = ADJECTIVE

    def _find_unknown_nouns(self) -> None:
        """Of the words that the lexicon lacks, nouns often end a phrase and adjectives hardly ever do."""
        stream, tag = self.stream, self.tag
        is_open = ~self.is_known[stream.token] & one_of(tag, NOUN, ADJECTIVE)
        is_final = is_open & after(one_of(tag, FUNCTION, MARK, PARTICIPLE, NUMBER) | self.has_lemma(("group", "arm")))
        finals = np.bincount(stream.token[is_final], minlength=len(stream.written))
        is_noun = finals + 2 * (self.usual_tag == NOUN) > _PHRASE_FINAL * (stream.counts + 2)
        tag[is_open] = np.where(is_noun, NOUN, ADJECTIVE)[stream.token[is_open]]

    def _apply_context_rules(self) -> None:
        """Tell verbs from nouns ("we control", "pain control"), and find participles that act as adjectives."""
        stream, tag = self.stream, self.tag
        left, right, is_plural = before(tag), after(tag), self.is_plural[stream.token]
        after_plural, after_noun = before(is_plural & (tag != VERB)), one_of(left, NOUN, NAME)
        after_modifier, after_preposition = one_of(left, DETERMINER, ADJECTIVE), self._follows(english.PREPOSITIONS)
        opens, is_listed = self._follows((END, ":")), self._follows((",", "and", "or"))
        before_noun, before_article = one_of(right, NOUN, NAME, ADJECTIVE), right == DETERMINER
        before_phrase = before_noun | before_article | after(stream.among(["that"]))
        before_object = before_phrase | one_of(right, NUMBER, ADVERB)

        after_subject = self._follows(english.BEFORE_VERBS)
        is_verb = after_subject | ((left == ADVERB) & before_object)
        is_verb |= after_noun & (is_plural != after_plural) & before_phrase  # it agrees with its subject
        is_verb |= self._follows(("to", "and", "that")) & before_article
        is_verb &= (tag == NOUN) & self.may_be_verb[stream.token]

        is_final = ~before_object & (right != FUNCTION)
        verb_is_noun = (after_modifier & ~before_article) | after_preposition
        verb_is_noun |= (opens | is_listed | (after_noun & ~after_plural & ~is_plural)) & is_final
        # The lexicon has "sleep" as a verb. How this corpus uses it tells more.
        verb_expected = after_subject | self._follows(["to"])
        as_noun, as_verb = (
            np.bincount(self.lemma[stream.token[flags & (tag == VERB) & ~is_plural]], minlength=len(self.lemmas))
            for flags in (verb_is_noun, verb_expected)
        )
        is_usual_noun = (as_noun > as_verb)[self.lemma][stream.token] & ~is_plural
        verb_is_noun |= (
            (is_usual_noun | ((opens | (left == VERB)) & before_noun))
            & ~verb_expected
            & ~after_plural
            & ~before_article
        )
        may_be_noun = after_preposition | opens | is_listed | (after_noun & ~after_plural)
        gerund_is_noun = ~before_article & (after_modifier | (may_be_noun & ~before_noun))
        is_noun = ((tag == VERB) & verb_is_noun) | ((tag == GERUND) & gerund_is_noun)

        is_adjective = (tag == PARTICIPLE) & (before_noun | (right == GERUND))
        is_adjective &= after_modifier | (left == NUMBER) | after_preposition | opens
        is_adjective |= stream.among(["no"]) & self._follows(
            ("or", "and", "with", "versus", "vs")
        )  # "or no surgery" is an arm
        tag[is_verb], tag[is_noun], tag[is_adjective] = VERB, NOUN, ADJECTIVE

    def _drop_cited_authors(self, is_year: np.ndarray) -> None:
        """The names in "Lee et al." and "(Lee and Kim, 2019)" are no concepts."""
        stream, tag = self.stream, self.tag
        is_year, is_capitalized = is_year & (tag == NUMBER), (self.case == CAPITALIZED)[stream.token] & (tag <= GERUND)
        is_dated = after(is_year) | after(stream.among(",([") & after(is_year))
        is_author = (after(stream.among(["et"])) & (tag != MARK)) | (is_capitalized & is_dated)
        is_author |= is_capitalized & after(stream.among(("and", "&")) & after(is_author))
        cited = np.bincount(stream.token[is_author], minlength=len(stream.written))
        is_usual_author = (cited > 1) & (cited >= _AUTHOR_SHARE * stream.counts) & (self.case == CAPITALIZED)
        in_longer_name = before(tag == NAME) & ~after(stream.among(["et"]))  # "Penn Treebank (1993)"
        tag[(is_author | is_usual_author[stream.token]) & ~in_longer_name] = FUNCTION

    def _follows(self, lemmas: Iterable[str]) -> np.ndarray:
        return before(self.has_lemma(lemmas))


def before(values: np.ndarray) -> np.ndarray:
    """For each token, the value of the one before it. The stream opens and closes with END, so it may wrap."""
    return np.roll(values, 1)


def after(values: np.ndarray) -> np.ndarray:
    """For each token, the value of the one after it."""
    return np.roll(values, -1)


def one_of(tags: np.ndarray, *wanted: int) -> np.ndarray:
    """Which of `tags` are among those wanted."""
    found = tags == wanted[0]
    for tag in wanted[1:]:
        found |= tags == tag
    return found


def numbered(strings: Sequence[str]) -> tuple[dict[str, int], np.ndarray]:
    """A number for each distinct string, and the strings as those numbers."""
    numbers = {string: number for number, string in enumerate(dict.fromkeys(strings))}
    return numbers, np.fromiter(map(numbers.__getitem__, strings), np.int32, len(strings))
