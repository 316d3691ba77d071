"""Where the mentions are: noun phrases, trimmed to the words that name something, and fixed terms."""

from dataclasses import dataclass

import numpy as np

from . import english
from .tagging import ADJECTIVE, FUNCTION, NAME, NOUN, TaggedStream, one_of

MOST_TOKENS = 10  # of a mention


@dataclass(frozen=True, eq=False)
class Phrases:
    """Noun phrases in the order of the text, as half-open ranges of tokens.

    In "a new Gigaword test set", `opening` to `closing` is all but the article, and `first` to `last` is "Gigaword".
    """

    opening: np.ndarray
    first: np.ndarray
    last: np.ndarray
    closing: np.ndarray
    is_vague: np.ndarray  # it names nothing, as "our results" and "patients" do not


def find_phrases(
    tagged: TaggedStream, terms: tuple[np.ndarray, np.ndarray], is_fixed: np.ndarray, is_expanded: np.ndarray
) -> Phrases:
    """Cut out runs of adjectives, nouns and names.

    Args:
        terms: the starts and ends of ranges that are phrases by themselves.
        is_fixed: tokens of long forms, which are neither cut nor trimmed.
        is_expanded: abbreviations that stand for common nouns, and so take modifiers as those do.
    """
    token, words = tagged.stream.token, tagged.words
    tag = np.where(is_fixed & (tagged.tag != NAME), NOUN, tagged.tag)
    tag[tagged.has_lemma(english.UNITS)[token] & (tag != NAME) & ~is_fixed] = FUNCTION
    tag[covered(*terms, len(tag))] = FUNCTION
    inside = one_of(tag, NOUN, NAME, ADJECTIVE)
    # A plural seldom modifies another noun.
    continues = inside & np.roll(
        inside & ~(words.is_plural[token] & (tag == NOUN) & ~is_fixed & ~tagged.has_lemma({"data"})[token]), 1
    )
    opening, closing = np.flatnonzero(inside & ~continues), np.flatnonzero(inside & ~np.roll(continues, -1)) + 1
    is_cut_short = (tag[closing - 1] == ADJECTIVE) & words.is_compound[
        token[closing - 1]
    ]  # "hormone receptor-positive,"
    closing = np.where(is_cut_short, opening, _trim_end(opening, closing, tag == ADJECTIVE, keep=0))
    opening, closing = opening[closing > opening], closing[closing > opening]

    is_name = tag == NAME
    is_term = (is_name | ~words.is_known[token]) & (tag != ADJECTIVE)
    is_head = tagged.has_lemma(english.HEADS)[token] & ~is_fixed
    is_head_of_name = is_head | (tagged.has_lemma(english.HEADS_OF_NAMES)[token] & ~is_name & ~is_fixed)
    last = _trim_end(opening, closing, is_head_of_name, keep=1)
    last = np.where(
        is_term[last - 1], last, _trim_end(opening, closing, is_head & np.roll(tag != ADJECTIVE, 1), keep=1)
    )
    first = _trim_start(
        opening,
        last,
        tagged.has_lemma(english.MODIFIERS)[token]
        & ~is_fixed
        & ~(is_name & words.is_known[token] & np.roll(is_name, -1)),
    )
    # A name needs none of the words before it.
    is_proper = is_name & ~is_expanded
    first = np.where(is_proper[last - 1] & ~is_fixed[last - 1], _trim_end(first, last, is_proper, keep=0), first)

    names_something = np.append(0, np.cumsum(~tagged.has_lemma(english.VAGUE)[token] | is_expanded, dtype=np.int32))
    is_vague = (names_something[last] == names_something[first]) & ~(
        is_fixed[first] & ~is_fixed[first - 1] & (last - first > 1)
    ) | (last - first > MOST_TOKENS)
    is_vague |= np.isin(closing, terms[0]) & ~is_name[last - 1]  # it modifies the term, as in "test accuracy"
    columns = zip((opening, first, last, closing, is_vague), (terms[0], *terms, terms[1], terms[0] < 0), strict=True)
    joined = [np.concatenate(pair) for pair in columns]
    order = np.argsort(joined[0], kind="stable")
    return Phrases(*(column[order] for column in joined))


def covered(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Which of `size` tokens lie in one of the half-open ranges."""
    inside, lengths = np.zeros(size, bool), ends - starts
    inside[np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())] = True
    return inside


def _trim_end(starts: np.ndarray, ends: np.ndarray, drop: np.ndarray, keep: int) -> np.ndarray:
    """The ends after dropping trailing tokens, of which at least `keep` remain."""
    ends, going = ends.copy(), np.arange(len(ends))
    while len(going := going[(ends[going] - starts[going] > keep) & drop[ends[going] - 1]]):
        ends[going] -= 1
    return ends


def _trim_start(starts: np.ndarray, ends: np.ndarray, drop: np.ndarray) -> np.ndarray:
    return len(drop) - _trim_end(len(drop) - ends, len(drop) - starts, drop[::-1], keep=1)
