"""A fit's draws as an ArviZ `DataTree`."""

import logging
from collections.abc import Sequence
from typing import Any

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
    groups = draw(fit.story, fit.posterior, fit.corpus, sites, draws, seed, approximation, scored, bool(predictive))
    axes = {name: site_axes(fit, name, values.shape[1:]) for name, values in groups["posterior"].items()}
    coords = {axis: list(values) for labels in axes.values() for axis, values in labels.items()}
    coords |= {"document": document_ids(fit.corpus), "word": fit.vocabulary}
    tree = from_dict({})
    for group, arrays in groups.items():
        dims = {name: list(axes.get(name, ["document"])) for name in arrays}
        if group in ("observed_data", "posterior_predictive"):
            dims[next(iter(arrays))].append("word")
        if group != "observed_data":
            arrays = {name: values[None] for name, values in arrays.items()}  # one chain
        tree.update(from_dict({group: arrays}, sample_dims=["chain", "draw"], dims=dims, coords=coords))
    tree["posterior"].attrs.update(inference_library="differentia", inference_library_version=__version__)
    return tree
