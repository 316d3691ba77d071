"""Is a difference real, and how large is it? Documents, or clusters of them, are the evidence.

`fields` turns metadata into a `design`, and `confounders` names the fields that were left out of it. Under a design,
`figures` gives each term's interval (`rates`) and false discovery rate (`q_values`, `few_units`); `permutation_test`
and `accuracy` judge the groups as wholes.
"""
