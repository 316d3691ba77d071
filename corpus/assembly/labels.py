"""Labels that no list knows, such as "Take-home message:", found because many abstracts open a sentence with them."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .boilerplate import min_documents
from .parts import Part, offsets

MIN_SHARE = 0.1  # of a group's documents
SHORT_TEXT = 6000  # characters; in a paper, what stands before a colon is mostly a term that is being defined
_COLON = re.compile(": ")
_LABEL = re.compile(r"([^\W\d]{2,}(?:[ /&'’-]{1,3}[^\W\d]+){0,5}): +(?=\S)")


class Opening(NamedTuple):
    """Some words and a colon at the start of a sentence."""

    name: str
    document: int
    part: int
    sentence: int  # within the part
    characters: int
    words: int


def openings(part: Part, texts: Sequence[str], number: int, first_document: int) -> Iterator[Opening]:
    bounds, starts, ends = offsets(part.sentences).tolist(), part.start.tolist(), part.end.tolist()
    for place, text in enumerate(texts):
        colons = _COLON.finditer(text) if len(text) < SHORT_TEXT else ()
        holders = {bisect.bisect(starts, colon.start(), bounds[place], bounds[place + 1]) - 1 for colon in colons}
        for sentence in sorted(holders - {bounds[place] - 1}):
            if match := _LABEL.match(text, starts[sentence], ends[sentence]):
                sizes = len(match[0]), len(match[0].split())
                yield Opening(match[1].lower(), first_document + place, number, sentence, *sizes)


def recurring(found: Sequence[Opening], group_ids: Sequence[int]) -> list[Opening]:
    """Return the openings that many documents of some group have."""
    sizes, holders = np.bincount(group_ids), defaultdict[str, Counter[int]](Counter)
    for name, document in {opening[:2] for opening in found}:
        holders[name][group_ids[document]] += 1
    least = np.maximum(min_documents(sizes), MIN_SHARE * sizes)
    names = {name for name, groups in holders.items() if any(count >= least[g] for g, count in groups.items())}
    return [opening for opening in found if opening.name in names]
