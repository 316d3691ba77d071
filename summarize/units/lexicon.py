"""What is known of English words beyond their spelling. The lists are in `english/`."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files

from ...corpus.text import Analyzer

Sense = tuple[int, int]  # a line of meanings.txt, and one of its sets of words
LONGEST_PHRASE = 3

_STEMMER = Analyzer("en", stop_words=(), keeps_adjectives=False)  # a retelling may well turn one into its noun


def read_list(name: str) -> list[str]:
    """The lines of a list, without its comments."""
    text = (files(__package__) / "english" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@functools.lru_cache(maxsize=1 << 16)
def english_stem(word: str) -> str:
    """Equal for the forms of one word, also for irregular ones such as "rose" and "rising"."""
    return _STEMMER.stems([base_form(word)])[0]


def base_form(word: str) -> str:
    return _forms().get(word, word)


def senses_of(stems: Sequence[str]) -> frozenset[Sense]:
    """Those of a word or a phrase. Two that share a sense can replace one another."""
    return _senses().get(tuple(stems), frozenset())


def are_contrary(these: frozenset[Sense], those: frozenset[Sense]) -> bool:
    """Whether the words exclude one another, as "raise", "lower" and "maintain" do."""
    return not these & those and bool({line for line, _ in these} & {line for line, _ in those})


@functools.cache
def qualifiers() -> frozenset[str]:
    return frozenset(word for line in read_list("qualifiers") for word in line.split())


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
