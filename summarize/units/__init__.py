"""From links between sentences to content units.

Before linking, `collection` holds the documents, whose words `text` reads with `numbers` and `lexicon`.
After it, `assemble` leads, along one of two paths:

- Independent reports: `clusters` joins linked sentences, and `alignment`, `disagreement` and `assertions` find where
  they conflict.
- Versions of one text: `redline` matches their sentences, and `revisions` finds every change that `rephrasing` does
  not know to be harmless.

`differences` words the result, and `clauses` finds headings and what only one document says. `pyramid` scores a
summary, and `closest_pair` chooses documents as Hennig et al. do.
"""
