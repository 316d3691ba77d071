"""Where the mentions are: noun phrases, trimmed to the words that name something, and fixed terms."""

from dataclasses import dataclass

import numpy as np

from . import english
from .expansion import Expansions
from .keys import MOST_TOKENS
from .stream import count_documents, covered
from .tagging import TaggedStream, after, before, one_of
from .words import ADJECTIVE, FUNCTION, NAME, NOUN, NUMBER

_COLLOCATION_DOCUMENTS = 3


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


def find_phrases(tagged: TaggedStream, expansions: Expansions, starts: np.ndarray, ends: np.ndarray) -> Phrases:
    """Cut out runs of adjectives, nouns and names. The ranges from `starts` to `ends` are phrases by themselves."""
    is_fixed = expansions.is_long | _collocations(tagged)  # these are neither cut nor trimmed
    tag = np.where(is_fixed & (tagged.tag != NAME), NOUN, tagged.tag)
    tag[(tagged.has_lemma(english.UNITS) & (tag != NAME) & ~is_fixed) | covered(starts, ends, len(tag))] = FUNCTION
    opening, closing = _runs(tagged, tag, is_fixed)
    first, last = _trimmed(tagged, expansions, tag, is_fixed, opening, closing)

    is_empty = tagged.has_lemma(english.VAGUE) & ~expansions.is_short
    is_long_form = is_fixed[first] & ~is_fixed[first - 1] & (last - first > 1)
    is_vague = ((_trim_end(first, last, is_empty, keep=0) == first) & ~is_long_form) | (last - first > MOST_TOKENS)
    is_vague |= (last - first == 1) & tagged.has_lemma(english.TOO_BROAD)[first]
    opens_noun = covered(starts, starts + 1, len(tag)) & one_of(tagged.tag, NOUN, NAME)
    is_vague |= opens_noun[closing] & (tag[last - 1] != NAME)  # the "test" of "test accuracy"

    pairs = (opening, starts), (first, starts), (last, ends), (closing, ends)
    order = np.argsort(np.concatenate(pairs[0]), kind="stable")
    columns = [np.concatenate(pair, dtype=np.int32)[order] for pair in pairs]
    return Phrases(columns[0], columns[1], columns[2], columns[3], np.append(is_vague, starts < 0)[order])


def _runs(tagged: TaggedStream, tag: np.ndarray, is_fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the noun phrases. A plural seldom modifies another noun, so it ends one."""
    token, inside = tagged.stream.token, one_of(tag, NOUN, NAME, ADJECTIVE)
    is_final = tagged.is_plural[token] & (tag == NOUN) & ~is_fixed & ~tagged.has_lemma(["data"])
    continues = inside & before(inside & ~is_final)
    opening, closing = np.flatnonzero(inside & ~continues), np.flatnonzero(inside & ~after(continues)) + 1
    # The nouns of "hormone receptor-positive, ..." are part of its adjective.
    is_modifier = (tag[closing - 1] == ADJECTIVE) & tagged.is_compound[token[closing - 1]]
    closing = np.where(is_modifier, opening, _trim_end(opening, closing, tag == ADJECTIVE, keep=0))
    return opening[closing > opening], closing[closing > opening]


def _trimmed(
    tagged: TaggedStream,
    expansions: Expansions,
    tag: np.ndarray,
    is_fixed: np.ndarray,
    opening: np.ndarray,
    closing: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The phrases without heads such as "dataset", modifiers such as "new", or anything before a name."""
    is_name, is_known = tag == NAME, tagged.is_known[tagged.stream.token]
    is_head = tagged.has_lemma(english.HEADS) & ~is_fixed
    is_head_of_name = is_head | (tagged.has_lemma(english.HEADS_OF_NAMES) & ~is_name & ~is_fixed)
    last = _trim_end(opening, closing, is_head_of_name, keep=1)
    ends_in_term = (is_name | expansions.is_long)[last - 1] | (~is_known[last - 1] & (tag[last - 1] != ADJECTIVE))
    last = np.where(ends_in_term, last, _trim_end(opening, closing, is_head & before(tag != ADJECTIVE), keep=1))

    is_modifier = tagged.has_lemma(english.MODIFIERS) | (tagged.has_lemma(english.ROUTES) & ~after(is_known))
    is_bound = tagged.has_lemma(english.SIZES) & after(tagged.has_lemma(english.BINDS_MODIFIER))
    is_modifier &= ~is_fixed & ~is_bound & ~(is_name & is_known & after(is_name))
    first = len(tag) - _trim_end(len(tag) - last, len(tag) - opening, is_modifier[::-1], keep=1)
    has_year = after((tagged.usual_tag == NUMBER)[tagged.stream.token] & is_name)  # as in "WMT 2022"
    # An abbreviation of common nouns takes modifiers as they do: "metastatic BC" is "metastatic breast cancer".
    is_proper = is_name & (is_name[expansions.head] | has_year)
    ends_in_name = is_proper[last - 1] & ~is_fixed[last - 1]
    return np.where(ends_in_name, _trim_end(first, last, is_proper, keep=0), first), last


def _trim_end(starts: np.ndarray, ends: np.ndarray, drop: np.ndarray, keep: int) -> np.ndarray:
    """The ends after dropping trailing tokens, of which at least `keep` remain."""
    ends, going = ends.copy(), np.arange(len(ends))
    for _ in range(MOST_TOKENS):
        going = going[(ends[going] - starts[going] > keep) & drop[ends[going] - 1]]
        ends[going] -= 1
    return ends


def _collocations(tagged: TaggedStream) -> np.ndarray:
    """The tokens of phrases like "range of motion", whose second noun mostly occurs so, in several documents."""
    stream, stems, is_noun = tagged.stream, len(tagged.stems), tagged.tag == NOUN
    is_alone = is_noun & after(tagged.tag > NAME) & before(tagged.tag > ADJECTIVE)
    joints = np.flatnonzero(stream.among(("of", "per", "to")) & before(is_noun) & after(is_alone))
    left, right = (tagged.stem[stream.token[joints + side]].astype(np.int64) for side in (-1, 1))
    _, pair, uses = np.unique(left * stems + right, return_inverse=True, return_counts=True)
    is_shared = count_documents(pair, stream.document[stream.line[joints]], len(uses))[pair] >= _COLLOCATION_DOCUMENTS
    is_usual = 2 * uses[pair] > np.bincount(tagged.stem[stream.token[is_alone]], minlength=stems)[right]
    return covered(joints[is_shared & is_usual] - 1, joints[is_shared & is_usual] + 2, len(is_noun))
