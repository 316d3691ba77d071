"""FREX words, passages and effects; and the scikit-learn transformer."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import differentia
from differentia._fit.topics import frex
from differentia.estimators import TopicTransformer


@pytest.fixture(scope="module")
def planted():
    """The first topic's share rises by 0.1 with each unit of x, and by 0.2 in the second group."""
    random, groups = np.random.default_rng(0), np.arange(80) % 2
    x = random.uniform(-1, 1, 80) + groups
    share = 0.3 + 0.1 * x + 0.2 * groups + random.normal(0, 0.05, 80)
    share[:16], topics = groups[:16], np.eye(2).repeat(10, 1) / 10  # pure documents fix the topics, and lack x
    counts = random.multinomial(300, np.c_[share, 1 - share] @ topics)
    return differentia.Corpus.from_counts(counts, groups, metadata={"x": [None] * 16 + list(x[16:]), "copy": groups})


def test_frex_passes_over_a_word_that_all_topics_share():
    topics = np.array([[0.5, 0.3, 0.15, 0.05], [0.5, 0.01, 0.09, 0.4]])
    assert (topics[0].argmax(), frex(topics)[0].argmax()) == (0, 1)
    assert frex(topics)[0, 1] == pytest.approx(stats.hmean([3 / 4, 1]))


def test_a_passage_is_the_sentence_with_most_words_from_its_topic(fit):
    corpus, passages, shares = fit.corpus, fit.table.passages(2), {}
    for sentence in np.flatnonzero(corpus.sentences.is_prose):
        document, words = corpus.sentences.document[sentence], corpus.word_ids(corpus.sentence_text(sentence))
        shared = fit.shared_share[document] * fit.document_topics[document, :, None] * fit.topic_words[:, words]
        own = (1 - fit.shared_share[document]) * fit.group_words[corpus.group_ids[document], words]
        shares[corpus.sentence_text(sentence)] = (shared[1] / (shared.sum(0) + own)).sum() / (len(words) + 5)
    assert passages.loc[1, "sentence"].iloc[0] == max(shares, key=shares.get)
    assert passages.groupby("topic")["document"].nunique().tolist() == [2] * 4


def test_effects_cover_the_planted_ones(planted):
    fit = differentia.fit(planted, "lda", topics=2, topic_prior=0.5)
    effects = fit.table.effects("x", "group").loc[fit.topic_words[:, 0].argmax()]
    np.testing.assert_allclose(effects["estimate"], [0.1, 0.2], atol=0.04)
    assert ((effects["high"] - effects["low"]).between(0.02, 0.1) & (effects["documents"] == 64)).all()
    with pytest.raises(differentia.InputError, match="cannot be told apart"):
        fit.table.effects("copy", "group")


def test_the_transformer_passes_scikit_learns_checks():
    results = check_estimator(TopicTransformer(topics=2, options={"steps": 1}), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_the_transformer_serves_a_pipeline(planted):
    pipeline = make_pipeline(TopicTransformer(topics=2, random_state=0), LogisticRegression(C=100))
    assert (
        pipeline.fit(planted.counts[:50], planted.group_ids[:50]).score(planted.counts[50:], planted.group_ids[50:])
        > 0.9
    )
