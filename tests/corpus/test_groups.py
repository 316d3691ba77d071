"""Choosing, merging and renaming groups, and years from names."""

import json

import pytest

from differentia.cli import main
from differentia.corpus import InputError, read
from differentia.corpus.ungrouped import read_optional_groups

WORDS = ["boat", "tree", "gate", "wall"]
LABELS = ["Bio", "med", "Physics", "Art", "Physics; Art", "Bio; Physics"]
TEXTS = ["Cells divide.", "Drugs heal.", "Quarks bind.", "Paint dries.", "Light bends.", "Nerves fire."]
RECORDS = [{"group": label, "text": text} for label, text in zip(LABELS, TEXTS, strict=True)]


def test_groups_are_chosen_merged_and_renamed():
    corpus = read(RECORDS, groups={"matter": "Physics", "life": ["Bio", "Med"]})
    assert (corpus.groups, corpus.group_ids.tolist()) == (["matter", "life"], [1, 1, 0, 0, 1, 0])
    assert [item.reason for item in corpus.skipped] == ["not in --groups"]
    assert corpus.works[4] == corpus.works[5] and len(set(corpus.works)) == 5
    assert corpus.encode(RECORDS[:4]).group_ids.tolist() == [1, 1, 0, -1]
    assert read({"a": TEXTS[:1], "b": TEXTS[1:2], "c": TEXTS[2:]}, groups=["c", "a"]).groups == ["c", "a"]


def test_a_misspelt_label_is_named():
    with pytest.raises(InputError, match="names 'Mde'.*'med'"):
        read(RECORDS, groups={"life": "Bio,Mde", "art": "Art"})


def test_a_source_without_groups_is_one_group_and_a_missing_group_can_be_kept():
    bare = [{"text": text} for text in TEXTS]
    for source in bare, iter(bare), [f"It is said that {text}" for text in TEXTS]:
        corpus = read_optional_groups(source)
        assert (corpus.groups, corpus.group_ids.tolist()) == (["all"], [0] * 6)
    partly = [*bare[4:], *RECORDS[:2]]
    assert read_optional_groups(partly).group_ids.tolist() == read(partly).group_ids.tolist() == [0, 1]
    assert read_optional_groups(partly).skipped == read(partly).skipped
    kept = read_optional_groups(partly, keep_missing=True)
    assert (kept.groups, kept.group_ids.tolist()) == (["Bio", "med"], [-1, -1, 0, 1])
    assert [document.group for document in kept.regrouped("xy", [1, 0, -1, 0]).documents] == ["y", "x", None, "x"]
    with pytest.raises(InputError, match="needs a group from -1 to 1"):
        kept.regrouped("xy", [0, 1, 2, 0])


def test_a_group_in_another_language_is_named():
    english = [f"The {thing} is in the garden and it is not as old as the house that we have." for thing in WORDS]
    german = [f"Das {thing} ist in dem Garten und es ist nicht so alt wie das Haus, das wir haben." for thing in WORDS]
    (notice,) = read({"home": english, "abroad": german, "port": english[:2]}).notices
    assert "'abroad' in German; 'home', 'port' in English" in notice
    (notice,) = read({"a": german[:2], "b": german[2:]}).notices
    assert "--language de" in notice


def test_the_flag(write_jsonl, capsys):
    main(["inspect", str(write_jsonl(RECORDS)), "--groups", "life=Bio, Med", "--groups", "Art", "--format", "json"])
    groups = json.loads(capsys.readouterr().out)["groups"]
    assert [(group["name"], group["documents"]) for group in groups] == [("life", 3), ("Art", 2)]


def test_cells_of_several_values_get_a_notice():
    assert "lists several values" in read(RECORDS).notices[0]


def test_years_come_from_names_only_when_asked(write_tree):
    names = ["report_1999.txt", "2021/P18-2027.txt", "20030514.txt"]
    tree = write_tree(dict(zip(names, TEXTS, strict=False)) | {"x 2022.csv": "text\nNerves fire.\n"})
    corpus = read(tree, ranges="..2009,2010-", year_from_name=True)
    assert corpus.metadata_column("year") == ["2003", "2021", "1999", "2022"]
    with pytest.raises(InputError, match="--year-from-name"):
        read(tree, ranges="..2009,2010-")


def test_a_group_for_each_of_many_documents_is_refused():
    with pytest.raises(InputError, match="1,001 groups for 1,001 documents, so 'id'"):
        read([{"id": f"d{n}", "text": f"Cells divide {n}."} for n in range(1001)], group_field="id")
