"""A corpus as flat arrays.

Its `contents` and `documents` grow in a `spool` or come from a user's `counts`; `serialize` and `arrayfile` save them,
and `outputs` sees that any file is written whole.
"""
