"""Tables, workbooks and exports as surveys, registries and programs write them."""

import json
import zipfile

import pandas as pd
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from differentia.corpus import InputError, read, stream_documents
from differentia.corpus._read import survey
from differentia.corpus.storage.outputs import write_text

TIDE, CRABS = "The tide fills the rock pools twice a day.", "Crabs hide under the weed until it returns."
GULLS, NETS = "Gulls wait on the wall above them.", "Children bring their nets at low water."
ROWS = [["East", TIDE], ["East", CRABS], ["West", GULLS], ["West", NETS]]


def rows_of(corpus):
    return [[document.group, document.text] for document in corpus.documents]


@pytest.mark.parametrize(
    "extra",
    [
        [["Your shore", "Your remarks"], ['{"ImportId":"QID4"}', '{"ImportId":"QID5_TEXT"}']],
        [["Which shore is yours?", "What did you see?"]],
        [["Response", "Open-Ended Response"]],
    ],
)
def test_further_header_rows_of_a_survey(write_csv, workbook, extra):
    rows = [["Q4", "Q5"], *extra, *ROWS]
    for source in (write_csv(rows), workbook(answers=rows), pd.DataFrame(rows[1:], columns=rows[0])):
        corpus = read(source, group_field="Q4", text_field="Q5")
        assert rows_of(corpus) == ROWS
        assert "part of the header" in corpus.notices[0]


def test_placeholders_are_no_documents(write_csv):
    missing = ["[deleted]", "[removed]", "nan", "#NAME?", "#N/A", "NULL"]
    corpus = read(write_csv([["group", "text"], *ROWS, *(["West", text] for text in missing), ["West", "Removed."]]))
    assert rows_of(corpus) == [*ROWS, ["West", "Removed."]]
    assert [item.reason for item in corpus.skipped] == [f"no text, only {text!r}" for text in missing]


def test_a_merged_cell_holds_for_all_its_rows(workbook):
    rows = [["Shore notes"], ["group", "text"], *ROWS]
    assert rows_of(read(workbook(["A1:B1", "A3:A4", "A5:A6"], notes=rows))) == ROWS


def test_a_sheet_for_each_group(workbook):
    path = workbook(About=[["Made in May"]], East=[["Text"], [TIDE], [CRABS]], West=[["text"], [GULLS], [NETS]])
    for options in ({}, {"group_field": "sheet"}, {"sheet": "east, west"}):
        assert rows_of(read(path, **options)) == ROWS


def test_the_columns_that_an_error_lists_are_not_those_of_a_cover_sheet(workbook):
    with pytest.raises(InputError, match="sheet 'Notes': no text .* 'Shore', 'Remark'"):
        read(workbook(About=[["Made in May"]], Notes=[["Shore", "Remark"], *ROWS]))


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.txt", " "), ("a.csv", ",")])
def test_row_names_and_escapes_of_r(tmp_path, name, separator):
    rows = [*ROWS, ["West", 'We call them "pots" here.']]
    lines = [["group", "text"], *([str(number), *row] for number, row in enumerate(rows, 1))]
    (tmp_path / name).write_text("".join(separator.join(map(json.dumps, line)) + "\n" for line in lines))
    assert rows_of(read(tmp_path / name)) == rows


@pytest.mark.parametrize("orient", ["split", "table", "index", "columns", "records"])
def test_json_of_pandas(tmp_path, orient):
    pd.DataFrame(ROWS, columns=["group", "text"]).to_json(tmp_path / "a.json", orient=orient)
    assert rows_of(read(tmp_path / "a.json")) == ROWS


def test_frames_with_numbered_columns_a_repeated_index_or_lists():
    frame = pd.DataFrame(ROWS, columns=["group", "text"], index=[7, 8, 7, 8])
    assert rows_of(read(pd.DataFrame(ROWS), group_field=0, text_field=1)) == ROWS
    assert read(frame).metadata_column("id") == ["0", "1", "2", "3"]
    assert rows_of(read(frame.groupby("group")["text"].apply(list))) == ROWS


def test_the_whole_text_of_a_truncated_post(write_jsonl):
    posts = [{"group": group, "text": text, "truncated": False} for group, text in ROWS]
    posts[1] |= {"text": "Crabs hide un…", "truncated": True, "extended_tweet": {"full_text": CRABS}}
    assert rows_of(read(write_jsonl(posts))) == ROWS


def test_a_stray_byte_spoils_no_other_line(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes("group,text\nØst,The café’s door is blue.\n".encode() + b"West,The h\xf4tel is shut.\n")
    corpus = read(path)
    assert rows_of(corpus) == [["Øst", "The café’s door is blue."], ["West", "The hôtel is shut."]]
    assert "line 3 is not valid UTF-8" in corpus.notices[0]
    path.write_bytes(path.read_bytes().replace(b"blue", "“blue”".encode()))  # no byte of cp1252 is 0x9d
    with pytest.raises(InputError, match="line 3 has the byte 0xf4.*--encoding"):
        read(path)


@pytest.mark.parametrize("shift", range(3))
def test_a_long_line_of_utf8_is_utf8(tmp_path, shift):
    text = "x" * shift + "é€ " * 50_000
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    corpus = survey({"a": tmp_path / "a.txt", "b": [TIDE]}, min_count=1)
    assert not any("cp1252" in notice for notice in corpus.notices)


def test_a_late_first_accent_decides_the_encoding(write_csv):
    rows = [["text"], *[[TIDE]] * 2000, ["The hôtel is shut."]]
    assert list(stream_documents(write_csv(rows, encoding="cp1252")))[-1].text == "The hôtel is shut."


@pytest.mark.parametrize(
    ("field", "early", "late"),
    [
        ("created_utc", 1420070400, 1700000000),
        ("date", 1420070400000, 1700000000000),
        ("date", "20150101", "20231114"),
        ("Publication Date", "42005", "2023-11-14"),
        ("date", "01.2015", "11.2023"),
        ("FY", 2015, 2023),
    ],
)
def test_the_year_comes_from_any_date(field, early, late):
    records = [{field: early, "text": TIDE}, {field: late, "text": CRABS}, {field: 9999, "text": GULLS}]
    corpus = read(records, ranges="..2020,2021-")
    assert [document.metadata["year"] for document in corpus.documents] == ["2015", "2023"]
    assert [item.reason for item in corpus.skipped] == ["no value in 'year'"]


EXPORTS = {
    "a.nbib": (f"PMID- 9\nDP  - 2017 Mar 5\nAB  - {TIDE}\nFAU - Lund, Pia\nCN  - Shore Group\n",
               {"date": "2017-03-05", "authors": "Lund, Pia; Shore Group"}),
    "a.ris": (f"TY  - BOOK\nID  - lund17\nBT  - Tides\nPY  - 2017\nDA  - 2017/03/05/\nAB  - {TIDE}\nER  -\n",
              {"date": "2017-03-05", "title": "Tides", "key": "lund17"}),
    "b.ris": (f"TY  - JOUR\nY1  - 2017/03//\nAB  - {TIDE}\nER  -\n", {"date": "2017-03"}),
    "a.ciw": (f"FN Web\nVR 1.0\nPT J\nAB {TIDE}\nEA MAR 2017\nER\n", {"date": "2017-03"}),
    "b.ciw": (f"FN Web\nVR 1.0\nPT J\nAB {TIDE}\nPD MAR 5\nPY 2017\nEA DEC 2016\nER\n", {"date": "2017-03-05"}),
    "a.json": (json.dumps([{"id": "lund17", "type": "book", "abstract": TIDE, "issued": {"date-parts": [[2017, 3]]}}]),
               {"date": "2017-03", "key": "lund17"}),
    "a.bib": (f"@inbook{{lund17, crossref={{b}}, date={{2017}}, author={{Pia Lund and others}}, abstract={{{TIDE}}}}}\n"
              "@book{b, title={Tides}, year=1999, month=may}",
              {"date": "2017", "authors": "Pia Lund", "journal": "Tides", "key": "lund17"}),
    "b.bib": (f"@article{{a, xdata={{b}}, abstract={{{TIDE}}}}}\n"
              f"@xdata{{b, xdata={{c}}}}\n@xdata{{c, year=2017, month=mar}}",
              {"date": "2017-03"}),
    "zotero.csv": (f"Key,Publication Year,Abstract Note,Extra\nAB12CD34,2017,{TIDE},Citation Key: lund17\n",
                   {"id": "AB12CD34", "key": "lund17"}),
    "cnki.txt": (f"Title-题名: 潮汐\nSummary-摘要: {TIDE}\nYear-年: 2017\n\nTitle-题名: 蟹\nSummary-摘要: {CRABS}\n",
                 {"title": "潮汐"}),
    "grants.csv": (f"APPLICATION_ID,PROJECT_TITLE,FY,ABSTRACT_TEXT\n"
                   f"55,Tides,2017,DESCRIPTION (provided by applicant): {TIDE}\n",
                   {"id": "55", "title": "Tides"}),
    "trials.csv": (f"NCT Number,Study Title,Brief Summary,Start Date\nNCT01234567,Tides,{TIDE},2017-03\n",
                   {"id": "NCT01234567", "title": "Tides"}),
}  # fmt: skip


def test_exports_keep_their_dates_keys_and_names(write_tree):
    folder = write_tree({name: content for name, (content, _) in EXPORTS.items()})
    found = {document.source.split(",")[0]: document for document in reversed(list(stream_documents(folder)))}
    for name, (_, expected) in EXPORTS.items():
        document = found[str(folder / name)]
        fields = document.metadata | {"id": document.id, "title": document.title}
        assert (document.text, fields["year"]) == (TIDE, "2017"), name
        assert {field: fields.get(field) for field in expected} == expected, name


def test_an_earlier_output_is_no_document(write_tree, write_csv):
    folder = write_tree({"notes.csv": write_csv([["group", "text"], *ROWS]).read_text()})
    write_text(folder / "matrix.csv", "document,group,aspect,term,direction,probability,sentence,page\n", "matrix")
    corpus = read(folder)
    assert (rows_of(corpus), corpus.documents[0].id) == (ROWS, "record 1")
    assert [item.reason for item in corpus.skipped] == ["a matrix that differentia wrote"]


def test_ids_and_groups_hold_no_more_of_a_path_than_tells_them_apart(write_tree):
    folder = write_tree({"x/east/notes.txt": TIDE, "x/west/notes.txt": CRABS, "y/west/notes.txt": GULLS})
    corpus = read(sorted(folder.glob("*/*/*.txt")))
    assert corpus.groups == corpus.metadata_column("id") == ["east/notes.txt", "x/west/notes.txt", "y/west/notes.txt"]


def test_a_language_without_a_stemmer():
    source = {"a": ["Приплив наповнює калюжі, але він не може тривати весь день, тому що вода йде до моря. " * 3]}
    assert "--language uk" in " ".join(survey(source).notices)
    assert "але" not in survey(source, language="uk").vocabulary
    with pytest.raises(InputError, match="--stemmer none --stop-words FILE"):
        survey(source, language="cy")


@pytest.mark.parametrize(
    ("names", "first", "is_header"),
    [
        (["id", "age"], ["Respondent", ""], False),
        (["id", "note"], ["Respondent number", "Note"], True),
        (["Start", "age"], ["Startdatum", "Alter"], True),
        (["Start", "note"], ["", "Response"], True),
        (["year", "note"], ["in press", "new"], False),
        (["year", "age"], ["unknown", "none"], False),
    ],
)
def test_a_row_of_labels_has_words_where_the_others_have_numbers(write_csv, names, first, is_header):
    answers = [[2020 + number, "old" if "note" in names else 30, *row] for number, row in enumerate(ROWS)]
    corpus = read(write_csv([[*names, "group", "text"], [*first, "Shore", "Remarks"], *answers]))
    assert rows_of(corpus) == [["Shore", "Remarks"]] * (not is_header) + ROWS


@pytest.mark.parametrize("header", [[["group", "Answers"], [None, "text"]], [["group", "text"], [None, None, "x"]]])
def test_a_header_that_is_merged_over_two_rows(workbook, header):
    corpus = read(workbook(["A1:A2"], answers=[*header, *ROWS]))
    assert (rows_of(corpus), corpus.skipped) == (ROWS, [])


def test_raised_and_struck_out_text_in_a_cell(workbook, tmp_path):
    """Excel keeps such a cell among the shared strings, which openpyxl does not write."""
    runs = [("", "Nets held 10"), ('<vertAlign val="superscript"/>', "5"), ("<strike/>", " no"), ("", " crabs.")]
    cell = "".join(f'<r><rPr>{font}</rPr><t xml:space="preserve">{text}</t></r>' for font, text in runs)
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    with zipfile.ZipFile(workbook(a=[["text"], [0]])) as source, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as target:
        for name in set(source.namelist()) - {"xl/sharedStrings.xml"}:
            target.writestr(name, source.read(name).decode().replace('t="n"', 't="s"').replace("</Types>", listed))
        target.writestr("xl/sharedStrings.xml", f'<sst xmlns="{SHEET_MAIN_NS}"><si>{cell}</si></sst>')
    assert [document.text for document in stream_documents(tmp_path / "a.xlsx")] == ["Nets held 10⁵ crabs."]


@pytest.mark.parametrize("text", ["#WERT!", "#¡VALOR!", "#NV", "NaT", "(blank)", "<Media omitted>", "[no answer]"])
def test_other_programs_placeholders(write_csv, text):
    corpus = read(write_csv([["group", "text"], *ROWS, ["East", text], ["West", "#crabs!"]]))
    assert rows_of(corpus) == [*ROWS, ["West", "#crabs!"]]


@pytest.mark.parametrize(
    "label", ["PROJECT SUMMARY (See instructions):", "7. Project Summary", "SUMMARY", "DESCRIPTION: (Our Abstract)"]
)
def test_other_labels_of_a_grants_form(write_csv, label):
    rows = [["abstract"], [f"{label} {TIDE}"], ["Abstracts are not yet available for this award."], ["Summary tables."]]
    assert [document.text for document in stream_documents(write_csv(rows))] == [TIDE, "Summary tables."]


def test_a_post_that_stays_cut_is_not_quoted(write_jsonl):
    retweet = {"text": "RT @pia: The tide…", "retweeted_status": {"text": TIDE}}
    corpus = survey(write_jsonl([retweet, {"text": "Crabs hide in the…", "truncated": True}]))
    assert (corpus.sentence_text(0), corpus.sentences.is_prose.tolist()) == (TIDE, [True, False])


def test_early_access_in_ris_and_bibtex(write_tree):
    files = {
        "a.ris": f"TY  - JOUR\nC6  - JAN 2022\nAB  - {TIDE}\nER  - \n",
        "a.bib": f"@article{{a, EarlyAccessDate = {{JAN 2022}}, abstract = {{{TIDE}}}}}",
    }
    assert [document.metadata["date"] for document in stream_documents(write_tree(files))] == ["2022-01"] * 2
