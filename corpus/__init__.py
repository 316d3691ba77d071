"""From files to documents, sentences, a vocabulary and sparse counts.

`read` leads through the folders in order: `sources` finds files and groups, `formats` turns each file into documents,
`text` splits them into sentences and words, `assembly` builds the `Corpus`, and `storage` saves and maps it.
"""

import lazy_loader

# Worker processes import this package, and most of them need neither numpy nor scipy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
