"""Link the sentences of related documents, by belief propagation and not by SVI.

`links` leads: `candidates` chooses the sentences to compare, `factors` tabulates the story's log density and refuses
a story that does not factorize, and `belief_propagation` gives the posterior. `gibbs` is the sampler of Hennig et al.
"""
