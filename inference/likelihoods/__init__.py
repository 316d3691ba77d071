"""What is particular to each distribution that words can be observed under. `base` has the interface."""

from ...models import AspectChain, WordMixture
from .base import Likelihood
from .chain import ChainLikelihood
from .mixture import MixtureLikelihood

LIKELIHOODS: dict[type, type[Likelihood]] = {WordMixture: MixtureLikelihood, AspectChain: ChainLikelihood}
