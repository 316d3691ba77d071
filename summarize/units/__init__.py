"""From links between sentences to content units.

`text` analyses the sentences; once they are linked, `clusters` joins them, `assemble` describes each unit, and
`disagreement` says where its sentences differ. `pyramid` scores a summary by the units that it covers.
"""
