"""Fitting any story. The story's trace says what to do, and nothing here knows a story by name.

`fit.fit_story` leads through the folders in order: `analysis` reads the trace once and makes a plan; `training` repeats
steps until they gain nothing; a step is the updates of `svi` over one `sweep` of the counts; `posterior` turns the
result into arrays. `units` stands apart: it links sentences.
"""

from .fit import fit_story
from .options import FitError, FitOptions, Progress

__all__ = ["FitError", "FitOptions", "Progress", "fit_story"]
