"""Whole comparisons, on a corpus with planted themes."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus import Corpus, InputError, read
from differentia.summarize import compare_groups, coverage, explain, make_task, select


@pytest.fixture(scope="module")
def comparison(trades, counted):
    return compare_groups(trades, counted(trades), sentences=6, top_words=6)


def test_a_phrase_replaces_words_that_occur_only_in_it(comparison, themes):
    for group in comparison.groups:
        listed = [word.word for word in group.words]
        assert len(listed) >= 4 and set(listed) <= set(themes[group.name]) and listed[0] == themes[group.name][0]
        assert group.words[0].documents == 12 and group.words[0].q_value < 0.001
        assert all(word.low < word.score < word.high for word in group.words)
    assert comparison.separation.p_value == 0.001


def test_one_documents_jargon_is_neither_listed_nor_quoted(comparison):
    assert "zorblax" not in json.dumps(comparison.to_dict(), allow_nan=False)


def test_sentences_are_verbatim_and_cover_themes_and_documents(comparison, trades, themes):
    texts = {document.id: document for document in trades.documents}
    for group in comparison.groups:
        for sentence in group.sentences:
            assert texts[sentence.document].text[sentence.start : sentence.end] == sentence.text
            assert texts[sentence.document].group == group.name
            assert all(sentence.text[mark.start : mark.end] == mark.word for mark in sentence.marks)
        assert len(group.sentences) == 6 and group.sentences[0].marks
        assert len({sentence.document for sentence in group.sentences}) >= 5
        assert sum(any(theme in s.text for s in group.sentences) for theme in themes[group.name]) >= 4


def test_common_holds_what_all_groups_share(comparison, themes):
    own = set(" ".join(theme for group in themes.values() for theme in group).split())
    assert "owners" in [word.word for word in comparison.common.words]
    assert not own & {word.word for word in comparison.common.words}
    assert comparison.common.sentences
    assert not own & {word for sentence in comparison.common.sentences for word in sentence.text.split()}


def test_rates_and_contexts_serve_every_listed_word(comparison):
    place = comparison.rates.words.index("apple trees")
    assert comparison.rates.documents[:, place].tolist() == [12 * (g.name == "orchards") for g in comparison.groups]
    assert {word.word for group in comparison.groups for word in group.words} <= set(comparison.contexts)
    shown = comparison.contexts["owners"]
    assert len({sentence.group for sentence in shown}) == 3 and all("owners" in sentence.text for sentence in shown)


def test_a_group_too_small_to_test_is_described_and_a_larger_one_lists_only_what_is_significant(trades):
    small = compare_groups(trades.subset(np.flatnonzero(np.arange(36) % 12 < 2)))
    assert all(group.words for group in small.groups) and "they are a description" in small.notices[0]
    shuffled = compare_groups(replace(trades, group_ids=np.arange(36) % 3))
    assert not any(group.words for group in shuffled.groups) and not shuffled.notices


def test_an_abbreviation_and_its_long_form_are_one_term():
    defined = "We rated the Brief Distress Scale (BDS) in ward {}."
    texts = [defined, "Nurses filled in the BDS on day {}.", "The Brief Distress Scale fell in week {}."]
    others = ["We weighed the ration in ward {}.", "Nurses filled in the chart on day {}.", "Weight fell in week {}."]
    groups = {name: [own[n % 3].format(n) for n in range(30)] for name, own in (("mind", texts), ("body", others))}
    found = compare_groups(read(groups, keep_duplicates=True, keep_boilerplate=True), cluster=False)
    (group,) = (group for group in found.groups if group.name == "mind")
    (term,) = (word for word in group.words if "BDS" in word.shown.upper() or "distress" in word.word)
    assert (term.shown, term.documents, term.uses) == ("Brief Distress Scale (BDS)", 30, 30)
    assert {s.text[m.start : m.end] for s in group.sentences for m in s.marks} >= {"BDS"}


def test_what_the_story_explains_away_is_not_listed_and_the_rest_has_its_posterior(trades, counted):
    fitted, group, apple = counted(trades), trades.groups.index("orchards"), trades.word_ids("apple trees")
    logs, side = np.log(fitted.group_words), np.zeros(fitted.group_words.shape)
    logs[:, apple], side[group, apple] = logs[:, apple].mean(0), 3
    fitted = replace(
        fitted, log_rates=logs, log_rate_variances=side * 0 + 0.1, side_effects=side, group_sizes=np.ones(3)
    )
    words = compare_groups(trades, fitted).groups[group].words
    assert words and not any("apple" in word.word for word in words) and all(w.posterior.low > 0 for w in words)


def test_merged_forms_are_counted_and_a_word_is_quoted_in_its_own_form():
    praise = [f"The viewers of the {thing} were critical about all of it." for thing in ("film", "book", "play")]
    place = "The criticism of the clause in the long and winding sentence tells the reader very much about its weight."
    texts = {"reviews": [f"{place} {praise[0]} Critical notes were left.", *praise[1:]], "grammar": [place]}
    comparison = compare_groups(read(texts, keep_duplicates=True, keep_boilerplate=True))
    order = [group.name for group in comparison.groups]
    seen = {form: dict(zip(order, uses, strict=True)) for form, uses in comparison.forms["critical"].items()}
    assert seen == {"critical": {"reviews": 4, "grammar": 0}, "criticism": {"reviews": 1, "grammar": 1}}
    quoted = {(s.group, "critical" in s.text.lower()) for s in comparison.contexts["critical"]}
    assert quoted == {("reviews", True), ("grammar", False)}


def test_the_fitted_distributions_steer_words_and_sentences(trades, counted):
    fitted, group = counted(trades), trades.groups.index("orchards")
    words, apple, wasp = fitted.group_words.copy(), trades.word_ids("apple trees"), trades.word_ids("wasp traps")
    words[:, apple] = words[:, apple].mean(0)  # now the model takes apple trees to be everyone's
    words[group, wasp] *= 5
    before, after = (compare_groups(trades, replace(fitted, group_words=w)) for w in (fitted.group_words, words))
    assert after.groups[group].words[0].word == "wasp traps"
    assert not any("apple" in word.word for word in after.groups[group].words)

    text = "The owners count the apple trees."
    scores = [
        explain(trades, replace(fitted, group_words=w), text, "orchards").score for w in (fitted.group_words, words)
    ]
    assert scores[1] < 0.95 * scores[0]


def test_against_a_named_group_gives_what_is_new(trades, counted):
    def texts(group):
        return [document.text for document in trades.documents if document.group == group]

    later = [f"{old} {new}" for old, new in zip(texts("harbours"), texts("bakeries"), strict=True)]
    corpus = read({"before": texts("harbours"), "after": later, "other": [t + " Yes." for t in texts("bakeries")]})
    after = corpus.groups.index("after")
    since_before = compare_groups(corpus, counted(corpus), against="before", sentences=1).groups[after]
    since_other = compare_groups(corpus, counted(corpus), against="other", sentences=1).groups[after]
    assert since_before.words[0].word == "rye loaves" and "rye loaves" in since_before.sentences[0].text
    assert since_other.words[0].word == "fishing boats" and "fishing boats" in since_other.sentences[0].text


def test_a_query_keeps_to_its_subject(trades, counted):
    result = compare_groups(trades, counted(trades), query="Winters quux", sentences=3)
    assert all("winter" in sentence.text for group in result.groups for sentence in group.sentences)
    assert all(len(group.sentences) == 3 for group in result.groups)
    assert not any(group.words for group in result.groups)  # they say in winter what they say all year
    assert "'quux'" in result.notices[0]
    assert not compare_groups(trades, counted(trades), query="budget").separation.differ


def test_a_group_with_nothing_on_the_subject_is_named(trades, counted):
    result = compare_groups(trades, counted(trades), query="cider")
    assert [group.name for group in result.groups if group.sentences] == ["orchards"]
    assert "No sentence of 'harbours', 'bakeries' is on this subject." in result.notices
    assert not any(group.words for group in result.groups)


def test_dangling_sentences_give_way_and_one_documents_sentences_keep_their_order(monkeypatch):
    good = ["Glaciers carve deep valleys into granite.", "Meltwater from glaciers feeds cold lakes each summer."]
    bad = "This shows that glaciers carve valleys and lakes. Table 2 shows glaciers, granite and meltwater."
    others = ["Dunes drift across the dry basin.", "Camels cross the dunes."]
    corpus = read({"ice": [f"{bad} {good[0]} {good[1]}", f"These glaciers carve valleys. {bad}"], "sand": others})
    task = make_task(corpus, sentences=2)
    assert [corpus.sentence_text(pick.sentence) for pick in coverage(task)[0]] == good
    monkeypatch.setattr(sys.modules[coverage.__module__], "standalone_in", lambda corpus, row: 1.0)
    assert all(corpus.sentence_text(pick.sentence) not in good for pick in coverage(task)[0])


@pytest.mark.parametrize("reference", ["Ruiz. 2005. {}", "{} In Proceedings of the Ice Society, 2005."])
def test_the_title_of_a_cited_work_is_not_quoted(reference, counted):
    title = "A model of the valleys that glaciers carve in granite."

    def quoted_and_factor(text):
        corpus = read({"ice": [text, "Cold lakes lie below the glaciers."], "sand": ["Dunes drift.", "Dunes are dry."]})
        row = [corpus.sentence_text(row) for row in range(len(corpus.sentences))].index(title)
        picks = select(corpus, sentences=3)[0]
        return row in [pick.sentence for pick in picks], explain(corpus, counted(corpus), row).factors["standalone"]

    assert quoted_and_factor(title) == (True, 1)
    assert quoted_and_factor(reference.format(title)) == (False, 0.01)


def test_common_sentences_avoid_even_the_rare_words_of_one_group():
    shared = ["Guests like the clean quiet rooms.", "Friendly staff serve a good breakfast."]
    tainted = "Guests like the clean quiet rooms and friendly staff, say snorkelling divers on coral reefs."
    groups = {
        "coast": [*(f"{shared[0]} {shared[1]} Surfers ride the waves at dawn." for _ in range(30)), tainted],
        "hills": [f"{shared[0]} {shared[1]} Skiers climb the slopes at dusk." for _ in range(30)],
    }
    common = compare_groups(read(groups, min_count=1, keep_duplicates=True), sentences=1).common
    assert [sentence.text in shared for sentence in common.sentences] == [True]


def test_content_units_keep_a_fact_from_being_stated_twice(trades, counted):
    def seasons(corpus, rows):
        return [corpus.word_ids(corpus.sentence_text(row))[-1:].tolist() for row in rows]

    for picks in select(trades, counted(trades), sentences=4, facts=seasons):
        assert len({trades.sentence_text(pick.sentence).split()[-1] for pick in picks}) == 4
    with pytest.raises(ValueError, match="facts for 0 sentences"):
        select(trades, facts=lambda corpus, rows: [])


@pytest.mark.parametrize("method", [None, "dsw", "dgp"])
@pytest.mark.parametrize("limit", [3, 10, 45, 5000])
def test_word_limits(trades, counted, method, limit):
    result = compare_groups(trades, counted(trades), method=method, words=limit)
    for group in result.groups:
        used = sum(len(sentence.text.split()) for sentence in group.sentences)
        assert min(limit - 10, 100) < used <= limit
    assert bool(result.notices) == (limit == 3) and result.settings["method"] == (method or "coverage")


def test_the_same_seed_gives_the_same_result(comparison, trades, counted):
    assert compare_groups(trades, counted(trades), sentences=6, top_words=6) == comparison


def test_a_huge_group_gives_a_sample_of_whole_documents(trades, monkeypatch):
    monkeypatch.setattr("differentia.summarize.task.GROUP_CANDIDATES", (10, 10))
    monkeypatch.setattr("differentia.summarize.task.LEAST_DOCUMENTS", 3)
    task = make_task(trades, seed=1)
    assert [len(np.unique(trades.sentences.document[rows])) for rows in task.candidates] == [3, 3, 3]
    assert all(group.words[0].documents == 12 for group in compare_groups(trades, seed=1).groups if "o" in group.name)


def test_counts_alone_give_words_and_no_sentences(trades, counted):
    corpus = Corpus.from_counts(trades.counts, trades.group_ids, trades.vocabulary)
    result = compare_groups(corpus, counted(corpus))
    assert all(len(group.words) == 10 and not group.sentences for group in result.groups)
    assert result.separation.differ


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": 10, "sentences": 1}, "not both"),
        ({"words": 0}, "at least 1"),
        ({"sentences": 2.5}, "whole number"),
        ({"method": "best"}, "choose from aspects, coverage"),
        ({"against": "mills"}, "no group is named 'mills'"),
        ({"query": "the quux"}, "no word of the query"),
        ({"method": "dsw", "facts": print}, "only the methods aspects and coverage"),
    ],
)
def test_bad_options_are_named(trades, options, message):
    with pytest.raises(ValueError, match=message):
        compare_groups(trades, **options)


def test_distributions_of_another_corpus_are_refused(trades, counted):
    fitted = counted(trades)
    with pytest.raises(ValueError, match="this corpus needs"):
        compare_groups(trades, replace(fitted, group_words=fitted.group_words[:, 1:]))


TEXTS = st.lists(
    st.sampled_from(["Cats", "cats", "dogs", "chase", "the", "of", "mice", "sleep", "42", ".", ".", ",", "!"]),
    min_size=1,
    max_size=25,
)


@settings(max_examples=40)
@given(st.lists(st.lists(TEXTS.map(" ".join), min_size=1, max_size=3), min_size=2, max_size=3), st.booleans())
def test_any_readable_corpus_gives_valid_json(counted, groups, fitted):
    try:
        corpus = read({f"g{index}": texts for index, texts in enumerate(groups)})
    except InputError:
        return
    result = compare_groups(corpus, counted(corpus) if fitted else None, words=20)
    assert len(json.loads(json.dumps(result.to_dict(), allow_nan=False))["groups"]) == len(groups)
    assert all(sum(len(s.text.split()) for s in group.sentences) <= 20 for group in result.groups)
