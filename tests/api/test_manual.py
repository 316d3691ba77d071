"""The manual's examples of the interface run as they stand."""

import re
import shlex
from pathlib import Path

import pytest

from differentia.cli import parse

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *(f"docs/{name}.md" for name in ("python", "posteriors", "saved-fits"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", PAGES)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(ROOT / page, "python"):
        exec(compile(block, page, "exec"), names)
    assert "differentia" in names


def test_every_command_in_the_manual_has_flags_that_exist():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]
    commands = [re.split(r" [>|] ", line)[0] for line in lines if line.startswith("differentia ")]
    assert len(commands) > 10
    for command in commands:
        arguments = shlex.split(command, comments=True)[1:]
        assert parse(arguments).command.startswith(arguments[0])
