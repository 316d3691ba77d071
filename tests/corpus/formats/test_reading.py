import pytest

from differentia.corpus import stream_documents
from differentia.corpus._read import survey
from differentia.corpus.formats import limits
from differentia.corpus.formats.registry import format_of


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "%PDF-1.7\n", "pdf"),
        ("A.PDF", "anything", "pdf"),
        ("a.ris", "PMID- 1\nTI  - Sand\n", "medline"),
        ("a", "% Encoding: UTF-8\n@Book{a,\n title={Sand}}", "bibtex"),
        ("a.txt", "Write to me @home {soon}.", "text"),
        ("a.md", "Cite it so:\n```\n@book{a, title={Sand}}\n```", "markdown"),
        ("a.md", "<p align=center>A logo</p>\n\nText.", "markdown"),
        ("a.csv", 'text,group\n"Sand\nTY  - JOUR\nTI  - Mud",a\n', "table"),
        ("a.json", '[{"id": 1, "type": "article", "text": "Sand", "group": "a"}]', "json"),
        ("a.jsonl", '{"type": "book", "container-title": "Sand"}\n', "json"),
        ("a.xlsx", "PK\x03\x04", "xlsx"),
    ],
)
def test_recognition(files, name, content, expected):
    assert format_of(files.write(name, content)).name == expected


def test_bad_files_do_not_stop_the_rest_and_order_is_kept(files, pdf):
    pdf.paragraph(65, 100, "Rivers carry sand from the hills to the sea.")
    paths = [
        files.write("señal uno.PDF", pdf),
        files.write("cut.pdf", pdf.data()[:200]),
        files.write("two.ris", "TY  - JOUR\nAB  - Café.\nER  -\nTY  - JOUR\nAB  - Mud.\nER  -".encode("cp1252")),
    ]
    corpus = survey({"a": paths})
    texts = [document.text for document in corpus.documents]
    assert texts == ["Rivers carry sand from the hills to the sea.", "Café.", "Mud."]
    assert [item.source.endswith("cut.pdf") for item in corpus.skipped] == [True]
    assert "two.ris: line 2 is not valid UTF-8" in corpus.notices[0]


def test_a_file_that_takes_too_long_is_skipped(files, monkeypatch):
    monkeypatch.setattr(limits, "seconds_for", lambda path: 0.01 if path.name == "slow.html" else 60)
    slow = files.write("slow.html", "<p>Sand moves.</p>" * 200_000)
    skipped = []
    (document,) = stream_documents([slow, files.write("quick.html", "<p>Sand moves.</p>")], skipped)
    assert "took longer than the limit" in skipped[0].reason
    assert document.text == "Sand moves."


def test_size_limit(files):
    path = files.write("huge.pdf", "%PDF-")
    with path.open("r+b") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    (skipped,) = files.read(path)
    path.unlink()
    assert "above the size limit of 500 MB" in skipped.reason
