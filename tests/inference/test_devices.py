"""Steps on meta tensors, which stand in for a GPU: they hold no data, so any wait for a value raises."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import differentia
from differentia.inference import FitError, FitOptions
from differentia.inference.analysis.handlers import Parameters
from differentia.inference.analysis.values import random_value
from differentia.inference.data import Batcher
from differentia.inference.program import Program
from differentia.inference.runtime import Runtime, isolated
from differentia.inference.sweep.torch_backend import TorchSweeper
from differentia.inference.training import full_batch, minibatch, pyro_svi
from differentia.inference.training.full_batch import FullBatch
from differentia.inference.training.minibatch import Minibatch
from differentia.inference.training.pyro_svi import StockAdam, negative_elbo
from differentia.inference.transfers import without_waiting
from differentia.models import BY_USE, STORY_NAMES, Learned, Rows, WordMixture, get_story

EDITS = [str(path) for path in sorted((Path(__file__).parents[2] / "docs" / "edits").glob("*.py"))]
BY_AUTOGRAD = {"sage", "aspects", *(Path(edit).stem for edit in EDITS)}
META = torch.device("meta")
# These return on meta tensors, but on a card they read an error code or a size.
SYNCHRONOUS = ("_linalg_eigh", "_linalg_svd", "_linalg_check_errors", "multinomial", "bincount", "unique")


class Waits(TorchDispatchMode):
    """Notes operations that would block on a card: those above, and ordinary copies from the host."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function.__name__.startswith(
            ("_standard_gamma", "_dirichlet_grad", "_sample_dirichlet")
        ):  # which meta lacks
            return torch.empty_like(args[0])
        result, kwargs = function(*args, **(kwargs or {})), kwargs or {}
        is_copy = function.__name__.startswith("_to_copy")
        tensors = [
            t for t in tree_leaves([args, kwargs, result]) if isinstance(t, torch.Tensor) and (t.dim() or is_copy)
        ]
        is_mixed = len({tensor.device for tensor in tensors}) > 1 and not kwargs.get("non_blocking")
        if is_mixed or function.__name__.startswith(SYNCHRONOUS):
            self.found.append(function.__name__)
        return result


class Constructions(TorchFunctionMode):
    """Notes `torch.tensor(0.3, device=...)` and its like. On a card that is a blocking copy, which meta skips."""

    def __init__(self, found):
        super().__init__()
        self.found = found

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if function in (torch.tensor, torch.as_tensor, torch.Tensor.new_tensor) and result.is_meta:
            self.found += [] if isinstance(args[-1], torch.Tensor) and args[-1].is_meta else [function.__name__]
        return result


@contextmanager
def watching():
    with Waits() as waits, Constructions(waits.found):
        yield waits.found


@pytest.fixture(scope="module")
def corpus(planted):
    return planted(documents=10).corpus


@pytest.fixture
def step_on_meta(corpus, monkeypatch):
    """Gives the operations of a step that would wait, and how often it runs the model."""

    def on_meta(record):
        tensors = {name: value.to(META) for name, value in vars(record).items() if isinstance(value, torch.Tensor)}
        return replace(
            record, **tensors, **({"variance": on_meta(record.variance)} if hasattr(record, "variance") else {})
        )

    def run(kind, model, **options):
        story, options, batcher = get_story(model), FitOptions(**options), Batcher(corpus, torch.device("cpu"))
        with isolated(0) as runtime:
            # Planning looks at values, so it runs on the CPU.
            program = Program(story, story.defaults, batcher)
            forms = kind(program, batcher, options, runtime).engine.closed_forms
            variances = {name: on_meta(variance) for name, variance in program.plan.variances.items()}
            program.plan = replace(program.plan, variances=variances, made=[*map(on_meta, program.plan.made)])
            program.parameters = Parameters(program.plan.uses_modules)
            monkeypatch.setattr(full_batch, "use_closed_forms", lambda engine: None)
            fitter = kind(program, Batcher(corpus, META), options, Runtime(META))
            fitter.engine.closed_forms += [(on_meta(form), constant.to(META)) for form, constant in forms]
            fitter.step([0.0] * 19) if kind is Minibatch else fitter.start()
            traces, model = [], program.model
            program.model = lambda data: traces.append(data) or model(data)
            with watching() as found:
                assert fitter.step([0.0] * 20).is_meta
            return found, len(traces)

    monkeypatch.setattr(minibatch, "_BATCH_SWEEPS", 4)
    for module in full_batch, pyro_svi:  # initialization looks at values too
        monkeypatch.setattr(module, "initialize", lambda *_: False)
    return run


def test_the_watch_sees_what_would_wait():
    x = torch.ones(2, 2, device=META)
    with pyro.validation_enabled(False), watching() as found:
        dist.Normal(x, 0.3), torch.ones(2).to(META), x[torch.tensor([0, 1])], torch.linalg.eigh(x)
    assert [name.partition(".")[0] for name in found] == ["tensor", "_to_copy", "index", "_linalg_eigh"]


def test_numbers_and_arrays_reach_the_device_without_waiting():
    x = torch.ones(2, device=META)
    with watching() as found, without_waiting(META):
        made = [torch.tensor(3, device=META), x.new_tensor([1, 2]), torch.as_tensor(np.ones(3), device=META)]
        made += [torch.ones(2, dtype=torch.int64).to(x), torch.ones(1).to("meta"), torch.tensor(0.5)]
    assert not found
    assert [(t.is_meta, t.dtype, t.numel()) for t in made] == [
        (True, torch.int64, 1),
        (True, torch.float32, 2),
        (True, torch.float64, 3),
        (True, torch.float32, 2),
        (True, torch.float32, 1),
        (False, torch.float32, 1),
    ]


@pytest.mark.parametrize(
    ("kind", "options"), [(FullBatch, {}), (Minibatch, {"batch_size": 10})], ids=["whole", "batches"]
)
@pytest.mark.parametrize("model", [*STORY_NAMES, *EDITS], ids=lambda model: Path(model).stem)
def test_a_step_never_waits_and_seldom_traces_the_story(step_on_meta, model, kind, options):
    waits, traces = step_on_meta(kind, model, **options)
    name = Path(model).stem
    assert not waits
    if kind is FullBatch or name != "logistic_normal":  # whose documents take a Newton step after every sweep
        assert traces == (name in BY_AUTOGRAD or kind is Minibatch)


def test_gradient_steps_and_learned_scales_never_wait(step_on_meta):
    def model(data):
        scale = pyro.sample("scale", dist.HalfNormal(1.0))
        ones = data.full((data.num_groups, data.num_words), 1)
        background = pyro.sample("background", dist.Dirichlet(ones[0]))
        group_words = pyro.sample("deviations", dist.Normal(0 * ones, scale).to_event(2)).softmax(-1)
        with data.documents() as batch:
            share = pyro.sample("share", dist.Laplace(0, 1)).sigmoid()
            words = WordMixture(Rows(share, background), Rows(1 - share, group_words, batch.groups))
            pyro.sample("words", words, obs=batch.counts)
        return Learned(group_words, background)

    assert not step_on_meta(FullBatch, model)[0]


def test_a_mean_field_step_never_waits(step_on_meta):
    assert step_on_meta(FullBatch, "contrast", inference="mean-field") == ([], 0)


def with_a_latent_class(data):
    with pyro.plate("topics", 3):
        words = pyro.sample("topic_words", dist.Dirichlet(data.full(data.num_words, 0.5)))
    shares = pyro.sample("shares", dist.Dirichlet(data.full(3, 1)))
    with data.documents() as batch:
        z = pyro.sample("z", dist.Categorical(shares), infer={"enumerate": "parallel"})
        pyro.sample("length", dist.Normal(50.0 * z, 30.0), obs=batch.lengths)
        pyro.sample("words", WordMixture(Rows(1, words, z)), obs=batch.counts)
    return Learned(BY_USE, BY_USE, words)


@pytest.mark.parametrize(
    "model",
    [*STORY_NAMES, *EDITS, with_a_latent_class],
    ids=lambda model: getattr(model, "__name__", None) or Path(model).stem,
)
def test_a_step_of_stock_adam_never_waits_and_traces_once(step_on_meta, model):
    assert step_on_meta(StockAdam, model, inference="adam") == ([], 1)


@pytest.mark.parametrize("model", ["contrast", with_a_latent_class])
def test_that_step_has_the_loss_of_pyros_elbo(corpus, model):
    def loss(function):
        with isolated(0) as runtime:
            batcher = Batcher(corpus, runtime.device)
            return float(function(Program(story, story.defaults, batcher), batcher.batch()))

    def stock(program, data):
        with program.parameters:
            return elbo(max_plate_nesting=1).loss(program.model, program.guide, data)

    story, elbo = get_story(model), pyro.infer.Trace_ELBO if model == "contrast" else pyro.infer.TraceEnum_ELBO
    assert loss(negative_elbo) == pytest.approx(loss(stock), rel=1e-5)


def test_planning_draws_on_the_cpu_so_that_a_seed_starts_every_device_alike():
    def generator_after(device):
        one = torch.ones(3, device=device)
        with isolated(0):
            for fn in dist.Dirichlet(one), dist.Exponential(one):
                random_value("site", fn, one)
            return torch.get_rng_state()

    with pyro.validation_enabled(False):
        assert torch.equal(generator_after("cpu"), generator_after("meta"))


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
@pytest.mark.parametrize(
    ("kind", "options"), [(FullBatch, {}), (Minibatch, {"batch_size": 10})], ids=["whole", "batches"]
)
@pytest.mark.parametrize("model", [*STORY_NAMES, *EDITS], ids=lambda model: Path(model).stem)
def test_a_gpu_step_does_not_synchronise(corpus, model, kind, options):
    story = get_story(model)
    with isolated(0, "cuda") as runtime:
        batcher = Batcher(corpus, runtime.device)
        fitter = kind(Program(story, story.defaults, batcher), batcher, FitOptions(**options), runtime)
        fitter.start()
        torch.cuda.set_sync_debug_mode("error")
        try:
            objective = fitter.step([0.0] * 20)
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
