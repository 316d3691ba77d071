"""The evidence matrix, a paper a row, and the table's rows of concepts, which count its entries."""
