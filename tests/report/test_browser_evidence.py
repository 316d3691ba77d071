"""What a colleague does with a comparison's page to check a number and to take it away."""

import csv
import io
import re
from dataclasses import replace

import pytest
from lxml import html

from differentia import report
from differentia.report import pages
from differentia.results.evidence import Entry, Paper

expect = pytest.importorskip("playwright.sync_api").expect
READ_HTML = "navigator.clipboard.read().then(([item]) => item.getType('text/html')).then(blob => blob.text())"
HEADS = ["Aspect", "bees (10 documents)", "whales (12 documents)"]


def rows_of(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return download.value.path().read_text("utf-8-sig")


OPEN_EACH = """async (counts) => {
  const opened = [];
  for (const count of counts) {
    document.querySelector("#contexts").replaceChildren();
    count.click();
    while (!document.querySelector(".total")) await new Promise((done) => setTimeout(done));
    const quoted = document.querySelectorAll(".papers li:has(.quote):has(cite)").length;
    opened.push([count.innerText, document.querySelector(".total").innerText, quoted]);
  }
  return opened;
}"""


def test_every_count_lists_as_many_papers_each_with_its_sentence(open_page, make_table):
    opened = (
        open_page(make_table()).locator(".terms button, #subjects button, .words td button").evaluate_all(OPEN_EACH)
    )
    assert len(opened) == 23
    for count, total, quoted in opened:
        assert re.search(r"(\d+)(/\d+| of \d+|$)", count)[1] == total.split()[0] == str(quoted)


def test_a_count_gives_directions_its_posterior_and_the_other_groups(open_page, make_table):
    page = open_page(make_table())
    page.get_by_role("button", name="tumor center 6/12").click()
    expect(page.locator(".papers .label")).to_have_text(["lower"] * 3 + ["no difference"])
    expect(page.locator(".papers mark")).to_have_text(["tumour centres"] * 6)
    expect(page.locator("dialog")).to_contain_text("credible interval 2.0 to 6.0 and probability of a difference 0.97")
    page.locator("dialog").get_by_role("button", name="bees: 6/10").click()
    expect(page.locator("#word-title")).to_have_text("tumor center in bees")


def test_a_paper_is_found_by_title_author_or_id_and_opens_its_line(open_page, make_table):
    page = open_page(make_table())
    for typed in ("survey 13", "Ito13 2017", "p13.pdf"):
        page.locator("#find").fill(typed)
        page.locator("#find").press("Enter")
        expect(page.locator("#word-title")).to_have_text("Ito13, K. (2017) · Survey 13 · p13.pdf")
        expect(page.locator("dialog h3")).to_contain_text(["intervention", "outcomes", "design", "participants"])
        expect(page.locator("dialog .own").nth(1)).to_contain_text("tumor center (lower)Note 133 is on pollen")
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_be_hidden()


def test_every_citation_opens_its_paper(open_page, make_table):
    page = open_page(make_table())
    assert page.locator("cite").count() == page.locator("cite [data-view]").count() == 19
    for place, name in [(".quoted", "hive.pdf"), ("#group-2", "sea.pdf"), ("#common", "log.pdf")]:
        page.locator(f"{place} cite [data-view]").first.click()
        expect(page.locator("#word-title")).to_contain_text(name)
        page.keyboard.press("Escape")


@pytest.mark.parametrize("width", [390, 1280])
def test_the_matrix_is_filtered_sorted_and_downloaded_and_back_returns_to_it(open_page, make_table, width):
    page = open_page(make_table(), width)
    page.get_by_role("button", name="Evidence matrix").click()
    sizes = page.locator(".matrix td[data-column=participants]")
    expect(sizes).to_have_count(22)
    page.get_by_label("Group").select_option(label="whales")
    expect(sizes).to_have_count(12)
    page.get_by_label("Concept").fill("double blind")
    expect(page.locator(".matrix mark")).to_have_text(["double-blind"] * 5)
    for order in (["40", "620", "1200"], ["1200", "620", "40"]):
        page.locator(".matrix th").get_by_text("participants").click()
        expect(sizes).to_have_text([*order, "", ""])
    assert page.locator("dialog").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    page.locator(".matrix td a").first.click()
    expect(page.locator("#word-title")).to_contain_text("drift.pdf")
    page.go_back()
    expect(sizes).to_have_text(["1200", "620", "40", "", ""])
    expect(page.locator(".matrix td a").first).to_be_focused()
    head, *rows = rows_of(downloaded(page, "Download"))
    assert [row[head.index("outcomes")] for row in rows[:2]] == ["tumor center (no difference)", "tumor center (lower)"]
    assert len(rows) == 5


def test_the_table_is_copied_for_a_spreadsheet_and_a_word_processor(open_page, make_table):
    page = open_page(make_table())
    page.get_by_role("button", name="Copy table").click()
    expect(page.locator("#copy-table")).to_have_text("Copied")
    rows = rows_of(page.evaluate("navigator.clipboard.readText()"), "\t")
    assert rows[0] == HEADS
    assert rows[3][:2] == ["design", "double-blind 0/10 ▼\nmedian n = 620, stated in 3/10"]
    copied = html.fromstring(page.evaluate(READ_HTML))
    assert [[cell.text_content() for cell in row] for row in copied.iter("tr")] == [
        [cell.replace("\n", "") for cell in row] for row in rows
    ]
    assert "no meta-analysis" in copied.text_content()


def test_a_copy_by_mouse_keeps_each_cell_under_its_heading(open_page, make_table):
    page = open_page(make_table())
    start, end = (page.locator(place).bounding_box() for place in (".grid thead a >> nth=0", ".grid td >> nth=3"))
    page.mouse.move(start["x"] + 200, start["y"] + 5)
    page.mouse.down()
    page.mouse.move(end["x"] + 300, end["y"] + 15, steps=3)
    page.mouse.up()
    page.keyboard.press("Control+c")
    rows = rows_of(page.evaluate("navigator.clipboard.readText()"), "\t")
    assert [row[0] for row in rows] == ["Aspect", "intervention", "outcomes"]
    assert (rows[0], rows[1][2].splitlines()[0]) == (HEADS, "sonar tags 7/12 ▲")
    page.locator(".quoted .quote").first.select_text()
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()").strip() == "Workers carry pollen to the hive."


def test_the_table_is_downloaded_and_formulas_stay_text(open_page, make_table):
    table = make_table(extra='=HYPERLINK("x")')
    page = open_page(table)
    rows = rows_of(downloaded(page, "CSV"))
    assert rows[0][1] == """'=HYPERLINK("x") (10 documents)"""
    assert rows[2][2] == "tumor center 6/12: lower in 3, no difference in 1"
    assert downloaded(page, "LaTeX") == report.render(table, "latex")
    page.get_by_role("button", name="Evidence matrix").click()
    rows += rows_of(downloaded(page, "Download"))
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_find_searches_all_that_the_file_holds_in_any_spelling(open_page, make_table):
    page = open_page(make_table())
    for typed, mark in [("muc6", "MUC-6"), ("Tumor-Center", "tumour centres"), ("wörker carries", "Workers carry")]:
        page.locator("#find").fill(typed)
        expect(page.locator("#found .quote mark").first).to_have_text(mark)
    for typed, result in [("STs", "sonar tags intervention: whales 7"), ("labels were merged", "How this was made")]:
        page.locator("#find").fill(typed)
        expect(page.locator("#found li").first).to_have_text(result)
    page.locator("#find").fill("doubleblind")
    page.locator("#find").press("Enter")
    expect(page.locator("#word-title")).to_have_text("double-blind in whales")


@pytest.mark.parametrize("width", [390, 1280])
def test_many_groups_say_how_many_more_and_cut_nothing(open_page, make_table, width):
    page = open_page(make_table(12, "a long name " * 4 + "unbroken" * 5), width)
    cell = page.locator(".grid .terms").nth(1)
    expect(cell).to_have_text(re.compile(r"sonar tags\s7(/12)?\s▲\s+\+4\smore"), use_inner_text=True)
    assert page.locator(".terms, .terms button, .grid td").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth + 1 && e.scrollHeight <= e.clientHeight + 1)"
    )
    page.get_by_label("Show all entries").check()
    expect(cell.locator("li:visible")).to_have_count(5)
    page.get_by_role("button", name="Copy table").click()
    expect(page.locator("#copy-table")).to_have_text("Copied")
    rows = rows_of(page.evaluate("navigator.clipboard.readText()"), "\t")
    assert (len(rows), rows[0][2], rows[2][0]) == (13, "outcomes", "whales (12 documents)")


def test_a_list_that_was_cut_says_so_and_names_the_matrix(open_page, make_table, monkeypatch):
    table = make_table()
    more = [Paper(f"{at**40:x}", "bees", None, {}) for at in range(3000)]
    entries = [Entry(22 + at, "intervention", "nectar", None, 1.0, 1) for at in range(3000)]
    cell = table.aspects[0].cells[0]
    cell.words[0] = replace(cell.words[0], documents=3007)
    matrix = replace(table.matrix, papers=table.matrix.papers + more, entries=table.matrix.entries + entries)
    monkeypatch.setattr(pages, "PAGE_BYTES", 0)
    monkeypatch.setattr(pages, "_LEAST_DATA_BYTES", 50_000)
    page = open_page(replace(table, matrix=matrix))
    page.get_by_role("button", name="nectar").click()
    missing = int(page.locator("dialog .warning").inner_text().split()[0].replace(",", ""))
    expect(page.locator("dialog")).to_contain_text(re.compile(rf"leaves out {missing:,} of the 3,022 .* --matrix"))
    expect(page.locator(".more")).to_have_text(f"Show more ({3007 - missing - 30:,} left)")
    page.locator(".more").click()
    expect(page.locator(".papers li")).to_have_count(150)


def test_spellings_of_one_term_find_each_other_and_other_words_do_not(open_page, make_comparison):
    same = [
        ("randomised", "Randomized"), ("tumour", "tumors"), ("anaemia", "anemia"), ("oedema", "edema"),
        ("multi-centre", "multicenter"), ("labelled", "labeled"), ("analogue", "analog"), ("bodies", "body"),
        ("F measure", "F-measures"), ("MUC6", "MUC–6"), ("data set", "datasets"), ("naïve", "naive"),
        ("co-existence", "coexistence"), ("pre-training", "pretraining"), ("C++ (x)", "c x"), ("花粉", "花粉"),
    ]  # fmt: skip
    apart = [("ACE", "surface"), ("four", "for"), ("MUC-6", "MUC-60"), ("AE", "e"), ("BERT", "RoBERTa")]
    apart.append(("essential settlers " * 20 + "one", "essential settlers " * 20 + "two"))
    test = "pairs.filter(([a, b]) => has(`See ${b}.`, spelling([a])) && has(`See ${a}.`, spelling([b])))"
    finds = f"pairs => {{ {pages._asset('spelling.js')}; return {test}; }}"
    page = open_page(make_comparison())
    assert set(same) - set(map(tuple, page.evaluate(finds, [*map(list, same)]))) == set()
    assert page.evaluate(finds.replace(test, test.replace("&&", "||")), [*map(list, apart)]) == []


def test_a_very_large_table_is_compressed_and_works_as_any_other(open_page, make_table, monkeypatch):
    table = make_table(12, extra="<img src=x onerror=window.ran=1><!--parts-->")
    size, shown = len(report.html_page(table)), open_page(table).locator("main").text_content()
    monkeypatch.setattr(pages, "PLAIN_BYTES", 0)
    assert len(report.html_page(table)) < size - 30_000
    page = open_page(table)
    page.locator(".terms button").first.click()
    expect(page.locator("dialog .papers li").first).to_be_visible()
    assert page.locator("main").text_content().split()[:500] == shown.split()[:500]
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
