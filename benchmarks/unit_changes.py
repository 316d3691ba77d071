"""How many planted changes between two versions of a text are flagged, and how much else is.

python benchmarks/unit_changes.py [FILE ...] [--verbose]

The files in revisions/ are model-written. In them, {kind:old|new} is a change of that kind, and {same:old|new} is
an edit that leaves the meaning as it was.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scipy import stats

from differentia import find_units

PLANTED = re.compile(r"\{(\w+):([^|}]*)\|([^}]*)\}")
NUMBER = re.compile(r"(?<![\w.])\d[\d,./:-]*\d|(?<![\w.])\d")
Span = tuple[int, int]


def version(text: str, side: int) -> tuple[str, list[tuple[str, Span]]]:
    """One version, and each planted change's kind and place in it, counted in characters that are not spaces."""
    changes = []
    for match in PLANTED.finditer(text):
        start = len(bare(PLANTED.sub(rf"\{side + 2}", text[: match.start()])))
        changes.append((match[1], (start, start + len(bare(match[side + 2])))))
    return PLANTED.sub(rf"\{side + 2}", text), changes


def bare(text: str) -> str:
    return "".join(text.split())


def outcomes(text: str) -> Iterator[tuple[str, bool, str]]:
    """What was looked at, whether it was flagged, and its words."""
    (old, old_changes), (new, new_changes) = version(text, 0), version(text, 1)
    result = find_units([old, new])
    flags: list[list[tuple[str, Span]]] = [[], []]

    def locate(document: int, sentence: int, span: Span) -> Span:
        sentences = result.documents[document]
        start, end = (len(bare("".join(sentences[:sentence]) + sentences[sentence][:edge])) for edge in span)
        return start, end

    for unit in result.units:
        for difference in unit.differences:
            for place, spans in zip(unit.sentences, difference.spans, strict=True):
                for span in spans:
                    start, end = locate(*place, span)
                    flags[place[0]].append((difference.kind, (start, end + (difference.kind == "figure"))))

    def touches(one: Span, other: Span) -> bool:
        return max(one[0], other[0]) < min(one[1], other[1])

    for match, (kind, before), (_, after) in zip(PLANTED.finditer(text), old_changes, new_changes, strict=True):
        found = {k for own, span in zip(flags, (before, after), strict=True) for k, flag in own if touches(flag, span)}
        if kind == "figure":
            yield "changed figures", "figure" in found, match[0]
        else:
            yield "harmless edits" if kind == "same" else "other changes", bool(found), match[0]
    for index, sentence in enumerate(result.documents[1]):
        for match in NUMBER.finditer(sentence):
            span = locate(1, index, match.span())
            if not any(kind != "same" and touches(span, changed) for kind, changed in new_changes):
                is_flagged = any(touches(span, (start, end - 1)) for _, (start, end) in flags[1])
                yield "unchanged figures", is_flagged, f"{match[0]} in {sentence}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the misses and the false flags")
    args = parser.parse_args()
    flagged = defaultdict(list)
    for path in args.files or sorted((Path(__file__).parent / "revisions").glob("*.txt")):
        for what, is_flagged, words in outcomes(path.read_text(encoding="utf-8")):
            flagged[what].append(is_flagged)
            if args.verbose and is_flagged != (what in ("changed figures", "other changes")):
                print(f"{path.name}: {what}: {words}")
    for what, own in sorted(flagged.items()):
        low, high = stats.binomtest(sum(own), len(own)).proportion_ci(method="wilson")
        print(f"{what}: {sum(own)} of {len(own)} flagged ({low:.2f} to {high:.2f})")
    changed, unchanged = (sum(flagged[w]) / max(len(flagged[w]), 1) for w in ("changed figures", "unchanged figures"))
    return int(changed < 0.9 or unchanged > 0.1)


if __name__ == "__main__":
    sys.exit(main())
