import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus.documents import Document, Skipped

ABSTRACT = "Müller's naïve café model explains 95% of the sales. It costs $5 to $10 a day."


def wrapped(text, indent):
    return f"\n{indent}".join(textwrap.wrap(text, 30, break_long_words=False, break_on_hyphens=False))


def ris(abstracts):
    head = "TY  - JOUR\nTI  - Coffee\nAU  - Ada Roe\nAU  - Bo Lee\nPY  - 2020///\nDO  - https://doi.org/10.1234/a_b\n"
    return "".join(f"{head}KW  - tea\nKW  - cake\nAB  - {wrapped(text, '')}\nER  - \n\n" for text in abstracts)


def medline(abstracts):
    head = "TI  - Coffee\nFAU - Ada Roe\nAU  - Roe A\nFAU - Bo Lee\nDP  - 2020 Feb\n"
    tail = "LID - S1 [pii]\nLID - 10.1234/a_b [doi]\nOT  - tea\nOT  - cake\n\n"
    return "".join(f"PMID- {n}\n{head}AB  - {wrapped(text, ' ' * 6)}\n{tail}" for n, text in enumerate(abstracts))


def web_of_science(abstracts):
    head = "PT J\nAF Ada Roe\n   Bo Lee\nTI Coffee\nPY 2020\nDI 10.1234/a_b\nDE tea; cake\n"
    records = "".join(f"{head}AB {wrapped(text, '   ')}\nER\n\n" for text in abstracts)
    return f"FN Clarivate Analytics Web of Science\nVR 1.0\n{records}EF\n"


def bibtex(abstracts):
    head = (
        "Title = {{C}offee}, author = {Ada Roe and\n Bo Lee}, year = 2020, doi = {10.1234/a\\_b}, keywords = {tea,cake}"
    )
    return "".join(
        f"@article{{k{n},\n{head},\nabstract = {{{wrapped(text, ' ')}}}}}\n" for n, text in enumerate(abstracts)
    )


def csl(abstracts):
    fields = {
        "type": "article-journal",
        "title": "Coffee",
        "author": [{"given": "Ada", "family": "Roe"}, {"literal": "Bo Lee"}],
        "issued": {"date-parts": [["2020", 2]]},
        "DOI": "10.1234/a_b",
        "keyword": "tea; cake",
    }
    return json.dumps([fields | {"abstract": text} for text in abstracts], ensure_ascii=False, indent=1)


WRITERS = [ris, medline, web_of_science, bibtex, csl]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format_gives_the_same_records_under_any_name(files, write, encoding, line_end):
    content = write([ABSTRACT, "", "Tea is cheaper."]).replace("\n", line_end).encode(encoding)
    records = files.items("export.txt", content)
    assert [record.text for record in records] == [ABSTRACT, "", "Tea is cheaper."]
    assert len({record.id for record in records}) == 3
    assert records[0].title == "Coffee"
    expected = {"authors": "Ada Roe; Bo Lee", "year": "2020", "doi": "10.1234/a_b", "keywords": "tea; cake"}
    assert expected.items() <= records[0].metadata.items()
    assert bool(files.notices) == (encoding == "cp1252")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(WRITERS),
    st.lists(
        st.lists(st.text("abéжAB12.,%#@=-", min_size=1, max_size=9), max_size=20).map(" ".join), min_size=1, max_size=4
    ),
)
def test_abstracts_survive(files, write, abstracts):
    abstracts = [text.replace("--", "-a") for text in abstracts]  # a dash in BibTeX
    assert [record.text for record in files.items("export.txt", write(abstracts))] == abstracts


@pytest.mark.parametrize(("write", "name"), [(ris, "a.ris"), (medline, "a.nbib"), (bibtex, "a.bib"), (csl, "a.json")])
@settings(max_examples=30, deadline=None, derandomize=True)
@given(start=st.integers(200, 600), length=st.integers(0, 60), insert=st.text('{}"\\$@\n -', max_size=4))
def test_damage_is_survived(files, write, name, start, length, insert):
    content = write([ABSTRACT] * 4)
    items = files.items(name, content[:start] + insert + content[start + length :])
    assert items
    assert not any("cannot be parsed" in item.reason for item in items if isinstance(item, Skipped))


def test_ris_without_closing_tags_and_with_a_banner(files):
    content = "Provider: A Library\nContent: text/plain\n\n" + ris(["One.", "Two."]).replace("ER  - \n", "")
    assert [record.text for record in files.items("export.txt", content)] == ["One.", "Two."]


def test_ris_files_joined_with_their_byte_order_marks(files):
    assert [record.text for record in files.items("all.ris", f"\ufeff{ris(['One.'])}\ufeff{ris(['Two.'])}")] == [
        "One.",
        "Two.",
    ]


def test_ris_that_passed_through_a_word_processor(files):
    assert files.paragraphs("a.ris", "TY  - JOUR\nAB\xa0 – Sand – and \x1b[32mmud\x1b[0m.\nER  -") == [
        "Sand – and mud."
    ]


def test_ris_abstract_in_several_fields(files):
    assert files.paragraphs("a.ris", "TY  - JOUR\nAB  - Aims.\nAB  - Results.\nER  -") == ["Aims.", "Results."]


def test_bibtex_markup_and_abbreviations(files):
    record = files.document(
        "a.bib",
        r"""@string{jc = "Journal of "}
        @article{a, journal = jc # {Caf\'{e}s}, author = {M{\"u}ller, J. and {Tea and Cake Ltd} and Gau\ss, C.},
        date = {2019-03-01}, groups = {Drinks},
        abstract = {A \emph{na\"{\i}ve} model---with $\alpha = 0.5$ \& CO$_2$---minimises $\sum_i x_i^2$ here.}}""",
    )
    assert record.text == "A naïve model—with α = 0.5 & CO2—minimises […] here."
    assert record.metadata["authors"] == "Müller, J.; Tea and Cake Ltd; Gauß, C."
    assert [record.metadata[name] for name in ("journal", "year", "groups")] == ["Journal of Cafés", "2019", "Drinks"]


def test_broken_and_repeated_bibtex_entries_are_accounted_for(files):
    first, broken, again, twice = files.items(
        "a.bib",
        "@article{a, abstract={One.}}\n@article{b, abstract={Never closed\n"
        "@article{a, abstract={Two.}}\n@article{c, note={x}, note={y}, abstract={Three.}}",
    )
    assert [first.text, again.text, twice.text] == ["One.", "Two.", "Three."]
    assert first.id != again.id
    assert broken.source.endswith("a.bib:2")
    assert "@article{b" in broken.reason


def test_files_without_records(files):
    assert "no records" in files.reason("a.ris", "Your session has expired.")
    assert "no records" in files.reason("a.bib", "% nothing here")
    assert "not valid JSON" in files.reason("a.json", csl([ABSTRACT])[:-20])
    assert "nested" in files.reason("a.json", csl([ABSTRACT])[:-1] + "," + "[" * 100_000)


@pytest.mark.parametrize(
    ("name", "records", "abstracts"),
    [
        ("zotero.ris", 10, 8),
        ("scopus.ris", 10, 10),
        ("webofscience.ris", 10, 7),
        ("pubmed-medline.txt", 50, 49),
        ("jabref.bib", 20, 19),
        ("mendeley.bib", 512, 313),
        ("zotero.biblatex.bib", 55, 21),
        ("N18-3011.tei.xml", 1, 1),
        ("2020.acl-main.207.tei.xml", 1, 1),
        ("PMC5828200.nxml", 1, 1),
        ("PMC6398430.nxml", 1, 1),
    ],
)
def test_real_exports(files, shared, name, records, abstracts):
    items = files.read(shared / "exports" / name)
    assert all(isinstance(item, Document) for item in items)
    assert (len(items), sum(bool(item.text) for item in items)) == (records, abstracts)
