"""Sums to which single precision would add nothing any more. One large term stands for the first 80 million."""

import numpy as np
import pytest
import torch

import differentia
from differentia.inference.analysis.additive import Additive
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.additive_table import AdditiveTable
from differentia.inference.likelihoods.chain import expect_with_torch
from differentia.inference.runtime import Runtime
from differentia.inference.sweep import sums
from differentia.inference.training.initialization import k_means_topics
from differentia.models import AspectChain, Counts, Rows, aspect_chances, choose_roles


@pytest.mark.parametrize(("has_doubles", "size"), [(True, 80_000_000), (False, 10_000_000)])
def test_millions_of_additions_to_one_cell(monkeypatch, has_doubles, size):
    if not has_doubles:
        monkeypatch.setattr(sums, "summing_dtype", lambda like: like.dtype)
    values, index = torch.full((1,), 0.7).expand(size), torch.ones(1, dtype=torch.long).expand(size)
    assert sums.sum_by_index(values, index, 2).tolist() == pytest.approx([0, 0.7 * size], rel=1e-3)


def test_an_additive_table_keeps_the_counts_that_follow_a_large_total():
    size = 100_000
    counts = Counts(torch.arange(size + 1), torch.zeros(size, dtype=torch.int32), torch.ones(size), 2)
    table = Additive.of([torch.zeros(2, 1, 2), torch.zeros(1, 2, 2)], normalised=True)
    ids, swept = torch.zeros(size, dtype=torch.long), torch.ones(size, 1)
    swept[0] = 8e7
    found = AdditiveTable(Rows(1, table, ids, ids), counts, None).summed(swept)
    assert found[found > 0].tolist() == pytest.approx([8e7 + size] * 3, abs=10)


def test_so_do_the_clusters_that_topics_start_from():
    counts = np.ones((20_000, 2))
    counts[0] = 8e7
    data = Batcher(differentia.Corpus.from_counts(counts, ["a", "b"] * 10_000), torch.device("cpu")).batch()
    words = k_means_topics(torch.ones(2, 1), data, Runtime(data.device))
    assert words.ravel().tolist() == pytest.approx([8e7 + 20_000] * 2, abs=100)


def test_the_chain_in_torch_counts_a_word_that_is_used_a_million_times():
    corpus = differentia.read({"a": ["Cats purr."], "b": ["Cats purr."]})
    text = Batcher(corpus, torch.device("cpu")).batch().sentences
    size, sentences = 1_000_000, 10_000
    many = type(text)(
        lexicon=text.lexicon,
        document_offsets=np.arange(sentences + 1),
        token_offsets=np.arange(sentences + 1) * (size // sentences),
        terms=np.zeros(size, np.int64),
        sections=np.zeros(sentences, np.int64),
        opens=np.ones(sentences, bool),
        like=text.like,
    )
    words = torch.full((3, text.lexicon.num_words), 0.5)
    chain = AspectChain(many, choose_roles(3, text.lexicon), aspect_chances(torch.ones(24, 3)), words)
    assert expect_with_torch(chain, chain.term_table()).terms.sum().item() == pytest.approx(size, rel=1e-5)
