import pytest

from differentia.corpus.formats import limits
from differentia.corpus.formats.kinds import kind_of
from differentia.corpus.formats.registry import read_file, read_files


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
    assert kind_of(files.write(name, content)) == expected


def test_bad_files_do_not_stop_the_rest_and_order_is_kept(files, pdf):
    pdf.paragraph(65, 100, "Rivers carry sand from the hills to the sea.")
    paths = [
        files.write("señal uno.PDF", pdf),
        files.write("cut.pdf", pdf.data()[:200]),
        files.folder / "missing.pdf",
        files.write("two.ris", "TY  - JOUR\nAB  - Café.\nER  -\nTY  - JOUR\nAB  - Mud.\nER  -".encode("cp1252")),
    ]
    notices = []
    found = list(read_files({path: path.suffix[1:].lower() for path in paths}, notices=notices))
    assert [path for path, _ in found] == [*paths, paths[-1]]
    assert [getattr(item, "text", None) for _, item in found] == [
        "Rivers carry sand from the hills to the sea.",
        None,
        None,
        "Café.",
        "Mud.",
    ]
    assert len(notices) == 1
    assert "two.ris" in notices[0]


def test_a_file_that_takes_too_long_is_skipped(files, monkeypatch):
    monkeypatch.setattr(limits, "seconds_for", lambda path: 0.01 if path.name == "slow.html" else 60)
    slow = files.write("slow.html", "<p>Sand moves.</p>" * 200_000)
    (_, skipped), (_, document) = read_files({slow: "html", files.write("quick.html", "<p>Sand moves.</p>"): "html"})
    assert "took longer than the limit" in skipped.reason
    assert document.text == "Sand moves."


def test_size_limit(files):
    path = files.write("huge.pdf", "%PDF-")
    with path.open("r+b") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    (skipped,), _ = read_file(path, "pdf")
    path.unlink()
    assert "above the size limit of 500 MB" in skipped.reason
