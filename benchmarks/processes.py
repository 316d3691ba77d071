"""Two processes against one, with one thread each.

python benchmarks/processes.py abstracts.jsonl.gz
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import differentia


def seconds_a_step(corpus: Path, processes: int, model: str, steps: int) -> float:
    """The median, which leaves out starting and compiling."""
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        processes,
        "--master-addr",
        "127.0.0.1",
    ]
    log = corpus.with_suffix(".jsonl")
    fit = ["-m", "differentia", "fit", corpus, "--model", model, "--output", corpus.with_suffix(".fit"), "--quiet"]
    options = ["--device", "cpu", "--threads", 1, "--steps", steps, "--tolerance", 0, "--step-log", log]
    subprocess.run([str(part) for part in (*launch, *fit, *options)], check=True, stdout=subprocess.DEVNULL)
    return float(np.median(np.diff([json.loads(line)["seconds"] for line in log.read_text().splitlines()])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--models", nargs="+", default=["lda", "contrast"])
    parser.add_argument("--steps", type=int, default=12)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "prepared.corpus"
        differentia.read(args.source).save(corpus)
        print("| story | a step in one process, s | in two, s | efficiency |\n|" + " --- |" * 4)
        for model in args.models:
            one, two = (seconds_a_step(corpus, processes, model, args.steps) for processes in (1, 2))
            print(f"| {model} | {one:.3f} | {two:.3f} | {one / two / 2:.0%} |", flush=True)


if __name__ == "__main__":
    main()
