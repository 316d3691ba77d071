"""Take boilerplate and labels out of the collected documents, and say what went."""

from collections import Counter
from collections.abc import Iterator

from ..text import quote
from .analyse import Collector
from .boilerplate import BoilerplateFinder
from .labels import recurring
from .notices import EXAMPLES, counted, examples
from .parts import offsets

_SHOWN = 50  # characters


def drop_boilerplate(collector: Collector) -> Iterator[str]:
    """Blank out the boilerplate, and yield a notice with the commonest lines."""
    parts, first, blanks = collector.parts, 0, {}
    finder = BoilerplateFinder(parts, list(collector.word_numbers), collector.sizes()[0], collector.analyzer)
    lines, holders = Counter[int](), set[int]()
    places: dict[int, tuple[int, int, int]] = {}  # where each line is first met
    for number, part in enumerate(parts):
        blanks[number], sentences, shingles = finder.find(part)
        owners = first + offsets(part.sentences).searchsorted(sentences, "right") - 1
        for line, owner, sentence in zip(shingles.tolist(), owners.tolist(), sentences, strict=True):
            places.setdefault(line, (owner, part.start[sentence], part.end[sentence]))
        lines.update(shingles.tolist())
        holders.update(owners.tolist())
        first += len(part.groups)
    if len(holders) > 1:  # a lone find is an author's sentence made of common phrases
        parts.blanks = blanks
        commonest = [(*places[line], count) for line, count in lines.most_common(EXAMPLES)]
        texts = dict(parts.strings_of("texts", [owner for owner, *_ in commonest]))
        cases = [f"“{_short(quote(texts[owner], start, end))}” ({count:,})" for owner, start, end, count in commonest]
        yield (
            f"recurring text is taken for boilerplate in {counted(len(holders))}, and is neither counted nor "
            f"quoted: {examples(cases, len(lines))}. --keep-boilerplate keeps it"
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


def _short(text: str) -> str:
    """Return both ends of a long sentence, since a line can be glued to its end."""
    return text if len(text) <= 2 * _SHOWN else f"{text[:_SHOWN]}…{text[-_SHOWN:]}"
