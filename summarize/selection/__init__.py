"""Which sentences to quote. Each method takes a `Task` and returns `Pick`s.

`greedy` is the one selector behind `coverage`, `by_aspect`, the cells' quotes (`claims`) and the `shared` sentences.
`published` has the paper's two methods, and `baselines` those that it compares with.
"""
