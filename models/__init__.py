"""Generative stories, one file each, and the pieces that they are written with (`core`)."""

from .core.chain import AspectChain, aspect_chances
from .core.counts import Counts
from .core.data import Data, Facet
from .core.guides import normal, point, positive
from .core.mentions import Cues, Mentions
from .core.mixture import Own, Rows, Topics, WordMixture
from .core.priors import Jeffreys, SparseDirichlet
from .core.registry import STORY_NAMES, get_story, story_source
from .core.roles import RESEARCH, Aspects, Role, choose_roles
from .core.row_sets import RESEARCH_ROWS, TRIAL_ROWS, Kind, RowSet
from .core.story import BY_USE, Learned, Story, StoryError, adaptive

__all__ = [
    "BY_USE",
    "RESEARCH",
    "RESEARCH_ROWS",
    "STORY_NAMES",
    "TRIAL_ROWS",
    "AspectChain",
    "Aspects",
    "Counts",
    "Cues",
    "Data",
    "Facet",
    "Jeffreys",
    "Kind",
    "Learned",
    "Mentions",
    "Own",
    "Role",
    "RowSet",
    "Rows",
    "SparseDirichlet",
    "Story",
    "StoryError",
    "Topics",
    "WordMixture",
    "adaptive",
    "aspect_chances",
    "choose_roles",
    "get_story",
    "normal",
    "point",
    "positive",
    "story_source",
]
