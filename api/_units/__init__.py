"""`find_units`: `sources` reads the documents, and `find` links their sentences and describes the units."""
