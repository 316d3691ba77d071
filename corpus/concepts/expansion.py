"""Count each abbreviation of a stream as its long form."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import compress

import numpy as np

from .abbreviations import definitions
from .english import VAGUE
from .keys import MOST_TOKENS, Keys, replaced
from .stream import covered
from .tagging import TaggedStream
from .words import ACRONYM, FUNCTION, MARK, NAME, NOUN

AGREEMENT = 0.75  # of its definitions must agree, for an abbreviation to hold in documents that do not define it
# Two long forms of one abbreviation are one thing if they share so many of their letters, and of their other words'.
_ALIKE, _WORDS_ALIKE = 0.8, 0.7
_WORDINGS = 3  # a long form is compared with so many commoner ones


@dataclass(frozen=True, eq=False)
class Expansions:
    """The abbreviations of a stream, by token."""

    is_short: np.ndarray  # an abbreviation whose long form is known
    is_long: np.ndarray  # part of a long form of several words, wherever that occurs
    may_open: np.ndarray  # a word with which some long form opens
    is_gloss: np.ndarray  # the "(LF)" of "long form (LF)"
    head: np.ndarray  # its own position; for an abbreviation, that of its long form's last word
    short_forms: dict[int, str]  # from a long form's key to its commonest abbreviation
    wordings: dict[int, int]  # from a long form's key to that of its usual wording

    def usual(self, keys: np.ndarray) -> np.ndarray:
        """The keys, with each long form's replaced by that of its usual wording."""
        return replaced(keys, *(np.array([*each], np.uint64) for each in (self.wordings, self.wordings.values())))


def expand_abbreviations(tagged: TaggedStream, keys: Keys) -> Expansions:
    """Give each abbreviation its long form's key, and take the glosses out of the phrases. Changes both arguments."""
    stream, size = tagged.stream, len(tagged.tag)
    first, end, short = _definitions(tagged)
    # Abbreviations inside long forms come first, so that "neural MT" and "neural machine translation" agree.
    keys.stand_for(*_meanings(tagged, keys, short, keys(first, end), covered(first, end, size)), first, end)
    long_keys = keys(first, end)
    may_open = np.bincount(tagged.lemma[stream.token[first]], minlength=len(tagged.lemmas)) > 0
    may_open = may_open[tagged.lemma][stream.token]
    starts, ends, _ = keys.find(np.unique(long_keys), may_open)
    is_long = covered(starts[ends - starts > 1], ends[ends - starts > 1], size)

    usual = _usual_wordings(tagged, first, end, keys(short, short + 1), long_keys)
    wordings = dict(zip(long_keys.tolist(), long_keys[usual].tolist(), strict=True))
    opening, first, end, long_keys = first, first[usual], end[usual], long_keys[usual]
    uses, meant = _meanings(tagged, keys, short, long_keys, np.ones(size, bool))
    keys.stand_for(uses, meant, first, end)
    head = np.arange(size, dtype=np.int32)
    head[uses] = end[meant] - 1

    closed = short[stream.among(")]")[short + 1]]
    # "Estrogen receptor (ER)-positive" is an adjective, and no mention of the receptor.
    is_modifier = (stream.among("-")[(short + 2) % size]) & (stream.start[(short + 2) % size] == stream.end[short + 1])
    in_modifier = covered(opening[is_modifier], short[is_modifier] + 4, size + 2)[:size]
    is_long &= ~in_modifier
    tagged.tag[in_modifier & (tagged.tag != MARK)] = FUNCTION
    tagged.tag[short] = FUNCTION
    tagged.tag[uses[((end - first == 1) & tagged.has_lemma(VAGUE)[first])[meant]]] = FUNCTION
    written = Counter(zip(long_keys.tolist(), stream.token[short].tolist(), strict=True))
    short_forms = {
        long: stream.written[token].removesuffix("s") for (long, token), _ in reversed(written.most_common())
    }
    is_short, is_gloss = covered(uses, uses + 1, size), covered(closed - 1, closed + 2, size)
    return Expansions(is_short, is_long, may_open, is_gloss, head, short_forms, wordings)


def _definitions(tagged: TaggedStream) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The positions of each long form's first token and end, and of its short form."""
    offsets = np.array([*definitions(tagged.stream.text)], int).reshape(-1, 4)
    first, short = (tagged.stream.start.searchsorted(offsets[:, column], "right") - 1 for column in (0, 2))
    is_sound = (tagged.tag[short] == NAME) & (short - first <= MOST_TOKENS + 1) & (tagged.tag[first] != MARK)
    # "Exercise group (EG)" is about exercise.
    end = short - 1 - (tagged.has_lemma(("group", "arm"))[short - 2] & (short - first > 2))
    first += tagged.has_lemma(["median"])[first] & (end - first > 2)  # "mOS" is about overall survival
    return first[is_sound], end[is_sound], short[is_sound]


def _usual_wordings(
    tagged: TaggedStream, first: np.ndarray, end: np.ndarray, short_keys: np.ndarray, long_keys: np.ndarray
) -> np.ndarray:
    """For each definition, one with the commonest wording of its long form, which may differ by a word."""
    stream, pairs = tagged.stream, [*zip(short_keys.tolist(), long_keys.tolist(), strict=True)]
    example = {pair: number for number, pair in enumerate(pairs)}
    wordings: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for pair, _ in Counter(pairs).most_common():
        number, known = example[pair], wordings[pair[0]]
        text = stream.text[stream.start[first[number]] : stream.end[end[number] - 1]].lower().replace("-", " ")
        alike = (n for other, n in known[:_WORDINGS] if _are_alike(text, other))
        example[pair] = next(alike, number)
        if example[pair] == number:
            known.append((text, number))
    return np.array([example[pair] for pair in pairs], int)


def _are_alike(first: str, second: str) -> bool:
    """Whether two long forms differ only by an added word or an inflection. "Self-" and "semi-supervised" do not."""
    if SequenceMatcher(None, first, second).ratio() < _ALIKE:
        return False
    own = [" ".join(w for w in a.split() if w not in b.split()) for a, b in ((first, second), (second, first))]
    return not all(own) or SequenceMatcher(None, own[0], own[1]).ratio() >= _WORDS_ALIKE


def _meanings(
    tagged: TaggedStream, keys: Keys, short: np.ndarray, long_keys: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the abbreviations `among` some tokens, and the definition that each follows.

    A document's own definition holds in it. Elsewhere, one holds on which the corpus agrees, unless the document has
    the same letters in a longer name: beside "CNN/Daily Mail", "CNN" is no network. Letters that papers use for
    statistics without a definition, as "SD" and "HR", hold only where they are defined.
    """
    stream, short_keys = tagged.stream, keys(short, short + 1)
    own: dict[tuple[int, int], int] = {}
    votes: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    columns = stream.document[stream.line[short]].tolist(), short_keys.tolist(), long_keys.tolist()
    for number, (document, key, long) in enumerate(zip(*columns, strict=True)):
        if own.setdefault((document, key), number) == number:
            votes[key][long].append(number)
    agreed = {
        key: numbers[0]
        for key, by_long in votes.items()
        if len(numbers := max(by_long.values(), key=len)) >= AGREEMENT * sum(map(len, by_long.values()))
    }
    is_slash = stream.among("/") & (tagged.tag == NAME)
    is_name, is_unknown_noun = tagged.tag == NAME, (tagged.tag == NOUN) & ~tagged.is_known[stream.token]
    is_acronym = (tagged.case == ACRONYM)[stream.token] & is_name
    needs_no_capitals = np.array([len(word) > 3 for word in stream.written])  # "bleu" is hardly anything else
    is_acronym |= needs_no_capitals[stream.token] & (is_name | is_unknown_noun)
    uses = np.flatnonzero(is_acronym & among)
    uses = uses[np.isin(keys(uses, uses + 1), short_keys)]
    pairs = [*zip(stream.document[stream.line[uses]].tolist(), keys(uses, uses + 1).tolist(), strict=True)]
    in_name = is_slash[uses - 1] | is_slash[uses + 1]
    own = dict.fromkeys(compress(pairs, (in_name | tagged.has_lemma(VAGUE)[uses]).tolist()), -1) | own
    meant = np.array([own.get(pair, agreed.get(pair[1], -1)) for pair in pairs], int)
    is_known = (meant >= 0) & ~in_name
    return uses[is_known], meant[is_known]
