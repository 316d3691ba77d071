"""After the fit: `extract` makes plain arrays of it, `predict` scores new documents, `draws` samples from it, and
`simulate` generates corpora.
"""
