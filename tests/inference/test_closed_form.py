"""The closed-form M-steps against autograd, and what a step costs besides its sweeps."""

from functools import partial

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

import differentia
from differentia.inference import FitOptions
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.base import Sweep
from differentia.inference.program import Program
from differentia.inference.runtime import isolated
from differentia.inference.svi.closed_form import sage_moves
from differentia.inference.svi.steps import m_step
from differentia.inference.sweep import numba_backend, responsibilities
from differentia.inference.training import full_batch
from differentia.models import Learned, Rows, WordMixture, get_story


@pytest.fixture(scope="module")
def corpus(planted):
    return planted(documents=10).corpus


def fitter_of(model, corpus, runtime, **arguments):
    story, batcher = get_story(model), Batcher(corpus, runtime.device)
    fitter = full_batch.FullBatch(Program(story, story.defaults | arguments, batcher), batcher, FitOptions(), runtime)
    fitter.start()
    return fitter


@settings(max_examples=12)
@given(st.integers(1, 4), st.integers(2, 60), st.floats(-1, 5), st.floats(0, 4), st.integers(0, 1000))
def test_the_steps_end_where_the_gradient_is_zero_from_any_start(groups, words, log_size, spread, seed):
    rand = partial(torch.rand, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)
    counts, precision = 10**log_size * rand(groups, words) ** 6, 10 ** (4 * rand(groups, words) - 1)
    prior, mean = rand(words) + 0.05, rand(groups, words) - 0.5
    logits, deviations = spread * (2 * rand(words) - 1), spread * (2 * rand(groups, words) - 1)

    def objective(logits, deviations):
        words = (counts * (logits + deviations).log_softmax(-1)).sum() + (prior * logits.log_softmax(-1)).sum()
        return words - (precision * (deviations - mean).square()).sum() / 2

    for _ in range(300):
        moves = sage_moves(logits, deviations, counts, prior, mean, precision)
        logits, deviations = logits + moves[0], deviations + moves[1]
    for slope in torch.autograd.functional.jacobian(objective, (logits, deviations)):
        assert slope.abs().max() < 1e-3


@pytest.mark.parametrize("model", ["contrast", "dtm-sage"])
def test_autograd_agrees_on_the_optimum_and_the_bound(corpus, model, double_precision):
    def sites_and_bound():
        return engine.site_bound(), {
            name: site.value.clone() for name, site in engine.trace().model.items() if not site.local
        }

    with isolated(0) as runtime:
        engine = fitter_of(model, corpus, runtime, topics=3).engine
        assert len(engine.closed_forms) == len(engine.plan.blocks)
        for _ in range(5):
            engine.e_step.sweep(Sweep(learn=True))
        for _ in range(300):  # the variances approach their end slowly
            m_step(engine, 0)
        closed, engine.closed_forms = sites_and_bound(), []
        for _ in range(3):
            m_step(engine, 0)
        torch.testing.assert_close(closed, sites_and_bound(), rtol=2e-3, atol=2e-3)


def test_a_whole_fit_ends_as_high_as_by_autograd(corpus, monkeypatch):
    closed = differentia.fit(corpus, topics=3)
    monkeypatch.setattr(full_batch, "use_closed_forms", lambda engine: None)
    reference = differentia.fit(corpus, topics=3)
    assert closed.posterior.history[-1] == pytest.approx(reference.posterior.history[-1], abs=2e-3)
    assert np.abs(closed.group_words - reference.group_words).sum(1).max() < 0.04


@pytest.mark.parametrize(
    ("edit", "is_closed"),
    [
        ({}, True),
        ({"mean": 0.5, "variance": lambda one: dist.Gamma(2 * one, 3)}, True),
        ({"variance": lambda one: dist.InverseGamma(2 * one, 3)}, False),
        ({"scale": lambda variance: 2 * variance.sqrt()}, False),
        ({"link": lambda deviations: deviations.clamp(-8, 8)}, False),
        ({"link": lambda deviations: deviations - deviations.mean(0)}, False),
        ({"after": lambda deviations: pyro.factor("penalty", -deviations.sum(0).square().sum())}, False),
        ({"weight": 0.5}, False),
    ],
)
def test_an_edit_of_the_form_falls_back_to_autograd(corpus, edit, is_closed):
    def model(data):
        one = data.full((data.num_groups, data.num_words), 1)
        with pyro.poutine.scale(scale=edit.get("weight", 1)):
            background = pyro.sample("background", dist.Dirichlet(one[0]))
        variances = pyro.sample("variances", edit.get("variance", dist.Exponential)(one).to_event(2))
        prior = dist.Normal(edit.get("mean", 0), edit.get("scale", torch.sqrt)(variances))
        deviations = pyro.sample("deviations", prior.to_event(2))
        edit.get("after", id)(deviations)
        group_words = (background.log() + edit.get("link", torch.clone)(deviations)).softmax(-1)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, group_words, batch.groups)), obs=batch.counts)
        return Learned(group_words, background)

    with isolated(0) as runtime:
        assert bool(fitter_of(model, corpus, runtime).engine.closed_forms) == is_closed


class Recording(TorchDispatchMode):
    """Keeps every operation with its arguments, as a CUDA graph keeps launches with their addresses."""

    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.operations.append((function, args, kwargs or {}, function(*args, **(kwargs or {}))))
        return self.operations[-1][-1]

    def launches(self):
        names = [function.__name__ for function, *_ in self.operations if not function.is_view]
        return [name for name in names if "empty" not in name and "view" not in name]

    def replay(self):
        made = {}

        def latest(x):
            return made.get(id(x), x)

        for function, args, kwargs, result in self.operations:
            args, kwargs = tree_map(latest, (args, kwargs))
            again = function(*args, **kwargs)
            made |= {id(old): new for old, new in zip(tree_leaves(result), tree_leaves(again), strict=True)}
        return again


@pytest.mark.parametrize("model", ["contrast", "dtm-sage"])
def test_a_step_has_at_most_300_operations_outside_the_kernel_and_no_trace(corpus, model, monkeypatch):
    monkeypatch.setattr(numba_backend, "_LEAST_WORK", 0)
    with isolated(0) as runtime:
        fitter = fitter_of(model, corpus, runtime, topics=23)
        fitter.step([0.0] * 19)
        monkeypatch.delattr(Program, "trace")
        with Recording() as recording:
            fitter.step([0.0] * 20)
    assert 100 < len(recording.launches()) <= 300


@pytest.mark.parametrize(("model", "topics"), [("contrast", 3), ("dtm-sage", 3), ("lda", 3), ("contrast", 40)])
def test_replaying_a_recorded_step_gives_the_next_steps(corpus, model, topics, monkeypatch):
    monkeypatch.setattr(numba_backend, "_LEAST_WORK", np.inf)
    monkeypatch.setattr(responsibilities, "_MOST_DENSE", 0)
    rising, fallen = [*range(6)], [*range(6), 0]
    with isolated(0) as runtime:
        stepped = fitter_of(model, corpus, runtime, topics=topics)
        expected = [stepped.step(history) for history in (rising, rising, rising, fallen)]
    with isolated(0) as runtime:
        replayed = fitter_of(model, corpus, runtime, topics=topics)
        found = [replayed.step(rising)]
        with Recording() as recording:
            found.append(replayed.step(rising))
        found.append(recording.replay())
        replayed.relaxations.copy_(stepped.relaxations)
        assert [*found, recording.replay()] == expected
