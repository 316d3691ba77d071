"""Content units: the shared facts, the heaviest first, then what only one document says."""

from collections.abc import Iterator

from ...results.units import Unit, Units
from .. import wording
from ..sections import Block, Outline, Paragraph, Part, Quote, Quotes, Record, Section, Table

_UNIT_COLUMNS = ("unit", "type", "weight", "confidence", "words", "figures_differ", "negation_differs")


def units_outline(units: Units) -> Outline:
    facts = [_fact(units, unit, number) for number, unit in enumerate(units.shared, 1)]
    own = [
        Section(
            f"Only in {units.names[document]}",
            [Quotes([Quote([(units.documents[document][i], None)], f"sentence {i + 1}") for i in sentences], False)],
        )
        for document, sentences in wording.unique_sentences(units).items()
    ]
    parts = [Part("facts", "Shared facts", [Block(records=list(_records(units))), *facts]), Part("own", "Only in", own)]
    if units.summaries:
        records = [each.to_dict() | {"kind": "summary", "document": each.name} for each in units.summaries]
        table = Table(wording.SUMMARY_COLUMNS, wording.summary_rows(units), records=records)
        parts.append(Part("summaries", "Summaries", [Section("Summaries", [table])]))
    return Outline(
        title=wording.units_scope(units),
        headline=[] if units.shared else [Paragraph(wording.NOTHING_SHARED)],
        parts=parts,
        columns=("kind", *_UNIT_COLUMNS, "document", "sentence", "text", "figures", "coverage", "score"),
        skipped=units.skipped,
        notices=units.notices,
    )


def _fact(units: Units, unit: Unit, number: int) -> Section:
    warnings = [Paragraph(warning, "warning") for warning in wording.unit_warnings(unit)]
    quotes = Quotes([Quote(*quote) for quote in wording.unit_quotes(units, unit)], numbered=False)
    return Section(f"{number}. {wording.unit_label(units, unit)}", [*warnings, quotes], wording.unit_facts(units, unit))


def _records(units: Units) -> Iterator[Record]:
    for number, unit in enumerate(units.units, 1):
        head = unit.to_dict() | {"kind": "sentence", "unit": number, "words": " ".join(unit.words)}
        for position, (document, sentence) in enumerate(unit.sentences):
            yield head | {
                "document": units.names[document],
                "sentence": sentence + 1,
                "text": units.documents[document][sentence],
                "figures": "; ".join(unit.figures[position]) if unit.figures else "",
            }
