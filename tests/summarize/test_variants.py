"""Word lists and trends count a concept as one term, however it is written."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import differentia
from differentia.summarize import compare_groups

PLACES = ["garden", "harbor", "kitchen", "library", "market", "meadow", "station", "valley", "village", "workshop"]
VERBS = ["compared", "discussed", "examined", "mentioned", "reviewed", "studied"]
PANSS = "the Positive and Negative Syndrome Scale"
SPELLINGS = [
    ("fine-tuning", "finetuning"),
    ("fine tuning", "finetuning"),
    ("the data set", "the dataset"),
    ("ACE 2005", "ACE05"),
    ("ACE-2005", "ACE 05"),
    ("GPT-3", "GPT3"),
    ("re-ranking", "reranking"),
    ("the corpus", "the corpora"),
    ("the follow-up", "the followup"),
    ("the randomised trial", "the randomized trials"),
    (f"{PANSS} (PANSS)", "the PANSS"),
    (f"{PANSS} (PANSS)", PANSS),
    ("a fine-tuning schedule", "a finetuning schedule"),
]


def texts(things, size=30, seed=0):
    """Documents that mention the things in turn, among sentences that all groups share."""
    draw = random.Random(seed).choice

    def filler():
        return f"They {draw(VERBS)} the {draw(PLACES)} near the {draw(PLACES)} and the {draw(PLACES)}."

    def mention(thing):
        return f"We {draw(VERBS)} {thing} in the {draw(PLACES)}." if thing else filler()

    return [f"{filler()} {mention(things[n % len(things)])} {filler()} {filler()}" for n in range(size)]


def compared(first, second, **options):
    groups = {"a": texts(first, seed=1), "b": texts(second, seed=2)}
    return compare_groups(differentia.read(groups, keep_duplicates=True, **options), adjust=False, cluster=False)


def listed(result, group=0):
    return {word.shown: word.documents for word in result.groups[group].words}


def over_time(*periods, **options):
    by_year = {str(2001 + n): texts(things, 20) for n, things in enumerate(periods)}
    return differentia.trends(by_year, keep_duplicates=True, subjects=0, **options)


@pytest.mark.parametrize("forms", SPELLINGS)
def test_a_concept_is_one_entry_that_counts_all_its_documents(forms):
    result = compared(forms, [""])
    assert list(listed(result).values()) == [30]
    (word,) = result.groups[0].words
    assert word.uses == 30 and len(word.evidence) == 30
    assert sum(a + b for a, b in result.forms[word.word].values()) >= 30


@pytest.mark.parametrize(("first", "second"), SPELLINGS)
def test_groups_that_only_spell_differently_do_not_differ(first, second):
    result = compared([first], [second])
    assert listed(result, 0) == listed(result, 1) == {}
    assert result.separation.p_value > 0.05


@pytest.mark.parametrize(("first", "second"), SPELLINGS)
def test_a_change_of_spelling_is_no_trend(first, second):
    result = over_time(*[[first]] * 3, *[[second]] * 3, terms=[second.removeprefix("the ").removeprefix("a ")])
    assert result.rising == result.falling == result.new == result.peaked == []
    assert result.asked[0].shares == [1] * 6


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["fine-tuning", "finetuning", "Fine-Tuning", "fine tuning", ""]), min_size=6, max_size=6)
)
def test_any_mix_of_spellings_is_counted_as_a_search_for_each_would(things):
    (trend,) = over_time(things, things[::-1], things[1:], terms="fine-tuning").asked
    expected = [sum(bool(own[n % len(own)]) for n in range(20)) for own in (things, things[::-1], things[1:])]
    assert trend.documents == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a typical bird", "atypical birds"),
        ("the data based on it", "the database"),
        ("plans to re-sign", "plans to resign"),
        ("DocRED", "DocRE"),
    ],
)
def test_different_things_stay_apart(first, second):
    result = compared([first], [second])
    assert [*listed(result, 0).values(), *listed(result, 1).values()][:1] == [30]


def test_versions_of_a_name_stay_apart():
    periods = ["ACE 2004", "ACE04"], ["ACE 2005", "ACE05"], ["GPT-3", "GPT3"], ["GPT-3.5"]
    asked = over_time(*periods, terms=["ACE04", "ACE 2005", "GPT-3"]).asked
    assert [trend.documents for trend in asked] == [[20, 0, 0, 0], [0, 20, 0, 0], [0, 0, 20, 0]]


def test_an_abbreviation_means_what_its_document_says():
    first, second = (
        [f"{long} (MS)", f"{long} (MS) and then MS again"] for long in ("multiple sclerosis", "mass spectrometry")
    )
    result = compared(first, second)
    assert listed(result, 0) == {"multiple sclerosis (MS)": 30}
    assert listed(result, 1) == {"mass spectrometry (MS)": 30}
    assert result.groups[0].words[0].uses == 45  # a definition counts once
    assert {quote.group for quote in result.contexts[result.groups[0].words[0].word]} == {"a"}


def test_an_abbreviation_takes_no_uses_from_the_word_with_its_letters():
    measure = ["mean average precision (MAP)", "MAP", "MAP"]
    result = compared(measure, ["a map", "the map and two maps"])
    assert listed(result, 0) == {"mean average precision (MAP)": 30}
    asked = over_time(measure, ["a map"], ["a map", "the maps"], terms=["MAP"]).asked
    assert asked[0].documents == [20, 0, 0]


def test_a_word_of_a_long_form_stays_listed_if_it_is_mostly_used_alone():
    things = ["a large language model (LLM)", *["an LLM and the LLM in that language"] * 5]
    assert listed(compared(things, [""])) == {"LLM": 30, "language": 30}


def test_an_abbreviation_counts_in_a_compound():
    result = compared(["a large language model (LLM)", "an LLM", "LLM-made toys"], ["toys made", "", ""])
    assert listed(result) == {"large language model (LLM)": 30}


def test_synonyms_are_listed_under_their_main_name():
    things = ["myocardial infarction (MI)", "myocardial infarction", "MI", "an infarct", "a heart attack"]
    synonyms = {"heart attack": ["myocardial infarction", "infarct"]}
    assert listed(compared(things, [""], synonyms=synonyms)) == {"heart attack (MI)": 30}
    assert listed(compared(["Tylenol"], [""], synonyms={"paracetamol": "Tylenol"})) == {"paracetamol": 30}
    result = over_time([""], [""], [""], things[1:2], things[3:], things[1:2], synonyms=synonyms)
    assert [trend.word for trend in result.rising] == ["heart attack"]


def test_a_term_is_found_under_a_spelling_that_no_document_has():
    asked = over_time(["fine-tuning"], ["the dataset"], [""], terms=["finetuning", "data set"]).asked
    assert [trend.documents for trend in asked] == [[20, 0, 0], [0, 20, 0]]


def test_a_corpus_that_is_read_in_parts_has_the_same_counts(monkeypatch):
    monkeypatch.setattr("differentia.corpus.concepts.parts.PART_CHARACTERS", 6000)
    result = compared(["fine-tuning", "finetuning"], [f"{PANSS} (PANSS)", "PANSS"])
    assert [[*listed(result, group).values()] for group in (0, 1)] == [[30], [30]]


def test_without_a_stemmer_words_stay_as_they_are_written():
    result = compared(["the corpus"], ["the corpora"], stemmer="none")
    assert (listed(result, 0), listed(result, 1)) == ({"corpus": 30}, {"corpora": 30})


def test_a_word_that_is_not_counted_can_be_asked_for():
    asked = over_time(["a zebra", *[""] * 19], [""], [""], terms=["zebra", "near", "the"]).asked
    assert [trend.documents for trend in asked] == [[1, 0, 0], [20] * 3, [20] * 3]


def test_a_saved_fit_is_compared_without_its_tokenizer(tmp_path):
    groups = {"a": texts([f"{PANSS} (PANSS)", "the PANSS"], seed=1), "b": texts(["a finetuning run"], seed=2)}
    fit = differentia.fit(groups, tokenizer=re.compile(r"\w+").findall, keep_duplicates=True, aspects="research")
    fit.save(tmp_path / "fit")
    before, after = (differentia.compare(each) for each in (fit, differentia.load(tmp_path / "fit")))
    assert listed(after) == listed(before) == {"Positive and Negative Syndrome Scale (PANSS)": 30}
