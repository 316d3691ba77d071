import itertools
from functools import partial

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from pyro import poutine
from scipy import sparse, special

from differentia import find_units
from differentia.cli import main
from differentia.examples import REPORTS
from differentia.inference.units import candidates
from differentia.inference.units.candidates import Candidates
from differentia.inference.units.factors import StoryReader
from differentia.inference.units.links import fit_links, fit_pair
from differentia.models import Story, StoryError, story_source
from differentia.models.units.story import guide, model

# Far from the defaults, so that every state matters in a tiny case and no default can be built into inference.
EDITED = partial(model, whole_rate=0.5, clause_size=0.9, unseen=30.0, link_rate=0.9, drift=0.3, spread=0)
TREE = [{0, 1, 2, 3}, {3, 4, 5}], [{0, 1, 3, 4, 6}]  # the two sources share one piece
PLATE = '        link = pyro.sample("links", dist.Categorical(odds))\n'


def pairs_of(first, second, size=9):
    pieces = sparse.csr_array([[piece in sentence for piece in range(size)] for sentence in first + second])
    ends = len(first), len(first + second)
    return Candidates(pieces, np.array([0, *ends])).pairs(np.array([[0, ends[0], *ends], [*ends, 0, ends[0]]]))


def states(pairs):
    for values in itertools.product(range(3), repeat=pairs.size + pairs.candidates):
        yield {"relation": torch.tensor(values[: pairs.size]), "links": torch.tensor(values[pairs.size :])}


def density(function, pairs, state):
    return poutine.trace(poutine.condition(function, state)).get_trace(pairs).log_prob_sum().item()


def enumerate_first_pair(story, pairs):
    """From the story's own density. The pairs are independent, so the second is held at one state."""
    own = int((pairs.pair == 0).sum())
    every = [s for s in states(pairs) if not s["relation"][1] and not s["links"][own:].any()]
    chances = special.softmax([density(story, pairs, state) for state in every])
    relation = np.bincount([state["relation"][0] for state in every], chances)
    return relation, sum(p * np.eye(3)[state["links"][:own]] for p, state in zip(chances, every, strict=True))


def posterior_of(story, pairs):
    return fit_pair(pairs, StoryReader(story, pairs).factors(pairs, {}))


def edited(old, new):
    source, names = story_source("units"), {}
    assert old in source
    exec(source.replace(old, new), names)
    return names["story"]


def with_factor():
    line = '        pyro.factor("liking", 0.7 * (link == 1) * pairs.source.position - 0.4 * relation * link)\n'
    return partial(edited(PLATE, PLATE + line).model, **EDITED.keywords)


@pytest.mark.parametrize("story", [EDITED, with_factor()], ids=["plain", "with a factor"])
def test_inference_is_exact_where_the_graph_is_a_tree(story):
    pairs = pairs_of(*TREE)
    relation, links = enumerate_first_pair(story, pairs)
    posterior = posterior_of(story, pairs)
    np.testing.assert_allclose(posterior.relation[0], relation, atol=1e-4)
    np.testing.assert_allclose(posterior.marginals[:2], links, atol=1e-4)


def test_the_evidence_and_the_guide_are_exact_for_one_link():
    pairs = pairs_of([{0, 1, 2, 3}], [{0, 1, 2, 6}])
    posterior, joints = posterior_of(EDITED, pairs), [density(EDITED, pairs, state) for state in states(pairs)]
    assert posterior.evidence == pytest.approx(special.logsumexp(joints), abs=1e-5)
    given = {"relation.probs": torch.tensor(posterior.relation), "links.probs": torch.tensor(posterior.links)}
    guided = [density(poutine.substitute(guide, given), pairs, state) for state in states(pairs)]
    np.testing.assert_allclose(np.exp(guided), special.softmax(joints), atol=1e-6)


def test_inference_is_close_where_it_has_loops():
    pairs = pairs_of([{0, 1, 2, 3}, {1, 2, 3, 4}, {0, 3, 4, 5}], [{0, 1, 2, 3, 4, 8}])
    relation, links = enumerate_first_pair(EDITED, pairs)
    posterior = posterior_of(EDITED, pairs)
    np.testing.assert_allclose(posterior.relation[0], relation, atol=0.02)
    np.testing.assert_allclose(posterior.marginals[:3], links, atol=0.04)


def test_retold_pieces_are_poisson_counts():
    pairs = pairs_of([{0, 1, 2}], [{0, 4}])
    state = {"relation": torch.tensor([1, 1]), "links": torch.tensor([2, 0])}
    site = poutine.trace(poutine.condition(EDITED, state)).get_trace(pairs).nodes["pieces"]
    own, counts = 3 * torch.tensor([2, 1, 1, 1]) / (7 + 30), torch.tensor([1.0, 0, 0, 1])
    taken = 1.5 * torch.tensor([1, 1, 1, 0]) / 4
    ratio = (dist.Poisson(own + taken).log_prob(counts) - dist.Poisson(own).log_prob(counts)).sum()
    assert site["fn"].log_prob(site["value"]).item() == pytest.approx(ratio - 1.5 / 4)  # a length counts one more


@pytest.mark.parametrize("name", ["link_rate", "drift", "same_order", "size"])
def test_the_gradient_of_the_evidence_matches_its_differences(name):
    story = edited("* clause_size +", '* rate("size", clause_size) +').model
    pairs = pairs_of([{0, 1, 2, 3}, {4, 5}, {7}], [{0, 1, 2, 6}, {4, 8}])
    reader = StoryReader(partial(story, unseen=30.0), pairs)
    rates = {key: site["value"].clone().requires_grad_() for key, site in reader.rates.items()}
    (slope,) = torch.autograd.grad(fit_pair(pairs, reader.factors(pairs, rates)).surrogate, rates[name])
    ends = [fit_pair(pairs, reader.factors(pairs, rates | {name: rates[name] + h})).evidence for h in (-1e-5, 1e-5)]
    assert slope.item() == pytest.approx((ends[1] - ends[0]) / 2e-5, rel=1e-2)


def random_documents(copied):
    rng = np.random.default_rng(0)
    pieces = rng.random((40, 3000)) < 0.008
    pieces[20 : 20 + copied] |= pieces[:copied] & (rng.random((copied, 3000)) < 0.5)
    return sparse.csr_array(pieces), np.array([0, 20, 40])


def test_the_rates_follow_the_documents():
    few, many = (fit_links(*random_documents(copied), arguments={"spread": 1}).rates for copied in (2, 18))
    assert few["link_rate"] < 0.3 and many["link_rate"] > 0.6 and many["drift"] < 0.05


def test_comparing_only_near_passages_finds_the_same_links(monkeypatch):
    pieces, offsets = random_documents(18)
    monkeypatch.setattr(candidates, "ALL_UP_TO", 10)
    monkeypatch.setattr(candidates, "PASSAGE", 2)
    monkeypatch.setattr(candidates, "BATCH", 30)
    steps = []
    shared = fit_links(pieces, offsets, progress=lambda batches: steps.extend(batches) or batches).shared
    assert {tuple(link) for link in np.argwhere(np.triu(shared.toarray()) > 0.3)} == {(i, i + 20) for i in range(18)}
    assert len(steps) > 1 and sum(map(len, steps)) == 18  # of 200 pairs of passages


def test_linking_is_symmetric_and_leaves_no_trace():
    pieces = sparse.csr_array(np.random.default_rng(0).random((9, 60)) < 0.25)
    state, names = torch.get_rng_state(), set(pyro.get_param_store())
    shared = fit_links(pieces, np.array([0, 4, 9])).shared.toarray()
    order = [4, 5, 6, 7, 8, 0, 1, 2, 3]
    swapped = fit_links(pieces[order], np.array([0, 5, 9])).shared.toarray()
    np.testing.assert_allclose(swapped, shared[order][:, order], atol=1e-8)
    assert shared.any() and not shared[:4, :4].any() and (shared == shared.T).all()
    assert torch.equal(state, torch.get_rng_state()) and set(pyro.get_param_store()) == names


def test_a_very_long_sentence_does_not_underflow():
    long = [set(range(3000)), {3000, 3001}]
    posterior = posterior_of(partial(model, spread=0, unseen=1e6, rarest=0), pairs_of(long, long, size=3002))
    assert np.isfinite(posterior.evidence) and posterior.marginals[0, 0] < 0.01


def test_a_factor_on_the_links_and_the_storys_arguments_take_effect():
    line = '        pyro.factor("only openings", torch.where((link > 0) & (retold.position > 0), -torch.inf, 0.0))\n'
    for options in {"model": edited(PLATE, PLATE + line)}, {"link_rate": 0}:
        left = [unit.sentences for unit in find_units(REPORTS[:2], **options).shared if unit.type != "copy"]
        assert left == ([[(0, 0), (1, 0)]] if "model" in options else [])


def test_a_new_site_is_learned_from_a_printed_story(tmp_path, capsys):
    assert main(["story", "units"]) == 0
    source = capsys.readouterr().out.replace(
        'rate("link_rate", link_rate)', 'pyro.sample("mine", dist.Gamma(1.0, 50.0))'
    )
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    assert find_units(REPORTS, model=f"{tmp_path}/mine.py:story").settings["learned"]["mine"] > 0.1
    assert main(["units", *map(str, REPORTS), "--model", f"{tmp_path}/mine.py", "--set", "spred=0"]) == 2
    assert "no argument 'spred'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PLATE, PLATE + '    pyro.factor("few", -(link > 0).sum() * 1.0)\n', "'few' depends on several links"),
        (PLATE, PLATE + '        pyro.factor("runs", 1.0 * link * link.roll(1))\n', "'runs' depends on several"),
        (PLATE, PLATE + '        pyro.sample("mood", dist.Normal(0.0, 1.0))\n', "'mood' cannot be learned"),
        (PLATE, PLATE + '    pyro.sample("coin", dist.Bernoulli(0.5))\n', "'coin' cannot be learned"),
        (PLATE, PLATE + '    pyro.param("weight", torch.ones(()))\n', "'weight' would not be fitted"),
        ("clamp_min(rarest)", 'clamp_min(rate("rarest", rarest))', "'rarest' changes the background"),
        ('"links", dist.Categorical(odds)', '"ties", dist.Categorical(odds)', "'ties' cannot be learned"),
        ("link_rate: float = 0.35", "link_rate: float = -1.0", "'link_rate' has no valid density"),
        ("dist.Categorical(relations)", "dist.Categorical(relations**2)", "guide's site 'relation'"),
        ("pairs.gaps", "pairs.documents", "called with `Pairs`"),
    ],
)
def test_an_edit_that_cannot_take_effect_is_refused_by_name(old, new, message):
    with pytest.raises(StoryError, match=message):
        find_units(REPORTS[:2], model=edited(old, new))


def test_a_story_needs_no_guide():
    assert find_units(REPORTS[:2], model=Story(model)).units == find_units(REPORTS[:2]).units
