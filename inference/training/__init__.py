"""Repeating steps until the objective stops rising.

| module | holds |
| --- | --- |
| `loop` | the loop that drives a fitter, with progress, signals and `checkpoints` |
| `full_batch`, `minibatch`, `pyro_svi` | the fitters |
| `initialization` | where topics and aspects start |
| `schedule` | over-relaxation and the stopping rule |
| `distributed` | sums over the processes of torchrun |
| `diagnose` | the site at fault when a step fails, and warnings about a finished fit |
"""
