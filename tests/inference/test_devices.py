"""Meta tensors stand in for a GPU: they hold no data, so any wait for a value raises."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import differentia
from differentia.inference import FitError, FitOptions
from differentia.inference.analysis.values import random_value
from differentia.inference.data import Batcher
from differentia.inference.program import Program
from differentia.inference.runtime import Runtime, isolated
from differentia.inference.sweep.torch_backend import TorchSweeper
from differentia.inference.training.full_batch import FullBatch
from differentia.inference.training.minibatch import Minibatch
from differentia.models import STORY_NAMES, Learned, Rows, WordMixture, get_story

EDITS = [str(path) for path in sorted((Path(__file__).parents[2] / "docs" / "edits").glob("*.py"))]


class HostTensors(TorchDispatchMode):
    """Notes operations that mix the host's tensors with the device's, copies included."""

    def __init__(self):
        super().__init__()
        self.mixed = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        tensors = [t for t in tree_leaves([args, kwargs, result]) if isinstance(t, torch.Tensor) and t.dim()]
        if len({tensor.device for tensor in tensors}) > 1:
            self.mixed.append(function)
        return result


@pytest.fixture(scope="module")
def corpus(planted):
    return planted(documents=10).corpus


def on_meta(kind, model, corpus, **options):
    story, meta = get_story(model), torch.device("meta")
    program = Program(story, story.defaults, Batcher(corpus, torch.device("cpu")))
    # Planning looks at values, so it ran on the CPU.
    program.plan = replace(
        program.plan,
        variances={
            name: replace(variance, power=variance.power.to(meta), decay=variance.decay.to(meta))
            for name, variance in program.plan.variances.items()
        },
        made=[s if s.start is None else replace(s, start=s.start.to(meta)) for s in program.plan.made],
    )
    return kind(program, Batcher(corpus, meta), FitOptions(**options), Runtime(meta))


@pytest.mark.parametrize("model", [*STORY_NAMES, *EDITS], ids=lambda model: Path(model).stem)
def test_a_step_stays_on_the_device_and_never_waits(corpus, model):
    with isolated(0):
        fitter = on_meta(FullBatch, model, corpus)
        fitter.start()
        with HostTensors() as watch:
            objective = fitter.step([0.0] * 20)
    assert objective.device.type == "meta"
    assert not watch.mixed


def test_gradient_steps_and_shared_scales_never_wait(corpus):
    def model(data):
        scale = pyro.sample("scale", dist.HalfNormal(data.full((), 1)))
        ones = data.full((data.num_groups, data.num_words), 1)
        background = pyro.sample("background", dist.Dirichlet(ones[0]))
        group_words = pyro.sample("deviations", dist.Normal(0 * ones, scale).to_event(2)).softmax(-1)
        with data.documents() as batch:
            share = pyro.sample("share", dist.Laplace(data.full((), 0), data.full((), 1))).sigmoid()
            words = WordMixture(Rows(share, background), Rows(1 - share, group_words, batch.groups))
            pyro.sample("words", words, obs=batch.counts)
        return Learned(group_words, background)

    with isolated(0):
        fitter = on_meta(FullBatch, model, corpus)
        fitter.start()
        with HostTensors() as watch:
            assert fitter.step([]).device.type == "meta"
    assert not watch.mixed


def test_planning_draws_on_the_cpu_so_that_a_seed_starts_every_device_alike():
    def generator_after(device):
        one = torch.ones(3, device=device)
        with isolated(0):
            for fn in dist.Dirichlet(one), dist.Exponential(one):
                random_value("site", fn, one)
            return torch.get_rng_state()

    with pyro.validation_enabled(False):
        assert torch.equal(generator_after("cpu"), generator_after("meta"))


def test_a_minibatch_step_never_waits(corpus):
    with isolated(0):
        assert on_meta(Minibatch, "contrast", corpus, batch_size=10).step([]).device.type == "meta"


def test_a_mean_field_step_never_waits(corpus):
    with isolated(0):
        assert on_meta(FullBatch, "contrast", corpus, inference="mean-field").step([]).device.type == "meta"


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "--device cpu|absent"), ("tpu", "choose from auto")])
def test_an_absent_device_says_what_to_change(corpus, device, message):
    with pytest.raises(ValueError, match=message):
        differentia.fit(corpus, device=device)


def test_exhausted_memory_says_what_to_change(corpus, monkeypatch):
    monkeypatch.setattr(TorchSweeper, "sweep", lambda *_: torch.empty(1 << 50))
    with pytest.raises(FitError, match="out of memory.*--batch-size"):
        differentia.fit(corpus, device="cpu")


@pytest.mark.gpu
@pytest.mark.parametrize("options", [{}, {"inference": "mean-field"}, {"batch_size": 10}], ids=str)
@pytest.mark.parametrize("model", STORY_NAMES)
def test_a_gpu_fits_as_the_cpu_does(corpus, model, options):
    cpu, gpu = (differentia.fit(corpus, model, device=device, steps=5, **options) for device in ("cpu", "cuda"))
    assert np.abs(cpu.group_words - gpu.group_words).sum(1).max() < 0.02


@pytest.mark.gpu
def test_a_gpu_step_does_not_synchronise(corpus):
    story = get_story("contrast")
    with isolated(0, "cuda") as runtime:
        batcher = Batcher(corpus, runtime.device)
        fitter = FullBatch(Program(story, story.defaults, batcher), batcher, FitOptions(), runtime)
        fitter.start()
        torch.cuda.set_sync_debug_mode("error")
        try:
            objective = fitter.step([])
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert objective.isfinite()


@pytest.mark.gpu
@pytest.mark.parametrize("inference", ["collapsed", "adam"])
def test_a_gpu_fit_is_saved_and_used_on_the_cpu(corpus, tmp_path, inference):
    before = torch.cuda.get_rng_state()
    fit = differentia.fit(corpus, device="cuda", inference=inference, steps=10)
    fit.save(tmp_path / "fit")
    assert differentia.load(tmp_path / "fit").perplexity(corpus) == pytest.approx(fit.perplexity(corpus))
    assert torch.equal(torch.cuda.get_rng_state(), before)
