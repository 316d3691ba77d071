"""The text that is read from a document says what its author wrote, with nothing added or lost."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from differentia.corpus._read import survey
from differentia.corpus.formats.pdf.fonts import Run, font_named
from differentia.corpus.formats.pdf.spelling import line_text
from differentia.corpus.text import quote, split_sentences
from differentia.corpus.text.matter import is_note
from differentia.corpus.text.mending import mend

TIDE, CRABS = "The tide fills the rock pools twice a day.", "Crabs hide under the weed until it returns."
RAISED = '<w:vertAlign w:val="superscript"/>'


def word_file(*body, styles=""):
    data, spaces = io.BytesIO(), 'xmlns:w="urn:word" xmlns:mc="urn:compatibility"'
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {spaces}><w:body>{''.join(body)}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {spaces}>{styles}</w:styles>")
    return data.getvalue()


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def para(*parts, style="Normal", settings=""):
    content = "".join(part if part[0] == "<" else run(part) for part in parts)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{content}</w:p>'


def heading(text):
    return para(text, style="Heading1")


def table(*rows):
    cells = ("".join(f"<w:tc>{para(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def jats(body, front=""):
    return f"<article><front><article-meta>{front}</article-meta></front><body>{body}</body></article>"


def sentences(text, language="en"):
    return [quote(text, *span) for span in split_sentences(text, language)]


def quotable(corpus):
    return [corpus.sentence_text(i) for i, is_prose in enumerate(corpus.sentences.is_prose) if is_prose]


MARKED = "We fed 10^5^ larvae 2 mg kg^-1^ of ^15^N and Mg^2+^ on the 3^rd^ day, and did ~not ~stir them."


def marked(raised, struck):
    parts = [part if i % 2 == 0 else raised(part) for i, part in enumerate(MARKED.split("^"))]
    before, gone, after = parts.pop().split("~")
    return [*parts, before, struck(gone), after]


TAGGED = "".join(marked("<sup>{}</sup>".format, "<strike>{}</strike>".format))
TEI = "".join(marked('<hi rend="superscript">{}</hi>'.format, '<hi rend="strikethrough">{}</hi>'.format))
LATEX = "".join(marked("\\textsuperscript{{{}}}".format, "\\sout{{{}}}".format))


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "a.docx": word_file(para(*marked(lambda text: run(text, RAISED), lambda text: run(text, "<w:strike/>")))),
        "a.xml": jats(f"<p>{TAGGED}</p>"),
        "a.tei": f"<TEI><text><body><p>{TEI}</p></body></text></TEI>",
        "a.html": f"<html><body><p>{TAGGED}</p></body></html>",
        "a.md": "".join(marked("<sup>{}</sup>".format, lambda text: f"~~{text.strip()}~~ ")),
        "a.tex": "\\begin{document}" + LATEX,
        "a.bib": "@article{a, abstract={" + LATEX.replace("\\textsuperscript{-1}", "$^{-1}$") + "}}",
        "a.csv": f'abstract\n"{TAGGED}"\n',
    }.items(),
    ids=lambda value: value if len(value) < 7 else "",
)
def test_raised_and_struck_out_text(files, name, content):
    path = files.write(name, content)
    text = survey(path).documents[0].text if name == "a.csv" else files.read(path)[0].text
    assert sentences(text) == ["We fed 10⁵ larvae 2 mg kg⁻¹ of ¹⁵N and Mg²⁺ on the 3rd day, and did stir them."]


def test_powers_in_a_pdf_are_no_footnote_marks(files, pdf):
    x = 65
    for index, part in enumerate(["The pools lost 4 ml min", "-1", " of water that held ", "15", "N in the summer."]):
        size = 6.5 if index % 2 else 10
        pdf.put(x, 100 - 3.5 * (index % 2), part, size)
        x += pdf.width(part, size)
    assert files.paragraphs("a.pdf", pdf) == ["The pools lost 4 ml min⁻¹ of water that held ¹⁵N in the summer."]


@pytest.mark.parametrize(
    ("printed", "read"),
    [("Η παλίρροια γεμίζει τις λίμνες με το νερό.",) * 2, ("潮 水 每 天 上 涨 两 次 。", "潮水每天上涨两次。")],
)
def test_a_pdf_line_in_another_script(printed, read):
    font = font_named("Serif")
    runs = [Run(word, 60 * i, 60 * i + 56, 0, 10, font, True) for i, word in enumerate(printed.split())]
    assert line_text(runs, 10, 0) == read


def test_word_text_that_is_hidden_or_changed(files):
    styles = (
        '<w:style w:styleId="Off"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Hint"><w:basedOn w:val="Off"/></w:style>'
    )
    body = [
        para("Tell the reader about tides.", style="Hint"),
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{para('Type here.')}</w:sdtContent></w:sdt>",
        para("The tide ", run("never ", '<w:rStyle w:val="Off"/>'), "fills ", settings="<w:rPr><w:del/></w:rPr>"),
        para("the rock pools twice a day.", run("4,5", RAISED)),
        f"<mc:AlternateContent><mc:Choice>{para(CRABS)}</mc:Choice><mc:Fallback>{para(CRABS)}</mc:Fallback>"
        "</mc:AlternateContent>",
        para(
            f"<w:r><w:ruby><w:rt>{run('しお')}</w:rt><w:rubyBase>{run('潮')}</w:rubyBase></w:ruby></w:r>", "が満ちる。"
        ),
    ]
    assert files.paragraphs("a.docx", word_file(*body, styles=styles)) == [TIDE, CRABS, "潮が満ちる。"]


def test_word_tables_are_read_if_they_hold_the_text(files):
    talk = table(["Warden", TIDE], ["Visitor", CRABS])
    assert files.paragraphs("a.docx", word_file(para("We met at noon."), talk)) == ["We met at noon.", TIDE, CRABS]
    assert files.paragraphs("a.docx", word_file(*[para(TIDE)] * 3, talk)) == [TIDE] * 3
    assert "40% of its text is in tables" in files.notices[0]


def test_a_section_on_funding_is_kept_unless_it_is_a_declaration(files):
    story = "Our budget was halved, so the boat stayed in the harbour."
    report = [heading("Funding"), para(story), heading("Wildlife"), para(CRABS)]
    assert files.paragraphs("a.docx", word_file(*report)) == ["Funding", story, "Wildlife", CRABS]
    for ending in (
        [para("The authors received nothing for it.")],
        [para("Shore Trust, 2019 to 2021."), heading("References"), para("Lund, P. Tides. 2001.")],
    ):
        paper = word_file(heading("Results"), para(TIDE), heading("Funding"), *ending)
        assert files.paragraphs("a.docx", paper) == ["Results", TIDE]


def test_thanks_in_an_interview_stay_and_a_large_loss_is_named(files):
    thanks = "We are grateful to the warden. He showed us the crabs."
    assert files.paragraphs("a.docx", word_file(para(thanks))) == [thanks]
    files.document("a.docx", word_file(para(TIDE), heading("Acknowledgements"), *[para(CRABS)] * 9))
    assert "only 9% of its text was kept" in files.notices[0]


@pytest.mark.parametrize("title", ["Literatuur", "Kaynakça", "Referenser", "Bibliografia", "Βιβλιογραφία"])
def test_references_in_other_languages(files, title):
    entry = "Lund, P. (2001). Tides and shores. Bergen: Strand."
    assert files.paragraphs("a.docx", word_file(para(TIDE), heading(title), para(entry))) == [TIDE]
    assert "bergen" not in survey({"a": [f"{TIDE} {CRABS}\n\n{title}\n\n{entry}"]}).vocabulary


@pytest.mark.parametrize(
    ("paragraph", "is_declaration"),
    [
        ("P.L. has received consulting fees and honoraria from Shore Ltd.", True),
        ("Dr Lund reports grants and personal fees from Shore Ltd.", True),
        ("PL and MK are employees of Shore Ltd.", True),
        ("The other authors have no conflicts of interest to disclose.", True),
        ("No potential conflict of interest was reported by the authors.", True),
        ("Most trials reported no conflicts of interest, and few named a funder.", False),
        ("We received answers from forty wardens.", False),
    ],
)
def test_statements_of_interest_need_no_heading(paragraph, is_declaration):
    assert is_note(paragraph) == is_declaration
    assert (paragraph in quotable(survey({"a": [f"{TIDE} {paragraph}"]}))) != is_declaration


def test_jats_elements_that_are_not_running_text(files):
    front = (
        "<title-group><article-title>Tides<xref>*</xref><fn><p>A draft.</p></fn></article-title></title-group>"
        "<contrib-group><contrib><name><surname>Lund</surname></name></contrib></contrib-group>"
        '<contrib-group content-type="editors"><contrib><name><surname>Moss</surname></name></contrib></contrib-group>'
        '<pub-date pub-type="pmc-release"><year>2016</year></pub-date><pub-date><year>2015</year></pub-date>'
    )
    body = (
        "<p>Crabs<index-term><term>crab</term></index-term> ate <math><mfrac><mn>3</mn><mn>4</mn></mfrac></math> of "
        "it.</p><supplementary-material><caption><p>All counts are here.</p></caption></supplementary-material>"
    )
    document = files.document("a.xml", jats(body, front))
    assert (document.title, document.text) == ("Tides", "Crabs ate […] of it.")
    assert document.metadata == {"authors": "Lund", "year": "2015"}


def test_verse_and_speakers_in_tei(files):
    speech = "<sp><speaker>Warden</speaker><l>The tide fills the rock pools</l><l>twice a day.</l></sp>"
    assert files.paragraphs("a.xml", f"<TEI><text><body>{speech}</body></text></TEI>") == [TIDE]


def test_escapes_in_posts():
    text = (
        r"Crabs &amp; gulls don&#39;t mix.&amp;#x200B; They fight.\n\nGulls win.\nothers lose. Use \nu or C:\new now."
    )
    expected = ["Crabs & gulls don't mix.", "They fight.", "Gulls win.", "others lose.", r"Use \nu or C:\new now."]
    assert sentences(text) == expected


@given(st.lists(st.sampled_from(["&amp;", "&#x200B;", "&lt", "\\n", "\\r", "\n", "Ada: ", "[00:01:02]", " ", "a."])))
def test_mending_keeps_offsets(parts):
    assert len(mend("".join(parts))) == len("".join(parts))


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Die Flut kam am 12. Februar im 18. Jahrhundert.", "Es waren nur 12.", "Die anderen blieben."]),
        ("no", ["Vi fant f.eks. Krabber i dammen.", "De var små."]),
        ("sv", ["Vi såg t.ex. Stockholm från båten.", "Det regnade."]),
        ("en", ["Rename the file notes.Rmd and run it again.", "It works."]),
    ],
)
def test_stops_that_end_no_sentence(language, expected):
    assert sentences(" ".join(expected), language) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", '<p>Nets held 10<span style="vertical-align:super">5</span> or 11<sub>2</sub> g of CO<sub>2</sub>.'),
        ("a.html", '<p>Nets held 10<span style="top:-4pt">5</span> or 11<span class="sub">2</span> g of CO2.'),
        (
            "a.tei",
            '<TEI><text><body><p>Nets held <hi rendition="simple:strikethrough">no</hi> 10<hi rendition="simple:'
            'superscript">5</hi> or 11<hi rend="subscript">2</hi> g of CO2.</p></body></text></TEI>',
        ),
        ("a.tex", r"Nets held \st{no}\xout{no}$10^5$ or 11$_2$ \foreignlanguage{german}{g} of CO$_{2}$."),
        (
            "a.docx",
            word_file(
                para("Nets held 10", run("5", RAISED), " or 11", run("2", RAISED.replace("super", "sub")), " g of CO2.")
            ),
        ),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_other_ways_to_raise_lower_and_strike_out(files, name, content):
    assert files.paragraphs(name, content) == ["Nets held 10⁵ or 11₂ g of CO2."]


@pytest.mark.parametrize("markup", [r"\nicefrac{1}{2}", r"\SI{5}{\milli\gram}", r"5 \si{\gram}", r"\replaced{a}{b}"])
def test_latex_that_would_change_its_meaning_is_not_quoted(files, markup):
    assert "[…]" in files.document("a.tex", f"The nets held {markup} of the crabs.").text


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("held| |^1|^4|C", "held ¹⁴C"),
        ("Ca|^2|^+", "Ca²⁺"),
        ("10|^−|^3", "10⁻³"),
        ("5| |mol|^2", "5 mol²"),
        ("in| |2019|^4", "in 2019"),
        ("log|_1|_0|5", "log₁₀5"),
        ("and| |^1|<2| |of", "and […] of"),
    ],
)
def test_scripts_that_a_pdf_draws_sign_by_sign(printed, read):
    """^ raises a part, _ lowers it, and < sets it below the part before."""
    runs, left = [], 0
    for part in printed.split("|"):
        text, left = part.lstrip("^_<"), left - 4 * (part[0] == "<")
        size, baseline = (10, 0) if text == part else (7, -4 if part[0] == "^" else 3)
        runs += [Run(text, left, left + 4 * len(text), baseline, size, font_named("Times"), False)] * (text != " ")
        left += 4 * len(text)
    assert line_text(runs, 10, 0) == read


def test_characters_that_excel_and_r_escape():
    assert sentences("It<U+2019>s wet._x000D_\nIt is cold.") == ["It’s wet.", "It is cold."]


def test_line_breaks_and_shifted_text_in_word(files):
    lines = [f"Pia: {TIDE}", "<w:r><w:br/></w:r>", "Ben: Nets held", "<w:r><w:br/></w:r>", "10"]
    content = word_file(para(*lines, run("5", '<w:position w:val="8"/>'), " crabs."))
    assert files.paragraphs("a.docx", content) == [f"Pia: {TIDE}", "Ben: Nets held 10⁵ crabs."]


def test_signs_definitions_and_declarations_in_jats(files):
    date = "<pub-date date-type='{}'><year>{}</year></pub-date>"
    dates = date.format("pmc-release", 2021) + date.format("pub", 2020)
    body = (
        "<p>Each got 5 <inline-graphic/>g or 6 <private-char><glyph-data>01</glyph-data></private-char>g.</p>"
        "<p>The <abbrev>UK<def><p>a state</p></def></abbrev> has pools<mixed-citation>Lee 2019</mixed-citation>.</p>"
        "<sec sec-type='COI-statement'><title>Ties</title><p>One of us sells nets.</p></sec>"
    )
    document = files.document("a.xml", jats(body, dates))
    assert document.text == "Each got 5 […] g or 6 […] g.\n\nThe UK has pools."
    assert document.metadata["year"] == "2020"


def test_words_and_noises_in_tei(files):
    text = "<u><w>We</w><w>saw</w><pc>,</pc> <vocal><desc>laughs</desc></vocal> crabs.</u>"
    assert files.paragraphs("a.tei", f"<TEI><text><body><p>{text}</p></body></text></TEI>") == ["We saw, crabs."]


def test_names_with_dots_and_an_opening_initial():
    expected = ["It runs on ASP.NET and reads data.CSV from Shop.Com now.", "It works."]
    assert sentences(" ".join(expected)) == expected
    assert sentences("M. Dupont est venu. Il pleut.", "fr") == ["M. Dupont est venu.", "Il pleut."]
