"""A model traced on a few documents at random values, to learn how it is wired."""

import re
import traceback
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from typing import Any

import torch
from torch import Tensor
from torch.distributions import MixtureSameFamily

from ...corpus.errors import InputError
from ...models import Data, Story, StoryError
from ...models.core.data import DOCUMENTS
from ...models.core.story import arguments_of
from .additive import Additive, Deferring
from .contract import BATCH_HINT, Unsupported, check_site, find_words
from .dependencies import Dependencies, sources_of
from .handlers import Choose, Parameters, Site, run
from .values import random_value


class LatentClass:
    """Among the distributions that have a `Likelihood`, this stands for any that depends on a document's class."""


class Probe:
    """One checked trace of a model, with every latent value a leaf of the autograd graph.

    Args:
        likelihoods: the `Likelihood` class for each distribution that words may be observed under; and last, for
            `object`, the one that takes any.
        demoted: sites that are to take gradient steps. If all are, the words get no E-step either.
    """

    def __init__(
        self,
        story: Story,
        arguments: dict[str, Any],
        data: Data,
        likelihoods: Mapping[type, Any],
        demoted: frozenset[str] = frozenset(),
    ) -> None:
        self.story, self.arguments, self.data = story, arguments, data
        self.parameters = Parameters(modules=True)
        self.values: dict[str, Tensor] = {}  # of the continuous latent sites
        self.class_site: Site | None = None  # the documents' discrete site, enumerated along dimension -2
        self._kinds = tuple(likelihoods.keys() - {object})
        try:
            self.sites, self.learned = self.run_checked("model", story.model, self._leaf)
        except StoryError:
            if data.largest_covariate() <= 1:
                raise
        self.model_parameters = list(self.parameters)
        if self.model_parameters or data.largest_covariate() > 1:  # neither was known before the first run
            self.values.clear()
            for name in self.model_parameters:
                self.parameters.release(name).requires_grad_()
            self.sites, self.learned = self.run_checked("model", story.model, self._leaf)
        self.leaves = self.values | self.parameters.free
        self.words, self.reads_index = find_words(self.sites, self._kinds, data), data.forget_index()
        self.fallback: str | None = None  # why the words have no E-step
        self._choose_likelihood(likelihoods, bool(demoted) and demoted >= self.values.keys())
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
        return self.class_site.name if self.class_site else None

    @property
    def uses_modules(self) -> bool:
        return self.parameters.modules is not None and self.parameters.modules.seen

    def rerun(
        self, changed: dict[str, Tensor], data: Data | None = None, choose: Choose | None = None
    ) -> dict[str, Site]:
        """Return the model's sites with some values `changed` and the rest constant, unless `choose` picks them."""
        values = {name: site.value.detach() for name, site in self.sites.items() if not site.observed} | changed
        model, parameters, data = self.story.model, self.parameters.updated({}), data or self.data
        if not self.uses_modules:  # watching every torch call is slow
            parameters.modules = None
        with Deferring(data.num_words) if any(isinstance(t, Additive) for t in self.tables) else nullcontext():
            return run(
                model, data, arguments_of(model, self.arguments), parameters, choose or (lambda n, _: values[n])
            )[0]

    def another_value(self, name: str) -> Tensor:
        """Return a second random value for a site."""
        return self.random_value(name, self.sites[name].fn, self.data)

    def random_value(self, name: str, fn: Any, data: Data) -> Tensor:
        """Return a random value, the same for all classes, and so small that a slope times a year stays finite."""
        value = random_value(name, fn, data.frequencies, 1 / max(1, data.largest_covariate()))
        by_class = self.class_site and fn.batch_shape == (len(self.class_site.value), data.size)
        return value[0].clone() if by_class else value

    def run_checked(self, role: str, function: Callable[..., Any], choose: Choose) -> tuple[dict[str, Site], Any]:
        """Run the "model" or "guide", check each site, and turn a crash into a message with its place in the code."""
        written, seen = getattr(self.story, role), list[Site]()

        def check(site: Site) -> None:
            check_site(site, role, next((earlier for earlier in seen if earlier.is_class), None))
            seen.append(site)
            self.class_site = site if site.is_class else self.class_site

        try:
            with Deferring(self.data.num_words):
                return run(function, self.data, arguments_of(written, self.arguments), self.parameters, choose, check)
        except (StoryError, InputError, MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:
            code = getattr(getattr(written, "forward", written), "__code__", None)
            frames = [f for f in traceback.extract_tb(error.__traceback__) if code and f.filename == code.co_filename]
            place = f" at {frames[-1].filename}, line {frames[-1].lineno} (`{frames[-1].line}`)" if frames else ""
            after = f", after the site '{seen[-1].name}'" if seen else ""
            hint = BATCH_HINT if re.search(rf"plate\('{DOCUMENTS}'\)|\b{self.data.num_documents}\b", str(error)) else ""
            raise StoryError(f"the {role} raised {type(error).__name__}{place}{after}: {error}{hint}") from error

    def _leaf(self, name: str, fn: Any) -> Tensor:
        if isinstance(fn, self._kinds):
            raise StoryError(f"the site '{name}' must be observed, with obs=batch.counts")
        if fn.has_enumerate_support:
            return fn.enumerate_support(expand=False)
        return self.values.setdefault(name, self.random_value(name, fn, self.data).requires_grad_())

    def _choose_likelihood(self, likelihoods: Mapping[type, Any], is_demoted: bool) -> None:
        has_classes = self.latent_class or isinstance(self.words.fn, MixtureSameFamily)
        kind = LatentClass if has_classes else type(self.words.fn)
        self.likelihood = next(found for known, found in likelihoods.items() if issubclass(kind, known))
        try:
            self.likelihood.check(self)
            if is_demoted and not has_classes:
                raise Unsupported("failed the gradient check")
        except Unsupported as reason:
            if self.latent_class:
                raise StoryError(f"the site '{self.words.name}' {reason}, which a latent class forbids") from None
            self.likelihood, self.fallback = likelihoods[object], str(reason)
            with suppress(Unsupported):
                self.likelihood.check(self)
