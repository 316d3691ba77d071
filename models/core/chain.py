"""The distribution of a document's sentences, with every sentence's aspect summed out."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from pyro.distributions import TorchDistribution, constraints
from torch import Tensor

from .roles import Roles
from .sentences import SECTIONS, TENTHS, Sentences

TINY = 1e-30


class AspectChain(TorchDistribution):
    """A hidden Markov chain: each sentence draws one aspect, given its place and the aspect before it, then its words.

    Args:
        sentences: `data.sentences`, which say how long each sentence is and where it stands.
        roles: the aspects' names.
        chances: the transition probabilities, tenths x sections x (aspects + 1) x aspects, from `aspect_chances`.
            The last of the previous aspects stands for none, at the start of a document or section. It may have the
            leading dimensions of `words`.
        words: aspects x words, with one more leading dimension for each of `index`.
        *index: for each document, its row of `words`, such as `batch.groups`.
        function_words: aspects x function words, or None to pass over them.
        repeats: the probability that a word is a copy of an earlier word of its document. What a document keeps saying
            then tells nothing about a sentence's aspect, nor about the group.

    Whether a token is a function word is taken as given. `log_prob` gives one value a document.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    support = constraints.independent(constraints.nonnegative, 1)

    def __init__(
        self,
        sentences: Sentences,
        roles: Roles,
        chances: Tensor,
        words: Tensor,
        *index: Tensor,
        function_words: Tensor | None = None,
        repeats: Tensor | float = 0.0,
    ) -> None:
        self.sentences, self.roles, self.index = sentences, roles, index
        self.chances, self.words, self.function_words = chances, words, function_words
        self.repeats = repeats if isinstance(repeats, Tensor) else words.new_full((), repeats)
        super().__init__(validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "AspectChain":
        expanded = copy.copy(self)
        TorchDistribution.__init__(expanded, torch.Size(batch_shape), validate_args=False)
        return expanded

    def rows(self) -> Tensor:
        """Return each document's row of `words`, with several indexes flattened into one."""
        rows = torch.zeros(self.sentences.num_documents, dtype=torch.long, device=self.words.device)
        for extent, ids in zip(self.words.shape, self.index, strict=False):
            rows = rows * extent + ids
        return rows

    def places(self) -> Tensor:
        """Return each sentence's row of `chances`."""
        text = self.sentences
        places = text.on_device(text.places)
        if self.chances.dim() == 4:
            return places
        return places + self.rows()[text.on_device(text.documents)] * TENTHS * len(SECTIONS)

    def term_table(self) -> Tensor:
        """Return the emission probabilities, rows x terms x aspects. Ignored function words have probability 1."""
        size, lexicon = len(self.roles), self.sentences.lexicon
        words = self.words.reshape(-1, size, lexicon.num_words)
        rest = words.new_ones(()) if self.function_words is None else self.function_words
        return torch.cat([words, rest.expand(len(words), size, len(lexicon.function_words))], -1).transpose(1, 2)

    def log_prob(self, value: Tensor) -> Tensor:
        if not isinstance(value, Sentences):
            if not torch.equal(value, self.sentences.dense):  # as Pyro's tools may hand the observation back
                raise TypeError("an AspectChain scores sentences in their order, and a plain tensor of counts has none")
            value = self.sentences
        emissions = self.log_emissions(value, self.term_table(), self.repeats, 1 - self.repeats)
        return self.forward(emissions, self.chances)

    def log_emissions(self, text: Sentences, table: Tensor, copied: Tensor, fresh: Tensor) -> Tensor:
        """Return sentences x aspects: the log probability of each sentence's words."""
        sentences, terms, shares = map(text.on_device, (text.token_sentences, text.terms, text.earlier_shares))
        cells = self.rows()[text.on_device(text.documents)][sentences] * table.shape[1] + terms
        drawn = table.reshape(-1, table.shape[-1]).index_select(0, cells)
        mixed = torch.where(shares[:, None] < 0, drawn, fresh * drawn + copied * shares[:, None])
        logs = mixed.clamp_min(TINY).log()
        if self.function_words is None:
            logs = logs * (terms < text.lexicon.num_words)[:, None]
        return logs.new_zeros(len(text.sections), table.shape[-1]).index_add(0, sentences, logs)

    def forward(self, log_emissions: Tensor, chances: Tensor) -> Tensor:
        """Return each document's log likelihood, by the forward algorithm over all documents at once."""
        text, size = self.sentences, len(self.roles)
        order, widths = text.on_device(text.by_rank[0]), text.by_rank[1]
        peaks = log_emissions.detach().amax(1)
        emissions = (log_emissions - peaks[:, None]).exp()[order]
        steps = chances.reshape(-1, size + 1, size)[self.places()[order]]
        opens = text.on_device(text.opens)[order, None]
        belief, totals = emissions.new_zeros(text.num_documents, size), [peaks[:0]]
        for emission, step, is_first in zip(*(part.split(widths) for part in (emissions, steps, opens)), strict=True):
            following = (belief[: len(step), :, None] * step[:, :size]).sum(1)
            joint = (torch.where(is_first, step[:, size], following) * emission).clamp_min(TINY)
            totals.append(joint.sum(1))
            belief = joint / totals[-1][:, None]
        owners = text.on_device(text.documents)[order]
        return peaks.new_zeros(text.num_documents).index_add(0, owners, torch.cat(totals).log() + peaks[order])

    def sample(self, sample_shape: Sequence[int] = ()) -> Sentences:
        """Draw other words for the same sentences."""
        if sample_shape:
            raise NotImplementedError("an AspectChain draws one corpus at a time")
        return self.sample_with_aspects(np.random.default_rng(int(torch.randint(2**62, (), device="cpu"))))[0]

    def sample_with_aspects(self, random: np.random.Generator) -> tuple[Sentences, np.ndarray]:
        text, size, num_words = self.sentences, len(self.roles), self.sentences.lexicon.num_words
        chances, table, rows, places = (
            t.detach().cpu().numpy() for t in (self.chances, self.term_table(), self.rows(), self.places())
        )
        chances, aspects = chances.reshape(-1, size + 1, size), np.zeros(len(text.sections), np.int64)
        for now in np.split(text.by_rank[0], np.cumsum(text.by_rank[1])[:-1]):
            odds = chances[places[now], np.where(text.opens[now], size, aspects[now - 1])]
            aspects[now] = (np.log(odds + TINY) + random.gumbel(size=odds.shape)).argmax(1)
        terms, owners = text.terms.copy(), text.documents[text.token_sentences]
        sources = rows[owners] * size + aspects[text.token_sentences]
        kinds = [(0, num_words), (num_words, table.shape[1])][: 1 if self.function_words is None else 2]
        for low, high in kinds:
            tokens = np.flatnonzero((text.terms >= low) & (text.terms < high))
            for source in np.unique(sources[tokens]):
                own = tokens[sources[tokens] == source]
                shares = table[source // size, low:high, source % size].astype(float)
                terms[own] = low + random.choice(high - low, len(own), p=shares / shares.sum())
            terms[tokens] = terms[tokens[_originals(owners[tokens], float(self.repeats), random)]]
        return replace(text, terms=terms), aspects


def _originals(owners: np.ndarray, repeats: float, random: np.random.Generator) -> np.ndarray:
    """Return for each token itself, or the earlier one of its document that it is in the end a copy of."""
    own, first = np.arange(len(owners)), owners.searchsorted(owners)
    earlier = first + (random.random(len(own)) * (own - first)).astype(np.int64)
    originals = np.where(random.random(len(own)) < repeats, earlier, own)
    for _ in range(math.ceil(math.log2(len(own) + 1))):
        originals = originals[originals]
    return originals


def aspect_chances(order: Tensor) -> Tensor:
    """The `chances` of an `AspectChain`, from log odds by tenth, section and previous aspect, stacked in that order."""
    by_place, by_section, by_previous = order.tensor_split([TENTHS, TENTHS + len(SECTIONS)], -2)
    return (
        by_place[..., :, None, None, :] + by_section[..., None, :, None, :] + by_previous[..., None, None, :, :]
    ).softmax(-1)
