"""Text, JSON, Markdown and CSV, each read back by an independent parser."""

import csv
import io
import json
import re
import sys
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from differentia import report
from differentia.report import escaping, wording
from differentia.report.wording import citation
from differentia.results.comparison import Sentence

ESCAPE_CODES = "\x1b[2J\x9b31m\u202e"


def parse_markdown(text):
    return html.fromstring("<div>" + MarkdownIt().enable(["table", "strikethrough"]).render(text) + "</div>")


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


class Terminal(io.StringIO):
    def isatty(self):
        return True


def print_to_terminal(result, monkeypatch, columns):
    monkeypatch.setattr(sys, "stdout", Terminal())
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in {"COLUMNS": str(columns), "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    report.print_result(result)
    return sys.stdout.getvalue()


@pytest.mark.parametrize("format", report.FORMATS)
def test_every_format_says_when_groups_are_not_shown_to_differ(make_comparison, format):
    assert "not shown to differ" in report.render(make_comparison(p_value=0.4), format)
    assert "not shown to differ" not in report.render(make_comparison(), format)


@pytest.mark.parametrize("format", report.FORMATS)
def test_every_format_cites_sources_and_lists_skipped_files(make_comparison, format):
    text = report.render(make_comparison(), format)
    for expected in ("hive.pdf", "sea.pdf", "log.pdf", "Field notes", "scan.pdf", "no text layer"):
        assert expected in text


@pytest.mark.parametrize("format", report.FORMATS)
def test_escape_codes_never_reach_the_output(make_table, make_units, make_explanation, format):
    for make in (lambda extra: make_table(2, extra), lambda extra: make_table(6, extra), make_units, make_explanation):
        text = report.render(make(ESCAPE_CODES), format)
        assert not set(text) & set("\x1b\x9b\u202e")
        assert format == "csv" or "2J" in text


def test_json_is_exactly_to_dict(make_comparison, make_units, make_explanation):
    for make in (make_comparison, make_units, make_explanation):
        result = make("naïve " + ESCAPE_CODES)
        assert json.loads(report.render(result, "json")) == result.to_dict()


def test_text_shows_ratios_intervals_and_citations(make_comparison):
    text = report.render(make_comparison())
    assert re.search(r"pollen +8\.0 +4\.0 to 16 +9 of 10\n +wax ", text)
    assert "1. Workers carry pollen to the hive.\n     [Lee and Cho (2019) · Field notes · hive.pdf, p. 3]" in text


def test_an_upper_bound_that_says_nothing_is_left_open(make_comparison):
    group = make_comparison().groups[0]
    assert wording.interval(replace(group.words[0], high=9.0)) == "4.0 or more"


def test_text_of_units_gives_shared_facts_then_the_rest(make_units):
    shared, rest = report.render(make_units()).split("Only in early.txt")
    assert "The figures differ: 12 against 15." in shared
    assert "A fire has closed 15 roads.\n    [late.txt, sentence 2]" in shared
    assert "Rain is due.\n    [sentence 2]" in rest
    assert re.search(r"brief.txt +1 +2 +40% +0.50", rest)


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_documents_with_nothing_in_common_are_said_to_be_so(make_units, format):
    units = make_units()
    assert "No fact was found in more than one document." in report.render(
        replace(units, units=units.units[2:]), format
    )


def test_terminal_shows_markup_as_text(make_comparison, awkward, monkeypatch):
    shown = print_to_terminal(make_comparison(awkward), monkeypatch, 100)
    assert "\x1b[1mpollen" in shown
    assert f"{awkward} Workers carry pollen" in re.sub(r"\x1b\[[\d;]*m", "", shown)


def test_narrow_terminal_wraps_without_losing_words(make_comparison, monkeypatch):
    comparison = make_comparison("long words " * 12)
    shown = re.sub(r"\x1b\[[\d;]*m", "", print_to_terminal(comparison, monkeypatch, 50))
    assert max(map(len, shown.splitlines())) <= 50
    assert shown.split() == report.render(comparison).split()


def test_output_that_cannot_take_unicode_still_gets_valid_json(make_comparison, monkeypatch):
    comparison = make_comparison("naïve 蜂")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True))
    report.print_result(comparison, "json")
    assert json.loads(sys.stdout.buffer.getvalue()) == comparison.to_dict()
    report.print_result(comparison)
    assert rb"na\xefve \u8702" in sys.stdout.buffer.getvalue()


def test_markdown_shows_markup_as_text(make_comparison, make_units, awkward):
    page = parse_markdown(report.render(make_comparison(awkward), "markdown"))
    assert page.findtext("h2") == f"{awkward} (10 documents)"
    assert page.find("ol/li").text_content().startswith(f"{awkward} Workers carry pollen to the hive. (Lee")
    assert "| pollen | 8.0 | 4.0 to 16 | 9 of 10 |" in report.render(make_comparison(), "markdown")
    assert page.findtext("ol/li/strong") == "pollen"
    assert page.findall("table/tbody/tr")[1].findtext("td") == awkward
    assert not page.xpath("//script | //img | //a | //code")
    assert f"{awkward} Rain is due." in parse_markdown(report.render(make_units(awkward), "markdown")).text_content()


@given(st.text(st.sampled_from("ab1 \n\\`*_{}[]<>&|~$#!()+-=.:;/"), min_size=1))
@example(" - a")
@example("\n1) a")
@example("---")
def test_any_text_survives_markdown(text):
    parsed = parse_markdown(escaping.markdown(text))
    assert parsed.text_content().split() == text.split()
    assert {node.tag for node in parsed.iterdescendants()} <= {"p"}


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1"])
def test_csv_defuses_formulas_and_keeps_negative_numbers(make_comparison, make_units, formula):
    rows = parse_csv(report.render(make_comparison(formula), "csv"))
    word = [row for row in rows if row["kind"] == "word"][1]
    assert (word["group"][0], word["text"][0], word["low"]) == ("'", "'", "-0.223144")
    rows += parse_csv(report.render(make_units(formula), "csv"))
    assert not [cell for row in rows for cell in row.values() if cell.strip().startswith(formula.strip())]


def test_csv_has_a_row_for_each_sentence_with_its_source(make_comparison, make_units):
    rows = parse_csv(report.render(make_comparison('a "b", c'), "csv"))
    row = next(row for row in rows if row["kind"] == "sentence")
    assert (row["text"], row["page"], row["start"]) == ('a "b", c Workers carry pollen to the hive.', "3", "10")
    rows = parse_csv(report.render(make_units(), "csv"))
    assert [(row["unit"], row["document"], row["sentence"], row["figures"]) for row in rows[:2]] == [
        ("1", "early.txt", "1", "12"),
        ("1", "late.txt", "2", "15"),
    ]


def test_unknown_format_names_the_choices(make_comparison):
    with pytest.raises(ValueError, match="'xml': choose from text, json"):
        report.render(make_comparison(), "xml")


@pytest.mark.parametrize(
    ("document", "metadata", "cited"),
    [
        (
            "record 194",
            {"authors": "Fern, U.; Birch, I.", "doi": "10.5555/m.1"},
            "Fern and Birch · 10.5555/m.1, p. 412",
        ),
        ("a.ris#2", {"authors": "Fern, U.; Birch, I.; Oak, A.", "pmid": "7"}, "Fern et al. · PMID 7, p. 412"),
        ("moss.pdf", {"doi": "10.5555/m.1"}, "moss.pdf, p. 412"),
    ],
)
def test_citations(document, metadata, cited):
    assert citation(Sentence("Moss.", document, None, 2, 0, 5, 0.0, metadata=metadata, printed_page="412")) == cited
