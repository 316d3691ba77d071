"""Take boilerplate, labels and near-copies out of the collected documents, and say what went."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ..documents import Document, Skipped
from ..sources.groups import place
from ..text import quote
from . import boilerplate
from .analyse import Collector
from .labels import recurring
from .near_copies import near_copies
from .parts import offsets

_EXAMPLES = 3
_SHOWN_CHARACTERS = 90


def drop_boilerplate(collector: Collector) -> Iterator[str]:
    """Blank it out, and give a notice with the commonest cases."""
    parts, is_number = (
        collector.parts,
        np.array([not word.isalpha() and any(map(str.isdigit, word)) for word in collector.word_numbers], bool),
    )
    pieces = boilerplate.learn(parts, is_number, collector.sizes()[0])
    table, first, blanks = boilerplate.lookup_table(pieces), 0, {}
    holders: dict[int, set[int]] = defaultdict(set)
    examples: dict[int, tuple[int, int, int, bool]] = {}
    for number, part in enumerate(parts if len(pieces.hashes) else ()):
        found = boilerplate.find(part, is_number, pieces, table)
        blanks[number] = found.spans
        owners = first + offsets(part.sentences).searchsorted(found.sentences, "right") - 1
        ends = offsets(part.sizes)[found.sentences + 1]
        at_end = (found.spans[:, 1] == ends) & (found.spans[:, 0] > ends - part.sizes[found.sentences])
        for piece, owner, sentence, is_tail in zip(
            found.pieces.tolist(), owners.tolist(), found.sentences, at_end, strict=True
        ):
            holders[piece].add(owner)
            examples.setdefault(piece, (owner, part.start[sentence], part.end[sentence], is_tail))
        first += len(part.groups)
    parts.blanks = blanks
    if not holders:
        return
    commonest = sorted(holders, key=lambda piece: (-len(holders[piece]), examples[piece]))[:_EXAMPLES]
    texts = _strings(collector, "texts", [examples[piece][0] for piece in commonest])
    shown: dict[str, int] = {}
    for piece in commonest:
        owner, start, end, is_tail = examples[piece]
        shown.setdefault(_short(quote(texts[owner], start, end), is_tail), len(holders[piece]))
    cases = "; ".join(f"“{text}” ({count:,})" for text, count in shown.items())
    more = f"; and {len(holders) - _EXAMPLES:,} more" if len(holders) > _EXAMPLES else ""
    yield (
        f"text that recurs in {len(set().union(*holders.values())):,} documents is taken for boilerplate, and is "
        f"neither counted nor quoted: {cases}{more}. --keep-boilerplate keeps it"
    )


def drop_labels(collector: Collector) -> Iterator[str]:
    """After `drop_boilerplate`, which takes a label with its line if the whole line recurs."""
    parts, names = collector.parts, Counter[str]()
    labels = recurring(collector.openings, collector.group_ids)
    is_whole = [part.length > 0 for part in parts] if labels else []
    for label in labels:
        if is_whole[label.part][label.sentence]:
            parts.labels.setdefault(label.part, []).append((label.sentence, label.characters, label.words))
            names[label.name] += 1
    if names:
        cases = "; ".join(f"“{name}” ({count:,})" for name, count in names.most_common(2 * _EXAMPLES))
        yield f"labels that open many sentences are neither counted nor quoted: {cases}. --keep-boilerplate keeps them"


def drop_near_copies(collector: Collector) -> Iterator[str]:
    """Keep the first of each family in each group."""
    copies, ids, groups = near_copies(collector.parts), collector.ids, collector.group_ids
    records = _strings(collector, "records", list(copies))
    known, seen, dropped = set(collector.duplicates), set[tuple[int, int]](), []
    for copy, first in copies.items():
        pair = ids[copy], ids[first]
        is_alone = groups[copy] != groups[first] and (first, groups[copy]) not in seen
        seen.add((first, groups[copy]))
        if pair not in known:
            collector.duplicates.append(pair)
            if is_alone:
                collector.shared_duplicates.append(pair)
        if not is_alone:
            dropped.append(copy)
            collector.skipped.append(
                Skipped(
                    place(Document(ids[copy], "", source=json.loads(records[copy])[2])), f"near-copy of {ids[first]}"
                )
            )
    collector.parts.dropped = np.array(dropped, np.int64)
    if dropped:
        cases = "; ".join(f"{ids[copy]} of {ids[copies[copy]]}" for copy in dropped[:_EXAMPLES])
        more = f"; and {len(dropped) - _EXAMPLES:,} more" if len(dropped) > _EXAMPLES else ""
        number = "1 document is a near-copy" if len(dropped) == 1 else f"{len(dropped):,} documents are near-copies"
        yield f"{number}, and each text counts once: {cases}{more}. --keep-duplicates keeps them all"


def _strings(collector: Collector, name: str, documents: list[int]) -> dict[int, str]:
    found, first, wanted = {}, 0, np.array(documents, np.int64)
    for data, sizes in collector.parts.strings(name) if documents else ():
        bounds = offsets(sizes)
        for row in (wanted[(wanted >= first) & (wanted < first + len(sizes))] - first).tolist():
            found[first + row] = str(data[bounds[row] : bounds[row + 1]].data, "utf-8", "surrogatepass")
        first += len(sizes)
    return found


def _short(text: str, from_the_end: bool) -> str:
    if from_the_end:
        return f"…{text[-_SHOWN_CHARACTERS // 2 :]}"
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
