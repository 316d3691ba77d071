from .analyzer import Analyzer as Analyzer
from .mending import clean as clean
from .mending import quote as quote
from .sentences import split_sentences as split_sentences
