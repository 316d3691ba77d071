"""Which row of the table a concept belongs in, for each document that mentions it.

Each pair of a document and a concept draws a kind: a row, or none. Its prior is the concept's own distribution over
kinds, which all documents share: what most papers call a data set is probably one here too, though one trial's
intervention can be another's comparator. A row is ruled out where the pair lacks what it requires, as when the paper
only cites the concept. The kind then draws which cues the pair's mentions match ("X corpus", "versus X"), at background
log odds plus the kind's weight for that cue.

To change the rows or their cues, give `rows` a default, as in

    SOFTWARE = Kind("software", {6: "X package|library, implemented in X", 1: "X @name"})
    def model(data, sharing=0.7, rows=RowSet("custom", (*RESEARCH_ROWS.kinds, SOFTWARE), RESEARCH_ROWS.noise)):

and run the copy with `compare(..., kinds="FILE.py")`. The model must enumerate the site "kind".
"""

import pyro
import pyro.distributions as dist

from differentia.models import Cues, Mentions, RowSet, Story, point


def model(data: Mentions, sharing: float = 0.7, rows: RowSet | None = None) -> None:
    """`sharing` is how far a concept's log odds may move from those of all concepts. Near 0, cues alone decide.

    `rows` replaces the rows that "auto" would choose. `data` has their cues' weights, kinds x cues.
    """
    with pyro.plate("concepts", data.num_concepts):
        concept_kinds = pyro.sample("concept_kinds", dist.Normal(data.shares.log(), sharing).to_event(1))
    with pyro.plate("pairs", len(data.concept)):
        logits = concept_kinds[data.concept].where(data.is_possible, -50.0)  # lower ones underflow, which is slow
        kind = pyro.sample("kind", dist.Categorical(logits=logits), infer={"enumerate": "parallel"})
        pyro.sample("cues", Cues(data.background + data.cue_weights, kind), obs=data.cues)


def guide(data: Mentions) -> None:
    """A MAP estimate of each concept's log odds. The kinds are summed out."""
    with pyro.plate("concepts", data.num_concepts):
        pyro.sample("concept_kinds", point("concept_kinds", data.shares.log().repeat(data.num_concepts, 1)))


story = Story(model, guide)
