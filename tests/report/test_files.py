"""Outputs spare the user's files, and name none of the user's folders."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

from differentia import cli, report
from differentia._results import Comparison
from differentia.corpus.errors import InputError
from differentia.corpus.storage.arrayfile import write_arrays
from differentia.corpus.storage.local_paths import without_folders
from differentia.corpus.storage.outputs import check_output, output_kind, replacing, write_text


@pytest.fixture
def outputs(tmp_path, make_comparison):
    """One file of each kind, named after it."""
    for kind in ("fit", "corpus", "checkpoint"):
        write_arrays(tmp_path / kind, {"a": np.ones(2)}, {"kind": kind, "corpus": {"kind": "corpus"}})
    write_text(tmp_path / "report", report.html_page(make_comparison()), "report")
    write_text(tmp_path / "log", '{"step": 1, "objective": -3.5, "seconds": 0.1}\n', "log")
    return sorted(tmp_path.iterdir())


def test_an_output_replaces_only_its_own_kind(outputs):
    assert [output_kind(path) for path in outputs] == [path.name for path in outputs]
    for path, other in itertools.permutations(outputs, 2):
        with pytest.raises(InputError, match=f"is a {path.name}, not a {other.name}"):
            check_output(path, other.name)
    assert [check_output(path, path.name) for path in outputs] == outputs


@pytest.mark.parametrize(
    "text", ["Moss grows.", "<!doctype html>\n<p>differentia", "document,group,text\n", '{"step": 1}']
)
@pytest.mark.parametrize("kind", ["report", "matrix", "fit", "log"])
def test_a_users_file_is_spared_even_through_a_link(tmp_path, text, kind):
    (tmp_path / "own.csv").write_text(text)
    (tmp_path / "link.csv").symlink_to("own.csv")
    for name in ("own.csv", "link.csv"):
        with pytest.raises(InputError, match="will not overwrite"):
            write_text(tmp_path / name, "new", kind)
    assert (tmp_path / "own.csv").read_text() == text


def test_what_a_killed_run_left_goes_with_the_next_save(tmp_path):
    script = "import os\nwith replacing('a[1].html', 'report') as file: file.write_text('private'); os._exit(0)"
    subprocess.run([sys.executable, "-c", f"from {replacing.__module__} import replacing\n{script}"], cwd=tmp_path)
    assert [path.read_text() for path in tmp_path.glob(".*/*")] == ["private"]
    write_text(tmp_path / "a[1].html", "new", "report")
    assert [path.name for path in tmp_path.iterdir()] == ["a[1].html"]


def test_an_empty_file_and_a_device_take_a_report(tmp_path):
    (tmp_path / "empty").touch()
    write_text(tmp_path / "empty", "new", "report")
    write_text(os.devnull, "new", "report")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["units", "--report", "a.txt", "missing.txt"], "will not overwrite"),
        (["trends", "missing", "--report", "a.txt"], "will not overwrite"),
        (["fit", "missing", "-o", "a.txt"], "will not overwrite"),
        (["prepare", "missing", "-o", "a.txt"], "will not overwrite"),
        (["compare", "missing", "--log", "a.txt"], "will not overwrite"),
        (["compare", "missing", "--log", "b", "--report", "./b"], "both name b"),
    ],
)
def test_commands_refuse_before_they_read(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Moss grows.")
    assert cli.main(arguments) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Moss grows."]


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("/home/ann/My Papers/bees/2019/scan 1.pdf", "bees/2019/scan 1.pdf"),
        (r"a copy of C:\Users\ann\old.pdf", "a copy of old.pdf"),
        ("/home/ann/v1.2 final/export.csv, line 3", "export.csv, line 3"),
        ("'/home/ann/a.bib' and '~/ann/b.bib' share 3/4 of them", "'a.bib' and 'b.bib' share 3/4 of them"),
        ("no title and/or text: https://example.org/a/b", "no title and/or text: https://example.org/a/b"),
        ("/home/ann/My Papers/", "My Papers/"),
        ("--report=/home/ann/out.html", "--report=out.html"),
        ("data/c.csv", "data/c.csv"),
    ],
)
def test_paths_are_cut_and_the_sentence_around_them_stays(text, cut):
    assert without_folders(text, ["bees"]) == cut


def test_no_format_names_the_users_folders(make_comparison):
    record = make_comparison()
    record.skipped.append({"source": "/home/ann/papers/bees/scan.pdf", "reason": "a copy of /home/ann/old.pdf"})
    record.notices.append("/home/ann/a.csv has no header")
    record.settings["reading"] = {"stop_words": ["/home/ann/stop.txt"]}
    comparison = Comparison._from_record(record)
    for text in [*map(comparison.render, report.FORMATS), report.html_page(comparison), comparison._repr_html_()]:
        assert "bees/scan.pdf" in text
        assert "/ann" not in text
