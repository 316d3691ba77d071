"""The page of content units in headless Chromium."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_units_link_shared_facts_across_documents(open_page, make_units):
    page = open_page(make_units())
    expect(page.locator("#links path")).to_have_count(2)
    page.locator("#sentence-0-0 .badge").press("Enter")
    expect(page.locator("li.chosen")).to_contain_text(["closed 12 roads", "closed 15 roads"])
    expect(page.locator("#chosen")).to_contain_text("The figures differ: 12 against 15.")
    page.keyboard.press("Escape")
    expect(page.locator("#chosen")).to_be_hidden()
    expect(page.locator("#sentence-0-0 .badge")).to_be_focused()


@pytest.mark.parametrize("width", [390, 1280])
def test_changed_facts_are_on_the_first_screen(open_page, make_versions, width):
    page = open_page(make_versions("unbroken" * 15), width=width)
    change = page.get_by_role("link", name="$900 → $950")
    expect(change).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    change.click()
    expect(page.locator("#fact-1 ins")).to_be_in_viewport()
    expect(page.locator("#redline del")).to_have_text(["$900", "Smoking is banned."])


def test_a_disputed_figure_stands_out_and_own_sentences_are_listed(open_page, make_versions):
    page = open_page(make_versions(redline=False))
    for disputed in page.locator("#fact-1 mark").first, page.locator("#sentence-0-1 mark.disputed"):
        expect(disputed).to_have_text("$900")
        expect(disputed).to_have_css("font-weight", "700")
        expect(disputed).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator("#sentence-0-1 mark.shared")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator("#own h3")).to_have_text(["Only in new.txt", "Perhaps only in old.txt"])
    expect(page.locator("#own li")).to_contain_text(["Bicycles go in the shed.", "Perhaps also in new.txt, sentence 1"])
    copy = page.locator("#own .copy").first
    copy.click()
    expect(copy).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "“Bicycles go in the shed.” — Only in new.txt, sentence 3"
