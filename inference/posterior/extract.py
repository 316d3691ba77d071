"""From a finished fit to plain arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from pyro.distributions import Delta
from torch import Tensor

from ...models import BY_USE, Learned, SparseDirichlet
from ...models.core.data import DOCUMENTS
from ...results.distributions import Distributions
from ...results.posterior import DETERMINISTIC, Posterior, SitePosterior
from ..analysis.handlers import Deterministic, Site
from ..data import Batcher, pieces
from ..likelihoods.classes import ClassEStep
from ..options import FitOptions
from ..program import posterior_mean
from ..svi.engine import Engine
from ..svi.steps import fit_documents
from ..sweep.sums import sum_by_index
from .axes import find_axes
from .rates import SAMPLE, group_rates, stratified_sample

DOCUMENT_SWEEPS = 30  # to fit documents with the corpus's sites held still
_DEAD_SHARE = 0.02  # of an even share of the corpus's words
_TWIN_DISTANCE = 0.1  # in total variation


@dataclass(frozen=True)
class TopicUse:
    shared_share: Tensor  # documents
    document_topics: Tensor  # documents x topics
    group_counts: Tensor  # groups x topics: expected words


def extract_posterior(
    engine: Engine,
    batcher: Batcher,
    options: FitOptions,
    objective: str,
    history: list[float],
    converged: bool,
    rates: bool = True,
) -> Posterior:
    """Return the fitted guide, the distributions that the model computes at its means, and perhaps groups' `rates`."""
    plan = engine.plan
    whole = not options.batch_size and engine.runtime.processes.size == 1
    engine, shared_share, group_counts, classes = corpus_topic_use(engine, batcher, options.batch_size)
    parameters = engine.posterior()
    with Deterministic() as computed:
        trace = engine.program.trace(engine.data, posterior_mean, parameters)
    latent = [trace.guide[name] for name in trace.model if name in trace.guide]
    sites = {s.name: site_posterior(s, plan.update(s.name, options.method), whole or not s.local) for s in latent}
    if name := plan.latent_class:
        sites[name] = SitePosterior("Categorical", "enumerated", True, {"probs": classes}, classes, (DOCUMENTS,))
    for name, site in computed.sites.items():
        sites.setdefault(name, computed_site(site, None if whole else engine.data.size))
    for name, site in trace.guide.items():
        if name in sites and isinstance(site.base, Delta) and name not in plan.point_estimates:
            sites[name] = replace(sites[name], family="Transformed", parameters={})  # an autoguide's, of a Normal
    axes = find_axes(engine.program, batcher, computed.sites | {site.name: trace.model[site.name] for site in latent})
    distributions, dead = (
        distributions_of(trace.learned, shared_share, group_counts),
        dead_topics(group_counts, batcher.tokens),
    )
    posterior = Posterior(
        distributions=distributions,
        sites={name: replace(site, axes=axes.get(name, ())) for name, site in sites.items()},
        parameters={
            name: to_numpy(value)
            for name, value in parameters.values().items()
            if whole or name not in plan.local_parameters
        },
        document_topics=to_float64(topic_use(engine).document_topics) if whole else None,
        arguments=engine.program.arguments,
        inference=options.method,
        objective=objective,
        history=history,
        converged=converged,
        levels=dict(batcher.levels) if batcher.natural_order else None,
        dead_topics=dead,
        twin_topics=twin_topics(distributions.topic_words, group_counts.sum(0), dead),
    )
    if not rates:
        return posterior
    if not whole:
        engine = engine.on(batcher.batch(stratified_sample(batcher.training.group_ids, SAMPLE)))
        fit_documents(engine, DOCUMENT_SWEEPS // 2)
    found = {name: to_numpy(value) for name, value in group_rates(engine, batcher).items()}
    return replace(posterior, distributions=replace(distributions, **found))


def topic_use(engine: Engine) -> TopicUse:
    """Return how the current batch's documents use the topics."""
    data, (weights, counts) = engine.data, engine.e_step.topic_use()
    shared = weights.sum(1)
    by_group = sum_by_index(counts, data.groups, data.num_groups)
    return TopicUse(shared.clamp_max(1), weights / shared[:, None].clamp_min(1e-30), by_group)


def corpus_topic_use(
    engine: Engine, batcher: Batcher, batch_size: int | None
) -> tuple[Engine, np.ndarray, np.ndarray, np.ndarray]:
    """Return the last engine, every document's λ, the groups' topic counts, and any latent class's responsibilities.

    After minibatches, this takes one more pass.
    """
    processes = engine.runtime.processes
    own = processes.share(batcher.size)
    shared, by_group = engine.data.full(batcher.size, 0), engine.data.full((), 0)
    width = len(engine.e_step.responsibilities) if isinstance(engine.e_step, ClassEStep) else 0
    classes = engine.data.full((batcher.size, width), 0)
    for documents in pieces(range(batcher.size)[own], max(batch_size, 256)) if batch_size else [own]:
        if batch_size:
            engine = engine.on(batcher.batch(documents))
            fit_documents(engine, DOCUMENT_SWEEPS // 2)
        use = topic_use(engine)
        shared[documents], by_group = use.shared_share, by_group + use.group_counts
        if isinstance(engine.e_step, ClassEStep):
            classes[documents] = engine.e_step.responsibilities.T
    shared, by_group, classes = processes.sum([shared, by_group, classes])
    return engine, to_float64(shared), to_float64(by_group), to_numpy(classes)


def distributions_of(learned: Learned, shared_share: np.ndarray, group_counts: np.ndarray) -> Distributions:
    group_topics = _normalised(group_counts + 1e-12)
    given = {name: _normalised(to_float64(value)) for name, value in vars(learned).items() if isinstance(value, Tensor)}
    topic_words = given["topic_words"] if "topic_words" in given else np.zeros((0, len(given["background"])))
    overall = _normalised(group_counts.sum(0) + 1e-12)
    # einsum, unlike a matrix product, wakes no BLAS threads, which would spin through the next fit.
    return Distributions(
        group_words=np.einsum("gk,kv->gv", group_topics, topic_words)
        if learned.group_words is BY_USE
        else given["group_words"],
        background=np.einsum("k,kv->v", overall, topic_words) if learned.background is BY_USE else given["background"],
        topic_words=topic_words,
        shared_share=shared_share,
        group_topics=group_topics,
    )


def dead_topics(group_counts: np.ndarray, tokens: float) -> list[int]:
    """Topics from which next to no words come."""
    used = group_counts.sum(0)
    return np.flatnonzero(used * len(used) < _DEAD_SHARE * tokens).tolist()


def twin_topics(topic_words: np.ndarray, use: np.ndarray, dead: list[int]) -> list[int]:
    """Living topics that are all but a copy of one that is used more."""
    order = [topic for topic in np.argsort(-use, kind="stable").tolist() if topic not in dead]
    rows = torch.from_numpy(topic_words[order]).float()
    roots = rows.sqrt()
    # The squared Hellinger distance is never the greater, and one product gives it for all pairs.
    near = (1 - roots @ roots.T < _TWIN_DISTANCE).tril(-1)
    return sorted(
        order[row]
        for row in near.any(1).nonzero()[:, 0].tolist()
        if (rows[near[row]] - rows[row]).abs().sum(1).min() / 2 < _TWIN_DISTANCE
    )


def site_posterior(site: Site, update: str, keep: bool) -> SitePosterior:
    base = site.base
    family = "Dirichlet" if isinstance(base, SparseDirichlet) else type(base).__name__
    family = "Delta" if isinstance(base, Delta) else family
    plates = _plate_names(site)
    if not keep:
        return SitePosterior(family, update, site.local, {}, None, plates)
    if isinstance(base, Delta):
        names: Any = ["v"]
    else:
        names = ["concentration"] if isinstance(base, SparseDirichlet) else base.arg_constraints
    parameters = {name: to_numpy(getattr(base, name)) for name in names if isinstance(getattr(base, name), Tensor)}
    return SitePosterior(family, update, site.local, parameters, to_numpy(site.value), plates)


def computed_site(site: Site, batch_size: int | None) -> SitePosterior:
    """A `pyro.deterministic` value. `batch_size` is given if the current batch is not the whole corpus."""
    local = site.local or site.value.shape[:1] == (batch_size,)
    value = None if local and batch_size else to_numpy(site.value)
    return SitePosterior(DETERMINISTIC, "computed", local, {}, value, _plate_names(site))


def _plate_names(site: Site) -> tuple[str, ...]:
    return tuple(plate.name for plate in sorted(site.plates, key=lambda plate: plate.dim))


def to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().contiguous().numpy()


def to_float64(tensor: Tensor) -> np.ndarray:
    return to_numpy(tensor).astype(np.float64)


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(-1, keepdims=True)
