"""From a text to its sentences and words.

`batch` leads the way: `mending`, then `sections` and `sentences`, then `tokens` for the `analyzer`; `citations` finds
what is not counted, and `prose` what may be quoted. Readers use `repairs` and `abstracts` before all that.
"""

from .analyzer import Analyzer
from .mending import clean, quote
from .sentences import split_sentences

__all__ = ["Analyzer", "clean", "quote", "split_sentences"]
