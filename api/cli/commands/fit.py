"""`differentia fit`, alone or as one of the processes that torchrun starts."""

import argparse
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..arguments import MODEL, TRAINING, fitting_options
from ..flags import given, switch, value, written
from ..output import QUIET, log_reading, logger
from ..sources import READING, reading_options

if TYPE_CHECKING:
    from ...corpus import Corpus
    from ...inference.training.distributed import Processes

USAGE = "SOURCE... --output FIT [--model M] [--resume] [more options]"
EPILOG = "For several processes or machines: torchrun --nproc-per-node N -m differentia fit ..."
CHECKPOINTS = {
    "--resume": switch("continue an interrupted run from FIT.checkpoint"),
    "--checkpoint-seconds": value("S", "time between checkpoints (default: 60)", float),
}
FLAGS = READING | {"output": {"--output -o": written("FIT", "the file to write", required=True)} | QUIET}
FLAGS |= {"model": MODEL, "training": TRAINING | CHECKPOINTS}


def run(args: argparse.Namespace) -> None:
    from ..._fit.train import fit
    from ...corpus.storage.outputs import check_output
    from ...inference.training.checkpoints import remove_checkpoint
    from ...inference.training.distributed import join

    options = fitting_options(args) | given(args, CHECKPOINTS)
    checkpoint = Path(f"{args.output}.checkpoint")
    check_output(checkpoint, "checkpoint")
    processes = join()
    leads = processes.rank == 0
    with _opened_corpus(args, processes) as corpus:
        if leads:
            log_reading(corpus)
        try:
            fitted = fit(
                corpus, preset=args.preset, checkpoint=checkpoint, progress=leads and not args.quiet, **options
            )
        except KeyboardInterrupt:
            raise KeyboardInterrupt("Add --resume to continue." if checkpoint.exists() else "") from None
        if leads:
            fitted.save(args.output)
        processes.barrier()  # the checkpoints stay until the fit is safely saved
        remove_checkpoint(checkpoint, processes)
    if leads:
        print(repr(fitted), flush=True)
        logger.info("Saved. Next: differentia compare %s", shlex.quote(str(args.output)))


@contextmanager
def _opened_corpus(args: argparse.Namespace, processes: "Processes") -> Iterator["Corpus"]:
    """For minibatches or several processes, the first streams the source to a file, which all of them map."""
    from ..._sources import as_corpus, saved_file
    from ...corpus import prepare, read
    from ...corpus.storage.outputs import remove

    if saved_file(args.sources) or (processes.size == 1 and not args.batch_size):
        yield as_corpus(args.sources, on_disk=False, **reading_options(args))
        return
    path = Path(f"{args.output}.corpus.tmp")
    if processes.rank > 0:
        processes.barrier()
        if not path.exists():
            raise ValueError(
                f"process {processes.rank} cannot see {path}. Put --output on a file system that all machines share, "
                "or run `differentia prepare` and copy its file to each"
            )
        yield read(path)
        return
    corpus = prepare(args.sources, path, **reading_options(args))
    try:
        processes.barrier()
        yield corpus
    finally:
        remove(path)
