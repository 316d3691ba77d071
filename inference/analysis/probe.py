"""A story run on a few documents at random values, to learn how it is wired."""

import re
import traceback
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyro
import torch
from pyro.distributions import Delta
from pyro.infer.autoguide import AutoGuide
from torch import Tensor
from torch.distributions import (
    Beta,
    Dirichlet,
    Exponential,
    MixtureSameFamily,
    Normal,
)
from torch.distributions.constraints import Constraint

from ...corpus.errors import InputError
from ...models import Data, SparseDirichlet, Story, StoryError
from ...models.core.data import DOCUMENTS
from ...models.core.story import arguments_of
from ..internals import tensors_in
from .additive import Additive, Deferring
from .contract import BATCH_HINT, Unsupported, check_guide, check_site, check_support, find_words, listed
from .dependencies import Dependencies, sources_of
from .handlers import Choose, Parameters, Site, run
from .modules import runnable
from .values import random_value, uniform

_SMOOTH = Beta, Dirichlet, Exponential, Normal, SparseDirichlet  # large, and not worth a look
_UPDATES = "collapsed", "mean-field", "fixed-point", "newton", "gradient"
_PLATE_HINT = "put it in `with data.documents() as batch:`"
_NEAR_ZERO = 1e-6


class LatentClass:
    """Among the distributions that have a `Likelihood`, this stands for any that depends on a document's class."""


class Probe:
    """One checked trace of a model, with every latent value a leaf of the autograd graph.

    `likelihoods` has the `Likelihood` class for each distribution that words may be observed under, and last, for
    `object`, the one that takes any.
    """

    def __init__(self, story: Story, arguments: dict[str, Any], data: Data, likelihoods: Mapping[type, Any]) -> None:
        self.data, self._story, self._arguments, self._kinds = (
            data,
            story,
            arguments,
            tuple(likelihoods.keys() - {object}),
        )
        self._parameters, self._likelihoods = Parameters(modules=True), likelihoods
        self.values: dict[str, Tensor] = {}
        self._auxiliary: dict[str, Tensor] = {}  # the values of the guide's own sites
        self._guide = runnable(story.guide) if story.guide else None
        self._reach = 1.0
        self._class: Site | None = None
        try:
            self.sites, self.learned = self._explained("model", self._leaf)
        except StoryError:
            if data.largest_covariate() <= 1:
                raise
        if (largest := data.largest_covariate()) > 1:  # a random slope times a year would overflow
            self._reach = 1 / largest
            self.values.clear()
            self.sites, self.learned = self._explained("model", self._leaf)
        self.model_parameters = list(self._parameters)
        if self.model_parameters:  # they exist only now, so trace again with them as leaves
            for name in self.model_parameters:
                self._parameters.release(name).requires_grad_()
            self.sites, self.learned = self._explained("model", self._leaf)
        self.leaves = self.values | self._parameters.free
        self.words, self.fallback = find_words(self.sites, self._kinds, data), None
        self.reads_index, self.guide_reads_index = data.forget_index(), False
        has_classes = self.latent_class or isinstance(self.words.fn, MixtureSameFamily)
        kind = LatentClass if has_classes else type(self.words.fn)
        self.likelihood = next(found for known, found in likelihoods.items() if issubclass(kind, known))
        try:
            self.likelihood.check(self)
        except Unsupported as reason:
            if self.latent_class:
                raise StoryError(
                    f"the site '{self.words.name}' {reason}, which a latent class does not allow"
                ) from None
            self.likelihood, self.fallback = likelihoods[object], str(reason)
            with suppress(Unsupported):
                self.likelihood.check(self)
        weights, self.tables = self.likelihood.inputs(self.words.fn, data)
        self.dependencies = Dependencies(
            parents={
                name: sources_of([site.fn, site.value if site.observed else None], self.leaves)
                for name, site in self.sites.items()
                if site is not self.words
            },
            weights=[sources_of(weight, self.leaves) for weight in weights],
            tables=[sources_of(table, self.leaves) for table in self.tables],
        )

    @property
    def latent_class(self) -> str | None:
        """The name of the documents' discrete site. Traces have it enumerated, along dimension -2."""
        return self._class.name if self._class else None

    def check_batching(self, fewer_documents: Callable[[], Data], reads_numbers: bool) -> None:
        """Nothing may depend on which documents share a batch, since batches are summed and new ones come alone."""
        shapes = self._shared_shapes()
        if not reads_numbers and not any(self.data.size in shape for shape in shapes.values()):
            return
        with torch.random.fork_rng([]):
            fewer = Probe(self._story, self._arguments, fewer_documents(), self._likelihoods)
        for complaint, shape in fewer._shared_shapes().items():
            if shapes.get(complaint) != shape:
                raise StoryError(complaint)
        local = [name for name in self.values if self.sites[name].local]
        if reads_numbers and all(self.values[name].shape[1:] == fewer.values[name].shape[1:] for name in local):
            if any(len(self.values[name]) != self.data.size for name in local):
                return
            again = self.rerun({name: self.values[name].detach()[1:] for name in local}, fewer.data)
            for name, site in self.sites.items():
                if site.local and not torch.allclose(
                    site.log_prob()[..., 1:], again[name].log_prob(), 1e-4, 1e-4, True
                ):
                    raise StoryError(
                        f"at the site '{name}' a document depends on the others of its batch, as through x.mean(); "
                        "use covariate(name, standardize=True), or a constant"
                    )

    def _shared_shapes(self) -> dict[str, torch.Size]:
        """The shapes that all batches and processes must agree on, each under the complaint to make if they do not."""
        shapes = {
            f"the site '{name}' has a value for each document; {_PLATE_HINT}": site.fn.shape()
            for name, site in self.sites.items()
            if not site.local and not site.observed
        }
        for number, (table, origin) in enumerate(zip(self.tables, self.dependencies.tables, strict=True), 1):
            if self.likelihood.has_e_step and not any(self.sites[name].local for name in origin & self.sites.keys()):
                complaint = (
                    f"component {number} of the mixture has word distributions (from {listed(sorted(origin))}) for "
                    "each document; give it one for each group or level, and their ids as the index"
                )
                shapes[complaint] = table.shape
        return shapes

    def rerun(self, changed: dict[str, Tensor], data: Data | None = None) -> dict[str, Site]:
        """The model's sites with some values changed and the rest constant."""
        values = {name: value.detach() for name, value in self.values.items()} | changed
        values |= {self._class.name: self._class.value} if self._class else {}
        model, data = self._story.model, data or self.data
        parameters = self._parameters.updated({})
        if not self.uses_modules:  # watching every torch call is slow
            parameters.modules = None
        with Deferring(data.num_words) if any(isinstance(t, Additive) for t in self.tables) else nullcontext():
            return run(model, data, arguments_of(model, self._arguments), parameters, lambda n, _: values[n])[0]

    def forced_updates(self) -> dict[str, str]:
        return _forced_updates(self.sites)

    @property
    def uses_modules(self) -> bool:
        return self._parameters.modules is not None and self._parameters.modules.seen

    def networks(self) -> frozenset[str]:
        """The parameters of torch modules, but for an autoguide's."""
        names = frozenset(self._parameters.modules.originals if self._parameters.modules else ())
        return names & {*self.model_parameters} if isinstance(self._story.guide, AutoGuide) else names

    def is_location(self, name: str) -> bool:
        """Whether it reaches other sites through their `loc` and in no other way."""
        children = [self.sites[child].base for child in self.dependencies.children(name)]
        others = [t for fn in children for t in tensors_in(fn) if t is not getattr(fn, "loc", None)]
        return bool(children) and name not in sources_of(others, self.leaves)

    @cached_property
    def factors(self) -> set[str]:
        """The real sites that get no gradient from the observations while all such sites are zero, as in a product."""
        zeros = {name: torch.zeros_like(self.values[name]) for name in self._signed()}
        slopes = self._slopes(zeros, [name for name, site in self.sites.items() if site.observed or site.local])
        used = {
            name for site in self.sites.values() if site.local for name in self.dependencies.parents.get(site.name, ())
        }
        return {
            name
            for name, slope in slopes.items()
            if not slope.any() and (name in used or self.dependencies.in_likelihood(name))
        }

    def kinked(self) -> set[str]:
        """Return the sites in which a prior or a penalty is not smooth, as Laplace's is. Newton's steps would stall.

        However it is spelled, a kink at zero shows as a jump of the gradient that does not shrink with the distance.
        Kinks elsewhere are left to the check at the end of a fit.
        """
        unusual = [n for n, site in self.sites.items() if not isinstance(site.base, _SMOOTH) and site is not self.words]
        signed = {
            n: x for n, x in self._signed().items() if any(n in {u, *self.dependencies.parents[u]} for u in unusual)
        }
        if not signed:
            return set()

        def jumps(distance: float) -> dict[str, Tensor]:
            up, down = (
                self._slopes({n: x * side for n, x in signed.items()}, unusual) for side in (distance, -distance)
            )
            return {name: (up[name] - down[name]).abs() for name in signed}

        near, far = jumps(_NEAR_ZERO), jumps(10 * _NEAR_ZERO)
        return {name for name in signed if ((near[name] > 1e-2) & (near[name] > far[name] / 2)).any()}

    def _signed(self) -> dict[str, Tensor]:
        return {name: value for name, value in self.values.items() if self.sites[name].unbounded}

    def _slopes(self, values: dict[str, Tensor], terms: list[str]) -> dict[str, Tensor]:
        """Return the gradient at these values of the log densities of the sites `terms`."""
        leaves = {name: value.detach().requires_grad_() for name, value in values.items()}
        with pyro.poutine.block():  # this may run while the guide is traced
            sites = self.rerun(leaves)
        total = torch.stack(
            [*(sites[n].log_prob().sum() for n in terms), *(0 * x.sum() for x in leaves.values())]
        ).sum()
        return dict(zip(leaves, torch.autograd.grad(total, list(leaves.values())), strict=True))

    def another_value(self, name: str) -> Tensor:
        value = random_value(name, self.sites[name].fn, self.data.frequencies, self._reach)
        return value[0] if self.sites[name].has_class_dim else value

    def guide(self, complete: Callable[[dict[str, Site], Data], None]) -> "GuideProbe":
        """Trace the guide, and after it `complete`, which adds the sites that the guide left out."""

        def both() -> tuple[dict[str, Site], dict[str, Site]]:
            self.data.forget_index()
            given = self._explained("guide", self._guide_value)[0] if self._story.guide else {}
            self.guide_reads_index = self.data.forget_index()
            made = run(lambda data: complete(given, data), self.data, {}, self._parameters, self._guide_value)[0]
            return given, made

        modules = self._parameters.modules
        of_model = dict(modules.originals) if modules else {}
        given, _ = both()
        if modules and (
            twice := [name for name, original in of_model.items() if modules.originals[name] is not original]
        ):
            raise StoryError(f"the model and the guide each have a parameter '{twice[0]}'; give one another name")
        check_guide(given, self.sites)
        for name in self._parameters:  # random values tell apart parameters that start equal
            if name not in self.model_parameters:
                free = self._parameters.release(name)
                free.add_(0 if name in self.networks() else uniform(free.shape, free)).requires_grad_()
        given, made = both()
        values = {name: self._parameters[name].detach() for name in self._parameters}
        for name in given.keys() & self.values.keys():
            site = given[name]
            check_support(site, self.sites[name], self._range_of_point(site))
        sites = given | made
        return GuideProbe(
            sites=sites,
            made=list(made),
            values=values,
            parameters={name: sources_of(site.fn, self._parameters.free) for name, site in sites.items()},
            parents={name: sources_of(site.fn, self.values | self._auxiliary) for name, site in sites.items()},
        )

    def _range_of_point(self, site: Site) -> Constraint | None:
        """Where a Delta's value can go, if that was declared to `point` or to `pyro.param`."""
        if not isinstance(site.base, Delta):
            return None
        own = [name for name in self._parameters if torch.equal(self._parameters[name], site.base.v)]
        return getattr(site.base, "range", self._parameters.constraints[own[0]] if own else None)

    def _leaf(self, name: str, fn: Any) -> Tensor:
        if isinstance(fn, self._kinds):
            raise StoryError(f"the site '{name}' must be observed, with obs=batch.counts")
        if fn.has_enumerate_support:
            return fn.enumerate_support(expand=False)
        if name not in self.values:
            value = random_value(name, fn, self.data.frequencies, self._reach)
            by_class = self._class and fn.batch_shape == (len(self._class.value), self.data.size)
            self.values[name] = (value[0].clone() if by_class else value).requires_grad_()
        return self.values[name]

    def _guide_value(self, name: str, fn: Any) -> Tensor | None:
        if name not in self.values and fn.has_rsample:
            return self._auxiliary.setdefault(name, random_value(name, fn, self.data.frequencies).requires_grad_())
        return self.values.get(name)

    def _explained(self, role: str, choose: Choose) -> tuple[dict[str, Site], Any]:
        """Run the model or guide, and turn a crash in it into a message with its place."""
        function = getattr(self._story, role)
        seen, classes = list[str](), list[Site]()

        def noting(name: str, fn: Any) -> Tensor | None:
            seen.append(name)
            return choose(name, fn)

        def check(site: Site) -> None:
            check_site(site, role, classes[0] if classes else None)
            if site.is_class:
                self._class = site
                classes.append(site)

        try:
            with Deferring(self.data.num_words):
                return run(
                    self._guide if role == "guide" and self._guide else function,
                    self.data,
                    arguments_of(function, self._arguments),
                    self._parameters,
                    noting,
                    check,
                )
        except (StoryError, InputError, MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:
            code = getattr(getattr(function, "forward", function), "__code__", None)
            frames = [f for f in traceback.extract_tb(error.__traceback__) if code and f.filename == code.co_filename]
            place = f" at {frames[-1].filename}, line {frames[-1].lineno} (`{frames[-1].line}`)" if frames else ""
            after = f", after the site '{seen[-1]}'" if seen else ""
            hint = BATCH_HINT if re.search(rf"plate\('{DOCUMENTS}'\)|\b{self.data.num_documents}\b", str(error)) else ""
            raise StoryError(f"the {role} raised {type(error).__name__}{place}{after}: {error}{hint}") from error


@dataclass(frozen=True)
class GuideProbe:
    sites: dict[str, Site]
    made: list[str]  # the sites that the story's guide left out
    values: dict[str, Tensor]  # of the parameters
    parameters: dict[str, frozenset[str]]  # those that each site depends on
    parents: dict[str, frozenset[str]]  # the other sites that it depends on

    def forced_updates(self) -> dict[str, str]:
        return _forced_updates(self.sites)

    def joint_site(self) -> str | None:
        """An auxiliary site outside the documents' plate, of which their sites are parts."""
        parts = [name for name, site in self.sites.items() if site.local and isinstance(site.base, Delta)]
        above = [self.sites[parent] for name in parts for parent in self.parents[name]]
        return next((site.name for site in above if site.auxiliary and not site.local), None)

    def parameters_as(self, name: str, arguments: tuple[str, ...]) -> tuple[str, ...] | None:
        """The parameters that *are* these arguments of the site's distribution and serve no other site."""
        others = {parameter for site, used in self.parameters.items() if site != name for parameter in used}
        found = []
        for argument in arguments:
            tensor = getattr(self.sites[name].base, argument)
            found += [p for p in self.parameters[name] - others if torch.equal(self.values[p], tensor)]
        return tuple(found) if len(set(found)) == len(arguments) else None


def _forced_updates(sites: dict[str, Site]) -> dict[str, str]:
    forced = {name: site.infer["update"] for name, site in sites.items() if "update" in site.infer}
    for name, update in forced.items():
        if update not in _UPDATES:
            raise StoryError(f"the site '{name}' asks for the update {update!r}; choose from {', '.join(_UPDATES)}")
    return {name: "collapsed" if update == "mean-field" else update for name, update in forced.items()}
