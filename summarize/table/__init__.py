"""The comparison table, from each sentence's aspect.

`rows` names the rows and assembles them; `words` finds what marks a group in one row and no other. `subjects` counts
the documents that take up each of the fit's topics.
"""
