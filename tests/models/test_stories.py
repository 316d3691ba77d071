"""The contract that every story passes: the bundled ones and the edits in the docs."""

import difflib
from pathlib import Path

import numpy as np
import pytest

import differentia
from differentia.models import STORY_NAMES, Story, get_story, story_source

EDITS = {path.stem: path for path in sorted((Path(__file__).parents[2] / "docs" / "edits").glob("*.py"))}
MODELS = {name: name for name in STORY_NAMES} | {name: f"{path}:story" for name, path in EDITS.items()}
GROUPS, DOCUMENTS, WORDS = 3, 12, 40


@pytest.fixture(params=MODELS, scope="module")
def story(request):
    return get_story(MODELS[request.param])


@pytest.fixture(scope="module")
def arguments(story):
    return {"topics": 3} if "topics" in story.defaults else {}


@pytest.fixture(scope="module")
def fit(story, arguments, planted):
    return differentia.fit(planted(documents=DOCUMENTS, words=WORDS, length=60).corpus, story, **arguments)


def test_it_returns_the_distributions(fit, arguments):
    assert fit.group_words.shape == (GROUPS, WORDS)
    assert fit.background.shape == (WORDS,)
    assert fit.topic_words.shape == (arguments.get("topics", 0), WORDS)
    for rows in fit.group_words, fit.background, fit.topic_words:
        assert (rows > 0).all()
        np.testing.assert_allclose(rows.sum(-1), 1)
    assert fit.shared_share.shape == (GROUPS * DOCUMENTS,)
    assert ((fit.shared_share >= 0) & (fit.shared_share <= 1)).all()
    assert fit.posterior.converged


def test_no_site_needs_sampled_gradients_or_a_dense_matrix(fit):
    assert {site["update"] for site in fit.sites.values()} <= {"collapsed", "newton", "fixed-point"}
    assert max(value.size for value in fit.posterior.parameters.values()) < GROUPS * DOCUMENTS * WORDS


def test_a_guide_made_for_it_fits_as_well(fit, story, arguments):
    made = differentia.fit(fit.corpus, Story(story.model), **arguments)
    assert made.sites == fit.sites
    assert made.perplexity(fit.corpus) == pytest.approx(fit.perplexity(fit.corpus), rel=0.02)


@pytest.mark.parametrize("options", [{"inference": "adam", "steps": 60}, {"batch_size": 18, "steps": 4}], ids=str)
def test_other_inference_learns_it_too(fit, story, arguments, options):
    other = differentia.fit(fit.corpus, story, **arguments, **options)
    assert other.perplexity(fit.corpus) < 1.25 * fit.perplexity(fit.corpus)
    assert other.shared_share.shape == fit.shared_share.shape


def test_mean_field_never_lowers_its_elbo(fit, story, arguments, double_precision):
    history = differentia.fit(fit.corpus, story, inference="mean-field", steps=20, tolerance=0, **arguments)
    gains = np.diff(history.posterior.history)
    assert gains.min() > -1e-9
    assert gains.sum() > 0


def test_it_generates_from_its_prior(story, arguments):
    def generate(seed):
        sizes = {"groups": 2, "documents": 3, "words": 30, "length": 25}
        return differentia.simulate(story, **sizes, metadata={"year": [1, 2] * 3}, seed=seed, **arguments).corpus.counts

    assert generate(0).sum(1).tolist() == [25] * 6
    assert (generate(0) != generate(0)).nnz == 0
    assert (generate(0) != generate(1)).nnz > 0


def test_it_scores_new_documents(fit):
    chances = fit.group_probabilities(fit.corpus).to_numpy()
    np.testing.assert_allclose(chances.sum(1), 1)
    assert (chances.argmax(1) == fit.corpus.group_ids).mean() > 0.5  # chance is a third
    assert fit.perplexity(fit.corpus) < WORDS


@pytest.mark.parametrize("name", STORY_NAMES)
def test_a_printed_copy_fits_as_the_original(name, tmp_path, planted):
    (tmp_path / "copy.py").write_text(story_source(name), encoding="utf-8")
    corpus = planted(documents=DOCUMENTS, words=WORDS, length=60).corpus
    original, copy = (differentia.fit(corpus, model, steps=2) for model in (name, f"{tmp_path}/copy.py:story"))
    np.testing.assert_array_equal(copy.group_words, original.group_words)


@pytest.mark.parametrize("name", ["facet", "horseshoe", "logistic_normal"])
def test_an_edit_changes_under_25_lines(name):
    lines = story_source("contrast").splitlines(), EDITS[name].read_text(encoding="utf-8").splitlines()
    assert 0 < sum(line[0] in "+-" for line in difflib.ndiff(*lines)) < 25


@pytest.mark.parametrize(
    ("signature", "imports", "topics"),
    [
        ("topics=20", "", 20),
        ("topics=20, word_prior=0.1, topic_prior=2.5", "", 20),
        ("topics=adaptive(21)", "adaptive,", 4),
        ("topics=adaptive(3)", "adaptive,", 3),
    ],
)
def test_only_marked_defaults_adapt(tmp_path, planted, signature, imports, topics):
    (tmp_path / "own.py").write_text(
        f"from differentia.models import {imports} get_story\n"
        f"def story(data, {signature}):\n return get_story('lda').model(data, topics)"
    )
    corpus = planted(documents=DOCUMENTS, words=WORDS, length=60).corpus
    assert len(differentia.fit(corpus, f"{tmp_path}/own.py", steps=1).topic_words) == topics
