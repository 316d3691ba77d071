"""From a stream of documents to a corpus.

`analyse` splits them on `workers` and drops `duplicates`; `vocabulary` stems and prunes; `assemble` counts.
"""
