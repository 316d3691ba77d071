"""What stories are written with.

| module | holds |
| --- | --- |
| `story`, `registry` | a model with its guide, and how one is found by its name or file |
| `data`, `counts`, `sentences`, `mentions` | what a story is called with |
| `mixture`, `chain`, `priors` | distributions that Pyro lacks |
| `roles`, `row_sets` | the rows of the comparison table, and their cues |
| `guides` | one-line posteriors |
| `lazy` | tensors that are built only if all their numbers are needed |
"""
