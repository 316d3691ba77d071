from .estimates import Estimates as Figures  # noqa: F401
from .terms import TermStatistics  # noqa: F401
