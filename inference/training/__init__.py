"""Repeating steps until they gain nothing.

`loop` drives a fitter (the whole corpus, minibatches, or Pyro's own SVI), writes `checkpoints`, and keeps `distributed`
processes in step.
"""
