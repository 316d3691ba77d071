"""`batch.index`, vector covariates and facets with several values."""

import numpy as np
import pandas as pd
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy.special import softmax

import differentia
from differentia.inference.data import Batcher
from differentia.models import Learned, Rows, StoryError, WordMixture

D, V = 60, 20


def batcher(**metadata):
    size = len(next(iter(metadata.values())))
    return Batcher(
        differentia.Corpus.from_counts(np.ones((size, 2)), ["a"] * size, metadata=metadata), torch.device("cpu")
    )


def test_the_plate_and_subsample_follow_the_batch():
    data = batcher(x=range(6)).batch(np.array([1, 4]), scale=3)
    with data.documents_plate() as index:
        rows = pyro.subsample(10 * torch.arange(6), event_dim=0)
    assert (index.tolist(), data.index.tolist(), rows.tolist()) == ([1, 4], [1, 4], [10, 40])


@pytest.mark.parametrize(
    "spelled", [("1; -2", "3; 4e0"), ("[1, -2]", "[3, 4]"), ("[ 1. -2.]", "[3. 4.]"), ((1, -2), (3, 4))]
)
def test_a_vector_is_read_as_lists_and_csv_files_hold_it(spelled):
    data = batcher(x=[*spelled, None]).batch()
    assert data.covariate("x", missing=0).tolist() == [[1, -2], [3, 4], [0, 0]]
    assert data.covariate("x", standardize=True, missing=0)[:2].tolist() == [[-1, -1], [1, 1]]


def test_a_vector_of_another_length_names_its_document():
    with pytest.raises(differentia.InputError, match=r"'x' of the document .* is '3; 4; 5', which is no vector of 2"):
        batcher(x=["1; 2", "3; 4; 5"]).batch().covariate("x")


def test_a_facet_with_several_values_averages_their_rows():
    authors = batcher(by=["Ng; Blei", "Ng", None, "Jordan;Ng; Ng"]).batch().facet("by", separator=";")
    assert authors.levels == ("Blei", "Jordan", "Ng", None)
    assert authors.mean(torch.tensor([1.0, 10, 100, 1000])).tolist() == [50.5, 100, 1000, 55]


def regression(read):
    """A document's share of one of two fixed topics depends on side data."""

    def model(data, x=None):
        slopes = pyro.sample("slopes", dist.Normal(data.full(2, 0), 3).to_event(1))
        halves = torch.eye(2).repeat_interleave(V // 2, 1) / (V // 2)
        with data.documents() as batch:
            share = (read(batch, x) @ slopes).sigmoid()
            pyro.sample("words", WordMixture(Rows(share, halves[0]), Rows(1 - share, halves[1])), obs=batch.counts)
        return Learned(halves, halves.mean(0))

    return model


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    x = random.normal(size=(D, 2))
    counts = random.multinomial(100, softmax((x @ [1.5, -0.5])[:, None] * (np.arange(V) < V // 2), 1))
    corpus = differentia.Corpus.from_counts(counts, np.arange(D) % 2, metadata={"x": list(map(tuple, x))})
    return corpus, torch.tensor(x, dtype=torch.float32)


BY_INDEX, BY_FIELD = regression(lambda batch, x: x[batch.index]), regression(lambda batch, _: batch.covariate("x"))


@pytest.mark.parametrize(("model", "options"), [(BY_INDEX, {"batch_size": 20, "steps": 6}), (BY_FIELD, {})])
def test_slopes_are_recovered(planted, model, options):
    fit = differentia.fit(planted[0], model, x=planted[1], **options)
    np.testing.assert_allclose(fit.posterior.sites["slopes"].mean, [1.5, -0.5], atol=0.12)


def test_new_documents_need_their_own_rows(planted):
    corpus, x = planted
    fit, rows = differentia.fit(corpus, BY_INDEX, x=x), [7, 3]
    expected = fit.infer(fit.corpus)["log_likelihood"].to_numpy()[rows]
    np.testing.assert_allclose(fit.infer(corpus.counts[rows], x=x[rows])["log_likelihood"], expected, rtol=1e-5)
    for wrong in {}, {"x": x}:
        with pytest.raises(StoryError, match="pass x= with a row for each of the 2 new documents"):
            fit.infer(corpus.subset(rows), **wrong)


def test_a_ranking_keeps_documents_with_their_rows(planted):
    scores = differentia.rank_stories(planted[0], {"index": BY_INDEX, "field": BY_FIELD}, x=planted[1])["score"]
    assert scores["index"] == pytest.approx(scores["field"], abs=1e-5)


def test_a_whole_tensor_in_the_plate_is_explained(planted):
    def observing(batch, x):
        pyro.sample("y", dist.Normal(0.0, 1.0), obs=x[:, 0])
        return x[batch.index]

    for read in lambda batch, x: x, observing:
        with pytest.raises(StoryError, match=r"tensor\[batch.index\]"):
            differentia.fit(planted[0], regression(read), x=planted[1])


def test_counts_as_a_table_are_matched_by_their_words(planted):
    corpus, x = planted
    fit = differentia.fit(corpus, BY_FIELD)
    table = pd.DataFrame(corpus.counts[:3].toarray(), columns=fit.vocabulary).iloc[:, ::-1].assign(unknown=5)
    found = fit.infer(table, groups=[0, 1, 0], metadata={"x": list(map(tuple, x[:3].tolist()))})
    np.testing.assert_allclose(found, fit.infer(corpus.subset([0, 1, 2])), rtol=1e-5)


def test_a_tensor_of_your_own_may_be_double_but_needs_a_row_for_each_document():
    def model(data, x):
        slopes = pyro.sample("slopes", dist.Normal(data.full(2, 0), 1).to_event(1))
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, data.frequencies)), obs=batch.counts)
            pyro.sample("y", dist.Normal(x[batch.index, :] @ slopes, 0.1), obs=x[batch.index, 0])
        return Learned(data.frequencies[None], data.frequencies)

    corpus, x = batcher(x=range(12)).training, torch.tensor(np.random.default_rng(0).normal(size=(14, 2)))
    assert differentia.fit(corpus, model, x=x[:12]).posterior.sites["slopes"].mean == pytest.approx([1, 0], abs=0.01)
    with pytest.raises(StoryError, match="a tensor with 14 rows, but the corpus has 12 documents"):
        differentia.fit(corpus, model, x=x)
