"""After the fit.

| module | does |
| --- | --- |
| `extract`, `axes` | turn a fit into plain arrays, with labelled dimensions |
| `rates` | give each word's rate in each group a posterior |
| `aspects` | give each sentence its aspect |
| `predict` | fit and score new documents |
| `draws`, `laplace`, `joint` | sample from the guide, or from a Laplace approximation of the log joint |
| `simulate` | generate corpora |
"""
