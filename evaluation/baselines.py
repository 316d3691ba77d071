"""The baselines are methods of `compare`, and so live in `summarize`. This is their released name."""

from ..summarize.selection.baselines import BASELINES

__all__ = ["BASELINES"]
