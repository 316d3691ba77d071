"""From a stream of documents to a corpus.

`analyse` splits them on `workers`, drops `duplicates` and keeps the rest as `parts`; `repeats` takes out `boilerplate`,
`labels` and `near_copies`; `vocabulary` stems and prunes; `assemble` counts.
"""
