"""The command line: what it prints, where, and how it fails."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pytest

import differentia
from differentia import summarize
from differentia.cli import arguments as options
from differentia.examples import PAPERS, REPORTS
from differentia.inference.options import INFERENCES
from differentia.models import STORY_NAMES
from differentia.summarize.selection.baselines import BASELINES

RECORD = '{"group": "%s", "text": "%s"}\n'


def test_the_help_lists_what_exists():
    assert options.MODELS == STORY_NAMES
    assert options.INFERENCES == INFERENCES
    assert set(options.METHODS) == {*summarize.METHODS, *BASELINES}
    assert options.METHODS[0] == summarize.DEFAULT_METHOD


def test_the_demo_prints_a_comparison_and_can_write_a_report(cli, tmp_path):
    status, out, err = cli("demo", "--report", tmp_path / "demo.html")
    assert status == 0
    assert all(text in out for text in ("melatonin 10/10 ▲", "placebo 0/10 ▼", "lower in", "differ more than shuffled"))
    assert "model-written" in err
    assert "differentia demo --report" in (tmp_path / "demo.html").read_text(encoding="utf-8")


def test_json_is_what_python_returns_and_progress_stays_out_of_it(cli):
    status, out, err = cli(
        *("compare", PAPERS, "--format", "json", "--words", 40, "--topics", 3, "--seed", 2, "--set", "word-prior=0.2")
    )
    assert status == 0
    assert json.loads(out) == differentia.compare(PAPERS, words=40, topics=3, seed=2, word_prior=0.2).to_dict()
    assert "step 1 of at most" in err


def test_csv_and_markdown_hold_the_sentences(cli, fit, saved):
    sentence = differentia.compare(fit, sentences=1).groups[0].sentences[0]
    rows = csv.reader(io.StringIO(cli("compare", saved, "--sentences", 1, "--format", "csv").out))
    assert any(sentence.text in row for row in rows)
    assert sentence.title in cli("compare", saved, "--sentences", 1, "--format", "markdown").out


def test_quiet_drops_progress_but_not_notices(cli, tmp_path):
    text = PAPERS.read_text(encoding="utf-8").replace('"group": "cool roofs"', '"group": "Cool Roofs"', 1)
    (tmp_path / "mixed.jsonl").write_text(text, encoding="utf-8")
    status, _, err = cli("compare", tmp_path / "mixed.jsonl", "--quiet", "--steps", 5)
    assert status == 0
    assert err.count("Cool Roofs") == 1
    assert "of at most" not in err


def test_units_finds_what_the_bundled_reports_share(cli):
    status, out, _ = cli("units", *REPORTS, "--format", "json")
    assert status == 0
    assert json.loads(out) == differentia.find_units(REPORTS).to_dict()
    assert json.loads(out)["units"][0]["weight"] == len(REPORTS)


def test_an_edited_story_is_fitted_and_then_compared_in_a_fresh_process_without_its_files(cli, python, tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    source = shutil.copy(PAPERS, work)
    (work / "mine.py").write_text(cli("story", "dtm-sage").out, encoding="utf-8")
    flags = ("--model", f"{work / 'mine.py'}:story", "--seed", 3, "--steps", 10)
    direct = cli("compare", source, *flags, "--format", "json")
    assert cli("fit", source, *flags, "--output", tmp_path / "mine.fit").status == 0
    shutil.rmtree(work)
    assert json.loads(cli("compare", tmp_path / "mine.fit", "--format", "json").out) == json.loads(direct.out)
    outcome = python("-X", "importtime", "-m", "differentia", "compare", "mine.fit")
    assert outcome.status == 0
    assert "torch" not in {line.split("|")[-1].strip() for line in outcome.err.splitlines()}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("", ["bad.jsonl"]),
        (RECORD % ("cats", "Cats purr.") + RECORD % ("cats", "Cats hunt."), ["groups", "at least 6 documents"]),
        (RECORD % ("cats", "Cats purr.") + RECORD % ("dogs", "the of and"), ["dogs"]),
        (RECORD % ("cats", "Cats purr.") + '{"group": \n' + RECORD % ("dogs", "Dogs bark."), ["bad.jsonl", "line 2"]),
    ],
    ids=["empty file", "one group", "emptied group", "broken line"],
)
def test_bad_input_is_named_without_a_traceback(cli, tmp_path, content, names):
    (tmp_path / "bad.jsonl").write_text(content)
    status, out, err = cli("compare", tmp_path / "bad.jsonl")
    assert (status, out) == (2, "")
    assert all(name in err for name in names)
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--words", "0"], "at least 1"),
        (["--words", "5", "--sentences", "5"], "not allowed with"),
        (["--seed", "-1"], "at least 0"),
        (["--model", "dtm"], "no story 'dtm'"),
        (["--model", "missing.py:story"], "missing.py"),
        (["--set", "topics"], "NAME=VALUE"),
        (["--set", "colour=red"], "no option 'colour'"),
        (["--set", "seed=3"], "--set"),
        (["--set", "words=3"], "--set"),
        (["--set", "word_prior=high"], "word_prior"),
        (["--set", "topics=2", "--topics", "3"], "twice"),
        (["--device", "abacus"], "abacus"),
        (["--against", "\x1b[2Jroofs"], "no group"),
        (["--report", "no/such/folder/report.html"], "no folder"),
    ],
)
def test_bad_usage_exits_with_2(cli, flags, message):
    status, out, err = cli("compare", PAPERS, *flags)
    assert (status, out) == (2, "")
    assert message in err
    assert "\x1b" not in err


def test_no_command_prints_the_help(cli):
    status, _, err = cli()
    assert status == 2
    assert "differentia demo" in err


@pytest.mark.parametrize("kept", [20, 5000])
def test_a_truncated_fit_is_bad_input(cli, saved, tmp_path, kept):
    (tmp_path / "cut.fit").write_bytes(saved.read_bytes()[:kept])
    status, _, err = cli("compare", tmp_path / "cut.fit")
    assert status == 2
    assert "truncated" in err


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (differentia.FitError("deviations is not finite"), "error: deviations is not finite"),
        (OSError(28, "No space left on device", "out.fit"), "out.fit: No space left"),
        (MemoryError(), "--batch-size"),
        (KeyboardInterrupt(), "interrupted"),
        (KeyError("x"), "DIFFERENTIA_DEBUG"),
    ],
)
def test_other_failures_exit_with_1_and_show_a_traceback_only_on_request(cli, monkeypatch, error, message):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr("differentia._compare.compare", fail)
    monkeypatch.delenv("DIFFERENTIA_DEBUG", raising=False)
    status, _, err = cli("compare", PAPERS)
    assert status == 1
    assert message in err
    assert "Traceback" not in err
    monkeypatch.setenv("DIFFERENTIA_DEBUG", "1")
    assert "Traceback" in cli("compare", PAPERS).err


def test_a_closed_pipe_ends_quietly(saved):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [sys.executable, "-m", "differentia", "compare", saved, "--aspects", "none"]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (1, "")
