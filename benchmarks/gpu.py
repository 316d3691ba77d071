"""The Triton kernel, the torch path on the same GPU, and the CPU's kernel, on simulated abstracts.

python benchmarks/gpu.py

Without a GPU it gives the CPU's rows alone. A sweep's bytes are those that it must move to and from main memory: the
counts, their state and the documents' sums. The tables of words, which stay in a cache, are not counted.
A step's operations are torch's, outside the kernel and other than views: about a launch each on a GPU.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import differentia
from differentia.inference.data import Batcher
from differentia.inference.runtime import isolated
from differentia.inference.svi.steps import HELD_STEPS
from differentia.inference.sweep import make_sweeper
from differentia.inference.sweep.protocol import Factors
from differentia.models import Topics

STEPS = 10
CASES = [("lda", 20), ("lda", 100), ("contrast", 20), ("contrast", 100), ("aspects", None)]


class Operations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.count += not function.is_view and not any(part in function.__name__ for part in ("empty", "view"))
        return function(*args, **(kwargs or {}))


def count_operations(corpus: differentia.Corpus, model: str) -> int:
    """In a step late enough that every site moves."""
    counts: list[int] = []
    options = {"device": "cpu", "steps": HELD_STEPS + 3, "tolerance": 0, "progress": False}
    with Operations() as operations:
        differentia.fit(corpus, model, callback=lambda _: counts.append(operations.count), **options)
    return counts[-1] - counts[-2]


def least_seconds(work: Callable[[], object], device: str) -> float:
    times = []
    for _ in range(4):  # the first may compile
        start = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def bandwidth(device: str) -> float:
    """Bytes a second, read and written, in a copy far larger than any cache."""
    source, target = torch.ones(2, 1 << 26, device=device)
    return 2 * source.nbytes / least_seconds(partial(target.copy_, source), device)


def time_sweep(corpus: differentia.Corpus, topics: int, device: str) -> tuple[str, float, int]:
    """The back end that was taken, its seconds, and its bytes."""
    with isolated(0, device) as runtime:
        counts = Batcher(corpus, runtime.device).batch().counts
        mix, table = (torch.rand(rows, topics, device=device) + 0.1 for rows in counts.shape)
        sweeper = make_sweeper(counts, [Topics(1, mix, table.T)], True, runtime)
        sweep = partial(sweeper.sweep, [Factors(mix, mix / 9, table, table[:1] / 99)], None, 1.8, False)
        state = sum(part.nbytes for part in sweeper.responsibilities.state().values())
        moved = counts.words.nbytes + counts.values.nbytes + 2 * state + 3 * mix.nbytes
        return type(sweeper).__name__, least_seconds(sweep, device), moved


def time_fit(corpus: differentia.Corpus, model: str, topics: int | None, device: str) -> tuple[float, np.ndarray]:
    """The median seconds of a step, and the groups' words."""
    times: list[float] = []
    options = {"topics": topics, "device": device, "steps": STEPS, "tolerance": 0, "progress": False}
    fit = differentia.fit(corpus, model, callback=lambda progress: times.append(progress.seconds), **options)
    return float(np.median(np.diff(times))), fit.group_words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
    parser.add_argument("--device", default=found)
    parser.add_argument("--documents", type=int, default=200_000 if found else 20_000)
    args = parser.parse_args()
    sizes = {"groups": 10, "documents": args.documents // 10, "words": 10_000, "length": 90}
    corpus = differentia.simulate("dtm-sage", **sizes, topic_prior=0.1).corpus
    paths = {"cpu": ("cpu", "1")} | ({"torch": (args.device, "0"), "kernel": (args.device, "1")} if args.device else {})
    card = torch.cuda.get_device_name(args.device) if str(args.device).startswith("cuda") else args.device or "no GPU"
    print(f"{corpus!r}, {corpus.counts.nnz:,} entries; {torch.get_num_threads()} CPU threads; {card}\n")

    small = differentia.simulate("dtm-sage", groups=4, documents=200, words=2000, length=90).corpus
    stories = "lda", "dtm-sage", "contrast", "aspects"
    print("A step's operations:", ", ".join(f"{model} {count_operations(small, model):,}" for model in stories), "\n")

    print("| sweep | device | topics | ms | GB/s | of a copy's GB/s |\n|" + " --- |" * 6)
    for device, os.environ["DIFFERENTIA_TRITON"] in paths.values():
        copied = bandwidth(device) / 1e9
        for topics in 20, 100, 200:
            name, seconds, moved = time_sweep(corpus, topics, device)
            rate = moved / seconds / 1e9
            print(f"| {name} | {device} | {topics} | {seconds * 1e3:.1f} | {rate:.1f} | {copied:.0f} |", flush=True)
    if not args.device:
        return

    print("\n| story | topics | path | a step, ms | times the CPU | L1 from the CPU's group_words |\n|" + " --- |" * 6)
    for model, topics in CASES:
        results = {}
        for path, (device, os.environ["DIFFERENTIA_TRITON"]) in paths.items():
            seconds, words = results[path] = time_fit(corpus, model, topics, device)
            ratio, distance = results["cpu"][0] / seconds, np.abs(words - results["cpu"][1]).sum(1).max()
            print(
                f"| {model} | {topics or ''} | {path} | {seconds * 1e3:.0f} | {ratio:.1f} | {distance:.4f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
