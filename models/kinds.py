"""Which row of the table a concept belongs in, for each document that mentions it.

Each pair of a document and a concept draws a kind: a row, or none. Its prior is the concept's own distribution over
kinds, which all documents share, since one trial's intervention is another's comparator. The kind then draws which
cues the pair's mentions match ("X corpus", "versus X"): each has background log odds, from which the kind deviates.
What is believed of the cues is the prior mean of those deviations.
"""

import pyro
import pyro.distributions as dist

from differentia.models import Story, point
from differentia.models.core.mentions import Cues, Mentions


def model(data: Mentions, sharing: float = 0.7) -> None:
    with pyro.plate("concepts", data.num_concepts):
        concept_kinds = pyro.sample("concept_kinds", dist.Normal(data.shares.log(), sharing).to_event(1))
    with pyro.plate("pairs", len(data.concept)):
        logits = concept_kinds[data.concept].where(data.is_possible, -30.0)
        kind = pyro.sample("kind", dist.Categorical(logits=logits), infer={"enumerate": "parallel"})
        pyro.sample("cues", Cues(data.background + data.cue_weights, kind), obs=data.cues)


def guide(data: Mentions) -> None:
    with pyro.plate("concepts", data.num_concepts):
        pyro.sample("concept_kinds", point("concept_kinds", data.shares.log().repeat(data.num_concepts, 1)))


story = Story(model, guide)
