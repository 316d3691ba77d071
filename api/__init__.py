"""How do these groups of documents differ?

>>> import differentia
>>> from differentia.examples import PAPERS
>>> comparison = differentia.compare(PAPERS, words=100)
>>> sorted(group.name for group in comparison.groups)
['cool roofs', 'street trees', 'water features']

Each name is imported on first use, so that `import differentia` does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._version import __version__ as __version__

if TYPE_CHECKING:
    from ._compare import compare
    from ._fit.model import Fit, load
    from ._fit.ranking import rank_stories
    from ._fit.train import fit
    from ._results import Comparison, Trends, Units
    from ._simulate import simulate
    from ._trends import trends
    from ._units.find import find_units
    from .corpus import Corpus, read
    from .corpus.errors import InputError
    from .inference import FitError
    from .models import Story, StoryError

__all__ = [
    "Comparison",
    "Corpus",
    "Fit",
    "FitError",
    "InputError",
    "Story",
    "StoryError",
    "Trends",
    "Units",
    "compare",
    "find_units",
    "fit",
    "load",
    "rank_stories",
    "read",
    "simulate",
    "trends",
]

_MODULES = {
    "Comparison": "._results",
    "Corpus": ".corpus",
    "Fit": "._fit.model",
    "FitError": ".inference",
    "InputError": ".corpus.errors",
    "Story": ".models",
    "StoryError": ".models",
    "Trends": "._results",
    "Units": "._results",
    "compare": "._compare",
    "find_units": "._units.find",
    "fit": "._fit.train",
    "load": "._fit.model",
    "rank_stories": "._fit.ranking",
    "read": ".corpus",
    "simulate": "._simulate",
    "trends": "._trends",
}
_PACKAGES = ("corpus", "evaluation", "examples", "inference", "models", "report", "results", "summarize")

if not TYPE_CHECKING:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name in _PACKAGES:
            return import_module(f".{name}", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULES[name], __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
