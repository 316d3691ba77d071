"""Matplotlib plots: `charts` of fits and results, `trends`, figures for `units`, and their shared `style`."""

from .charts import (
    convergence,
    frequency_deviation,
    predictive_check,
    shared_share_by_group,
    shrinkage,
    topics_by_group,
    word_differences,
)
from .trends import trend_curves
from .units import units_across_documents

__all__ = [
    "convergence",
    "frequency_deviation",
    "predictive_check",
    "shared_share_by_group",
    "shrinkage",
    "topics_by_group",
    "trend_curves",
    "units_across_documents",
    "word_differences",
]
