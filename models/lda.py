"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003). It knows nothing of the groups.

topic_words φ, topic_shares γ.
"""

import pyro
import pyro.distributions as dist

from differentia.models import BY_USE, Data, Learned, Story, Topics, WordMixture, adaptive, positive


def model(
    data: Data, topics: int = adaptive(20), word_prior: float = adaptive(0.1), topic_prior: float = adaptive(2.5)
) -> Learned:
    with pyro.plate("topics", topics):
        topic_words = pyro.sample("topic_words", dist.Dirichlet(data.full(data.num_words, word_prior)))
    with data.documents() as batch:
        mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(topics, topic_prior)))
        pyro.sample("words", WordMixture(Topics(1, mix, topic_words)), obs=batch.counts)
    return Learned(group_words=BY_USE, background=BY_USE, topic_words=topic_words)


def guide(data: Data, topics: int) -> None:
    with pyro.plate("topics", topics):
        concentration = positive("topic_words.concentration", data.full((topics, data.num_words), 1))
        pyro.sample("topic_words", dist.Dirichlet(concentration))
    with data.documents() as batch:
        mix = positive("topic_shares.concentration", data.full((batch.size, topics), 1))
        pyro.sample("topic_shares", dist.Dirichlet(mix))


story = Story(model, guide)
