"""One pass over the non-zero counts, which gives each source's expected counts.

A back end is a `protocol.Sweeper`: `numba_backend` on a CPU, `triton_backend` on a CUDA card, and `torch_backend`
anywhere, which is also the reference for the two kernels.
"""

from collections.abc import Sequence

from ...models import Counts
from ...models.core.mixture import Component
from ..runtime import Runtime
from .fused import can_fuse
from .numba_backend import NumbaSweeper
from .protocol import Sweeper
from .torch_backend import TorchSweeper
from .triton_backend import TritonSweeper


def make_sweeper(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> Sweeper:
    """Return the first kernel that suits the problem, or else the torch path."""
    problem = counts, components, collapsed, runtime
    kernels = (NumbaSweeper, TritonSweeper) if can_fuse(*problem) else ()
    return next((kind for kind in kernels if kind.suits(*problem)), TorchSweeper)(*problem)
