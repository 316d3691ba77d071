"""From links between sentences to content units.

Before linking: `collection` holds the documents, whose words `text` reads with `numbers` and `lexicon`.
After it, `assemble` leads: `redline` matches versions of one text, `clusters` joins linked sentences, `alignment` and
`disagreement` find where they differ, `differences` words that, and `clauses` finds headings and own clauses.
`pyramid` scores a summary, and `closest_pair` chooses documents as Hennig et al. do.
"""
