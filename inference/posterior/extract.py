"""From a finished fit to plain arrays."""

from dataclasses import replace

import numpy as np
import torch
from pyro.distributions import Delta
from torch import Tensor

from ...models import Learned, SparseDirichlet
from ...models.core.data import DOCUMENTS
from ...results.distributions import Distributions
from ...results.posterior import DETERMINISTIC, Posterior, SitePosterior
from ..analysis.handlers import Deterministic, Site
from ..analysis.plan import Plan
from ..data import Batcher, pieces
from ..likelihoods.classes import ClassEStep
from ..options import FitOptions
from ..svi.engine import Engine
from ..svi.steps import fit_documents
from ..sweep.sums import sum_by_index
from .axes import find_axes
from .joint import LogJoint
from .rates import SAMPLE, group_rates, stratified_sample

DOCUMENT_SWEEPS = 30  # to fit documents with the corpus's sites held still
_DEAD_SHARE = 0.02  # of an even share of the corpus's words
_TWIN_DISTANCE = 0.1  # in total variation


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
    shared_share, group_counts, classes = corpus_topic_use(engine, batcher, options.batch_size)
    with Deterministic() as computed:
        joint = LogJoint(engine)
    trace = joint.at_means
    latent = {name: site for name, site in trace.model.items() if name in trace.guide}
    sites = {name: _site_posterior(trace.guide[name], plan, options.method, whole) for name in latent}
    if name := plan.latent_class:
        sites[name] = SitePosterior("Categorical", "enumerated", True, {"probs": classes}, classes, (DOCUMENTS,))
    for name, site in computed.sites.items():
        local = site.local or (not whole and site.value.shape[:1] == (engine.data.size,))
        value = to_numpy(site.value) if whole or not local else None
        sites.setdefault(name, SitePosterior(DETERMINISTIC, "computed", local, {}, value, _plate_names(site)))
    axes = find_axes(engine.program, batcher, computed.sites | latent)
    distributions = distributions_of(trace.learned, shared_share, group_counts)
    dead, parameters = dead_topics(group_counts, batcher.tokens), joint.parameters.values()
    if rates and not whole:
        engine.move_to(batcher.batch(stratified_sample(batcher.training.group_ids, SAMPLE)))
        fit_documents(engine, DOCUMENT_SWEEPS // 2)
        joint = LogJoint(engine)
    found = {name: to_numpy(value) for name, value in group_rates(joint, batcher).items()} if rates else {}
    return Posterior(
        distributions=replace(distributions, **found),
        sites={name: replace(site, axes=axes.get(name, ())) for name, site in sites.items()},
        parameters={name: to_numpy(x) for name, x in parameters.items() if whole or name not in plan.local_parameters},
        document_topics=to_float64(topic_use(engine)[1]) if whole else None,
        arguments=engine.program.arguments,
        inference=options.method,
        objective=objective,
        history=history,
        converged=converged,
        levels=dict(batcher.levels) if batcher.natural_order else None,
        dead_topics=dead,
        twin_topics=twin_topics(distributions.topic_words, group_counts.sum(0), dead),
    )


def topic_use(engine: Engine) -> tuple[Tensor, Tensor, Tensor]:
    """Return each document's probability of a topic's word (λ), its mixture (γ), and its expected tokens by topic."""
    weights, counts = engine.e_step.topic_use()
    shared = weights.sum(1)
    return shared.clamp_max(1), weights / shared[:, None].clamp_min(1e-30), counts


def corpus_topic_use(
    engine: Engine, batcher: Batcher, batch_size: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return every document's λ, the groups' topic counts, and any latent class's responsibilities.

    After minibatches, this takes one more pass.
    """
    processes = engine.runtime.processes
    own = processes.share(batcher.size)
    shared, by_group = engine.data.full(batcher.size, 0), engine.data.full((), 0)
    width = len(engine.e_step.responsibilities) if isinstance(engine.e_step, ClassEStep) else 0
    classes = engine.data.full((batcher.size, width), 0)
    for documents in pieces(range(batcher.size)[own], max(batch_size, 256)) if batch_size else [own]:
        if batch_size:
            engine.move_to(batcher.batch(documents))
            fit_documents(engine, DOCUMENT_SWEEPS // 2)
        shared[documents], _, counts = topic_use(engine)
        by_group = by_group + sum_by_index(counts, engine.data.groups, engine.data.num_groups)
        if isinstance(engine.e_step, ClassEStep):
            classes[documents] = engine.e_step.responsibilities.T
    shared, by_group, classes = processes.sum([shared, by_group, classes])
    return to_float64(shared), to_float64(by_group), to_numpy(classes)


def distributions_of(learned: Learned, shared_share: np.ndarray, group_counts: np.ndarray) -> Distributions:
    """Return a model's outputs as arrays. `BY_USE` becomes the topics' mean, weighted by groups x topics counts."""
    found = {name: _normalised(to_float64(value)) for name, value in vars(learned).items() if isinstance(value, Tensor)}
    topic_words = found["topic_words"] if "topic_words" in found else np.zeros((0, len(found["background"])))
    for name, counts in ("group_words", group_counts), ("background", group_counts.sum(0)):
        if name not in found:  # einsum, unlike a matrix product, wakes no BLAS threads to spin through the next fit
            found[name] = np.einsum("...k,kv->...v", _normalised(counts + 1e-12), topic_words)
    group_topics = _normalised(group_counts + 1e-12)
    return Distributions(found["group_words"], found["background"], topic_words, shared_share, group_topics)


def dead_topics(group_counts: np.ndarray, tokens: float) -> list[int]:
    """Return the topics from which next to no words come."""
    used = group_counts.sum(0)
    return np.flatnonzero(used * len(used) < _DEAD_SHARE * tokens).tolist()


def twin_topics(topic_words: np.ndarray, use: np.ndarray, dead: list[int]) -> list[int]:
    """Return the living topics that are nearly a copy of one that is used more."""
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


def _site_posterior(site: Site, plan: Plan, inference: str, has_all_documents: bool) -> SitePosterior:
    base = site.base
    family, names = type(base).__name__, base.arg_constraints
    if isinstance(base, SparseDirichlet):
        family, names = "Dirichlet", ["concentration"]
    elif isinstance(base, Delta):  # an autoguide's may be a function of a Normal
        family, names = ("Delta", ["v"]) if site.name in plan.point_estimates else ("Transformed", [])
    is_kept = has_all_documents or not site.local
    parameters = {n: to_numpy(getattr(base, n)) for n in names if is_kept and isinstance(getattr(base, n), Tensor)}
    mean = to_numpy(site.value) if is_kept else None
    return SitePosterior(family, plan.update(site.name, inference), site.local, parameters, mean, _plate_names(site))


def _plate_names(site: Site) -> tuple[str, ...]:
    return tuple(plate.name for plate in sorted(site.plates, key=lambda plate: plate.dim))


def to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().contiguous().numpy()


def to_float64(tensor: Tensor) -> np.ndarray:
    return to_numpy(tensor).astype(np.float64)


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(-1, keepdims=True)
