import pyro
import pyro.distributions as dist
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import differentia
from differentia.inference.data import Batcher
from differentia.inference.program import Program
from differentia.inference.runtime import isolated
from differentia.inference.svi import blocks
from differentia.inference.svi.engine import Engine
from differentia.inference.svi.newton import newton_direction
from differentia.inference.svi.steps import m_step
from differentia.inference.training import minibatch
from differentia.models import Learned, Rows, Story, WordMixture, point


def appendix_a(groups, words, seed):
    """The bound in θ0 (softmax coordinates) and η, with a start near the counts."""
    random = torch.Generator().manual_seed(seed)

    def rand(*shape):
        return torch.rand(shape, generator=random, dtype=torch.float64)

    counts, precisions = 200 * rand(groups, words) ** 3, 0.2 + 5 * rand(groups, words)

    def bound(logits, deviations):
        likelihood = (counts * (logits + deviations).log_softmax(-1)).sum()
        return likelihood + 0.1 * logits.log_softmax(-1).sum() - (precisions * deviations**2).sum() / 2

    return bound, [(counts.sum(0) + 1).log().requires_grad_(), (rand(groups, words) - 0.5).requires_grad_()]


def dense_solve(bound, parameters):
    def flat_bound(flat):
        pieces = flat.split([p.numel() for p in parameters])
        return bound(*(piece.view_as(p) for piece, p in zip(pieces, parameters, strict=True)))

    at = torch.cat([p.detach().ravel() for p in parameters])
    hessian = torch.autograd.functional.hessian(flat_bound, at, vectorize=True)
    return torch.linalg.pinv(-hessian, rtol=1e-10) @ torch.autograd.functional.jacobian(flat_bound, at)


def without_free_constant(logits, deviations):
    return torch.cat([logits - logits.mean(), deviations.ravel()])


@settings(max_examples=15)
@given(groups=st.integers(1, 4), words=st.integers(3, 12), seed=st.integers(0, 1000))
def test_the_newton_step_matches_a_dense_solve(groups, words, seed):
    bound, parameters = appendix_a(groups, words, seed)
    ours = newton_direction(bound(*parameters), parameters, iterations=100)
    exact = dense_solve(bound, parameters)
    torch.testing.assert_close(without_free_constant(*ours), exact, atol=1e-6, rtol=1e-6)


def test_two_iterations_are_nearly_exact_for_a_real_vocabulary():
    bound, parameters = appendix_a(3, 4000, 0)

    def predicted_gain(iterations):
        direction = newton_direction(bound(*parameters), parameters, iterations)
        gradient = torch.autograd.grad(bound(*parameters), parameters)
        return sum((g * d).sum() for g, d in zip(gradient, direction, strict=True)).item()

    assert predicted_gain(2) == pytest.approx(predicted_gain(60), rel=0.02)


@pytest.mark.parametrize("is_last", [False, True])
def test_a_step_that_descends_is_undone_and_the_next_is_shorter(planted, is_last):
    def model(data):
        x = pyro.sample("x", dist.Normal(data.full((), 0), 100))
        pyro.factor("penalty", -(x * x + 1e-2).sqrt())  # nearly flat at the start, so Newton overshoots
        words = (data.frequencies.log() + 0 * x).softmax(-1)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, words)), obs=batch.counts)
        return Learned(words.expand(data.num_groups, -1), words)

    def guide(data):
        pyro.sample("x", point("x", data.full((), 0.3), event_dim=0))

    def step():
        m_step(engine, 0, is_last=is_last)
        if is_last:
            engine.settle(may_wait=True)
        return engine.parameters["x.point"].item()

    with isolated(0) as runtime:
        batcher = Batcher(planted(documents=2).corpus, runtime.device)
        engine = Engine(Program(Story(model, guide), {}, batcher), runtime, batcher.batch(), True)
        assert (step(), engine.optimizer["shared/trust/x.point"].item()) == pytest.approx((0.3, 0.25))
        assert engine.current.model["penalty"].log_prob().item() == pytest.approx(-(0.1**0.5))  # traced anew
        assert abs([step() for _ in range(15)][-1]) < 0.01


@pytest.mark.parametrize("stretch", [1, 30], ids=["kept", "undone"])
@pytest.mark.parametrize("model", ["sage", "aspects"])
def test_the_next_batch_tests_a_step_as_its_own_would(planted, monkeypatch, model, stretch):
    def history():
        return differentia.fit(planted(documents=10).corpus, model, batch_size=10, steps=5).posterior.history

    monkeypatch.setattr(blocks, "in_logs", lambda move, in_logs=blocks.in_logs: stretch * in_logs(move))
    by_next = history()
    monkeypatch.setattr(minibatch, "m_step", lambda *args, next_batch, **options: m_step(*args, **options))
    assert by_next == pytest.approx(history(), abs=1e-5)
