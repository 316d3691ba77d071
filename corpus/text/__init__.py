"""From a text to its sentences and words.

`batch` leads the way: `mending`, then `sections` and `sentences`, then `tokens` for the `analyzer`; `citations` finds
what is not counted, and `prose` what may be quoted. Readers use `repairs` and `abstracts` before all that.
"""

import lazy_loader

# The processes that read papers import this package, and need no numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
