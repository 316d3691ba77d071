"""The steps of SVI for any story: closed-form sweeps, Newton steps, Gamma updates, and Adam for the rest."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ...models import Data, Topics
from ..analysis.handlers import base_of
from ..analysis.plan import Block
from ..analysis.program import Program, Trace, posterior_mean
from ..runtime import Runtime, torch_threads
from .elbo import moving_terms, site_terms
from .expectation import Expectation, placeholder
from .gamma import plug_in
from .newton import Reduce, newton_step, posterior_spread

HELD_STEPS = 15  # for which an absorbing variance or a learned prior keeps its start, so that what it governs can form
_CONJUGATE_GRADIENTS = 2
_ADAM_STEPS = 10  # in one step of the fit
_LARGE_TABLE = 200_000  # numbers; from here torch's own threads pay


class Engine:
    """Holds a program's variational state, for one batch of documents at a time."""

    data: Data
    expectation: Expectation
    _current: Trace  # at the parameters as they are between moves

    def __init__(self, program: Program, runtime: Runtime) -> None:
        self.program, self.runtime = program, runtime
        self.structure, self.parameters = program.structure, program.parameters
        self.variances = self.structure.variances
        self.optimizer: dict[str, Tensor] = {}  # each block's trust, and Adam's moments

    def attach(self, data: Data, collapsed: bool) -> None:
        """Turn to other documents, whose sites start afresh."""
        earlier = self.expectation.tables if hasattr(self, "expectation") else None
        self.parameters.forget(self.structure.local_parameters)
        self.optimizer = {key: value for key, value in self.optimizer.items() if not key.startswith("local")}
        self.data = data
        self._current = self.trace()
        self.expectation = Expectation(self.structure, data, self._current, self.runtime, earlier)
        self.expectation.use(collapsed)

    def trace(
        self, *, sample: bool = False, differentiate: str | None = None, shifts: dict[str, Tensor] | None = None
    ) -> Trace:
        def choose(name: str, fn: Any) -> Tensor | None:
            if name in self.structure.linear:
                return placeholder(fn, self.data.frequencies)
            if name in self.variances:
                return plug_in(base_of(fn)).detach().requires_grad_(name == differentiate)
            if shifts and name in shifts:
                return base_of(fn).v + shifts[name]
            return None if sample else posterior_mean(name, fn)

        return self.program.trace(self.data, choose)

    def scatter_topics(self, tokens: float) -> None:
        """Start each word distribution at the corpus's frequencies, and topics at random around them."""
        expectation, frequencies = self.expectation, self.data.frequencies[:, None]
        for table, component in zip(expectation.tables, expectation.components, strict=True):
            topical = isinstance(component, Topics)
            if table.local or not (topical or table.site):
                continue
            words = frequencies.expand(component.num_rows, -1, component.width)
            if topical:  # drawn on the CPU, so that a seed starts every device alike
                noise = torch.rand(words.shape[1:], dtype=words.dtype, device="cpu").to(words.device)
                words = words * noise.mul_(0.999).neg_().log1p_().neg_()
            words = (words / words.sum(1, keepdim=True)).flatten(0, 1)
            if table.site:
                table.absorb(words * (tokens / len(expectation.tables) / component.width / component.num_rows))
            elif self.structure.moves(self.structure.terms.tables[expectation.tables.index(table)]):
                table.base = words

    def move(self, step: int, *, local: bool = True, shared: bool = True, rate: float = 1) -> Tensor:
        """Move the sites with no closed form, given the expected counts. Returns 0, or NaN after a failure.

        `rate` damps the corpus's parameters where a minibatch alone informs them.
        """
        health = self.data.full((), 0)
        blocks = [block for block in self.structure.blocks if (local if block.local else shared)]
        blocks = [block for block in blocks if step >= HELD_STEPS or not block.waits]
        if not blocks and not (shared and self.variances):
            return health
        largest = max((table.counts.numel() for table in self.expectation.tables if not table.site), default=0)
        with torch_threads(self.runtime.threads if largest > _LARGE_TABLE else 1):
            for block in blocks:
                health = health + 0 * (self._newton(block, rate) if block.newton else self._adam(block))
            for name, variance in self.variances.items() if shared else ():
                if step >= HELD_STEPS or not variance.absorbing:
                    shape, inverse_scale = self.structure.closed_form[name]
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
        self.expectation.read(self._current)

    def fit_documents(self, sweeps: int, geometric_tables: bool = False) -> Tensor:
        """Fit the documents' own sites, with the corpus's held still."""
        health = self.data.full((), 0)
        for sweep in range(sweeps):
            self.expectation.sweep(learn=False, geometric_tables=geometric_tables)
            health = health + self.move(sweep, shared=False)
        return health

    def site_bound(self) -> Tensor:
        """This process's part of the ELBO, but for the words and for sites that are collapsed."""
        collapsed = self.expectation.collapsed
        if collapsed and self.structure.terms.parents.keys() == self.structure.linear.keys():
            return self.data.full((), 0)
        terms = site_terms(self._current, self.expectation, collapsed=collapsed)
        return self._own_part((site.local, value.sum()) for site, value in terms)

    def _own_part(self, terms: Iterable[tuple[bool, Tensor]]) -> Tensor:
        """Every process has the corpus's terms, so each counts its share of them."""
        size = self.runtime.processes.size
        return torch.stack([value if local or size == 1 else value / size for local, value in terms]).sum()

    def _objective(self, block: Block, spreads: dict[str, Tensor]) -> Tensor:
        """The terms that the block moves, averaged over one standard deviation to each side of the pooled sites."""
        traces = (self.trace(sample=not block.newton, shifts=shifts) for shifts in _sides(spreads))
        terms = [term for trace in traces for term in moving_terms(trace, self.expectation)]
        total = self._own_part(terms) if self._is_summed(block) else torch.stack([value for _, value in terms]).sum()
        return total / 2 if spreads else total

    def _spreads(self, setter: Block | str) -> dict[str, Tensor]:
        """How uncertain the MAP sites are whose prior a block or a variance sets for all of them.

        A scale fitted to point estimates sees them shrunk, shrinks them further, and ends at zero with all of them.
        Fitted to their posterior, as in the EM algorithm, it ends where the marginal likelihood is highest.
        """
        spreads = {}
        for name, its in self.structure.pooled[setter].items():
            scale = self.data.plate_size / self.data.size if its.local else 1
            with self._moving(its) as (free,):
                spreads[name] = posterior_spread(self._objective(its, {}) / scale, free, self._reducer(its))
        return spreads

    def _reducer(self, block: Block) -> Reduce:
        return self.runtime.processes.sum if self._is_summed(block) else list

    def _is_summed(self, block: Block) -> bool:
        return not block.local and (block.sees_documents or not block.newton)

    def _state(self, block: Block, name: str, start: Tensor) -> Tensor:
        return self.optimizer.setdefault(f"{'local' if block.local else 'shared'}/{name}", start)

    @contextmanager
    def _moving(self, block: Block) -> Iterator[list[Tensor]]:
        free = [self.parameters.release(name).requires_grad_() for name in block.parameters]
        try:
            yield free
        finally:
            for tensor in free:
                tensor.requires_grad_(False)

    def _newton(self, block: Block, rate: float) -> Tensor:
        trust = self._state(block, f"trust/{block.parameters[0]}", self.data.full((), 1))
        objective, rate = partial(self._objective, block, self._spreads(block)), rate if self._is_summed(block) else 1
        with self._moving(block) as free:
            iterations = _CONJUGATE_GRADIENTS if sum(tensor.numel() for tensor in free) > 1 else 0
            return newton_step(objective, free, trust, iterations, self._reducer(block), rate)

    def _adam(self, block: Block) -> Tensor:
        """Adam, written out because the first step of torch.optim takes seconds of imports."""
        taken = self._state(block, f"steps/{block.parameters[0]}", self.data.full((), 0))
        spreads, health = self._spreads(block), self.data.full((), 0)
        with self._moving(block) as free:
            for _ in range(_ADAM_STEPS):
                objective = self._objective(block, spreads)
                gradients = torch.autograd.grad(objective, free, materialize_grads=True)
                summed = self._reducer(block)(gradients)
                health = health + 0 * sum(gradient.sum() for gradient in summed)
                size = 0.2 / (1 + taken.add_(1) / 50)
                for name, tensor, gradient in zip(block.parameters, free, summed, strict=True):
                    mean = self._state(block, f"mean/{name}", torch.zeros_like(gradient)).lerp_(gradient, 0.1)
                    square = self._state(block, f"square/{name}", torch.zeros_like(gradient))
                    spread = (square.lerp_(gradient.square(), 0.01) / (1 - 0.99**taken)).sqrt()
                    move = size / (1 - 0.9**taken) * mean / (spread + 1e-8)
                    # A bad step would spoil every parameter, and hide the site at fault.
                    tensor.data.add_(move.where(health.isfinite(), 0))
        return objective.detach() + health


def _sides(spreads: dict[str, Tensor]) -> list[dict[str, Tensor]]:
    return [spreads, {name: -spread for name, spread in spreads.items()}] if spreads else [{}]
