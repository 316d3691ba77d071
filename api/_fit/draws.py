"""Draws from a fit's guide, as arrays or for ArviZ."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import __version__
from ..inference.posterior import draws as sampling
from .labels import site_axes

if TYPE_CHECKING:
    from .model import Fit


def draw(fit: "Fit", sites: str | Sequence[str], draws: int, seed: int) -> dict[str, np.ndarray]:
    names = [sites] if isinstance(sites, str) else list(sites)
    return sampling.draw(fit.story, fit.posterior, fit.corpus, names, draws, seed)


def to_arviz(fit: "Fit", sites: str | Sequence[str], draws: int, seed: int) -> Any:
    try:
        from arviz_base import from_dict
    except ImportError as error:
        raise ImportError("to_arviz needs the arviz extra: pip install arviz-base") from error

    drawn = draw(fit, sites, draws, seed)
    axes = {name: site_axes(fit, name, values.shape[1:]) for name, values in drawn.items()}
    tree = from_dict(
        {"posterior": {name: values[np.newaxis] for name, values in drawn.items()}},  # independent draws: one chain
        sample_dims=["chain", "draw"],
        dims={name: list(labels) for name, labels in axes.items()},
        coords={axis: list(values) for labels in axes.values() for axis, values in labels.items()},
    )
    tree["posterior"].attrs.update(inference_library="differentia", inference_library_version=__version__)
    return tree
