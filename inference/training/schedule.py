"""Over-relaxation and the stopping rule, chosen once for a fit."""

from dataclasses import dataclass, replace
from itertools import pairwise

from ..options import FitOptions
from ..svi.engine import Engine
from ..svi.steps import HELD_STEPS
from ..sweep.protocol import SHORT_DOCUMENT, Sweep
from ..sweep.responsibilities import MANY_TOPICS

SWEEPS = 5  # in one step over all documents
_OPENING = 2.4  # the over-relaxation factor of the first step
# The reciprocals of the Chebyshev nodes on [0.02, 1.1]. Together they carry slow modes about 30 plain sweeps ahead, and
# damp the fast ones that the first, alone, would blow up.
_CHEBYSHEV = (21.5, 0.93, 4.1, 1.8, 1.14)
STEADY = (1.8, 1.4, 1.0, 0.6)  # the factor of all sweeps after 0, 1, 2 and more falls of the objective
_MANY_DOCUMENTS = 2000  # from which plain LDA, however few its topics, gains from k-means
_GRADIENT_STEPS = 40  # at least; Adam's steps are short, so a small gain says little


def relaxations(history: list[float]) -> tuple[float, ...]:
    """Return the over-relaxation factor of each sweep of the next step, given the objective of each step so far."""
    # Over-relaxation can end in a cycle, and a fall of the objective is its sign.
    if falls := sum(after < before for before, after in pairwise(history)):
        return (STEADY[min(falls, len(STEADY) - 1)],) * SWEEPS
    return _CHEBYSHEV if history else (_OPENING,) * SWEEPS


@dataclass(frozen=True)
class Schedule:
    """How the topics start, how sweeps are made, and when the steps end."""

    k_means: bool  # topics start from clusters of documents
    sweep: Sweep
    tolerance: float  # in nats a token and step
    patience: int = 3  # steps over which the gain is averaged
    least_steps: int = 8

    @classmethod
    def choose(cls, engine: Engine, options: FitOptions, counts_a_document: float) -> "Schedule":
        """Return the schedule for a story, given the corpus's mean number of non-zero counts in a document."""
        plan, fn = engine.plan, engine.current.words.fn
        widths = [part.width for part in getattr(fn, "components", ()) if plan.likelihood.has_e_step]
        is_wide, is_long = max(widths, default=0) > MANY_TOPICS, counts_a_document > SHORT_DOCUMENT
        is_multinomial = bool(widths) and fn.concentration is None
        is_exact = options.method == "collapsed" and not options.batch_size and not engine.autograd_blocks
        is_lda = is_multinomial and is_exact and not plan.blocks and (is_wide or len(widths) == 1)
        sweep = Sweep(learn=True)
        if is_lda or (is_wide and is_multinomial):
            # A word's repeats in a document would hold each other in their topic: through the topic's words if they are
            # many, as in a long document, and through the document's mixture if its topics have few tokens each.
            sweep = Sweep(learn=True, gauss_seidel=True, whole_entries=1 if is_long else 2 * is_wide)
        k_means = is_wide or (is_lda and engine.data.num_documents >= _MANY_DOCUMENTS)
        schedule = cls(k_means, sweep, 3e-3 if options.batch_size else 1e-3)
        if is_lda or (is_multinomial and is_exact and is_long):
            # These go on trading words between topics, for gains that held-out text hardly feels.
            schedule = replace(schedule, tolerance=3e-3, patience=2, least_steps=5)
        if any(v.absorbing for v in plan.variances.values()) or any(block.waits for block in plan.blocks):
            schedule = replace(schedule, least_steps=schedule.least_steps + HELD_STEPS)
        if not all(block.newton for block in plan.blocks):
            schedule = replace(schedule, least_steps=_GRADIENT_STEPS)
        return schedule if options.tolerance is None else replace(schedule, tolerance=options.tolerance)

    def has_converged(self, history: list[float]) -> bool:
        """The stopping rule for steps over all documents."""
        recent = history[-self.patience - 1 :]
        return len(history) >= self.least_steps and max(recent) - min(recent) < self.tolerance * self.patience

    def has_converged_by_epoch(self, history: list[float], batches: int) -> bool:
        """The stopping rule for minibatches. They differ, so only whole epochs can be compared."""
        if len(history) % batches or len(history) < max(2 * batches, self.least_steps, 30):
            return False
        return abs(sum(history[-batches:]) - sum(history[-2 * batches : -batches])) < self.tolerance * batches
