"""A corpus as flat arrays: its `documents`, a `spool` to grow them in, and `serialize` and `arrayfile` to save them."""
