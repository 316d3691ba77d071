"""Linking the sentences of related documents. This is not SVI.

`links` leads: `candidates` chooses the sentences to compare, `terms` reads the story as tables and refuses what it
cannot, and `belief_propagation` gives the posterior. `gibbs` is the sampler of Hennig et al.
"""
