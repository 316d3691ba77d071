"""Near-copies and boilerplate, planted in text that has stock phrases of its own."""

import itertools

import numpy as np
import pytest

from differentia.corpus import prepare, read
from differentia.corpus.assembly import analyse

WORDS = ["".join(letters) + "n" for letters in itertools.product("bdfgklmprt", "aiou", "bdklmrv", "aou")]


def texts(count, seed=0, sentences=6):
    """Random prose with Zipf's law, in which half of the sentences open alike."""
    random, chances = np.random.default_rng(seed), 1 / np.arange(5, len(WORDS) + 5)

    def sentence():
        opening = random.choice(["In this paper we show that the", "We show that a", "The", "This"])
        first, second = (" ".join(random.choice(WORDS, 5, p=chances / chances.sum())) for _ in range(2))
        return f"{opening} {first} is in the {second}."

    return [" ".join(sentence() for _ in range(sentences)) for _ in range(count)]


def edited(text, share, seed):
    random = np.random.default_rng(seed)
    return " ".join(random.choice(WORDS) if random.random() < share else word for word in text.split())


def test_plain_text_loses_nothing():
    source = {"a": texts(60), "b": texts(60, 1)}
    corpus = read(source)
    assert corpus.notices == [] and corpus.skipped == []
    assert (corpus.counts != read(source, keep_boilerplate=True, keep_duplicates=True).counts).nnz == 0


@pytest.mark.parametrize(
    "change",
    [lambda text: edited(text, 0.05, 0), lambda text: text[: len(text) * 3 // 4], lambda text: "Preprint. " + text],
)
def test_near_copies_count_once_and_are_named(change):
    own = texts(30)
    source = {"a": [*own, *map(change, own[:5])], "b": texts(30, 1)}
    corpus, clean = read(source), read({"a": own, "b": source["b"]})
    assert corpus.duplicates == [(f"a[{30 + i}]", f"a[{i}]") for i in range(5)]
    assert corpus.skipped[0].reason == "near-copy of a[0]" and "5 documents are near-copies" in corpus.notices[0]
    assert corpus.vocabulary == clean.vocabulary and (corpus.counts != clean.counts).nnz == 0
    assert list(corpus.documents) == list(clean.documents)
    assert len(read(source, keep_duplicates=True).documents) == 65


def test_a_text_copied_many_times_is_one_document_and_no_boilerplate():
    letter = texts(1, 2)[0]
    corpus = read({"a": [*texts(20), *(f"{letter} Signed {name}." for name in WORDS[:25])], "b": texts(20, 1)})
    assert len(corpus.documents) == 41 and not any("boilerplate" in notice for notice in corpus.notices)


def test_a_near_copy_in_another_group_counts_once_in_each():
    own = texts(10)
    corpus = read({"a": own, "b": [*texts(10, 1), own[0] + " It ends here.", own[0] + " Or it ends there."]})
    assert np.bincount(corpus.group_ids).tolist() == [10, 11]
    assert any("counts once in each" in notice for notice in corpus.notices)


def test_short_texts_that_differ_in_a_word_are_not_copies():
    reviews = [f"The room was very clean and the staff at the desk were {word}." for word in ("kind", "rude")]
    assert read({"a": [*texts(9), *reviews], "b": texts(9, 1)}).duplicates == []


@pytest.mark.parametrize(
    "line",
    [
        "{text} Further material is found in the online edition of the journal.",
        "{text} Reprinted with kind permission from {name} Press, volume {number}.",
        "{text} Communicated by {name}.",
        "Accepted manuscript, not yet edited. {text}",
        "{text} Trial registration: NCT{number}.",
    ],
)
@pytest.mark.parametrize("size", [6, 60])
def test_a_recurring_line_is_neither_counted_nor_quoted(line, size):
    own, others = texts(size), texts(size, 1)
    marked = [
        line.format(text=text, name=f"X{WORDS[i]}", number=100 + i) if i % 3 else text for i, text in enumerate(own)
    ]
    corpus, clean = read({"a": marked, "b": others}), read({"a": own, "b": others})
    assert corpus.vocabulary == clean.vocabulary and (corpus.counts != clean.counts).nnz == 0
    assert corpus.sentences.is_prose.sum() == clean.sentences.is_prose.sum()
    assert corpus.documents[1].text == marked[1]
    (notice,) = corpus.notices
    assert f"recurs in {2 * size // 3} documents" in notice and line.replace("{text}", "").split()[0] in notice
    assert read({"a": marked, "b": others}, keep_boilerplate=True).counts.sum() > clean.counts.sum()


def test_a_line_glued_to_a_sentence_goes_and_the_sentence_still_counts():
    own, others = texts(30), texts(30, 1)
    corpus = read({"a": [f"{text[:-1]} (record cut by our database)" for text in own], "b": others})
    assert (corpus.counts != read({"a": own, "b": others}).counts).nnz == 0


def test_short_messages_under_one_long_disclaimer_are_not_copies():
    disclaimer = (
        "This message and its attachments are confidential. If you received it by mistake, delete it and tell the "
        "sender at once. Any review, use or distribution by others is strictly prohibited. We accept no liability for "
        "damage caused by viruses. Opinions are those of the individual and not of the company."
    )
    corpus = read({"a": [f"{text} {disclaimer}" for text in texts(15, 0, 1)], "b": texts(30, 1, 1)})
    assert len(corpus.documents) == 45 and not {"confidential", "viruses"} & set(corpus.vocabulary)


def test_batches_and_the_disk_change_nothing(monkeypatch, tmp_path):
    own = [f"{text} Supplied under our archive scheme." for text in texts(40)]
    source = {"a": [*own, edited(own[0], 0.03, 0), edited(own[20], 0.03, 0)], "b": texts(40, 1)}
    whole = read(source)
    monkeypatch.setattr(analyse, "BATCH_CHARACTERS", 3000)
    parted = prepare(source, tmp_path / "corpus", processes=1)
    assert len(whole.documents) == 80 and "archive" not in whole.vocabulary
    assert (parted.notices, parted.duplicates, list(parted.documents)) == (
        whole.notices,
        whole.duplicates,
        list(whole.documents),
    )
    assert (parted.counts != whole.counts).nnz == 0
    assert parted.sentence_text(len(whole.sentences) - 1) == whole.sentence_text(len(whole.sentences) - 1)


def test_a_label_that_no_list_knows_goes_and_its_sentence_can_be_quoted():
    own, others = texts(30), texts(30, 1)
    labelled = ["Take-home message: " + text.replace(". ", ". WHAT THIS ADDS: ", 1) for text in own]
    corpus, clean = read({"a": labelled, "b": others}), read({"a": own, "b": others})
    assert corpus.vocabulary == clean.vocabulary and (corpus.counts != clean.counts).nnz == 0
    assert [corpus.sentence_text(row) for row in range(6)] == [clean.sentence_text(row) for row in range(6)]
    assert corpus.sentences.length.tolist() == clean.sentences.length.tolist() and corpus.sentences.is_prose[:2].all()
    assert "“take-home message” (30)" in corpus.notices[0]
