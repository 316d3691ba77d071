import itertools
from functools import partial

import numpy as np
import pyro
import pytest
import torch
from pyro import poutine
from scipy import sparse, special

from differentia.inference.units.links import fit_pair, link_documents
from differentia.models.units.data import Pair, Telling
from differentia.models.units.story import guide, model

# Far from the defaults, so that every state matters in a tiny case and no default can be built into inference.
EDITED = partial(model, whole_rate=0.5, clause_size=1.1, unseen=30.0, link_rate=0.9, drift=0.3, order_prior=0.3)


def telling(*sentences, size=9):
    return Telling(torch.tensor([[piece in sentence for piece in range(size)] for sentence in sentences]))


def states(pair):
    shape = (pair.batcher.size, pair.retelling.size)
    for relation, links in itertools.product(range(3), itertools.product(range(3), repeat=shape[0] * shape[1])):
        yield {"relation": torch.tensor(relation), "links": torch.tensor(links).reshape(shape)}


def trace(function, pair, state):
    return poutine.trace(poutine.condition(function, state)).get_trace(pair)


def enumerate_posterior(pair):
    """From the story's own density: log joints, and the relation's and links' marginals."""
    every = list(states(pair))
    joints = np.array([trace(EDITED, pair, state).log_prob_sum().item() for state in every])
    chances = special.softmax(joints)
    relation = np.bincount([state["relation"].item() for state in every], chances)
    links = sum(chance * np.eye(3)[state["links"].numpy()] for chance, state in zip(chances, every, strict=True))
    return joints, relation, links


def test_inference_is_exact_where_the_graph_is_a_tree():
    pair = Pair(telling({0, 1, 2, 3}, {3, 4, 5}), telling({0, 1, 3, 4, 6}, {4, 5, 7}))  # the sources share one piece
    joints, relation, links = enumerate_posterior(pair)
    posterior = fit_pair(pair, EDITED)
    np.testing.assert_allclose(posterior.relation, relation, atol=1e-6)
    np.testing.assert_allclose(posterior.marginals, links, atol=1e-6)
    nothing = trace(EDITED, pair, next(states(pair)))
    nothing.compute_log_prob()
    baseline = nothing.nodes["pieces"]["log_prob_sum"].item()
    assert posterior.evidence == pytest.approx(special.logsumexp(joints) - baseline, abs=1e-5)


def test_inference_is_close_where_it_has_loops():
    pair = Pair(telling({0, 1, 2, 3}, {1, 2, 3, 4}, {0, 3, 4, 5}), telling({0, 1, 2, 3, 4, 8}))
    _, relation, links = enumerate_posterior(pair)
    posterior = fit_pair(pair, EDITED)
    np.testing.assert_allclose(posterior.relation, relation, atol=0.02)
    np.testing.assert_allclose(posterior.marginals, links, atol=0.04)


def test_the_posterior_is_the_guides_parameters():
    pair = Pair(telling({0, 1, 2, 3}, {4, 5}), telling({0, 1, 2, 6}))  # no piece in two sources: the guide can be exact
    posterior = fit_pair(pair, EDITED)
    given = {"relation.probs": torch.tensor(posterior.relation), "links.probs": torch.tensor(posterior.links)}
    guided = [trace(poutine.substitute(guide, given), pair, state).log_prob_sum().exp() for state in states(pair)]
    np.testing.assert_allclose(guided, special.softmax(enumerate_posterior(pair)[0]), atol=1e-6)


def test_retold_sentences_are_drawn_at_their_rates():
    pair = Pair(telling({0, 1, 2}, {3}), telling({0, 4}))
    retold = trace(EDITED, pair, {"links": torch.tensor([[2], [0]])}).nodes["pieces"]["fn"]
    own = 3 * (pair.uses / (6 + 30)).clamp_min(0.0007)
    torch.testing.assert_close(retold.mean[0], own + pair.batcher.pieces[0])
    with torch.random.fork_rng():
        torch.manual_seed(0)
        torch.testing.assert_close(retold.sample((4000,)).mean(0), retold.mean, atol=0.06, rtol=0)


def test_linking_is_symmetric_and_leaves_no_trace():
    pieces = sparse.csr_array(np.random.default_rng(0).random((9, 60)) < 0.25)
    state, names = torch.get_rng_state(), set(pyro.get_param_store())
    shared, whole = (table.toarray() for table in link_documents(pieces, np.array([0, 4, 9])))
    order = [4, 5, 6, 7, 8, 0, 1, 2, 3]
    swapped = link_documents(pieces[order], np.array([0, 5, 9]))[0].toarray()
    np.testing.assert_allclose(swapped, shared[order][:, order], atol=1e-12)
    assert shared.any() and not shared[:4, :4].any() and (shared == shared.T).all() and (whole <= shared).all()
    assert torch.equal(state, torch.get_rng_state()) and set(pyro.get_param_store()) == names


def test_a_very_long_sentence_does_not_underflow():
    long = telling(set(range(3000)), {3000, 3001}, size=3002)
    posterior = fit_pair(Pair(long, long))
    assert np.isfinite(posterior.evidence) and posterior.marginals[0, 0, 2] > 0.99
