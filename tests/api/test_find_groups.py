"""Groups for a collection that has none, and for documents that lack theirs."""

import json

import pytest
from sklearn.metrics import adjusted_rand_score

import differentia
from differentia.examples import PAPERS

RECORDS = [json.loads(line) for line in PAPERS.read_text(encoding="utf-8").splitlines()]
TRUTH = [record["group"] for record in RECORDS]
UNGROUPED = [{key: value for key, value in record.items() if key != "group"} for record in RECORDS]


@pytest.fixture(scope="module")
def found():
    return differentia.compare(UNGROUPED, topics=2)


def test_the_groups_and_their_number_are_found_and_named(found):
    papers = found.documents()
    assert adjusted_rand_score(TRUTH, papers.group) > 0.9
    assert papers.probability.between(1 / 3, 1).all()
    assert "roof" in papers.group[TRUTH.index("cool roofs")].lower()
    assert any("--group-field" in notice and "venue" in notice for notice in found.notices)


def test_found_groups_are_never_tested_even_after_saving(found, tmp_path):
    found.fit.save(tmp_path / "found.fit")
    again = differentia.compare(tmp_path / "found.fit")
    assert again.documents().equals(found.documents())
    for comparison in (found, again, differentia.compare(found.corpus, method="mmr")):
        assert not comparison.separation.differ and "not tested" in comparison.separation.verdict
        cells = [cell for row in comparison.aspects for cell in row.cells]
        assert {word.q_value for listed in [*comparison.groups, *cells] for word in listed.words} == {1}


def test_missing_groups_are_filled_in_and_known_ones_stay():
    records = [UNGROUPED[index] if index % 4 == 0 else record for index, record in enumerate(RECORDS)]
    comparison = differentia.compare(records, find_groups="missing", method="mmr")
    assert comparison.documents().group.tolist() == TRUTH
    assert any("9 of 36 documents had no group" in notice for notice in comparison.notices)


def test_a_list_of_texts_is_a_collection_though_one_looks_like_a_named_path():
    texts = [record["text"] for record in RECORDS] + ["The sum of all the shade =."]
    assert len(differentia.compare(texts, find_groups=3, method="mmr").documents()) == len(texts)


def test_a_story_without_groups_can_be_fitted_and_then_compared():
    fit = differentia.fit(UNGROUPED, "lda", topics=3)
    assert fit.document_topics.shape == (36, 3)
    assert len(differentia.compare(fit, find_groups=2, method="mmr").groups) == 2


@pytest.mark.parametrize(
    ("request_", "message"),
    [(1, "at least 2"), (20, "at least 60 documents"), ("some", "'auto' or 'missing'"), (False, "two groups")],
)
def test_a_request_that_cannot_be_met_is_refused(request_, message):
    with pytest.raises(differentia.InputError, match=message):
        differentia.compare(UNGROUPED, find_groups=request_)
