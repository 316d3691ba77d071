"""The choice of a device and the sums between processes, with stand-ins for what torch says of cards."""

import logging
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
import torch.distributed as distributed
from torch.distributed.run import get_args_parser

import differentia
from differentia.cli import build_parser
from differentia.corpus.storage.arrayfile import write_arrays
from differentia.inference import FitError, FitOptions, devices
from differentia.inference.devices import Demand, choose_batch_size, choose_device
from differentia.inference.placement import place
from differentia.inference.training.distributed import Processes, join
from differentia.models import get_story

LARGE = Demand(documents=10**6, entries=6 * 10**7, words=30_000, groups=10, topics=20, state=84)


@pytest.fixture
def card(monkeypatch, caplog):
    """One card, whose `free` bytes and `fault` a test may set."""
    card, ones = SimpleNamespace(free=80e9, fault=None), torch.ones

    def on_card(*shape, device=None, **options):
        if card.fault:
            raise RuntimeError(card.fault)
        return ones(*shape, **options)

    answers = {"is_available": True, "device_count": 1, "current_device": 0, "get_device_name": "Card"}
    for name, answer in (answers | {"memory_reserved": 0, "memory_allocated": 0}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (card.free, 80e9))
    monkeypatch.setattr(torch, "ones", on_card)
    caplog.set_level(logging.INFO, "differentia")
    return card


def test_auto_takes_a_card_for_a_large_corpus_only_and_says_so(card, caplog):
    assert choose_device("auto", LARGE, "collapsed") == "cuda:0"
    assert "fitting on cuda:0 (Card)" in caplog.text
    assert choose_device("auto", replace(LARGE, entries=60_000), "collapsed") == "cpu"
    assert "--device cuda takes the GPU" in caplog.text
    assert choose_device("cuda", replace(LARGE, entries=60_000), "collapsed") == "cuda:0"


def test_a_card_without_kernels_is_passed_over_or_named_as_the_cause(card, caplog):
    card.fault = "CUDA error: no kernel image is available for execution on the device\nmore"
    assert choose_device("auto", LARGE, "collapsed") == "cpu"
    assert "cuda:0 cannot be used: CUDA error: no kernel image" in caplog.text
    with pytest.raises(FitError, match="no kernel image.*--device cpu"):
        choose_device("cuda", LARGE, "collapsed")


def test_a_corpus_too_large_for_the_card_is_fitted_there_in_minibatches(card, caplog):
    assert choose_batch_size("cuda:0", LARGE) is None
    card.free = 1.5e9
    assert choose_device("auto", LARGE, "collapsed") == "cuda:0"
    size = choose_batch_size("cuda:0", LARGE)
    assert f"minibatches of {size:,} documents" in caplog.text
    assert 10_000 < size < 50_000
    assert choose_device("auto", replace(LARGE, batch_size=2 * size), "collapsed") == "cuda:0"
    assert choose_device("auto", replace(LARGE, batch_size=8 * size), "collapsed") == "cpu"
    assert f"--batch-size {size} would fit" in caplog.text
    assert choose_device("auto", LARGE, "adam") == "cpu"
    card.free = 1e9
    assert choose_device("auto", LARGE, "collapsed") == "cpu"


def test_ten_million_abstracts_keep_an_80_gb_card_at_work(card):
    demand = replace(LARGE, documents=10**7, entries=83 * 10**7)
    assert choose_device("auto", demand, "collapsed") == "cuda:0"
    assert choose_batch_size("cuda:0", demand) == 65_536


@pytest.mark.parametrize(("model", "sources"), [("aspects", 8), ("dualsum", 3)])
def test_a_story_without_topics_is_sized_by_its_trace(card, planted, monkeypatch, model, sources):
    corpus, arguments = planted(documents=10).corpus, {"aspects": 8} if model == "aspects" else {}
    for least, device in (sources, "cuda:0"), (sources + 0.5, "cpu"):
        monkeypatch.setattr(devices, "_LEAST_WORK", least * corpus.counts.nnz)
        assert place(get_story(model), corpus, arguments, FitOptions(), Processes()).device == device


def test_a_resumed_run_keeps_the_batch_size_that_was_chosen_for_it(card, planted, monkeypatch, tmp_path):
    corpus, options = planted(documents=100).corpus, FitOptions(device="cuda", checkpoint=tmp_path / "run", resume=True)
    card.free = 2**30 + 2.2e6
    assert place(get_story("lda"), corpus, {}, options, Processes()).batch_size == 64
    write_arrays(tmp_path / "run", {}, {"kind": "checkpoint", "identity": {"batch_size": 100}})
    assert place(get_story("lda"), corpus, {}, options, Processes()).batch_size == 100


def test_two_processes_share_one_card_and_its_memory(card, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert choose_device("auto", replace(LARGE, processes=2), "collapsed") == "cuda:0"
    assert choose_batch_size("cuda:0", replace(LARGE, processes=2)) is None
    card.free = 8e9
    assert choose_batch_size("cuda:0", replace(LARGE, processes=2))


def test_adam_on_mps_names_the_torch_that_it_needs(monkeypatch):
    monkeypatch.setattr(devices, "find_device", torch.device)
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.11.0"))
    with pytest.raises(ValueError, match="torch 2.12"):
        choose_device("mps", LARGE, "adam")


def test_memory_that_ends_inside_a_story_is_not_blamed_on_it(planted):
    def model(data):
        raise RuntimeError("CUDA error: out of memory")

    with pytest.raises(FitError, match="ran out of memory.*--batch-size"):
        differentia.fit(planted(documents=10).corpus, differentia.models.Story(model))


@pytest.mark.parametrize(
    ("said", "reported"), [("Connection closed by peer", "lost a worker"), ("Invalid scalar type", "could not sum")]
)
def test_only_a_broken_connection_is_a_lost_worker(monkeypatch, said, reported):
    def fail(*_, **__):
        raise RuntimeError(said)

    monkeypatch.setattr(distributed, "all_reduce", fail)
    with pytest.raises(FitError, match=f"{reported}.*{said}"):
        Processes(0, 2).barrier()


def test_a_group_of_nccl_alone_is_sent_no_tensor_of_the_host(monkeypatch):
    answers = {"is_initialized": True, "get_backend_config": "cuda:nccl", "get_rank": 0, "get_world_size": 2}
    for name, answer in answers.items():
        monkeypatch.setattr(distributed, name, lambda answer=answer: answer)
    assert join().through == "cuda"

    def report(tensor, group):
        raise RuntimeError(f"got {tensor.device}")

    monkeypatch.setattr(distributed, "all_reduce", report)
    with pytest.raises(FitError, match="got meta"):
        replace(join(), through="meta").barrier()


def test_torchrun_lets_every_option_of_fit_through_under_some_name():
    (commands,) = build_parser("fit")._subparsers._group_actions
    taken = [name for action in get_args_parser()._actions for name in action.option_strings]
    for action in commands.choices["fit"]._actions:
        clashes = [sum(other.startswith(name) for other in taken) > 1 for name in action.option_strings]
        assert not clashes or not all(clashes), action.option_strings
