"""The GPU kernels against the torch path: on a card if there is one, and otherwise under Triton's interpreter."""

import os
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import torch

import differentia
from differentia.inference.data import Batcher
from differentia.inference.likelihoods import chain as chains
from differentia.inference.runtime import Runtime
from differentia.inference.sweep import make_sweeper, trial, triton_backend
from differentia.inference.sweep.protocol import Factors, Sweep
from differentia.inference.sweep.torch_backend import TorchSweeper
from differentia.inference.sweep.triton_backend import TritonSweeper
from differentia.models import AspectChain, Counts, Rows, aspect_chances, choose_roles

pytestmark = pytest.mark.skipif(not find_spec("triton"), reason="needs Triton, which is built for Linux")
DEVICE = torch.device("cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda")
RUNTIME = Runtime(DEVICE)


@pytest.fixture(autouse=True)
def untried(monkeypatch):
    monkeypatch.setattr(trial, "DEVICES", (DEVICE.type,))
    monkeypatch.setattr(trial, "_verdicts", {})


@pytest.fixture
def problem(mixture_problem):
    def make(width, kept=range(4)):
        counts, components, factors, concentration = mixture_problem(width, 4, 150, width)
        counts.values[::7] *= 0.3  # counts need not be whole, and may be stored zeros
        counts.values[::11] = 0
        for part in components:
            part.table, part.index = part.table.to(DEVICE), tuple(ids.to(DEVICE) for ids in part.index)
        factors = [Factors(*(tensor.to(DEVICE) for tensor in f)) for f in factors]
        return counts.to(DEVICE), [components[i] for i in kept], [factors[i] for i in kept], concentration.to(DEVICE)

    return make


@pytest.mark.parametrize(
    ("width", "kept", "collapsed", "drawn"),
    [
        (20, range(4), True, False),
        (20, range(4), False, False),
        (16, [1], True, False),
        (2, [0], True, False),
        (2, [2, 0], True, False),
        (45, [0, 1], True, False),
        (45, range(4), True, True),
        (40, [1], True, True),
    ],
)
def test_the_kernel_equals_the_torch_path(problem, monkeypatch, width, kept, collapsed, drawn):
    monkeypatch.setattr(triton_backend, "MOST_ADDITIONS", 3)  # so that it takes two launches
    counts, components, factors, concentration = problem(width, kept)
    runtime = replace(RUNTIME, draws_topics=drawn)
    kernel, reference = (kind(counts, components, collapsed, runtime) for kind in (TritonSweeper, TorchSweeper))
    for bursts in concentration, None:
        ours, theirs = (
            sweeper.sweep(factors, bursts, Sweep(score=True, relaxation=1.8, whole_entries=width % 3))
            for sweeper in (kernel, reference)
        )
        torch.testing.assert_close(ours, theirs, rtol=2e-3, atol=1e-3)
    torch.testing.assert_close(kernel.responsibilities.state(), reference.responsibilities.state(), check_stride=False)


@pytest.mark.parametrize("mass", [1e-6, 0.3, 40, 1e6])
def test_bursts_are_as_exact_as_single_precision_allows(mass):
    values = torch.tensor([0.2, 1, 2, 3, 50, 5000], device=DEVICE)
    counts, one = Counts.from_dense(values[:, None]), torch.ones(6, 1, device=DEVICE)
    sweeper = TritonSweeper(counts, [Rows(1, one[0])], False, RUNTIME)
    found = sweeper.sweep([Factors(one, 0 * one, one[:1], 0 * one[:1])], one[:, 0] * mass, Sweep(score=True))
    exact, mass = values.double(), one[:, 0].double() * mass
    draws = mass * ((mass + exact).digamma() - mass.digamma())
    torch.testing.assert_close(found.document_counts[0][:, 0], draws.float(), rtol=1e-5, atol=1e-5)
    logs = (mass + exact).lgamma() - mass.lgamma()
    torch.testing.assert_close(found.log_likelihood, logs.float(), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(("width", "drawn"), [(20, False), (45, True)])
def test_a_sound_kernel_passes_its_trial_once(problem, monkeypatch, caplog, width, drawn):
    counts, components, *_ = problem(width)
    runtime = replace(RUNTIME, draws_topics=drawn)
    assert isinstance(make_sweeper(counts, components, True, runtime), TritonSweeper)
    monkeypatch.setattr(triton_backend, "_trial", lambda *_: 1 / 0)
    assert isinstance(make_sweeper(counts, components, True, runtime), TritonSweeper)
    assert not caplog.text


@pytest.mark.parametrize(
    ("fault", "notice"),
    [
        (lambda arguments: [*arguments[:-4], torch.ones_like(arguments[-4]), *arguments[-3:]], "disagrees"),
        (lambda _: 1 / 0, "cannot run here"),
    ],
)
def test_a_faulty_kernel_gives_way_with_one_notice(problem, monkeypatch, caplog, fault, notice):
    counts, components, *_ = problem(5)
    sound = TritonSweeper.arguments
    monkeypatch.setattr(TritonSweeper, "arguments", lambda *given: fault(sound(*given)))
    for _ in range(2):
        assert isinstance(make_sweeper(counts, components, True, RUNTIME), TorchSweeper)
    assert caplog.text.count(notice) == 1


def test_a_whole_fit_agrees_and_the_kernel_can_be_switched_off(planted, monkeypatch):
    corpus, options = planted(documents=2, words=40).corpus, {"steps": 2, "topics": 3, "device": DEVICE.type}
    kernel = differentia.fit(corpus, **options)
    assert list(trial._verdicts.values()) == [True]
    monkeypatch.setenv("DIFFERENTIA_TRITON", "0")
    monkeypatch.delattr(TritonSweeper, "sweep")
    assert np.abs(kernel.group_words - differentia.fit(corpus, **options).group_words).sum(1).max() < 1e-3


def random_chain(size, repeats, function_words, by_group):
    long = "The " + "cats and the birds, " * 40 + "rest."
    texts = {"a": [f"Methods\n\nWe feed the cats. {long}\n\nResults\n\nDogs bark. We see dogs."], "b": ["Dogs rest."]}
    texts["b"] += ["The birds sing. It is so. Birds feed the birds."]
    data, random = Batcher(differentia.read(texts), DEVICE).batch(), np.random.default_rng(size)
    text = data.sentences

    def draw(*shape):
        return torch.tensor(random.normal(0, 1.5, shape), dtype=torch.float32, device=DEVICE)

    chances = aspect_chances(draw(*[2] * by_group, 21 + size, size))
    style = draw(size, len(text.lexicon.function_words)).softmax(-1) if function_words else None
    words, roles = draw(2, size, data.num_words).softmax(-1), choose_roles(size, text.lexicon)
    return AspectChain(text, roles, chances, words, data.groups, function_words=style, repeats=repeats)


@pytest.mark.parametrize("settings", [(3, 0.3, True, False), (8, 0.0, False, True), (7, 0.9, False, False)], ids=str)
def test_the_chains_kernels_equal_autograd(settings):
    chain = random_chain(*settings)
    ours, theirs = (expect(chain, chain.term_table()) for expect in (chains.expect_on_gpu, chains.expect_with_torch))
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-4)


def test_the_chain_takes_its_kernels_only_if_they_agree(monkeypatch, caplog):
    chain, sound = random_chain(3, 0.3, True, False), chains.expect_on_gpu
    expected = chains.expect(chain)
    assert list(trial._verdicts.values()) == [True]
    trial._verdicts.clear()
    monkeypatch.setattr(chains, "expect_on_gpu", lambda chain, table: sound(chain, table.flip(-1)))
    torch.testing.assert_close(chains.expect(chain), expected, rtol=1e-3, atol=1e-4)
    assert "disagrees" in caplog.text


def test_every_kernel_compiles_for_sm_80_and_sm_90(tmp_path):
    """In a process of its own, since the interpreter replaces the compiler."""
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, Path(__file__).parent / "compile_kernels.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    built = [line.split() for line in done.stdout.splitlines()]
    names = {"sweep_documents", "emit", "forward_backward", "count_terms"}
    assert {(name, target) for name, target, _ in built} == {(n, t) for n in names for t in ("sm_80", "sm_90")}
    assert all(int(size) > 1000 for *_, size in built)
