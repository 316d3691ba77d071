"""Content units as text, CSV and a page in headless Chromium."""

import csv
import io

import pytest
from lxml import html
from scipy import sparse

from differentia import report
from differentia.corpus.text import Analyzer
from differentia.report import unit_page
from differentia.results.units import Units
from differentia.summarize.units.assemble import read_links
from differentia.summarize.units.collection import Collection

RENT = "Rent is $900 a month.", "Rent is $950 a month."


@pytest.fixture
def expect():
    return pytest.importorskip("playwright.sync_api").expect


def units_of(old, new, links=(), as_versions=True):
    """`links` has two sentences, numbered through both documents, and their probability."""
    collection = Collection([old, new], Analyzer())
    table = sparse.lil_array((len(old) + len(new),) * 2)
    for first, second, probability in links:
        table[first, second] = table[second, first] = probability
    found = read_links(collection, table.tocsr(), 0 * table.tocsr(), as_versions)
    return Units(found.units, [old, new], ["old.txt", "new.txt"], own_clauses=found.own_clauses, redline=found.redline)


def lease(extra="", as_versions=True):
    old = ["Keys cost extra.", RENT[0], "Smoking in the yard shed is banned."]
    new = ["Keys cost extra.", RENT[1], f"Bicycles and prams must go under cover. {extra}".strip()]
    return units_of(old, new, [(1, 4, 0.9)], as_versions)


@pytest.mark.parametrize("format", ["text", "markdown", "csv"])
def test_a_disagreement_comes_before_heavier_and_earlier_facts(format):
    text = report.render(lease(as_versions=False), format)
    assert text.index("Rent is") < text.index("Keys cost extra")


def test_text_gives_every_change_and_then_the_redline():
    changes, redline = report.render(lease()).split("old.txt → new.txt")
    assert changes.startswith("2 versions: 3 changes\nSentences: 1 altered, 1 added, 1 dropped, 1 unchanged.")
    assert f"  - {RENT[0]}\n    [old.txt, sentence 2]\n  + {RENT[1]}\n    [new.txt, sentence 2]" in changes
    assert "The figures differ: $900 → $950." in changes
    assert "2. Dropped in new.txt\n  - Smoking" in changes and "3. Added in new.txt\n  + Bicycles" in changes
    assert "~ Rent is [-$900-]{+$950+} a month." in redline and "= 1 sentence unchanged" in redline
    assert r"<del>\$900</del><ins>\$950</ins>" in report.render(lease(), "markdown")


def test_csv_has_the_changes_and_the_edits():
    rows = list(csv.DictReader(io.StringIO(report.render(lease(), "csv"))))
    assert [(row["differs"], row["changes"]) for row in rows[:2]] == [("True", "$900"), ("True", "$950")]
    assert [row["differences"] for row in rows[2:4]] == ["dropped", "added"]
    assert [row["type"] for row in rows if row["kind"] == "edit"] == ["same", "altered", "dropped", "added"]


def test_markup_stays_text_in_a_redline(awkward):
    for page in report.html_page(lease(awkward)), report.html_fragment(lease(awkward)):
        parsed = html.fromstring(page)
        assert any(awkward in node.text_content() for node in parsed.iter("ins")) and not parsed.xpath("//img")


@pytest.mark.parametrize("as_versions", [True, False])
def test_long_documents_list_only_the_first_entries_and_say_so(monkeypatch, as_versions):
    monkeypatch.setattr(unit_page, "MOST_LISTED", 2)
    monkeypatch.setattr(unit_page, "MOST_SENTENCES", 10)
    old, new = ([f"Room {name} costs ${rent + n}." for n, name in enumerate("BCDEFGH")] for rent in (10, 30))
    units = units_of(old, new, [(n, n + 7, 0.9) for n in range(7)], as_versions)
    page = html.fromstring(report.html_page(units))
    assert len(page.find_class("fact")) == 2 and "5 more are left out" in page.text_content()
    assert page.text_content().count("5 sentences not shown") == 2
    assert {link[1:] for link in page.xpath("//a/@href")} <= set(page.xpath("//@id"))
    assert "7. " in report.render(units)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_top_box_has_each_change_as_two_whole_statements(open_page, expect, width):
    page = open_page(lease("unbroken" * 15), width=width)
    expect(page.locator(".contrasts #fact-1 .quote")).to_have_text(list(RENT))
    expect(page.locator("#fact-1 cite a")).to_have_text(["old.txt, sentence 2", "new.txt, sentence 2"])
    expect(page.locator("#fact-1")).to_be_in_viewport(ratio=1)
    expect(page.locator(".contrasts h3")).to_have_text(["1. Changed", "2. Dropped in new.txt", "3. Added in new.txt"])
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_changed_sentence_is_copied_in_either_version(open_page, expect):
    page = open_page(lease())
    for version, name, text in zip(("old", "new"), ("old.txt", "new.txt"), RENT, strict=True):
        button = page.locator("#redline").get_by_role("button", name=f"Copy {version}")
        button.click()
        expect(button).to_have_count(0)  # its label has changed
        assert page.evaluate("navigator.clipboard.readText()") == f"“{text}” — {name}, sentence 2"
    page.locator("#redline [data-old-cite] .quote").click(click_count=3)
    page.keyboard.press("Control+C")
    assert page.evaluate("navigator.clipboard.readText()").strip() == RENT[1]


def test_shared_facts_are_linked_and_own_sentences_are_copied_with_their_source(open_page, expect):
    page = open_page(lease(as_versions=False))
    expect(page.locator("#links path")).to_have_count(2)
    expect(page.locator("#sentence-0-1 mark.disputed")).to_have_text("$900")
    expect(page.locator("#own h3")).to_have_text(["Only in old.txt", "Only in new.txt"])
    copy = page.locator("#own .copy").first
    copy.click()
    expect(copy).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "“Smoking in the yard shed is banned.” — old.txt, sentence 3"


@pytest.mark.parametrize("width", [390, 1280])
def test_escape_from_a_facts_panel_keeps_the_readers_place(open_page, expect, width):
    old, new = ([f"Room {n} has {beds} beds." for n in range(40)] for beds in ("two", "three"))
    page = open_page(units_of(old, new), width=width)
    badge = page.locator("#sentence-0-20 .badge")
    badge.evaluate("node => scrollBy(0, node.getBoundingClientRect().bottom - innerHeight + 30)")
    place = page.evaluate("scrollY")
    badge.click()
    expect(page.locator("#chosen")).to_contain_text("The figures differ: two → three.")
    expect(page.locator("li.chosen")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.locator("#chosen")).to_be_hidden()
    expect(badge).to_be_focused()
    assert page.evaluate("scrollY") == place
