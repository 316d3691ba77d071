"""An edit of contrast: a horseshoe prior on η, which zeroes small deviations and spares large ones.

Each document draws its own word distribution around its mixture, so a word's fiftieth use in one paper says almost
nothing about the group. That keeps one paper's jargon out of η, and takes away the topics' gain from stealing a
group's words. Two priors move with it: a tight one on λ keeps both halves of the mixture in use, and a sparse one on γ
lets topics form on the thinner evidence.

background θ0, topic_words φ, deviations η, group_words ϑ, shared_share λ, topic_shares γ.
"""

import pyro
import pyro.distributions as dist

from differentia.models import Data, Learned, Rows, Story, Topics, WordMixture, adaptive, point, positive


def model(
    data: Data,
    topics: int = adaptive(20),
    word_prior: float = adaptive(0.1),
    topic_prior: float = 0.1,
    share_prior: float = 50.0,
    global_scale: float = 0.2,
) -> Learned:
    flat = data.full(data.num_words, word_prior)
    background = pyro.sample("background", dist.Dirichlet(flat))
    with pyro.plate("topics", topics):
        topic_words = pyro.sample("topic_words", dist.Dirichlet(flat))
    with pyro.plate("groups", data.num_groups):
        scales = pyro.sample("scales", dist.HalfCauchy(data.full(data.num_words, global_scale)).to_event(1))
        deviations = pyro.sample("deviations", dist.Normal(data.full((), 0), scales).to_event(1))
    group_words = (background.log() + deviations).softmax(-1)
    concentration = pyro.sample("concentration", dist.LogNormal(data.full((), 5), data.full((), 1)))
    with data.documents() as batch:
        shared = pyro.sample("shared_share", dist.Beta(data.full((), share_prior), data.full((), share_prior)))
        mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(topics, topic_prior)))
        sources = Topics(shared, mix, topic_words), Rows(1 - shared, group_words, batch.groups)
        pyro.sample("words", WordMixture(*sources, concentration=concentration), obs=batch.counts)
    return Learned(group_words=group_words, background=background, topic_words=topic_words)


def guide(data: Data, topics: int) -> None:
    deviations = data.full((data.num_groups, data.num_words), 0)
    pyro.sample("background", point("background", data.frequencies, dist.constraints.simplex))
    with pyro.plate("topics", topics):
        concentration = positive("topic_words.concentration", data.full((topics, data.num_words), 1))
        pyro.sample("topic_words", dist.Dirichlet(concentration))
    with pyro.plate("groups", data.num_groups):
        pyro.sample("deviations", point("deviations", deviations))
    pyro.sample("concentration", point("concentration", data.full((), 250), dist.constraints.positive, event_dim=0))
    with data.documents() as batch:
        shared = positive("shared_share.shared", data.full(batch.size, 2))
        own = positive("shared_share.group", data.full(batch.size, 2))
        pyro.sample("shared_share", dist.Beta(shared, own))
        mix = positive("topic_shares.concentration", data.full((batch.size, topics), 1))
        pyro.sample("topic_shares", dist.Dirichlet(mix))


story = Story(model, guide)
