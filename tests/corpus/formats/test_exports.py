"""The same two model-written records as each database and reference manager exports them."""

# ruff: noqa: E501 (a record reads best on one line)
import csv
import io
import json

import pytest

from differentia.corpus import InputError, read, stream_documents
from differentia.corpus._read import survey
from differentia.corpus.sources.aliases import with_aliases
from differentia.corpus.text.abstracts import read_abstract

MOSS = "Moss holds the rain on old walls. It dries in a day of wind."
RECORDS = [
    ("Moss on walls", "2018", "10.5555/m.1", MOSS),
    ("Owls in barns", "2021", "10.5555/o.2", "Owls hunt the mice of barns at dusk."),
]
EXPECTED = [(title, year, doi, text, 2) for title, year, doi, text in RECORDS]


def each(template, before="", after=""):
    return (
        before + "".join(template.format(n=n, t=t, y=y, d=d, a=a) for n, (t, y, d, a) in enumerate(RECORDS, 1)) + after
    )


def table(header, authors, doi="{}", **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(
        [header, *([t, authors, y, doi.format(d), a] for t, y, d, a in RECORDS)]
    )
    return out.getvalue()


def openalex(t, y, d, a):
    index = {}
    for place, word in enumerate(a.split()):
        index.setdefault(word, []).append(place)
    people = [{"author": {"id": "A1", "display_name": name}} for name in ("Una Fern", "Ivo Birch")]
    cited = {"doi": f"https://doi.org/{d}", "display_name": t, "publication_year": int(y), "type": "article"}
    return cited | {"authorships": people, "abstract_inverted_index": dict(sorted(index.items()))}


def crossref(t, y, d, a):
    people = [{"given": "Una", "family": "Fern", "affiliation": []}, {"name": "Wall Trust"}]
    text = f"<jats:title>Abstract</jats:title>\n<jats:p>{a}</jats:p>"
    return {
        "DOI": d,
        "title": [t],
        "type": "journal-article",
        "author": people,
        "issued": {"date-parts": [[int(y), 3]]},
        "abstract": text,
    }


def scholar(t, y, d, a):
    people = [{"authorId": "1", "name": "Una Fern"}, {"authorId": None, "name": "Ivo Birch"}]
    return {"paperId": "p", "externalIds": {"DOI": d}, "title": t, "abstract": a, "year": int(y), "authors": people}


def pages(make, wrap):
    return [wrap([make(*record)]) for record in RECORDS]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


ATOM = (
    '<?xml version="1.0"?>\n<feed xmlns="http://www.w3.org/2005/Atom" xmlns:x="http://arxiv.org/schemas/atom"><entry>'
    "<updated>2024-01-01</updated><published>{y}-05-01</published><title>{t}</title><summary>  {a}\n</summary>"
    "<author><name>Una Fern</name></author><author><name>Ivo Birch</name></author><x:doi>{d}</x:doi></entry></feed>\n"
)
CROSSREF_PAGES = pages(crossref, lambda items: {"message-type": "work-list", "message": {"facets": {}, "items": items}})
EXPORTS = {
    "endnote.enw": each("%0 Journal Article\n%A Fern, Una\n%A Birch, Ivo\n%T {t}\n%D {y}\n%K a\nb\n%R {d}\n%X {a}\n\n"),
    "endnote.txt": each("Reference Type:  Journal Article\nAuthor: Fern, Una and Birch, Ivo\nYear: {y}\nTitle: {t}\nDOI: {d}\nAbstract: {a}\nNotes: x\n\n"),
    "endnote.xml": each(
        "<record><contributors><authors><author>Fern, Una</author><author>Birch, Ivo</author></authors></contributors>"
        "<titles><title><style>{t}</style></title></titles><dates><year>{y}</year></dates><abstract><style>{a}</style>"
        "</abstract><electronic-resource-num>{d}</electronic-resource-num></record>",
        '<?xml version="1.0" encoding="UTF-8" ?><xml><records>',
        "</records></xml>",
    ),
    "refworks.txt": each("RT Journal Article\nSR Electronic(1)\nA1 Fern,Una\nA1 Birch,Ivo\nT1 {t}\nYR {y}\nAB {a}\nDO {d}\n\n"),
    "embase.txt": each("RECORD {n}\nTITLE\n  {t}\nAUTHOR NAMES\n  Fern U.\n  Birch I.\nSOURCE\n  Walls ({y}) 4\nABSTRACT\n  {a}\nDOI\n  {d}\n\n", "SEARCH QUERY\nmoss\n\n"),
    "embase-rows.csv": each('"TITLE","{t}"\n"AUTHOR NAMES","Fern U.","Birch I."\n"PUBLICATION YEAR","{y}"\n"ABSTRACT","{a}"\n"DOI","{d}"\n\n'),
    "ovid.txt": each("<{n}>\nAccession Number\n  7\nTitle\n  {t}\nAuthors\n  Fern U; Birch I\nAbstract\n  {a}\nDigital Object Identifier\n  https://dx.doi.org/{d}\nYear of Publication\n  {y}\n\n"),
    "ovid.ris": each("{n}.\nTY  - JOUR\nT1  - {t}\nA1  - Fern, U\nA1  - Birch, I\nY1  - {y}//\nN2  - {a}\nL3  - {d}\nER  - \nNL  - W\n\nLink: x\n\n"),
    "cochrane.txt": each("Record #{n} of 2\nID: CN-{n}\nAU: Fern U\nAU: Birch I\nTI: {t}\nYR: {y}\nAB: {a}\nDOI: {d}\n\n"),
    "cochrane-ris.txt": each('Record #{n} of 2\nContent: text/plain; charset="UTF-8"\n\nTY  -  JOUR\nA1  -  Fern, U\nA1  -  Birch, I\nT1  -  {t}\nPY  -  {y}\nUR  -  https://doi.org/{d}\nN2  -  {a}\nER  -  \n\n'),
    "proquest.txt": each("_" * 60 + "\n\n{t}\n\nAuthor: Fern, Una; Birch, Ivo\n\nAbstract: {a}\n\nTitle: {t}\n\nPublication year: {y}\n\nDOI: {d}\n\n"),
    "eric.nbib": each("OWN - ERIC\nTI  - {t}\nAU  - Fern, Una\nAU  - Birch, Ivo\nDP  - {y}\nAB  - {a}\nAID - S1 [pii]\nLID - {d} [doi]\n\n"),
    "pubmed.txt": each(
        "{n}. J Walls. {y} Mar;4(2):1-9. doi: {d}.\n\n{t}\n\nFern U(1), Birch I(2).\n\nAuthor information:\n(1)Wall Trust."
        "\n\nComment in\n    J Walls. 2022;5:1.\n\n{a}\n\n© {y} Wall Trust.\n\nDOI: {d}\nPMID: {n} [Indexed for MEDLINE]\n\n"
        "Conflict of interest statement: None.\n\n\n"
    ),
    "inherited.bib": each("@inproceedings{{a{n}, title={{{t}}}, author={{Una Fern and Ivo Birch}}, doi={{{d}}}, crossref={{P{n}}}, abstract={{{a}}}}}\n@proceedings{{p{n}, title={{Walls}}, year={y}}}\n"),
    "arxiv.xml": each(ATOM),
    "openalex.jsonl": lines(openalex(*record) for record in RECORDS),
    "openalex-list.json": json.dumps([openalex(*record) for record in RECORDS], indent=1),
    "openalex-pages.jsonl": lines(pages(openalex, lambda works: {"meta": {"count": 2}, "results": works, "group_by": []})),
    "crossref-pages.json": json.dumps(CROSSREF_PAGES),
    "crossref-joined.json": "".join(json.dumps(page, indent=2) for page in CROSSREF_PAGES),
    "crossref-works.jsonl": lines({"message-type": "work", "message": crossref(*record)} for record in RECORDS),
    "scholar-pages.jsonl": lines(pages(scholar, lambda papers: {"total": 2, "data": papers})),
    "scholar-batch.json": json.dumps([scholar(*RECORDS[0]), None, scholar(*RECORDS[1])]),
    "lens.csv": table(["Title", "Author/s", "Publication Year", "DOI", "Abstract"], "Una Fern; Ivo Birch"),
    "embase.csv": table(["Title", "Author Names", "Publication Year", "DOI", "Abstract"], "Fern U., Birch I."),
    "cochrane.csv": table(["Title", "Author(s)", "Year", "DOI", "Abstract"], "Fern, U; Birch, I"),
    "dimensions.csv": table(["Title", "Authors", "PubYear", "DOI", "Abstract"], "Fern, Una; Birch, Ivo"),
    "covidence.csv": table(["Title", "Authors", "Published Year", "DOI", "Abstract"], "Fern, U.; Birch, I."),
    "refworks.tsv": table(["Title Primary", "Authors, Primary", "Pub Year", "DOI", "Abstract"], "Fern,U.;Birch,I.", delimiter="\t"),
    "openalex.csv": table(["display_name", "authorships.author.display_name", "publication_year", "doi", "abstract"], "Una Fern|Ivo Birch", "https://doi.org/{}"),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_records(tmp_path, name):
    for encoding, line_end in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
        (tmp_path / f"{encoding} {name.upper()}").write_bytes(EXPORTS[name].replace("\n", line_end).encode(encoding))
    found = [
        (d.title, d.metadata["year"], d.metadata["doi"], d.text, len(d.metadata["authors"].split("; ")))
        for d in stream_documents(tmp_path)
    ]
    assert found == EXPECTED * 3


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (each("Fern U.\n{t}\n({y}) Walls\n\nABSTRACT: {a}\n\n", "Scopus\nEXPORT DATE: 2 May 2024\n\n"), "Scopus"),
        (each("{n}: Fern U. {t}. J Walls. {y};4:1. doi: {d}. PMID: {n}.\n\n"), "PubMed"),
        (each("Una Fern,\n{t},\nWalls,\n{y},\nAbstract: {a}\nKeywords: walls\n\n"), "a database"),
    ],
)
def test_other_files_of_many_records_are_refused(files, text, name):
    assert f"plain text of {name}" in (reason := files.reason("a.txt", text)) and "RIS" in reason


def test_a_paper_with_a_title_line_is_one_document(tmp_path):
    (tmp_path / "a.txt").write_text(text := f"Title: Moss\nAuthor: Una Fern\n\nAbstract: {MOSS}\n\n{MOSS}")
    assert [document.text for document in stream_documents(tmp_path / "a.txt")] == [text]


def test_pubmeds_other_abstract_stands_in(files):
    other = f"<OtherAbstract Language='spa'><AbstractText>El musgo.</AbstractText></OtherAbstract><OtherAbstract Language='eng'><AbstractText>{MOSS}</AbstractText></OtherAbstract>"
    text = f"<PubmedArticleSet><PubmedArticle><MedlineCitation>{other}</MedlineCitation></PubmedArticle></PubmedArticleSet>"
    assert files.document("a.xml", text).text == MOSS


SPANISH = "El musgo retiene la lluvia en los muros de la ciudad y se seca con el viento. Los muros que lo tienen son los más frescos de todos."


@pytest.mark.parametrize(
    "exported",
    [
        f"{MOSS} [ABSTRACT FROM AUTHOR]\n\nCopyright of Walls is the property of Fern Press and its content may not be copied. However, users may print it.",
        f"{MOSS} © The Author(s) 2018. This article is distributed under a licence that " + "lets anyone share it and " * 20 + "more.",
        f"{MOSS} Copyright Published by Fern B.V.",
        f"{MOSS} [copyright] 2018 The Wall Trust.",
        f"{MOSS}Copyright © 2018 Fern Ltd. All rights reserved.",
        f"© 2018 Fern & Sons, Ltd. All rights reserved. {MOSS}",
        f"© 2018 The Authors{MOSS}",
        f"{MOSS} (PsycInfo Database Record (c) 2018 APA, all rights reserved) Abstract (Spanish) {SPANISH}",
        f"{SPANISH} {MOSS}",
        f"{MOSS}\n\n苔藓能留住旧墙上的雨水，刮一天风就干了。有苔藓的墙是最凉快的，因此城市里的旧墙值得保留下来。",
        f"&lt;p&gt;{MOSS}&lt;/p&gt;",
        f"<h4>Abstract</h4><ns3:p>{MOSS}</ns3:p><CopyrightInformation>Fern Press.</CopyrightInformation>",
    ],
)  # fmt: skip
def test_additions_to_an_abstract_are_not_text(exported):
    assert read_abstract(exported) == (MOSS, ())


@pytest.mark.parametrize(
    "text",
    [
        f"{MOSS} We used a Dampstick© probe on each of them.",
        f"{MOSS} Copyright law does not cover it.",
        f"{MOSS} We compare (a) 2017, (b) 2018 and (c) 2019 in the data.",
        f"{MOSS} It grows in Rio de Janeiro, Santiago de Chile, La Paz and Ciudad de la Habana on the walls.",
        f"{MOSS} The <unk> token stands for a < b.",
        SPANISH,
    ],
)
def test_an_abstracts_own_text_stays(text):
    assert read_abstract(text)[0] == text


def test_the_language_chooses_between_two_abstracts():
    assert (
        read_abstract(f"{MOSS} The walls that have it are the coolest of all of the walls. {SPANISH}", "es")[0]
        == SPANISH
    )


def test_placeholders_are_missing_values():
    corpus = survey([{"group": "NA", "abstract": text, "authors": "NA", "doi": "NA"} for text in ("NA", "n/a", MOSS)])
    assert [item.reason for item in corpus.skipped] == ["no abstract"] * 2
    assert (corpus.groups, corpus.documents[0].id, corpus.documents[0].metadata) == (
        ["NA"],
        "record 3",
        {"group": "NA"},
    )


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Fern U, van Birch IJ.", 2), ("Fern, U., Birch, I. J., & Oak, A.", 3), ("Una Fern, Ivo Birch", 2),
        ("['Una Fern', \"Ivo O'Birch\"]", 2), ("van Fern, Una B.", 1), ("Fern, U., Jr.", 1),
        ("Department of Walls and Old Barns", 1),
    ],
)  # fmt: skip
def test_authors_are_told_apart(typed, names):
    assert len(with_aliases({"authors": typed})["authors"].split("; ")) == names


def test_extra_cells_count_only_where_they_can_shift_the_text(tmp_path):
    (path := tmp_path / "a.csv").write_text(f'group,text,funding,eid\na,"{MOSS}","One","Two",e1\nb,Owls hunt.,,e2\n')
    corpus = read(path)
    assert [(d.id, d.text) for d in corpus.documents] == [("record 1", MOSS), ("e2", "Owls hunt.")]
    assert "line 2: more cells" in corpus.notices[0]
    path.write_text("group,text,funding\na,Moss holds rain, and dries.,One\n")
    with pytest.raises(InputError, match="line 2: 4 cells"):
        read(path)


@pytest.mark.parametrize(
    ("name", "export"),
    [
        ("a.bib", each("@article{{k{n}, title={{{t}}}, year={y}, file={{PDF:files/{n}/Full Text.pdf:application/pdf}}}}\n")),
        ("a.ris", each("TY  - JOUR\nTI  - {t}\nPY  - {y}\nAB  - {a}\nL1  - files/{n}/Full%20Text.pdf\nER  - \n")),
        ("a.csv", each('{t},{y},{a},C:\\Zotero\\storage\\{n}\\Full Text.pdf\n', "Title,Year,Abstract Note,File Attachments\n")),
    ],
    ids=["bib", "ris", "csv"],
)  # fmt: skip
def test_a_record_and_its_attachment_are_one_paper(tmp_path, new_pdf, name, export):
    (tmp_path / name).write_text(export)
    texts = ["Rivers carry sand from the hills to the sea.", "Barns keep the hay dry through a long winter."]
    for number, text in enumerate(texts, 1):
        (pdf := new_pdf()).paragraph(65, 100, text)
        (tmp_path / "files" / str(number)).mkdir(parents=True)
        (tmp_path / "files" / str(number) / "Full Text.pdf").write_bytes(pdf.data())
    for corpus in (survey(tmp_path), read(tmp_path, ranges="..2019,2020-")):
        found = [(d.title, d.metadata["year"], d.text) for d in corpus.documents]
        assert found == [(title, year, text) for (title, year, _, _), text in zip(RECORDS, texts, strict=True)]
        assert not corpus.skipped
    assert corpus.group_ids.tolist() == [0, 1]


def test_groups_may_have_the_names_that_services_give_their_pages(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"methods": [{"text": MOSS}], "results": [{"text": "Owls hunt."}]}))
    assert read(tmp_path / "a.json").groups == ["methods", "results"]
