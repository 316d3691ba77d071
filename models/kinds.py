"""Which row of the table a concept belongs in, for each document that mentions it.

Each pair of a document and a concept draws a kind: a row, or none. Its prior is the concept's own distribution over
kinds, which all documents share, since one trial's intervention is another's comparator. The cues that its mentions
match ("X corpus", "versus X") are then Poisson counts, at rates that the kind raises or lowers. What is believed of
each cue is the prior mean of those deviations.
"""

import pyro
import pyro.distributions as dist

from differentia.models import Story, point
from differentia.models.core.mentions import CueCounts, Mentions


def model(data: Mentions, spread: float = 0.3, sharing: float = 1.0) -> None:
    with pyro.plate("kinds", len(data.shares)):
        deviations = pyro.sample("cue_deviations", dist.Normal(data.cue_weights, spread).to_event(1))
    rates = data.cue_rates * deviations.exp() / (data.shares @ deviations.exp())
    with pyro.plate("concepts", data.num_concepts):
        concept_kinds = pyro.sample("concept_kinds", dist.Normal(data.shares.log(), sharing).to_event(1))
    with pyro.plate("pairs", len(data.concept)):
        logits = concept_kinds[data.concept] - 20.0 * (data.is_only_cited[:, None] & data.needs_use)
        kind = pyro.sample("kind", dist.Categorical(logits=logits), infer={"enumerate": "parallel"})
        pyro.sample("cues", CueCounts(rates, kind, data.exposure), obs=data.counts)


def guide(data: Mentions) -> None:
    with pyro.plate("kinds", len(data.shares)):
        pyro.sample("cue_deviations", point("cue_deviations", data.cue_weights))
    with pyro.plate("concepts", data.num_concepts):
        pyro.sample("concept_kinds", point("concept_kinds", data.shares.log().repeat(data.num_concepts, 1)))


story = Story(model, guide)
