"""What a reader does with a comparison's page: its table, finding a word, the dialog, going Back, and copying."""

from dataclasses import replace

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def in_view(page, locator):
    """Whether each has a box that starts on the screen and ends within its width."""
    boxes, size = [each.bounding_box() for each in locator.all()], page.viewport_size
    return [0 <= box["y"] < size["height"] - 20 and box["x"] + box["width"] <= size["width"] for box in boxes]


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("groups", [4, 12])
def test_first_screen_has_the_verdict_and_every_group(open_page, make_table, width, groups):
    page = open_page(make_table(groups), width)
    expect(page.get_by_text("90% of unseen documents")).to_be_in_viewport(ratio=1)
    assert in_view(page, page.locator(".grid tbody tr:first-child td")) == [True] * groups
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_without_a_table_each_groups_words_come_first_and_a_menu_leads_to_it(open_page, make_comparison):
    page = open_page(make_comparison(groups=6), 390)
    assert in_view(page, page.locator(".overview tbody tr")) == [True] * 6
    page.get_by_role("button", name="Groups").tap()
    page.locator("#group-menu").get_by_text("group 6").tap()
    expect(page.locator("#group-menu")).to_be_hidden()
    expect(page.locator("#group-6 h3")).to_be_in_viewport()


@pytest.mark.parametrize(("width", "groups"), [(390, 12), (1280, 2)])
def test_a_cell_opens_its_evidence_and_that_a_count(open_page, make_table, width, groups):
    page = open_page(make_table(groups), width)
    page.locator(".grid summary").nth(1).tap()
    expect(page.locator("#word-title")).to_have_text("whales: intervention")
    expect(page.locator("dialog")).to_contain_text("7 of 12 documents have an entry here")
    expect(page.locator("dialog")).to_contain_text("4.0 times as frequent in this row (90% interval 0.05 to 9.0)")
    expect(page.locator("dialog cite:visible")).to_contain_text(["sea.pdf, p. 3"] * 2)
    page.locator("dialog").get_by_role("button", name="sonar tags").tap()
    expect(page.locator("#word-title")).to_have_text("sonar tags in whales")
    page.get_by_role("button", name="Back").tap()
    expect(page.locator("#word-title")).to_have_text("whales: intervention")
    page.keyboard.press("Escape")
    expect(page.locator(".grid summary").nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_visible()


@pytest.mark.parametrize("groups", [3, 12])
def test_print_has_every_entry_and_the_results_quotes(open_page, make_table, groups):
    page = open_page(make_table(groups), 690, media="print")
    expect(page.locator(".grid cite:visible")).to_have_count(groups)
    expect(page.locator(".terms li:visible")).to_have_count(9 * groups)
    expect(page.locator(".grid :is(summary, .copy):visible")).to_have_count(0)
    assert page.locator(".grid, .terms").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth + 1 && e.scrollHeight <= e.clientHeight + 1)"
    )


def test_with_dozens_of_groups_a_cell_leads_to_each_counts_figures(open_page, make_table):
    page = open_page(make_table(25))
    page.locator(".grid summary").first.click()
    page.locator("dialog").get_by_role("button", name="migration route 3 1/10").click()
    expect(page.locator("dialog .figures")).to_contain_text("q = 0.6")


def test_markup_stays_text_in_the_table_and_all_that_opens_from_it(open_page, make_table):
    awkward = '</script><script>window.ran = 1</script>"><img src=x> {{ 1 }}'
    page = open_page(replace(make_table(extra=awkward), forms={"pollen": {"pollen": [20, 2], awkward: [5, 0]}}))
    page.locator(".grid summary").first.click()
    expect(page.locator("#word-title")).to_have_text(f"{awkward}: {awkward}")
    page.locator("dialog .figures button").first.click()
    expect(page.locator("#word-title")).to_have_text(f"{awkward} in {awkward}")
    page.locator("dialog cite [data-view]").first.click()
    expect(page.locator("#word-title")).to_contain_text(awkward)
    expect(page.locator("dialog h3").first).to_have_text(awkward)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Evidence matrix").click()
    expect(page.locator(".matrix th").nth(3)).to_have_text(awkward)
    page.keyboard.press("Escape")
    page.locator("#group-1 mark").click()
    expect(page.locator(".merged")).to_contain_text(awkward)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    page.locator("#find").fill("window.ran")
    expect(page.locator("#found .quote")).to_contain_text(awkward)
    page.locator("#find").fill(f"<b>unheard of {awkward[::-1]}")
    expect(page.locator("#found")).to_contain_text("<b>unheard of")
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_a_word_is_found_under_any_form_or_near_ones_are_offered(open_page, make_comparison):
    page = open_page(replace(make_comparison(), forms={"season": {"season": [9, 9], "seasonal": [3, 0]}}))
    for typed in ("Seasonal", "seasons"):
        page.locator("#find").fill(typed)
        expect(page.locator("#found")).to_contain_text("season is 1 times")
        page.locator("#find").fill("polen grains")
        expect(page.locator("#found")).to_contain_text("“polen grains” is not in this file")
    page.locator("#find").fill("pollem")
    expect(page.locator("#found button")).to_have_text(["pollen"])
    page.locator("#found button").click()
    expect(page.locator("#word-title")).to_contain_text("pollen")


@pytest.mark.parametrize("width", [390, 1280])
def test_the_answer_stays_in_view_and_enter_opens_it_with_the_pair_first(open_page, make_comparison, width):
    page = open_page(make_comparison(groups=4), width)
    page.locator("#find").fill("pollen")
    expect(page.locator("#found")).to_contain_text("pollen is 8 times as frequent in bees")
    expect(page.locator("#found")).to_be_in_viewport(ratio=1)
    expect(page.locator("#plot .ring")).to_have_count(1)
    page.locator("#find").press("Escape")
    expect(page.locator("#found")).to_be_hidden()
    page.locator("#first").select_option(label="group 4")
    page.locator("#find").fill("pollen")
    page.locator("#find").press("Enter")
    expect(page.locator("#word-title")).to_contain_text("pollen")
    expect(page.locator("dialog h3")).to_have_text(["whales", "group 4", "bees", "group 3"])


def test_a_word_that_neither_group_uses_says_so(open_page, make_comparison):
    comparison = make_comparison(groups=3)
    comparison.rates.documents[1, 2] = 0
    page = open_page(comparison)
    page.locator("#find").fill("krill")
    expect(page.locator("#found")).to_contain_text("krill is counted in neither bees nor whales.")


def test_merged_forms_are_named_with_their_shares(open_page, make_comparison):
    page = open_page(replace(make_comparison(), forms={"pollen": {"pollen": [30, 2], "pollinate": [10, 18]}}))
    page.locator("#group-1 mark").click()
    expect(page.locator(".merged")).to_have_text("Counted as one word: pollen 53%, pollinate 47%.")
    expect(page.locator(".forms")).to_have_text(["as pollen 75%, pollinate 25%", "as pollinate 90%, pollen 10%"])


def test_scrolling_past_the_dialogs_end_leaves_the_page_where_it_was(open_page, make_comparison):
    page = open_page(make_comparison(groups=12))
    page.get_by_role("link", name="In common").click()
    page.locator("#group-4 mark").click()
    before = page.evaluate("scrollY")
    for x in (640, 640, 640, 5):  # the last is on the backdrop
        page.mouse.move(x, 400)
        page.mouse.wheel(0, 3000)
        page.evaluate(TWO_FRAMES)
    page.wait_for_function("() => document.querySelector('dialog').scrollTop > 0")
    assert page.evaluate("scrollY") == before
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog")).to_be_hidden()
    page.evaluate(TWO_FRAMES)
    assert page.evaluate("scrollY") == before


def test_back_closes_the_dialog_and_closing_it_leaves_no_step_behind(open_page, make_comparison):
    earlier = open_page(make_comparison()).url
    page = open_page(make_comparison())
    here = page.url
    page.locator("#group-1 mark").click()
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.locator("#group-1 mark").click()
    page.get_by_role("button", name="Close").evaluate("button => { button.click(); button.click(); }")
    expect(page.locator("dialog")).to_be_hidden()
    assert page.url == here
    page.go_back()
    assert page.url == earlier


def test_the_pair_outlives_leaving_and_reloading(open_page, make_comparison):
    page = open_page(make_comparison(groups=4))
    page.locator("#second").select_option(label="group 4")
    page.get_by_role("link", name="Details").click()
    page.goto("about:blank")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.locator("#leaders h3")).to_have_text(["More in bees", "More in group 4"])
        expect(page.locator("#second")).to_have_value("3")


def test_a_drag_out_of_the_dialog_selects_and_only_a_click_outside_closes(open_page, make_comparison):
    page = open_page(make_comparison())
    page.locator("#group-1 mark").click()
    box = page.locator("dialog .quote").first.bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(1270, box["y"] + 10, steps=4)
    page.mouse.up()
    assert "carry pollen" in page.evaluate("getSelection().toString()")
    page.evaluate(TWO_FRAMES)
    assert page.evaluate("[history.state.depth, document.querySelector('dialog').open]") == [1, True]
    page.mouse.click(5, 5)
    expect(page.locator("dialog")).to_be_hidden()


def test_an_interval_is_read_by_touch_and_by_keyboard(open_page, make_comparison):
    page = open_page(make_comparison(), 390)
    first, second = page.locator("#group-1 .bounds").all()
    expect(second).to_have_css("opacity", "0")
    page.locator("#group-1 td.scale").last.tap()
    expect(second).to_have_css("opacity", "1")
    page.locator("#group-1").get_by_role("button", name="pollen").focus()
    expect(first).to_have_css("opacity", "1")
    expect(first).to_have_text("4.0 to 16")
    page.keyboard.press("Enter")
    expect(page.locator(".listed")).to_have_text("8.0 times as frequent (90% interval 4.0 to 16); q = 0.001")


def test_a_quote_is_copied_with_its_citation_and_links_to_its_doi(open_page, make_comparison):
    page = open_page(make_comparison("🐝"))
    link = "https://doi.org/10.1000/a%3Cb%3E%231"
    for place in ("#group-1", "dialog"):
        expect(page.locator(f"{place} a.doi").first).to_have_attribute("href", link)
        expect(page.locator(f"{place} mark").first).to_have_text("pollen")
        page.evaluate("navigator.clipboard.writeText('')")
        page.locator(f"{place} .copy").first.click()
        expect(page.locator(f"{place} .copy").first).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == f"“🐝 Workers carry pollen to the hive.” — Lee and Cho (2019) · 🐝, p. 3 {link}"
        page.locator(f"{place} mark").first.click()
