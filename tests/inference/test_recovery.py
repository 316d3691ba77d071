"""Planted parameters come back, and priors act as they should."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest

import differentia
from differentia.inference.posterior.extract import twin_topics
from differentia.models import BY_USE, Learned, Story, Topics, WordMixture, positive, story_source

TRUE = {"topics": 3, "topic_prior": 0.3}


def distance(first, second):
    return np.abs(first - second).sum(-1).max() / 2


@pytest.fixture(scope="module")
def truth(planted):
    return planted(documents=100, length=300)


@pytest.fixture(scope="module")
def fit(truth):
    return differentia.fit(truth.corpus, "dtm-sage", **TRUE)


def test_topics_and_shares_are_recovered(truth, fit, match_topics):
    order, worst = match_topics(fit.topic_words, truth.distributions.topic_words)
    assert worst < 0.1
    assert np.abs(fit.shared_share - truth.sites["shared_share"]).mean() < 0.05
    assert np.abs(fit.posterior.document_topics[:, order] - truth.sites["topic_shares"]).mean() < 0.05
    assert distance(fit.group_words, truth.distributions.group_words) < 0.1


@pytest.mark.parametrize("model", ["dtm-sage", "contrast"])
def test_the_support_of_eta_is_recovered_from_300_documents_of_300_words(truth, model):
    found = np.abs(differentia.fit(truth.corpus, model, **TRUE).posterior.sites["deviations"].mean) > 0.5
    real = truth.sites["deviations"] != 0
    assert 2 * (found & real).sum() / (found.sum() + real.sum()) >= 0.9


@pytest.mark.parametrize(
    "options", [{"inference": "mean-field"}, {"batch_size": 60}, {"batch_size": 60, "inference": "mean-field"}], ids=str
)
def test_mean_field_and_minibatches_agree_on_the_groups(truth, fit, options):
    assert distance(differentia.fit(truth.corpus, "dtm-sage", **TRUE, **options).group_words, fit.group_words) < 0.06


def test_adam_agrees_on_the_groups(truth, fit):
    """From about one start in three it ends in a local optimum, which its ELBO gives away."""
    fits = [differentia.fit(truth.corpus, "dtm-sage", **TRUE, inference="adam", steps=120, seed=s) for s in range(3)]
    best = max(fits, key=lambda each: np.mean(each.posterior.history[-30:]))
    assert distance(best.group_words, fit.group_words) < 0.06


def test_minibatches_are_scaled_to_the_corpus(truth):
    """The posterior must hold as many words as the corpus, whatever the batch."""
    site = differentia.fit(truth.corpus, "lda", **TRUE, batch_size=25, steps=5).posterior.sites["topic_words"]
    assert (site.parameters["concentration"] - 0.1).sum() == pytest.approx(truth.corpus.counts.sum(), rel=1e-3)


def test_a_minibatch_fit_keeps_nothing_by_document_and_topic(truth):
    fit = differentia.fit(truth.corpus, "dtm-sage", **TRUE, batch_size=25, steps=5)
    assert all(300 not in value.shape for value in fit.posterior.parameters.values())
    assert np.abs(fit.shared_share - truth.sites["shared_share"]).mean() < 0.06


def test_the_concentration_of_bursty_words_is_recovered():
    given = {"concentration": 40, "background": np.full(150, 1 / 150), "deviations": 0}
    corpus = differentia.simulate("contrast", documents=100, words=150, length=150, topics=2, given=given).corpus
    assert differentia.fit(corpus, topics=2).posterior.sites["concentration"].mean == pytest.approx(40, rel=0.2)


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        (
            "dist.Beta(data.full((), share_prior), data.full((), share_prior))",
            "dist.Beta(9000.0, 1000.0)",
            lambda edited, fit: edited.shared_share.min() > 0.87 and fit.shared_share.mean() < 0.6,
        ),
        (
            "data.full(data.num_words, sparsity)",
            "data.full(data.num_words, 1e7)",
            lambda edited, fit: distance(*edited.group_words[:2]) < 0.02 < 0.1 < distance(*fit.group_words[:2]),
        ),
        (
            "data.full(topics, topic_prior)",
            "data.full(topics, 1e4)",
            lambda edited, fit: edited.posterior.document_topics.std() < 0.01 < fit.posterior.document_topics.std(),
        ),
    ],
    ids=["share", "sparsity", "mixture"],
)
def test_a_prior_changed_in_the_story_alone_changes_the_fit(truth, fit, tmp_path, old, new, holds):
    assert old in story_source("dtm-sage")
    (tmp_path / "edited.py").write_text(story_source("dtm-sage").replace(old, new), encoding="utf-8")
    edited = differentia.fit(truth.corpus, f"{tmp_path}/edited.py:story", **TRUE)
    assert holds(edited, fit)
    assert edited.sites == fit.sites  # however strong the prior, its fast update passes the final check


def lda_around(sample_mix):
    def model(data):
        with pyro.plate("topics", 3):
            topic_words = pyro.sample("topic_words", dist.Dirichlet(data.full(data.num_words, 0.1)))
        prior = pyro.sample("prior", dist.LogNormal(0.0, 2.0))
        with data.documents() as batch:
            pyro.sample("words", WordMixture(Topics(1, sample_mix(prior), topic_words)), obs=batch.counts)
        return Learned(group_words=BY_USE, background=BY_USE, topic_words=topic_words)

    return model


@pytest.fixture(scope="module")
def topical():
    return differentia.simulate("lda", documents=100, words=100, length=200, topics=3, topic_prior=0.4)


def test_a_prior_that_is_itself_a_site_is_learned(topical):
    model = lda_around(lambda prior: pyro.sample("topic_shares", dist.Dirichlet(prior.expand(3))))
    fit = differentia.fit(topical.corpus, model, steps=20, tolerance=0)
    assert fit.sites["topic_shares"]["update"] == "collapsed"
    assert fit.posterior.sites["prior"].mean == pytest.approx(0.4, rel=0.25)


def test_a_normal_posterior_for_each_document_takes_gradient_steps(topical, match_topics):
    model = lda_around(lambda prior: pyro.sample("logits", dist.Normal(0, prior.expand(3)).to_event(1)).softmax(-1))

    def guide(data):
        with data.documents() as batch:
            zero = data.full((batch.size, 3), 0)
            pyro.sample("logits", dist.Normal(pyro.param("loc", zero), positive("scale", zero + 0.3)).to_event(1))

    fit = differentia.fit(topical.corpus, Story(model, guide))
    assert [site["update"] for site in fit.sites.values()] == ["collapsed", "gradient", "gradient"]
    assert match_topics(fit.topic_words, topical.distributions.topic_words)[1] < 0.1


def test_a_dirichlet_behind_a_renormalisation_is_not_taken_for_linear(topical):
    def squared(prior):
        mix = pyro.sample("topic_shares", dist.Dirichlet(prior.new_ones(3))) ** 2
        return mix / mix.sum(-1, keepdim=True)

    assert differentia.fit(topical.corpus, lda_around(squared), steps=2).sites["topic_shares"]["update"] == "newton"


def test_dead_topics_are_reported(topical, caplog):
    fit = differentia.fit(topical.corpus, "lda", topics=8, topic_prior=0.01, word_prior=20, inference="mean-field")
    assert len(fit.posterior.dead_topics) == 5
    assert "5 of 8 topics are dead" in caplog.text


def test_new_documents_get_their_mixtures_shares_and_groups(planted, fit, match_topics):
    truth = planted(documents=100, length=300)
    given = {name: truth.sites[name] for name in ("background", "deviations", "topic_words")}
    new = differentia.simulate("dtm-sage", groups=3, documents=10, words=120, length=300, given=given, seed=1, **TRUE)
    found = fit.infer(new.corpus)
    order, _ = match_topics(fit.topic_words, truth.distributions.topic_words)
    assert np.abs(found.to_numpy()[:, -3:][:, order] - new.sites["topic_shares"]).mean() < 0.05
    assert np.abs(found["shared_share"] - new.sites["shared_share"]).mean() < 0.06
    assert (fit.group_probabilities(new.corpus).to_numpy().argmax(1) == new.corpus.group_ids).mean() > 0.95


def test_many_topics_stay_apart_and_twins_are_reported(caplog):
    corpus = differentia.simulate(
        "lda", documents=150, words=2000, length=40, topics=30, word_prior=0.01, topic_prior=0.03
    ).corpus
    suited = differentia.fit(corpus, topics=30)
    assert suited.settings["arguments"]["word_prior"] == 0.03
    assert not suited.posterior.twin_topics
    flattened = differentia.fit(corpus, topics=30, word_prior=0.5)
    twins = len(flattened.posterior.twin_topics)
    assert twins > 15
    assert f"{twins} of 30 topics are twins" in caplog.text
    assert f"{twins} twins" in repr(flattened)


def test_twins_are_those_that_comparing_every_pair_finds():
    random = np.random.default_rng(0)
    bases = random.dirichlet(np.full(50, 0.3), 6)[random.integers(6, size=40)]
    blends = random.uniform(0, 0.25, (40, 1))
    topics = (1 - blends) * bases + blends * random.dirichlet(np.full(50, 0.3), 40)
    twins = np.flatnonzero(np.tril(np.abs(topics[:, None] - topics).sum(-1) / 2 < 0.1, -1).any(1)).tolist()
    assert 5 < len(twins) < 30
    assert twin_topics(topics, -np.arange(40), []) == twins
