"""SAGE (Eisenstein, Ahmed and Xing 2011): topics and groups are both sparse deviations from the corpus's words.

data.frequencies exp(m), topic_deviations η_k, deviations η_g, their variances τ, topic_shares γ.
"""

import pyro
import pyro.distributions as dist

from differentia.models import Data, Jeffreys, Learned, Story, Topics, WordMixture, adaptive, point, positive


def model(
    data: Data, topics: int = adaptive(20), topic_prior: float = adaptive(2.5), sparsity: float | None = None
) -> Learned:
    """With no `sparsity`, variances have Jeffreys' prior. With one they are exponential, which makes η Laplace."""
    zero = data.full(data.num_words, 0)
    spread = (Jeffreys(zero) if sparsity is None else dist.Exponential(zero + sparsity)).to_event(1)
    with pyro.plate("topics", topics):
        topic_variances = pyro.sample("topic_variances", spread)
        topic_deviations = pyro.sample("topic_deviations", dist.Normal(zero, topic_variances.sqrt()).to_event(1))
    with pyro.plate("groups", data.num_groups):
        variances = pyro.sample("variances", spread)
        deviations = pyro.sample("deviations", dist.Normal(zero, variances.sqrt()).to_event(1))
    group_logits = data.frequencies.log() + deviations
    words_by_group_and_topic = (group_logits[:, None] + topic_deviations).softmax(-1)
    with data.documents() as batch:
        mix = pyro.sample("topic_shares", dist.Dirichlet(data.full(topics, topic_prior)))
        pyro.sample("words", WordMixture(Topics(1, mix, words_by_group_and_topic, batch.groups)), obs=batch.counts)
    topic_words = (data.frequencies.log() + topic_deviations).softmax(-1)
    return Learned(group_words=group_logits.softmax(-1), background=data.frequencies, topic_words=topic_words)


def guide(data: Data, topics: int) -> None:
    for plate, size, prefix in ("topics", topics, "topic_"), ("groups", data.num_groups, ""):
        zero = data.full((size, data.num_words), 0)
        with pyro.plate(plate, size):
            shape = positive(f"{prefix}variances.shape", zero + 2, above=1)
            rate = positive(f"{prefix}variances.rate", zero + 1)
            pyro.sample(f"{prefix}variances", dist.Gamma(shape, rate).to_event(1))
            pyro.sample(f"{prefix}deviations", point(f"{prefix}deviations", zero))
    with data.documents() as batch:
        mix = positive("topic_shares.concentration", data.full((batch.size, topics), 1))
        pyro.sample("topic_shares", dist.Dirichlet(mix))


story = Story(model, guide)
