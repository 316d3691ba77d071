"""What each tuned constant of content units does, on labelled documents.

python benchmarks/unit_ablation.py LABELS.jsonl

Links count if they reach the first document. The file's format is that of `differentia evaluate units`.
"""

import argparse
from collections import Counter
from contextlib import nullcontext
from unittest.mock import patch

from differentia.corpus.text import Analyzer
from differentia.evaluation.units.cases import UnitCase, read_unit_cases
from differentia.inference.units.links import fit_links
from differentia.results.units import links_of
from differentia.summarize.units.assemble import read_links
from differentia.summarize.units.collection import Collection
from differentia.summarize.units.text import _read, feature_matrix

CHANGES = {
    "text.BEGINNINGS": (),
    "text.FIGURE_FEATURES": 1,
    "text.SYNONYM_SHARE": 0,
    "clusters.THRESHOLD": 0.5,
    "clusters.SAME_WORDS": 2,
    "clusters.REPEATING_SHARE": 0.5,
    "assemble.SURE": 0,
    "assemble.MAYBE": 0,
    "disagreement.LOOSE": 0,
    "assertions.SAME_CLAUSE": 0,
    "clauses.MOST_SHARED": 0,
    "clauses.OWN_WORDS": 2,
    "clauses.WHOLE_BONUS": 0,
}


def linked(cases: list[UnitCase]) -> list[tuple]:
    analyzer = Analyzer()
    collections = [Collection(case.documents, analyzer) for case in cases]
    return [(each, fit_links(feature_matrix(each.sentences), each.offsets)) for each in collections]


def measured(cases: list[UnitCase], fitted: list[tuple]) -> str:
    counts = Counter[str]()
    for case, (collection, links) in zip(cases, fitted, strict=True):
        result = read_links(collection, links.shared, links.whole, as_versions=False)
        found, gold = (
            {link for link in links_of(unit.sentences for unit in units) if link[0][0] == 0}
            for units in (result.units, case.gold)
        )
        counts.update(right=2 * len(found & gold), links=len(found) + len(gold), clauses=len(result.own_clauses))
        for unit in result.units:
            counts.update(shared=unit.weight > 1, disputed=unit.differs, perhaps=bool(unit.maybe))
            counts.update(excerpts=unit.weight > 1 and "…" in unit.text)
    listed = (f"{name} {counts[name]:,}" for name in ("shared", "disputed", "perhaps", "clauses", "excerpts"))
    return f"link F1 {counts['right'] / counts['links']:.3f}, {', '.join(listed)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels")
    cases = read_unit_cases(parser.parse_args().labels)
    default = linked(cases)
    for name, value in [("default", None), *CHANGES.items()]:
        with nullcontext() if value is None else patch(f"differentia.summarize.units.{name}", value):
            _read.cache_clear()
            print(f"{name} = {value}: {measured(cases, linked(cases) if 'text.' in name else default)}", flush=True)


if __name__ == "__main__":
    main()
