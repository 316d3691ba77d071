"""Draws from a fitted guide, and from the posterior predictive."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import partial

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

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Draws:
    """Arrays by site. All but `observed` have the draws first."""

    sites: Arrays
    log_likelihoods: Arrays  # of each observed site: draws x documents
    predicted: Arrays  # the observed sites, drawn anew
    observed: Arrays
    words: str  # the site that observes the counts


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
) -> Draws:
    """Draw `sites`, which may include group_words; if `scored`, log-likelihoods; if `predictive`, observations."""
    if unknown := [name for name in sites if name not in posterior.sites and name != "group_words"]:
        raise ValueError(f"there is no site '{unknown[0]}'; choose from {', '.join(posterior.sites)}")
    if draws < 1:
        raise ValueError(f"draws must be at least 1, not {draws}")
    if approximation not in APPROXIMATIONS:
        raise ValueError(f"there is no approximation {approximation!r}; choose from {', '.join(APPROXIMATIONS)}")
    found, scores, predicted = (defaultdict[str, list[np.ndarray]](list) for _ in range(3))
    with predicting(story, posterior, corpus, seed=seed) as predictor:
        program, plan, random = predictor.program, predictor.program.plan, np.random.default_rng(seed)
        given, observed = iter([dict[str, Tensor]()] * draws), Arrays()
        local = scored or predictive or any(posterior.sites[name].local for name in sites if name in posterior.sites)
        if approximation == "laplace":
            data = predictor.batcher.batch()
            laplace = LaplaceApproximation(predictor.fit(data))
            given, parameters = laplace.draws(draws), laplace.joint.parameters
        else:
            data, parameters = _whole(predictor, posterior) if local or plan.joint_site else _few(predictor)
        for values in given:
            enumerated, trace, drawn = _draw_once(program, data, values, parameters)
            for name in dict.fromkeys(sites):
                if not isinstance(value := drawn.get(name, trace.learned.group_words), Tensor):
                    raise ValueError(f"{name} of '{story.name}' is an average of its topics; draw topic_words instead")
                found[name].append(to_numpy(value))
            for name in [plan.words, *plan.responses] if scored else ():
                scores[name].append(to_numpy(_log_likelihoods(enumerated, name, data)))
            if predictive:
                predicted[plan.words].append(generate(trace.words, trace.model, data, random).astype("i4").toarray())
                for name in plan.responses:
                    predicted[name].append(to_numpy(trace.model[name].fn.sample()))
        if predictive:
            observed = {plan.words: corpus.counts.toarray()} | {
                n: to_numpy(trace.model[n].value) for n in plan.responses
            }
    return Draws(_stacked(found), _stacked(scores), _stacked(predicted), observed, plan.words)


def replicate(
    story: Story, posterior: Posterior, corpus: Corpus, count: int, seed: int
) -> Generator[sparse.csr_array, None, None]:
    """Yield corpora with documents of the same lengths, each from one draw of the guide."""
    with predicting(story, posterior, corpus, seed=seed) as predictor:
        (data, parameters), random = _whole(predictor, posterior), np.random.default_rng(seed)
        for _ in range(count):
            trace = _draw_once(predictor.program, data, {}, parameters)[1]
            yield generate(trace.words, trace.model, data, random)


def _draw_once(
    program: Program, data: Data, given: dict[str, Tensor], parameters: Parameters
) -> tuple[Trace, Trace, dict[str, Tensor]]:
    """Return the trace with any latent class enumerated, the trace with it drawn from its posterior, and all values."""
    with Deterministic() as computed:
        enumerated = trace = program.trace(data, partial(_given, given), parameters)
        values = {name: site.value for name, site in trace.guide.items()}
        if name := program.plan.latent_class:
            classes = torch.distributions.Categorical(logits=class_log_joint(trace).T).sample()
            values[name] = trace.by_class[name].value[classes, 0]
            trace = program.replay(data, values, parameters)
    return enumerated, trace, {name: site.value for name, site in computed.sites.items()} | values


def _log_likelihoods(trace: Trace, name: str, data: Data) -> Tensor:
    """Each document's at one observed site. A latent class is summed out, given the document's other sites."""
    is_words = name == trace.words.name
    if not trace.by_class or not (is_words or name in trace.by_class):
        return trace.model[name].log_prob().reshape(-1, data.size).sum(0)
    joint = class_log_joint(trace)
    rest = (
        torch.stack(torch.broadcast_tensors(*class_terms(trace))).sum(0)
        if is_words
        else joint - trace.by_class[name].log_prob()
    )
    return joint.logsumexp(0) - rest.logsumexp(0)


def _given(values: dict[str, Tensor], name: str, fn: object) -> Tensor | None:
    return values.get(name)


def _stacked(draws: dict[str, list[np.ndarray]]) -> Arrays:
    return {name: np.stack(values) for name, values in draws.items()}


def _whole(predictor: Predictor, posterior: Posterior) -> tuple[Data, Parameters]:
    """The training corpus, with its documents' parameters: saved ones, or else fitted now."""
    data, program = predictor.batcher.batch(), predictor.program
    saved = program.plan.local_parameters <= posterior.parameters.keys()
    return data, program.parameters if saved else predictor.fit(data).posterior()


def _few(predictor: Predictor) -> tuple[Data, Parameters]:
    """One document, for draws that concern none."""
    predictor.program.parameters.forget(predictor.program.plan.local_parameters)
    return predictor.batcher.batch(slice(1)), predictor.program.parameters
