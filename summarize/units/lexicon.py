"""What is known of English words beyond their spelling. The lists are in `english/`."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files

from ...corpus.concepts.spelling import american
from ...corpus.text import Analyzer

Sense = tuple[int, int]  # a line of meanings.txt, and one of its sets of words

_OPPOSED_PREFIXES = (("over", "under"), ("up", "down"), ("in", "ex"), ("in", "de"), ("pre", "post"), ("hyper", "hypo"))
# A retelling may well turn an adjective or a verb into its noun, so plain Snowball stems serve best.
_STEMMER = Analyzer("en", stop_words=(), keeps_adjectives=False, knows_variants=False)


def read_list(name: str) -> list[str]:
    """Return the lines of a list, without its comments."""
    text = (files(__package__) / "english" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@functools.lru_cache(maxsize=1 << 16)
def english_stem(word: str) -> str:
    """Return a stem that is equal for the forms of one word, also for "rose" and "rising"."""
    return _STEMMER.stems([american(base_form(word))])[0]


def base_form(word: str) -> str:
    return _forms().get(word, word)


def senses_of(stems: Sequence[str]) -> frozenset[Sense]:
    """Return the senses of a word or a phrase. Two that share a sense can replace one another."""
    return _senses().get(tuple(stems), frozenset())


def are_contrary(these: frozenset[Sense], those: frozenset[Sense]) -> bool:
    """Whether the words exclude one another, as "raise", "lower" and "maintain" do."""
    return not these & those and bool({line for line, _ in these} & {line for line, _ in those})


def are_opposed(one: str, other: str) -> bool:
    """Whether their prefixes make two words opposites: "safe" and "unsafe", "overstate" and "understate"."""
    short, long = sorted([one, other], key=len)
    orders = (pair for prefixes in _OPPOSED_PREFIXES for pair in (prefixes, prefixes[::-1]))
    is_pair = len(short) > 5 and any(short.startswith(a) and long == b + short[len(a) :] for a, b in orders)
    return is_pair or is_negated_form(long, short)


def is_negated_form(word: str, other: str) -> bool:
    """Whether `word` is `other` with a negative prefix, as "unlikely" is of "likely"."""
    return len(other) > 3 and word.endswith(other) and word.removesuffix(other) in word_class("negative_prefix")


@functools.cache
def word_class(*names: str) -> frozenset[str]:
    """Return the members of these classes of grammar.txt."""
    lines = map(str.split, read_list("grammar"))
    return frozenset(word for name, *words in lines if name in names for word in words)


@functools.cache
def equivalents() -> dict[tuple[str, ...], str]:
    """Map the words of each expression in equivalents.txt to the first expression of its line."""
    lines = ([entry.split("/") for entry in line.split()] for line in read_list("equivalents"))
    return {tuple(form.split("_")): forms[0] for line in lines for forms in zip(*line, strict=True) for form in forms}


@functools.cache
def _forms() -> dict[str, str]:
    return {form: forms[0] for forms in map(str.split, read_list("forms")) for form in forms}


@functools.cache
def _senses() -> dict[tuple[str, ...], frozenset[Sense]]:
    senses = defaultdict(set)
    for line, text in enumerate(read_list("meanings")):
        for number, words in enumerate(text.split("|")):
            for phrase in words.split():
                senses[tuple(map(english_stem, phrase.split("_")))].add((line, number))
    return {stems: frozenset(own) for stems, own in senses.items()}
