"""The HTML of pages and notebook cells, as a reader without JavaScript gets it."""

import base64
import gzip
import json
from collections import defaultdict
from dataclasses import replace

import numpy as np
from lxml import html

from differentia import report
from differentia.report import pages
from differentia.results.evidence import Paper

FIT = {"groups": ["bees", "whales"], "vocabulary": ["pollen", "season", "krill", "day"], "group_sizes": [3, 3]}


def test_page_has_marked_cited_sentences_without_its_script(make_comparison):
    bees = html.fromstring(report.html_page(make_comparison())).get_element_by_id("group-1")
    assert bees.findtext(".//mark") == "pollen"
    assert bees.findtext(".//cite/a") == "Lee and Cho (2019) · Field notes · hive.pdf, p. 3"


def test_page_gives_diagnostics_skipped_files_and_settings(make_comparison, posterior):
    page = report.html_page(make_comparison(), replace(posterior, converged=False), "differentia compare 'a b'")
    details = html.fromstring(page).get_element_by_id("details").text_content()
    for expected in ("compare 'a b'", "seed7", "2 in use, 1 dead", "before it converged", "scan.pdf: no text layer"):
        assert expected in details


def test_page_and_cell_say_when_groups_are_not_shown_to_differ(make_comparison):
    for render in (report.html_page, report.html_fragment):
        assert "not shown to differ" in render(make_comparison(p_value=0.4))
        assert "not shown to differ" not in render(make_comparison())


def test_cells_show_markup_as_text(make_table, make_units, make_explanation, posterior, awkward):
    cells = [report.html_fragment(make(extra=awkward)) for make in (make_table, make_units, make_explanation)]
    cells.append(report.fit_fragment(posterior, **FIT | {"groups": [awkward, "whales"]}, model="contrast"))
    for cell in map(html.fromstring, cells):
        assert awkward in cell.text_content()
        assert not cell.xpath("//script | //img | //button | //*[@id]")


def test_explanation_shades_words_by_weight_and_splits_them_by_origin(make_explanation):
    cell = html.fromstring(report.html_fragment(make_explanation()))
    assert [(mark.text, mark.get("style")) for mark in cell.iter("mark")] == [
        ("Bees", "--share:0.2"),
        ("pollen", "--share:1.0"),
    ]
    assert cell.xpath("//tbody/tr[2]//i/@style") == ["width:5.0%", "width:15.0%", "width:80.0%"]


def test_fit_names_the_words_above_the_background(posterior):
    text = report.fit_text(posterior, **FIT, model="contrast")
    assert "bees 3 pollen whales 3 krill" in " ".join(text.split())
    assert "converged after 4 steps" in text
    assert "variances Gamma gradient" in " ".join(text.split())


def unpacked(page):
    """The page's records, by kind."""
    records = defaultdict(list)
    for line in gzip.decompress(base64.b64decode(page.get_element_by_id("data").text)).splitlines():
        kind, *values = json.loads(line)
        records[kind].append(values)
    return records


def test_a_page_keeps_to_its_size_and_says_what_it_leaves_out(make_table, monkeypatch):
    table, random = make_table(3), np.random.default_rng(0)
    more = [Paper(random.bytes(90).hex(), table.groups[at % 3].name, None, {}) for at in range(9000)]
    table = replace(table, matrix=replace(table.matrix, papers=table.matrix.papers + more))
    monkeypatch.setattr(pages, "PAGE_BYTES", 800_000)
    text = report.html_page(table)
    assert 700_000 < len(text.encode()) < 800_000 + (5_000_000 - 4_800_000)
    page = html.fromstring(text)
    records = unpacked(page)
    note = page.get_element_by_id("left-out").text
    assert f"leaves out {9034 - len(records['paper']):,} of the 9,034 documents" in note
    assert "--matrix" in note
    assert np.ptp(np.bincount([paper[1] for paper in records["paper"]])) <= 1
    assert len(records["word"]) == 4
    assert {entry.sentence for entry in table.matrix.entries if entry.term} <= {each[0] for each in records["sentence"]}


def test_a_small_page_leaves_nothing_out(make_table):
    page = html.fromstring(report.html_page(make_table()))
    assert not page.get_element_by_id("left-out").text
    assert len(unpacked(page)["paper"]) == 22
