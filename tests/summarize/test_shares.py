"""Shares of documents, against Fisher's test, the Mantel-Haenszel ratio and planted truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats

from differentia.summarize.statistics import Design, ShareStatistics, renumbered


def having(*cells):
    """One term, in the first `k` of each `n` documents."""
    return sparse.csr_array(np.concatenate([np.arange(n) < k for k, n in cells])[:, None])


@pytest.mark.parametrize(("own", "other"), [((8, 10), (0, 10)), ((0, 44), (21, 55)), ((300, 9000), (220, 10000))])
def test_one_term_gets_fishers_exact_test_in_either_direction(own, other):
    found = ShareStatistics(Design(np.repeat([0, 1], [own[1], other[1]]), 2), having(own, other)).estimates(0, [0])
    table = [[k, n - k] for k, n in (own, other)]
    expected = 2 * min(stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
    assert found.q_value[0] == pytest.approx(expected)
    assert (found.documents[0], found.other_documents[0]) == (own[0], other[0])
    assert np.sign(found.low) == np.sign(found.high) == np.sign(own[0] / own[1] - other[0] / other[1])


def test_rare_terms_cost_no_power():
    design, planted = Design(np.arange(20) // 10, 2), having((8, 10), (0, 10))
    rare = np.random.default_rng(0).random((20, 2000)).argsort(0) < 3
    alone, among = (ShareStatistics(design, each).q_values[0, 0] for each in (planted, sparse.hstack([planted, rare])))
    assert among == pytest.approx(alone)


def test_strata_give_the_mantel_haenszel_risk_ratio():
    cells = [(8, 10), (36, 90), (18, 90), (1, 10)]
    design = Design(np.repeat([0, 1, 0, 1], [10, 90, 90, 10]), 2, strata=np.arange(200) // 100)
    found = ShareStatistics(design, having(*cells)).estimates(0, [0])
    assert found.ratio[0] == pytest.approx(2) and found.documents[0] < found.other_documents[0]


@pytest.mark.parametrize("cluster_size", [1, 6])
def test_intervals_cover_and_discoveries_are_true(cluster_size):
    random, clusters = np.random.default_rng(0), np.arange(240) // cluster_size
    groups, shares = np.arange(240) // 120, np.tile(random.uniform(0.1, 0.4, 600), (2, 1))
    shares[:, :30] = [[0.7], [0.1]]
    by_cluster = random.beta(2 * shares, 2 * (1 - shares), (clusters.max() + 1, 2, 600))
    present = sparse.csr_array(random.random((240, 600)) < by_cluster[clusters, groups])
    design = Design(groups, 2, clusters if cluster_size > 1 else None)
    found, truth = ShareStatistics(design, present).estimates(1, np.arange(600)), np.log(shares[1] / shares[0])
    assert 0.86 < np.mean((found.low < truth) & (truth < found.high)) < 0.94
    assert (found.q_value[:30] < 0.05).sum() >= 27 and (found.q_value[30:] < 0.05).sum() <= 4


LABELS = st.none() | arrays(np.int64, 8, elements=st.integers(0, 2)).map(renumbered)


@given(arrays(bool, (8, 3)), st.sampled_from([None, 1]), LABELS, LABELS, st.none() | arrays(bool, 8))
def test_any_design_gives_ordered_finite_statistics(present, against, clusters, strata, excluded):
    design = Design(np.arange(8) % 3, 3, clusters, strata, excluded, mean_lengths=np.array([1.0, 2, 9]))
    statistics = ShareStatistics(design, sparse.csr_array(present), against)
    for group in range(3):
        found = statistics.estimates(group, np.arange(3))
        assert np.isfinite([found.low, found.high]).all() and ((found.q_value > 0) & (found.q_value <= 1)).all()
        assert (found.low <= found.score).all() and (found.score <= found.high).all()
        assert found.documents.tolist() == present[design.group_ids == group].sum(0).tolist()
