"""Whole fits of real abstracts on a GPU, beside the CPU and tomotopy, and how much of a step is the kernel.

python benchmarks/gpu.py abstracts.jsonl.gz

The corpus is also repeated to each size of --documents. A fit that takes longer than --limit is stopped, and shown
with ">". No row is begun that could end after --seconds. Without a GPU, the CPU takes its place.

A step's operations are torch's, outside the kernel and other than views: about a launch each on a GPU. A sweep's
bytes are the counts, their responsibilities and the documents' sums; the tables of words stay in a cache.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import peers
import torch
from scipy import sparse
from torch.utils._python_dispatch import TorchDispatchMode

import differentia
from differentia.evaluation.perplexity import split_corpus
from differentia.inference import FitOptions, Progress
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.chain import ChainEStep, expect
from differentia.inference.options import settle_arguments
from differentia.inference.program import Program
from differentia.inference.runtime import isolated
from differentia.inference.svi.steps import HELD_STEPS
from differentia.inference.training.full_batch import FullBatch
from differentia.inference.training.schedule import SWEEPS
from differentia.models import get_story

AT_EVERY_SIZE = [("contrast", {"topics": 20}), ("lda", {"topics": 20})]
OTHERS = [("dtm-sage", {"topics": 20}), ("contrast", {"topics": 100}), ("lda", {"topics": 100}), ("aspects", {})]
MOST_FOR_TOMOTOPY = 250_000  # documents; it takes about a minute to load a million


class Operations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.count += not function.is_view and not any(part in function.__name__ for part in ("empty", "view"))
        return function(*args, **(kwargs or {}))


def repeated(corpus: differentia.Corpus, documents: int) -> differentia.Corpus:
    times = math.ceil(documents / corpus.counts.shape[0])
    counts, groups = (
        sparse.vstack([corpus.counts] * times, format="csr"),
        np.tile(np.array(corpus.groups)[corpus.group_ids], times),
    )
    return differentia.Corpus.from_counts(counts[:documents], groups[:documents], corpus.vocabulary)


def time_fit(corpus: differentia.Corpus, model: str, limit: float, **options: Any) -> tuple[float, Any]:
    """The seconds of a whole fit, and the fit; or None, if it was stopped."""

    def watch(progress: Progress) -> None:
        if progress.seconds > limit:
            raise TimeoutError

    start = time.perf_counter()
    try:
        fit = differentia.fit(corpus, model, callback=watch, progress=False, **options)
    except TimeoutError:
        fit = None
    return time.perf_counter() - start, fit


def least_seconds(work: Callable[[], object], device: str) -> float:
    times = []
    for _ in range(4):  # the first may compile
        start = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def describe_step(corpus: differentia.Corpus, model: str, arguments: dict[str, Any], device: str) -> str:
    """Cells for a step's milliseconds, the kernel's share of them, the other operations, and the kernel's GB/s."""
    with isolated(0, device) as runtime:
        story, batcher = get_story(model), Batcher(corpus, runtime.device)
        program = Program(story, settle_arguments(story, arguments, batcher.size, batcher.tokens, None), batcher)
        fitter = FullBatch(program, batcher, FitOptions(), runtime)
        fitter.start()
        step, e_step = partial(fitter.step, [*range(HELD_STEPS)]), fitter.engine.e_step
        seconds = least_seconds(step, device)
        with Operations() as operations:
            step()
        if isinstance(e_step, ChainEStep):
            share = least_seconds(partial(expect, e_step.chain), device) / seconds
            return f"{seconds * 1e3:.1f} | {share:.0%} | {operations.count:,} | "
        sweep, calls, counts = e_step.sweeper.sweep, [], e_step.data.counts
        e_step.sweeper.sweep = lambda *given: calls.append(given) or sweep(*given)
        step()
        kernel = least_seconds(partial(sweep, *calls[-2]), device)
        state = e_step.sweeper.responsibilities
        moved = (
            2 * sum(part.nbytes for part in [*state.shares, state.topics]) + counts.words.nbytes + counts.values.nbytes
        )
        moved += 3 * sum(part.nbytes for part in e_step.document_counts)
    return f"{seconds * 1e3:.1f} | {SWEEPS * kernel / seconds:.0%} | {operations.count:,} | {moved / kernel / 1e9:.1f}"


def beside_the_cpu(corpus: differentia.Corpus, model: str, arguments: dict[str, Any], args: Any) -> str:
    step = describe_step(corpus, model, arguments, args.device)
    for device in {args.device, "cpu"} if len(corpus.group_ids) < min(args.documents, default=math.inf) else ():
        time_fit(corpus, model, args.limit, device=device, **arguments)  # the larger corpora need no other kernels
    runs = [time_fit(corpus, model, args.limit, device=device, **arguments) for device in (args.device, "cpu")]
    seconds = " | ".join(f"{'' if fit else '> '}{spent:.2f}" for spent, fit in runs)
    ratio = f"{'' if runs[1][1] else '> '}{runs[1][0] / runs[0][0]:.1f}" if runs[0][1] else ""
    objectives = " / ".join(f"{fit.posterior.history[-1]:.3f}" if fit else "" for _, fit in runs)
    name = f"{model} | {arguments.get('topics', '')} | {len(corpus.group_ids):,}"
    return f"| {name} | {seconds} | {ratio} | {objectives} | {step} |"


def beside_tomotopy(task: peers.Task, args: Any) -> str:
    """tomotopy trains until its held-out perplexity is within 1% of ours."""
    seconds, fit = time_fit(task.training, "lda", math.inf, device=args.device, **task.arguments)
    ours = fit.perplexity(task.held_out)
    spent, theirs = next(
        point for point in peers.tomotopy_lda(task) if point[1] <= 1.01 * ours or point[0] > args.limit
    )
    ratio = f"{'' if theirs <= 1.01 * ours else '> '}{spent / seconds:.1f}"
    return f"| {len(task.training.group_ids):,} | {seconds:.2f} | {ours:.0f} | {spent:.2f} | {theirs:.0f} | {ratio} |"


def rows(corpus: differentia.Corpus, args: Any) -> Iterator[Callable[[], str]]:
    def header(*names: str) -> Callable[[], str]:
        return lambda: f"\n| {' | '.join(names)} |\n|{' --- |' * len(names)}"

    fits = "story", "topics", "documents", f"{args.device}, s", "CPU, s", "ratio", "objectives"
    yield header(*fits, "a step, ms", "of it the kernel", "other operations", "the kernel's GB/s")
    for size in None, *args.documents:
        larger = repeated(corpus, size) if size else corpus
        yield from (partial(beside_the_cpu, larger, *case, args) for case in AT_EVERY_SIZE)
    yield from (partial(beside_the_cpu, corpus, *case, args) for case in OTHERS)
    yield header("lda, documents", f"{args.device}, s", "perplexity", "tomotopy, s", "perplexity", "ratio")
    training, held_out = split_corpus(corpus, 0.2, seed=0)
    held_out = held_out.subset(range(min(500, len(held_out.group_ids))))
    for size in None, *(size for size in args.documents if size <= MOST_FOR_TOMOTOPY):
        yield partial(
            beside_tomotopy, peers.Task(repeated(training, size) if size else training, held_out, 20, 0.1), args
        )


def main() -> None:
    began = time.perf_counter()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source")
    found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    parser.add_argument("--device", default=found)
    parser.add_argument("--documents", type=int, nargs="*", default=[] if found == "cpu" else [200_000, 1_000_000])
    parser.add_argument("--limit", type=float, default=25, help="seconds for one fit")
    parser.add_argument("--seconds", type=float, default=280, help="for the whole run")
    args = parser.parse_args()
    corpus = differentia.read(args.source)
    card = torch.cuda.get_device_name(args.device) if args.device.startswith("cuda") else args.device
    source, target = torch.ones(2, 1 << 26, device=args.device)
    copied = 2 * source.nbytes / least_seconds(partial(target.copy_, source), args.device) / 1e9
    print(f"{corpus!r}; {torch.get_num_threads()} CPU threads; {card}, on which a copy moves {copied:.0f} GB/s")
    for row in rows(corpus, args):
        if time.perf_counter() - began + 2 * args.limit > args.seconds:
            print("\nThe other rows were left out, for lack of --seconds.")
            break
        print(row(), flush=True)


if __name__ == "__main__":
    main()
