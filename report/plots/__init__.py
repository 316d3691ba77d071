"""Matplotlib plots: `charts` of fits and results, figures for evaluating `units`, and their shared `style`."""

from .charts import (
    convergence,
    frequency_deviation,
    predictive_check,
    shared_share_by_group,
    shrinkage,
    topics_by_group,
    units_across_documents,
    word_differences,
)

__all__ = [
    "convergence",
    "frequency_deviation",
    "predictive_check",
    "shared_share_by_group",
    "shrinkage",
    "topics_by_group",
    "units_across_documents",
    "word_differences",
]
