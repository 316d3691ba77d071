"""What each kind of result shows, and in what order, as `sections`. One file a kind."""

from ...results.comparison import Comparison
from ...results.explanation import Explanation
from ...results.trends import Trends
from ...results.units import Units
from ..sections import Outline
from .comparison import comparison_outline
from .explanation import explanation_outline
from .trends import trends_outline
from .units import units_outline

Result = Comparison | Trends | Units | Explanation


def outline(result: Result) -> Outline:
    if isinstance(result, Comparison):
        return comparison_outline(result)
    if isinstance(result, Trends):
        return trends_outline(result)
    return units_outline(result) if isinstance(result, Units) else explanation_outline(result)
