"""What is particular to each distribution that words can be observed under.

| module | holds |
| --- | --- |
| `base` | the interfaces: `Likelihood` for the analysis of a trace, and `EStep` |
| `statistics` | expected counts, and the conjugate posteriors that they give |
| `mixture`, `mixture_analysis`, `additive_table` | a `WordMixture` |
| `chain`, with its kernels | an `AspectChain` |
| `classes` | any distribution, given a latent class of the document |
| `plain` | any other distribution |
| `information` | curvature with the discrete variables summed out, for Laplace approximations |
"""

from ...models import AspectChain, WordMixture
from ..analysis.probe import LatentClass
from .base import Likelihood
from .chain import ChainLikelihood
from .classes import ClassLikelihood
from .mixture import MixtureLikelihood
from .plain import PlainLikelihood

# The first that matches is taken.
LIKELIHOODS: dict[type, type[Likelihood]] = {
    LatentClass: ClassLikelihood,
    WordMixture: MixtureLikelihood,
    AspectChain: ChainLikelihood,
    object: PlainLikelihood,
}
