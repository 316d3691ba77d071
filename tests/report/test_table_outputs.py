"""The table of concepts in each format, and the matrix's files."""

import csv
import io
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from lxml import html

from differentia import report
from differentia.corpus.storage.outputs import output_kind
from differentia.results.comparison import Aspect, Cell, Word


def shown(comparison, format):
    if format == "notebook":
        return " ".join(html.fromstring(report.html_fragment(comparison)).xpath("string(./div)").split())
    return " ".join(report.render(comparison, format).split())


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "notebook"])
def test_cells_give_shares_marks_absences_and_tallies(make_table, format):
    text = shown(make_table(), format)
    for expected in ("nectar 7/10 ▲", "double-blind 0/10 ▼", "double-blind 5/12 ▲", "lower in 3", "median n = 620"):
        assert expected in text
    assert "migration route 0 4/10" in text and "4/10 ▲" not in text
    assert "no meta-analysis" in text


def test_csv_has_the_figures_behind_a_cell(make_table):
    rows = list(csv.DictReader(io.StringIO(report.render(make_table(), "csv"))))
    tumor = next(row for row in rows if row["text"] == "tumor center")
    columns = ("documents", "group_documents", "lower", "no_difference", "higher", "posterior_probability")
    assert [tumor[column] for column in columns] == ["6", "10", "3", "1", "", "0.97"]
    assert [row["median"] for row in rows if row["kind"] == "sample size"] == ["620", "620"]


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "latex", "page"])
def test_groups_that_were_found_show_no_test(make_table, format):
    table = make_table()
    table = replace(table, separation=replace(table.separation, tested=False))
    if format == "page":
        text = html.fromstring(report.html_page(table)).xpath("string(//header)") + shown(table, "notebook")
    else:
        text = shown(table, format)
    assert "not tested" in text
    assert not [sign for sign in ("▲", "▼", "arrow", "p = ", "q = ", "q < ", "0.001", "interval") if sign in text]


def test_words_without_support_are_called_a_description(make_comparison):
    comparison = make_comparison()
    assert "description" not in report.render(comparison)
    comparison.groups[0].words[:] = [replace(word, q_value=0.5) for word in comparison.groups[0].words]
    assert "bees  (10 documents; the words are a description" in report.render(comparison)


def test_a_group_of_one_paper_shows_what_only_it_uses(make_comparison):
    comparison = make_comparison()
    words = [Word(name, 1.0, -1.0, 3.0, 1.0, 1, other_documents=others) for name, others in [("F1", 4), ("Moss-2", 0)]]
    row = Aspect("data", [], [Cell("bees", 0.5, 1, words, []), Cell("whales", 0.0, 0, [], [])], True)
    draft = replace(
        comparison, groups=[replace(comparison.groups[0], documents=1), comparison.groups[1]], aspects=[row]
    )
    assert "| **data** | F1<br>Moss-2: only here | *none found* |" in report.render(draft, "markdown")


def test_latex_cites_keys_and_runs_none(make_table):
    table = make_table()
    table.matrix.papers[1].metadata["key"] = r"x}\input{secret"
    latex = report.render(table, "latex")
    assert r"nectar~7/10~{\textuparrow} e.g.~\cite{lee0}" in latex
    assert r"migration route 1~3/12~\cite{lee10,lee11,lee12}" in latex
    assert r"to the hive.{}''~\cite{lee0}" in latex
    assert "secret" not in latex
    table.matrix.papers[2].metadata["key"] = "lee0"
    assert "lee0" not in report.render(table, "latex")


@pytest.fixture
def frames():
    papers = pd.DataFrame(
        {"document": ["007", "b"], "group": "bees", "title": ["=1+1", "#N/A"], "data": ["-x\x1b", ""]}
    )
    entry = {"document": "007", "group": "bees", "aspect": "data", "term": "-x", "direction": None}
    return papers, pd.DataFrame([entry | {"probability": 0.91234, "sentence": "Naïve,\n“a”.", "page": 3}])


def test_the_matrix_as_csv_keeps_every_paper_and_runs_no_formula(make_table, frames, tmp_path):
    (path := tmp_path / "m.csv").write_bytes(report.matrix_file(make_table(), *frames, ".csv"))
    assert list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))[1:] == [
        ["007", "bees", "'=1+1", "data", "'-x", "", "0.912", "Naïve, “a”.", "3"],
        ["b", "bees", "#N/A", "", "", "", "", "", ""],
    ]
    assert output_kind(path) == "matrix"


def test_the_workbook_keeps_text_as_text_and_is_the_users_once_edited(make_table, frames, tmp_path):
    (path := tmp_path / "m.xlsx").write_bytes(report.matrix_file(make_table(extra="=2+2"), *frames, ".xlsx"))
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Table", "Papers", "Entries"]
    assert book["Table"]["C4"].value == "double-blind 5/12 ▲\nmedian n = 620, stated in 3/12"
    assert [cell.value for cell in book["Papers"][2]] == ["007", "bees", "=1+1", r"-x\x1b"]
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value} == {"s", "n"}
    assert output_kind(path) == "matrix"
    book.save(path)
    assert output_kind(path) is None
