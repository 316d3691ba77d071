"""Take boilerplate and labels out of the collected documents, and say what went."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..text import quote
from .analyse import Collector
from .boilerplate import BoilerplateFinder
from .labels import recurring
from .notices import EXAMPLES, counted, examples
from .parts import offsets

_SHOWN_CHARACTERS = 90


def drop_boilerplate(collector: Collector) -> Iterator[str]:
    """Blank out the boilerplate, and yield a notice with the commonest lines."""
    parts, first, blanks = collector.parts, 0, {}
    finder = BoilerplateFinder(parts, list(collector.word_numbers), collector.sizes()[0], collector.analyzer)
    holders: dict[int, set[int]] = defaultdict(set)
    places: dict[int, tuple[int, int, int, bool]] = {}  # where each line is first met
    for number, part in enumerate(parts):
        found = finder.find(part)
        blanks[number] = found.spans
        owners = first + offsets(part.sentences).searchsorted(found.sentences, "right") - 1
        ends = offsets(part.sizes)[found.sentences + 1]
        at_end = (found.spans[:, 1] == ends) & (found.spans[:, 0] > ends - part.sizes[found.sentences])
        rows = zip(found.shingles.tolist(), owners.tolist(), found.sentences, at_end, strict=True)
        for line, owner, sentence, is_tail in rows:
            holders[line].add(owner)
            places.setdefault(line, (owner, part.start[sentence], part.end[sentence], is_tail))
        first += len(part.groups)
    parts.blanks = blanks
    if not holders:
        return
    commonest = sorted(holders, key=lambda line: (-len(holders[line]), places[line]))[:EXAMPLES]
    texts = dict(parts.strings_of("texts", [places[line][0] for line in commonest]))
    shown: dict[str, int] = {}
    for line in commonest:
        owner, start, end, is_tail = places[line]
        shown.setdefault(_short(quote(texts[owner], start, end), is_tail), len(holders[line]))
    cases = examples([f"“{text}” ({count:,})" for text, count in shown.items()], len(holders))
    yield (
        f"text that recurs in {counted(len(set().union(*holders.values())))} is taken for boilerplate, and is "
        f"neither counted nor quoted: {cases}. --keep-boilerplate keeps it"
    )


def drop_labels(collector: Collector) -> Iterator[str]:
    """Cut recurring labels from their sentences, unless `drop_boilerplate` has taken the whole line."""
    parts, names = collector.parts, Counter[str]()
    labels = recurring(collector.openings, collector.group_ids)
    is_whole = [part.length > 0 for part in parts] if labels else []
    for label in labels:
        if is_whole[label.part][label.sentence]:
            parts.labels.setdefault(label.part, []).append((label.sentence, label.characters, label.words))
            names[label.name] += 1
    if names:
        cases = examples([f"“{name}” ({count:,})" for name, count in names.most_common()])
        yield f"labels that open many sentences are neither counted nor quoted: {cases}. --keep-boilerplate keeps them"


def _short(text: str, from_the_end: bool) -> str:
    if from_the_end:
        return f"…{text[-_SHOWN_CHARACTERS // 2 :]}"
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
