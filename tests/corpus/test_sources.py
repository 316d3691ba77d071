"""Folders, files and mappings, and the groups that they give."""

import gzip
import os

import pytest

from differentia.corpus import InputError, read, read_document, stream_documents
from differentia.corpus.formats.registry import format_of

CATS, DOGS, OWLS = "Cats purr when they are content.", "Dogs bark at the postman.", "Owls hunt mice at night."
BIB = "@article{k1,\n title = {Owls},\n year = {2001},\n abstract = {Owls hunt mice at night.}\n}\n"


def reasons(corpus):
    return {os.path.basename(item.source): item.reason for item in corpus.skipped}  # noqa: PTH119


def test_every_way_to_name_groups_gives_the_same_corpus(write_tree, content):
    tree = write_tree({"a/one.txt": CATS, "a/sub/two.md": OWLS, "b/three.txt": DOGS})
    expected = content(read({"a": [CATS, OWLS], "b": [DOGS]}))
    for source in (
        tree,
        [tree / "a", str(tree / "b")],
        [f"a={tree / 'a/one.txt'}", f"a={tree / 'a/sub'}", f"b={tree / 'b'}"],
        {"a": str(tree / "a"), "b": tree / "b/three.txt"},
        {"a": [tree / "a/one.txt", OWLS], "b": DOGS},
        {"a": (text for text in (CATS, OWLS)), "b": {"x": DOGS}},
        {"a": sorted((tree / "a").iterdir()), "b": [str(tree / "b/three.txt")]},
    ):
        assert content(read(source)) == expected


def test_files_are_groups(write_tree):
    tree = write_tree({"cats.csv": f"text\n{CATS}\n", "owls.bib": BIB, "dogs.txt": DOGS})
    assert read([tree / "cats.csv", tree / "owls.bib", tree / "dogs.txt"]).groups == ["cats", "owls", "dogs"]
    (tree / "dogs.txt").unlink()
    assert read(tree).groups == ["cats", "owls"]


def test_a_field_that_a_bibliography_lacks(write_tree):
    with pytest.raises(InputError, match="no value in 'venue'. The fields are: .*'year'"):
        read(write_tree({"owls.bib": BIB}) / "owls.bib", group_field="venue")


def test_one_file_can_be_named_twice(write_tree):
    path = write_tree({"owls.bib": BIB}) / "owls.bib"
    assert [document.group for document in read([f"a={path}", f"b={path}"]).documents] == ["a", "b"]


def test_shards_of_a_table_keep_their_group_column(records, write_jsonl, content):
    shards = [write_jsonl(records[:3], "1.jsonl"), write_jsonl(records[3:], "2.jsonl")]
    assert content(read(shards)) == content(read(records))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(write_tree, content, encoding, line_end):
    text = "Heading\n\nMüller's naïve café model\nworks well. It is new.\n".replace("\n", line_end)
    found = content(read(write_tree({"a/1.txt": text.encode(encoding), "b/2.txt": DOGS})))
    assert found["sentences"][:3] == ["Heading", "Müller's naïve café model works well.", "It is new."]
    assert {"müller", "naïve", "café"} <= set(found["vocabulary"])


def test_a_named_encoding(write_tree):
    tree = write_tree({"a/1.txt": "Кошки спят.".encode("cp1251"), "b/2.csv": "text\nСобаки лают.".encode("cp1251")})
    assert "собаки" in read(tree, encoding="cp1251", language="ru").vocabulary


def test_useless_files_are_listed_and_later_quotes_cite_the_right_document(write_tree):
    tree = write_tree({"a/1.txt": "", "a/2.txt": " \n\n", "a/3.txt": "the of and", "a/4.txt": CATS, "b/5.txt": DOGS})
    corpus = read(tree)
    assert reasons(corpus) == {
        "1.txt": "empty file",
        "2.txt": "no text",
        "3.txt": "only stop words, numbers or single letters",
    }
    cited = {corpus.sentence_text(i): corpus.documents[d].id for i, d in enumerate(corpus.sentences.document)}
    assert cited == {CATS: "4.txt", DOGS: "5.txt"}


def test_clutter_is_ignored_and_unknown_types_are_reported(write_tree):
    clutter = ["a/.DS_Store", "__MACOSX/a/._1.txt", "a/~$draft.docx", "a/Thumbs.db", ".git/config"]
    files = {"a/plot.png": b"\x89PNG\0\0", "a/old.xls": b"\xd0\xcf\0\0", "README.md": "About this folder."}
    files["a/paper.pdf.gz"] = gzip.compress(b"%PDF-1.7")
    tree = write_tree(dict.fromkeys(clutter, b"\0\1") | files | {"a/ONE.TXT": CATS, "é b/two é.txt": DOGS})
    (tree / "a/loop").symlink_to(tree)
    (tree / "a/gone.txt").symlink_to(tree / "nowhere")
    os.mkfifo(tree / "a/pipe.txt")
    corpus = read(tree)
    assert [(d.group, d.id) for d in corpus.documents] == [("a", "ONE.TXT"), ("é b", "two é.txt")]
    assert reasons(corpus) == {
        "README.md": "not in a group's subfolder",
        "gone.txt": "a broken link",
        "paper.pdf.gz": "only text, tables, JSON and XML are read gzipped; unpack it first",
        "old.xls": "unknown file type .xls; save it as xlsx or CSV",
        "pipe.txt": "not a regular file",
        "plot.png": "unknown file type .png",
    }


def test_a_broken_table_in_a_folder_does_not_stop_the_run(write_tree):
    lines = f'{{"text": "{CATS}"}}\n{{"text": \n{{"text": "{OWLS}"}}\n'
    corpus = read(write_tree({"a/1.jsonl": lines, "b/2.txt": DOGS, "b/scores.csv": "x,y\n1,2\n"}))
    assert len(corpus.documents) == 3
    assert list(reasons(corpus)) == ["1.jsonl, line 2", "scores.csv"]


def test_files_with_one_name_get_distinct_ids(write_tree):
    corpus = read(write_tree({"a/paper.txt": CATS, "b/paper.txt": DOGS}))
    assert corpus.metadata_column("id") == ["a/paper.txt", "b/paper.txt"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a/1.txt": CATS, "b/2.txt": ""}, r"group 'b' has no usable document .*2\.txt: empty file"),
        ({"a/1.txt": CATS, "b/2.txt": "the of"}, r"group 'b' has no usable document .*only stop words"),
        ({"a/1.txt": CATS, "b/.keep": ""}, "group 'b' has no usable document"),
        ({"a/1.txt": CATS, "a/2.txt": DOGS}, "only one group, 'a'"),
        ({"1.txt": CATS, "2.txt": DOGS}, "only one group, 'tree'.*subfolders"),
    ],
)
def test_too_few_groups(write_tree, files, message):
    with pytest.raises(InputError, match=message):
        read(write_tree(files))


def test_a_group_of_a_table_that_loses_every_record_is_an_error(records):
    with pytest.raises(InputError, match="group 'Art' has no usable document .*no text"):
        read([*records, {"group": "Art", "text": " "}])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere.csv", "nowhere.csv: no such file"),
        (["a=nowhere"], "nowhere: no such file"),
        ({"a": "papers/cats", "b": [DOGS]}, "papers/cats: no such file"),
        ([CATS, DOGS], "Texts need groups"),
        ({"a": 3}, "must be a path or a list of texts"),
        ({"a": [CATS], "b": []}, "group 'b' has no usable document"),
        ({}, "no usable document"),
        (None, "cannot read a NoneType"),
    ],
)
def test_a_mistaken_source(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_labels_that_differ_in_case_or_spacing_are_one_group(write_csv):
    labels = ["bio", "Bio", "Bio ", "Bio", "01", "1", "NA", "2020"]
    corpus = read(write_csv([["group", "text"], *([label, f"Word{i} here."] for i, label in enumerate(labels))]))
    assert corpus.groups == ["Bio", "01", "1", "NA", "2020"]
    assert corpus.notices == ["the labels 'bio', 'Bio', 'Bio ' are taken as one group, 'Bio'"]


def test_groups_from_any_field_are_ordered_by_number(records):
    corpus = read(records, group_field="Year")
    assert corpus.groups == ["2011", "2014", "2016", "2021"]
    assert [document.group for document in corpus.documents] == [record["year"] for record in records]


def test_ranges(records):
    records[0]["year"] = "2011-05-04"
    corpus = read([*records, {"text": OWLS}], ranges="..2014,new=2020-")
    assert [(d.id, d.group) for d in corpus.documents] == [("b1", "up to 2014"), ("p1", "up to 2014"), ("p2", "new")]
    assert [item.reason for item in corpus.skipped] == ["matches no group: its year is 2016", "no value in 'year'"]
    assert read(records, ranges=[(None, 2015), (2016, 2030)]).groups == ["up to 2015", "2016-2030"]


@pytest.mark.parametrize(
    ("ranges", "message"),
    [("2010-2015,2015-", "overlap"), ("2015-2010", "ends before"), ("old", "cannot read"), ("1-2,2000-", "'1-2'")],
)
def test_bad_ranges(records, ranges, message):
    with pytest.raises(InputError, match=message):
        read(records, ranges=ranges)


def test_keywords_report_documents_in_no_group_or_several(records):
    corpus = read([*records, {"text": "An excellent result."}], keywords={"life": "cell", "matter": "QUARK, photon"})
    assert [(d.id, d.group) for d in corpus.documents] == [
        ("b1", "life"),
        ("b2", "life"),
        ("p1", "matter"),
        ("p2", "life"),
        ("p2", "matter"),
    ]
    assert [item.reason for item in corpus.skipped] == ["matches no group"]


def test_keywords_by_field_conjunction_and_whole_word(records):
    corpus = read(records, keywords={"a": "title:cell & text:photons scatter", "b": ['"cell"']}, keyword_fields="title")
    assert [(d.id, d.group) for d in corpus.documents] == [("b1", "b"), ("p2", "a")]


@pytest.mark.parametrize("header", ["Abstract", "AB"])
def test_keywords_find_the_abstract_of_a_table_by_name(write_csv, header):
    path = write_csv([["Title", header], ["Dogs", CATS], ["Cats", DOGS]])
    corpus = read(path, keywords={"a": "abstract:cat", "b": f"{header}:dog"})
    assert [(d.title, d.group) for d in corpus.documents] == [("Dogs", "a"), ("Cats", "b")]


def test_keywords_in_a_field_that_no_document_has(records):
    with pytest.raises(InputError, match="no document has a field 'titel'.*'year'"):
        read(records, keywords={"a": "titel:cell, proteins", "b": "quark"})


@pytest.mark.parametrize(
    ("labels", "is_list"),
    [
        (["pets; Cats", "pets; dogs", "owls"], True),
        (["pets, cats", "pets", "owls"], True),
        (["Lee, J.", "Kim, J.", "Lee, K."], False),
    ],
)
def test_a_group_field_of_several_values_gets_a_notice(labels, is_list):
    records = [{"tags": label, "text": text} for label, text in zip(labels, (CATS, DOGS, OWLS), strict=True)]
    notices = read(records, group_field="tags").notices
    assert ['NAME=tags:"pets"' in notice for notice in notices] == [True] * is_list


def test_keywords_divide_a_folder_or_a_list(write_tree):
    keywords = {"pets": "cat,dog", "wild": "owl"}
    for source in (write_tree({"1.txt": CATS, "x/2.txt": DOGS, "y/3.txt": OWLS}), [CATS, DOGS, OWLS]):
        assert read(source, keywords=keywords).group_ids.tolist() == [0, 0, 1]


def test_markdown_keeps_its_prose_and_its_offsets(tmp_path):
    markdown = (
        "---\ntitle: Pets\ndate: 2020-01-05\n---\n# Cats\n"
        "Cats **purr** at [night](http://example.org/a_(b)), _often_.\n\n"
        "```\nx = 1\n```\n| a | b |\n|---|---|\n\n- Dogs use `bark_loudly` daily.\n- ![photo](a.png)Owls hoot.\n"
    )
    (tmp_path / "a.md").write_text(markdown)
    corpus = read({"a": tmp_path / "a.md", "b": [DOGS]})
    sentences = [corpus.sentence_text(i) for i in range(4)]
    assert sentences == ["Cats", "Cats purr at night, often.", "Dogs use bark_loudly daily.", "Owls hoot."]
    assert markdown[corpus.sentences.start[3] : corpus.sentences.end[3]] == "Owls hoot."
    assert (corpus.documents[0].title, corpus.documents[0].metadata["year"]) == ("Pets", "2020")


def test_documents_without_groups(write_tree, records, write_jsonl):
    tree, skipped = write_tree({"1.txt": CATS, "x/2.txt": DOGS, "3.txt": ""}), []
    assert [document.text for document in stream_documents(tree, skipped)] == [CATS, DOGS]
    assert [item.reason for item in skipped] == ["empty file"]
    assert read_document(tree / "1.txt").text == CATS
    with pytest.raises(InputError, match="3.txt: empty file"):
        read_document(tree / "3.txt")
    with pytest.raises(InputError, match="several documents"):
        read_document(write_jsonl(records))


def test_half_characters_cannot_reach_the_output(write_jsonl):
    path = write_jsonl([{"group": f"{g}\ud800", "title": "\ud800", "text": f"Cats \ud800 purr {g}."} for g in "xy"])
    corpus = read(path)
    assert (corpus.sentence_text(0), corpus.groups, corpus.documents[0].title) == ("Cats � purr x.", ["x?", "y?"], "?")


def test_rich_text_is_refused_under_any_name(tmp_path):
    (path := tmp_path / "notes.txt").write_text(r"{\rtf1\ansi{\fonttbl\f0 Helvetica;}\f0 The bees came back.}")
    with pytest.raises(InputError, match=r"notes.txt: rich text \(RTF\); save it as docx"):
        format_of(path)
