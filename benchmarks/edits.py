"""What an additive effect for many authors costs, against the default story in the same run.

python benchmarks/edits.py abstracts.jsonl
"""

import argparse
import time
from pathlib import Path

import numpy as np

import differentia

FACET = str(Path(__file__).parents[1] / "docs" / "edits" / "facet.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--documents", type=int, default=3000)
    parser.add_argument("--authors", type=int, default=300)
    args = parser.parse_args()
    whole = differentia.read(args.source)
    rows = np.random.default_rng(0).permutation(len(whole.documents))[: args.documents]
    counts = whole.counts[rows]
    authors = {"author": [index % args.authors for index in range(len(rows))]}
    corpus = differentia.Corpus.from_counts(counts[:, counts.sum(0) >= 5], whole.group_ids[rows], metadata=authors)
    differentia.fit(corpus, steps=1, progress=False)  # compiles the kernel
    seconds = []
    for model, arguments in ("contrast", {}), (FACET, {"field": "author"}):
        start = time.process_time()
        fit = differentia.fit(corpus, model, threads=1, progress=False, **arguments)
        seconds.append(time.process_time() - start)
        print(f"{Path(model).stem}: {seconds[-1]:.1f} s of CPU, {len(fit.posterior.history)} steps")
    print(f"{corpus}: {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
