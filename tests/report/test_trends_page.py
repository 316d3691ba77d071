"""The page of trends in headless Chromium."""

import csv
from xml.etree import ElementTree

import pytest
from scipy import stats

from differentia import report
from differentia.report import trend_page
from differentia.results import trends as records

expect = pytest.importorskip("playwright.sync_api").expect
YEARS = ["2001", "2002", "2003"]


def trend(word, direction, documents, **more):
    return records.Trend(word, direction, documents, [n / 50 for n in documents], 0.3, 0.2, 0.4, 1e-4, [], **more)


def example(word="modem", periods=YEARS):
    rising = [trend(word, "rising", [0, 24, 11], since=periods[1], forms=[word, "modems"])]
    rising += [trend(f"low-resource languages {n}", "rising", [1, 9, 20]) for n in range(14)]
    tested = [records.TestedTerm([f"gadget {n}"], "rising", [1, 9, 20], 0.01) for n in range(50)]
    tested += [records.TestedTerm([word, "Café-bars"], "none", [5, 6, 5], 0.9)]
    counts = {"tested": 51, "rising": 50, "falling": 1, "peaked": 0}
    lists = rising, [trend("telegrams", "falling", [20, 9, 0])], [], [], []
    return records.Trends(periods, [50] * 3, "year", *lists, counts, settings={"by": "year"}, tested=lambda: tested)


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_a_row_shows_a_peak_that_its_ends_would_hide():
    (row,) = (line for line in report.render(example()).splitlines() if line.startswith("  modem"))
    assert "0% → 48% → 22%" in row and row.endswith(" top in 2002")


@pytest.mark.parametrize("width", [390, 1280])
def test_trends_answer_on_the_first_screen_and_a_row_opens_its_chart(open_page, width):
    page = open_page(example(), width)
    expect(page.get_by_text("Falling: telegrams")).to_be_in_viewport()
    expect(page.locator(".curves summary").first).to_contain_text("modem (+ modems)")
    expect(page.locator(".spark").nth(2)).to_be_in_viewport()
    page.locator(".curves summary").first.click()
    expect(page.get_by_text("Counts “modem”, “modems”.")).to_be_visible()
    expect(page.locator(".chart .band")).to_be_visible()
    labels = set(page.locator(".chart text").all_text_contents())
    assert {*YEARS, "year", "share of documents", "0%", "60%", "48%"} <= labels
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_chart_is_saved_and_copied_with_its_numbers(open_page):
    page = open_page(example())
    page.locator(".curves summary").first.click()
    rows = list(csv.reader(saved(page, "Save numbers as CSV").splitlines()))
    assert rows[2][:4] == ["2002", "24", "50", "0.48000"]
    assert list(map(float, rows[2][4:])) == pytest.approx(
        stats.binomtest(24, 50).proportion_ci(0.9, "wilson"), abs=1e-4
    )
    picture = ElementTree.fromstring(saved(page, "Save as SVG"))
    assert [line.split("\t") for line in picture.find("{*}desc").text.splitlines()] == rows
    assert "48%" in [text.text for text in picture.findall("{*}text")]
    page.get_by_role("button", name="Copy numbers").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()] == rows


def test_every_tested_term_can_be_looked_up_in_any_of_its_forms(open_page):
    page = open_page(example())
    found = page.locator("#terms details")
    page.get_by_label("Trend").select_option("rising")
    for size in 20, 40:
        expect(found).to_have_count(size)
        page.get_by_role("button", name="Show more").click()
    expect(found).to_have_count(50)
    page.get_by_label("Trend").select_option("")
    page.get_by_label("Word or phrase").fill("cafe bar")
    expect(found.locator("summary")).to_contain_text(["modem no trend shown"])
    found.click()
    expect(found.locator(".chart svg")).to_contain_text("12%")
    page.get_by_label("Word or phrase").fill("unicorn")
    expect(page.locator("#matches")).to_contain_text("--terms")


def test_a_page_says_how_many_terms_did_not_fit(monkeypatch):
    monkeypatch.setattr(trend_page, "DATA_BYTES", 1)
    assert "51 rarer terms did not fit" in report.html_page(example())


def test_curves_have_their_years_in_print(open_page):
    page = open_page(example(), media="print")
    expect(page.locator(".spark small").filter(visible=True)).to_have_text(["2001", "2003"] * 16)


def test_users_text_stays_text_in_charts_and_downloads(open_page):
    word = '</script><img src=x onerror="window.ran = 1">'
    page = open_page(example(word, ["=1+1", "<b>two", "a,b"]))
    page.get_by_label("Word or phrase").fill("cafe")
    page.locator("#terms summary").click()
    assert word in [text.text for text in ElementTree.fromstring(saved(page, "Save as SVG")).findall("{*}text")]
    assert [row[0] for row in csv.reader(saved(page, "Save numbers as CSV").splitlines())][1:] == [
        "'=1+1",
        "<b>two",
        "a,b",
    ]
    assert page.evaluate("window.ran") is None
