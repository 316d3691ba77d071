"""What each part of the story `kinds` adds, against the things that people named in papers (docs/stories/kinds.md).

kinds_ablation.py trials.jsonl leaderboards.jsonl --patterns leaderboards.jsonl

Each line has `id`, `group`, `title`, `text` and `named`, which maps a row to the names that people gave. In a file
listed under --patterns these are regular expressions. Else they are spans of the text, and an entry matches a span if
the words of one are among those of the other.

first       how often a paper's first entry in a row is one that people named
found       the share of the names that are among the paper's first five entries in that row
precision   the share of those entries that people named: a floor, since nobody names all that a paper uses
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyro
import pyro.distributions as dist

import differentia
from differentia.corpus import Corpus
from differentia.corpus.text import Analyzer
from differentia.inference import FitOptions
from differentia.inference.aspects import find_aspects
from differentia.inference.kinds import choose_rows, find_kinds
from differentia.models import Mentions, RowSet, Story, get_story, point
from differentia.models.kinds import guide, model
from differentia.results.concepts import ConceptKinds

words_of = cache(lambda text: frozenset(Analyzer().terms(text)))


def overlaps(span: str, name: str) -> bool:
    ours, theirs = words_of(name), words_of(span)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def fits(pattern: str, name: str) -> bool:
    return bool(re.search(pattern, name, re.IGNORECASE))


def edited(rows: RowSet, **changed: Any) -> Story:
    """The bundled story with these rows, or other arguments."""
    return Story(lambda data, rows=rows: model(data, **changed), guide)


def with_learned_weights(data: Mentions) -> None:
    weights = pyro.sample("cue_weights", dist.Normal(data.cue_weights, 0.3).to_event(2))
    model(replace(data, cue_weights=weights))


def guide_with_learned_weights(data: Mentions) -> None:
    pyro.sample("cue_weights", point("cue_weights", data.cue_weights.clone(), event_dim=2))
    guide(data)


def score(kinds: ConceptKinds, corpus: Corpus, named: dict[str, Any], same: Callable[[str, str], bool]) -> str:
    listed, ids = defaultdict(list), corpus.documents.column("id")
    for entry in np.argsort(-kinds.salience, kind="stable"):
        listed[ids[kinds.document[entry]], kinds.rows[kinds.row[entry]]].append(kinds.names[kinds.concept[entry]])
    first, found, right = [], [], []
    for paper, by_row in named.items():
        for row in by_row.keys() & kinds.rows:
            hits = np.array([[same(theirs, ours) for theirs in by_row[row]] for ours in listed[paper, row][:5]], bool)
            hits = hits.reshape(-1, len(by_row[row]))
            first.append(hits[:1].any())
            found += hits.any(0).tolist()
            right += hits.any(1).tolist()
    return " / ".join(f"{np.mean(values):.2f}" for values in (first, found, right))


def ablate(path: str, same: Callable[[str, str], bool]) -> dict[str, str]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    corpus = differentia.read([{key: record[key] for key in ("id", "group", "title", "text")} for record in records])
    aspects, _ = find_aspects(get_story("aspects"), corpus, "auto", FitOptions())
    rows = choose_rows("auto", corpus)
    assert rows is not None
    unrestricted = [
        replace(kind, cues=_merged(kind.cues, kind.defining), defining={}, requires="") for kind in rows.kinds
    ]
    variants = {
        "the story": (edited(rows), aspects),
        "cues alone, with nothing shared between papers": (Story(lambda data: model(data, 1e-3), _fixed), aspects),
        "without the rows' requirements": (edited(replace(rows, kinds=tuple(unrestricted))), aspects),
        "without the sentences' aspects": (edited(rows), None),
        "with the cues' weights learned too": (Story(with_learned_weights, guide_with_learned_weights), aspects),
    }
    named = {record["id"]: {row: names for row, names in record["named"].items() if names} for record in records}
    results = {}
    for name, (story, sentence_aspects) in variants.items():
        kinds, _ = find_kinds(story, corpus, "auto", sentence_aspects, FitOptions())
        assert kinds is not None
        results[name] = score(kinds, corpus, named, same)
    return results


def _fixed(data: Mentions) -> None:
    with pyro.plate("concepts", data.num_concepts):
        pyro.sample("concept_kinds", dist.Delta(data.shares.log(), event_dim=1))


def _merged(*tables: Any) -> dict[float, str]:
    return {w: ", ".join(table.get(w, "") for table in tables) for w in {w for table in tables for w in table}}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--patterns", nargs="*", default=[])
    args = parser.parse_args()
    columns = [ablate(path, fits if path in args.patterns else overlaps) for path in args.files]
    for variant in columns[0]:
        print("|", " | ".join([variant, *(column[variant] for column in columns)]), "|")
