"""What the page of content units shows besides its outline: the documents side by side."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ..results.units import Place, Span, Units
from .facts import Fact, Mark, Wordings
from .outlines.units import disputed_spans, marked, numbered_facts, units_outline
from .sections import walk
from .wording import count

MOST_LISTED = 300  # entries of a list, so that the page of two books stays near the size of their text
MOST_SENTENCES = 1000  # past this, the documents show only the sentences that a list refers to


class ShownSentence(NamedTuple):
    """A sentence of a document, or a run of sentences that is left out."""

    position: int
    pieces: list[tuple[str, Mark]]
    facts: list[int]  # their numbers
    left_out: int = 0


def page_values(units: Units) -> dict[str, Any]:
    """Return the variables of templates/units.html."""
    outline, size = units_outline(units, MOST_LISTED), len(units.documents)
    blocks, facts = list(walk(outline.blocks)), numbered_facts(units)
    shared: dict[Place, list[Span]] = defaultdict(list)
    disputed: dict[Place, list[Span]] = defaultdict(list)
    numbers: dict[Place, list[int]] = defaultdict(list)
    for number in (block.number for block in blocks if isinstance(block, Fact)):
        unit = facts[number - 1]
        for position, place in enumerate(unit.sentences):
            shared[place] += unit.spans[position] if unit.type != "copy" and not units.redline else []
            disputed[place] += disputed_spans(unit, position)
            numbers[place].append(number)
    cited = {*numbers, *(one.place for block in blocks if isinstance(block, Wordings) for one in block.wordings)}
    is_short = sum(map(len, units.documents)) <= MOST_SENTENCES

    def lines(document: int) -> Iterator[ShownSentence]:
        places = [(document, index) for index in range(len(units.documents[document]))]
        for is_shown, group in groupby(places, lambda place: is_short or place in cited):
            run = list(group)
            if not is_shown:
                yield ShownSentence(run[0][1], [], [], len(run))
                continue
            for place in run:
                layers: dict[Mark, list[Span]] = {"shared": shared[place], "disputed": disputed[place]}
                pieces = marked(units.documents[document][place[1]], layers.items())
                yield ShownSentence(place[1], pieces, numbers[place])

    title = f"What changed in {count(size, 'version')}" if units.redline else f"What {size:,} documents say"
    return {
        "title": title if size > 1 else "Summaries against a reference",
        "outline": outline,
        "disputed": len(units.disagreements),
        "documents": [list(lines(document)) for document in range(size)],
    }
