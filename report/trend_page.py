"""What the page of trends shows besides its outline: the data for its charts, and for looking up any term."""

import json
from typing import Any

from ..results.trends import Trends
from .escaping import plain
from .outlines.trends import course, q_text, trends_outline

DATA_BYTES = 3_500_000  # the terms are cut to this, the rarest without a trend first


def page_values(trends: Trends) -> dict[str, Any]:
    """Return the variables of templates/trends.html."""
    terms, size = [], 0
    for term in trends.tested():
        forms = list(map(plain, term.forms))
        row = [forms, term.direction, term.documents, course(term.documents, trends.documents)[0], q_text(term.q_value)]
        if (size := size + len(json.dumps(row))) > DATA_BYTES:
            break
        terms.append(row)
    by = plain(str(trends.settings.get("by", "period")))
    return {
        "title": f"What changes by {by}",
        "outline": trends_outline(trends),
        "periods": zip(trends.periods, trends.documents, strict=True),
        "data": {"by": by, "periods": list(map(plain, trends.periods)), "sizes": trends.documents, "terms": terms},
        "left_out": trends.counts["tested"] - len(terms),
    }
