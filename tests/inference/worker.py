"""For test_processes.py: `python worker.py FOLDER` runs two processes until one is lost, and then two that resume.

They are forked after the imports, which take longer than their fits. Each leaves its log and exit code in the folder.
"""

import logging
import multiprocessing
import os
import socket
import sys
import traceback
from pathlib import Path

import numpy as np

import differentia
import differentia.inference.fit

folder = Path(sys.argv[1])


def work(phase, rank, port):
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port), WORLD_SIZE="2", RANK=str(rank))
    logging.basicConfig(level=logging.INFO, filename=folder / f"{phase}-{rank}.log")
    corpus, long_run = differentia.read(folder / "corpus"), {"checkpoint": folder / "run", "checkpoint_seconds": 0}

    def fit(name, **options):
        found = differentia.fit(corpus, device="cpu", steps=6, tolerance=0, **options)
        arrays = {"group_words": found.group_words, "shared_share": found.shared_share}
        np.savez(folder / f"{name}-{rank}", history=found.posterior.history, **arrays)

    def die(progress):
        if rank == 1 and progress.step == 4:
            os._exit(9)

    if phase == "resume":
        return fit("resumed", resume=True, **long_run)
    fit("collapsed")
    fit("mean-field", inference="mean-field")
    fit("minibatch", batch_size=15)
    fit("dualsum", model="dualsum")
    fit("sage", model="sage", topics=3)
    try:
        fit("broken", callback=die, **long_run)
    except differentia.inference.FitError:
        logging.error(traceback.format_exc())
        sys.exit(1)


for phase in "break", "resume":
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=work, args=(phase, rank, port), daemon=True) for rank in range(2)]
    for worker in workers:
        worker.start()
    for rank, worker in enumerate(workers):
        worker.join(250)
        (folder / f"{phase}-{rank}.code").write_text(str(worker.exitcode))
