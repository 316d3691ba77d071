"""A fit's draws as an ArviZ `DataTree`."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._version import __version__
from ..inference.posterior.draws import draw
from .labels import document_ids, site_axes
from .record import Fitted

MOST_PREDICTED = 50_000_000  # draws x documents x words, up to which counts are predicted unasked


def to_arviz(
    fit: Fitted, sites: Sequence[str], draws: int, seed: int, approximation: str, scored: bool, predictive: bool | None
) -> Any:
    try:
        from arviz_base import from_dict
    except ImportError as error:
        raise ImportError("to_arviz needs the arviz extra: pip install arviz-base") from error

    if predictive is None:
        size = draws * len(fit.corpus.group_ids) * len(fit.vocabulary)
        if not (predictive := size <= MOST_PREDICTED):
            logging.getLogger("differentia").warning(
                f"the posterior predictive is left out: it has {size:,} counts; use fewer draws, or predictive=True"
            )
    found = draw(fit.story, fit.posterior, fit.corpus, sites, draws, seed, approximation, scored, bool(predictive))
    axes = {name: site_axes(fit, name, values.shape[1:]) for name, values in found.sites.items()}
    dims = {name: list(labels) for name, labels in axes.items()}
    coords = {axis: list(values) for labels in axes.values() for axis, values in labels.items()}
    coords |= {"document": document_ids(fit.corpus), "word": fit.vocabulary}
    observed = {name: ["document", "word"][: 1 + (name == found.words)] for name in found.observed}

    def tree_of(groups: dict[str, dict[str, np.ndarray]], dims: dict[str, list[str]]) -> Any:
        return from_dict(groups, sample_dims=["chain", "draw"], dims=dims, coords=coords)

    tree = tree_of({"posterior": _one_chain(found.sites)}, dims)
    tree["posterior"].attrs.update(inference_library="differentia", inference_library_version=__version__)
    if scored:
        by_document = {name: ["document"] for name in found.log_likelihoods}
        tree.update(tree_of({"log_likelihood": _one_chain(found.log_likelihoods)}, by_document))
    if predictive:
        groups = {"observed_data": found.observed, "posterior_predictive": _one_chain(found.predicted)}
        tree.update(tree_of(groups, observed))
    return tree


def _one_chain(draws: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: values[np.newaxis] for name, values in draws.items()}
