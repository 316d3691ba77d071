"""Every notebook runs from top to bottom, away from the checkout."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).resolve().parents[1] / "notebooks").glob("*.ipynb"))


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """The name of a kernel that runs this interpreter, whatever kernels and settings the machine has."""
    folder = tmp_path / "kernels" / "tested"
    folder.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (folder / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "tested", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND")
    return folder.name


def test_the_notebooks_run_and_show_their_results(kernel, tmp_path):
    """They share one kernel, which is emptied after each, since its imports take longer than most notebooks."""
    notebooks = {path.stem: nbformat.read(path, as_version=4).cells for path in NOTEBOOKS}
    joined = nbformat.v4.new_notebook()
    for name, cells in notebooks.items():
        assert not any(cell.get("outputs") for cell in cells), f"commit {name} without its outputs"
        assert "Your own data" in cells[0].source, name
        joined.cells += [*cells, nbformat.v4.new_code_cell("%reset -f")]
    resources = {"metadata": {"path": str(tmp_path)}}
    NotebookClient(joined, kernel_name=kernel, timeout=600, startup_timeout=600, resources=resources).execute()
    for name, cells in notebooks.items():
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert [output.text for output in outputs if "Warning:" in output.get("text", "")] == [], name
        shown = [kind for output in outputs for kind in output.get("data", {})]
        assert shown.count("text/html") >= 3, name
        assert shown.count("image/png") == sum(".plot" in c.source for c in cells if c.cell_type == "code"), name
