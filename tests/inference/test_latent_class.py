"""A latent class for each document, against planted classes, enumeration by hand and stock Pyro."""

import numpy as np
import pyro
import pyro.distributions as dist
import pytest
import torch
from scipy.special import logsumexp, softmax
from sklearn.metrics import adjusted_rand_score

import differentia
from differentia.evaluation.perplexity import split_tokens
from differentia.models import BY_USE, Learned, Rows, StoryError, Topics, WordMixture

D, V, K = 120, 60, 3
ENUMERATED = {"enumerate": "parallel"}


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    words, classes = softmax(random.normal(0, 1, (K, V)), 1), random.choice(K, D, p=[0.5, 0.3, 0.2])
    counts = random.multinomial(random.integers(30, 60, D), words[classes])
    metadata = {"vector": list(map(tuple, 2 * np.eye(K)[classes] + random.normal(0, 0.5, (D, K))))}
    return differentia.Corpus.from_counts(counts, np.arange(D) % 2, metadata=metadata), classes, words


def clusters(observe, prior=0.5):
    def model(data):
        with pyro.plate("topics", K):
            words = pyro.sample("topic_words", dist.Dirichlet(data.full((K, V), 0) + prior))
        shares = pyro.sample("shares", dist.Dirichlet(data.full(K, 1)))
        with data.documents() as batch:
            pyro.sample("words", observe(batch, words, shares), obs=batch.counts)
        return Learned(BY_USE, BY_USE, words)

    return model


def z(shares):
    return pyro.sample("z", dist.Categorical(shares), infer=ENUMERATED)


SPELLINGS = {
    "index": lambda batch, words, shares: WordMixture(Rows(1, words, z(shares))),
    "row": lambda batch, words, shares: WordMixture(Rows(1, words[z(shares)])),
    "multinomial": lambda batch, words, shares: dist.Multinomial(probs=words[z(shares)], validate_args=False),
    "mixture": lambda batch, words, shares: dist.MixtureSameFamily(
        dist.Categorical(shares), dist.Multinomial(probs=words, validate_args=False), validate_args=False
    ),
}
OTHERS = {
    "bursts": lambda batch, words, shares: WordMixture(Rows(1, words, z(shares)), concentration=500.0),
    "background": lambda batch, words, shares: WordMixture(Rows(0.1, batch.frequencies), Rows(0.9, words, z(shares))),
    "logits": lambda batch, words, shares: dist.Multinomial(logits=2 * words.log()[z(shares)], validate_args=False),
    "poisson": lambda batch, words, shares: dist.Poisson(45 * words[z(shares)]).to_event(1),
    "polya": lambda batch, words, shares: dist.DirichletMultinomial(500 * words[z(shares)], validate_args=False),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_is_collapsed_and_predicts_as_enumeration_by_hand(planted, spelling):
    corpus, classes, _ = planted
    fit = differentia.fit(corpus, clusters(SPELLINGS[spelling]))
    assert fit.sites["topic_words"]["update"] == "collapsed"
    assert adjusted_rand_score(classes, fit.document_topics.argmax(1)) == 1
    few = differentia.Corpus.from_counts(np.minimum(corpus.counts[:20].toarray(), np.arange(V) < 12), [0, 1] * 10)
    seen, unseen = (half.toarray() for half in split_tokens(few.counts, 0))
    joint = np.log(fit.posterior.sites["shares"].mean) + seen @ np.log(fit.topic_words).T
    expected = (unseen * np.log(softmax(joint, 1) @ fit.topic_words)).sum() / unseen.sum()
    assert -np.log(fit.perplexity(few)) == pytest.approx(expected, abs=1e-4)
    np.testing.assert_allclose(fit.infer(seen).iloc[:, -K:], softmax(joint, 1), atol=1e-4)
    assert fit.check({"tokens": lambda counts, _: counts.sum()}, replicates=2)["p_value"].item() == 1


@pytest.mark.parametrize("name", OTHERS)
def test_other_likelihoods_find_the_classes_and_score_near_the_truth(planted, name):
    corpus, classes, words = planted
    fit = differentia.fit(corpus, clusters(OTHERS[name]))
    assert adjusted_rand_score(classes, fit.posterior.sites["z"].mean.argmax(1)) > 0.95
    ideal = (corpus.counts.toarray() * np.log(words[classes])).sum() / corpus.counts.sum()
    assert -np.log(fit.perplexity(corpus)) == pytest.approx(ideal, abs=0.06)


def test_minibatches_keep_every_documents_responsibilities(planted):
    corpus, classes, _ = planted
    fit = differentia.fit(corpus, clusters(SPELLINGS["index"]), batch_size=40)
    assert adjusted_rand_score(classes, fit.table.site("z").to_numpy().argmax(1)) == 1
    np.testing.assert_allclose(
        np.sort(fit.posterior.sites["shares"].mean), np.sort(np.bincount(classes) / D), atol=0.03
    )


def test_the_log_likelihood_of_a_draw_is_that_of_stock_pyros_enumeration(planted):
    fit = differentia.fit(planted[0], clusters(SPELLINGS["row"]))
    tree = fit.to_arviz(["topic_words", "shares", "z"], 1)
    values = {name: torch.tensor(tree["posterior"][name].values[0, 0]) for name in ("topic_words", "shares")}
    model = pyro.poutine.block(pyro.poutine.condition(fit.story.model, values), hide=list(values))
    loss = pyro.infer.TraceEnum_ELBO(max_plate_nesting=1).loss(model, lambda data: None, fit.data)
    assert float(tree["log_likelihood"]["words"].sum()) == pytest.approx(-loss, rel=1e-5)
    assert adjusted_rand_score(planted[1], tree["posterior"]["z"].values[0, 0]) > 0.95


def test_seed_words_name_the_classes(planted):
    corpus, classes, words = planted
    for order in [1, 2, 0], [2, 1, 0]:
        seeds = torch.tensor(np.eye(V)[(words / words.sum(0))[order].argmax(1)]).float()
        fit = differentia.fit(corpus, clusters(SPELLINGS["index"], 0.5 + 5 * seeds))
        np.testing.assert_array_equal(np.array(order)[fit.document_topics.argmax(1)], classes)


def test_other_observations_depend_on_the_class_and_are_predicted(planted):
    def observe(batch, words, shares):
        own = z(shares)
        means = pyro.param("means", batch.full((K, K), 0))
        pyro.sample("vector", dist.Normal(means[own], 0.5).to_event(1), obs=batch.covariate("vector"))
        return WordMixture(Rows(1, words, own))

    corpus, classes, _ = planted
    predicted = differentia.fit(corpus, clusters(observe)).infer(corpus.counts).filter(like="vector")
    assert np.abs(predicted - 2 * np.eye(K)[classes]).to_numpy().mean() < 0.12


def test_a_class_sets_the_prior_of_a_documents_topics(world):
    classes = np.arange(100) % 2
    corpus = world.corpus(
        world.mixes(np.array([[3, 3, 0.1, 0.1], [0.1, 0.1, 3, 3]])[classes]) @ world.topics, 80, [0, 1, 2, 3, 4] * 20
    )

    def model(data):
        topics = world.topic_words(data)
        priors = pyro.sample("priors", dist.LogNormal(data.full((2, 4), 0), 1.0).to_event(2))
        with data.documents() as batch:
            mix = pyro.sample("mix", dist.Dirichlet(priors[z(data.full(2, 0.5))]))
            pyro.sample("words", WordMixture(Topics(1, mix, topics)), obs=batch.counts)
        return Learned(BY_USE, BY_USE, topics)

    fit = differentia.fit(corpus, model, steps=15)
    assert adjusted_rand_score(classes, fit.posterior.sites["z"].mean.argmax(1)) > 0.9
    assert world.distances(fit.topic_words[world.order(fit)]).max() < 0.2


def test_a_resumed_fit_equals_an_unbroken_one(planted, tmp_path):
    def stop(progress):
        if progress.step == 3:
            raise KeyboardInterrupt

    model, options = clusters(OTHERS["background"]), {"checkpoint": tmp_path / "run", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        differentia.fit(planted[0], model, callback=stop, **options)
    resumed, whole = differentia.fit(planted[0], model, resume=True, **options), differentia.fit(planted[0], model)
    np.testing.assert_allclose(resumed.topic_words, whole.topic_words, rtol=1e-5)


def test_a_simulation_has_the_classes_that_made_it():
    truth = differentia.simulate(clusters(SPELLINGS["row"]), words=V, documents=15)
    scores = truth.corpus.counts @ np.log(truth.sites["topic_words"]).T
    np.testing.assert_array_equal((scores - logsumexp(scores, 1, keepdims=True)).argmax(1), truth.sites["z"])


def test_a_second_discrete_site_is_refused(planted):
    def observe(batch, words, shares):
        pyro.sample("other", dist.Bernoulli(0.5))
        return WordMixture(Rows(1, words, z(shares)))

    with pytest.raises(StoryError, match="'other' and 'z' are both discrete"):
        differentia.fit(planted[0], clusters(observe))
