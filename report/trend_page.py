"""What the page of trends shows besides its outline."""

from typing import Any

from ..results.trends import Trends
from .outlines.trends import trends_outline


def page_values(trends: Trends) -> dict[str, Any]:
    """Return the variables of templates/trends.html."""
    return {
        "title": f"What changes by {trends.settings.get('by', 'period')}",
        "outline": trends_outline(trends),
        "periods": zip(trends.periods, trends.documents, strict=True),
    }
