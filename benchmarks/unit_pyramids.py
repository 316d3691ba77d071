"""Do pyramid scores follow people's scores of summaries, beside the recall of single words?

python benchmarks/unit_pyramids.py FILE.jsonl ...

A line has `references` and `summaries`, each with its `text` and `human` score. Those marked `suspect` are left out.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np

from differentia import find_units
from differentia.corpus.text import Analyzer
from differentia.evaluation.significance import resampled_interval
from differentia.summarize.units.text import terms


def correlations(topic: dict, analyzer: Analyzer) -> list[float]:
    """Pearson's within one topic, of our coverage and of word recall; none if people scored all summaries alike."""
    summaries = [summary for summary in topic["summaries"] if not summary.get("suspect")]
    human, texts = [summary["human"] for summary in summaries], [summary["text"] for summary in summaries]
    if not np.std(human):
        return []
    ours = [score.coverage for score in find_units(topic["references"], summaries=texts).summaries]
    wanted = Counter(terms(" ".join(topic["references"]), analyzer))
    recall = [(Counter(terms(text, analyzer)) & wanted).total() for text in texts]
    return [np.corrcoef(scores, human)[0, 1] if np.std(scores) else 0.0 for scores in (ours, recall)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for path in parser.parse_args().files:
        topics = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        ours, recall = np.array([own for topic in topics if (own := correlations(topic, Analyzer()))]).T
        for name, values in ("coverage", ours), ("word recall", recall), ("difference", ours - recall):
            low, high = resampled_interval(values, lambda drawn: drawn.mean(-1), level=0.95, resamples=2000)
            print(f"{path.name}, {len(values)} topics, {name}: {values.mean():.3f} ({low:.3f} to {high:.3f})")


if __name__ == "__main__":
    main()
