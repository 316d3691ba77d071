"""Content units: the disagreements, the redline of versions, the shared facts, and what only one document says."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ...results.units import DIFFERENCE_KINDS, Difference, Edit, Place, Span, Unit, Units
from ..sections import Block, Columns, Fact, Mark, Outline, Paragraph, Part, Record, Section, Table, Wording, Wordings
from ..wording import count

NOTHING_SHARED = "No fact was found in more than one document."
_TYPES = {"copy": "same wording", "similar": "reworded", "clause": "part of a sentence"}
_DIFFERING = {
    "figure": "The figures differ",
    "negation": "A negation differs",
    "opposite": "The meanings are opposed",
    "name": "The names differ",
    "qualifier": "A qualifier differs",
    "word": "The words differ",
}
_SIGNS = {"same": " ", "altered": "~", "added": "+", "dropped": "-"}
_SUMMARY_COLUMNS = ("Summary", "Units", "Weight", "Coverage", "Pyramid score")
_COLUMNS = ("kind", "unit", "type", "weight", "confidence", "words", "figures_differ", "negation_differs", "document")
_COLUMNS += ("sentence", "text", "figures", "coverage", "score", "differs", "differences", "changes", "maybe")  # type: ignore[assignment]
_LEGEND = "Confidence is the chance that people would link these sentences."
_SCORES = (
    "A fact weighs as much as the number of documents that state it. Coverage is a summary’s share of all the weight; "
    "the pyramid score is its share of the most that a summary of average length could cover."
)


def units_outline(units: Units, everything: bool = False) -> Outline:
    """A redline stands for the shared facts on which the versions agree, unless `everything` is wanted."""
    edits = {(*edit.old, *edit.new): edit for edit in units.redline if edit.kind == "altered"}
    facts = [_fact(units, unit, number, edits) for number, unit in enumerate(numbered_facts(units), 1)]
    disputed, agreed = facts[: len(units.disagreements)], facts[len(units.disagreements) :]
    changed = "Changed facts" if units.redline else "Disagreements"
    parts = [
        Part("records", "", [Block(records=list(_records(units)))]),
        Part("disagreements", changed, disputed, changed),
        Part("redline", "Redline", list(_redlines(units)), "Redline"),
        Part("facts", "Shared facts", agreed if everything or not units.redline else [], "Shared facts", _LEGEND),
        Part("own", "Only in", _own(units) if len(units.documents) > 1 else [], "What only one document says"),
        Part("summaries", "Summaries", [_summaries(units)] if units.summaries else [], guide=_SCORES),
    ]
    return Outline(
        title=_scope(units),
        headline=list(_headline(units)),
        parts=[part for part in parts if part.blocks],
        columns=_COLUMNS,
        skipped=units.skipped,
        notices=units.notices,
    )


def numbered_facts(units: Units) -> list[Unit]:
    """The shared units in the order in which outputs number them: the gravest disagreements first."""

    def gravity(unit: Unit) -> int:
        return min((DIFFERENCE_KINDS.index(each.kind) for each in _differences(unit)), default=len(DIFFERENCE_KINDS))

    return sorted(units.shared, key=gravity)


def contrasts(units: Units, unit: Unit) -> list[str]:
    """What a unit's sentences say on each disputed point, as in "Three against Four"."""
    return [_contrast(difference, bool(units.redline)) for difference in _differences(unit)]


def marked(text: str, layers: Iterable[tuple[Mark, Iterable[Span]]]) -> list[tuple[str, Mark]]:
    """The text in pieces, each with the mark of the last layer that covers it."""
    marks: list[Mark] = ["same"] * len(text)
    for mark, spans in layers:
        for start, end in spans:
            marks[start:end] = [mark] * len(marks[start:end])
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), mark) for mark, run in runs]


def disputed_spans(unit: Unit, position: int) -> list[Span]:
    return [span for difference in unit.differences for span in difference.spans[position]]


def _scope(units: Units) -> str:
    if len(units.documents) == 1:
        return f"1 reference: {count(len(units.units), 'fact')}"
    shared, documents = len(units.shared), count(len(units.documents), "document")
    return f"{documents}: {count(shared, 'shared fact')}, {len(units.units) - shared:,} in one document only"


def _headline(units: Units) -> Iterator[Paragraph]:
    if disputed := len(units.disagreements):
        facts = count(disputed, "fact")
        yield Paragraph(f"{facts} changed." if units.redline else f"The documents disagree on {facts}.", "warning")
    if units.redline:
        yield Paragraph(f"Sentences: {_tally(units.redline)}.")
    elif not units.shared and len(units.documents) > 1:
        yield Paragraph(NOTHING_SHARED)


def _tally(edits: Sequence[Edit]) -> str:
    kinds = Counter[str](edit.kind for edit in edits if edit.kind != "same" or not edit.moved)
    kinds |= {"moved": sum(edit.moved for edit in edits), "unchanged": kinds["same"]}
    return ", ".join(f"{kinds[k]:,} {k}" for k in ("altered", "added", "dropped", "moved", "unchanged") if kinds[k])


def _differences(unit: Unit) -> list[Difference]:
    """Also of a unit that a program made with only `figures` or `negation_differs`."""
    given = [Difference("figure", [", ".join(own) for own in unit.figures], [])] if unit.figures_differ else []
    return unit.differences or given + [Difference("negation", [], [])] * unit.negation_differs


def _contrast(difference: Difference, in_order: bool) -> str:
    if in_order:
        return " → ".join(text or "(none)" for text, _ in groupby(difference.wordings))
    said = [text for text in dict.fromkeys(difference.wordings) if text]
    return f"only some say “{said[0]}”" if len(said) == 1 else " against ".join(said)


def _warnings(differences: Iterable[Difference], in_order: bool) -> list[str]:
    return [f"{_DIFFERING[each.kind]}: {_contrast(each, in_order)}".rstrip(": ") + "." for each in differences]


def _source(units: Units, places: Sequence[Place]) -> str:
    by_document = groupby(places, key=lambda place: place[0])
    return "; ".join(f"{units.names[d]}, sentence {' and '.join(str(i + 1) for _, i in own)}" for d, own in by_document)


def _text(units: Units, place: Place) -> str:
    return units.documents[place[0]][place[1]]


def _fact(units: Units, unit: Unit, number: int, edits: dict[tuple[Place, ...], Edit]) -> Fact:
    # Sentences that are the same are quoted once.
    places: dict[tuple[tuple[str, Mark], ...], list[Place]] = defaultdict(list)
    for position, place in enumerate(unit.sentences):
        layers: list[tuple[Mark, Iterable[Span]]] = [("disputed", disputed_spans(unit, position))]
        if not unit.differs and unit.type != "copy":
            layers.append(("shared", unit.spans[position]))
        places[tuple(marked(_text(units, place), layers))].append(place)
    wordings = [Wording(pieces, _source(units, own), own[0]) for pieces, own in places.items()]
    if unit.type == "copy" and len(wordings) == 1:  # the heading is the sentence
        wordings = [Wording([], wordings[0].source, wordings[0].place)]
    if edit := edits.get(tuple(unit.sentences)):
        wordings = [Wording(edit.pieces, f"{_source(units, edit.old)} → {_source(units, edit.new)}", edit.new[0], "~")]
    kind = ("changed" if units.redline else "disputed") if unit.differs else _TYPES[unit.type]
    warnings = [Paragraph(" ".join(_warnings(_differences(unit), bool(units.redline))), "warning")] * unit.differs
    stating = {document for document, _ in unit.sentences}
    return Fact(
        f"{number}. {unit.text or _text(units, unit.sentences[0])}",
        [*warnings, Wordings(wordings, side_by_side=True)],
        f"in {unit.weight} of {len(units.documents)} documents · {kind} · confidence {unit.confidence:.2f}",
        number=number,
        stating=[document in stating for document in range(len(units.documents))] if len(units.documents) <= 20 else [],
    )


def _redlines(units: Units) -> Iterator[Section]:
    for first, own in groupby(units.redline, key=lambda edit: edit.old[0][0] if edit.old else edit.new[0][0] - 1):
        edits, lines = list(own), []
        for is_same, group in groupby(edits, key=lambda edit: edit.kind == "same" and not edit.moved):
            run = list(group)
            if is_same:
                whole = " ".join(text for edit in run for text, _ in edit.pieces)
                lines.append(
                    Wording([(whole, "same")], "", sign="=", folded=f"{count(len(run), 'sentence')} unchanged")
                )
            else:
                lines += [_edit(edit) for edit in run]
        yield Section(f"{units.names[first]} → {units.names[first + 1]}", [Wordings(lines)], _tally(edits))


def _edit(edit: Edit) -> Wording:
    old, new = (" and ".join(str(index + 1) for _, index in side) for side in (edit.old, edit.new))
    kinds = [word for word in ("moved" * edit.moved, edit.kind.replace("same", "")) if word]
    numbers = f"{old} → {new}" if old and new and old != new else old or new
    warnings = _warnings(edit.differences, in_order=True)
    sign = ">" if edit.moved else _SIGNS[edit.kind]
    return Wording(edit.pieces, f"{' and '.join(kinds)}, sentence {numbers}", (edit.new or edit.old)[0], sign, warnings)


def _own(units: Units) -> list[Block]:
    """What has a likely match elsewhere stands apart, with that match."""
    items: list[tuple[Place, Span | None, list[Place]]]
    items = [(unit.sentences[0], None, unit.maybe) for unit in units.units if unit.weight == 1]
    items += [(clause.sentence, clause.span, clause.maybe) for clause in units.own_clauses]
    lists: dict[tuple[bool, int], list[Wording]] = defaultdict(list)
    for place, span, maybe in sorted(items, key=lambda item: (item[0], item[1] or ())):
        text, source = _text(units, place), f"sentence {place[1] + 1}"
        if span:
            text = "… " * (span[0] > 1) + text[span[0] : span[1]] + (" …" if text[span[1] + 2 :] else text[span[1] :])
            source = f"part of {source}"
        notes = [f"Perhaps also in {_source(units, [other])}: {_text(units, other)}" for other in maybe[:1]]
        lists[bool(maybe), place[0]].append(Wording([(text, "same")], source, place, notes=notes))
    titles = {False: "Only in", True: "Perhaps only in"}
    return [
        Columns([Section(f"{titles[unsure]} {units.names[d]}", [Wordings(lists[unsure, d])]) for _, d in own])
        for unsure, own in groupby(sorted(lists), key=lambda key: key[0])
    ]


def _summaries(units: Units) -> Section:
    records = [each.to_dict() | {"kind": "summary", "document": each.name} for each in units.summaries]
    rows = [
        (s.name, str(len(s.covered)), str(s.weight), f"{s.coverage:.0%}", f"{s.score:.2f}") for s in units.summaries
    ]
    return Section("Summaries", [Table(_SUMMARY_COLUMNS, rows, records=records)])


def _records(units: Units) -> Iterator[Record]:
    def at(place: Place) -> Record:
        return {"document": units.names[place[0]], "sentence": place[1] + 1, "text": _text(units, place)}

    for number, unit in enumerate([*numbered_facts(units), *(unit for unit in units.units if unit.weight == 1)], 1):
        head = unit.to_dict() | {"kind": "sentence", "unit": number, "words": " ".join(unit.words)}
        head |= {"differences": " ".join(_warnings(_differences(unit), False)), "maybe": _source(units, unit.maybe)}
        for position, place in enumerate(unit.sentences):
            changes = [_text(units, place)[start:end] for own in unit.changes[position:][:1] for start, end in own]
            figures = "; ".join(unit.figures[position]) if unit.figures else ""
            yield head | at(place) | {"figures": figures, "changes": "; ".join(changes)}
    for clause in units.own_clauses:
        text = _text(units, clause.sentence)[clause.span[0] : clause.span[1]]
        yield at(clause.sentence) | {"kind": "own clause", "text": text, "maybe": _source(units, clause.maybe)}
    for edit in units.redline:
        changes = [{"added": "+", "dropped": "-"}[mark] + text.strip() for text, mark in edit.pieces if mark != "same"]
        row = {"kind": "edit", "type": "moved" if edit.moved else edit.kind, "differs": bool(edit.differences)}
        row |= {"differences": " ".join(_warnings(edit.differences, True)), "changes": "; ".join(changes)}
        yield from (at(place) | row for place in edit.new or edit.old)
