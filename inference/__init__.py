"""Fitting any story. The story's trace says what to do, and nothing here knows a story by name.

`fit.fit_story` leads through the folders in order: `analysis` reads the trace once and plans a `program`; `training`
repeats steps until they gain nothing; a step is the E-step of one of the `likelihoods`, which is a `sweep` of the
counts, and then the updates of `svi`; `posterior` turns the result into arrays. `aspects` is a quick fit for the
comparison table. `units` stands apart: it links sentences.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
