"""What is particular to each distribution that words can be observed under. `base` has the interface."""

from ...models import WordMixture
from .base import Likelihood
from .mixture import MixtureLikelihood

LIKELIHOODS: dict[type, type[Likelihood]] = {WordMixture: MixtureLikelihood}
