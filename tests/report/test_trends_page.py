"""The page of trends in headless Chromium."""

import pytest

from differentia.results.trends import Trend, Trends

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.mark.parametrize("width", [390, 1280])
def test_trends_answer_on_the_first_screen_and_a_row_opens(open_page, width):
    def trend(word, direction, documents):
        return Trend(word, direction, documents, [n / 50 for n in documents], 0.3, 0.2, 0.4, 1e-4, [])

    rising = [trend(f"low-resource languages {n}", "rising", [1, 9, 20]) for n in range(15)]
    counts = {"tested": 900, "rising": 15, "falling": 1, "peaked": 0}
    lists = rising, [trend("telegrams", "falling", [20, 9, 0])], [], [], []
    page = open_page(Trends(["2001", "2002", "2003"], [50] * 3, "year", *lists, counts), width)
    expect(page.get_by_text("Falling: telegrams")).to_be_in_viewport()
    expect(page.locator(".curves svg").nth(2)).to_be_in_viewport()
    page.locator(".curves summary").first.click()
    expect(page.get_by_text("20 of 50").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
