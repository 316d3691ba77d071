"""dTM-Dirichlet (He, Li and Zhuge 2016, Table 1): shared topics, and one free word distribution a group.

topic_words φ, group_words ϑ, shared_share λ, topic_shares γ.
"""

import pyro
import pyro.distributions as dist

from differentia.models import BY_USE, Data, Learned, Rows, Story, Topics, WordMixture, adaptive, positive


def model(
    data: Data,
    topics: int = adaptive(20),
    word_prior: float = adaptive(0.1),
    topic_prior: float = adaptive(2.5),
    share_prior: float = 2.0,
) -> Learned:
    flat = data.full(data.num_words, word_prior)
    with pyro.plate("topics", topics):
        topic_words = pyro.sample("topic_words", dist.Dirichlet(flat))
    with pyro.plate("groups", data.num_groups):
        group_words = pyro.sample("group_words", dist.Dirichlet(flat))
    with data.documents() as batch:
        shared = pyro.sample("shared_share", dist.Beta(data.full((), share_prior), data.full((), share_prior)))
        mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(topics, topic_prior)))
        words = WordMixture(Topics(shared, mix, topic_words), Rows(1 - shared, group_words, batch.groups))
        pyro.sample("words", words, obs=batch.counts)
    return Learned(group_words=group_words, background=BY_USE, topic_words=topic_words)


def guide(data: Data, topics: int) -> None:
    with pyro.plate("topics", topics):
        concentration = positive("topic_words.concentration", data.full((topics, data.num_words), 1))
        pyro.sample("topic_words", dist.Dirichlet(concentration))
    with pyro.plate("groups", data.num_groups):
        concentration = positive("group_words.concentration", data.full((data.num_groups, data.num_words), 1))
        pyro.sample("group_words", dist.Dirichlet(concentration))
    with data.documents() as batch:
        shared = positive("shared_share.shared", data.full(batch.size, 2))
        own = positive("shared_share.group", data.full(batch.size, 2))
        pyro.sample("shared_share", dist.Beta(shared, own))
        mix = positive("topic_shares.concentration", data.full((batch.size, topics), 1))
        pyro.sample("topic_shares", dist.Dirichlet(mix))


story = Story(model, guide)
