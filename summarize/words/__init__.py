"""Which terms mark a group.

`phrases` finds phrases, `terms` joins them and the concepts' variants, and `index` counts them. `scoring` compares the
groups' rates, and `lists` chooses what to show.
"""
