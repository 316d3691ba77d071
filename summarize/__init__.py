"""Scoring and selection, from plain arrays: nothing here sees a model.

`comparison` asks `statistics` whether the groups differ, `words` which words mark each, and `selection` which sentences
to quote; `quotes` cites them. `units` does the like for the facts that documents share.
"""

from .comparison import DEFAULT_METHOD, METHODS, compare_groups, select
from .explanation import explain
from .selection.coverage import coverage
from .selection.published import dgp, dsw
from .selection.recipe import Recipe
from .task import Limit, Pick, Selector, Task, make_task
from .words.scoring import word_statistics

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Limit",
    "Pick",
    "Recipe",
    "Selector",
    "Task",
    "compare_groups",
    "coverage",
    "dgp",
    "dsw",
    "explain",
    "make_task",
    "select",
    "word_statistics",
]
