"""Content units: one document retells another, fact by fact.

The two are unrelated, or share facts in any order, or tell them in the same order. Each sentence of the retelling
takes nothing, a clause or the whole from each sentence of the source. Its word pieces come from what it takes, and
from a background that holds the theme of both documents. Nothing fixes how many facts are shared.
"""

import pyro
import pyro.distributions as dist
import torch
from pyro.distributions import constraints

from differentia.models.units.data import Pair, Retold

RELATIONS = ("unrelated", "any order", "same order")
LINKS = ("nothing", "clause", "whole")


def model(
    pair: Pair,
    link_rate: float = 0.7,  # links for each sentence, in related documents
    whole_rate: float = 0.01,  # a whole's odds against a clause's
    clause_size: float = 1.8,  # pieces that a clause brings beyond the background's
    drift: float = 0.05,  # how far facts move in the same order, as a share of the document
    strays: float = 0.05,  # links that break the order, or that unrelated documents have
    opening: float = 4.0,  # how much likelier the first sentences are to be linked
    unseen: float = 900.0,  # pieces that the documents happen to lack; it matters for short ones
    rarest: float = 0.0007,  # a word's pieces come together, so in long documents none may count as rarer
    order_prior: float = 0.45,  # the chance of the same order
) -> None:
    source, retelling = pair.source, pair.retelling
    relation = pyro.sample("relation", dist.Categorical(pair.uses.new_tensor([0.1, 0.9 - order_prior, order_prior])))

    # Longer sentences hold more facts, and two openings tend to say the same whatever the order of the rest.
    sentences = 2 / (1 / source.size + 1 / retelling.size)
    anywhere = link_rate * sentences * source.shares[:, None] * retelling.shares * pair.allowed
    near = (-pair.gaps / drift).exp()
    in_order = anywhere * (strays + (1 - strays) * near / near.mean())
    anywhere[0, 0] = in_order[0, 0] = opening * anywhere[0, 0]
    odds = torch.stack([strays * anywhere, anywhere, in_order])[relation]

    background = (pair.uses / (pair.uses.sum() + unseen)).clamp_min(rarest)

    with pyro.plate("retold sentences", retelling.size, dim=-1):
        with pyro.plate("source sentences", source.size, dim=-2):
            link = pyro.sample("links", dist.Categorical(torch.stack([odds**0, odds, whole_rate * odds], -1)))
        taken = (link == 1).double() * clause_size + (link == 2) * source.lengths[:, None]
        pyro.sample("pieces", Retold(retelling.lengths, background, taken, source), obs=retelling.pieces)


def guide(pair: Pair) -> None:
    """Given the relation, the links are independent."""
    even = pair.uses.new_full((len(RELATIONS), pair.source.size, pair.retelling.size, len(LINKS)), 1 / 3)
    relations = pyro.param("relation.probs", even[:, 0, 0, 0].clone(), constraint=constraints.simplex)
    links = pyro.param("links.probs", even, constraint=constraints.simplex)
    relation = pyro.sample("relation", dist.Categorical(relations))
    with (
        pyro.plate("retold sentences", pair.retelling.size, dim=-1),
        pyro.plate("source sentences", pair.source.size, dim=-2),
    ):
        pyro.sample("links", dist.Categorical(links[relation]))
