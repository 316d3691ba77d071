"""From links between sentences to content units.

`text` and `numbers` analyse the sentences; once they are linked, `clusters` joins them, `assemble` describes each
unit, and
`disagreement` says where its sentences differ. `pyramid` scores a summary by the units that it covers.
"""

from .assemble import (
    TOPIC_THRESHOLD,
    Collection,
    facts_of_sentences,
    in_pyramid_order,
    topic_members,
    units_from_links,
    units_from_topics,
)

__all__ = [
    "TOPIC_THRESHOLD",
    "Collection",
    "facts_of_sentences",
    "in_pyramid_order",
    "topic_members",
    "units_from_links",
    "units_from_topics",
]
