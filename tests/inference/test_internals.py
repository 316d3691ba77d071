"""What inference relies on in Pyro, torch and numba beyond their documented interfaces."""

import shutil
import subprocess
import sys

import numba
import pyro
import pyro.distributions as dist
import pytest
import torch

from differentia.inference import internals, jit


def test_plates_and_deterministic_values_are_told_from_sites():
    def model():
        with pyro.plate("plate", 2):
            pyro.deterministic("double", 2 * pyro.sample("site", dist.Normal(0, 1)))

    nodes = pyro.poutine.trace(model).get_trace().nodes
    kinds = [(internals.is_plate(nodes[n]), internals.is_deterministic(nodes[n])) for n in ("plate", "double", "site")]
    assert kinds == [(True, False), (False, True), (False, False)]


def test_stock_svi_finds_the_leaf_of_a_parameter():
    leaf = torch.zeros((), requires_grad=True)

    class Answer(pyro.poutine.messenger.Messenger):
        def _pyro_param(self, msg):
            msg["value"] = internals.link_to_leaf(leaf.exp(), leaf)

    def model():
        pyro.factor("gain", pyro.param("x"))

    with Answer():
        pyro.infer.SVI(model, lambda: None, pyro.optim.SGD({"lr": 1}), pyro.infer.Trace_ELBO()).step()
    assert leaf.item() == 1


def test_a_tensor_is_found_inside_pyros_own_records():
    scale = torch.ones(1, requires_grad=True)
    unit, one = dist.Normal(torch.zeros(1), 1).to_event(1), torch.eye(1)
    walk = dist.GaussianHMM(unit, one, dist.Normal(0, scale).to_event(1), one, unit, duration=3)
    assert [leaf is scale for leaf in internals.leaves_of(internals.tensors_in(walk))] == [True]


def test_a_modules_statements_are_told_from_plain_ones():
    class Module(pyro.nn.PyroModule):
        def forward(self):
            pyro.module("plain", torch.nn.Linear(1, 1, bias=False))
            return self.rate + pyro.param("free", torch.ones(()))

    class Note(pyro.poutine.messenger.Messenger):
        def _pyro_param(self, msg):
            seen[msg["name"]] = internals.is_from_module(msg), [x.item() for x in internals.start_in_module(msg)]

    module, seen, before = Module(), {}, set(pyro.get_param_store())
    module.rate = pyro.nn.PyroParam(torch.tensor(2.0), dist.constraints.positive)
    with pyro.validation_enabled(False), internals.module_local_parameters(), Note():
        module()
    assert seen == {"plain$$$weight": (True, []), "rate": (True, [2]), "free": (False, [])}
    assert set(pyro.get_param_store()) == before
    assert internals.asks_for_identity(torch.Tensor.requires_grad.__get__)
    assert not internals.asks_for_identity(torch.Tensor.T.__get__)


def test_an_autoguide_and_its_copy_both_keep_the_model():
    guide = pyro.infer.autoguide.AutoGuideList(print)
    guide.append(pyro.infer.autoguide.AutoNormal(print))
    models, copy = [guide.model, guide[0].model], internals.copy_autoguide(guide)
    assert [each.model for each in (guide, guide[0], copy, copy[0])] == models * 2
    assert (guide[0].master(), copy[0].master()) == (guide, copy)


def test_a_distributions_arguments_and_tensors_are_found():
    loc = torch.zeros(2, requires_grad=True)
    assert internals.stored_arguments(dist.Beta(1.0, 2.0))["concentration"].tolist() == [1, 2]
    assert internals.stored_arguments(dist.LogNormal(0.0, 3.0))["scale"] == 3
    (leaf,) = internals.leaves_of(internals.tensors_in(dist.LogNormal(2 * loc, 1).to_event(1)))
    assert leaf is loc


@pytest.mark.parametrize("given", ["probs", "logits"])
def test_a_multinomial_keeps_its_table_under_a_plates_expansion(given):
    table = torch.rand(3, 1, 5)
    found = internals.unexpanded_probs(dist.Multinomial(**{given: table}).expand((3, 7)))
    torch.testing.assert_close(found, table.softmax(-1) if given == "logits" else table / table.sum(-1, keepdim=True))


def test_a_cached_kernel_follows_the_constants_and_code_that_it_imports(tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "kernel.py").write_text(
        "from .constants import SIZE\nfrom .jit import compiled\nfrom .parts import part\n"
        "@compiled\ndef kernel():\n return SIZE * part()\nprint(kernel(), len(kernel.stats.cache_hits))"
    )
    shutil.copy(jit.__file__, tmp_path / "package")  # importing it in place would load torch

    def run(size, part):
        (tmp_path / "package" / "constants.py").write_text(f"SIZE = {size}")
        (tmp_path / "package" / "parts.py").write_text(f"import numba\n@numba.njit\ndef part():\n return {part}")
        return subprocess.check_output([sys.executable, "-Bm", "package.kernel"], cwd=tmp_path, text=True).split()

    assert [run(2, 3), run(2, 3), run(5, 3), run(5, 7)] == [["6", "0"], ["6", "1"], ["15", "0"], ["35", "0"]]


def test_with_nowhere_to_write_a_kernel_still_runs_and_names_the_setting(tmp_path, monkeypatch, caplog):
    # A file in place of a folder stops root too, which permissions would not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "kernel.py").write_text("def kernel():\n return 1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    names = {"__name__": __name__}
    exec(compile("def kernel():\n return 1", tmp_path / "kernel.py", "exec"), names)
    assert jit.compiled(names["kernel"])() == 1
    assert "NUMBA_CACHE_DIR" in caplog.text
