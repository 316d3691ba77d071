"""`fit`, and what a `Fit` says of its own and of new documents."""

import numpy as np
import pytest
from scipy import sparse

import differentia
from differentia.examples import PAPERS

NEW = [
    "Saplings with deep roots gave more shade as their canopy grew.",
    "A white coating raised the albedo of the roof and saved electricity.",
    "Mist from the fountain raised the humidity downwind.",
]


def test_the_distributions_have_the_promised_shapes_and_sum_to_one(fit):
    words = len(fit.vocabulary)
    assert fit.groups == ["street trees", "cool roofs", "water features"]
    assert (fit.group_words.shape, fit.topic_words.shape, fit.background.shape) == ((3, words), (4, words), (words,))
    for rows in (fit.group_words, fit.topic_words, fit.background):
        np.testing.assert_allclose(rows.sum(axis=-1), 1, rtol=1e-4)
    assert fit.shared_share.shape == (36,)
    assert ((fit.shared_share > 0) & (fit.shared_share < 1)).all()


def test_the_sites_say_how_they_were_fitted(fit):
    families = {name: site["posterior"] for name, site in fit.sites.items()}
    assert families.items() >= {"background": "Delta", "deviations": "Delta", "variances": "Gamma"}.items()
    assert fit.sites["topic_words"]["update"] != fit.sites["deviations"]["update"]


def test_a_path_fits_as_its_corpus_does_and_in_silence(fit, capsys):
    steps = []
    again = differentia.fit(PAPERS, topics=4, seed=1, callback=steps.append)
    np.testing.assert_array_equal(again.group_words, fit.group_words)
    assert [state.objective for state in steps] == fit.posterior.history
    assert capsys.readouterr() == ("", "")


def test_arguments_reach_the_story_and_are_recorded(corpus):
    fit = differentia.fit(corpus, "lda", topics=3, word_prior=np.float32(0.5), seed=np.int64(2), steps=3)
    assert fit.posterior.arguments["word_prior"] == 0.5
    assert len(fit.posterior.history) == 3
    assert fit.settings.items() >= {"model": "lda", "seed": 2, "steps": 3, "inference": "collapsed"}.items()


def test_options_of_reading_go_to_reading():
    assert differentia.fit(PAPERS, group_field="venue", topics=None, steps=1).groups == ["field", "modelling"]


def test_counts_alone_can_be_fitted_and_compared():
    rates = np.repeat([[6, 1, 3, 3], [1, 6, 3, 3]], 15, axis=0)
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(rates))
    corpus = differentia.Corpus.from_counts(counts, groups=["a"] * 15 + ["b"] * 15, vocabulary=list("wxyz"))
    comparison = differentia.compare(differentia.fit(corpus, topics=2))
    assert [(group.words[0].word, group.sentences) for group in comparison.groups] == [("w", []), ("x", [])]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "dtm"}, "no story 'dtm'"),
        ({"topcs": 3}, "no option 'topcs'; did you mean 'topics'"),
        ({"preset": "papers"}, "no preset 'papers'"),
        ({"inference": "gibbs"}, "no inference 'gibbs'"),
    ],
)
def test_a_misspelling_is_named(corpus, options, message):
    with pytest.raises(ValueError, match=message):
        differentia.fit(corpus, **options)


def test_a_story_is_simulated_by_name_and_its_groups_are_found_again():
    deviations = np.zeros((2, 30))
    deviations[0, 0] = deviations[1, 1] = 3
    given = {"deviations": deviations, "background": np.full(30, 1 / 30)}
    simulation = differentia.simulate("dtm-sage", groups=["a", "b"], words=30, topics=2, given=given)
    comparison = differentia.compare(simulation.corpus, topics=2)
    assert [group.words[0].word for group in comparison.groups] == simulation.corpus.vocabulary[:2]


def test_new_documents_go_to_their_groups(fit):
    probabilities = fit.group_probabilities(NEW)
    assert probabilities.idxmax(axis=1).tolist() == fit.groups
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)


def test_a_new_document_without_known_words_keeps_its_row(fit):
    table = fit.infer([NEW[0], "Zebras yodel.", NEW[1]])
    assert table["words"].tolist()[1] == 0
    assert np.isfinite(table.to_numpy()).all()
    assert table["log_likelihood"].iloc[0] < 0
    np.testing.assert_allclose(table.filter(like="topic_").sum(axis=1), 1, rtol=1e-5)


def test_perplexity_is_lower_under_the_true_groups_than_under_wrong_ones(fit):
    true = {group: [text] for group, text in zip(fit.groups, NEW, strict=True)}
    wrong = {group: [text] for group, text in zip(fit.groups, NEW[1:] + NEW[:1], strict=True)}
    assert fit.perplexity(true) < min(fit.perplexity(wrong), len(fit.vocabulary))


def test_explain_takes_a_chosen_sentence_or_any_text(fit):
    chosen = differentia.compare(fit, sentences=1).groups[1].sentences[0]
    explanation = fit.explain(chosen)
    assert (explanation.text, explanation.group) == (chosen.text, "cool roofs")
    words = {word.word: word for word in fit.explain("Roofs cool the city.", "cool roofs").words}
    assert words["Roofs"].group > words["city"].group


def test_a_fit_displays_with_its_groups_as_text():
    names = ["<script>a</script>", "b\x1b[31m"]
    fit = differentia.fit(dict(zip(names, [NEW[:2], NEW[1:]], strict=True)), steps=3)
    assert "&lt;script&gt;a" in fit._repr_html_()
    assert "<script>a" not in fit._repr_html_()
    assert "<script>a" in repr(fit)
    assert "\x1b" not in repr(fit)
