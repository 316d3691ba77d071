"""A small model-written collection, and ways to write it to disk."""

import csv
import json

import openpyxl
import pytest


@pytest.fixture
def records():
    rows = [
        ("b1", "Bio", "2011", "Cell growth", 'Müller\'s naïve café model explains the "timing" of cells, in short.'),
        ("b2", "Bio", "2016", "Protein folding", "Proteins fold into shapes; chaperones help them. Cells need both."),
        ("p1", "Physics", "2014", "Quark matter", "Quarks bind into hadrons. Gluons carry the force between quarks."),
        ("p2", "Physics", "2021", "Light and cells", "Photons scatter from electrons and lose energy in the process."),
    ]
    return [dict(zip(("id", "group", "year", "title", "text"), row, strict=True)) for row in rows]


@pytest.fixture
def write_jsonl(tmp_path):
    def write(records, name="papers.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write


@pytest.fixture
def write_csv(tmp_path):
    def write(rows, name="papers.csv", encoding="utf-8", **dialect):
        if isinstance(rows[0], dict):
            rows = [list(rows[0]), *(list(row.values()) for row in rows)]
        with (tmp_path / name).open("w", newline="", encoding=encoding) as file:
            csv.writer(file, **dialect).writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.fixture
def write_tree(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / "tree" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "tree"

    return write


@pytest.fixture
def content():
    """What must not depend on how a collection was saved."""

    def of(corpus):
        return {
            "groups": [corpus.groups[group] for group in corpus.group_ids],
            "vocabulary": corpus.vocabulary,
            "counts": corpus.counts.toarray().tolist(),
            "sentences": [corpus.sentence_text(i) for i in range(len(corpus.sentences))],
        }

    return of
