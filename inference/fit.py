"""Fitting a story to a corpus, from its arguments to its posterior."""

import logging
from typing import Any

from ..corpus.corpus import Corpus
from ..models import Story
from ..results.posterior import Posterior
from .data import Batcher
from .options import FitOptions, settle_arguments
from .posterior.extract import extract_posterior
from .program import Program
from .runtime import isolated
from .training.checkpoints import Checkpoints, resumed_header
from .training.distributed import join
from .training.full_batch import FullBatch
from .training.loop import Fitter, train
from .training.minibatch import Minibatch
from .training.pyro_svi import StockAdam

_log = logging.getLogger("differentia")


def fit_story(
    story: Story,
    corpus: Corpus,
    arguments: dict[str, Any] | None = None,
    options: FitOptions | None = None,
    preset: str | None = None,
) -> Posterior:
    """Fit `story`, called with these keyword `arguments`, by stochastic variational inference.

    Conjugate sites get natural-gradient (or collapsed) updates, MAP sites Newton steps, and the rest
    reparameterised gradients. Under torchrun, every process calls this and gets the same result.
    """
    options = options or FitOptions()
    processes = join()
    resumed = resumed_header(options, processes)
    with isolated(options.seed, options.device, options.threads, processes) as runtime:
        batcher = Batcher(corpus, runtime.device, natural_order=resumed.get("format") != 1)
        if batcher.size < processes.size or not batcher.tokens:
            raise ValueError(f"the corpus has {batcher.size} documents and {batcher.tokens:.0f} words: too few to fit")
        if processes.size > 1:
            own = len(range(batcher.size)[processes.share(batcher.size)])
            _log.info(f"process {processes.rank + 1} of {processes.size} has {own:,} of {batcher.size:,} documents")
        program = Program(
            story, settle_arguments(story, arguments or {}, batcher.size, batcher.tokens, preset), batcher
        )
        kind = StockAdam if options.method == "adam" else Minibatch if options.batch_size else FullBatch
        fitter: Fitter = kind(program, batcher, options, runtime)
        checkpoints = (
            Checkpoints(options.checkpoint, program, batcher, options, runtime) if options.checkpoint else None
        )
        history, converged = train(fitter, options, checkpoints)
        posterior = extract_posterior(fitter.engine, batcher, options, fitter.objective, history, converged)
    if processes.rank == 0:
        _notify(posterior, options, chose_topics="topics" in (arguments or {}))
    return posterior


def _notify(posterior: Posterior, options: FitOptions, chose_topics: bool) -> None:
    if not posterior.converged and options.steps is None:
        _log.warning(f"the fit had not converged after {len(posterior.history)} steps; --steps allows more")
    dead, total = len(posterior.dead_topics), len(posterior.distributions.topic_words)
    if dead > (0 if chose_topics else total / 2):  # a few spare topics that nobody asked for do no harm
        _log.warning(f"{dead} of {total} topics are dead (next to no word comes from them); try fewer --topics")
