"""Content units: the disagreements, the redline of versions, the shared facts, and what only one document says."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ...results.units import Difference, Edit, Place, Span, Unit, Units
from ..facts import Fact, Mark, Wording, Wordings
from ..sections import Columns, Outline, OutlineBlock, Paragraph, Part, Record, Section, TextTable
from ..wording import count

NOTHING_SHARED = "No fact was found in more than one document."
_TYPES = {"copy": "same wording", "similar": "reworded", "clause": "part of a sentence"}
_DIFFERING = {
    "figure": "The figures differ",
    "negation": "A negation differs",
    "opposite": "The meanings are opposed",
    "condition": "A condition differs",
    "name": "The names differ",
    "qualifier": "A qualifier differs",
    "word": "The words differ",
}
_MOST_PIPS = 20  # documents, for a dot each beside a fact
_SIGNS = {"same": " ", "altered": "~", "added": "+", "dropped": "-"}
_SUMMARY_COLUMNS = ("Summary", "Units", "Weight", "Coverage", "Pyramid score")
_COLUMNS = (
    *("kind", "unit", "type", "weight", "confidence", "words", "figures_differ", "negation_differs", "document"),
    *("sentence", "text", "figures", "coverage", "score", "differs", "differences", "changes", "maybe"),
)
_LEGEND = "Confidence is the probability that people would link these sentences."
_SCORES = (
    "A fact weighs as much as the number of documents that state it. Coverage is a summary’s share of all the weight; "
    "the pyramid score is its share of the most that a summary of average length could cover."
)


def units_outline(units: Units, most: int | None = None) -> Outline:
    """Return the outline, with at `most` this many entries in a list. Versions have their changes and a redline."""
    facts, disputed = numbered_facts(units), len(units.disagreements)

    def listed(numbers: range) -> list[OutlineBlock]:
        return [*(_fact(units, facts[n], n + 1) for n in numbers[:most]), *_left_out(len(numbers), most)]

    changes = "Changes" if units.redline else "Disagreements"
    parts = [
        Part("records", "", [OutlineBlock(records=list(_records(units)))]),
        Part("disagreements", changes, listed(range(disputed)), changes),
    ]
    if units.redline:
        parts.append(Part("redline", "Redline", list(_redlines(units)), "Redline"))
    elif len(units.documents) > 1:
        parts.append(Part("facts", "Shared facts", listed(range(disputed, len(facts))), "Shared facts", _LEGEND))
        parts.append(Part("own", "Only in", _own(units, most), "What only one document says"))
    parts.append(Part("summaries", "Summaries", [_summaries(units)] if units.summaries else [], guide=_SCORES))
    return Outline(
        title=_scope(units),
        headline=list(_headline(units)),
        parts=[part for part in parts if part.blocks],
        columns=_COLUMNS,
        skipped=units.skipped,
        notices=units.notices,
    )


def numbered_facts(units: Units) -> list[Unit]:
    """Return the disputed and the shared units in the order in which outputs number them, the gravest first."""
    return sorted((unit for unit in units.units if unit.differs or unit.weight > 1), key=lambda unit: unit.gravity)


def marked(text: str, layers: Iterable[tuple[Mark, Iterable[Span]]]) -> list[tuple[str, Mark]]:
    """The text in pieces, each with the mark of the last layer that covers it."""
    marks: list[Mark] = ["same"] * len(text)
    for mark, spans in layers:
        for start, end in spans:
            marks[start:end] = [mark] * len(marks[start:end])
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), mark) for mark, run in runs]


def disputed_spans(unit: Unit, position: int) -> list[Span]:
    """Return where one sentence of a unit differs from the others. None is marked in a sentence that is only added."""
    altered = (difference for difference in unit.differences if difference.kind in _DIFFERING)
    return [span for difference in altered for span in difference.spans[position]]


def _scope(units: Units) -> str:
    if len(units.documents) == 1:
        return f"1 reference: {count(len(units.units), 'fact')}"
    if units.redline:
        return f"{count(len(units.documents), 'version')}: {count(len(units.disagreements), 'change')}"
    own = count(len(units.units) - len(units.shared), "sentence")
    own += f" and {count(len(units.own_clauses), 'clause')}" if units.own_clauses else ""
    shared = count(len(units.shared), "shared fact")
    return f"{count(len(units.documents), 'document')}: {shared}; {own} in one document only"


def _headline(units: Units) -> Iterator[Paragraph]:
    if units.redline:
        yield Paragraph(f"Sentences: {_tally(units.redline)}.")
    elif units.disagreements:
        yield Paragraph(f"The documents disagree on {count(len(units.disagreements), 'fact')}.", "warning")
    elif not units.shared and len(units.documents) > 1:
        yield Paragraph(NOTHING_SHARED)


def _left_out(size: int, most: int | None) -> list[OutlineBlock]:
    if most is None or size <= most:
        return []
    return [Paragraph(f"{size - most:,} more are left out of this page. `--format csv` lists them all.", "note")]


def _tally(edits: Sequence[Edit]) -> str:
    kinds = Counter[str](edit.kind for edit in edits if edit.kind != "same" or not edit.moved)
    kinds |= {"moved": sum(edit.moved for edit in edits), "unchanged": kinds["same"]}
    return ", ".join(f"{kinds[k]:,} {k}" for k in ("altered", "added", "dropped", "moved", "unchanged") if kinds[k])


def _contrast(difference: Difference, in_order: bool) -> str:
    if difference.kind == "word" and any(" … " in text for text in difference.wordings):
        return ""  # scattered words are best read in their sentences
    if in_order:
        return " → ".join(text or "(none)" for text, _ in groupby(difference.wordings))
    said = [text for text in dict.fromkeys(difference.wordings) if text]
    if difference.kind == "condition":
        return f"some state as fact what others only suppose (“{said[0]}”)"
    return f"only some say “{said[0]}”" if len(said) == 1 else " against ".join(said)


def _warnings(differences: Iterable[Difference], in_order: bool) -> list[str]:
    altered = (difference for difference in differences if difference.kind in _DIFFERING)
    return [f"{_DIFFERING[each.kind]}: {_contrast(each, in_order)}".rstrip(": ") + "." for each in altered]


def _source(units: Units, places: Sequence[Place]) -> str:
    by_document = groupby(places, key=lambda place: place[0])
    return "; ".join(f"{units.names[d]}, sentence {' and '.join(str(i + 1) for _, i in own)}" for d, own in by_document)


def _text(units: Units, place: Place) -> str:
    return units.documents[place[0]][place[1]]


def _fact(units: Units, unit: Unit, number: int) -> Fact:
    """Sentences that are the same are quoted once."""
    if units.redline:
        return _change(units, unit, number)
    places: dict[tuple[tuple[str, Mark], ...], list[Place]] = defaultdict(list)
    for position, place in enumerate(unit.sentences):
        layers: list[tuple[Mark, Iterable[Span]]] = [("disputed", disputed_spans(unit, position))]
        if not unit.differs and unit.type != "copy":
            layers.append(("shared", unit.spans[position]))
        places[tuple(marked(_text(units, place), layers))].append(place)
    wordings = [Wording(pieces, _source(units, own), own[0]) for pieces, own in places.items()]
    if unit.type == "copy" and len(wordings) == 1:  # the heading is the sentence
        wordings = [Wording([], wordings[0].source, wordings[0].place)]
    warnings = [Paragraph(" ".join(_warnings(unit.differences, in_order=False)), "warning")] * unit.differs
    stating, size = {document for document, _ in unit.sentences}, len(units.documents)
    kind = "disputed" if unit.differs else _TYPES[unit.type]
    return Fact(
        f"{number}. {unit.text or _text(units, unit.sentences[0])}",
        [*warnings, Wordings(wordings, side_by_side=True)],
        f"in {unit.weight} of {size} documents · {kind} · confidence {unit.confidence:.2f}",
        number=number,
        stating=[document in stating for document in range(size)] if size <= _MOST_PIPS else [],
    )


def _change(units: Units, unit: Unit, number: int) -> Fact:
    """A sentence's whole wording in each version, under what happened to it."""
    versions: list[tuple[list[tuple[str, Mark]], list[Place]]] = []
    for _, run in groupby(enumerate(unit.sentences), key=lambda pair: pair[1][0]):
        positions, places = zip(*run, strict=True)
        sentences = {_text(units, unit.sentences[n]): disputed_spans(unit, n) for n in positions}
        pieces = [p for text, spans in sentences.items() for p in [(" ", "same"), *marked(text, [("disputed", spans)])]]
        if versions and _spelled(versions[-1][0]) == _spelled(pieces[1:]):
            versions[-1] = (max(versions[-1][0], pieces[1:], key=len), [*versions[-1][1], *places])
        else:
            versions.append((pieces[1:], list(places)))
    kinds = {difference.kind for difference in unit.differences}
    first, last = unit.sentences[0][0], unit.sentences[-1][0]
    events = [f"added in {units.names[first]}"] if "added" in kinds else []
    events += ["changed"] if kinds & _DIFFERING.keys() else []
    events += [f"dropped in {units.names[last + 1]}"] if "dropped" in kinds else []
    title = ", then ".join(events)
    signs = ["-"] * (len(versions) - 1) + ["-" if "dropped" in kinds else "+"]
    wordings = [Wording(own, _source(units, at), at[0], sign) for (own, at), sign in zip(versions, signs, strict=True)]
    warnings = [Paragraph(text, "warning") for text in [" ".join(_warnings(unit.differences, in_order=True))] if text]
    blocks = [Wordings(wordings, side_by_side=True), *warnings]
    return Fact(f"{number}. {title[0].upper()}{title[1:]}", blocks, number=number)


def _spelled(pieces: Iterable[tuple[str, Mark]]) -> str:
    return "".join(text for text, _ in pieces)


def _redlines(units: Units) -> Iterator[Section]:
    for first, own in groupby(units.redline, key=lambda edit: edit.old[0][0] if edit.old else edit.new[0][0] - 1):
        edits, lines = list(own), []
        for is_same, group in groupby(edits, key=lambda edit: edit.kind == "same" and not edit.moved):
            run = list(group)
            if is_same:
                whole = " ".join(text for edit in run for text, _ in edit.pieces)
                folded = f"{count(len(run), 'sentence')} unchanged"
                lines.append(Wording([(whole, "same")], "", sign="=", folded=folded))
            else:
                lines += [_edit(units, edit) for edit in run]
        yield Section(f"{units.names[first]} → {units.names[first + 1]}", [Wordings(lines)], _tally(edits))


def _edit(units: Units, edit: Edit) -> Wording:
    old, new = (" and ".join(str(index + 1) for _, index in side) for side in (edit.old, edit.new))
    kinds = [word for word in ("moved" * edit.moved, edit.kind.replace("same", "")) if word]
    kinds += ["same meaning"] if edit.kind == "altered" and not edit.differences else []
    numbers = f"{old} → {new}" if old and new and old != new else old or new
    cited = (edit.old, edit.new) if edit.kind == "altered" else (edit.new or edit.old,)
    return Wording(
        edit.pieces,
        f"{', '.join(kinds)}, sentence {numbers}",
        sign=">" if edit.moved else _SIGNS[edit.kind],
        citations=[_source(units, places) for places in cited],
    )


def _own(units: Units, most: int | None) -> list[OutlineBlock]:
    """What has a likely match elsewhere stands apart, with that match."""
    items: list[tuple[Place, Span | None, list[Place]]]
    items = [(unit.sentences[0], None, unit.maybe) for unit in units.units if unit.weight == 1]
    items += [(clause.sentence, clause.span, clause.maybe) for clause in units.own_clauses]
    lists: dict[tuple[bool, int], list[Wording]] = defaultdict(list)
    for place, span, maybe in sorted(items, key=lambda item: (item[0][1], item[1] or ()))[:most]:
        text, source = _text(units, place), f"sentence {place[1] + 1}"
        if span:
            text = "… " * (span[0] > 1) + text[span[0] : span[1]] + (" …" if text[span[1] + 2 :] else text[span[1] :])
            source = f"part of {source}"
        notes = [f"Perhaps also in {_source(units, [other])}: {_text(units, other)}" for other in maybe[:1]]
        lists[bool(maybe), place[0]].append(
            Wording([(text, "same")], source, place, notes=notes, citations=[_source(units, [place])])
        )
    titles = {False: "Only in", True: "Perhaps only in"}
    columns = [
        Columns([Section(f"{titles[unsure]} {units.names[d]}", [Wordings(lists[unsure, d])]) for _, d in own])
        for unsure, own in groupby(sorted(lists), key=lambda key: key[0])
    ]
    return [*columns, *_left_out(len(items), most)]


def _summaries(units: Units) -> Section:
    records = [each.to_dict() | {"kind": "summary", "document": each.name} for each in units.summaries]
    rows = [
        (s.name, str(len(s.covered)), str(s.weight), f"{s.coverage:.0%}", f"{s.score:.2f}") for s in units.summaries
    ]
    return Section("Summaries", [TextTable(_SUMMARY_COLUMNS, rows, records=records)])


def _records(units: Units) -> Iterator[Record]:
    def at(place: Place) -> Record:
        return {"document": units.names[place[0]], "sentence": place[1] + 1, "text": _text(units, place)}

    own = (unit for unit in units.units if unit.weight == 1 and not unit.differs)
    for number, unit in enumerate([*numbered_facts(units), *own], 1):
        head = unit.to_dict() | {"kind": "sentence", "unit": number, "words": " ".join(unit.words)}
        events = [difference.kind for difference in unit.differences if difference.kind not in _DIFFERING]
        head["differences"] = " ".join(events + _warnings(unit.differences, False))
        head["maybe"] = _source(units, unit.maybe)
        for position, place in enumerate(unit.sentences):
            changes = [_text(units, place)[start:end] for spans in unit.changes[position:][:1] for start, end in spans]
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
