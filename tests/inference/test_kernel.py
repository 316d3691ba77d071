"""The fused kernel against the torch path, and the torch path against autograd."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import differentia
from differentia.inference.runtime import Runtime
from differentia.inference.sweep import numba_backend as fused
from differentia.inference.sweep.numba_backend import NumbaSweeper
from differentia.inference.sweep.protocol import Factors
from differentia.inference.sweep.torch_backend import TorchSweeper
from differentia.models import Counts, Own, Rows, Topics, WordMixture

WIDTH = 23  # 16 + 4 + 2 + 1 lanes
CPU = Runtime(torch.device("cpu"))


def problem(seed, documents, words):
    random, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    dense = random.poisson(random.gamma(0.4, 8, (documents, words))) * (random.random((documents, 1)) < 0.85)
    counts, groups = Counts.from_scipy(sparse.csr_array(dense)), torch.from_numpy(random.integers(0, 2, documents))

    def rand(*shape):
        return (torch.rand(shape, generator=generator) + 0.1) / shape[-1]

    components = [
        Rows(rand(documents), rand(2, words), groups),
        Topics(rand(documents), rand(documents, WIDTH), rand(2, WIDTH, words), groups),
        Own(rand(documents), rand(counts.num_entries + documents)),
    ]
    factors = []
    for part in components:
        weights, table = part.weights(documents), part.by_cell(part.table).contiguous()
        rows = documents if isinstance(part, Own) else part.num_rows
        factors.append(Factors(weights, weights / 2, table, rand(rows, part.width) * table.min()))
    return counts, components, factors, rand(documents) * 3000


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 400), st.booleans(), st.booleans(), st.integers(1, 3))
def test_the_kernel_equals_the_torch_path(seed, documents, words, collapsed, bursty, threads):
    counts, components, factors, concentration = problem(seed, documents, words)
    with ThreadPoolExecutor(2) as pool:
        kernel = NumbaSweeper(counts, components, collapsed, Runtime(torch.device("cpu"), pool=pool))
        bounds = np.linspace(0, documents, threads + 1).astype(int).tolist()
        kernel.spans = list(zip(bounds, bounds[1:], strict=False))
        reference = TorchSweeper(counts, components, collapsed, CPU)
        for _ in range(3):
            ours, theirs = (s.sweep(factors, concentration if bursty else None, 1.8, True) for s in (kernel, reference))
            torch.testing.assert_close(vars(ours), vars(theirs), rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize("bursty", [False, True])
def test_expected_counts_are_the_gradient_of_the_likelihood_in_logs(bursty, double_precision):
    counts, components, factors, concentration = problem(0, 5, 30)
    concentration = concentration if bursty else None
    tables = [part.table.requires_grad_() for part in components]
    log_prob = WordMixture(*components, concentration=concentration).log_prob(counts)
    found = TorchSweeper(counts, components, False, CPU).sweep(factors, concentration, 1, True).table_counts
    for part, gradient, ours in zip(components, torch.autograd.grad(log_prob.sum(), tables), found, strict=True):
        torch.testing.assert_close(part.from_cells(ours), gradient * part.table.detach())


@pytest.mark.parametrize("model", ["contrast", "lda", "dualsum"])
def test_whole_fits_agree_within_the_stated_tolerance(planted, monkeypatch, model):
    corpus, arguments = planted().corpus, {} if model == "dualsum" else {"topics": WIDTH}
    fits = []
    for least_work in 0, np.inf:
        monkeypatch.setattr(fused, "_LEAST_WORK", least_work)
        fits.append(differentia.fit(corpus, model, steps=6, **arguments))
    assert np.abs(fits[0].group_words - fits[1].group_words).sum(1).max() < 1e-3
    assert fits[0].posterior.history == pytest.approx(fits[1].posterior.history, abs=1e-4)


def test_threads_give_the_same_result_every_time(planted):
    corpus = planted(documents=200).corpus
    single, first, second = (differentia.fit(corpus, "lda", topics=WIDTH, steps=3, threads=n) for n in (1, 2, 2))
    np.testing.assert_array_equal(first.topic_words, second.topic_words)
    assert 0 < np.abs(first.topic_words - single.topic_words).sum(1).max() < 1e-3
