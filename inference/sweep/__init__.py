"""One pass over the non-zero counts, which gives each source's expected counts. A back end is one file."""
