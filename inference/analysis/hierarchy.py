"""Which sites set the spread of many MAP values, such as a horseshoe's global scale or a random walk's step.

Fitted to the values' point estimates, such a scale sees them shrunk, shrinks them further, and ends at zero with all of
them. So it is fitted to their posterior, as in the EM algorithm, and ends where the marginal likelihood is highest.
"""

from torch.distributions import Dirichlet, constraints

from ..internals import tensors_in
from .dependencies import sources_of
from .probe import Probe


class Hierarchy:
    """The roles of a story's global sites: locations, scales, and the multipliers of non-centred parameterizations."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.dependencies = probe, probe.dependencies
        self.shared = [name for name in probe.leaves if name not in probe.values or not probe.sites[name].local]
        # The means of other deviations, as a field's is of its venues'.
        real = [name for name in self.shared if name in probe.values and probe.sites[name].unbounded]
        self.locations = {name for name in real if self.over_words(name) and self.is_location(name)}
        self.multipliers = {name: scaled for name in self.shared if (scaled := self._multiplied_by(name))}
        below = {name: self._below(name) for name in self.shared if name not in self.locations}
        # For each scale, the sites whose uncertainty it must allow for.
        self.governed = {name: sites for name, sites in below.items() if self.size(*sites) > self.size(name)}
        self.under_scales = set[str]().union(*self.governed.values())

    def size(self, *names: str) -> int:
        """Return the number of values that these sites have together."""
        return sum(self.probe.leaves[name].numel() for name in names)

    def over_words(self, name: str) -> bool:
        """Whether the site has a dimension over the vocabulary."""
        return self.probe.data.num_words in self.probe.leaves[name].shape

    def sets_prior(self, name: str) -> bool:
        """Whether it acts on the words only through other sites, and is not jointly concave with them."""
        direct = self.dependencies.in_likelihood(name) or name in self.locations
        return name in self.multipliers or not direct

    def is_hyperparameter(self, name: str) -> bool:
        """Whether it sets the prior of some site, and has few enough numbers for its convergence to be tested."""
        is_used = bool(self.dependencies.children(name)) or name in self.multipliers
        return is_used and self.sets_prior(name) and not self.over_words(name)

    def is_location(self, name: str) -> bool:
        """Whether it reaches other sites through their `loc` and in no other way."""
        children = [self.probe.sites[child].base for child in self.dependencies.children(name)]
        others = [t for fn in children for t in tensors_in(fn) if t is not getattr(fn, "loc", None)]
        return bool(children) and name not in sources_of(others, self.probe.leaves)

    def is_scale(self, name: str) -> bool:
        """Whether the site sets the spread of real sites, and does nothing else."""
        sites, dependencies = self.probe.sites, self.dependencies
        if dependencies.in_likelihood(name) or name in self.multipliers or self.is_location(name):
            return False
        below = any(sites[n].unbounded and name in dependencies.ancestors(n) for n in self.probe.values)
        return below or bool(self._penalised_by(name))

    def couples(self, names: set[str]) -> bool:
        """Whether the log joint ties entries of these sites together, other than through the words."""
        sites, parents = self.probe.sites, self.dependencies.parents
        joint = [sites[n].base for n in names & sites.keys() if sites[n].base.event_shape]
        above = [parents[name] for name, site in sites.items() if name in parents and (name in names or site.observed)]
        return any(names & each for each in above) or not all(isinstance(fn, Dirichlet) for fn in joint)

    def _below(self, name: str) -> set[str]:
        """Return the sites whose prior or scale this one sets."""
        sites, dependencies = self.probe.sites, self.dependencies
        if name in self.multipliers or dependencies.in_likelihood(name):
            return self.multipliers.get(name, set())
        found = {n for n in self.probe.values if name in dependencies.ancestors(n)}
        found = {n for n in found if sites[n].unbounded or sites[n].local} | self._penalised_by(name)
        # The noise of a response would vanish likewise, as each document's own sites came to fit it.
        responses = [dependencies.parents[child] for child in dependencies.children(name) if sites[child].observed]
        return found | {n for parents in responses for n in parents & sites.keys() if sites[n].local}

    def _penalised_by(self, name: str) -> set[str]:
        """Return the larger sites with which it shares a `pyro.factor` or the like, which acts as their prior."""
        sites, dependencies = self.probe.sites, self.dependencies
        penalties = [child for child in dependencies.children(name) if sites[child].observed and not sites[child].local]
        beside = {other for child in penalties for other in dependencies.parents[child] & sites.keys()}
        return {other for other in beside if sites[other].unbounded and self.size(other) > self.size(name)}

    def _multiplied_by(self, name: str) -> set[str]:
        """Return the sites z that this one multiplies, as in the non-centred parameterization scale * z."""
        sites, value = self.probe.sites, self.probe.leaves[name]
        positive = name in sites and sites[name].base.support in (constraints.positive, constraints.nonnegative)
        if not (positive or value.numel() == 1):
            return set()
        dependencies = self.dependencies
        terms = [*dependencies.weights, *dependencies.tables]
        terms += [
            parents
            for child, parents in dependencies.parents.items()
            if positive and isinstance(sites[child].base, Dirichlet)
        ]
        beside = {other for term in terms if name in term for other in term & sites.keys()}
        return {other for other in beside if sites[other].unbounded and self.size(other) >= 4 * value.numel()}
