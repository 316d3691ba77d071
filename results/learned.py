"""All that a comparison may see of the fitted stories: plain arrays, and never a model."""

from dataclasses import dataclass

from .aspects import SentenceAspects
from .concepts import ConceptKinds
from .distributions import Distributions, DocumentTopics


@dataclass(frozen=True)
class Learned:
    """A part is None where its story was not fitted, as for a baseline or with `aspects=False`."""

    distributions: Distributions | None = None
    topics: DocumentTopics | None = None
    aspects: SentenceAspects | None = None
    kinds: ConceptKinds | None = None
