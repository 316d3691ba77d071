"""What each kind of result shows, and in what order, as `sections`. One file a kind."""

from ...results.comparison import Comparison
from ...results.explanation import Explanation
from ...results.trends import Trends
from ...results.units import Units
from ..sections import Outline
from .comparison import comparison_outline
from .experiments import Evaluation, evaluation_outline
from .explanation import explanation_outline
from .trends import trends_outline
from .units import units_outline

Result = Comparison | Trends | Units | Explanation | Evaluation


def outline(result: Result) -> Outline:
    match result:
        case Comparison():
            return comparison_outline(result)
        case Trends():
            return trends_outline(result)
        case Units():
            return units_outline(result)
        case Explanation():
            return explanation_outline(result)
        case Evaluation():
            return evaluation_outline(result)
