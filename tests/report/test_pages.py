"""The HTML of pages and notebook cells, as a reader without JavaScript gets it."""

import json
from dataclasses import replace

import numpy as np
from lxml import html

from differentia import report
from differentia.results.comparison import Group, Sentence, Word, WordRates

FIT = {"groups": ["bees", "whales"], "vocabulary": ["pollen", "season", "krill", "day"], "group_sizes": [3, 3]}


def test_page_has_marked_cited_sentences_without_its_script(make_comparison):
    bees = html.fromstring(report.html_page(make_comparison())).get_element_by_id("group-1")
    assert bees.findtext(".//mark") == "pollen"
    assert bees.findtext(".//cite") == "Lee and Cho (2019) · Field notes · hive.pdf, p. 3"


def test_page_gives_diagnostics_skipped_files_and_settings(make_comparison, posterior):
    page = report.html_page(make_comparison(), replace(posterior, converged=False), "differentia compare 'a b'")
    details = html.fromstring(page).get_element_by_id("details").text_content()
    for expected in ("compare 'a b'", "seed7", "2 in use, 1 dead", "before it converged", "scan.pdf: no text layer"):
        assert expected in details


def test_page_and_cell_say_when_groups_are_not_shown_to_differ(make_comparison):
    for render in (report.html_page, report.html_fragment):
        assert "not shown to differ" in render(make_comparison(p_value=0.4))
        assert "not shown to differ" not in render(make_comparison())


def test_cells_show_markup_as_text(make_comparison, make_units, make_explanation, posterior, awkward):
    cells = [report.html_fragment(make(awkward)) for make in (make_comparison, make_units, make_explanation)]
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
    assert "bees (3): pollen\n  whales (3): krill\n" in text
    assert "converged after 4 steps" in text
    assert "site variances: Gamma, gradient" in text


def test_page_of_many_groups_is_cut_to_five_megabytes_with_a_quote_for_every_word(make_comparison):
    names, words = [f"group {number}" for number in range(200)], [f"word{number}" for number in range(2000)]
    quotes = [Sentence("A sentence of ordinary length. " * 6, "doc", "Title", None, 0, 1, 0.0, name) for name in names]
    groups = [
        Group(name, 100, [Word(word, 2.0, 1.0, 3.0, 0.01, 9) for word in words[number::200]], [quotes[number]] * 10)
        for number, name in enumerate(names)
    ]
    rates = np.random.default_rng(0).uniform(1e-5, 1e-2, (200, 2000))
    comparison = replace(
        make_comparison(),
        groups=groups,
        rates=WordRates(words, rates, rates * 50, (rates * 9999).astype(int), np.full(200, 9999)),
        contexts={word: [*quotes[:5], quotes[number % 200]] for number, word in enumerate(words)},
    )
    page = report.html_page(comparison)
    assert len(page.encode()) < 5_000_000
    data = json.loads(html.fromstring(page).get_element_by_id("data").text)
    assert [data["sentences"][word["quotes"][0][0]][0] for word in data["words"]] == list(range(200)) * 10
    assert all("rates" in word for word in data["words"][:200])
