"""How do these groups of documents differ?

>>> import differentia
>>> from differentia.examples import PAPERS
>>> comparison = differentia.compare(PAPERS, words=100)
>>> sorted(group.name for group in comparison.groups)
['cool roofs', 'street trees', 'water features']

Each name is imported on first use, so that `import differentia` does not load torch.
"""

import lazy_loader

from ._version import __version__ as __version__

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)  # the names are in __init__.pyi
_PACKAGES = ("corpus", "evaluation", "examples", "inference", "models", "report", "results", "summarize")
__all__ = [name for name in _names if name not in (*_PACKAGES, "__version__")]
