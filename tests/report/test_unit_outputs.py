import csv
import io

import pytest
from lxml import html

from differentia import report


@pytest.mark.parametrize("format", ["text", "markdown", "csv"])
def test_a_disagreement_comes_before_heavier_and_earlier_facts(make_versions, format):
    text = report.render(make_versions(redline=False), format)
    assert text.index("Rent is") < text.index("Keys cost extra")


def test_text_and_markdown_show_a_redline(make_versions):
    text = report.render(make_versions())
    assert "~ Rent is [-$900-]{+$950+} a month." in text and "The figures differ: $900 → $950." in text
    assert "+ {+Bicycles go in the shed.+}" in text and "- [-Smoking is banned.-]" in text
    assert "= 1 sentence unchanged" in text and "1 altered, 1 added, 1 dropped, 1 unchanged" in text
    assert r"<del>\$900</del><ins>\$950</ins>" in report.render(make_versions(), "markdown")


def test_csv_has_the_changes_and_the_edits(make_versions):
    rows = list(csv.DictReader(io.StringIO(report.render(make_versions(), "csv"))))
    assert [(row["differs"], row["changes"]) for row in rows[:2]] == [("True", "$900"), ("True", "$950")]
    assert [row["type"] for row in rows if row["kind"] == "edit"] == ["same", "altered", "dropped", "added"]


def test_markup_stays_text_in_a_redline(make_versions, awkward):
    for page in report.html_page(make_versions(awkward)), report.html_fragment(make_versions(awkward)):
        parsed = html.fromstring(page)
        assert any(awkward in node.text_content() for node in parsed.iter("ins")) and not parsed.xpath("//img")
