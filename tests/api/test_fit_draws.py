"""Draws from the guide, their export to ArviZ, and posterior predictive checks."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

import differentia
from differentia._fit.checks import STATISTICS


def test_draws_follow_the_posterior(fit):
    draws = fit.draw(["shared_share", "deviations"], 200, seed=3)
    beta = fit.posterior.sites["shared_share"].parameters
    ranks = stats.beta(beta["concentration1"], beta["concentration0"]).cdf(draws["shared_share"])
    assert stats.kstest(ranks.ravel(), "uniform").pvalue > 0.001
    np.testing.assert_allclose(draws["deviations"][7], fit.posterior.sites["deviations"].mean, atol=1e-6)


def test_the_seed_decides_the_draws(fit):
    first, again, other = (fit.draw("shared_share", 2, seed=seed)["shared_share"] for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_arviz_gets_labelled_axes_even_with_as_many_topics_as_groups(corpus):
    fit = differentia.fit(corpus, topics=3, steps=3)
    posterior = fit.to_arviz(["variances", "topic_shares"], 5)["posterior"]
    assert posterior["variances"].dims == ("chain", "draw", "group", "word")
    assert posterior["topic_shares"].dims == ("chain", "draw", "document", "topic")
    drawn = fit.draw(["variances", "topic_shares"], 5)["variances"][:, 1, fit.vocabulary.index("albedo")]
    np.testing.assert_array_equal(posterior["variances"].sel(chain=0, group="cool roofs", word="albedo"), drawn)


def test_the_statistics_on_a_case_worked_by_hand():
    counts = np.array([[5, 1, 0, 0], [0, 3, 2, 0], [0, 0, 0, 0], [0, 1, 0, 1]])
    found = {name: measure(sparse.csr_array(counts), np.array([0, 1, 1, 1])) for name, measure in STATISTICS.items()}
    assert found == pytest.approx(
        {
            "distinct_words": 6 / 4,
            "top_word_share": (5 / 6 + 3 / 5 + 1 / 2) / 3,
            "one_document_words": 2,
            "group_information": mutual_info_score(None, None, contingency=np.array([[5, 1], [0, 4]])),
        }
    )


def test_a_check_exposes_a_story_that_cannot_tell_the_groups_apart(corpus):
    table = differentia.fit(corpus, "lda", topics=1, steps=3).check(replicates=19)
    row = table.loc["group_information"]
    assert row["observed"] > row["high"] > row["replicated"] > row["low"]
    assert row["p_value"] == 2 / 20


def test_a_statistic_that_the_story_reproduces_passes(fit):
    row = fit.check({"tokens": lambda counts, group_ids: counts.sum()}, replicates=3).loc["tokens"]
    assert (row["observed"], row["p_value"]) == (row["replicated"], 1)


def test_a_check_can_be_plotted(fit):
    assert fit.plot.check("distinct_words", replicates=3, ax=Figure().subplots()).has_data()
    with pytest.raises(ValueError, match="choose from distinct_words"):
        fit.plot.check("distinct")


def test_arviz_has_the_counts_and_their_posterior_predictive(fit):
    tree = fit.to_arviz("shared_share", 3)
    observed, predicted = tree["observed_data"]["words"], tree["posterior_predictive"]["words"]
    assert observed.sel(word="albedo").sum() == fit.corpus.counts[:, [fit.vocabulary.index("albedo")]].sum()
    assert predicted.dims == ("chain", "draw", "document", "word")
    assert (predicted.sum("word") == observed.sum("word")).all()
    assert (predicted != observed).any()


def test_replicates_are_pruned_as_the_corpus_was():
    from differentia.examples import PAPERS

    row = differentia.fit(PAPERS, "lda", min_documents=2, steps=3).check(replicates=3).loc["one_document_words"]
    assert (row["observed"], row["replicated"]) == (0, 0)
