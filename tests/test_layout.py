"""The folders import only what they may, and the packaging covers all of them."""

import ast
import graphlib
import importlib.metadata
import re
import sys
import tomllib
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
MAY_IMPORT = {
    "corpus": set(),
    "results": set(),
    "models": set(),
    "inference": {"corpus", "models", "results"},
    "summarize": {"corpus", "results"},
    "evaluation": {"corpus", "results", "models", "inference", "summarize"},
    "report": {"results"},
    "api": {"corpus", "results", "models", "inference", "summarize", "evaluation", "report"},
}


def package_of(folder: Path) -> str:
    parts = folder.relative_to(ROOT).parts
    return ".".join(["differentia", *(parts[1:] if parts[0] == "api" else parts)])


def imported_names(source: str, package: str) -> Iterator[str]:
    """The absolute name of everything that `source` imports, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def owner_of(name: str) -> str:
    """The folder that holds an imported name, or else its top-level module."""
    top, second, *_ = [*name.split("."), ""]
    if top != "differentia":
        return top
    return second if second in MAY_IMPORT else "api"


def imports_of(folder: str) -> set[tuple[str, str]]:
    return {
        (owner_of(name), str(path.relative_to(ROOT)))
        for path in (ROOT / folder).rglob("*.py")
        for name in imported_names(path.read_text(encoding="utf-8"), package_of(path.parent))
    }


def test_every_way_of_importing_is_seen():
    source = "from .. import models, fit\nimport differentia.report.plots, a.b\ndef f():\n from ..corpus.text import x"
    owners = {owner_of(name) for name in imported_names(source, "differentia.summarize")}
    assert owners == {"models", "api", "report", "corpus", "a"}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_what_it_may(folder):
    forbidden = MAY_IMPORT.keys() - MAY_IMPORT[folder] - {folder}
    if folder in ("corpus", "results", "summarize", "report"):
        forbidden |= {"torch", "pyro"}
    assert [(owner, path) for owner, path in imports_of(folder) if owner in forbidden] == []


def circle_in(sources: dict[str, tuple[str, str]]) -> list[str]:
    """Modules that import one another, given each one's source and package. Every import counts."""

    def module_of(name: str) -> str:
        return name if name in sources or not name else module_of(name.rpartition(".")[0])

    graph = {module: set(map(module_of, imported_names(*source))) - {module} for module, source in sources.items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


def test_a_circle_is_seen_inside_a_function():
    sources = {"p.a": ("from . import b", "p"), "p.b": ("def f():\n from .a import x", "p")}
    assert set(circle_in(sources)) == {"p.a", "p.b"}


def test_no_modules_import_one_another_in_a_circle():
    sources = {}
    for path in (path for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*.py")):
        package = package_of(path.parent)
        name = package if path.stem == "__init__" else f"{package}.{path.stem}"
        sources[name] = path.read_text(encoding="utf-8"), package
    assert circle_in(sources) == []


def test_every_package_is_explained():
    packages = {path.parent for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*.py")}
    assert all(ast.get_docstring(ast.parse((package / "__init__.py").read_bytes())) for package in packages)


def test_every_imported_library_is_declared():
    project, extras = PROJECT["project"], PROJECT["project"]["optional-dependencies"]
    declared = {
        canonicalize_name(Requirement(line).name)
        for line in [*project["dependencies"], *extras["arviz"], *extras["sklearn"]]
    }
    providers = importlib.metadata.packages_distributions()
    undeclared = [
        (module, path)
        for folder in MAY_IMPORT
        for module, path in imports_of(folder)
        if module not in MAY_IMPORT.keys() | sys.stdlib_module_names | {"triton"}  # it comes with torch's CUDA build
        and not declared & set(map(canonicalize_name, providers.get(module, [])))
    ]
    assert undeclared == []


def test_the_pins_lie_within_the_declared_ranges():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    project = PROJECT["project"]
    extras = [line for extra in project["optional-dependencies"].values() for line in extra]
    for requirement in map(Requirement, [*project["dependencies"], *extras]):
        if requirement.name not in ("differentia", "triton"):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_every_package_and_data_file_is_installed():
    setuptools = PROJECT["tool"]["setuptools"]
    files = {path for folder in MAY_IMPORT for path in (ROOT / folder).rglob("*") if path.is_file()}
    files = {path for path in files if "__pycache__" not in path.parts and not path.name.startswith(".")}
    folders = {package_of(path.parent): path.parent for path in files if path.suffix == ".py"}
    assert sorted(folders) == sorted(setuptools["packages"])
    listed = {
        path
        for package, patterns in setuptools["package-data"].items()
        for pattern in patterns
        for folder in (folders.values() if package == "*" else [folders[package]])
        for path in folder.glob(pattern)
    }
    assert {path for path in files if path.suffix != ".py"} - listed == set()


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    broken = [
        (page.name, target)
        for page in pages
        for target in re.findall(r"\]\(([\w./-]+\.\w+|[\w./-]+/)(?:#[\w-]*)?\)", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []
