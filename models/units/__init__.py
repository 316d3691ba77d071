"""How one document retells another: the `story`, and the `data` that it is called with."""

from .story import LINKS, RELATIONS, guide, model

__all__ = ["LINKS", "RELATIONS", "guide", "model"]
