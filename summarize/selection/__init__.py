"""Which sentences to quote. Each method takes a `Task` and returns `Pick`s.

`coverage` values terms, then searches for the sentences that cover most and are `standalone`; `published` has the
paper's two scorers, and `baselines` the methods that it compares with. `shared` quotes what all groups say.
"""
