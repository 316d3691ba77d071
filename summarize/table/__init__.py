"""The comparison table's rows of sentences (`rows`), and the fit's topics by group (`subjects`)."""
