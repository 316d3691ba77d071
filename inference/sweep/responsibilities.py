"""The responsibilities of each entry (non-zero count), in the one layout that all back ends and checkpoints share.

An entry keeps a responsibility for each topic while that takes little room. Otherwise the topics are dealt into `SLOTS`
strata. A sweep finds each stratum's exact share, and gives all of it to one of its topics, drawn in proportion to
their own shares. So expected counts are right on average, a topic that matters to an entry is nearly always drawn, and
what is kept and written for an entry does not grow with the topics. The noise also shakes a fit out of poor optima.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...models import Counts, Own
from ...models.core.mixture import Component
from ..runtime import Runtime

SLOTS = 8
MANY_TOPICS = 32  # more than this
_MOST_DENSE = 1 << 24  # entries x topics
# An entry's draw is ((word · WORD_STEP + its document's salt) mod DRAWS + 1/2) / DRAWS.
WORD_STEP, _SALT_STEP, DRAWS = 5_184_445, 6_332_381, 1 << 23
_ENTRIES_AT_ONCE = 1 << 16


def is_sparse(entries: float, width: int, forced: bool | None = None) -> bool:
    return MANY_TOPICS < width < 2**15 and (entries * width > _MOST_DENSE if forced is None else forced)


def state_bytes(entries: float, topics: int) -> int:
    """For one of so many entries, in a mixture of topics and one row."""
    number = torch.get_default_dtype().itemsize
    return number + ((number + 2) * SLOTS if is_sparse(entries, topics) else number * topics)


def widest(components: Sequence[Component]) -> int:
    return max(range(len(components)), key=lambda i: (components[i].width, not isinstance(components[i], Own)))


def strata(width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The topics as turns x SLOTS, a column a stratum, and which count: the last turn ends at the last topic."""
    firsts, slots = torch.arange(0, width, SLOTS, device=device)[:, None], torch.arange(SLOTS, device=device)
    topics = firsts.clamp_max(width - SLOTS) + slots
    return topics, topics >= firsts


class Responsibilities:
    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        self.wide, self.sweeps = widest(components), counts.offsets.new_zeros(1)
        self.width = components[self.wide].width
        self.is_sparse = collapsed and is_sparse(counts.num_entries, self.width, runtime.draws_topics)
        entries, like = counts.num_entries if collapsed else 0, counts.values
        widths = [SLOTS if self.is_sparse and i == self.wide else part.width for i, part in enumerate(components)]
        self.shares = [_zeros(entries, width, like.dtype, like.device) for width in widths]
        self.topics = _zeros(entries * self.is_sparse, SLOTS, torch.int16, like.device)  # whose the wide shares are
        self.salts = _salts(counts) if self.is_sparse else counts.offsets[:0]
        self.rounds: list[Tensor] = []  # after a sweep in rounds, the wide table's counts from each but the last

    def next_salts(self) -> Tensor:
        """Each document's, for one more sweep. With the same draws in every sweep, a fit would stick where it is."""
        if not self.is_sparse:
            return self.salts
        mixed = self.salts.add(self.sweeps.add_(1), alpha=WORD_STEP) % DRAWS * _SALT_STEP
        return (mixed ^ (mixed >> 23)) % DRAWS

    def state(self) -> dict[str, Tensor]:
        state = {str(index): part for index, part in enumerate(self.shares)}
        state |= {f"rounds/{index}": counts for index, counts in enumerate(self.rounds)}
        sparse = {"topics": self.topics, "sweeps": self.sweeps}
        return state | sparse if self.is_sparse else state

    def restore(self, state: dict[str, Tensor]) -> None:
        """The tensors are on the host, and on a CPU the large ones are kept without a copy."""
        if not state:
            return
        if self.is_sparse and "topics" not in state:  # format 1 has a share for every topic
            state = state | self._thinned(state[str(self.wide)])
        for index, own in enumerate(self.shares):  # a kernel may hold the narrow ones as parts of one array
            self.shares[index] = _taken(state[str(index)], own) if index == self.wide else own.copy_(state[str(index)])
        if self.topics.device.type == "cpu":
            self.rounds = [state[name] for name in sorted(state) if name.startswith("rounds/")]
        if self.is_sparse:
            self.topics = _taken(state["topics"], self.topics)
            self.sweeps.fill_(int(state.get("sweeps", 0)))

    def _thinned(self, dense: Tensor) -> dict[str, Tensor]:
        """Each stratum's largest share. The rest is not left out of the next sweep's factors, which does no harm."""
        topics, counted = strata(self.width, dense.device)
        parts = [(piece[:, topics] * counted).max(1) for piece in dense.split(_ENTRIES_AT_ONCE)]
        return {
            str(self.wide): torch.cat([part.values for part in parts]),
            "topics": torch.cat([topics.gather(0, part.indices).short() for part in parts]),
        }


def _salts(counts: Counts) -> Tensor:
    """From a document's words alone, so that it draws alike in any batch or process."""
    before = torch.cat([counts.offsets[:1] * 0, counts.words.cumsum(0)])[counts.offsets]
    return before.diff() % DRAWS * _SALT_STEP % DRAWS


def _zeros(rows: int, width: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    if device.type != "cpu":
        return torch.zeros(rows, width, dtype=dtype, device=device)
    # numpy asks the system for zeroed pages, and large ones, so this costs nothing until it is used.
    return torch.from_numpy(np.zeros((rows, width), torch.empty(0, dtype=dtype, device="cpu").numpy().dtype))


def _taken(saved: Tensor, own: Tensor) -> Tensor:
    return saved.view(own.shape) if saved.device == own.device else own.copy_(saved)
