"""Matplotlib plots: `charts` of fits and results, `trends`, figures for `units`, and their shared `style`."""
