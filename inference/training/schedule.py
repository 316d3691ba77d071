"""Over-relaxation, annealing and the stopping rule, chosen once for a fit."""

from dataclasses import dataclass, replace
from itertools import pairwise

from ..options import FitOptions
from ..svi.engine import Engine
from ..svi.steps import HELD_STEPS
from ..sweep.protocol import SHORT_DOCUMENT
from ..sweep.responsibilities import MANY_TOPICS

SWEEPS = 5  # in one step over all documents
# The reciprocals of the Chebyshev nodes on [0.02, 1.1]. Together they carry slow modes about 30 plain sweeps ahead, and
# damp the fast ones that the first, alone, would blow up.
_CHEBYSHEV = (21.5, 0.93, 4.1, 1.8, 1.14)
STEADY = (1.8, 1.4, 1.0, 0.6)  # the factor of all sweeps after 0, 1, 2 and more falls of the objective
_MANY_DOCUMENTS = 2000  # from which plain LDA, however few its topics, gains from k-means
_GRADIENT_STEPS = 40  # at least; Adam's steps are short, so a small gain says little
_DRIFT = 10  # times the tolerance: how far learned priors may still be from their end


@dataclass(frozen=True)
class Schedule:
    """How the sweeps of each step are made, and when the steps end."""

    k_means: bool = False  # topics start from clusters of documents
    gauss_seidel: bool = False
    whole_entries: int = 0  # as in `sweep.protocol.Factors`
    # Added to the documents' priors in the first steps, so that they do not settle on topics that are still noise.
    annealing: tuple[float, ...] = (1.0, 0.6, 0.3, 0.1)
    opening: tuple[float, ...] = (STEADY[0],) * 3  # the factor of each step before the Chebyshev factors begin
    tolerance: float = 1e-3  # in nats a token and step
    patience: int = 3  # steps over which the gain is averaged
    least_steps: int = 8

    @classmethod
    def choose(cls, engine: Engine, options: FitOptions, counts_a_document: float) -> "Schedule":
        """The schedule for a story, given the corpus's mean number of non-zero counts in a document."""
        plan, fn, schedule = engine.plan, engine.current.words.fn, cls(tolerance=3e-3 if options.batch_size else 1e-3)
        widths = [part.width for part in getattr(fn, "components", ()) if plan.likelihood.has_e_step]
        is_wide, is_multinomial = max(widths, default=0) > MANY_TOPICS, bool(widths) and fn.concentration is None
        only_sweeps = options.method == "collapsed" and not plan.blocks and not options.batch_size
        # Documents with fewer words than there are topics need annealing to find them.
        is_lda = is_multinomial and only_sweeps and (is_wide or (len(widths) == 1 and counts_a_document > widths[0]))
        if is_wide or is_lda:
            # Annealing would drown a document among many topics, and undo a start from clusters.
            k_means = is_wide or engine.data.num_documents >= _MANY_DOCUMENTS
            schedule = replace(schedule, k_means=k_means, annealing=(), gauss_seidel=is_multinomial)
        if schedule.gauss_seidel:
            # A word's repeats in a document would hold each other in their topic: through the topic's words if they are
            # many, as in a long document, and through the document's mixture if its topics have few tokens each.
            schedule = replace(schedule, whole_entries=1 if counts_a_document > SHORT_DOCUMENT else 2 * is_wide)
        if is_lda:
            schedule = replace(schedule, opening=(2.4,), least_steps=5)
        if is_lda and is_wide:  # many topics go on trading words for gains that held-out text hardly feels
            schedule = replace(schedule, tolerance=3e-3, patience=2, least_steps=4)
        if any(v.absorbing for v in plan.variances.values()) or any(block.waits for block in plan.blocks):
            schedule = replace(schedule, least_steps=schedule.least_steps + HELD_STEPS)
        if not all(block.newton for block in plan.blocks):
            schedule = replace(schedule, least_steps=_GRADIENT_STEPS)
        return schedule if options.tolerance is None else replace(schedule, tolerance=options.tolerance)

    def annealing_at(self, step: int) -> float:
        return self.annealing[step] if step < len(self.annealing) else 0

    def relaxations(self, history: list[float]) -> tuple[float, ...]:
        """The over-relaxation factor of each sweep of the next step, given the objective of each step so far."""
        # Over-relaxation can end in a cycle, and a fall of the objective is its sign.
        if falls := sum(after < before for before, after in pairwise(history)):
            return (STEADY[min(falls, len(STEADY) - 1)],) * SWEEPS
        return (self.opening[len(history)],) * SWEEPS if len(history) < len(self.opening) else _CHEBYSHEV

    def has_converged(self, history: list[float], drift: float) -> bool:
        """The stopping rule for steps over all documents. `drift` is that of the learned priors."""
        if len(history) < self.least_steps:
            return False
        recent = history[-self.patience - 1 :]
        return max(recent) - min(recent) < self.tolerance * self.patience and drift < self.tolerance * _DRIFT

    def has_converged_by_epoch(self, history: list[float], drift: float, batches: int) -> bool:
        """The stopping rule for minibatches. They differ, so only whole epochs can be compared."""
        if len(history) % batches or len(history) < max(2 * batches, self.least_steps, 30):
            return False
        gain = (sum(history[-batches:]) - sum(history[-2 * batches : -batches])) / batches
        return abs(gain) < self.tolerance and drift < self.tolerance * _DRIFT
