"""From a text to its sentences and words."""

from .analyzer import Analyzer
from .mending import clean, quote
from .sentences import split_sentences

__all__ = ["Analyzer", "clean", "quote", "split_sentences"]
