"""dTM-SAGE (He, Li and Zhuge 2016, Table 1): shared topics, and groups that deviate sparsely from a background.

background θ0, topic_words φ, variances σ, deviations η, group_words ϑ, shared_share λ, topic_shares γ.
"""

import pyro
import pyro.distributions as dist
import torch

from differentia.models import Data, Learned, Rows, Story, Topics, WordMixture, adaptive, point, positive


def model(
    data: Data,
    topics: int = adaptive(20),
    word_prior: float = adaptive(0.1),
    topic_prior: float = adaptive(2.5),
    share_prior: float = 2.0,
    sparsity: float = 1.0,
) -> Learned:
    flat = data.full(data.num_words, word_prior)
    background = pyro.sample("background", dist.Dirichlet(flat))
    with pyro.plate("topics", topics):
        topic_words = pyro.sample("topic_words", dist.Dirichlet(flat))
    with pyro.plate("groups", data.num_groups):
        variances = pyro.sample("variances", dist.Exponential(data.full(data.num_words, sparsity)).to_event(1))
        deviations = pyro.sample("deviations", dist.Normal(data.full((), 0), variances.sqrt()).to_event(1))
    group_words = (background.log() + deviations).softmax(-1)
    with data.documents() as batch:
        shared = pyro.sample("shared_share", dist.Beta(data.full((), share_prior), data.full((), share_prior)))
        mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(topics, topic_prior)))
        words = WordMixture(Topics(shared, mix, topic_words), Rows(1 - shared, group_words, batch.groups))
        pyro.sample("words", words, obs=batch.counts)
    return Learned(group_words=group_words, background=background, topic_words=topic_words)


def guide(data: Data, topics: int, random_start: bool = False) -> None:
    background, deviations = data.frequencies, data.full((data.num_groups, data.num_words), 0)
    if random_start:  # the paper's: U(0, 1) and N(0, 0.5)
        background, deviations = 1 - torch.rand_like(background), torch.randn_like(deviations) * 0.5**0.5
    pyro.sample("background", point("background", background, dist.constraints.simplex))
    with pyro.plate("topics", topics):
        concentration = positive("topic_words.concentration", data.full((topics, data.num_words), 1))
        pyro.sample("topic_words", dist.Dirichlet(concentration))
    with pyro.plate("groups", data.num_groups):
        shape = positive("variances.shape", data.full(deviations.shape, 10), above=1)
        rate = positive("variances.rate", data.full(deviations.shape, 1 / 5))
        pyro.sample("variances", dist.Gamma(shape, rate).to_event(1))
        pyro.sample("deviations", point("deviations", deviations))
    with data.documents() as batch:
        shared = positive("shared_share.shared", data.full(batch.size, 2))
        own = positive("shared_share.group", data.full(batch.size, 2))
        pyro.sample("shared_share", dist.Beta(shared, own))
        mix = positive("topic_shares.concentration", data.full((batch.size, topics), 1))
        pyro.sample("topic_shares", dist.Dirichlet(mix))


story = Story(model, guide)
