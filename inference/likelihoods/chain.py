"""The E-step of an `AspectChain`: forward-backward, and the expected counts that it leaves."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ...models import AspectChain, Data, StoryError
from ...models.core.chain import TINY
from ...models.core.sentences import SECTIONS, TENTHS
from ..analysis.contract import check_learned, is_normalised, listed, origin_of
from ..analysis.dependencies import sources_of
from ..analysis.handlers import Trace
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..runtime import Runtime
from ..sweep.sums import summing_dtype
from ..sweep.trial import triton_serves
from .base import EStep, Likelihood, Sweep
from .statistics import Statistic

_LEAST_WORK = 200_000  # tokens x aspects; below it torch is done before numba has been imported
_TRIAL_DOCUMENTS = 4


class ChainCounts(NamedTuple):
    """The result of a pass."""

    terms: Tensor  # rows x terms x aspects: fresh draws
    steps: Tensor  # transitions, shaped like `AspectChain.chances`
    copies: Tensor  # tokens that are copies, and those that could have been but are not
    chances: Tensor  # sentences x aspects: the posterior
    log_likelihood: Tensor  # documents


def expect(chain: AspectChain, table: Tensor | None = None) -> ChainCounts:
    """One pass, compiled where that pays. `table` replaces the chain's own probabilities of terms."""
    table = (chain.term_table() if table is None else table).detach().clamp_min(TINY)
    kind = "chain", table.shape[-1]
    if len(chain.sentences.terms) and triton_serves(table, kind, partial(_trial, chain, table)):
        return expect_on_gpu(chain, table)
    pays = table.device.type == "cpu" and len(chain.sentences.terms) * table.shape[-1] >= _LEAST_WORK
    return (expect_compiled if pays else expect_with_torch)(chain, table)


def expect_with_torch(chain: AspectChain, table: Tensor) -> ChainCounts:
    """By autograd: a probability times the log-likelihood's derivative in it is its expected count."""
    inputs = table, chain.chances, torch.stack([chain.repeats, 1 - chain.repeats])
    leaves = [each.detach().to(summing_dtype(table)).requires_grad_() for each in inputs]  # gradients sum over tokens
    with torch.enable_grad():
        emissions = chain.log_emissions(chain.sentences, leaves[0], *leaves[2])
        log_likelihood = chain.forward(emissions, leaves[1])
        *slopes, chances = torch.autograd.grad(log_likelihood.sum(), [*leaves, emissions], materialize_grads=True)
    terms, steps, copies = (leaf.detach() * slope for leaf, slope in zip(leaves, slopes, strict=True))
    return ChainCounts(*(each.detach().to(table.dtype) for each in (terms, steps, copies, chances, log_likelihood)))


def expect_compiled(chain: AspectChain, table: Tensor) -> ChainCounts:
    from .chain_kernel import sweep_sentences

    text, size, lexicon = chain.sentences, table.shape[-1], chain.sentences.lexicon
    cells, steps = (each.detach().reshape(-1, size).double().contiguous().numpy() for each in (table, chain.chances))
    chances = np.zeros((len(text.sections), size))
    out = (np.zeros(cells.shape), np.zeros(steps.shape), np.zeros(2), chances, np.zeros(text.num_documents))
    arrays = text.document_offsets, text.token_offsets, text.terms, chain.places().numpy(), text.opens
    kinds = lexicon.num_words, lexicon.num_words if chain.function_words is None else lexicon.num_terms
    rows, repeats = chain.rows().numpy(), float(chain.repeats.detach())
    sweep_sentences((0,) * size, (*arrays, lexicon.num_terms), rows, kinds, cells, steps, repeats, out)
    found = ChainCounts(*(torch.from_numpy(array).to(table.dtype) for array in out))
    return found._replace(terms=found.terms.view(table.shape), steps=found.steps.view(chain.chances.shape))


def expect_on_gpu(chain: AspectChain, table: Tensor) -> ChainCounts:
    from .chain_triton import sweep_chain

    return ChainCounts(*sweep_chain(chain, table))


def _trial(chain: AspectChain, table: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Both passes over the first few documents, under a table that tells the aspects apart."""
    text, few = chain.sentences, copy.copy(chain)
    documents = text.document_offsets[: _TRIAL_DOCUMENTS + 1]
    tokens, own = text.token_offsets[: documents[-1] + 1], slice(documents[-1])
    terms, sections, opens = text.terms[: tokens[-1]], text.sections[own], text.opens[own]
    few.sentences = replace(
        text, document_offsets=documents, token_offsets=tokens, terms=terms, sections=sections, opens=opens
    )
    few.index = tuple(ids[:_TRIAL_DOCUMENTS] for ids in chain.index)
    table = table * (1 + torch.arange(table.numel(), device=table.device).view(table.shape).sin() / 2)
    return zip(expect_on_gpu(few, table), expect_with_torch(few, table), strict=True)


class ChainEStep(EStep):
    """Expected counts of each aspect's terms and of each transition between aspects."""

    last: ChainCounts  # of the last pass

    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        super().__init__(plan, data, trace, runtime, earlier)
        self.read(trace)
        empty = self.chain.term_table(), self.chain.chances, data.full(2, 0)
        self.tables = earlier.tables if earlier else [Statistic(each.new_zeros(each.shape)) for each in empty]

    def read(self, trace: Trace) -> None:
        self.chain: AspectChain = trace.words.fn
        self._has_moved = True

    def set_pass(self, counts: ChainCounts) -> None:
        """Let these counts serve until the story's parameters move."""
        self.last, self.swept, self._has_moved = counts, [*counts[:3]], False

    def sweep(self, settings: Sweep) -> Tensor:
        """The pass is exact, so another before the story has moved would give the same."""
        if self._has_moved:
            self.set_pass(expect(self.chain))
        if settings.learn:
            self.update_statistics(1, 1)
        return self.last.log_likelihood

    def terms(self, trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        chain, (terms, steps, copies) = trace.words.fn, (table.counts for table in self.tables)
        words, function_words = terms.transpose(1, 2).tensor_split([self.data.num_words], -1)
        pairs = [
            (words.reshape(chain.words.shape), chain.words),
            (function_words.sum(0), chain.function_words),
            (steps, chain.chances),
            (copies, torch.stack([chain.repeats, 1 - chain.repeats])),
        ]
        for counts, table in pairs:
            if table is not None and table.requires_grad:
                yield False, (counts * table.clamp_min(1e-15).log()).sum()

    def topic_use(self) -> tuple[Tensor, Tensor]:
        none = self.data.full((self.data.size, 0), 0)
        return none, none


class ChainLikelihood(Likelihood):
    """The analysis of an `AspectChain`."""

    e_step = ChainEStep

    @staticmethod
    def check(probe: Probe) -> None:
        chain, data, label = probe.words.fn, probe.data, f"the site '{probe.words.name}'"
        if probe.words.value is not data.sentences or chain.sentences is not data.sentences:
            raise StoryError(f"{label} must be given batch.sentences, and observed with obs=batch.sentences")
        size, leading = len(chain.roles), tuple(chain.words.shape[: len(chain.index)])
        steps = (TENTHS, len(SECTIONS), size + 1, size)
        shapes = {
            "words": [(*leading, size, data.num_words)],
            "chances": [steps, (*leading, *steps)],
            "function_words": [(size, len(data.sentences.lexicon.function_words))],
            "repeats": [()],
        }
        for name, allowed in shapes.items():
            if (value := getattr(chain, name)) is None:
                continue
            what = f"{label}: its {name}{origin_of(value, probe.leaves)}"
            if local := [n for n in sources_of(value, probe.leaves) if n in probe.sites and probe.sites[n].local]:
                raise StoryError(f"{what} depend on {listed(local)}, in the documents' plate; move that out")
            if value.shape not in allowed:
                raise StoryError(f"{what} have shape {tuple(value.shape)}, not {' or '.join(map(str, allowed))}")
            if not (0 <= value < 1 if name == "repeats" else is_normalised(value)):
                rule = "be a probability below 1" if name == "repeats" else "sum to 1 in each row"
                raise StoryError(f"{what} must {rule}")
        for extent, ids in zip(leading, chain.index, strict=True):
            if ids.shape != (data.size,) or ids.is_floating_point() or ids.min() < 0 or ids.max() >= extent:
                raise StoryError(f"{label} needs for each document an index below {extent}")
        check_learned(probe.learned, 0, data, probe.leaves)

    @staticmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        return [], [table for table in (fn.words, fn.chances, fn.function_words, fn.repeats) if table is not None]

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        """One more word of a document's last sentence."""
        counts, text = data.counts, fn.sentences
        aspects = expect(fn).chances[text.on_device(text.document_offsets[1:] - 1)][counts.documents]
        drawn = (aspects * fn.term_table()[fn.rows()[counts.documents], counts.words]).sum(1)
        lengths = counts.lengths[counts.documents]
        return drawn.lerp(counts.values / lengths.clamp_min(1), fn.repeats * (lengths > 0))
