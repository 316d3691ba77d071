"""Reading a corpus for its concepts, in parts if it is large."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..corpus import Corpus, Sentences
from .keyed_text import KeyedText
from .variants import Variant, find_variants

PART_CHARACTERS = 25_000_000  # bounds memory: finding concepts takes about 20 bytes for each

_Result = TypeVar("_Result")
_variants: WeakKeyDictionary[Sentences, list[Variant]] = WeakKeyDictionary()


def map_parts(corpus: Corpus, function: Callable[[KeyedText], _Result]) -> list[_Result]:
    """Apply a function to each part. Reading is slow, so the variants are noted on the way, for `variants_of`."""
    num_parts = max(math.ceil((corpus.sentences.end - corpus.sentences.start).sum() / PART_CHARACTERS), 1)
    # Parts are drawn at random, so that no group's concepts are read differently from another's.
    part_of = np.random.default_rng(0).permutation(len(corpus.documents)) % num_parts
    results, variants = list[_Result](), list[Variant]()
    for part in np.unique(part_of[corpus.sentences.document]):
        text = KeyedText(corpus, part_of == part)
        with ThreadPoolExecutor(1) as pool:  # both only read the text, and mostly in numpy
            found = pool.submit(find_variants, text)
            results.append(function(text))
        variants += found.result()
        del text  # before the next is read
    _variants[corpus.sentences] = variants
    return results


def variants_of(corpus: Corpus) -> list[Variant]:
    """The forms of each concept that the corpus writes in several ways. Several parts may have the same form."""
    if corpus.sentences not in _variants:
        map_parts(corpus, lambda text: None)
    return _variants[corpus.sentences]
