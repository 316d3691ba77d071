"""The state of variational EM for one batch of documents."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ...models import Data
from ..analysis.handlers import Parameters, Trace, base_of, part_of
from ..analysis.plan import Block
from ..likelihoods.base import EStep
from ..program import Program, posterior_mean
from ..runtime import Runtime
from .dirichlet import placeholder
from .elbo import site_terms
from .gamma import plug_in
from .optimizer_state import OptimizerState


@dataclass(frozen=True)
class ClosedForm(ABC):
    """An M-step for one block and its `sites`, which updates the parameters and the E-step in place."""

    block: Block
    sites: frozenset[str]

    @abstractmethod
    def step(self, engine: "Engine", rate: float) -> Tensor:
        """Returns a scalar that is finite only if all went well."""

    @abstractmethod
    def publish(self, engine: "Engine") -> None:
        """Give the E-step what the story would compute from the block's parameters."""

    @abstractmethod
    def bound(self, parameters: Parameters) -> Tensor:
        """The sites' terms of the ELBO, up to a constant."""


class Engine:
    """A story's parameters, its latest trace and its E-step, on one batch. `steps.m_step` updates it.

    The posteriors of conjugate sites live in `e_step` alone; `posterior` joins them with the other parameters.
    The documents' sites start afresh, and the corpus's go on from the `earlier` batch's engine.
    """

    def __init__(
        self, program: Program, runtime: Runtime, data: Data, collapsed: bool, earlier: "Engine | None" = None
    ) -> None:
        self.program, self.runtime, self.plan, self.parameters = program, runtime, program.plan, program.parameters
        self.optimizer: OptimizerState = OptimizerState(earlier.optimizer if earlier else {})
        self.closed_forms: list[tuple[ClosedForm, Tensor]] = earlier.closed_forms if earlier else []  # with constants
        self._begin(data, collapsed, earlier.e_step if earlier else None)

    def move_to(self, data: Data, collapsed: bool = True) -> None:
        """Go on with other documents."""
        self._begin(data, collapsed, self.e_step)
        self._update_e_step()

    def _begin(self, data: Data, collapsed: bool, earlier: EStep | None) -> None:
        self.data = data
        self.parameters.forget(self.plan.local_parameters)
        self.optimizer.forget_local()
        self._retrace()
        self.e_step: EStep = self.plan.likelihood.e_step(self.plan, data, self.current, self.runtime, earlier)
        self.e_step.set_collapsed(collapsed)

    @property
    def autograd_blocks(self) -> list[Block]:
        """The blocks of parameters that have no closed form."""
        return [block for block in self.plan.blocks if all(block is not form.block for form, _ in self.closed_forms)]

    def trace(
        self, *, sample: bool = False, differentiate: str | None = None, shifts: dict[str, Tensor] | None = None
    ) -> Trace:
        """Run the story, with conjugate sites at a placeholder and each variance σ at 1 / E[1/σ].

        Args:
            sample: draw the other sites from the guide, instead of taking their means.
            differentiate: a variance whose value is to require a gradient.
            shifts: added to parameters, in unconstrained coordinates.
        """

        def choose(name: str, fn: Any) -> Tensor | None:
            if name in self.plan.conjugate:
                return placeholder(fn, self.data.frequencies)
            if name in self.plan.variances:
                return plug_in(base_of(fn)).detach().requires_grad_(name == differentiate)
            return None if sample else posterior_mean(name, fn)

        parameters = self.parameters.shifted(shifts) if shifts else self.parameters
        return self.program.trace(self.data, choose, parameters, training=sample)

    @contextmanager
    def leaves(self, names: Iterable[str]) -> Iterator[list[Tensor]]:
        """The unconstrained tensors of these parameters, which require a gradient meanwhile."""
        free = [self.parameters.release(name).requires_grad_() for name in names]
        try:
            yield free
        finally:
            for tensor in free:
                tensor.requires_grad_(False)

    def _retrace(self) -> None:
        """Set `current`, the trace at the present parameters."""
        self.current = self.trace()
        self.moving = {name for name, x in self.parameters.free.items() if x.requires_grad}  # `current` has their graph
        self.was_kept: Tensor | None = None  # the Newton step that `current` is the trial of, if that is still unread

    def settle(self, *, may_wait: bool) -> None:
        """Refresh if the last Newton step was undone; or in any case, if to find out would wait for the device."""
        if self.was_kept is not None and not ((may_wait or self.was_kept.is_cpu) and self.was_kept):
            with self.leaves(self.moving):
                self.refresh()
        self.was_kept = None

    def refresh(self) -> None:
        """Run the story again after its parameters have changed."""
        self._retrace()
        self._update_e_step()

    def _update_e_step(self) -> None:
        self.e_step.read(self.current)
        for form, _ in self.closed_forms:  # so that a resumed run has the same rounding
            form.publish(self)

    @torch.no_grad()
    def site_bound(self) -> Tensor | float:
        """This process's part of the ELBO, without the words and the sites that are collapsed."""
        sites = {*self.current.model, *self.current.guide} - {self.plan.words}
        sites -= {name for form, _ in self.closed_forms for name in form.sites}
        sites -= self.plan.conjugate.keys() if self.e_step.collapsed else set()
        terms = [(site.local, value.sum()) for site, value in site_terms(self.current, self.e_step, only=sites)]
        terms += [(False, form.bound(self.parameters) + constant) for form, constant in self.closed_forms]
        return self.own_part(terms) if terms else 0

    def own_part(self, terms: Iterable[tuple[bool, Tensor]]) -> Tensor:
        """Sum (is local, scalar) terms. Every process has the global ones, so each counts its share of them."""
        size = self.runtime.processes.size
        return torch.stack([value if local or size == 1 else value / size for local, value in terms]).sum()

    def posterior(self) -> Parameters:
        """Every parameter of the guide, at its present value."""
        values: dict[str, Tensor] = {}
        for site, concentration in self.e_step.posteriors().items():
            names = self.plan.closed_form[site]
            values |= dict(zip(names, concentration.unbind(-1) if names[1:] else [concentration], strict=True))
        return self.parameters.updated({name: value.contiguous() for name, value in values.items()})

    def adopt(self, parameters: Parameters, *, documents: bool) -> None:
        """Take the conjugate sites' posteriors from a guide's parameters: the corpus's, and perhaps the documents'."""
        sites = [site for site in self.plan.conjugate if documents or not self.current.model[site].local]
        values = {site: [parameters[name].detach() for name in self.plan.closed_form[site]] for site in sites}
        self.e_step.set_posteriors({site: torch.stack(v, -1) if v[1:] else v[0] for site, v in values.items()})

    def conjugate_parameters(self) -> frozenset[str]:
        """The guide's parameters whose values are in `e_step`."""
        return frozenset(name for site in self.plan.conjugate for name in self.plan.closed_form[site])

    def state(self, *, documents: bool) -> dict[str, Tensor]:
        """All that a resumed run needs, with or without the batch's own part."""
        skip = self.conjugate_parameters()
        state = self.parameters.state(skip if documents else skip | self.plan.local_parameters)
        state |= {f"optimizer/{k}": v for k, v in self.optimizer.items() if documents or k.startswith("shared/")}
        return state | self.e_step.state(documents=documents)

    def restore(self, state: dict[str, Tensor]) -> None:
        self.parameters.restore(state)
        self.optimizer.update(part_of(state, "optimizer"))
        self.e_step.restore(state)
        self.refresh()
