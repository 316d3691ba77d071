import random
from bisect import bisect_right

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus.formats import limits

WORDS = ("river", "of", "the", "measured", "a", "sediment", "in", "NOAA", "valley", "flows", "Alpine", "slowly", "and")
OPENING = (
    "Rivers carry sand from the hills to the sea, and the coast is built from what they leave behind on their way."
)
CLOSING = "Dams hold the sand back, so that beaches shrink within a few decades after the river above them is closed."


def prose(seed, count):
    """Paragraphs that differ from each other."""
    draw = random.Random(seed)

    def sentence():
        return " ".join(["The", *draw.choices(WORDS, k=draw.randint(6, 22)), "there."])

    return [" ".join(sentence() for _ in range(draw.randint(2, 5))) for _ in range(count)]


def add_title(pdf):
    pdf.put(170, 70, "Where the Sand Goes", 18, "bold")
    pdf.put(180, 95, "Ada Müller", 11)
    pdf.put(231, 91, "1", 7)
    pdf.put(300, 95, "Jan van Dijk", 11)
    pdf.put(160, 110, "Department of Geology, University of Elsewhere", 10, "italic")


def add_running_text(pdf):
    pages = pdf.pages
    for number in range(len(pages)):
        pdf.pages = pages[: number + 1]
        pdf.put(65, 40, "Journal of Coasts 12 (2021), a running head in the size of the text")
        pdf.put(295, 760, str(311 + number))
    pdf.pages = pages


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    columns=st.integers(1, 3),
    size=st.sampled_from([8, 9, 10]),
    leading=st.sampled_from([1.15, 1.3, 2.0]),
    justified=st.booleans(),
    across=st.booleans(),
)
def test_paragraphs_come_back_whole_from_any_layout(files, new_pdf, seed, columns, size, leading, justified, across):
    pdf, paragraphs = new_pdf(), prose(seed, 20)
    add_title(pdf)
    pdf.flow(paragraphs, columns, size, leading, justified)
    add_running_text(pdf)
    if across:
        pdf.draw_across()
    assert " ".join(files.paragraphs("paper.pdf", pdf)) == " ".join(paragraphs)


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("size", [8, 10])
def test_sentences_go_on_past_tables_and_captions(files, pdf, columns, size):
    def table(x, y):
        for row, name in enumerate(("fine sand", "coarse gravel", "river mud")):
            for offset, cell in ((10, name), (90, f"{row}.25"), (140, "not measured")):
                pdf.put(x + offset, y + 12 * row, cell, size)
        return (
            pdf.paragraph(
                x, y + 45, f"Table {len(pdf.pages)}: Loads that we weighed at all of the stations in spring.", 220, size
            )
            + 10
        )

    paragraphs = prose(1, 30)
    pdf.flow(paragraphs, columns, at_top=table)
    assert " ".join(files.paragraphs("paper.pdf", pdf)) == " ".join(paragraphs)


def test_citation_fields_and_pages(files, pdf):
    add_title(pdf)
    pdf.put(65, 730, "https://doi.org/10.1234/coasts.2021.7.", 8)
    pdf.flow(prose(2, 8))
    pdf.new_page()
    pdf.new_page()
    pdf.paragraph(65, 80, CLOSING)
    add_running_text(pdf)
    document = files.document("paper.pdf", pdf)
    assert document.title == "Where the Sand Goes"
    assert document.metadata == {"authors": "Ada Müller; Jan van Dijk", "year": "2021", "doi": "10.1234/coasts.2021.7"}
    assert bisect_right(document.page_starts, 0) == 1
    assert bisect_right(document.page_starts, document.text.index(CLOSING)) == len(pdf.pages)


def test_ligatures_and_broken_words(files, pdf):
    lines = [
        "We want to ﬁnd out what a good method for comparative summa-",
        "rization should do when it meets the many words that are group-",
        "specific, and whether it then reaches the best known state-of-the-",
        "art results on them.",
    ]
    for index, line in enumerate(lines):
        pdf.put(65, 100 + 12 * index, line)
    assert files.paragraphs("paper.pdf", pdf) == [
        "We want to find out what a good method for comparative summarization should do when it meets the many words "
        "that are group-specific, and whether it then reaches the best known state-of-the-art results on them."
    ]


def test_a_word_processor_breaks_lines_only_at_real_hyphens(files, pdf):
    for index in range(120):
        if index % 40 == 0:
            pdf.new_page()
        line = {50: "and the work on the river is knowledge-", 51: "intensive at all of the many stations"}
        pdf.put(65, 100 + 12 * (index % 40), line.get(index, f"and the river flows past the {WORDS[index % 13]} there"))
    assert "knowledge-intensive" in files.document("paper.pdf", pdf).text


def test_few_words_stretched_over_a_narrow_column_are_no_table(files, pdf):
    lines = [
        "The sand that the river carries is",
        "counted by the staff of the National",
        "Geomorphology Administration",
        "interdepartmentally on each day of",
        "the year and in all kinds of weather.",
    ]
    for index, line in enumerate(lines):
        pdf.put(65, 100 + 12 * index, line, spacing=(170 - pdf.width(line)) / line.count(" "))
    assert files.paragraphs("paper.pdf", pdf) == [" ".join(lines)]


def test_a_caption_and_its_table_with_no_space_around_them(files, pdf):
    before = f"{OPENING} {OPENING}"
    y = 100
    for line in pdf.wrap(before, 230)[:-1]:
        pdf.put(65, y, line)
        y += 12
    last = pdf.wrap(before, 230)[-1]
    pdf.put(295 - pdf.width(f"{last} It stays on the beach."), y, f"{last} It stays on the beach.")
    pdf.put(65, y + 12, "Table 1. Loads that we weighed at the stations.")
    for row in range(3):
        for x, cell in ((65, "fine sand"), (150, f"{row}.25"), (225, "not measured")):
            pdf.put(x, y + 30 + 12 * row, cell)
    pdf.paragraph(65, y + 66, f"{CLOSING} {CLOSING} {CLOSING}", 230)
    assert " ".join(files.paragraphs("paper.pdf", pdf)) == f"{before} It stays on the beach. " + " ".join([CLOSING] * 3)


@pytest.mark.parametrize("gap", [14, 24])
def test_code_after_a_colon_ends_its_sentence(files, pdf, gap):
    pdf.paragraph(65, 100, f"{OPENING} {CLOSING}")
    pdf.put(65, 140, f"{OPENING[:-1]}:")
    pdf.put(85, 140 + gap, "load sand from river", style="code")
    pdf.paragraph(65, 160 + gap, CLOSING)
    assert files.paragraphs("paper.pdf", pdf)[1:] == [f"{OPENING[:-1]}: […].", CLOSING]


def test_a_small_abstract_below_a_web_address(files, pdf):
    pdf.put(270, 80, "Abstract", 10, "bold")
    pdf.put(230, 95, "www.example.org/sand", 8, "code")
    y = pdf.paragraph(90, 115, f"{CLOSING} {CLOSING}", 400, 8)
    pdf.flow(prose(3, 4), top=y + 20)
    assert f"{CLOSING} {CLOSING}" in files.paragraphs("paper.pdf", pdf)


def test_accent_drawn_after_its_line(files, pdf):
    pdf.put(65, 100, "The gauge was read by Muller on every morning of the year.")
    pdf.put(65.8 + pdf.width("The gauge was read by M"), 100, "¨")
    assert files.paragraphs("paper.pdf", pdf) == ["The gauge was read by Müller on every morning of the year."]


def test_italics_that_are_drawn_after_the_rest_of_the_page(files, pdf):
    start = pdf.width("The mud holds the worm ")
    pdf.put(65, 100, "The mud holds the worm")
    pdf.put(65 + start + pdf.width("Arenicola ", style="italic"), 100, "in all of the bays that we saw.")
    pdf.paragraph(65, 130, OPENING)
    pdf.put(65 + start, 100, "Arenicola", style="italic")
    assert files.paragraphs("paper.pdf", pdf)[0] == "The mud holds the worm Arenicola in all of the bays that we saw."


def test_formulas_footnotes_and_their_marks(files, pdf):
    y = pdf.paragraph(65, 100, f"{OPENING} {CLOSING}")
    pdf.put(65, y, "The effect was clear (p < 0.05) at all stations.")
    pdf.put(65 + pdf.width("The effect was clear (p < 0.05) at all stations."), y - 4, "2", 7)
    pdf.put(255, y, "The load is given by")
    pdf.put(250, y + 22, "q = a + b x", style="italic")
    pdf.put(500, y + 22, "(1)")
    pdf.put(65, y + 44, "where the slope is taken from the map.")
    pdf.put(65, 700, "2", 6)
    pdf.put(69, 703, "One of the stations was washed away in the second year of the study.", 8)
    assert files.paragraphs("paper.pdf", pdf)[1:] == [
        "The effect was clear (p < 0.05) at all stations. The load is given by […] "
        "where the slope is taken from the map."
    ]


@pytest.mark.parametrize("heading", ["References", "7 BIBLIOGRAPHY", "Literaturverzeichnis", "Lähteet", None])
def test_back_matter_goes_and_the_appendix_stays(files, pdf, heading):
    y = pdf.paragraph(65, 100, f"{OPENING} {OPENING}")
    pdf.put(65, y + 10, "Acknowledgements", 12, "bold")
    y = pdf.paragraph(65, y + 30, "Our friends at the station made tea for us on each of the many cold days.")
    if heading:
        pdf.put(65, y + 10, heading, 12, "bold")
    y += 30
    for number in range(1, 5):
        entry = f"[{number}] A. Stone and B. Reed. How rivers move their sand along the bed. Coasts, 4(2):1–9, 2019."
        y = pdf.paragraph(65, y, entry, 300)
    pdf.put(65, y + 10, "A Further results", 12, "bold")
    pdf.paragraph(65, y + 30, CLOSING)
    assert files.paragraphs("paper.pdf", pdf) == [f"{OPENING} {OPENING}", "A Further results", CLOSING]


def test_a_legend_that_says_reference_does_not_end_the_paper(files, pdf):
    y = pdf.paragraph(65, 100, f"{OPENING} {OPENING}")
    pdf.put(400, y + 30, "Reference")
    y = pdf.paragraph(65, y + 60, "Figure 1: Loads in spring.")
    pdf.paragraph(65, y + 10, CLOSING)
    assert files.paragraphs("paper.pdf", pdf) == [f"{OPENING} {OPENING}", CLOSING]


def test_sidebar_small_abstract_and_stamps(files, pdf):
    pdf.put(200, 70, "Where the Sand Goes", 18, "bold")
    pdf.paragraph(40, 110, "The data of this study can be had from the authors on request. " * 3, 70, 7)
    pdf.put(200, 110, "Abstract", 12, "bold")
    y = pdf.paragraph(200, 126, OPENING, 330, 9)
    y = pdf.paragraph(200, y, "Keywords: sand, rivers, dams", 330, 9)
    pdf.put(200, y + 6, "1 Introduction", 12, "bold")
    pdf.paragraph(200, y + 22, f"{CLOSING} {CLOSING} {CLOSING}", 330)
    pdf.put(20, 500, "preprint, not yet reviewed by anyone", 16, turn="0 1 -1 0")
    pdf.put(220, 220, "DRAFT", 60, turn="0.7 0.7 -0.7 0.7")
    assert files.paragraphs("paper.pdf", pdf) == [
        "Abstract",
        OPENING,
        "1 Introduction",
        f"{CLOSING} {CLOSING} {CLOSING}",
    ]


def test_heading_that_runs_into_its_paragraph(files, pdf):
    y = pdf.paragraph(65, 100, f"{OPENING} {OPENING}")
    pdf.put(65, y, "Field sites", style="bold")
    pdf.put(120, y, "We chose three rivers with dams and three rivers without.")
    assert files.paragraphs("paper.pdf", pdf)[1:] == [
        "Field sites",
        "We chose three rivers with dams and three rivers without.",
    ]


def test_numbered_lines_of_a_manuscript(files, pdf):
    text = " ".join(prose(3, 4))
    for index, line in enumerate(pdf.wrap(text, 450)):
        pdf.put(40, 100 + 24 * index, str(index + 11))
        pdf.put(65, 100 + 24 * index, line)
    assert files.paragraphs("paper.pdf", pdf) == [text]


def test_sizes_guessed_by_ocr(files, pdf):
    text = " ".join(prose(4, 6))
    for index, line in enumerate(pdf.wrap(text, 450)):
        size = (10, 9, 10.5, 9.5)[index % 4]
        pdf.put(65, 100 + 13 * index, line, size, turn=f"{10 / size} 0 0 1")
    assert files.paragraphs("paper.pdf", pdf) == [text]


def test_sizes_that_bitmap_fonts_misstate(files, pdf):
    for index, line in enumerate(pdf.wrap(f"{OPENING} {CLOSING}", 300)):
        pdf.put(65, 100 + 12 * index, line, 1, turn="10 0 0 1")
    assert files.paragraphs("old.pdf", pdf) == [f"{OPENING} {CLOSING}"]


def test_unreadable_text_layer(files, pdf):
    pdf.paragraph(65, 100, '!"#$% &()*+ ab !#$%& /:;<= ' * 30)
    assert "unreadable" in files.reason("signs.pdf", pdf)


def test_scan(files, pdf):
    pdf.picture()
    assert "no text layer" in files.reason("scan.pdf", pdf)


def test_scanned_pages_among_others_are_reported(files, pdf):
    pdf.paragraph(65, 100, OPENING)
    pdf.new_page()
    pdf.picture()
    assert files.paragraphs("mixed.pdf", pdf) == [OPENING]
    assert "1 of 2 pages" in files.notices[0]


def test_little_prose_is_reported(files, pdf):
    y = pdf.paragraph(65, 100, OPENING)
    for row in range(30):
        pdf.put(65, y + 12 * row, "Upper Station")
        pdf.put(200, y + 12 * row, "Not Measured")
    assert files.paragraphs("listing.pdf", pdf) == [OPENING]
    assert "recognised as prose" in files.notices[0]


def test_encrypted(files, pdf):
    pdf.paragraph(65, 100, OPENING)
    pdf.trailer = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"
    assert "encrypted" in files.reason("locked.pdf", pdf)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
def test_truncated(files, pdf, share):
    pdf.flow(prose(5, 20))
    assert "truncated" in files.reason("cut.pdf", pdf.data()[: int(share * len(pdf.data()))])


@pytest.mark.parametrize(
    ("content", "reason"),
    [("<!DOCTYPE html><html><p>Access was denied.</p>", "HTML page"), ("Not found", "not a PDF"), ("", "empty")],
)
def test_other_things_named_pdf(files, content, reason):
    assert reason in files.reason("paper.pdf", content)


def test_page_limit(files, pdf):
    pdf.pages = [[]] * (limits.MAX_PAGES + 1)
    assert "5,001 pages, above the limit" in files.reason("long.pdf", pdf)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 12).map(lambda step: 40 * step),
            st.integers(0, 30).map(lambda step: 100 + 6 * step),
            st.sampled_from(
                [OPENING, CLOSING[:45], "References", "Abstract", "•", "¨", "2", "x = 1", "Table 1:", "and so-"]
            ),
            st.sampled_from([0.01, 6, 10, 10, 18]),
            st.sampled_from(["roman", "bold", "italic", "code"]),
        ),
        max_size=25,
    )
)
def test_scattered_text_is_read_or_refused_with_a_reason(files, new_pdf, pieces):
    pdf = new_pdf()
    for piece in pieces:
        pdf.put(*piece)
    (item,) = files.items("scattered.pdf", pdf)
    assert "cannot be parsed" not in getattr(item, "reason", "")


def test_real_papers(files, shared):
    paths = sorted((shared / "papers-pdf").glob("*/*.pdf"))[::3]
    assert paths
    for path in paths:
        (document,) = files.read(path)
        assert not files.notices
        assert document.text.startswith("Abstract\n\n")
        assert document.title in (shared / "papers-pdf" / "SOURCE.md").read_text()
        assert document.metadata["year"] == f"20{path.name[1:3]}"
        for trace in ("Proceedings of", "arXiv preprint", "Acknowledg", "Table 1:", "Figure 1:", "ﬁ", "\ufffe"):
            assert trace not in document.text
