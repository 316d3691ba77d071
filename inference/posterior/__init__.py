"""After the fit: `extract` makes plain arrays of it, `predict` scores new documents, and `draws` samples from it."""
