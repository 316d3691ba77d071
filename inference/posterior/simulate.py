"""Whole corpora, generated from a story."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from pyro.distributions import DirichletMultinomial
from scipy import sparse
from torch import Tensor
from torch.distributions import MixtureSameFamily, Multinomial

from ...corpus.corpus import Corpus
from ...models import Data, Own, SparseDirichlet, Story, StoryError, WordMixture
from ...models.core.priors import dirichlet_rows
from ...models.core.story import arguments_of
from ...results.distributions import Distributions
from ..analysis.handlers import Parameters, Trace, base_of, run
from ..analysis.probe import Probe
from ..data import Batcher
from ..likelihoods import LIKELIHOODS
from ..likelihoods.plain import topic_shares
from ..runtime import isolated
from .extract import distributions_of, to_float64, to_numpy


@dataclass(frozen=True)
class Simulation:
    """A generated corpus and the truth behind it."""

    corpus: Corpus
    sites: dict[str, np.ndarray]
    distributions: Distributions


def simulate(
    story: Story,
    arguments: dict[str, Any],
    given: Mapping[str, Any],
    blank: Corpus,
    with_counts: Callable[[sparse.csr_array], Corpus],
    seed: int,
) -> Simulation:
    """Generate counts for documents with the lengths, groups and metadata of `blank`. Sites not `given` are drawn.

    `with_counts` makes the corpus of those documents that has other counts.
    """
    with isolated(seed) as runtime:
        data = Batcher(blank, runtime.device).batch()
        data = replace(data, frequencies=data.full(data.num_words, 1 / data.num_words))
        probe = Probe(story, arguments, data, LIKELIHOODS)
        latent = [name for name, site in probe.sites.items() if not site.observed]
        for name in given:
            if name not in latent or isinstance(probe.sites[name].base, SparseDirichlet):
                raise StoryError(f"the site '{name}' cannot be given; the latent sites are {', '.join(latent)}")

        def choose(name: str, fn: Any) -> Tensor | None:
            return _given(name, given[name], fn) if name in given else None

        sites, learned = run(story.model, data, arguments_of(story.model, arguments), Parameters(), choose)
        trace = Trace({}, sites, sites[probe.words.name], learned)
        corpus = with_counts(generate(trace, data, np.random.default_rng(seed), fresh_own=True))
        weights = to_float64(topic_shares(trace, Batcher(corpus, runtime.device).batch()))
        by_group = np.stack([weights[blank.group_ids == group].sum(0) for group in range(len(blank.groups))])
        truth = {n: to_numpy(sites[n].value) for n in latent if not isinstance(sites[n].base, SparseDirichlet)}
        return Simulation(corpus, truth, distributions_of(learned, weights.sum(1), by_group))


def _given(name: str, value: Any, fn: Any) -> Tensor:
    is_index = isinstance(fn, torch.distributions.Categorical)
    tensor = torch.as_tensor(np.array(value), dtype=torch.long if is_index else torch.get_default_dtype())
    try:
        tensor = tensor.expand(fn.shape())
    except RuntimeError:
        raise StoryError(f"the site '{name}' has shape {tuple(fn.shape())}, not {tuple(tensor.shape)}") from None
    if not fn.support.check(tensor).all():
        raise StoryError(f"the value given for the site '{name}' lies outside its support, {base_of(fn).support}")
    return tensor


def generate(trace: Trace, data: Data, random: np.random.Generator, fresh_own: bool = False) -> sparse.csr_array:
    """Draw the words, for documents as long as those of `data` unless the story models their lengths."""
    words = trace.words
    if not isinstance(words.fn, WordMixture):
        try:
            drawn = _sample_counts(words.fn, data, random)
        except NotImplementedError:
            drawn = None
        if drawn is None or drawn.shape != data.counts.shape:
            raise StoryError(f"the {type(words.fn).__name__} of the site '{words.name}' cannot generate counts")
        return sparse.csr_array(drawn.round().astype(np.int64))

    def own_rows(own: Own, documents: slice) -> np.ndarray:
        prior = next(site.base for site in trace.model.values() if site.value is own.table)
        return _own_rows(prior, None if fresh_own else to_float64(own.table), documents, random)

    return words.fn.generate(data, random, own_rows)


def _sample_counts(fn: Any, data: Data, random: np.random.Generator) -> np.ndarray:
    """Sample dense counts. A multinomial's `total_count` is often a dummy, so the documents' lengths replace it."""
    is_mixture = isinstance(fn, MixtureSameFamily)
    each = fn.component_distribution if is_mixture else fn
    if not isinstance(each, Multinomial | DirichletMultinomial):
        return to_numpy(fn.sample())
    rows = each.probs if isinstance(each, Multinomial) else each.concentration
    rows = to_float64(rows[torch.arange(data.size), fn.mixture_distribution.sample()] if is_mixture else rows)
    rows = rows if isinstance(each, Multinomial) else dirichlet_rows(rows, random)
    return random.multinomial(to_numpy(data.lengths).round().astype(np.int64), rows / rows.sum(1, keepdims=True))


def _own_rows(
    prior: SparseDirichlet, cells: np.ndarray | None, documents: slice, random: np.random.Generator
) -> np.ndarray:
    """Return documents' own distributions: drawn afresh, or with the absent words' cell divided as the prior would."""
    counts = prior.counts
    offsets = to_numpy(counts.offsets)[documents.start : documents.stop + 1]
    entries, lumps = slice(offsets[0], offsets[-1]), counts.num_entries + np.arange(documents.start, documents.stop)
    present = to_numpy(counts.documents[entries]) - documents.start, to_numpy(counts.words[entries])
    concentration = to_float64(prior.concentration)
    each = concentration[lumps] / (counts.num_words - np.diff(offsets)).clip(1)
    dense = np.repeat(each[:, None], counts.num_words, 1)
    dense[present] = concentration[entries] if cells is None else 1e-12
    rows = dirichlet_rows(dense, random)
    if cells is not None:
        rows *= cells[lumps, None]
        rows[present] = cells[entries]
    return rows
