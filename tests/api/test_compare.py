"""`compare`, from sources to a finished comparison."""

import json

import pytest

import differentia
from differentia.cli.arguments import METHODS, MODELS
from differentia.examples import PAPERS
from differentia.summarize.selection.baselines import BASELINES

TEXTS = {record["id"]: record for record in map(json.loads, PAPERS.read_text(encoding="utf-8").splitlines())}


def assert_quotes_its_own_documents(comparison):
    for group in comparison.groups:
        assert group.sentences
        for sentence in group.sentences:
            record = TEXTS[sentence.document]
            assert (record["group"], record["text"][sentence.start : sentence.end]) == (group.name, sentence.text)


def test_the_example_is_shown_to_differ_in_the_words_one_would_expect():
    comparison = differentia.compare(PAPERS, words=60)
    assert comparison.separation.p_value < 0.01
    expected = [{"trees", "shade", "canopy"}, {"roofs", "reflectance", "coating"}, {"water", "evaporation", "ponds"}]
    for group, words in zip(comparison.groups, expected, strict=True):
        assert words <= {word.word for word in group.words}
        assert sum(len(sentence.text.split()) for sentence in group.sentences) <= 60
    assert "heat" in [word.word for word in comparison.common.words]
    assert_quotes_its_own_documents(comparison)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_summarizes_a_fit(fit, method):
    comparison = differentia.compare(fit, method=method, sentences=2)
    assert [len(group.sentences) for group in comparison.groups] == [2, 2, 2]
    assert comparison.settings["method"] == method
    assert_quotes_its_own_documents(comparison)


@pytest.mark.parametrize("model", MODELS)
def test_every_story_can_be_compared_saved_and_shown(corpus, model, tmp_path):
    comparison = differentia.compare(corpus, model=model, sentences=1, steps=5)
    assert json.loads(json.dumps(comparison.to_dict(), allow_nan=False)) == comparison.to_dict()
    comparison.fit.save(tmp_path / "fit")
    loaded = differentia.load(tmp_path / "fit")
    assert differentia.compare(loaded, sentences=1) == comparison
    assert model in loaded._repr_html_()
    assert len(loaded.table.topics()) == len(loaded.topic_words)
    assert len(loaded.table.documents()) == 36
    assert all(loaded.table.site(name).size for name in loaded.sites)


@pytest.mark.parametrize("method", BASELINES)
def test_a_baseline_fits_no_model_and_chooses_the_same_sentences(corpus, fit, method):
    alone, fitted = (differentia.compare(source, method=method, sentences=2, seed=1) for source in (corpus, fit))
    assert alone.fit is None
    assert [[s.index for s in g.sentences] for g in alone.groups] == [
        [s.index for s in g.sentences] for g in fitted.groups
    ]


def test_the_paper_preset_sets_reading_model_and_summaries_and_stays_with_the_fit():
    comparison = differentia.compare(PAPERS, preset="paper", steps=5)
    settings = comparison.settings
    assert (settings["model"], settings["method"], settings["sentences"]) == ("dtm-sage", "dgp", 20)
    assert (settings["reading"]["stemmer"], settings["reading"]["min_count"]) == ("porter", 5)
    assert len(comparison.fit.topic_words) == 20
    assert differentia.compare(comparison.fit) == comparison
    assert "sentences" not in differentia.compare(comparison.fit, words=30).settings


def test_options_go_to_reading_or_to_the_story():
    comparison = differentia.compare(PAPERS, group_field="venue", topics=2, word_prior=0.3, steps=20)
    assert [group.name for group in comparison.groups] == ["field", "modelling"]
    assert comparison.settings["arguments"].items() >= {"topics": 2, "word_prior": 0.3}.items()


def test_against_and_query_reach_the_summaries(fit):
    against = differentia.compare(fit, against="cool roofs", sentences=1)
    assert against.groups[0].words != differentia.compare(fit, sentences=1).groups[0].words
    for group in differentia.compare(fit, query="cost", sentences=1).groups:
        assert "cost" in group.sentences[0].text


def test_content_units_can_control_redundancy(fit):
    comparison = differentia.compare(fit, sentences=3, redundancy="units")
    assert comparison.settings["redundancy"] == "units"
    assert_quotes_its_own_documents(comparison)


def test_two_groups_of_two_short_documents_give_a_result_and_claim_no_difference():
    comparison = differentia.compare(
        {
            "cats": ["Cats purr when they sleep in the sun.", "Most cats hunt mice at night and purr by day."],
            "dogs": ["Dogs bark when they play in the sun.", "Most dogs fetch sticks by day and bark at night."],
        }
    )
    assert [{word.word for word in group.words[:2]} for group in comparison.groups] == [
        {"cats", "purr"},
        {"dogs", "bark"},
    ]
    assert all(group.sentences for group in comparison.groups)
    assert "not shown to differ" in repr(comparison)
    assert "not shown to differ" in comparison._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 3}, "topics cannot change a fit"),
        ({"model": "lda"}, "model cannot change a fit"),
        ({"preset": "paper"}, "not made with the preset"),
        ({"method": "textrank"}, "no method 'textrank'.*lexrank"),
        ({"words": 10, "sentences": 1}, "not by both"),
        ({"redundancy": "units", "method": "mmr"}, "only the methods aspects and coverage"),
        ({"words": 0}, "at least 1"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(fit, options, message):
    with pytest.raises(ValueError, match=message):
        differentia.compare(fit, **options)


def test_a_wrong_group_is_refused_before_fitting(corpus):
    with pytest.raises(ValueError, match="no group.*'roofs'"):
        differentia.compare(corpus, against="roofs", callback=lambda state: pytest.fail("the fit began"))


def test_a_report_holds_the_sentences_and_the_fits_diagnostics(fit, tmp_path):
    comparison = differentia.compare(fit, sentences=1)
    comparison.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert comparison.groups[0].sentences[0].title in page
    assert f"{len(fit.posterior.history)} steps" in page


@pytest.mark.parametrize("seed", [0, 1])
def test_real_papers_get_their_fields_words_and_no_single_papers_jargon(shared, seed):
    comparison = differentia.compare(shared / "acl-fulltext" / "papers.jsonl", seed=seed)
    top = {group.name: {word.word for word in group.words[:10]} for group in comparison.groups}
    assert "sentiment" in top["sentiment"]
    assert {"summary", "summaries", "summarization"} & top["summarization"]
    assert any({"sense", "senses"} & words for words in top.values())
    assert all(word.documents > 1 for group in comparison.groups for word in group.words)
    assert comparison.separation.p_value < 0.01
