"""What stories are written with.

A `story` is called with `data`, whose `counts` it observes as a `mixture`; `priors` and `guides` have what Pyro lacks;
`lazy` keeps large tensors unbuilt; `registry` finds a story by its name or file.
"""
