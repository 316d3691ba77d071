"""The pages in headless Chromium."""

from dataclasses import replace

import pytest

from differentia.results.trends import Trend, Trends

expect = pytest.importorskip("playwright.sync_api").expect


def test_clicking_a_word_shows_it_in_each_group(open_page, make_comparison):
    page = open_page(make_comparison())
    page.locator("#group-1").get_by_role("button", name="pollen").click()
    rows = page.locator("dialog .context")
    expect(rows).to_contain_text(["in 9 of 10 documents80 per 10,000 words", "Some pollen drifts out to sea."])
    expect(rows.locator("mark")).to_have_text(["pollen", "pollen"])
    expect(rows.last.locator("cite")).to_contain_text("drift.pdf, p. 3")
    page.get_by_role("button", name="Close").click()
    page.locator("#group-2 mark").click()
    expect(rows).to_contain_text(["Calves learn to filter krill.", "Not used in this group."])


def test_comparison_works_by_keyboard_alone(open_page, make_comparison):
    page = open_page(make_comparison())
    page.get_by_role("link", name="Groups").press("Enter")
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#word-title")).to_contain_text("pollen")
    page.keyboard.press("Escape")
    expect(page.locator("#group-1").get_by_role("button", name="pollen")).to_be_focused()
    page.locator("#find").focus()
    for key in ("Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator("#readout")).to_contain_text("krill is used in whales, and not used in bees.")
    page.keyboard.press("Enter")
    expect(page.locator("#word-title")).to_contain_text("krill")
    page.keyboard.press("Escape")
    expect(page.locator("#plot")).to_be_focused()
    page.locator("#find").fill("pollen")
    # 8 x exp(±1.645 x √2 x 0.3)
    expect(page.locator("#found")).to_contain_text("pollen is 8 times as frequent in bees (90% interval 4 to 16)")


def test_contrast_plot_shows_any_pair(open_page, make_comparison):
    page = open_page(make_comparison(groups=4))
    expect(page.locator("#leaders button")).to_have_text(["pollen", "krill"])
    page.locator("#first").select_option(label="whales")
    expect(page.locator("#leaders h3")).to_have_text(["More in whales", "More in bees"])
    page.locator("#plot circle.second").scroll_into_view_if_needed()
    page.locator("#plot circle.second").click()
    expect(page.locator("#word-title")).to_contain_text("pollen")
    page.keyboard.press("Escape")
    page.locator("#second").select_option(label="group 4")
    expect(page.locator("#leaders button")).to_have_count(0)
    page.locator("#find").fill("season")
    expect(page.locator("#found")).to_contain_text("season is 1 times")


def test_markup_in_documents_stays_text(open_page, make_comparison, make_units):
    awkward = '</script><!--data--><script>window.ran = 1</script>"><img src=x> {{ 1 }} $x_1$'
    page = open_page(make_comparison(awkward))
    expect(page.locator("#group-1 h3")).to_have_text(awkward)
    expect(page.locator("#first option").first).to_have_text(awkward)
    page.locator("#group-1 mark").click()
    expect(page.locator("dialog .quote").first).to_have_text(f"{awkward} Workers carry pollen to the hive.")
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    page = open_page(make_units(awkward))
    page.locator("#sentence-1-0 .badge").click()
    expect(page.locator("#chosen")).to_contain_text(f"Schools reopen soon. {awkward}")
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 1]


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


def test_groups_stand_side_by_side_and_nothing_overflows_a_phone(open_page, make_comparison, make_units):
    page = open_page(make_comparison())
    assert page.locator("#group-1").bounding_box()["y"] == page.locator("#group-2").bounding_box()["y"]
    for result in (make_comparison("unbroken" * 15, groups=12), make_units("unbroken" * 15)):
        assert open_page(result, width=360).evaluate("document.documentElement.scrollWidth") <= 360


def test_print_keeps_the_verdict_and_plot_and_drops_the_controls(open_page, make_comparison):
    page = open_page(make_comparison(p_value=0.4), media="print")
    expect(page.locator(".verdict").first).to_contain_text("not shown to differ", use_inner_text=True)
    expect(page.locator("#plot")).to_be_visible()
    expect(page.locator("nav")).to_be_hidden()
    expect(page.locator("#first")).to_be_hidden()


def test_comparison_without_rates_still_shows_contexts(open_page, make_comparison):
    page = open_page(replace(make_comparison(), rates=None))
    page.locator("#group-1 mark").click()
    expect(page.locator("dialog .quote")).to_have_count(2)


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
