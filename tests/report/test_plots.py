"""Each plot draws the right numbers on the axes that it is given."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from differentia.report.plots import charts
from differentia.report.plots.units import units_across_documents

GROUPS, WORDS = ["bees", "whales"], ["pollen", "season", "krill", "day"]


@pytest.fixture
def ax():
    return Figure().subplots()


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_convergence_makes_its_own_axes_and_leaves_settings_alone(posterior):
    before = dict(pyplot.rcParams)
    ax = charts.convergence(replace(posterior, converged=False))
    pyplot.close(ax.figure)
    assert list(ax.lines[0].get_ydata()) == posterior.history
    assert ax.get_title("left") == "Not converged after 4 steps"
    assert dict(pyplot.rcParams) == before


def test_word_differences_draws_intervals_and_doubt(make_comparison, ax):
    assert charts.word_differences(make_comparison(p_value=0.4), "bees", ax=ax) is ax
    intervals, dots = ax.collections
    np.testing.assert_allclose(intervals.get_segments()[0], [[4, 0], [16, 0]])
    np.testing.assert_allclose(dots.get_offsets(), [[8, 0], [2, 1]])
    assert texts(ax.get_yticklabels()) == ["pollen", "wax"]
    assert "not shown to differ" in ax.get_title("left")


def test_word_differences_of_a_group_without_words(make_comparison, ax):
    charts.word_differences(make_comparison(), "bees", words=0, ax=ax).figure.draw_without_rendering()
    assert texts(ax.get_yticklabels()) == []


def test_frequency_deviation_puts_each_groups_words_on_its_side(posterior, ax):
    charts.frequency_deviation(posterior.distributions.group_words, GROUPS, WORDS, "whales", "bees", ax=ax)
    places = {label.get_text(): label.xy for label in ax.texts}
    assert places == {"krill": pytest.approx((3500, np.log(6))), "pollen": pytest.approx((3500, -np.log(6)))}


def test_shrinkage_draws_sigma_against_eta(posterior, ax):
    charts.shrinkage(posterior, GROUPS, WORDS, "whales", labels=1, ax=ax)
    np.testing.assert_allclose(ax.collections[0].get_offsets(), [[-0.4, 0.5], [0, 0.1], [1.2, 1.3], [0.1, 0.2]])
    assert texts(ax.texts) == ["krill"]


def test_topics_by_group_puts_the_most_used_first(posterior, ax):
    charts.topics_by_group(posterior.distributions, GROUPS, WORDS, ax=ax)
    np.testing.assert_allclose(ax.images[0].get_array(), [[25, 90], [75, 10], [0, 0]])
    assert [name.split(",")[0] for name in texts(ax.get_yticklabels())[:2]] == ["day", "season"]


def test_shared_share_by_group_draws_quartiles(posterior, ax):
    charts.shared_share_by_group(posterior.distributions.shared_share, np.repeat([0, 1], 3), GROUPS, ax=ax)
    np.testing.assert_allclose([line.get_xdata() for line in ax.lines], [[0.25, 0.3, 0.35], [0.65, 0.7, 0.75]])


def test_predictive_check_counts_draws_that_reach_the_observed_value(ax):
    charts.predictive_check(7, np.arange(10), "distinct words", ax=ax)
    assert ax.get_title("left").startswith("3 of 10 draws")
    assert sum(bar.get_height() for bar in ax.patches) == 10


def test_units_across_documents_numbers_sentences_and_flags_disputes(make_units, ax):
    units_across_documents(make_units(), ax=ax)
    numbers = {text.get_position(): text.get_text() for text in ax.texts}
    assert numbers == {(0, 0): "1", (1, 0): "2", (0, 1): "3", (1, 1): "1"}
    assert [line.get_marker() for line in ax.lines] == ["s", "o"]


def test_dollar_signs_are_not_read_as_mathematics(make_comparison, make_units, posterior):
    name = r"_$\frac$"  # Matplotlib raises if it tries to typeset this
    groups, words, learned = [name, "whales"], [name] * 4, posterior.distributions
    axes = Figure().subplots(6)
    charts.word_differences(make_comparison(name), name, ax=axes[0])
    charts.frequency_deviation(learned.group_words, groups, words, *groups, ax=axes[1])
    charts.shrinkage(posterior, groups, words, name, ax=axes[2])
    charts.topics_by_group(learned, groups, words, ax=axes[3])
    charts.shared_share_by_group(learned.shared_share, np.repeat([0, 1], 3), groups, ax=axes[4])
    units_across_documents(make_units(name), ax=axes[5])
    axes[0].figure.draw_without_rendering()
    assert len(axes[1].get_legend().get_texts()) == 2


def test_what_cannot_be_plotted_gets_a_message(make_comparison, posterior):
    with pytest.raises(ValueError, match="no group 'wasps'; the groups are 'bees', 'whales'"):
        charts.word_differences(make_comparison(), "wasps")
    with pytest.raises(ValueError, match="needs a site 'deviations'"):
        charts.shrinkage(replace(posterior, sites={}), GROUPS, WORDS)
    with pytest.raises(ValueError, match="no shared topics"):
        charts.topics_by_group(replace(posterior.distributions, topic_words=np.empty((0, 4))), GROUPS, WORDS)
