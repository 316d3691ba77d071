"""The things that a corpus names: noun phrases and names, each with all its written forms.

`index` leads the way. `stream` reads the sentences as written, `words` and `tagging` give parts of speech, `keys` makes
a concept's forms equal, `expansion` adds what `abbreviations` finds, and `phrases` cuts out the mentions. Then `pairs`
gathers them by document, with the `cues` that they match. The analyzer uses `spelling`, so this file imports nothing.
"""
