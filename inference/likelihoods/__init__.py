"""What is particular to each distribution that words can be observed under.

`base` has the interface. `mixture` is checked by `mixture_analysis`, begins from `starts`, keeps a large sum of
deviations as an `additive_table`, and has its curvature in `information`. `chain` is for sentences, and `plain` for
all else.
"""

from ...models import AspectChain, WordMixture
from .base import Likelihood
from .chain import ChainLikelihood
from .mixture import MixtureLikelihood
from .plain import PlainLikelihood

# The first that fits is taken.
LIKELIHOODS: dict[type, type[Likelihood]] = {
    WordMixture: MixtureLikelihood,
    AspectChain: ChainLikelihood,
    object: PlainLikelihood,
}
