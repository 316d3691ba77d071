"""From a stream of documents to a corpus.

`analyse` splits them on `workers` and keeps them as `parts`; `cleaning` takes out `boilerplate` and `labels`; `copies`
drops repeats of a work, found by `similarity`; `vocabulary` stems and prunes; `assemble` counts.
"""
