"""The fused kernel against the torch path, and the torch path against autograd."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import differentia
from differentia.inference.runtime import Runtime
from differentia.inference.sweep import numba_backend as fused
from differentia.inference.sweep import responsibilities
from differentia.inference.sweep.numba_backend import NumbaSweeper
from differentia.inference.sweep.protocol import Factors, Sweep
from differentia.inference.sweep.torch_backend import TorchSweeper
from differentia.models import Counts, Rows, Topics, WordMixture

WIDTH = 23  # 16 + 4 + 2 + 1 lanes
CPU = Runtime(torch.device("cpu"))


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 400), st.booleans(), st.booleans(), st.integers(1, 3))
def test_the_kernel_equals_the_torch_path(mixture_problem, seed, documents, words, collapsed, bursty, threads):
    counts, components, factors, concentration = mixture_problem(seed, documents, words, WIDTH)
    settings = Sweep(score=True, relaxation=1.8, whole_entries=seed % 3)
    with ThreadPoolExecutor(2) as pool:
        kernel = NumbaSweeper(counts, components, collapsed, Runtime(torch.device("cpu"), pool=pool))
        bounds = np.linspace(0, documents, threads + 1).astype(int).tolist()
        kernel.spans[1] = [list(pairwise(bounds))]
        reference = TorchSweeper(counts, components, collapsed, CPU)
        for _ in range(3):
            ours, theirs = (s.sweep(factors, concentration if bursty else None, settings) for s in (kernel, reference))
            torch.testing.assert_close(ours, theirs, rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize("bursty", [False, True])
def test_expected_counts_are_the_gradient_of_the_likelihood_in_logs(mixture_problem, bursty, double_precision):
    counts, components, factors, concentration = mixture_problem(0, 5, 30, WIDTH)
    concentration = concentration if bursty else None
    tables = [part.table.requires_grad_() for part in components]
    log_prob = WordMixture(*components, concentration=concentration).log_prob(counts)
    found = TorchSweeper(counts, components, False, CPU).sweep(factors, concentration, Sweep(score=True)).table_counts
    for part, gradient, ours in zip(components, torch.autograd.grad(log_prob.sum(), tables), found, strict=True):
        torch.testing.assert_close(part.from_cells(ours), gradient * part.table.detach())


@pytest.mark.parametrize("model", ["contrast", "dtm-sage", "dualsum"])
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


def collapsed_lda(sweeper, by_document, by_word, sweeps, gauss_seidel):
    """CVB0 written out, with priors of 0.5."""
    for _ in range(sweeps):
        mixes, words = by_document + 0.5, by_word + 0.5
        mix_slopes, word_slopes = (1 / mixes.sum(1, keepdim=True)).expand_as(mixes), 1 / words.sum(0, keepdim=True)
        factors = Factors(mixes * mix_slopes, mix_slopes, words * word_slopes, word_slopes)
        found = sweeper.sweep([factors], None, Sweep(gauss_seidel=gauss_seidel))
        by_document, by_word = found.document_counts[0], found.table_counts[0]
    return by_document, by_word


@pytest.mark.parametrize("topics", [5, 40], ids=["weights follow", "the table follows too"])
def test_gauss_seidel_sweeps_go_another_way_to_a_fixed_point_of_plain_ones(topics, double_precision):
    random = np.random.default_rng(0)
    chances = random.dirichlet(np.full(5, 0.1), 40) @ random.dirichlet(np.full(120, 0.1), 5)
    counts = Counts.from_scipy(sparse.csr_array(random.multinomial(150, chances)))
    start = torch.zeros(40, topics), torch.from_numpy(random.random((120, topics))) * 5
    plain, gauss_seidel = (NumbaSweeper(counts, [Topics(1, start[0], start[1].T)], True, CPU) for _ in range(2))
    early = collapsed_lda(gauss_seidel, *start, 4, True)
    assert (early[1] - collapsed_lda(plain, *start, 4, False)[1]).abs().max() > 0.05
    assert len(gauss_seidel.responsibilities.rounds) == (3 if topics > responsibilities.MANY_TOPICS else 0)
    settled = collapsed_lda(gauss_seidel, *early, 3000, True)
    torch.testing.assert_close(collapsed_lda(gauss_seidel, *settled, 1, False), settled, rtol=0, atol=1e-4)


def test_threads_change_only_the_rounding_of_gauss_seidel_sweeps(planted, monkeypatch):
    monkeypatch.setattr(fused, "_WORK_A_THREAD", 1)
    corpus = planted(documents=100).corpus
    single, double = (differentia.fit(corpus, "lda", topics=40, steps=1, threads=n).topic_words for n in (1, 2))
    assert 0 < np.abs(single - double).sum(1).max() < 1e-3


def test_a_gauss_seidel_fit_of_many_documents_finds_their_topics_soon():
    random, truth = np.random.default_rng(0), np.kron(np.eye(10), np.full(30, 1 / 30))
    counts = random.multinomial(80, random.dirichlet(np.full(10, 0.1), 2000) @ truth)
    corpus = differentia.Corpus.from_counts(counts, groups=["a", "b"] * 1000)
    # With any schedule, about every other start merges two of these topics.
    fit = differentia.fit(corpus, "lda", topics=10, topic_prior=0.1, word_prior=0.05, restarts=6)
    assert fit.posterior.converged
    assert len(fit.posterior.history) < 8
    assert (np.sqrt(truth) @ np.sqrt(fit.topic_words).T).max(1).min() > 0.98


@pytest.fixture
def always_sparse(monkeypatch):
    monkeypatch.setattr(responsibilities, "_MOST_DENSE", 0)


@pytest.mark.parametrize("width", [33, 40, 103, 700])
def test_the_kernel_draws_the_topics_that_the_torch_path_does(mixture_problem, always_sparse, width):
    counts, components, factors, concentration = mixture_problem(width, 6, 40, width)
    settings = Sweep(score=True, relaxation=1.8, whole_entries=width % 3)
    kernel, reference = (kind(counts, components, True, CPU) for kind in (NumbaSweeper, TorchSweeper))
    for _ in range(3):
        ours, theirs = (sweeper.sweep(factors, concentration, settings) for sweeper in (kernel, reference))
        torch.testing.assert_close(ours, theirs, rtol=2e-3, atol=1e-3)
    assert kernel.responsibilities.shares[1].shape == (counts.num_entries, responsibilities.SLOTS)
    assert torch.equal(kernel.responsibilities.topics, reference.responsibilities.topics)


def test_drawn_topics_have_the_exact_counts_on_average(mixture_problem, always_sparse):
    counts, components, factors, concentration = mixture_problem(0, 6, 40, 45)
    factors = [f._replace(weight_slopes=0 * f.weight_slopes, table_slopes=0 * f.table_slopes) for f in factors]
    exact = TorchSweeper(counts, components, False, CPU).sweep(factors, concentration, Sweep(score=True))
    sweeper = NumbaSweeper(counts, components, True, CPU)
    drawn = [sweeper.sweep(factors, concentration, Sweep(score=True)) for _ in range(2000)]
    torch.testing.assert_close(drawn[0].log_likelihood, exact.log_likelihood)
    torch.testing.assert_close(drawn[0].table_counts[0], exact.table_counts[0])
    tables = torch.stack([each.table_counts[1] for each in drawn])
    errors = (tables.mean(0) - exact.table_counts[1]) / (tables.std(0) / len(drawn) ** 0.5 + 1e-4)
    assert (tables[0] - exact.table_counts[1]).abs().max() > 0.1
    assert errors.square().mean() < 1.3


def test_many_planted_topics_are_found_with_drawn_topics(always_sparse):
    random, topics = np.random.default_rng(0), 40
    truth = np.kron(np.eye(topics), np.full(10, 0.1))
    counts = random.multinomial(40, random.dirichlet(np.full(topics, 0.03), 1000) @ truth)
    vocabulary = [f"w{index}" for index in range(400)]
    corpus = differentia.Corpus.from_counts(counts, groups=["a", "b"] * 500, vocabulary=vocabulary)
    fit = differentia.fit(corpus, "lda", topics=topics, topic_prior=0.05, word_prior=0.02)
    assert fit.posterior.converged
    assert ((np.sqrt(truth) @ np.sqrt(fit.topic_words).T).max(1) > 0.95).sum() >= 36


@pytest.mark.parametrize("kind", [NumbaSweeper, TorchSweeper])
def test_millions_of_additions_to_one_cell_lose_nothing(kind):
    size = 2_000_000
    counts = Counts(torch.arange(size + 1), torch.zeros(size, dtype=torch.int32), torch.full((size,), 0.1), 1)
    one, none = torch.ones(1, 1), torch.zeros(1, 1)
    factors = Factors(one.expand(size, 1), none.expand(size, 1), one, none)
    expected = kind(counts, [Rows(1, one[0])], False, CPU).sweep([factors], None, Sweep())
    assert expected.table_counts[0].item() == pytest.approx(size / 10, rel=1e-3)
