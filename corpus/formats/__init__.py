"""From a file to documents, or to the records of a table.

`registry` lists the formats and recognises them. Each reader takes an `InputFile`. Readers of papers share `papers`,
and readers of tables share `tables`. `isolated` runs readers in separate processes, within `limits`.
"""
