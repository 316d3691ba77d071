"""Feeding the GPU's kernel, and the small problem on which it must first agree with torch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ...models import Counts, Own, Topics
from ...models.core.mixture import Component
from ..runtime import Runtime
from .fused import Fused
from .protocol import Expected, Factors, Sweep
from .responsibilities import SLOTS, is_sparse
from .sums import MOST_ADDITIONS
from .torch_backend import TorchSweeper
from .trial import triton_serves

_TILE = 512  # entries x lanes at once; with twice as many, the registers spill
_MOST_ENTRIES = 64  # of a tile; an abstract has about so many


class TritonSweeper(Fused):
    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
        widths = tuple(0 if isinstance(component, Own) else component.width for component in components)
        runtime = replace(runtime, draws_topics=is_sparse(counts.num_entries, max(widths), runtime.draws_topics))
        kind = "mixture", widths, collapsed, runtime.draws_topics
        return counts.num_entries > 0 and triton_serves(
            counts.values, kind, partial(_trial, widths, collapsed, runtime)
        )

    def sweep(self, factors: list[Factors], concentration: Tensor | None, settings: Sweep) -> Expected:
        from .triton_kernel import sweep_documents

        main, zeros = factors[self.wide], self.counts.values.new_zeros
        sizes = [main.table.numel(), sum(self.narrow_sizes)]
        # One launch zeroes all outputs. Each begins at a multiple of 16 bytes, which the kernel is compiled for.
        lengths = [sum(sizes), main.weights.numel(), self.starts.numel(), self.size]
        padded = [length + -length % 4 for length in lengths]
        total, wide, narrow, log_likelihood = (
            part[:length] for part, length in zip(zeros(sum(padded)).split(padded), lengths, strict=True)
        )
        documents = [wide.view(main.weights.shape), narrow.view(self.starts.shape)]
        arguments = self.arguments(factors, concentration, settings)
        for first in range(0, self.size, MOST_ADDITIONS):
            sums = zeros(sum(sizes)) if first else total
            outputs = documents[0], documents[bool(self.narrow)], log_likelihood, sums
            grid = (min(MOST_ADDITIONS, self.size - first),)
            sweep_documents[grid](*arguments, *outputs, sizes[0], first, **self.constants(), enable_fp_fusion=True)
            if first:
                total += sums
        if settings.score:  # an error here would wait for the device
            log_likelihood.masked_fill_(self.outside, torch.nan)
        table, narrow_table = total.split(sizes)
        return self.expected(documents, [table.view(main.table.shape), narrow_table], log_likelihood)

    def arguments(self, factors: list[Factors], concentration: Tensor | None, settings: Sweep) -> list[Any]:
        """The kernel's inputs. Where there is none, a tensor of the same type stands in, and is not read."""
        counts, state, whole, real = self.counts, self.responsibilities, self.counts.offsets, self.counts.values
        *wide, shares = self.wide_inputs(factors)
        *narrow, narrow_shares = self.narrow_inputs(factors) if self.narrow else [whole, whole, *[real] * 5]
        bursts, relaxation = real if concentration is None else concentration.contiguous(), settings.relaxation
        return [
            *(counts.offsets, counts.words, counts.values, bursts),
            *(*wide, shares if self.collapsed else real),
            *((state.topics, state.next_salts()) if state.is_sparse else (counts.words, whole)),
            *(*narrow, narrow_shares if self.collapsed else real),
            *(self.size, counts.num_entries, counts.num_words),
            relaxation if isinstance(relaxation, Tensor) else real.new_full((), relaxation),
            *map(int, (concentration is not None, settings.score, settings.whole_entries)),
        ]

    def constants(self) -> dict[str, Any]:
        """What the kernel is compiled for."""
        state, rows = self.responsibilities, len(self.starts)
        lanes, narrow_lanes = SLOTS if state.is_sparse else _power_of_two(state.width), _power_of_two(rows)
        return {
            "WIDTH": state.width,
            "LANES": lanes,
            "ROWS": rows,
            "ROW_LANES": narrow_lanes,
            "BLOCK": max(2, min(_MOST_ENTRIES, _TILE // max(lanes, narrow_lanes))),
            "COLLAPSED": self.collapsed,
            "SPARSE": state.is_sparse,
        }


def _power_of_two(count: int) -> int:
    return 1 << max(count - 1, 0).bit_length()


def _trial(widths: tuple[int, ...], collapsed: bool, runtime: Runtime) -> Iterator[tuple[Tensor, Tensor]]:
    """A few random documents, one of them empty, under components of these widths; 0 stands for an `Own`."""
    generator, size, words = torch.Generator().manual_seed(0), 4, 100

    def random(*shape: int) -> Tensor:
        return (torch.rand(shape, generator=generator, device="cpu") + 0.05).to(runtime.device)

    dense = (random(size, words) ** 4 * 20).floor()
    dense[1] = 0
    counts, index = Counts.from_dense(dense), torch.arange(size, device=runtime.device) % 2
    components: list[Component] = [
        Topics(1, random(size, width), random(2, width, words), index)
        if width
        else Own(1, random(counts.num_entries + size))
        for width in widths
    ]

    def random_factors(part: Component) -> Factors:
        """With slopes so steep that wrong responsibilities show."""
        rows = size if isinstance(part, Own) else part.num_rows
        weights, table = random(size, part.width) / sum(widths, 1), random(*part.by_cell(part.table).shape) / words
        return Factors(weights, weights * 0.9, table, random(rows, part.width) / words / 20)

    sweepers = [kind(counts, components, collapsed, runtime) for kind in (TritonSweeper, TorchSweeper)]
    for concentration, whole_entries in (None, 0), (None, 1), (random(size) * 300, 2):
        factors = [random_factors(part) for part in components]
        settings = Sweep(score=True, relaxation=1.8, whole_entries=whole_entries)
        ours, theirs = (sweeper.sweep(factors, concentration, settings) for sweeper in sweepers)
        yield from zip(ours.document_counts, theirs.document_counts, strict=True)
        yield from zip(ours.table_counts, theirs.table_counts, strict=True)
        yield ours.log_likelihood, theirs.log_likelihood
