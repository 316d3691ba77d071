"""Draws from a fitted guide, and from the posterior predictive."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from functools import reduce

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...corpus.corpus import Corpus
from ...models import Data, Story
from ...results.posterior import Posterior
from ..analysis.handlers import Deterministic, Parameters, Trace
from ..likelihoods.classes import class_log_joint, class_terms
from ..program import Program
from .extract import to_numpy
from .laplace import LaplaceApproximation
from .predict import Predictor, predicting
from .simulate import generate

APPROXIMATIONS = ("guide", "laplace")


def draw(
    story: Story,
    posterior: Posterior,
    corpus: Corpus,
    sites: Sequence[str],
    draws: int = 100,
    seed: int = 0,
    approximation: str = "guide",
    scored: bool = False,
    predictive: bool = False,
) -> dict[str, dict[str, np.ndarray]]:
    """Draw `sites`, which may include group_words.

    Returns:
        Arrays by site, under ArviZ's names for them: "posterior"; if `scored`, each document's "log_likelihood"; and if
        `predictive`, "posterior_predictive" and "observed_data". The words come first among the observed sites, and the
        draws first among the dimensions.
    """
    if unknown := [name for name in sites if name not in posterior.sites and name != "group_words"]:
        raise ValueError(f"there is no site '{unknown[0]}'; choose from {', '.join(posterior.sites)}")
    if draws < 1:
        raise ValueError(f"draws must be at least 1, not {draws}")
    if approximation not in APPROXIMATIONS:
        raise ValueError(f"there is no approximation {approximation!r}; choose from {', '.join(APPROXIMATIONS)}")
    found: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    with predicting(story, posterior, corpus, seed=seed) as predictor:
        program, plan, random = predictor.program, predictor.program.plan, np.random.default_rng(seed)
        is_local = any(site.local for name, site in posterior.sites.items() if name in sites)
        givens: Iterable[dict[str, Tensor]] = [{}] * draws
        if approximation == "laplace":
            data = predictor.batcher.batch()
            laplace = LaplaceApproximation(predictor.fit(data))
            givens, parameters = laplace.draws(draws), laplace.joint.parameters
        elif scored or predictive or is_local or plan.joint_site:
            data, parameters = _whole(predictor, posterior)
        else:  # one document is enough to run the story on
            data, parameters = predictor.batcher.batch(slice(1)), program.parameters
            parameters.forget(plan.local_parameters)
        for given in givens:
            enumerated, trace, drawn = _draw_once(program, data, given, parameters)
            for name in dict.fromkeys(sites):
                if not isinstance(value := drawn.get(name, trace.learned.group_words), Tensor):
                    raise ValueError(f"{name} of '{story.name}' is an average of its topics; draw topic_words instead")
                found["posterior"][name].append(to_numpy(value))
            for name in [plan.words, *plan.responses] if scored else ():
                found["log_likelihood"][name].append(to_numpy(_log_likelihoods(enumerated, name, data)))
            if predictive:
                found["posterior_predictive"][plan.words].append(generate(trace, data, random).astype("i4").toarray())
                for name in plan.responses:
                    found["posterior_predictive"][name].append(to_numpy(trace.model[name].fn.sample()))
    groups = {group: {name: np.stack(each) for name, each in arrays.items()} for group, arrays in found.items()}
    if predictive:
        responses = {name: to_numpy(trace.model[name].value) for name in plan.responses}
        groups["observed_data"] = {plan.words: corpus.counts.toarray()} | responses
    return {"posterior": {}} | groups


def replicate(story: Story, posterior: Posterior, corpus: Corpus, count: int, seed: int) -> Generator[sparse.csr_array]:
    """Yield corpora with documents of the same lengths, each from one draw of the guide."""
    with predicting(story, posterior, corpus, seed=seed) as predictor:
        (data, parameters), random = _whole(predictor, posterior), np.random.default_rng(seed)
        for _ in range(count):
            yield generate(_draw_once(predictor.program, data, {}, parameters)[1], data, random)


def _draw_once(
    program: Program, data: Data, given: dict[str, Tensor], parameters: Parameters
) -> tuple[Trace, Trace, dict[str, Tensor]]:
    """Return the trace with any latent class enumerated, the trace with it drawn from its posterior, and all values."""
    with Deterministic() as computed:
        enumerated = trace = program.trace(data, lambda name, _: given.get(name), parameters)
        values = {name: site.value for name, site in trace.guide.items()}
        if name := program.plan.latent_class:
            classes = torch.distributions.Categorical(logits=class_log_joint(trace).T).sample()
            values[name] = trace.by_class[name].value[classes, 0]
            trace = program.replay(data, values, parameters)
    return enumerated, trace, {name: site.value for name, site in computed.sites.items()} | values


def _log_likelihoods(trace: Trace, name: str, data: Data) -> Tensor:
    """Return each document's at one observed site. A latent class is summed out, given the document's other sites."""
    is_words = name == trace.words.name
    if not trace.by_class or not (is_words or name in trace.by_class):
        return trace.model[name].log_prob().reshape(-1, data.size).sum(0)
    joint = class_log_joint(trace)
    rest = reduce(torch.add, class_terms(trace)) if is_words else joint - trace.by_class[name].log_prob()
    return joint.logsumexp(0) - rest.logsumexp(0)


def _whole(predictor: Predictor, posterior: Posterior) -> tuple[Data, Parameters]:
    """Return the training corpus, with its documents' parameters: saved ones, or else fitted now."""
    data, program = predictor.batcher.batch(), predictor.program
    saved = program.plan.local_parameters <= posterior.parameters.keys()
    return data, program.parameters if saved else predictor.fit(data).posterior()
