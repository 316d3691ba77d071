"""Draws from a fitted guide, and from the posterior predictive."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse
from torch import Tensor

from ...corpus.corpus import Corpus
from ...models import Data, Story
from ...results.posterior import Posterior
from ..analysis.handlers import Deterministic, Parameters
from .extract import to_numpy
from .laplace import LaplaceApproximation
from .predict import Predictor, predicting
from .simulate import generate

APPROXIMATIONS = ("guide", "laplace")


def draw(
    story: Story,
    posterior: Posterior,
    corpus: Corpus,
    sites: Sequence[str] | None = None,
    draws: int = 100,
    seed: int = 0,
    approximation: str = "guide",
    scored: bool = False,
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Draws of `sites`, which may include group_words; and if `scored`, each observed site's log-likelihoods."""
    names = list(posterior.sites if sites is None else sites)
    if unknown := [name for name in names if name not in posterior.sites and name != "group_words"]:
        raise ValueError(f"there is no site '{unknown[0]}'; choose from {', '.join(posterior.sites)}")
    if draws < 1:
        raise ValueError(f"draws must be at least 1, not {draws}")
    if approximation not in APPROXIMATIONS:
        raise ValueError(f"there is no approximation {approximation!r}; choose from {', '.join(APPROXIMATIONS)}")
    found: dict[str, list[np.ndarray]] = {name: [] for name in names}
    scores: dict[str, list[np.ndarray]] = {}
    with predicting(story, posterior, corpus, seed, new_documents=False) as predictor:
        program, given = predictor.program, iter([dict[str, Tensor]()] * draws)
        local = scored or any(posterior.sites[name].local for name in names if name in posterior.sites)
        if approximation == "laplace":
            data = predictor.batcher.batch()
            laplace = LaplaceApproximation(predictor.fit(data))
            given, parameters = laplace.draws(draws), laplace.parameters
        else:
            data, parameters = _whole(predictor, posterior) if local or program.plan.joint_site else _few(predictor)
        for values in given:
            with Deterministic() as computed:
                trace = program.trace(data, partial(_given, values), parameters)
            drawn = computed.sites | trace.guide
            for name in found:
                value = drawn[name].value if name in drawn else trace.learned.group_words
                if not isinstance(value, Tensor):
                    raise ValueError(f"{name} of '{story.name}' is an average of its topics; draw topic_words instead")
                found[name].append(to_numpy(value))
            for name in [program.plan.words, *program.plan.responses] if scored else ():
                scores.setdefault(name, []).append(to_numpy(trace.model[name].log_prob().reshape(-1, data.size).sum(0)))
    return {name: np.stack(x) for name, x in found.items()}, {name: np.stack(x) for name, x in scores.items()}


def _given(values: dict[str, Tensor], name: str, fn: object) -> Tensor | None:
    return values.get(name)


def replicate(story: Story, posterior: Posterior, corpus: Corpus, seed: int = 0) -> sparse.csr_array:
    """The corpus again, with documents of the same lengths, from one draw of the guide."""
    with predicting(story, posterior, corpus, seed, new_documents=False) as predictor:
        data, parameters = _whole(predictor, posterior)
        trace = predictor.program.trace(data, lambda name, fn: None, parameters)
        return generate(trace.words, trace.model, data, seed)


def _whole(predictor: Predictor, posterior: Posterior) -> tuple[Data, Parameters]:
    """The training corpus, with its documents' parameters: saved ones, or else fitted now."""
    data, program = predictor.batcher.batch(), predictor.program
    saved = program.plan.local_parameters <= posterior.parameters.keys()
    return data, program.parameters if saved else predictor.fit(data).posterior()


def _few(predictor: Predictor) -> tuple[Data, Parameters]:
    """One document, for draws that concern none."""
    predictor.program.parameters.forget(predictor.program.plan.local_parameters)
    return predictor.batcher.batch(slice(1)), predictor.program.parameters
