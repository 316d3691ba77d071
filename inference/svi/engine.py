"""The steps of SVI for any story: closed-form sweeps, Newton steps, Gamma updates, and Adam for the rest."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor

from ...models import Data
from ..analysis.handlers import Parameters, Trace, base_of, part_of
from ..analysis.plan import Block
from ..likelihoods.base import Likelihood
from ..options import Start
from ..program import Program, posterior_mean
from ..runtime import Runtime, torch_threads
from .adam import adam_steps
from .curvature import DENSE, Factor, Reduce
from .dirichlet import placeholder
from .elbo import Words, moving_terms, site_terms
from .gamma import plug_in
from .newton import Factorize, newton_step
from .pace import end_pass, watch
from .spread import Shift, Spread

HELD_STEPS = 15  # for which an absorbing variance or a learned prior keeps its start, so that what it governs can form
_CONJUGATE_GRADIENTS, _COUPLED_GRADIENTS = 2, 4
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

    def start(self, tokens: float, init: Start | None) -> None:
        """Break the symmetry of the topics, or take them and every shared parameter that fits from an earlier fit."""
        if init is None:
            return self.likelihood.start(tokens)
        own = {name for site in self.plan.linear for name in self.plan.closed_form[site]} | self.plan.local_parameters
        for name, now in self.parameters.values().items():
            if name in init.parameters and name not in own and init.parameters[name].shape == now.shape:
                self.parameters.load({name: torch.tensor(init.parameters[name]).to(now)})
        self.refresh()
        return self.likelihood.start_from(torch.tensor(init.topic_words).to(self.data.frequencies), tokens)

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
            return None if sample else posterior_mean(name, fn)

        parameters = self.parameters.shifted(shifts) if shifts else self.parameters
        return self.program.trace(self.data, choose, parameters, training=sample)

    def move(self, step: int, *, local: bool = True, shared: bool = True, rate: float = 1) -> Tensor:
        """Move the sites with no closed form, given the expected counts. Returns 0, or NaN after a failure.

        `rate` damps the corpus's parameters where a minibatch alone informs them.
        """
        health = self.data.full((), 0)
        blocks = [block for block in self.plan.blocks if (local if block.local else shared)]
        blocks = [block for block in blocks if step >= HELD_STEPS or not block.waits]
        variances = [name for name, v in self.variances.items() if shared and (step >= HELD_STEPS or not v.absorbing)]
        if not blocks and not (shared and self.variances):
            return health
        before = {name: x.clone() for name, x in self._watched().items()} if shared else {}
        spread = cache(partial(self._spread, rate))  # once a step, when the first scale needs it
        with torch_threads(self.runtime.threads if self.plan.largest_table > _LARGE_TABLE else 1):
            for block in blocks:
                health = health + 0 * self._step(block, rate if self._is_damped(block) else 1, spread)
            for name in variances:
                health = health + 0 * self._update_variance(name, spread)
            if before:
                noisy = {name for block in blocks if rate < 1 and self._is_damped(block) for name in block.parameters}
                watch(before, self._watched(), {*self.plan.hurried} - noisy, rate, partial(self._state, False))
            self.refresh()
        return health

    def drift(self) -> float:
        """How far the learned priors may still be from their end, going by their last three steps."""
        return self._optimizer["shared/drift"].max().item() if "shared/drift" in self._optimizer else 0

    def end_pass(self) -> None:
        """After minibatches have covered the corpus."""
        if self.plan.watched:
            end_pass(self._watched(), partial(self._state, False))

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

    def _objective(self, block: Block, shift: Shift, words: Words | None) -> Tensor:
        """The terms that the block moves."""
        terms = moving_terms(self.trace(sample=not block.newton, shifts=shift), self.likelihood, words)
        return self._own_part(terms) if self._is_summed(block) else torch.stack([value for _, value in terms]).sum()

    def _spread(self, rate: float) -> Spread:
        self.refresh()
        spread = Spread.of(self.plan.pooling, self.likelihood.information(self._current))
        for block in self.plan.pooling.together:
            own_rate = rate if self._is_summed(block) else 1
            with self._moving(block) as free:
                objective = (
                    self._objective(block, {}, spread.words) * (self.data.size / self.data.plate_size) ** block.local
                )
                spread.draw(
                    block,
                    objective,
                    free,
                    self._reducer(block),
                    self._factorize(block, own_rate, "spread"),
                    own_rate < 1,
                )
        return spread

    def _factorize(self, block: Block, rate: float, purpose: str) -> Factorize:
        def average(name: str, estimate: Tensor) -> Tensor:
            """Steps by one batch's own Hessian would not average to the corpus's optimum."""
            key = f"{purpose} {name}/{block.parameters[0]}"
            return self._state(block.local, key, estimate).lerp_(estimate, rate) if rate < 1 else estimate

        return partial(Factor, length=self.data.size if block.local else self.data.num_words, average=average)

    def _update_variance(self, name: str, spread: Callable[[], Spread]) -> Tensor:
        variance, (shape, inverse_scale) = self.variances[name], self.plan.closed_form[name]

        def pull(shift: Shift, _: Words | None) -> Tensor:
            return variance.pull(self.trace(differentiate=name, shifts=shift).model, name)

        below = name in self.plan.pooling.shifted
        best = variance.best_gamma(
            spread().expectation(pull, False) if below else pull({}, None), self.parameters[shape]
        )
        self.parameters.assign(shape, best[0])
        self.parameters.assign(inverse_scale, best[1])
        return best[1].sum()

    def _watched(self) -> dict[str, Tensor]:
        return {name: self.parameters.release(name) for name in self.plan.watched}

    def _reducer(self, block: Block) -> Reduce:
        return self.runtime.processes.sum if self._is_summed(block) else list

    def _is_summed(self, block: Block) -> bool:
        return not block.local and (block.sees_documents or not block.newton)

    def _state(self, local: bool, name: str, start: Tensor) -> Tensor:
        return self._optimizer.setdefault(f"{'local' if local else 'shared'}/{name}", start)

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

    def _step(self, block: Block, rate: float, spread: Callable[[], Spread]) -> Tensor:
        objective = partial(self._objective, block, {}, None)
        if block in self.plan.pooling.shifted:
            objective = partial(spread().expectation, partial(self._objective, block), block.in_likelihood)
        state, reduce = partial(self._state, block.local), self._reducer(block)
        with self._moving(block) as free:
            if not block.newton:
                return adam_steps(
                    objective, dict(zip(block.parameters, free, strict=True)), state, reduce, self.plan.networks
                )
            trust, size = state(f"trust/{block.parameters[0]}", self.data.full((), 1)), sum(x.numel() for x in free)
            if not block.coupled:
                return newton_step(objective, free, trust, _CONJUGATE_GRADIENTS * (size > 1), reduce, rate)
            iterations = 0 if rate < 1 else 1 if block.local or size <= DENSE else _COUPLED_GRADIENTS
            factorize = self._factorize(block, rate, "step")
            return newton_step(objective, free, trust, iterations, reduce, rate, factorize, not block.regression)

    def _is_damped(self, block: Block) -> bool:
        """Whether a minibatch alone informs it, or the values that it is the scale of."""
        below = self.plan.pooling.shifted.get(block, frozenset())
        return any(map(self._is_summed, [block, *(b for b in self.plan.pooling.together if below & {*b.parameters})]))
