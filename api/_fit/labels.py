"""Names for the axes of a fit's arrays, shared by its tables and its ArviZ export."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..corpus import Corpus
from ..results.posterior import DETERMINISTIC
from .record import Fitted

_PLATE_AXES = {"groups": "group", "topics": "topic", "documents": "document"}


def document_ids(corpus: Corpus) -> list[str]:
    return [corpus.documents.description(row)[0] for row in range(len(corpus.documents))]


def document_index(corpus: Corpus) -> Any:
    import pandas as pd

    return pd.Index(document_ids(corpus), name="document")


def site_axes(fit: Fitted, name: str, shape: tuple[int, ...]) -> dict[str, Sequence[Any]]:
    """Return each axis's name and labels. The site's plates name the first axes; an unknown axis gets numbers."""
    sizes = {"group": len(fit.groups), "topic": len(fit.topic_words), "document": fit.corpus.counts.shape[0]}
    site = fit.posterior.sites.get(name)
    plates = site.plates if site else ("groups",)  # group_words can be drawn, though it is no site
    if site and site.family == DETERMINISTIC and not plates and not site.axes and shape == fit.group_words.shape:
        plates = ("groups",)  # such a value is often named after its plate has closed
    axes: dict[str, Sequence[Any]] = {}
    for number, size in enumerate(shape):
        if site and site.axes[number:] and site.axes[number]:
            axis = str(site.axes[number])
        elif number < len(plates):
            usual = _PLATE_AXES.get(plates[number], "")
            axis = usual if sizes.get(usual) == size else f"{plates[number]}_index"
            axis = "word" if not usual and size == len(fit.vocabulary) and shape.count(size) == 1 else axis
        elif site and site.local and size == sizes["topic"]:
            axis = "topic"
        elif size == len(fit.vocabulary) and size not in shape[number + 1 :]:
            axis = "word"
        else:
            axis = "topic" if size == sizes["topic"] and shape.count(size) == 1 else ""
        axis = axis if axis and axis not in axes else f"{name}_dim_{number}"
        axes[axis] = _labels(fit, axis, size)
    return axes


def _labels(fit: Fitted, axis: str, size: int) -> Sequence[Any]:
    if axis == "document":
        return document_ids(fit.corpus)
    if axis != "group" and (levels := (fit.posterior.levels or {}).get(axis)) and len(levels) == size:
        return [*levels[:-1], "(missing)"]
    return {"group": fit.groups, "word": fit.vocabulary}.get(axis, range(size))


def mixture_columns(mixtures: np.ndarray) -> dict[str, np.ndarray]:
    return {f"topic_{topic}": column for topic, column in enumerate(mixtures.T)}
