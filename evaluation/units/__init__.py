"""Evaluating content units: labelled or planted `cases`, an `experiment` on them, its `metrics`, and `tables`."""
