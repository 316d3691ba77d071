"""The steps of SVI for any story: closed-form sweeps, Newton steps, Gamma updates, and Adam for the rest."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ...models import Data
from ..analysis.handlers import Parameters, Trace, base_of, part_of
from ..analysis.plan import Block
from ..likelihoods.base import Likelihood
from ..program import Program, posterior_mean
from ..runtime import Runtime, torch_threads
from .adam import adam_steps
from .dirichlet import placeholder
from .elbo import moving_terms, site_terms
from .gamma import plug_in
from .newton import Reduce, newton_step, posterior_spread

HELD_STEPS = 15  # for which an absorbing variance or a learned prior keeps its start, so that what it governs can form
_CONJUGATE_GRADIENTS = 2
_LARGE_TABLE = 200_000  # numbers; from here torch's own threads pay


class Engine:
    """Coordinate ascent on the ELBO for one batch of documents: E-steps by `likelihood`, and `move` for the rest.

    The posteriors of conjugate sites live in `likelihood` alone; `posterior` joins them with the other parameters.
    The documents' sites start afresh, and the corpus's go on from the `earlier` batch's engine.
    """

    def __init__(
        self, program: Program, runtime: Runtime, data: Data, collapsed: bool, earlier: "Engine | None" = None
    ) -> None:
        self.program, self.runtime, self.data = program, runtime, data
        self.plan, self.parameters, self.variances = program.plan, program.parameters, program.plan.variances
        self.parameters.forget(self.plan.local_parameters)
        self._optimizer: dict[str, Tensor] = earlier._shared_optimizer() if earlier else {}  # trust, and Adam's moments
        self._current = self.trace()  # at the parameters as they are between moves
        self.likelihood: Likelihood = self.plan.likelihood(
            self.plan, data, self._current, runtime, earlier and earlier.likelihood
        )
        self.likelihood.use(collapsed)

    def on(self, data: Data, collapsed: bool = True) -> "Engine":
        """The engine for other documents, which replaces this one."""
        return Engine(self.program, self.runtime, data, collapsed, self)

    def posterior(self) -> Parameters:
        """Every parameter of the guide, at its present value."""
        values: dict[str, Tensor] = {}
        for site, concentration in self.likelihood.posteriors().items():
            names = self.plan.closed_form[site]
            values |= dict(zip(names, concentration.unbind(-1) if names[1:] else [concentration], strict=True))
        return self.parameters.updated({name: value.contiguous() for name, value in values.items()})

    def adopt(self, parameters: Parameters, *, documents: bool) -> None:
        """Take the conjugate sites' posteriors from a guide's parameters: the corpus's, and perhaps the documents'."""
        sites = [site for site in self.plan.linear if documents or not self._current.model[site].local]
        values = {site: [parameters[name].detach() for name in self.plan.closed_form[site]] for site in sites}
        self.likelihood.adopt({site: torch.stack(v, -1) if v[1:] else v[0] for site, v in values.items()})

    def state(self, *, documents: bool) -> dict[str, Tensor]:
        """All that a resumed run needs, with or without the batch's own part."""
        skip = frozenset(name for site in self.plan.linear for name in self.plan.closed_form[site])
        state = self.parameters.state(skip if documents else skip | self.plan.local_parameters)
        optimizer = self._optimizer if documents else self._shared_optimizer()
        return state | {f"optimizer/{k}": v for k, v in optimizer.items()} | self.likelihood.state(documents=documents)

    def restore(self, state: dict[str, Tensor]) -> None:
        self.parameters.restore(state)
        self._optimizer |= part_of(state, "optimizer")
        self.likelihood.restore(state)
        self.refresh()

    def trace(
        self, *, sample: bool = False, differentiate: str | None = None, shifts: dict[str, Tensor] | None = None
    ) -> Trace:
        def choose(name: str, fn: Any) -> Tensor | None:
            if name in self.plan.linear:
                return placeholder(fn, self.data.frequencies)
            if name in self.variances:
                return plug_in(base_of(fn)).detach().requires_grad_(name == differentiate)
            if shifts and name in shifts:
                return base_of(fn).v + shifts[name]
            return None if sample else posterior_mean(name, fn)

        return self.program.trace(self.data, choose)

    def move(self, step: int, *, local: bool = True, shared: bool = True, rate: float = 1) -> Tensor:
        """Move the sites with no closed form, given the expected counts. Returns 0, or NaN after a failure.

        `rate` damps the corpus's parameters where a minibatch alone informs them.
        """
        health = self.data.full((), 0)
        blocks = [block for block in self.plan.blocks if (local if block.local else shared)]
        blocks = [block for block in blocks if step >= HELD_STEPS or not block.waits]
        if not blocks and not (shared and self.variances):
            return health
        with torch_threads(self.runtime.threads if self.plan.largest_table > _LARGE_TABLE else 1):
            for block in blocks:
                health = health + 0 * self._step(block, rate)
            for name, variance in self.variances.items() if shared else ():
                if step >= HELD_STEPS or not variance.absorbing:
                    shape, inverse_scale = self.plan.closed_form[name]
                    traces = (self.trace(differentiate=name, shifts=shifts) for shifts in _sides(self._spreads(name)))
                    pull, *other_side = (variance.pull(trace.model, name) for trace in traces)
                    pull = (pull + other_side[0]) / 2 if other_side else pull
                    best = variance.best_gamma(pull, self.parameters[shape])
                    self.parameters.assign(shape, best[0])
                    self.parameters.assign(inverse_scale, best[1])
                    health = health + 0 * best[1].sum()
            self.refresh()
        return health

    def refresh(self) -> None:
        """Run the story again after its parameters have changed."""
        self._current = self.trace()
        self.likelihood.read(self._current)

    def fit_documents(self, sweeps: int, geometric_tables: bool = False) -> Tensor:
        """Fit the documents' own sites, with the corpus's held still."""
        health = self.data.full((), 0)
        for sweep in range(sweeps):
            self.likelihood.sweep(learn=False, geometric_tables=geometric_tables)
            health = health + self.move(sweep, shared=False)
        return health

    def site_bound(self) -> Tensor:
        """This process's part of the ELBO, but for the words and for sites that are collapsed."""
        collapsed = self.likelihood.collapsed
        if collapsed and self.plan.dependencies.parents.keys() == self.plan.linear.keys():
            return self.data.full((), 0)
        terms = site_terms(self._current, self.likelihood, collapsed=collapsed)
        return self._own_part((site.local, value.sum()) for site, value in terms)

    def _own_part(self, terms: Iterable[tuple[bool, Tensor]]) -> Tensor:
        """Every process has the corpus's terms, so each counts its share of them."""
        size = self.runtime.processes.size
        return torch.stack([value if local or size == 1 else value / size for local, value in terms]).sum()

    def _objective(self, block: Block, spreads: dict[str, Tensor]) -> Tensor:
        """The terms that the block moves, averaged over one standard deviation to each side of the pooled sites."""
        traces = (self.trace(sample=not block.newton, shifts=shifts) for shifts in _sides(spreads))
        terms = [term for trace in traces for term in moving_terms(trace, self.likelihood)]
        total = self._own_part(terms) if self._is_summed(block) else torch.stack([value for _, value in terms]).sum()
        return total / 2 if spreads else total

    def _spreads(self, setter: Block | str) -> dict[str, Tensor]:
        """How uncertain the MAP sites are whose prior a block or a variance sets for all of them.

        A scale fitted to point estimates sees them shrunk, shrinks them further, and ends at zero with all of them.
        Fitted to their posterior, as in the EM algorithm, it ends where the marginal likelihood is highest.
        """
        spreads = {}
        for name, its in self.plan.pooled[setter].items():
            scale = self.data.plate_size / self.data.size if its.local else 1
            with self._moving(its) as (free,):
                spreads[name] = posterior_spread(self._objective(its, {}) / scale, free, self._reducer(its))
        return spreads

    def _reducer(self, block: Block) -> Reduce:
        return self.runtime.processes.sum if self._is_summed(block) else list

    def _is_summed(self, block: Block) -> bool:
        return not block.local and (block.sees_documents or not block.newton)

    def _state(self, block: Block, name: str, start: Tensor) -> Tensor:
        return self._optimizer.setdefault(f"{'local' if block.local else 'shared'}/{name}", start)

    def _shared_optimizer(self) -> dict[str, Tensor]:
        return {key: value for key, value in self._optimizer.items() if key.startswith("shared/")}

    @contextmanager
    def _moving(self, block: Block) -> Iterator[list[Tensor]]:
        free = [self.parameters.release(name).requires_grad_() for name in block.parameters]
        try:
            yield free
        finally:
            for tensor in free:
                tensor.requires_grad_(False)

    def _step(self, block: Block, rate: float) -> Tensor:
        objective, state = partial(self._objective, block, self._spreads(block)), partial(self._state, block)
        with self._moving(block) as free:
            if not block.newton:
                return adam_steps(
                    objective, dict(zip(block.parameters, free, strict=True)), state, self._reducer(block)
                )
            trust = state(f"trust/{block.parameters[0]}", self.data.full((), 1))
            iterations = _CONJUGATE_GRADIENTS if sum(tensor.numel() for tensor in free) > 1 else 0
            rate = rate if self._is_summed(block) else 1
            return newton_step(objective, free, trust, iterations, self._reducer(block), rate)


def _sides(spreads: dict[str, Tensor]) -> list[dict[str, Tensor]]:
    return [spreads, {name: -spread for name, spread in spreads.items()}] if spreads else [{}]
