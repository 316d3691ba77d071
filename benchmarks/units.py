"""Content units: the paper's sampler beside tomotopy, and how the default scales.

python benchmarks/units.py [--abstracts FILE]
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice

from differentia import find_units
from differentia.corpus import stream_documents
from differentia.corpus.text import Analyzer
from differentia.evaluation.units.planting import planted_case
from differentia.examples import REPORTS
from differentia.inference.units.gibbs import PAPER_PRIORS, PAPER_SWEEPS, sample_as_published
from differentia.summarize.units.text import term_matrix, terms

SIZES = {"2 documents": (2, 1300), "50 documents": (50, 140)}  # documents and facts, for about 2,000 sentences
ABSTRACTS = {"100 abstracts": 100, "1,000 abstracts": 1000}
MOST_GIGABYTES, MOST_GROWTH = 2.0, 15


def seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


def sampler_seconds(seed: int, repeats: int) -> tuple[float, float]:
    """Ours and tomotopy's, on one thread, from a pair's terms to a finished sample."""
    import tomotopy

    case, analyzer = planted_case(seed), Analyzer()
    sentences, topics = [text for document in case.documents for text in document], len(case.gold)
    counts, words = term_matrix(sentences, analyzer), [terms(text, analyzer) for text in sentences]

    def peer() -> None:
        model = tomotopy.LDAModel(
            k=topics, alpha=PAPER_PRIORS["topic_prior"], eta=PAPER_PRIORS["word_prior"], seed=seed
        )
        model.optim_interval = 0  # the paper's α is fixed
        for sentence in words:
            model.add_doc(sentence)
        model.train(PAPER_SWEEPS, workers=1)

    sample_as_published(counts, topics, seed)  # loads the compiled kernel
    times = [(seconds(lambda: sample_as_published(counts, topics, seed)), seconds(peer)) for _ in range(repeats)]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    return ours, theirs


def measure_size(name: str, abstracts: str | None) -> dict[str, float]:
    if name in SIZES:
        documents = planted_case(0, *SIZES[name]).documents
    else:
        documents = [document.text for document in islice(stream_documents(abstracts, []), ABSTRACTS[name])]
    results = [find_units(REPORTS)]  # loads the libraries and the compiled kernel
    taken = seconds(lambda: results.append(find_units(documents)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"sentences": sum(map(len, results[-1].documents)), "seconds": taken, "gigabytes": peak / 1e9}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--abstracts", metavar="FILE", help="a table of at least 1,000 documents")
    parser.add_argument(
        "--size", choices=SIZES | ABSTRACTS, help=argparse.SUPPRESS
    )  # each size gets a process of its own
    args = parser.parse_args()
    if args.size:
        print(json.dumps(measure_size(args.size, args.abstracts)))
        return 0

    times = [sampler_seconds(seed, args.repeats) for seed in range(args.pairs)]
    ours, theirs = map(statistics.mean, zip(*times, strict=True))
    print(f"sampler on a pair: {ours:.3f} s of CPU, tomotopy {theirs:.3f} s, ratio {ours / theirs:.2f} (at most 1)")
    holds = ours <= theirs
    taken = []
    for name in SIZES | (ABSTRACTS if args.abstracts else {}):
        command = [sys.executable, __file__, *sys.argv[1:], "--size", name]
        size = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        taken.append(size["seconds"])
        print(
            f"default on {name}, {size['sentences']:,} sentences: {size['seconds']:.1f} s of CPU, "
            f"{size['gigabytes']:.2f} GB at the peak (under {MOST_GIGABYTES:g})"
        )
        holds &= size["gigabytes"] < MOST_GIGABYTES
    if args.abstracts:
        print(f"1,000 abstracts take {taken[-1] / taken[-2]:.1f} times as long as 100 (at most {MOST_GROWTH})")
        holds &= taken[-1] <= MOST_GROWTH * taken[-2]
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
