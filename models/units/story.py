"""Content units: one document retells another, fact by fact.

The two are unrelated, or share facts in any order, or tell them in the same order. Each sentence of the retelling
takes nothing, a clause or the whole from each sentence of the source. Its word pieces come from what it takes, and
from a background that holds the theme of both documents. Nothing fixes how many facts are shared.

Save this as my_units.py, edit it, and run `differentia units FILES --model my_units.py`.
"""

import pyro
import pyro.distributions as dist
import torch
from pyro.distributions import constraints
from torch import Tensor

from differentia.models.core.story import Story
from differentia.models.units.data import Pairs, Retold

RELATIONS = ("unrelated", "any order", "same order")
LINKS = ("nothing", "clause", "whole")


def model(
    pairs: Pairs,
    link_rate: float = 0.35,  # links for each sentence, in related documents
    drift: float = 0.05,  # how far facts move in the same order, as a share of the document
    opening: float = 4.0,  # how much likelier the first sentences are to be linked
    order_prior: float = 0.45,  # the probability of the same order
    spread: float = 0.3,  # the rates above are learned around these values: the prior sd of their logs; 0 fixes them
    whole_rate: float = 0.1,  # a whole's odds against a clause's
    clause_size: float = 0.65,  # pieces that a clause brings beyond the background's, over the root of the length
    context: float = 2.2,  # how much likelier a link is among sentences that are alike, in logs
    strays: float = 0.05,  # links that break the order, or that unrelated documents have
    unseen: float = 1400.0,  # pieces that the documents happen to lack; it matters for short ones
    rarest: float = 0.00035,  # a word's pieces come together, so in long documents none may count as rarer
) -> None:
    def rate(name: str, usual: float) -> Tensor:
        value = torch.tensor(usual, dtype=torch.float64)
        return pyro.sample(name, dist.LogNormal(value.log(), spread)) if spread and usual else value

    source, retold, matches = pairs.source, pairs.retold, pairs.matches
    relations = [rate("unrelated", 0.1), rate("any_order", 0.9 - order_prior), rate("same_order", order_prior)]
    with pyro.plate("pairs", pairs.size):
        relation = pyro.sample("relation", dist.Categorical(torch.stack(relations)))[pairs.pair]

    # Longer sentences hold more facts, and shared facts come in runs.
    sentences, company = 2 / (1 / source.among + 1 / retold.among), (context * pairs.context).exp()
    anywhere = rate("link_rate", link_rate) * sentences * source.share * retold.share * company / pairs.mean(company)
    width = rate("drift", drift)
    in_order = strays + (1 - strays) * (-pairs.gaps / width).exp() / (2 * width + 1 / sentences).clamp_max(1)
    related = torch.where(relation == 2, in_order, 1.0)
    # Two openings tend to say the same, whatever the order of the rest.
    related = torch.where(source.position + retold.position == 0, rate("opening", opening), related)
    odds = anywhere * torch.where(relation == 0, strays, related)

    odds = torch.stack([odds**0, odds, whole_rate * odds], -1)
    with pyro.plate("candidates", pairs.candidates):
        link = pyro.sample("links", dist.Categorical(odds))

    # Of a whole, half is taken, since the background explains the rest.
    length = torch.minimum(source.length, retold.length)
    taken = (link == 1) * length.sqrt() * clause_size + (link == 2) * length / 2
    in_pair, in_all = matches.uses / (matches.total + unseen), matches.uses_anywhere / (matches.total_anywhere + unseen)
    background = torch.maximum(in_pair, in_all / 2).clamp_min(rarest)
    pyro.sample("pieces", Retold(matches.length * background, taken, matches), obs=pairs.pieces)


def guide(pairs: Pairs) -> None:
    """Given the relation, the links are independent. The rates are left out, and get their most probable values."""
    even = torch.full((len(RELATIONS), pairs.candidates, len(LINKS)), 1 / 3)
    relations = pyro.param("relation.probs", torch.full((pairs.size, 3), 1 / 3), constraint=constraints.simplex)
    links = pyro.param("links.probs", even, constraint=constraints.simplex)
    with pyro.plate("pairs", pairs.size):
        relation = pyro.sample("relation", dist.Categorical(relations))
    with pyro.plate("candidates", pairs.candidates):
        pyro.sample("links", dist.Categorical(links[relation[pairs.pair], torch.arange(pairs.candidates)]))


story = Story(model, guide, "units")
