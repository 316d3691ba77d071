import numpy as np
import pytest
from scipy import stats

from differentia.evaluation.significance import paired_difference, resampled_interval


@pytest.mark.parametrize("pairs", [2, 3, 60])
def test_p_value_equals_scipy(pairs):
    first, second = np.random.default_rng(pairs).normal([[0.3], [0]], size=(2, pairs))
    difference = paired_difference(first, second)
    assert difference.p_value == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert difference.mean == pytest.approx(first.mean() - second.mean())
    assert difference.low < difference.mean < difference.high


def test_interval_matches_the_normal_one_on_a_large_sample():
    scores = np.random.default_rng(0).exponential(size=500)
    half = 1.645 * scores.std() / np.sqrt(500)
    expected = (scores.mean() - half, scores.mean() + half)
    assert resampled_interval(scores, lambda drawn: drawn.mean(-1), 0.9, 5000) == pytest.approx(
        expected, abs=0.06 * half
    )


def test_degenerate_samples_give_no_nan():
    assert paired_difference([1, 2], [1, 2]).p_value == 1
    assert paired_difference([2, 3], [1, 2]).p_value == 0
    single = paired_difference([3], [1])
    assert (single.mean, single.low, single.p_value) == (2, None, None)
