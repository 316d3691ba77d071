"""The manual's examples of the interface run as they stand."""

import re
import shlex
from pathlib import Path

import pytest

from differentia.cli import parse

ROOT = Path(__file__).resolve().parents[2]
PAGES = [f"docs/{name}.md" for name in ("python", "posteriors", "saved-fits")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", PAGES)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(ROOT / page, "python"):
        exec(compile(block, page, "exec"), names)
    assert "differentia" in names


def test_the_readme_example_runs_and_gives_the_readme_table(capsys):
    page, names = ROOT / "README.md", {}
    exec(*blocks(page, "python"), names)
    real = {row.split(" | ")[0]: row.split(" | ") for row in names["comparison"].render("markdown").splitlines()}
    shown = [row.split(" | ") for row in page.read_text(encoding="utf-8").splitlines() if row.startswith("| **")]
    assert len(shown) == 4 and "melatonin" in capsys.readouterr().out
    for row in shown:
        for cell, whole in zip(row[1:], real[row[0]][1:], strict=True):
            assert all(part in whole for part in cell.strip(" |").split(", "))


def test_every_command_in_the_manual_has_flags_that_exist():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]
    commands = [re.split(r" [>|] ", line)[0] for line in lines if line.startswith("differentia ")]
    assert len(commands) > 10
    for command in commands:
        arguments = shlex.split(command, comments=True)[1:]
        assert parse(arguments).command.startswith(arguments[0])
