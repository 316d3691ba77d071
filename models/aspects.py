"""The comparison table's story: each sentence has one aspect, and groups deviate sparsely within each aspect.

A sentence draws its aspect given its place, its heading and the sentence before it. Its words come from a background,
moved by the aspect, by the group, and by the group within that aspect; or they repeat earlier words of the document.
What a group says everywhere goes to its own deviations, so the aspects stay the same for all groups. Cue words are the
prior mean of the aspects' deviations. That prior narrows as the corpus grows, or enough text would outvote any name.

background θ0, aspect_deviations τ, variances and cell_variances σ, deviations η_g, cell_deviations η_gk.
"""

import pyro
import pyro.distributions as dist

from differentia.models import AspectChain, Aspects, Data, Learned, Story, aspect_chances, choose_roles, point, positive


def model(
    data: Data,
    aspects: Aspects = "auto",
    word_prior: float = 0.1,
    sparsity: float = 1.0,
    cell_sparsity: float = 10.0,
    freedom: float = 70.0,
    repeats: float = 0.5,
) -> Learned:
    lexicon = data.sentences.lexicon
    roles = choose_roles(aspects, lexicon)
    size, zero, spread = len(roles), data.full((), 0), min(freedom / lexicon.tokens**0.5, 0.5)
    background = pyro.sample("background", dist.Dirichlet(data.full(data.num_words, word_prior)))
    with pyro.plate("aspects", size):
        shifts = pyro.sample("aspect_deviations", dist.Normal(data.tensor(roles.word_cues), spread).to_event(1))
        style = pyro.sample("function_deviations", dist.Normal(data.tensor(roles.function_cues), spread).to_event(1))
    with pyro.plate("groups", data.num_groups):
        variances = pyro.sample("variances", dist.Exponential(data.full(data.num_words, sparsity)).to_event(1))
        deviations = pyro.sample("deviations", dist.Normal(zero, variances.sqrt()).to_event(1))
        rates = data.full((size, data.num_words), cell_sparsity)
        cell_variances = pyro.sample("cell_variances", dist.Exponential(rates).to_event(2))
        cells = pyro.sample("cell_deviations", dist.Normal(zero, cell_variances.sqrt()).to_event(2))
    words = (background.log() + shifts + deviations[..., None, :] + cells).softmax(-1)
    function_words = (data.tensor(lexicon.function_frequencies).log() + style).softmax(-1)
    # Log odds of each aspect: a row for each tenth of a document, each kind of heading and each previous aspect.
    order = pyro.sample("order", dist.Normal(data.tensor(roles.order), data.tensor(roles.order_spread)).to_event(2))
    chances = aspect_chances(order)
    with data.documents() as batch:
        heard = function_words if roles.are_rhetorical else None
        chain = AspectChain(batch.sentences, roles, chances, words, batch.groups, function_words=heard, repeats=repeats)
        pyro.sample("words", chain, obs=batch.sentences)
    return Learned(group_words=(background.log() + deviations).softmax(-1), background=background)


def guide(data: Data, aspects: Aspects) -> None:
    roles = choose_roles(aspects, data.sentences.lexicon)
    pyro.sample("background", point("background", data.frequencies, dist.constraints.simplex))
    with pyro.plate("aspects", len(roles)):
        pyro.sample("aspect_deviations", point("aspect_deviations", data.tensor(roles.word_cues)))
        pyro.sample("function_deviations", point("function_deviations", data.tensor(roles.function_cues)))
    with pyro.plate("groups", data.num_groups):
        # The cells start with next to no variance, so that the aspects form before any group can claim one.
        for kind, shape, rate in ("", (data.num_words,), 1), ("cell_", (len(roles), data.num_words), 1000):
            zeros = data.full((data.num_groups, *shape), 0)
            gamma = (
                positive(f"{kind}variances.shape", zeros + 2, above=1),
                positive(f"{kind}variances.rate", zeros + rate),
            )
            pyro.sample(f"{kind}variances", dist.Gamma(*gamma).to_event(len(shape)))
            pyro.sample(f"{kind}deviations", point(f"{kind}deviations", zeros, event_dim=len(shape)))
    pyro.sample("order", point("order", data.tensor(roles.order_in_turn), event_dim=2))


story = Story(model, guide)
