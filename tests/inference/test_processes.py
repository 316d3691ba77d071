"""Two real processes, joined by gloo on the loopback interface, against one."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import differentia

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the workers are forked")


@pytest.fixture(scope="module")
def corpus(planted):
    return planted(documents=15).corpus  # 45 documents, so the shards are unequal


@pytest.fixture(scope="module")
def folder(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("processes")
    corpus.save(folder / "corpus")
    command = [sys.executable, Path(__file__).parent / "worker.py", folder]
    subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, timeout=600, check=True)
    return folder


def ends(folder, phase):
    """Each process's log and exit code."""
    return [[(folder / f"{phase}-{rank}.{kind}").read_text() for kind in ("log", "code")] for rank in range(2)]


def result(folder, name, rank=0):
    with np.load(folder / f"{name}-{rank}.npz") as arrays:
        return dict(arrays)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("collapsed", {}),
        ("mean-field", {"inference": "mean-field"}),
        ("minibatch", {"batch_size": 15}),
        ("dualsum", {"model": "dualsum"}),
        ("sage", {"model": "sage", "topics": 3}),
    ],
)
def test_two_processes_agree_with_one(folder, corpus, name, options):
    single, found = differentia.fit(corpus, device="cpu", steps=6, tolerance=0, **options), result(folder, name)
    np.testing.assert_equal(result(folder, name, rank=1), found)
    np.testing.assert_allclose(found["history"], single.posterior.history, atol=1e-3)
    np.testing.assert_allclose(found["shared_share"], single.shared_share, atol=5e-3)
    assert np.abs(found["group_words"] - single.group_words).sum(1).max() < 5e-3


def test_each_process_logs_its_documents(folder):
    broken = ends(folder, "break")
    assert "process 1 of 2 has 22 of 45 documents" in broken[0][0]
    assert "process 2 of 2 has 23 of 45 documents" in broken[1][0]


def test_a_lost_worker_ends_the_run_and_it_resumes(folder):
    broken, resumed = ends(folder, "break"), ends(folder, "resume")
    assert [code for _, code in broken] == ["1", "9"]
    assert "lost a worker" in broken[0][0]
    assert all("after step 3" in log and code == "0" for log, code in resumed)
    np.testing.assert_equal(result(folder, "resumed"), result(folder, "collapsed"))
