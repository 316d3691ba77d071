"""Related documents with gold content units, and the file that holds them."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...corpus.errors import InputError
from ...corpus.formats.decoding import read_text
from ...results.units import Place


class GoldUnit(NamedTuple):
    type: str  # in lower case; the four of the paper, or any other
    sentences: frozenset[Place]


@dataclass(frozen=True)
class UnitCase:
    """Documents as lists of sentences, with each annotator's units. Links are scored against the first."""

    name: str
    documents: list[list[str]]
    annotations: dict[str, list[GoldUnit]]

    @property
    def gold(self) -> list[GoldUnit]:
        return next(iter(self.annotations.values()))


def read_unit_cases(path: str | os.PathLike[str]) -> list[UnitCase]:
    """JSON Lines with `documents`, `units`, and further annotators under any key that begins with `units_`."""
    try:
        text = read_text(Path(path), None, [])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    cases = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            cases += [_case(json.loads(line), number)] if line.strip() else []
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not cases:
        raise InputError(f"{path}: no labelled documents")
    return cases


def _case(record: Any, number: int) -> UnitCase:
    if not isinstance(record, dict) or not {"documents", "units"} <= record.keys():
        raise ValueError('expected an object with "documents" and "units"')
    documents = record["documents"]
    if not (isinstance(documents, list) and len(documents) > 1 and all(map(_is_sentences, documents))):
        raise ValueError('"documents" must hold two or more lists of sentences')
    keys = ["units", *(key for key in record if key.startswith("units_") and record[key] is not None)]
    for key in keys:
        if not isinstance(record[key], list) or not record[key]:
            raise ValueError(f'"{key}" must be a list of one or more units')
    annotations = {key: [_unit(unit, documents) for unit in record[key]] for key in keys}
    return UnitCase(str(record.get("id", number)), documents, annotations)


def _is_sentences(document: Any) -> bool:
    return isinstance(document, list) and bool(document) and all(isinstance(text, str) for text in document)


def _unit(unit: Any, documents: list[list[str]]) -> GoldUnit:
    if not isinstance(unit, dict) or not isinstance(unit.get("sentences"), list) or not unit["sentences"]:
        raise ValueError('each unit needs "sentences", a list of [document, sentence]')
    places = [[document, index] for document, sentences in enumerate(documents) for index in range(len(sentences))]
    for place in (place for place in unit["sentences"] if place not in places):
        raise ValueError(f"{place} is not a [document, sentence] of this record, counted from 0")
    return GoldUnit(str(unit.get("type", "untyped")).lower(), frozenset((int(d), int(i)) for d, i in unit["sentences"]))
