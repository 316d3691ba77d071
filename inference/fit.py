"""Fitting a story to a corpus, from its arguments to its posterior."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from ..corpus.corpus import Corpus
from ..models import Story, StoryError
from ..models.core.registry import OTHER_STORIES
from ..results.posterior import Posterior
from .data import Batcher
from .options import FitOptions, settle_arguments
from .placement import place
from .posterior.extract import extract_posterior
from .program import Program
from .runtime import Runtime, isolated
from .svi.engine import Engine
from .training.checkpoints import Checkpoints, resumed_header
from .training.diagnose import scale_warnings, topic_warnings
from .training.distributed import Processes, join
from .training.full_batch import FullBatch
from .training.loop import Fitter, train
from .training.merge import merge_topics
from .training.minibatch import Minibatch
from .training.pyro_svi import StockAdam
from .training.saddle import leave_saddle
from .training.verify import wrongly_fitted

_log = logging.getLogger("differentia")


def fit_story(
    story: Story,
    corpus: Corpus,
    arguments: dict[str, Any] | None = None,
    options: FitOptions | None = None,
    preset: str | None = None,
    rates: bool = True,
) -> Posterior:
    """Fit `story`, called with these keyword `arguments`, by stochastic variational inference.

    Conjugate sites get natural-gradient (or collapsed) updates, MAP sites Newton steps, and the rest
    reparameterised gradients. Under torchrun, every process calls this and gets the same result.
    Without `rates`, the posterior of the groups' word rates is not computed.
    """
    if story.name in OTHER_STORIES:
        use = "--kinds" if story.name == "kinds" else "--find-groups"
        raise StoryError(f"the story '{story.name}' is no model of word counts; `compare` fits it, for {use}")
    options = options or FitOptions()
    processes = Processes() if options.single_process else join()
    options = place(story, corpus, arguments or {}, options, processes)
    best: tuple[float, Posterior, list[str]] | None = None
    for restart in range(options.restarts):
        found = _fit_once(story, corpus, arguments or {}, options.for_restart(restart), preset, processes, rates)
        best = found if best is None or found[0] > best[0] else best
        if options.restarts > 1 and processes.rank == 0:
            _log.info(f"start {restart + 1} of {options.restarts}: objective {found[0]:.4f}")
    assert best is not None
    for warning in best[2] if processes.rank == 0 else ():
        _log.warning(warning)
    return best[1]


def _fit_once(
    story: Story,
    corpus: Corpus,
    given: dict[str, Any],
    options: FitOptions,
    preset: str | None,
    processes: Processes,
    rates: bool,
) -> tuple[float, Posterior, list[str]]:
    """Return the final objective, the posterior, and what to warn of."""
    resumed = resumed_header(options, processes)
    with isolated(options.seed, options.device, options.threads, processes) as runtime:
        batcher = Batcher(corpus, runtime.device, natural_order=resumed.get("format") != 1)
        if batcher.size < processes.size or not batcher.tokens:
            raise ValueError(f"the corpus has {batcher.size} documents and {batcher.tokens:.0f} words: too few to fit")
        if processes.size > 1:
            own = len(range(batcher.size)[processes.share(batcher.size)])
            _log.info(f"process {processes.rank + 1} of {processes.size} has {own:,} of {batcher.size:,} documents")
        kept = {}
        if resumed.get("format") == 1:  # whose priors did not yet suit many topics
            kept = {name: resumed["identity"].get(f"argument {name}") for name in story.adapts - {"topics"}}
        if options.init and "topics" in story.adapts and len(options.init.topic_words):
            kept["topics"] = len(options.init.topic_words)
        kept = {name: value for name, value in kept.items() if value is not None}
        arguments = settle_arguments(story, kept | given, batcher.size, batcher.tokens, preset)
        program = Program(story, arguments, batcher, frozenset(resumed.get("demoted", ())))
        if processes.size > 1:
            program.check_batches("several processes")
        if (reason := program.plan.fallback) and options.method != "adam" and processes.rank == 0:
            _log.warning(f"the site '{program.plan.words}' {reason}, so it gets plain SVI, which is slow")
        path = options.checkpoint
        checkpoints = Checkpoints(path, program, batcher, options, runtime) if path else None
        fitter, history, converged, warnings = _train_and_verify(program, batcher, options, runtime, checkpoints)
        warnings += scale_warnings(fitter.engine, pooled=options.method != "adam")
        posterior = extract_posterior(fitter.engine, batcher, options, fitter.objective, history, converged, rates)
    if not converged and options.steps is None:
        warnings.append(f"the fit had not converged after {len(history)} steps; --steps allows more")
    if options.batch_size and program.plan.memberships and any(block.waits for block in program.plan.blocks):
        warnings.append("minibatches blur the learned priors of nested mixtures; fit all documents at once")
    warnings += topic_warnings(posterior, chosen="topics" in given)
    return float(np.mean(history[-fitter.window :])), posterior, warnings


def _train_and_verify(
    program: Program, batcher: Batcher, options: FitOptions, runtime: Runtime, checkpoints: Checkpoints | None
) -> tuple[Fitter, list[float], bool, list[str]]:
    """Train, and if a fast update proves wrong, start again with gradient steps in its place."""
    if options.method == "adam":
        stock = StockAdam(program, batcher, options, runtime)
        return stock, *train(stock, options, checkpoints), []
    fitter = (Minibatch if options.batch_size else FullBatch)(program, batcher, options, runtime)
    history, converged = train(fitter, options, checkpoints, _escape)
    is_final = converged or options.steps is None
    wrong = wrongly_fitted(fitter.engine, batcher, fitter.schedule.tolerance) if is_final else []
    if program.plan.demoted.issuperset(wrong):
        warnings = [
            f"the site '{name}' was fitted again by gradient steps, since its fast update failed the gradient check"
            for name in sorted(program.plan.demoted)
        ]
        if wrong:
            warnings.append("the fit still fails the gradient check, so do not trust it; try --inference adam")
        return fitter, history, converged and not wrong, warnings
    program = Program(program.story, program.arguments, batcher, program.plan.demoted.union(wrong))
    if checkpoints:
        checkpoints.program = program
    return _train_and_verify(program, batcher, replace(options, resume=False), runtime, checkpoints)


def _escape(engine: Engine) -> bool:
    """Try to leave a poor optimum or a saddle point. The closed forms' objectives are concave, and have no saddle."""
    is_concave = len(engine.closed_forms) == len(engine.plan.blocks)
    return merge_topics(engine) or (not is_concave and leave_saddle(engine))
