import json

import pytest

from differentia.corpus import InputError
from differentia.evaluation.cases import outside_texts, read_cases

GROUPS = {
    "bees": ["The bees visit the lavender in the morning.", "A colony lives on its honey in the winter."],
    "kilns": ["The kiln cools slowly during the night.", "A thick glaze runs down the side of the pot."],
}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


@pytest.fixture
def corpus(tmp_path):
    records = [
        {"group": g, "text": text, "gist": f"About {g}." * i} for g in GROUPS for i, text in enumerate(GROUPS[g])
    ]
    return [write_lines(tmp_path / "corpus.jsonl", records)]


def test_references_from_a_field_json_table_or_folder(corpus, tmp_path):
    expected = {group: [f"About {group}."] for group in GROUPS}
    (tmp_path / "gold.json").write_text(json.dumps({"bees": "About bees.", "kilns": ["About kilns."]}))
    (tmp_path / "gold.csv").write_text("group,text\nbees,About bees.\nkilns,About kilns.\n")
    for group in GROUPS:
        (tmp_path / "gold" / group).mkdir(parents=True)
        (tmp_path / "gold" / group / "one.txt").write_text(f"About {group}.")
    assert read_cases(corpus, reference_field="gist")[0].references == expected
    for name in ("gold.json", "gold.csv", "gold"):
        assert read_cases(corpus, references=str(tmp_path / name))[0].references == expected


def test_a_collection_gives_a_case_a_line(tmp_path):
    lines = [{"id": "first", "groups": GROUPS, "references": {"bees": ["Honey."]}}, {"groups": GROUPS}]
    first, second = read_cases([write_lines(tmp_path / "pairs.jsonl", lines)])
    assert (first.name, first.references, second.name, second.references) == (
        "first",
        {"bees": ["Honey."]},
        "line 2",
        {},
    )
    assert [document.text for document in second.corpus.documents] == GROUPS["bees"] + GROUPS["kilns"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"groups": ', "line 2: not valid JSON"),
        ("[1]", 'line 2: expected an object with "groups"'),
        ('{"groups": {"a": [1]}}', "line 2, \"groups\": 'a' needs a text"),
        ('{"groups": {"a": ["Only one group is here."]}}', "line 2: "),
        (
            json.dumps({"groups": GROUPS, "references": {"wasps": "Stings."}}),
            "line 2: there are references for 'wasps'",
        ),
        (json.dumps({"groups": GROUPS, "id": "line 1"}), "used twice"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    path = tmp_path / "pairs.jsonl"
    path.write_text(f"{json.dumps({'groups': GROUPS})}\n{line}\n")
    with pytest.raises(InputError, match=message):
        read_cases([str(path)])


def test_gaps_in_the_gold_data_are_reported(corpus, tmp_path, caplog):
    (tmp_path / "marked.json").write_text(json.dumps({"bees": [GROUPS["bees"][0], GROUPS["kilns"][0]]}))
    read_cases(corpus, marked=str(tmp_path / "marked.json"))
    assert "no marked sentences for 'kilns'" in caplog.text
    assert "1 marked sentences are not in the documents of 'bees'" in caplog.text


def test_references_that_the_documents_contain_are_reported(tmp_path, caplog):
    records = [{"group": group, "text": " ".join(texts), "gist": texts[0]} for group, texts in GROUPS.items()]
    read_cases([write_lines(tmp_path / "corpus.jsonl", records)], reference_field="gist")
    assert "2 documents contain their own gist" in caplog.text


def test_outside_texts(corpus, tmp_path):
    assert list(outside_texts(corpus[0])) == GROUPS["bees"] + GROUPS["kilns"]
    with pytest.raises(InputError, match="absent.txt: no such file"):
        outside_texts(str(tmp_path / "absent.txt"))


def test_extracted_wikipedia_is_read_an_article_at_a_time(tmp_path, caplog):
    (tmp_path / "AA").mkdir()
    pages = ["", "Albedo is reflected light.", "", "", "Basalt is a rock.", ""]
    write_lines(tmp_path / "AA" / "wiki_00", [{"id": str(i), "title": "T", "text": t} for i, t in enumerate(pages)])
    assert list(outside_texts(str(tmp_path))) == list(filter(None, pages))
    assert "skipped 4," in caplog.text


def test_records_may_carry_their_own_marked_sentences(tmp_path):
    records = [
        {"group": "a", "text": "Cats purr. Cats hunt mice.", "marked": [{"text": "Cats hunt mice."}]},
        {"group": "b", "text": "Dogs bark. Dogs dig holes.", "marked": ["Dogs bark."]},
    ]
    (path := tmp_path / "marked.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    for given in None, str(path):
        assert read_cases([str(path)], marked=given)[0].marked == {"a": ["Cats hunt mice."], "b": ["Dogs bark."]}
