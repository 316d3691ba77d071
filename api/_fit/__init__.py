"""`fit` and its result: `train` makes a `Fit` (`model`), `storage` saves it, and the rest are its views."""
