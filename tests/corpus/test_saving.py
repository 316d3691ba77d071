"""Array files and prepared corpora."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from differentia.corpus import Corpus, InputError, prepare, read
from differentia.corpus.assembly import analyse as collecting
from differentia.corpus.storage.arrayfile import is_array_file, read_arrays, write_arrays

ARRAYS = {
    "flags": np.array([True, False, True]),
    "strided": np.arange(12.0).reshape(3, 4).T[::2],
    "big-endian": np.arange(3, dtype=">i4"),
    "scalar": np.array(2.5, np.float32),
    "empty": np.zeros((0, 4), np.int64),
}


def assert_same(one, other):
    (arrays, header), (other_arrays, other_header) = one.to_arrays(), other.to_arrays()
    assert header == other_header
    np.testing.assert_equal(arrays, other_arrays)


def test_arrays_come_back_and_safetensors_reads_them(tmp_path):
    write_arrays(tmp_path / "a", ARRAYS, {"name": "é"})
    for mmap in (False, True):
        arrays, header = read_arrays(tmp_path / "a", mmap)
        np.testing.assert_equal(arrays, ARRAYS)
        assert header == {"name": "é"}
        assert arrays["strided"].flags.writeable != mmap and arrays["strided"].flags.aligned
    np.testing.assert_equal(safetensors.numpy.load_file(tmp_path / "a"), ARRAYS)


def test_a_file_that_safetensors_saved_again_opens(records, tmp_path):
    corpus = read(records)
    corpus.save(tmp_path / "a")
    with safetensors.safe_open(tmp_path / "a", "numpy") as file:
        metadata = file.metadata() | {"format": "np", "note": 'a "copy"'}
    safetensors.numpy.save_file(safetensors.numpy.load_file(tmp_path / "a"), tmp_path / "b", metadata)
    assert_same(read(tmp_path / "b"), corpus)


def test_every_truncation_is_noticed(tmp_path):
    write_arrays(tmp_path / "a", ARRAYS, {})
    whole = (tmp_path / "a").read_bytes()
    for size in range(0, len(whole), 7):
        (tmp_path / "a").write_bytes(whole[:size])
        with pytest.raises(InputError, match="truncated"):
            read_arrays(tmp_path / "a")
    assert is_array_file(tmp_path / "a")


@pytest.mark.parametrize("mmap", [False, True])
def test_no_flipped_bit_changes_what_is_read(tmp_path, mmap):
    write_arrays(tmp_path / "a", ARRAYS, header := {"kind": "test", "words": ["moss", 1.5]})
    whole, noticed = (tmp_path / "a").read_bytes(), 0
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        (path := tmp_path / str(place)).write_bytes(flipped)
        assert is_array_file(path)
        try:
            arrays, found = read_arrays(path, mmap)
        except InputError as error:
            noticed += "damaged" in str(error)
        else:  # in the word "checksums"
            np.testing.assert_equal(arrays, ARRAYS)
            assert found.items() >= header.items()
    assert noticed >= len(whole) - len("checksums")


def test_a_file_size_limit_leaves_each_output_whole_and_is_named(tmp_path):
    pytest.importorskip("resource")
    script = """
import resource, signal
from differentia.corpus import prepare, read
texts = {group: [f"Moss number{n} grows." for n in range(500)] for group in "ab"}
read({"a": ["Moss."], "b": ["Owls."]}).save("c")
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for write in (lambda: read(texts).save("c"), lambda: prepare(texts, "c")):
    try:
        write()
    except OSError as error:
        print(error.filename, error.strerror)
"""
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True)
    assert printed.splitlines() == [f"{name} File too large" for name in "cc"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c"]
    assert read(tmp_path / "c").vocabulary == ["moss", "owls"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_killed_prepare_leaves_nothing(tmp_path):
    script = """
import os, signal
from differentia.corpus import prepare
from differentia.corpus.assembly import analyse
analyse.BATCH_CHARACTERS = 1
def records():
    yield from ({"group": "ab"[n % 2], "text": f"Moss number{n} grows."} for n in range(20))
    os.kill(os.getpid(), signal.SIGKILL)
prepare(records(), "c", processes=1)
"""
    assert subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path).returncode == -9
    assert not list(tmp_path.iterdir())


def test_another_kind_of_file_is_refused(tmp_path):
    safetensors.numpy.save_file({"weights": np.ones(2)}, tmp_path / "a")
    with pytest.raises(InputError, match="not a file that differentia saved"):
        read_arrays(tmp_path / "a")


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    write_arrays(tmp_path / "a", ARRAYS, {"version": 1})

    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space left"):
        write_arrays(tmp_path / "a", ARRAYS, {"version": 2})
    assert read_arrays(tmp_path / "a")[1] == {"version": 1}
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


@pytest.mark.parametrize("processes", [1, 2])
def test_preparing_in_batches_equals_reading(records, tmp_path, monkeypatch, processes):
    source = [
        *records,
        {"group": "Bio", "text": "the of"},
        records[0] | {"id": "again"},
        {"group": "Bio", "text": "Yeast."},
    ]
    whole = read(source)
    monkeypatch.setattr(collecting, "BATCH_CHARACTERS", 1)
    prepared = prepare(source, tmp_path / "a.corpus", processes=processes)
    assert_same(prepared, whole)
    assert not any(array.flags.writeable for array in (prepared.counts.data, prepared.counts.indices))
    assert [path.name for path in tmp_path.iterdir()] == ["a.corpus"]


def test_a_small_input_starts_no_process(records, monkeypatch):
    monkeypatch.setattr(collecting, "map_in_processes", None)
    assert len(read(records, processes=8).documents) == 4


def test_a_broken_word_is_known_from_other_documents_in_any_order(monkeypatch):
    filler = "The river runs past the old mill and on to the sea. " * 400
    whole, broken = f"{filler}The sentiment of a sentiment is plain.", f"{filler}The sen timent is plain."
    monkeypatch.setattr(collecting, "BATCH_CHARACTERS", len(filler))  # a document each
    for texts in [whole, broken], [broken, whole]:
        corpus = read({"a": texts, "b": ["Boats sail."]}, keep_duplicates=True, keep_boilerplate=True, min_count=1)
        assert "sentiment" in corpus.vocabulary and "timent" not in corpus.vocabulary


def test_a_prepared_corpus_refuses_other_options(records, tmp_path):
    prepare(records, tmp_path / "a", preset="paper", stemmer="none", min_count=1)
    assert read([str(tmp_path / "a")], preset="paper").settings["stemmer"] == "none"
    with pytest.raises(InputError, match="already prepared, so language cannot change"):
        read(tmp_path / "a", language="de")


def test_saving_destroys_no_other_kind_of_file(records, write_jsonl, tmp_path):
    path = write_jsonl(records)
    with pytest.raises(InputError, match="will not overwrite"):
        prepare(path, path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        write_arrays(tmp_path / "pipe", ARRAYS, {})


def test_a_tokenizer_is_not_saved(records, tmp_path):
    corpus = prepare(records, tmp_path / "a", tokenizer=str.split)
    with pytest.raises(InputError, match="give the same function"):
        corpus.encode(["Quarks bind"])
    assert corpus.encode(["Quarks bind"], tokenizer=str.split).counts.sum() == 2


def test_newer_and_damaged_corpora_are_refused(records, tmp_path):
    arrays, header = read(records).to_arrays()
    write_arrays(tmp_path / "new", arrays, header | {"format": 9})
    with pytest.raises(InputError, match="new: the corpus was saved in format 9"):
        read(tmp_path / "new")
    with pytest.raises(InputError, match="damaged"):
        Corpus.from_arrays(arrays | {"counts.indices": arrays["counts.indices"] + 1000}, header)


def test_format_1_stays_readable():
    corpus = read(Path(__file__).parent / "fixtures" / "format-1.corpus")
    assert (corpus.groups, corpus.vocabulary) == (["cats", "dogs"], ["bark", "cats", "dogs", "find", "mice", "purr"])
    assert corpus.counts.toarray().tolist() == [[0, 2, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0]]
    assert corpus.sentence_text(1) == "The cats find mice."
    assert corpus.metadata_column("year") == ["2020", "2021"]
    assert (corpus.headings, set(corpus.sentences.heading)) == ([], {-1})
    assert corpus.encode("Barking.").counts.toarray().tolist() == [[1, 0, 0, 0, 0, 0]]
    for analyzer in (corpus.analyzer, corpus.analyzer.with_tokenizer(str.split)):
        assert analyzer.stems(["positive"]) == ["posit"]  # as its own words were counted


def test_format_2_stays_readable():
    corpus = read(Path(__file__).parent / "fixtures" / "format-2.corpus")
    assert (corpus.groups, corpus.vocabulary) == (["cats", "dogs"], ["bark", "cats", "dogs", "purr"])
    assert (corpus.headings, corpus.sentences.heading.tolist()) == (["results"], [0, -1])


@pytest.mark.parametrize("name", ["format-2-shared", "format-3"])
def test_a_saved_corpus_knows_which_document_two_groups_share(name):
    corpus = read(Path(__file__).parent / "fixtures" / f"{name}.corpus")
    assert corpus.metadata_column("id") == ["cats[0]", "cats[1]", "dogs[0]", "dogs[1]"]
    assert corpus.works[1] == corpus.works[2] and len(set(corpus.works)) == len(set(corpus.families)) == 3
