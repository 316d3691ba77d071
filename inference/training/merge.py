"""Merge moves for stories that learn how much to use each topic (Bryant and Sudderth 2012).

Under a stick-breaking or any learned asymmetric prior, two halves of one topic fit the words as well as the whole, and
the collapsed objective, which charges nothing for a topic, even prefers them. The ELBO does charge, so it judges here.
"""

from dataclasses import replace

from torch import Tensor

from ...models.core.mixture import log_rising
from ..likelihoods.mixture import MixtureEStep
from ..program import posterior_mean
from ..svi.dirichlet import log_evidence
from ..svi.engine import Engine
from ..svi.steps import HELD_STEPS, m_step
from ..sweep.sums import summing_dtype

_EMPTY = 1e-3  # of the tokens; a topic with fewer is left alone
_PRIOR_STEPS = 12  # in which the prior follows a merge, before sweeps could fill the emptied topic again


def merge_topics(engine: Engine) -> bool:
    """Merge those pairs of nearest topics whose union has a higher ELBO. Returns whether there were any."""
    e_step = engine.e_step
    if (
        not isinstance(e_step, MixtureEStep)
        or len(e_step.topical) != 1
        or not (links := e_step.links[e_step.topical[0]])
    ):
        return False
    (index,), (name, cells) = e_step.topical, links[-1]
    table, shares = e_step.tables[index], e_step.shares[name]
    if cells != slice(None) or not table.site or table.layout.index or not engine.plan.dependencies.parents[name]:
        return False
    is_shared, is_asymmetric = (shares.prior == shares.prior[:1]).all(), (shares.prior != shares.prior[:, :1]).any()
    if not (is_shared and is_asymmetric and (table.base == table.base[:, :1]).all()):  # seeded topics are meant to stay
        return False
    has_merged = False
    while pairs := _improving_pairs(engine, e_step, index, name):
        has_merged, touched = True, set[int]()
        for kept, emptied in pairs:
            if not touched & {kept, emptied}:
                touched |= {kept, emptied}
                for counts in table.counts, shares.counts:
                    counts[:, kept] += counts[:, emptied]
                    counts[:, emptied] = 0
        table.set_counts(table.counts)
        e_step.set_collapsed(e_step.collapsed)  # forgets the tokens' responsibilities
        for _ in range(_PRIOR_STEPS):
            m_step(engine, HELD_STEPS, local=False)
    if has_merged:  # collapsed sweeps keep feeding an emptied topic a little, so its prior would never settle
        engine.plan = engine.program.plan = replace(engine.plan, watched=(), accelerated=())
        engine.optimizer.pop("shared/drift", None)
    return has_merged


def _improving_pairs(engine: Engine, e_step: MixtureEStep, index: int, name: str) -> list[tuple[int, int]]:
    """Return the pairs whose merge raises the ELBO, the best first. The responsibilities are kept, and added."""
    data, table, shares = engine.data, e_step.tables[index], e_step.shares[name]
    mixture = engine.program.trace(data, posterior_mean, engine.posterior()).words.fn
    joint = mixture.components[index].joint(data.counts)
    responsibilities, totals = joint / mixture.probabilities(data.counts)[:, None], table.counts.sum(0)
    roots, is_used = (table.counts / totals.clamp_min(1)).sqrt(), totals > _EMPTY * totals.sum()
    nearest = (roots.T @ roots).where(is_used, -1).fill_diagonal_(-1).argmax(1).tolist()
    pairs = sorted({(min(k, j), max(k, j)) for k, j in enumerate(nearest) if is_used[k] and is_used[j] and j != k})

    dtype = summing_dtype(totals)

    def of_documents(topics: list[int]) -> Tensor:
        share, prior, counts = (x[:, topics].sum(1).to(dtype) for x in (responsibilities, shares.prior, shares.counts))
        return log_rising(prior, counts.clamp_min(0)).sum() - (data.counts.values * share.xlogy(share)).sum()

    def of_words(topics: list[int]) -> Tensor:
        return log_evidence(table.base[:, 0].to(dtype), table.counts[:, topics].sum(1).to(dtype), None, False)

    gains = {}
    for j, k in pairs:
        (documents,) = engine.runtime.processes.sum([of_documents([j, k]) - of_documents([j]) - of_documents([k])])
        gains[j, k] = float(documents * data.plate_size / data.size + of_words([j, k]) - of_words([j]) - of_words([k]))
    return sorted((pair for pair in pairs if gains[pair] > 0), key=gains.__getitem__, reverse=True)
