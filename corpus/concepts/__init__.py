"""The things that a corpus names: noun phrases and names, each with all its written forms.

`parts` leads the way. `stream` reads the sentences as written, `words` and `tagging` give parts of speech, `keys` makes
a concept's forms equal, and `expansion` adds what `abbreviations` finds. The result is a `KeyedText`. For the table,
`index` has `phrases` cut out the mentions, and `pairs` gathers them by document, with the `cues` that they match. For
word lists and trends, `variants` lists each concept's forms. `naming` serves both.

The analyzer uses `spelling`, so this file imports nothing.
"""
