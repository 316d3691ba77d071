"""Fitting a story to a corpus, from its arguments to its posterior."""

import logging
from typing import Any

from ..corpus.corpus import Corpus
from ..models import Story
from ..results.posterior import Posterior
from .analysis.handlers import Deterministic
from .analysis.program import Program, posterior_mean
from .arguments import settle_arguments
from .data import Source
from .options import FitOptions
from .posterior.extract import (
    computed_site,
    corpus_topic_use,
    dead_topics,
    distributions_of,
    site_posterior,
    to_float64,
    to_numpy,
    topic_use,
)
from .runtime import isolated
from .training.checkpoints import Checkpoints
from .training.distributed import join
from .training.fitters import Fitter, FullBatch, Minibatch
from .training.loop import train
from .training.pyro_svi import StockAdam

_log = logging.getLogger("differentia")


def fit_story(
    story: Story,
    corpus: Corpus,
    arguments: dict[str, Any] | None = None,
    options: FitOptions | None = None,
    preset: str | None = None,
) -> Posterior:
    """Fit `story` with these keyword `arguments`. Under torchrun, every process calls this and gets the same result."""
    options = options or FitOptions()
    processes = join()
    with isolated(options.seed, options.device, options.threads, processes) as runtime:
        source = Source(corpus, runtime.device)
        if source.size < processes.size or not source.tokens:
            raise ValueError(f"the corpus has {source.size} documents and {source.tokens:.0f} words: too few to fit")
        if processes.size > 1:
            own = len(range(source.size)[processes.share(source.size)])
            _log.info(f"process {processes.rank + 1} of {processes.size} has {own:,} of {source.size:,} documents")
        program = Program(story, settle_arguments(story, arguments or {}, source, preset), source)
        kind = StockAdam if options.method == "adam" else Minibatch if options.batch_size else FullBatch
        fitter: Fitter = kind(program, source, options, runtime)
        checkpoints = Checkpoints(options.checkpoint, program, source, options, runtime) if options.checkpoint else None
        history, converged = train(fitter, options, checkpoints)
        posterior = _posterior(fitter, source, options, history, converged)
    if processes.rank == 0:
        _notify(posterior, options, chose_topics="topics" in (arguments or {}))
    return posterior


def _posterior(fitter: Fitter, source: Source, options: FitOptions, history: list[float], converged: bool) -> Posterior:
    engine = fitter.engine
    structure = engine.structure
    whole = not options.batch_size and engine.runtime.processes.size == 1
    shared_share, group_counts = corpus_topic_use(engine, source, options.batch_size)
    with Deterministic() as computed:
        trace = engine.program.trace(engine.data, posterior_mean)
    latent = [trace.guide[name] for name in trace.model if name in trace.guide]
    sites = {s.name: site_posterior(s, structure.update(s.name, options.method), whole or not s.local) for s in latent}
    for name, site in computed.sites.items():
        sites.setdefault(name, computed_site(site, None if whole else engine.data.size))
    return Posterior(
        distributions=distributions_of(trace.learned, shared_share, group_counts),
        sites=sites,
        parameters={
            name: to_numpy(engine.parameters[name])
            for name in engine.parameters
            if whole or name not in structure.local_parameters
        },
        document_topics=to_float64(topic_use(engine).document_topics) if whole else None,
        arguments=engine.program.arguments,
        inference=options.method,
        objective=fitter.objective,
        history=history,
        converged=converged,
        dead_topics=dead_topics(group_counts, source.tokens),
    )


def _notify(posterior: Posterior, options: FitOptions, chose_topics: bool) -> None:
    if not posterior.converged and options.steps is None:
        _log.warning(f"the fit had not converged after {len(posterior.history)} steps; --steps allows more")
    dead, total = len(posterior.dead_topics), len(posterior.distributions.topic_words)
    if dead > (0 if chose_topics else total / 2):  # a few spare topics that nobody asked for do no harm
        _log.warning(f"{dead} of {total} topics are dead (next to no word comes from them); try fewer --topics")
