"""One pass over the non-zero counts, which gives each source's expected counts.

A back end is one file with a class that follows `protocol.Sweeper`, and a place in `BACK_ENDS`.
"""

from collections.abc import Sequence

from ...models import Counts
from ...models.core.mixture import Component
from ..runtime import Runtime
from .numba_backend import NumbaSweeper
from .protocol import Sweeper
from .torch_backend import TorchSweeper
from .triton_backend import TritonSweeper

BACK_ENDS: tuple[type[Sweeper], ...] = (NumbaSweeper, TritonSweeper, TorchSweeper)  # the first that suits is taken


def make_sweeper(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> Sweeper:
    back_end = next(each for each in BACK_ENDS if each.suits(counts, components, collapsed, runtime))
    return back_end(counts, components, collapsed, runtime)
