"""What the page of content units shows besides its outline."""

from collections import defaultdict
from typing import Any

from ..results.units import Place, Span, Unit, Units
from .outlines.units import contrasts, disputed_spans, marked, numbered_facts, units_outline
from .wording import count

CONTEXT_WORDS = 5  # before a disputed word, and fewer after it


def page_values(units: Units) -> dict[str, Any]:
    """For templates/units.html."""
    facts, size = numbered_facts(units), len(units.documents)
    shared: dict[Place, list[Span]] = defaultdict(list)
    disputed: dict[Place, list[Span]] = defaultdict(list)
    numbers: dict[Place, list[int]] = defaultdict(list)
    for number, unit in enumerate(facts, 1):
        for position, place in enumerate(unit.sentences):
            shared[place] += unit.spans[position] if unit.type != "copy" else []
            disputed[place] += disputed_spans(unit, position)
            numbers[place].append(number)
    title = f"What changed in {count(size, 'version')}" if units.redline else f"What {size:,} documents say"
    return {
        "title": title if size > 1 else "Summaries against a reference",
        "outline": units_outline(units, everything=True),
        "contrasts": [("; ".join(contrasts(units, unit)), _context(units, unit)) for unit in facts if unit.differs],
        "documents": [
            [
                (marked(text, [("shared", shared[d, i]), ("disputed", disputed[d, i])]), numbers[d, i])
                for i, text in enumerate(texts)
            ]
            for d, texts in enumerate(units.documents)
        ],
    }


def _context(units: Units, unit: Unit) -> str:
    """The words around the gravest dispute, as the last document has them, to say what it is about."""
    own = zip(unit.sentences, unit.differences[0].spans, strict=True) if unit.differences else []
    for (document, sentence), spans in reversed([each for each in own if each[1]]):
        text, (start, end) = units.documents[document][sentence], spans[0]
        before, after = text[:start].split(" "), text[end:].split(" ")
        kept = " ".join(before[-CONTEXT_WORDS - 1 :]) + text[start:end] + " ".join(after[: CONTEXT_WORDS - 1])
        return "… " * (len(before) > CONTEXT_WORDS + 1) + kept + " …" * (len(after) >= CONTEXT_WORDS)
    return ""
