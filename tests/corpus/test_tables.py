"""Tables and JSON in the forms that people save them."""

import csv
import gzip
import io
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from differentia.corpus import InputError, read, stream_documents
from differentia.corpus._read import survey
from differentia.corpus.formats import decoding, limits
from differentia.corpus.formats.delimited import read_delimited
from differentia.corpus.formats.file import InputFile
from differentia.corpus.formats.json_records import read_json


@pytest.fixture
def clean(records, write_csv, content):
    return content(read(write_csv(records, "clean.csv")))


def untidy_rows(records, header):
    """A title row, empty rows, and a line break inside a cell."""
    rows = [[r["id"], r["group"], r["text"].replace(" fold ", " fold\n")] for r in records]
    return [["Abstract", "", ""], [], ["ID", "Group", header], ["", "", ""], *rows[:2], [], *rows[2:], ["", "", ""]]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("header", ["Abstract", " TEXT "])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_untidy_table_equals_the_clean_one(records, write_csv, content, clean, delimiter, header, encoding, line_end):
    rows = untidy_rows(records, header)
    path = write_csv(rows, encoding=encoding, delimiter=delimiter, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    corpus = read(path)
    assert content(corpus) == clean
    assert not corpus.skipped
    assert bool(corpus.notices) == (encoding == "cp1252")


def test_untidy_workbook_equals_the_clean_table(records, workbook, content, clean):
    path = workbook(notes=[["Made in May"]], data=untidy_rows(records, "Abstract"))
    assert content(read(path)) == clean


@pytest.mark.parametrize("name", ["papers.txt", "papers.xls", "papers.dat", "papers"])
def test_a_table_is_recognised_under_another_extension(records, write_csv, content, clean, name):
    assert content(read(write_csv(records, name, delimiter="\t"))) == clean


def test_prose_that_lists_text_is_not_a_table(tmp_path):
    (tmp_path / "a.txt").write_text("We study images, text, and sound\nin cats, dogs, and birds.\n")
    (document,) = stream_documents(tmp_path / "a.txt")
    assert document.text.startswith("We study images")


def test_a_cell_of_one_megabyte(records, write_csv):
    records[0]["text"] = "Cells divide when they are ready to. " * 28_000
    assert read(write_csv(records)).documents[0].text == records[0]["text"]


def test_frames_parquet_and_records(records, tmp_path, content, clean):
    frame = pd.DataFrame(records)
    frame.to_parquet(tmp_path / "papers.bin")
    for source in (frame, frame.set_index("group"), tmp_path / "papers.bin", records, iter(records)):
        assert content(read(source)) == clean


def test_missing_values_in_a_frame_are_not_the_word_nan():
    frame = pd.DataFrame({"group": [1, 2, None, 2], "text": ["Cats purr.", "Dogs bark.", "Owls hoot.", None]})
    corpus = read(frame)
    assert corpus.groups == ["1", "2"]
    assert [item.reason for item in corpus.skipped] == ["no group", "no text"]


@pytest.mark.parametrize(
    "dump",
    [
        json.dumps,
        lambda records: json.dumps(records, indent=2),
        lambda records: json.dumps({"count": 4, "papers": records}),
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
        lambda records: "\r\n\r\n".join(map(json.dumps, records)),
        lambda records: pd.DataFrame(records).to_json(),
        lambda records: json.dumps(pd.DataFrame(records).to_dict("list")),
        lambda records: json.dumps({record["id"]: record for record in records}),
        lambda records: json.dumps({g: [r["text"] for r in records if r["group"] == g] for g in ("Bio", "Physics")}),
    ],
)
def test_shapes_of_json(records, tmp_path, content, clean, dump):
    (tmp_path / "a.json").write_text(dump(records))
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(dump(records).encode("utf-16")))
    assert content(read(tmp_path / "a.json")) == content(read(tmp_path / "a.jsonl.gz")) == clean


def test_a_file_read_in_blocks_equals_one_read_whole(records, write_csv, content, clean, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_CHARACTERS", 7)
    for encoding in ("utf-8", "utf-16", "cp1252"):
        assert content(read(write_csv(untidy_rows(records, "text"), encoding=encoding))) == clean


def test_the_text_is_one_field(write_jsonl):
    path = write_jsonl(
        [
            {"meta": {"kind": "a"}, "text": "Cats purr.", "abstract": "Owls hoot."},
            {"meta": {"kind": "b"}, "text": None, "abstract": "Dogs bark."},
        ]
    )
    assert read(path, group_field="meta.kind").vocabulary == ["bark", "cats", "dogs", "purr"]
    assert read(path, group_field="meta.kind", text_field="Abstract").vocabulary == ["bark", "dogs", "hoot", "owls"]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (["group", "Body"], r"no text or abstract column. The columns are: 'group', 'Body'.*--text-field"),
        (["Kind", "text"], r"no group column. The columns are: 'Kind', 'text'.*--group-field"),
        (["group", "Text", "text"], r"'Text', 'text' fit the text column equally.*--text-field"),
        (["Group", "GROUP", "text"], r"fit the group column equally.*--group-field"),
    ],
)
def test_a_missing_or_doubtful_column_is_named(write_csv, header, message):
    with pytest.raises(InputError, match=rf"papers\.csv: .*{message}"):
        read(write_csv([header, ["x"] * len(header)]))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"group": "a", "text": "Cats."}\n\n{"group": "b", "te\n', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"group": "a", "text": "Cats."}\n{"text": "b"}\n[1]\n', "line 3: not a record"),
        ("a.json", '[\n{"group": "a", "text": "Cats."},\n\n{"group" 1}]', "a.json, line 4: not valid JSON"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.csv", "group,text\na,Cats purr.\nb,Dogs bark, and bite.\n", "a.csv, line 3: 3 cells where"),
        ("a.csv", 'group,text\na,"Cats purr.\nb,Dogs bark.\n', "a.csv, line 2: a quotation mark is never closed"),
        ("a.csv", "", "a.csv: empty file"),
        ("a.csv", "group,text\n", "a.csv: holds no records"),
        ("a.parquet", "PAR1 and no more", "a.parquet: damaged"),
        ("a.xlsx", "PK\x03\x04 and no more", "a.xlsx: damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_table_is_refused_with_its_place(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_a_truncated_gzip_file_is_refused(records, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(json.dumps(records).encode())[:-20])
    with pytest.raises(InputError, match=r"a\.jsonl\.gz: a damaged or truncated gzip"):
        read(tmp_path / "a.jsonl.gz")


def test_bombs_are_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 25_000_000)
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 100_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"group,text\n" + b"\n" * 5_000_000))
    for name in ("a.xlsx", "a.csv.gz"):
        with pytest.raises(InputError, match="unpacks to"):
            read(tmp_path / name)


def test_a_workbook_with_entities_is_refused(tmp_path, workbook):
    plain = workbook(data=[["group", "text"], ["a", "Cats"], ["b", "Dogs"]])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if b"Cats" in data:
                data = b'<!DOCTYPE x [<!ENTITY e "Owls">]>' + data.rpartition(b"?>")[2].replace(b"Cats", b"&e;")
            target.writestr(name, data)
    with pytest.raises(InputError, match=r"a\.xlsx: a damaged workbook"):
        read(tmp_path / "a.xlsx")


def test_a_file_above_the_size_limit_is_skipped(write_tree, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    tree = write_tree({"a/big.txt": "Owls hoot. " * 100, "a/1.txt": "Cats purr.", "b/2.txt": "Dogs bark."})
    (skipped,) = read(tree).skipped
    assert skipped.source.endswith("big.txt") and "size limit" in skipped.reason


def test_two_sheets_with_text_need_a_choice(workbook):
    header = ["group", "text"]
    sheets = {"old": [header, [1, "Cats."], [2, "Dogs."]], "new": [header, [1, "Owls."], [2, "Bats."]]}
    path = workbook(**sheets)
    with pytest.raises(InputError, match="'old', 'new' each have a text column.*--sheet"):
        read(path)
    assert read(path, sheet="New").vocabulary == ["bats", "owls"]


@pytest.mark.parametrize(
    ("delimiter", "header"),
    [
        (",", ["Key", "Author", "Title", "Publication Year", "DOI", "Abstract Note"]),
        (",", ["EID", "Authors", "Title", "Year", "DOI", "Abstract"]),
        (",", ["ID", "Authors", "Document Title", "Publication Year", "DOI", "Abstract"]),
        ("\t", ["UT", "AU", "TI", "PY", "DI", "AB"]),
    ],
)
def test_exports_keep_what_cites_a_record(write_csv, delimiter, header):
    rows = [
        ["k1", "Lee, A.", "Cats", "2019", "10.1/a", "Cats purr at night. © 2019 Example Press."],
        ["k2", "Kim, B.", "Dogs", "2020", "10.1/b", "Dogs bark at <i>night</i>."],
        ["k3", "Roe, C.", "Owls", "2020", "10.1/c", "[No abstract available]"],
    ]
    corpus = read(write_csv([header, *rows], delimiter=delimiter), group_field="year")
    first = corpus.documents[0]
    assert (first.id, first.title, first.text) == ("k1", "Cats", "Cats purr at night.")
    assert [first.metadata[name] for name in ("authors", "year", "doi")] == ["Lee, A.", "2019", "10.1/a"]
    assert corpus.sentence_text(1) == "Dogs bark at night."
    assert [item.reason for item in corpus.skipped] == ["no abstract"]


def test_unquoted_tabs_may_open_a_cell_with_a_quotation_mark(tmp_path):
    (tmp_path / "a.txt").write_text('PT\tAU\tTI\tID\tAB\tUT\nJ\tLee\t"Cats\tPETS\t"Purring" is odd.\tW1\t\n')
    (document,) = stream_documents(tmp_path / "a.txt")
    assert (document.id, document.title, document.text) == ("W1", '"Cats', '"Purring" is odd.')


@pytest.mark.parametrize(
    ("name", "total", "usable"),
    [("zotero.csv", 10, 8), ("scopus.csv", 10, 10), ("ieee.csv", 10, 10), ("webofscience-tab.txt", 50, 49)],
)
def test_every_record_of_a_real_export_is_accounted_for(shared, name, total, usable):
    corpus = survey(shared / "exports" / name, keep_duplicates=name == "ieee.csv")  # it has a conference paper twice
    assert (len(corpus.documents), len(corpus.skipped)) == (usable, total - usable)
    assert all(document.title and document.metadata["year"] for document in corpus.documents)


cells = st.text('ab ,;|\t"\né', max_size=12).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_written_table_is_read_back(tmp_path_factory, rows, delimiter):
    # Such a cell also reads as two rows of an export that quotes nothing.
    assume(delimiter != "\t" or not any("\t" in cell and "\n" in cell for row in rows for cell in row))
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, lineterminator="\n").writerows([("group", "text"), *rows])
    (path := tmp_path_factory.getbasetemp() / "back.csv").write_text(written.getvalue(), encoding="utf-8")
    table = read_delimited(InputFile(path))
    assert [(record["group"], record["text"]) for _, record in table.records] == rows


unmangled = st.text(st.characters(codec="utf-8", exclude_characters="Ãâ"))


@given(st.lists(st.fixed_dictionaries({"text": unmangled, "group": unmangled}), min_size=1, max_size=4))
def test_any_json_lines_are_read_back(tmp_path_factory, records):
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    (path := tmp_path_factory.getbasetemp() / "back.jsonl").write_text(lines, encoding="utf-8")
    assert [record for _, record in read_json(InputFile(path)).records] == records


pieces = ["text", "group", '"text"', *',;\t"\n\r{}[]: a1\0', "null", "\ufeff"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(pieces), max_size=25), st.sampled_from(["a.csv", "a.json", "a.txt", "a.md"]))
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, parts, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("".join(parts), encoding="utf-8")
    try:
        assert len(survey(path).documents)
    except InputError as error:
        assert name in str(error)
