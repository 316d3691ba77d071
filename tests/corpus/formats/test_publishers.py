"""What publishers and editors add to papers, and how their fonts mislead."""

# ruff: noqa: E501 (markup reads best on one line)
import zipfile

import pytest

from differentia.corpus._read import survey
from differentia.corpus.formats.pdf.fonts import Run, decode_symbols, font_named

TITLE = "Moss keeps old walls cool in summer"
TEXT = (
    "Moss holds the rain on the old walls of the town, and it gives the water back to the air on the hot days of summer. "
    "We measured the heat of forty walls at noon through one whole season."
)


def paper(pdf, top=100):
    pdf.put(65, top, TITLE, 16, "bold")
    pdf.put(65, top + 25, "Una Fern and Ivo Birch", 11)
    pdf.put(65, top + 55, "Introduction", 12, "bold")
    return pdf.paragraph(65, top + 75, TEXT)


def test_invisible_text_is_left_out(files, pdf):
    y = paper(pdf)
    pdf.command("3 Tr")
    pdf.put(120, y - 22, "AU: please check this sense", 10)
    pdf.command("0 Tr")
    assert files.paragraphs("a.pdf", pdf) == ["Introduction", TEXT]


def test_a_scans_invisible_text_is_read(files, pdf):
    pdf.command("3 Tr")
    paper(pdf)
    assert files.paragraphs("a.pdf", pdf) == ["Introduction", TEXT]


def test_a_cover_gives_only_its_citation(files, pdf):
    y = pdf.paragraph(65, 100, "To cite this version: Fern, U. and Birch, I. (2018). Moss. Walls, 4, 1-9.")
    pdf.paragraph(65, y, "You may print one copy from this repository for your own study. Download date: 2 May 2024")
    pdf.new_page()
    paper(pdf)
    document = files.document("a.pdf", pdf)
    assert (document.title, document.metadata["year"], document.text) == (TITLE, "2018", f"Introduction\n\n{TEXT}")


@pytest.mark.parametrize(
    "masthead", ["Wall Science Letters", "R E S EAR CH A R TIC L E", "Bryologia", "Journal of Old Walls and Roofs"]
)
@pytest.mark.parametrize("stated", ["", "1611063 1..34", TITLE[:25]])
def test_the_title_is_the_papers(files, pdf, masthead, stated):
    pdf.put(65, 50, masthead, 24, "bold")
    pdf.trailer = f"/Info << /Title ({stated}) >>"
    paper(pdf)
    document = files.document("a.pdf", pdf)
    assert (document.title, document.metadata["authors"]) == (TITLE, "Una Fern; Ivo Birch")


def test_closing_declarations_are_left_out(files, pdf):
    y = pdf.paragraph(65, paper(pdf), "Informed Consent Statement: Every owner of a wall agreed to take part in it.")
    y = pdf.paragraph(65, y, "The authors declare that they have no competing interests in any of these walls.")
    pdf.put(65, y + 10, "Consent for publication", 12, "bold")
    pdf.paragraph(65, y + 30, "All of the owners have read this paper and agreed to its publication.")
    assert files.paragraphs("a.pdf", pdf) == ["Introduction", TEXT]


def test_printed_page_numbers(files, pdf):
    for number in range(3):
        pdf.paragraph(65, 100, TEXT.replace("forty", "many" * (number + 1)))
        pdf.put(280, 760, str(411 + number))
        pdf.new_page()
    corpus = survey(files.write("a.pdf", pdf))
    assert (corpus.sentence_page(2), corpus.printed_page(2)) == (2, "412")


@pytest.mark.parametrize(
    "sentence",
    [
        "The moss held more Na+ and Ca2+ on the shaded walls than on the bare ones.",
        "The share of the walls that had any moss on them was 57.5% (n = 23).",
        "The walls differed in their heat, F(2, 117) = 4.2, p < .05, in every month.",
    ],
)
def test_ions_and_statistics_are_prose(files, pdf, sentence):
    pdf.paragraph(65, paper(pdf), sentence)
    assert files.paragraphs("a.pdf", pdf)[-1] == sentence


def test_ligatures_that_are_mapped_to_f_are_mended(files, pdf):
    pdf.to_unicode = [(26, "f"), (27, "f")]
    pdf.paragraph(65, paper(pdf), "We ﬁnd a signiﬁcant inﬂuence of fat and ﬂat stones in the ﬁeld.")
    assert files.paragraphs("a.pdf", pdf)[-1] == "We find a significant influence of fat and flat stones in the field."


def test_narrow_spaces_part_words_and_kerning_does_not(files, pdf):
    y = paper(pdf)
    pdf.command(
        f"BT /roman 10 Tf 65 {800 - y} Td [(The aim of)-110(this w)-30(ork was to see walls with)-110(no moss.)] TJ ET"
    )
    assert files.paragraphs("a.pdf", pdf)[-1] == "The aim of this work was to see walls with no moss."


def test_a_lost_space_after_f_is_no_ligature(files, pdf):
    pdf.command(f"BT /roman 10 Tf 65 {800 - paper(pdf)} Td [(The walls of)-160(many towns have moss on them.)] TJ ET")
    assert files.paragraphs("a.pdf", pdf)[-1] == "The walls of many towns have moss on them."


def test_fonts_of_signs_are_decoded():
    def run(text, font, greek=False):
        return Run(text, 0, 1, 0, 10, font_named(font), True, greek)

    runs = [run("b", "One", True), run("a", "One"), run("b", "Two"), run("¼", "Three"), run("þ", "Three")]
    runs += [run("það", "Four")]
    decode_symbols(runs)
    assert [run.text for run in runs] == ["β", "α", "b", "=", "+", "það"]


def test_a_figures_labels_stay_out_of_the_sentence_around_it(files, pdf):
    lines = pdf.wrap(TEXT, 450)
    y = paper(pdf)
    pdf.put(65, y, lines[0], spacing=(450 - pdf.width(lines[0])) / lines[0].count(" "))
    pdf.put(85, y + 120, "north walls  south walls  east walls  west walls".replace("  ", " "))
    y = pdf.paragraph(65, y + 145, "Figure 1: The heat of the walls at noon.")
    pdf.paragraph(65, y + 10, " ".join(lines[1:]))
    assert files.paragraphs("a.pdf", pdf)[1:] == [TEXT, TEXT]


def test_words_symbols_and_tabs(files):
    runs = (
        '<w:t xml:space="preserve">Each wall got 5 </w:t></w:r><w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g or</w:t>'
        '<w:ptab/></w:r><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>\uf0b3</w:t></w:r><w:r><w:t>2 g.</w:t>'
    )
    with zipfile.ZipFile(path := files.folder / "symbols.docx", "w") as archive:
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="w"><w:body><w:p><w:r>{runs}</w:r></w:p></w:body></w:document>'
        )
    assert files.paragraphs("a.docx", path.read_bytes()) == ["Each wall got 5 μg or ≥2 g."]


def test_an_editors_corrections_in_tei(files):
    text = (
        "<choice>\n<sic>Mos</sic>\n<corr>Moss</corr>\n</choice> gro-\n<lb break='no'/>\nws on <del>roofs</del><add>walls</add>"
        " of <choice><abbr>St.</abbr><expan>Saint</expan></choice> <app><lem>Anne</lem><rdg>Ann</rdg></app>."
    )
    assert files.paragraphs("a.tei", f"<TEI><text><body><p>{text}</p></body></text></TEI>") == [
        "Moss grows on walls of Saint Anne."
    ]


def test_every_form_of_a_name_in_jats(files):
    names = [
        "<string-name>Una Fern</string-name>",
        "<name-alternatives><name><surname>Oak</surname><given-names>A</given-names></name><string-name>X</string-name></name-alternatives>",
        "<collab>Wall Trust<contrib-group><contrib><string-name>Y</string-name></contrib></contrib-group></collab>",
    ]  # fmt: skip
    people = "".join(f"<contrib>{name}</contrib>" for name in names)
    meta = f"<contrib-group>{people}</contrib-group><pub-date><string-date>May 2018</string-date></pub-date>"
    article = f"<article><front><article-meta>{meta}</article-meta></front><body><p>{TEXT}</p></body></article>"
    assert files.document("a.xml", article).metadata == {"authors": "Una Fern; A Oak; Wall Trust", "year": "2018"}


def test_dois_with_brackets_stay_whole(files):
    doi = "10.5555/(SICI)1-2(199804)17:8<857::AID-W7>3.0.CO;2-E"
    assert files.document("a.nbib", f"PMID- 1\nAID - S1 [pii]\nAID - {doi} [doi]\n").metadata["doi"] == doi


@pytest.mark.parametrize(
    ("name", "title"),
    [("elife", "Human complex"), ("plos-medicine", "Political rationale"), ("research-square", "Characterization of")],
)
def test_real_titles(files, shared, name, title):
    assert files.document("a.pdf", (shared / "publisher-pdfs" / f"{name}.pdf").read_bytes()).title.startswith(title)
