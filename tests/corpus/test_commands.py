"""differentia inspect, differentia prepare, and the flags of reading."""

import json

import pytest

from differentia.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


def test_inspect_shows_sizes_repeats_and_losses(run, records, write_jsonl):
    records[0]["doi"] = "10.1000/b1"
    path = write_jsonl([*records, records[0] | {"id": "again"}, {"id": "blank", "group": "Bio", "text": ""}])
    status, out, _ = run("inspect", path)
    assert status == 0
    assert out.splitlines()[1].split()[:4] == ["Bio", "2", "3", "3"]
    assert "again repeats b1" in out and "line 6 (blank): no text" in out
    found = json.loads(run("inspect", path, "--format", "json")[1])
    assert (found["documents"], found["sentences"], len(found["skipped"])) == (4, 6, 2)


def test_inspect_works_where_compare_would_refuse(run, write_tree):
    status, out, _ = run("inspect", write_tree({"\x1b[31m[bold]/1.txt": "Cats purr.", "b/2.txt": ""}))
    assert status == 0
    assert "the group 'b' has no usable document" in out
    assert "\\x1b[31m[bold]" in out and "\x1b" not in out


def test_inspect_shows_one_cleaned_document(run, write_tree):
    tree = write_tree({"a/one.txt": "Results\nWe ﬁnd that summa-\nrization helps.", "b/two.txt": "Dogs bark."})
    assert run("inspect", tree, "--document", "one")[1].endswith("Results\n\nWe find that summarization helps.\n")
    assert "- Results\n+ We find" in run("inspect", tree, "--document", "1", "--sentences")[1]
    status, _, err = run("inspect", tree, "--document", "txt")
    assert status == 2 and "2 documents match" in err


def test_prepare_writes_a_source(run, records, write_jsonl, tmp_path):
    (tmp_path / "mine.py").write_text("def words(sentence):\n    return sentence.split()[:1]\n")
    flags = ["--keyword", "life=protein", "--keyword", "quark", "--tokenizer", f"{tmp_path / 'mine.py'}:words"]
    status, out, err = run("prepare", write_jsonl(records), "--output", tmp_path / "a.corpus", *flags)
    assert (status, out) == (0, "") and "matches no group" in err
    found = json.loads(run("inspect", tmp_path / "a.corpus", "--format", "json")[1])
    assert [group["name"] for group in found["groups"]] == ["life", "quark"]
    assert found["commonest_words"] == ["cells", "gluons", "proteins", "quarks"]


def test_bad_input_exits_2_and_writes_nothing(run, records, write_jsonl, tmp_path):
    status, _, err = run("prepare", write_jsonl(records[:2]), "--output", tmp_path / "a.corpus")
    assert status == 2 and "only one group, 'Bio'" in err
    assert [path.name for path in tmp_path.iterdir()] == ["papers.jsonl"]
