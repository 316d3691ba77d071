"""After the fit.

`extract` makes plain arrays of it, with labelled `axes`; `predict` scores new documents; `draws` samples from the guide
or a `laplace` approximation; `simulate` generates corpora.
"""
