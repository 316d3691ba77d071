"""`differentia fit`: minibatches, interruptions and several processes."""

import json
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import differentia
from differentia.examples import PAPERS


def test_a_fit_is_saved_with_its_log_and_nothing_else(cli, tmp_path):
    status, out, _ = cli("fit", PAPERS, "-o", tmp_path / "a.fit", "--steps", 4, "--log", tmp_path / "log.jsonl")
    assert status == 0
    assert "36 documents in 3 groups" in out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.fit", "log.jsonl"]
    logged = [json.loads(line)["objective"] for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert logged == differentia.load(tmp_path / "a.fit").posterior.history


def test_minibatches_from_disk_give_what_they_give_from_memory(cli, corpus, tmp_path):
    assert cli("fit", PAPERS, "-o", tmp_path / "a.fit", "--batch-size", 12, "--steps", 6).status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.fit"]
    in_memory = differentia.fit(corpus, batch_size=12, steps=6)
    expected = differentia.compare(in_memory)
    assert differentia.compare(tmp_path / "a.fit") == expected
    from_a_path = differentia.compare(PAPERS, batch_size=12, steps=6)
    assert not from_a_path.fit.corpus.counts.data.flags.writeable  # mapped from a file
    assert from_a_path == expected


@pytest.mark.parametrize("flag", ["--output", "--log"])
def test_nothing_is_written_over_a_source(cli, tmp_path, flag):
    source = shutil.copy(PAPERS, tmp_path / "papers.jsonl")
    status, _, err = cli("fit", source, "--output", tmp_path / "a.fit", flag, source)
    assert status == 2
    assert "overwrite" in err
    assert source.read_bytes() == PAPERS.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_terminated_run_resumes_to_where_an_unbroken_one_ends(cli, corpus, tmp_path):
    flags = ["--steps", "12", "--tolerance", "0", "--threads", "1", "--aspects", "none"]
    arguments = ["fit", str(PAPERS), "-o", str(tmp_path / "a.fit"), *flags]
    # The run signals itself at its fifth step, so that the test does not race it.
    script = f"""
import contextlib, os, sys
from differentia._fit import progress
from differentia.cli import main
stop = lambda state: state.step == 5 and os.kill(os.getpid(), {int(signal.SIGTERM)})
progress._lines = lambda: contextlib.nullcontext(stop)
sys.exit(main({arguments}))
"""
    stopped = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=600)
    assert stopped.returncode == 1
    assert "Add --resume" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.fit.checkpoint"]

    assert cli(*arguments, "--resume", "--topics", 7).status == 2
    status, _, err = cli(*arguments, "--resume")
    assert status == 0
    assert "step 1 of" not in err
    assert [path.name for path in tmp_path.iterdir()] == ["a.fit"]
    unbroken = differentia.fit(corpus, steps=12, tolerance=0, threads=1)
    np.testing.assert_array_equal(differentia.load(tmp_path / "a.fit").group_words, unbroken.group_words)


def test_two_processes_under_torchrun_agree_with_one(python, corpus, tmp_path):
    launch = ("-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", 2)
    flags = ("--topics", 3, "--steps", 10, "--tolerance", 0, "--device", "cpu")
    status, out, err = python(*launch, "-m", "differentia", "fit", PAPERS, "-o", "two.fit", *flags)
    assert status == 0, err
    assert out.count("36 documents in 3 groups") == 1
    assert len(re.findall(r"\b18 (?:of \d+ )?documents", err)) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["two.fit"]
    one, two = differentia.fit(corpus, topics=3, steps=10, tolerance=0), differentia.load(tmp_path / "two.fit")
    assert np.abs(two.group_words - one.group_words).sum(axis=1).max() < 0.05
    assert differentia.compare(two).groups[0].words[0].word == "trees"
