"""The concepts of a corpus, and their mentions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .english import LANGUAGE_NAMES
from .expansion import Expansions
from .keyed_text import KeyedText
from .keys import Keys, hash_strings
from .naming import ConceptMentions, by_concept
from .phrases import Phrases, find_phrases
from .tagging import TaggedStream, before, one_of
from .words import ACRONYM, ADJECTIVE, NAME, PARTICIPLE

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|\S")


@dataclass(frozen=True, eq=False)
class ConceptIndex(ConceptMentions):
    """Every noun phrase and name that mentions a concept, in the order of the text."""

    phrases: Phrases  # the mentions, and the vague phrases between them
    phrase: np.ndarray  # mentions: an index into `phrases`
    head: np.ndarray  # mentions: the position of the last token, or for an abbreviation of its long form's
    keys: np.ndarray  # concepts: a hash of the wording, which other corpora share


def index_concepts(text: KeyedText, terms: Mapping[str, Sequence[str]] | None = None) -> ConceptIndex:
    """Find an English corpus's concepts: its noun phrases and names, each with all the ways in which it is written.

    Args:
        terms: names, each with other ways to write it. These are concepts wherever they occur, whatever their parts of
            speech. The corpus's synonyms are added to them.
    """
    tagged, keys, expansions = text.tagged, text.keys, text.expansions
    starts, ends, found, names = _find_terms(text, {**(terms or {})} | text.corpus.analyzer.synonyms)
    phrases = find_phrases(tagged, expansions, starts, ends)
    phrase = np.flatnonzero(~phrases.is_vague)
    first, last = phrases.first[phrase], phrases.last[phrase] - 1
    first = _without_passing_adjectives(tagged, keys, first, last, np.isin(first, starts) | expansions.is_long[first])
    key = expansions.usual(keys(first, last + 1))
    key[first.searchsorted(starts)] = found
    opens, closes = _combinations(tagged, expansions, phrases, phrase)
    sums = np.cumsum(key)  # a sum of keys is the same in any order
    order = np.argsort(np.append(np.arange(len(key)), opens), kind="stable")
    phrase, first, last, key = (
        np.append(*parts)[order]
        for parts in (
            (phrase, phrase[opens]),
            (first, first[opens]),
            (last, last[closes]),
            (key, sums[closes] - sums[opens] + key[opens]),
        )
    )
    distinct, concept = np.unique(key, return_inverse=True)
    named = by_concept(names, distinct), by_concept(expansions.short_forms, distinct)
    mentions = concept, first, last, tagged.stream.line[first]
    return ConceptIndex(tagged, expansions, *mentions, *named, phrases, phrase, expansions.head[last], distinct)


def _without_passing_adjectives(
    tagged: TaggedStream, keys: Keys, first: np.ndarray, last: np.ndarray, is_fixed: np.ndarray
) -> np.ndarray:
    """The mentions' first tokens, where "English Gigaword" counts as "Gigaword" if that is twice as common."""
    names = np.flatnonzero((tagged.tag[first] == NAME) & (tagged.tag[last] == NAME))
    starts, ends = first[names], last[names] + 1
    is_adjective = one_of(tagged.usual_tag, ADJECTIVE, PARTICIPLE)[tagged.stream.token] | tagged.has_lemma(
        LANGUAGE_NAMES
    )
    tails = starts.copy()
    for _ in range(2):
        tails += is_adjective[tails] & (tails < ends - 1) & ~is_fixed[names]
    _, which = np.unique(np.append(keys(starts, ends), keys(tails, ends)), return_inverse=True)
    whole, tail = which.reshape(2, -1)
    uses, first = np.bincount(whole, minlength=len(which)), first.copy()
    first[names] = np.where(uses[tail] > 2 * uses[whole], tails, starts)
    return first


def _combinations(
    tagged: TaggedStream, expansions: Expansions, phrases: Phrases, phrase: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last mention of each run like "A plus B" or "A in combination with B", which is a concept too."""
    is_combining = tagged.has_lemma(("combination", "combined"))
    is_joint = tagged.has_lemma(("plus", "+")) | (tagged.has_lemma(["with"]) & before(is_combining))
    others = np.cumsum(~(is_combining | tagged.has_lemma(["in"]) | expansions.is_gloss), dtype=np.int32)
    closing, opening = phrases.closing[phrase[:-1]], phrases.opening[phrase[1:]]
    joins = is_joint[opening - 1] & (others[opening - 1] - others[closing - 1] == 1)
    edges = np.diff(joins.astype(np.int8), prepend=0, append=0)
    return np.flatnonzero(edges > 0), np.flatnonzero(edges < 0)


def _find_terms(
    text: KeyedText, terms: Mapping[str, Sequence[str]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, str]]:
    """The starts and ends of the terms' mentions, each one's key, and the name for each such key."""
    tagged, keys, expansions, reader = text.tagged, text.keys, text.expansions, text.reader
    letters, acronyms = dict[str, str](), dict[str, str]()
    for name, forms in terms.items():
        for form in (*forms, name):
            words = [reader(token) for token in _TOKEN.findall(form)]
            spelled = "".join(word.lemma for word in words)
            is_also_a_word = len(words) == 1 and words[0].case == ACRONYM and words[0].is_known
            is_kept_apart = is_also_a_word and spelled.upper() in keys.capitals
            letters[spelled.upper() if is_kept_apart else spelled] = name
            acronyms |= {spelled: name} if len(words) == 1 and words[0].case == ACRONYM else {}
    name_of = dict(zip(hash_strings([*letters])[0].tolist(), letters.values(), strict=True))
    key_of = {name: key for key, name in name_of.items()}
    # Where a text defines a term's acronym, the acronym has that long form's key.
    defined = {key: acronyms.get(reader(short).lemma) for key, short in expansions.short_forms.items()}
    name_of = {key: name for key, name in defined.items() if name} | name_of
    openings = {spelled[:length].lower() for spelled in letters for length in range(1, len(spelled) + 1)}
    may_open = (tagged.has_lemma(openings) | expansions.is_short | expansions.is_long) & ~expansions.is_gloss
    starts, ends, found = keys.find(np.array([*name_of], np.uint64), may_open)
    main_keys = np.array([key_of[name_of[key]] for key in found.tolist()], np.uint64)
    return starts, ends, main_keys, {key: name for name, key in key_of.items()}
