"""Edits that modelers make as a matter of course: each fits as it should, or gets an error that names the site."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy import sparse

import differentia
from differentia.inference import FitError
from differentia.models import (
    BY_USE,
    Learned,
    Rows,
    Story,
    StoryError,
    Topics,
    WordMixture,
    get_story,
    normal,
    point,
)

CONSTRAINTS = dist.constraints
WORDS, GROUPS = 150, 4


def additive(draw_deviations):
    """A story with no topics, whose groups deviate from even words as `draw_deviations(data, ones)` says."""

    def model(data):
        deviations = draw_deviations(data, data.full((data.num_groups, data.num_words), 1))
        group_words = deviations.softmax(-1)
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Rows(1, group_words, batch.groups)), obs=batch.counts)
        return Learned(group_words=group_words, background=data.frequencies)

    return model


def corpus_of(deviations, length):
    chances = torch.tensor(deviations).softmax(-1).numpy().repeat(3, 0)
    counts = sparse.csr_array(np.random.default_rng(0).multinomial(length, chances))
    groups = np.repeat([f"group{g}" for g in range(GROUPS)], 3).tolist()
    return differentia.Corpus.from_counts(counts, groups=groups, vocabulary=[f"word{v}" for v in range(WORDS)])


def deviations_with(scale, ones):
    return pyro.sample("deviations", dist.Normal(0 * ones, scale).to_event(2))


@pytest.fixture(scope="module")
def spiked():
    """Five words a group are raised by 2."""
    truth = np.zeros((GROUPS, WORDS))
    truth[np.arange(GROUPS).repeat(5), np.arange(5 * GROUPS)] = 2
    return corpus_of(truth, 500), truth > 0


@pytest.mark.parametrize(
    "scale",
    [
        lambda: pyro.sample("spread", dist.HalfNormal(1.0)),
        lambda: pyro.sample("spread", dist.Exponential(1.0)).sqrt(),
        lambda: pyro.param("spread", torch.tensor(1.0), constraint=CONSTRAINTS.positive),
    ],
    ids=["newton", "fixed-point", "gradient"],
)
def test_a_learned_scale_is_recovered_where_a_joint_mode_would_be_zero(scale):
    corpus = corpus_of(np.random.default_rng(1).normal(0, 0.3, (GROUPS, WORDS)), 500)  # 10 uses of a word in a group
    model = additive(lambda data, ones: deviations_with(scale(), ones))
    posterior = differentia.fit(corpus, model, steps=40, tolerance=0).posterior
    found = posterior.sites["spread"].mean if "spread" in posterior.sites else posterior.parameters["spread"]
    is_variance = "spread.shape" in posterior.parameters
    assert float(found ** (0.5 if is_variance else 1)) == pytest.approx(0.3, abs=0.04)


def test_a_horseshoe_learns_its_global_scale(spiked):
    def horseshoe(data, ones):
        scales = pyro.sample("tau", dist.HalfCauchy(1.0)) * pyro.sample("scales", dist.HalfCauchy(ones).to_event(2))
        return deviations_with(scales, ones)

    def ridge(data, ones):
        return deviations_with(pyro.sample("tau", dist.HalfCauchy(1.0)), ones)

    corpus, raised = spiked
    fits = [differentia.fit(corpus, additive(prior), steps=30, tolerance=0) for prior in (horseshoe, ridge)]
    sparse_ones, even_ones = (fit.posterior.sites["deviations"].mean for fit in fits)
    assert sparse_ones[raised].mean() == pytest.approx(2, abs=0.15)
    assert np.abs(sparse_ones[~raised]).mean() < 0.75 * np.abs(even_ones[~raised]).mean()


def with_learned_priors(data, learn_topic_prior=False):
    prior = pyro.sample("prior", dist.LogNormal(-2.0, 1.0))
    word_prior, topic_prior = (0.05, prior) if learn_topic_prior else (prior, 0.2)
    with pyro.plate("topics", 5):
        topic_words = pyro.sample("topic_words", dist.Dirichlet(word_prior * data.full(data.num_words, 1)))
    with data.documents() as batch:
        mix = pyro.sample("topic_shares", dist.Dirichlet(topic_prior * data.full(5, 1)))
        pyro.sample("words", WordMixture(Topics(1, mix, topic_words)), obs=batch.counts)
    return Learned(BY_USE, BY_USE, topic_words)


@pytest.mark.parametrize(("learn_topic_prior", "truth"), [(False, 0.05), (True, 0.2)])
def test_a_learned_dirichlet_prior_waits_for_the_topics_and_is_recovered(learn_topic_prior, truth):
    sizes = {"documents": 100, "words": 300, "length": 100, "topics": 5}
    corpus = differentia.simulate("lda", **sizes, word_prior=0.05, topic_prior=0.2).corpus
    start = differentia.fit(corpus, "lda", topics=5, restarts=3)  # one start in ten fuses two topics
    options = {"inference": "mean-field", "learn_topic_prior": learn_topic_prior, "init": start}
    early, late = (differentia.fit(corpus, with_learned_priors, steps=n, **options) for n in (3, None))
    assert early.posterior.sites["prior"].mean == pytest.approx(np.exp(-2))
    assert late.posterior.sites["prior"].mean == pytest.approx(truth, rel=0.35)


def test_the_prior_of_a_large_dirichlet_is_not_taken_for_a_variance():
    corpus = differentia.simulate("lda", documents=3, words=20_000, topics=5).corpus
    for seed in range(12):
        assert differentia.fit(corpus, with_learned_priors, steps=1, seed=seed).sites["prior"]["update"] == "newton"


def test_a_laplace_prior_gives_the_lasso(spiked):
    corpus, _ = spiked
    lasso = additive(lambda data, ones: pyro.sample("deviations", dist.Laplace(0, ones / 5).to_event(2)))
    fit = differentia.fit(corpus, lasso)
    assert fit.sites["deviations"]["update"] == "gradient"
    counts = corpus.counts.toarray().reshape(GROUPS, 3, WORDS).sum(1)
    exact = np.zeros_like(counts, float)
    for _ in range(100):  # each count moves at most 5 towards what η = 0 expects
        expected = counts.sum(1, keepdims=True) / np.exp(exact).sum(1, keepdims=True)
        exact = np.log(expected.clip(counts - 5, counts + 5) / expected)
    assert np.abs(fit.posterior.sites["deviations"].mean - exact).mean() < 0.02


def test_a_normal_guide_has_the_width_of_the_posterior(spiked):
    def guide(data):
        pyro.sample("deviations", normal("deviations", data.full((GROUPS, WORDS), 0), event_dim=2))

    corpus, raised = spiked
    fit = differentia.fit(corpus, Story(additive(lambda data, ones: deviations_with(1, ones)), guide))
    exact = (1500 * fit.group_words * (1 - fit.group_words) + 1) ** -0.5
    ratio = fit.draw("deviations", 100)["deviations"].std(0) / exact
    assert [ratio[raised].mean(), ratio[~raised].mean()] == pytest.approx([1, 1], abs=0.15)


def test_a_deterministic_site_is_kept_labelled_and_drawn(spiked, tmp_path):
    def non_centred(data, ones):
        return pyro.deterministic("deviations", 2 * pyro.sample("z", dist.Normal(0, ones).to_event(2)))

    fit = differentia.fit(spiked[0], additive(non_centred))
    fit.save(tmp_path / "fit")
    table = differentia.load(tmp_path / "fit").table.deviations()
    assert list(table.columns) == fit.groups
    np.testing.assert_allclose(table.T, 2 * fit.posterior.sites["z"].mean)
    np.testing.assert_allclose(fit.draw("deviations", 1)["deviations"][0], table.T)


def test_a_story_with_kwargs_gets_every_argument(planted):
    lda, corpus = get_story("lda"), planted(documents=5).corpus
    wrapped = Story(lambda data, **given: lda.model(data, **given), lambda data, **kw: lda.guide(data, kw["topics"]))
    fits = [differentia.fit(corpus, story, topics=4, topic_prior=0.2, steps=3) for story in (lda, wrapped)]
    np.testing.assert_array_equal(*(fit.topic_words for fit in fits))


def test_a_parameter_with_event_dim_serves_minibatches(planted):
    def guide(data, topics):
        with data.documents() as batch:
            start = data.full((batch.size, topics), 1)
            pyro.sample("topic_shares", dist.Dirichlet(pyro.param("c", start, CONSTRAINTS.positive, event_dim=1)))

    story = Story(get_story("lda").model, guide)
    fit = differentia.fit(planted(documents=5).corpus, story, batch_size=5, steps=2)
    assert fit.sites["topic_shares"]["update"] == "collapsed"


def test_groups_that_enter_through_a_prior_decide_group_probabilities(planted):
    def model(data):
        with pyro.plate("topics", 3):
            topic_words = pyro.sample("topic_words", dist.Dirichlet(data.full(data.num_words, 0.1)))
        with data.documents() as batch:
            mix = pyro.sample("topic_shares", dist.Dirichlet(0.5 + torch.eye(3)[batch.groups]))
            pyro.sample("words", WordMixture(Topics(1, mix, topic_words)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topic_words)

    corpus = planted(documents=5).corpus
    fit, first = differentia.fit(corpus, model, steps=3), corpus.subset(np.arange(1))
    in_each = differentia.Corpus.from_counts(first.counts[[0, 0, 0]], groups=fit.groups, vocabulary=fit.vocabulary)
    bayes = torch.tensor(fit.infer(in_each)["log_likelihood"].tolist()).softmax(0)
    np.testing.assert_allclose(fit.group_probabilities(first).to_numpy()[0], bayes, atol=1e-3)


@pytest.mark.parametrize(
    ("posterior", "found"),
    [
        (lambda ones: dist.Dirichlet(pyro.param("c", ones, CONSTRAINTS.positive)).to_event(1), "on the simplex"),
        (lambda ones: point("deviations", ones / WORDS, CONSTRAINTS.simplex, 2), "on the simplex"),
        (lambda ones: dist.Delta(pyro.param("v", ones, CONSTRAINTS.positive), event_dim=2), "bounded below"),
    ],
)
def test_a_guide_left_over_from_another_prior_is_refused(spiked, posterior, found):
    def guide(data):
        pyro.sample("deviations", posterior(data.full((GROUPS, WORDS), 1)))

    with pytest.raises(StoryError, match=f"'deviations' is any real number in the model but {found} in the guide"):
        differentia.fit(spiked[0], Story(additive(lambda data, ones: deviations_with(1, ones)), guide))


def test_a_site_of_each_document_outside_their_plate_is_refused(spiked):
    def stray(data, ones):
        with pyro.plate("texts", data.size):
            pyro.sample("mood", dist.Normal(0.0, 1.0))
        return deviations_with(1, ones)

    with pytest.raises(StoryError, match="'mood' has a value for each document"):
        differentia.fit(spiked[0], additive(stray))


def test_as_many_groups_as_probed_documents_are_not_mistaken_for_them():
    corpus = differentia.simulate("dtm-sage", groups=11, documents=2, words=30, topics=2).corpus
    assert differentia.fit(corpus, topics=11, steps=1).group_words.shape == (11, 30)


def test_a_subsampled_plate_is_refused(spiked):
    def subsampled(data, ones):
        with pyro.plate("vocabulary", WORDS, subsample_size=10):
            return pyro.sample("deviations", dist.Normal(0.0, 1.0))

    with pytest.raises(StoryError, match="'deviations' stands in the subsampled plate"):
        differentia.fit(spiked[0], additive(subsampled))


@pytest.mark.filterwarnings("ignore:Encountered NaN")
def test_a_parameter_that_adam_spoils_is_named(spiked):
    def guide(data):
        pyro.sample("share", normal("share", data.full((), 0.5), CONSTRAINTS.unit_interval, 0))

    def steep(data, ones):
        share = pyro.sample("share", dist.Beta(1.0, 1.0))
        pyro.factor("cusp", (share - share.detach()).sqrt())  # finite, with an infinite slope
        return deviations_with(1, ones)

    with pytest.raises(FitError, match="'share.loc' is not finite"):
        differentia.fit(spiked[0], Story(additive(steep), guide), inference="adam")


def test_a_mode_at_the_edge_of_the_simplex_is_named(planted):
    def guide(data):
        pyro.sample("background", dist.Delta(pyro.param("v", data.frequencies, CONSTRAINTS.simplex), event_dim=1))

    with pytest.raises(FitError, match="'background'"):
        differentia.fit(planted(documents=5).corpus, Story(get_story("dtm-sage").model, guide), tolerance=0)
