"""Is a difference real? Documents are the evidence.

`rates` gives each word's interval, `q_values` its false discovery rate, and `permutation_test` tests the groups as
wholes.
"""
