"""`fit` and its result: `train` makes a `Fit` (`model`) around a `record`, `storage` saves it, and the rest view it."""
