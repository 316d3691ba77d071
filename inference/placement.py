"""Sizing a fit before it starts, so that `devices` can choose where it runs and whether it takes minibatches."""

from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any

import torch

from ..corpus.corpus import Corpus
from ..models import AspectChain, Story, StoryError
from .analysis.probe import Probe
from .data import Batcher
from .devices import Demand, choose_batch_size, choose_device
from .likelihoods import LIKELIHOODS
from .options import FitOptions, settle_arguments
from .runtime import isolated
from .sweep.responsibilities import state_bytes
from .training.checkpoints import resumed_header
from .training.distributed import Processes


def place(story: Story, corpus: Corpus, given: dict[str, Any], options: FitOptions, processes: Processes) -> FitOptions:
    """The options with a definite device, and with a batch size if the whole corpus does not fit on that card."""
    demand = _demand(story, corpus, given, options, processes)
    device = choose_device(options.device, demand, options.method)
    if options.batch_size or options.method == "adam" or options.device == "cpu":
        return replace(options, device=device)
    resumed = resumed_header(options, processes) if device.startswith("cuda") else {}  # it keeps what it chose then
    size = resumed["identity"].get("batch_size") if resumed else choose_batch_size(device, demand)
    chosen = filter(None, processes.gather(size or 0))  # processes must agree
    return replace(options, device=device, batch_size=min(chosen, default=None))


def _demand(story: Story, corpus: Corpus, given: dict[str, Any], options: FitOptions, processes: Processes) -> Demand:
    topics, entries = (story.defaults | given).get("topics"), corpus.counts.nnz
    if not isinstance(topics, Integral) and options.device != "cpu" and torch.cuda.is_available():
        with suppress(StoryError):  # the fit itself will report it, unless the story runs on a card alone
            topics, entries = _traced_size(story, corpus, given)
    topics = max(1, int(topics)) if isinstance(topics, Integral) else 1
    (documents, words), groups = corpus.counts.shape, len(corpus.groups)
    demand = Demand(documents, entries, words, groups, topics, 0, processes.size, options.batch_size)
    is_adam = options.method == "adam"  # whose gradient is kept for every topic of every entry
    return replace(demand, state=16 * topics if is_adam else state_bytes(entries * demand.share, topics))


def _traced_size(story: Story, corpus: Corpus, given: dict[str, Any]) -> tuple[int, int]:
    """For a story without `topics`: how many sources a word may have, and how many counts or tokens a sweep reads."""
    with isolated(0) as runtime:
        batcher = Batcher(corpus, runtime.device)
        arguments = settle_arguments(story, given, max(batcher.size, 1), batcher.tokens, None)
        fn = Probe(story, arguments, batcher.batch(slice(0, 11)), LIKELIHOODS).words.fn
    if isinstance(fn, AspectChain):
        return len(fn.roles), len(corpus.sentences.tokens) or corpus.counts.nnz
    return sum(component.width for component in getattr(fn, "components", ())), corpus.counts.nnz
