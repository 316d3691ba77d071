"""Linking the sentences of related documents. This is not SVI.

`links` reads the story's trace and runs `belief_propagation` on it; `gibbs` is the sampler of Hennig et al.
"""

from .links import PairPosterior, fit_pair, link_documents

__all__ = ["PairPosterior", "fit_pair", "link_documents"]
