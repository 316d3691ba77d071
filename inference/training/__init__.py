"""Repeating steps until they gain nothing.

`loop` drives a fitter (`full_batch`, `minibatch`, or `pyro_svi`), writes `checkpoints`, keeps `distributed` processes
in step, and has `diagnose` name the site at fault when a step fails.
"""
