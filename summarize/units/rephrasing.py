"""Recognize the edits of a sentence that are known to leave its meaning alone.

`normalize` removes differences of spelling, case, punctuation, contraction, number format and listed equivalents.
`is_reordering` accepts a change of voice, a reordered list and a moved adverbial phrase.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

from ...corpus.concepts.spelling import american
from .lexicon import base_form, equivalents, is_negated_form, word_class
from .text import REACH, AnalyzedSentence, Token

_CONTRACTION = re.compile(r"(\w+?)(n't|'ll|'re|'ve|'m|'d)|(can)(not)|(it|that|there|he|she|who|what)('s)")
_FULL_FORMS = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not", "'ll": "will", "'re": "are", "'ve": "have"}
_FULL_FORMS |= {"'m": "am", "'d": "would", "'s": "is"}
_SUBJECT_FORMS = {"me": "i", "us": "we", "him": "he", "her": "she", "them": "they"}
_DATE_ORDER = {"day": 0, "day or month": 1, "month": 1, "year": 2}


class Item(NamedTuple):
    """A word, a number or a listed expression, in the form in which versions are compared."""

    key: str
    indices: tuple[int, ...]  # of its words in the sentence
    word: Token  # the first of them
    follows_punctuation: bool
    opens_phrase: bool


def normalize(sentence: AnalyzedSentence) -> list[Item]:
    """Return the sentence's items. A number's unit is part of the number, and a date is put in one order."""
    items: list[Item] = []
    extents = [word.figure.extent for word in sentence.words if word.figure]
    for index, word in enumerate(sentence.words):
        if word.figure or not any(start <= word.start < end for start, end in extents):
            before = items[-1].key if items else ""
            is_cut = sentence.follows_punctuation(index)
            opens = is_cut or before in word_class("coordinator", "condition")
            opens = opens or (word.kind == "function" and word.text not in _auxiliaries())
            items += [Item(key, (index,), word, is_cut, opens) for key in _keys(sentence, index)]
    runs = groupby(items, key=lambda item: item.word.figure and item.word.figure.extent)
    items = [item for extent, run in runs for item in (_in_order(list(run)) if extent else run)]
    return list(_with_equivalents(items)) if sentence.is_english else items


def is_harmless(old: Sequence[Item], new: Sequence[Item], is_english: bool) -> bool:
    """Whether these words can replace those: "email" and "e-mail", "EU" and "European Union", "the" and nothing."""
    short, long = sorted(([item.key for item in side] for side in (old, new)), key=len)
    if "".join(short) == "".join(long):
        return not any(item.word.figure for item in (*old, *new))
    if is_english and not short:
        return long in (["a"], ["the"], ["that"], ["and"])
    short, long = ([key for key in side if key not in ("the", "of", "and")] for side in (short, long))
    if len(short) != 1 or len(long) < 2:
        return False
    if len(long) == 2 and long[0] == "not" and is_negated_form(short[0], long[1]):
        return True
    words = [item.word for item in (*old, *new) if item.key == short[0]]
    return words[0].written.isupper() and short[0].lower() == "".join(key[0] for key in long).lower()


def is_reordering(old: Sequence[Item], new: Sequence[Item]) -> bool:
    """Whether two English sentences say the same with their parts in another order."""
    one, other = _without_articles(old), _without_articles(new)
    if Counter(_keys_of(one)) != Counter(_keys_of(other)):
        return _is_passive_of(one, other) or _is_passive_of(other, one)
    differing = [place for place, (a, b) in enumerate(zip(one, other, strict=True)) if a.key != b.key]
    if not differing or {"respectively", "order", "then"}.intersection(_keys_of(one)):
        return False
    # The parts that changed places may begin or end with the same words.
    starts = range(max(differing[0] - REACH, 0), differing[0] + 1)
    ends = range(differing[-1] + 1, min(differing[-1] + 1 + REACH, len(one)) + 1)
    return any(
        _is_reordered_list(one, other, start, end)
        or _has_moved_phrase(one, other, start, end)
        or _has_moved_phrase(other, one, start, end)
        for start, end in product(starts, ends)
    )


def _keys(sentence: AnalyzedSentence, index: int) -> list[str]:
    """One key for a word, and two for a contraction."""
    word = sentence.words[index]
    if not sentence.is_english or word.figure:
        return [word.text]
    if parts := _CONTRACTION.fullmatch(word.written.lower().replace("’", "'")):
        return [_FULL_FORMS.get(part, part) for part in parts.groups() if part]
    after = sentence.words[index + 1].text if sentence.words[index + 1 :] else ""
    if word.text == "a" and (after in ("few", "little") or index and word.written == "A"):
        return ["A"]  # a name, or part of an idiom, and so no article
    if word.text == "no" and after and sentence.follows_punctuation(index + 1):
        return ["no,"]  # an answer, which negates nothing after it
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.text))
    # In "mW" and "MW", and in "US" and "us", the case is the meaning.
    is_acronym = word.kind == "function" and word.written[1:].isupper() and not sentence.text.isupper()
    return [word.written if is_acronym or re.fullmatch("[a-z][A-Z].?", word.written) else american(unaccented)]


def _in_order(parts: list[Item]) -> list[Item]:
    """Order the parts of a date as day, month, year. "Thirty (30)" is one number."""
    if len(parts) == 2 and parts[0].key == parts[1].key and parts[0].word.written.replace("-", "").isalpha():
        return [parts[0]._replace(indices=parts[0].indices + parts[1].indices)]
    return sorted(parts, key=lambda item: _DATE_ORDER.get(item.word.figure.measure, 0) if item.word.figure else 0)


def _with_equivalents(items: list[Item]) -> Iterator[Item]:
    start, longest = 0, max(map(len, equivalents()))
    while start < len(items):
        runs = (items[start : start + size] for size in range(longest, 0, -1))
        run = next((run for run in runs if _keys_of(run) in equivalents()), items[start : start + 1])
        indices = tuple(index for item in run for index in item.indices)
        yield run[0]._replace(key=equivalents().get(_keys_of(run), run[0].key), indices=indices)
        start += len(run)


def _keys_of(items: Sequence[Item]) -> tuple[str, ...]:
    return tuple(item.key for item in items)


def _auxiliaries() -> frozenset[str]:
    return word_class("be", "do", "have", "modal") | {"not", "never", "also"}


def _without_articles(items: Sequence[Item]) -> list[Item]:
    kept = []
    for before, item in zip([None, *items], items, strict=False):
        if before and before.key in word_class("article"):
            item = item._replace(follows_punctuation=before.follows_punctuation, opens_phrase=True)
        if item.key not in word_class("article"):
            kept.append(item)
    return kept


def _is_boundary(items: Sequence[Item], place: int) -> bool:
    return place in (0, len(items)) or items[place].opens_phrase


def _is_reordered_list(one: list[Item], other: list[Item], start: int, end: int) -> bool:
    """Whether this stretch is "A, B and C" in one sentence and "C, A and B" in the other."""

    def members(items: list[Item]) -> list[tuple[str, ...]]:
        found: list[list[str]] = [[]]
        for item in items[start:end]:
            if item.key in ("and", "or") or item.follows_punctuation:
                found.append([])
            found[-1] += [] if item.key in ("and", "or") else [item.key]
        return sorted(tuple(member) for member in found if member)

    is_one_list = len({"and", "or"}.intersection(_keys_of(one[start:end]))) == 1
    return is_one_list and (start == 0 or _is_boundary(one, end)) and members(one) == members(other)


def _has_moved_phrase(one: list[Item], other: list[Item], start: int, end: int) -> bool:
    """Whether an adverbial phrase has left the front of the sentence, or has changed places with another."""

    def is_adverbial(keys: tuple[str, ...]) -> bool:
        is_adverb = len(keys) == 1 and keys[0] in word_class("adverb")
        return is_adverb or (len(keys) > 1 and keys[0] in word_class("preposition", "condition") | {"when", "because"})

    keys, wanted = _keys_of(one[start:end]), _keys_of(other[start:end])
    return any(
        is_adverbial(keys[:cut])
        and (start == 0 or is_adverbial(keys[cut:]))
        and (cut == 1 or _is_boundary(one, start + cut) or _is_boundary(other, end))
        and "but" not in keys
        for cut in range(1, len(keys))
        if keys[cut:] + keys[:cut] == wanted
    )


def _is_passive_of(passive: list[Item], active: list[Item]) -> bool:
    """Whether one is "X is paid by Y" and the other "Y pays X", in the same tense and mood."""
    keys, wanted = ([_SUBJECT_FORMS.get(item.key, item.key) for item in side] for side in (passive, active))
    for verb, twin in product(range(len(passive)), range(len(active))):
        if passive[verb].word.kind != "content" or passive[verb].word.stem != active[twin].word.stem:
            continue
        group, twin_group = _verb_group(keys, verb), _verb_group(wanted, twin)
        if word_class("be").isdisjoint(keys[group:verb]) or "by" not in keys[verb:]:
            continue
        by, participle = keys.index("by", verb), passive[verb].word.text
        if _tense(keys[group:verb], None) != _tense(wanted[twin_group:twin], active[twin].word.text, participle):
            continue
        for start, end in product(range(group), range(by + 2, len(keys) + 1)):
            if (
                keys[:start] + keys[by + 1 : end] == wanted[:twin_group]
                and keys[start:group] + keys[verb + 1 : by] + keys[end:] == wanted[twin + 1 :]
                and (_is_boundary(passive, start) or keys[start - 1] == "that")
                and _is_boundary(passive, end)
            ):
                return True
    return False


def _verb_group(keys: list[str], verb: int) -> int:
    """Return where the auxiliaries before a verb begin."""
    while verb and keys[verb - 1] in _auxiliaries():
        verb -= 1
    return verb


def _tense(auxiliaries: list[str], verb: str | None, participle: str = "") -> tuple[bool, list[str]]:
    """Return whether a verb group is in the simple past, and its auxiliaries other than those of voice."""
    is_past = not {"was", "were", "did"}.isdisjoint(auxiliaries)
    if verb and not word_class("be", "do", "have", "modal").intersection(auxiliaries):
        is_past = verb == participle or (base_form(verb) != verb and not verb.endswith("s"))
    return is_past, ["have" if key == "has" else key for key in auxiliaries if key not in word_class("be", "do")]
