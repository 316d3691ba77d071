import errno
import json
import os
import shutil
import signal
import weakref
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import differentia
from differentia.corpus.storage.arrayfile import read_arrays, write_arrays
from differentia.inference import FitError
from differentia.inference.sweep import responsibilities
from differentia.inference.training import checkpoints

LOGISTIC_NORMAL = str(Path(__file__).parents[2] / "docs" / "edits" / "logistic_normal.py")


class Killed(Exception):
    pass


def stop_at(step, how=None):
    def callback(progress):
        if progress.step == step:
            if how is None:
                raise Killed
            signal.raise_signal(how)

    return callback


@pytest.fixture(scope="module")
def corpus(planted):
    return planted(documents=10).corpus


@pytest.fixture
def run(corpus, tmp_path):
    def fit(model="contrast", data=corpus, **options):
        defaults = {"steps": 6, "tolerance": 0, "checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
        return differentia.fit(data, model, device="cpu", **defaults | options)

    return fit


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"topics": 50},  # enough work for the fused kernel
        {"model": "lda", "topics": 80},  # swept in rounds
        {"inference": "mean-field"},
        {"inference": "adam"},
        {"batch_size": 8},
        {"model": "dualsum"},
        {"model": "dualsum", "batch_size": 8},
        {"model": "sage"},
        {"model": "sage", "batch_size": 8},
        {"model": "sage", "batch_size": 8, "inference": "mean-field"},
        {"model": LOGISTIC_NORMAL},
    ],
    ids=lambda options: "-".join(Path(str(value)).stem for value in options.values()),
)
def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(run, options):
    unbroken, steps = run(checkpoint=None, **options), []
    with pytest.raises(Killed):
        run(callback=stop_at(4), **options)
    resumed = run(resume=True, callback=lambda progress: steps.append(progress.step), **options)
    assert steps == [4, 5, 6]
    assert resumed.posterior.history == unbroken.posterior.history
    np.testing.assert_equal(resumed.posterior.parameters, unbroken.posterior.parameters)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_step_and_the_log_goes_on(run, tmp_path, number):
    handler, options = signal.getsignal(number), {"checkpoint_seconds": 3600, "log": tmp_path / "log"}
    with pytest.raises(KeyboardInterrupt, match="after step 2"):
        run(callback=stop_at(2, number), **options)
    assert signal.getsignal(number) == handler
    history = run(resume=True, **options).posterior.history
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert [(line["step"], line["objective"]) for line in lines] == list(enumerate(history, 1))
    assert history == run(checkpoint=None).posterior.history


def test_other_data_or_settings_are_refused(run, planted):
    run()
    changes = {
        "data": {"data": planted(documents=10, seed=1).corpus},
        "seed": {"seed": 1},
        "argument sparsity": {"sparsity": 2.0},
        "inference": {"inference": "mean-field"},
        "story": {"model": "dtm-sage"},
    }
    for name, change in changes.items():
        with pytest.raises(ValueError, match=f"cannot resume, because the {name} differs"):
            run(resume=True, **change)


def test_a_full_disk_leaves_the_last_checkpoint_whole(run, tmp_path, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(FitError, match="No space left.*--resume"):
        run(callback=lambda progress: progress.step == 3 and patch.setattr(os, "fsync", no_room))
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
    assert read_arrays(tmp_path / "run")[1]["step"] == 2
    assert run(resume=True).posterior.history == run(checkpoint=None).posterior.history


def test_a_truncated_or_newer_checkpoint_is_refused(run, tmp_path):
    run()
    arrays, header = read_arrays(tmp_path / "run")
    write_arrays(tmp_path / "run", arrays, header | {"format": 99})
    with pytest.raises(ValueError, match="format 99 is newer"):
        run(resume=True)
    os.truncate(tmp_path / "run", 5000)
    with pytest.raises(ValueError, match="truncated"):
        run(resume=True)


def test_a_run_that_draws_its_topics_resumes_exactly_and_from_a_share_for_every_topic(run, tmp_path, monkeypatch):
    options = {"topics": 100, "steps": 8}
    with pytest.raises(Killed):
        run(callback=stop_at(7), checkpoint=tmp_path / "dense", **options)
    exact = run(checkpoint=None, **options).posterior.history
    monkeypatch.setattr(responsibilities, "_MOST_DENSE", 0)
    with pytest.raises(Killed):
        run(callback=stop_at(4), **options)
    assert (tmp_path / "run").stat().st_size < (tmp_path / "dense").stat().st_size / 3
    assert run(resume=True, **options).posterior.history == run(checkpoint=None, **options).posterior.history
    thinned = run(resume=True, checkpoint=tmp_path / "dense", **options).posterior.history
    assert thinned == pytest.approx(exact, abs=0.05)


def test_a_resumed_run_holds_its_state_once(run, monkeypatch):
    with pytest.raises(Killed):
        run(callback=stop_at(3), topics=50)
    read, seen = {}, []

    def reading(path):
        arrays, header = read_arrays(path)
        read.update({key: weakref.ref(array) for key, array in arrays.items() if key.startswith("state/")})
        return arrays, header

    def note(progress):
        seen.append({key: alive().copy() for key, alive in read.items() if alive() is not None})

    monkeypatch.setattr(checkpoints, "read_arrays", reading)
    run(resume=True, topics=50, callback=note)
    assert list(seen[0]) == ["state/memory/0"]
    assert not np.array_equal(seen[0]["state/memory/0"], seen[1]["state/memory/0"])  # the sweeps work in it


def fixture_corpus():
    counts = sparse.csr_array((np.arange(6)[:, None] + 1) * (np.arange(10) + 2) % 7)
    return differentia.Corpus.from_counts(counts, groups=list("aaabbb"), vocabulary=list("qrstuvwxyz"))


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_of_each_format_resumes(run, tmp_path, version):
    """The fixture is this run, stopped after step 3."""
    shutil.copy(Path(__file__).parent / f"checkpoint-format-{version}.safetensors", tmp_path / "run")
    saved = read_arrays(tmp_path / "run")[0]["history"].tolist()
    history = run(data=fixture_corpus(), resume=True).posterior.history
    assert history[:3] == saved
    assert history[3:] == pytest.approx(run(data=fixture_corpus(), checkpoint=None).posterior.history[3:], abs=1e-3)
