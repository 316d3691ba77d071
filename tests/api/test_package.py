"""The public names, and what importing costs."""

import dataclasses
import doctest
import importlib.metadata
import inspect
import os
import stat
import tempfile

import pytest

import differentia
from differentia import kernel_cache
from differentia.cli import COMMANDS
from differentia.corpus.options import ReadOptions


@pytest.mark.parametrize("name", differentia.__all__)
def test_each_public_name_is_the_thing_it_names(name):
    assert getattr(differentia, name).__name__ == name
    assert name in dir(differentia)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'fitt'"):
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


class TestKernelCache:
    @pytest.fixture(autouse=True)
    def nowhere_to_write(self, tmp_path, monkeypatch):
        # A file in place of a folder stops root too, which permissions would not.
        (tmp_path / "file").touch()
        monkeypatch.setattr(kernel_cache, "__file__", str(tmp_path / "file" / "kernel_cache.py"))
        monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path / "file" / "cache")})
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        monkeypatch.setattr("numba.config.reload_config", lambda: None)

    def test_a_private_folder_is_made_and_used_again(self, tmp_path):
        kernel_cache.ensure_kernel_cache()
        first = os.environ.pop("NUMBA_CACHE_DIR")
        kernel_cache.ensure_kernel_cache()
        (folder,) = tmp_path.glob("differentia-kernels-*")
        assert os.environ["NUMBA_CACHE_DIR"] == first == str(folder)
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700

    def test_a_folder_that_others_can_write_is_passed_over(self, tmp_path):
        open_folder = tmp_path / f"differentia-kernels-{os.getuid()}"
        open_folder.mkdir()
        open_folder.chmod(0o777)
        kernel_cache.ensure_kernel_cache()
        assert os.environ["NUMBA_CACHE_DIR"] != str(open_folder)

    def test_nothing_changes_when_the_home_folder_will_do(self, tmp_path):
        os.environ["XDG_CACHE_HOME"] = str(tmp_path / "home" / ".cache")
        kernel_cache.ensure_kernel_cache()
        assert "NUMBA_CACHE_DIR" not in os.environ


def test_options_are_named_where_help_shows_them():
    reading = {item.name for item in dataclasses.fields(ReadOptions)}
    fitting = inspect.signature(differentia.fit).parameters.keys() - {"corpus"}
    assert inspect.signature(differentia.read).parameters.keys() == reading | {"source"}
    assert reading <= fitting <= inspect.signature(differentia.compare).parameters.keys()


@pytest.mark.parametrize(
    ("function", "typed", "meant"),
    [(name, "group_feild", "group_field") for name in ("read", "compare", "fit")]
    + [("find_units", "langauge", "language")],
)
def test_a_misspelt_option_gets_the_nearest_name_before_anything_is_read(function, typed, meant):
    with pytest.raises((TypeError, ValueError), match=f"{function} has no option '{typed}'; did you mean '{meant}'"):
        getattr(differentia, function)("no such file", **{typed: "x"})
