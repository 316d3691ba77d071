"""Draws from a fitted guide, and from the posterior predictive."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from torch import Tensor

from ...corpus.corpus import Corpus
from ...models import Data, Story
from ...results.posterior import Posterior
from ..analysis.handlers import Deterministic, Parameters
from .extract import to_numpy
from .predict import Predictor, predicting
from .simulate import generate


def draw(
    story: Story,
    posterior: Posterior,
    corpus: Corpus,
    sites: Sequence[str] | None = None,
    draws: int = 100,
    seed: int = 0,
) -> dict[str, np.ndarray]:
    """Run the guide `draws` times. Besides its sites, `sites` may name group_words, as the model computes it."""
    names = list(posterior.sites if sites is None else sites)
    if unknown := [name for name in names if name not in posterior.sites and name != "group_words"]:
        raise ValueError(f"there is no site '{unknown[0]}'; choose from {', '.join(posterior.sites)}")
    if draws < 1:
        raise ValueError(f"draws must be at least 1, not {draws}")
    found: dict[str, list[np.ndarray]] = {name: [] for name in names}
    with predicting(story, posterior, corpus, seed) as predictor:
        program = predictor.program
        local = any(posterior.sites[name].local for name in names if name in posterior.sites)
        data, parameters = _whole(predictor, posterior) if local else _few(predictor)
        for _ in range(draws):
            with Deterministic() as computed:
                trace = program.trace(data, lambda name, fn: None, parameters)
            drawn = computed.sites | trace.guide
            for name in found:
                value = drawn[name].value if name in drawn else trace.learned.group_words
                if not isinstance(value, Tensor):
                    raise ValueError(f"{name} of '{story.name}' is an average of its topics; draw topic_words instead")
                found[name].append(to_numpy(value))
    return {name: np.stack(values) for name, values in found.items()}


def replicate(story: Story, posterior: Posterior, corpus: Corpus, seed: int = 0) -> sparse.csr_array:
    """The corpus again, with documents of the same lengths, from one draw of the guide."""
    with predicting(story, posterior, corpus, seed) as predictor:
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
