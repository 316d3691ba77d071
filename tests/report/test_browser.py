"""The pages in headless Chromium."""

from dataclasses import replace

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_clicking_a_word_shows_it_in_each_group(open_page, make_comparison):
    page = open_page(make_comparison())
    page.locator("#group-1").get_by_role("button", name="pollen").click()
    rows = page.locator("dialog .context")
    expect(rows).to_contain_text(["in 9 of 10 documents18 uses, 80 per 10,000 words", "Some pollen drifts out to sea."])
    expect(rows.locator("mark")).to_have_text(["pollen", "pollen"])
    expect(rows.last.locator("cite")).to_contain_text("drift.pdf, p. 3")
    rows.get_by_role("button", name="2 of 12 documents").click()
    expect(page.locator(".papers cite")).to_contain_text(["drift.pdf", "p13.pdf"])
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
    page.locator("#second").focus()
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
