"""The things that a corpus names: noun phrases and names, each with all its written forms.

`index` leads the way: `stream` reads the sentences as written, `tagging` gives parts of speech, `abbreviations` finds
long forms, and `phrases` cuts out the mentions. `cues` then matches patterns against their contexts. The analyzer uses
`spelling` too, so this file imports nothing.
"""
