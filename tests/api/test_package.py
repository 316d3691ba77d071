"""The public names, and what importing costs."""

import doctest
import importlib.metadata

import pytest

import differentia
from differentia.cli import COMMANDS


@pytest.mark.parametrize("name", differentia.__all__)
def test_each_public_name_is_the_thing_it_names(name):
    assert getattr(differentia, name).__name__ == name
    assert name in dir(differentia)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="attribute fitt"):
        _ = differentia.fitt


def test_the_version_is_the_distributions():
    assert differentia.__version__ == importlib.metadata.version("differentia")


def test_the_docstrings_example_runs():
    outcome = doctest.testmod(differentia)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_no_help_loads_a_heavy_library(python):
    script = f"""
import contextlib, sys
from differentia.cli import main
for arguments in [[], *([command] for command in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*arguments, "--help"])
heavy = {{"torch", "pyro", "numba", "scipy", "pandas", "matplotlib", "nltk"}}
print(sorted(heavy & sys.modules.keys()), file=sys.stderr)
"""
    outcome = python("-c", script)
    assert outcome.out.count("usage: differentia") == 1 + len(COMMANDS)
    assert outcome.err == "[]\n"


def test_importing_leaves_the_environment_alone(python):
    script = "import os; before = dict(os.environ); import differentia.inference.jit; print(dict(os.environ) == before)"
    assert python("-c", f"import torch; {script}").out == "True\n"
