"""Copies, similar documents and boilerplate, planted in text that has stock phrases of its own."""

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
def test_similar_documents_are_kept_as_one_family(change):
    own = texts(30)
    corpus = read({"a": [*own, *map(change, own[:5])], "b": texts(30, 1)})
    assert len(corpus.documents) == 65 and corpus.duplicates == corpus.skipped == []
    assert (corpus.families[:5] == corpus.families[30:35]).all() and len(set(corpus.families)) == 60
    assert "a[30] and a[0]" in corpus.notices[0]


PAPER = {"title": "On ponds", "authors": "Quill, Ada", "year": "2020", "doi": "10.1000/a"}
LONG, SHORT = texts(1, 5)[0], "Great hotel."


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ({"text": LONG}, {"text": LONG.upper()}, True),
        ({"text": SHORT}, {"text": SHORT}, False),
        ({"text": SHORT, "title": "Great"}, {"text": SHORT, "title": "Great"}, False),
        ({"text": SHORT, "doi": "10.1000/a"}, {"text": SHORT, "doi": "https://doi.org/10.1000/A"}, True),
        ({"text": LONG, "respondent": 1}, {"text": LONG, "respondent": 2}, False),
        (PAPER, PAPER | {"title": "Ponds", "text": f"{LONG} It ends here."}, True),
        (PAPER, PAPER | {"text": texts(1, 6)[0]}, False),  # another passage of the paper
        (PAPER, PAPER | {"doi": "", "title": "ON PONDS.", "authors": "Quill A", "text": f"So. {LONG}"}, True),
        (PAPER, PAPER | {"doi": "10.48550/arXiv.1", "year": "2019", "text": f"So. {LONG}"}, True),
        (PAPER, PAPER | {"doi": "10.1000/b"}, False),
        (PAPER, PAPER | {"doi": "", "year": "2021"}, False),
        (PAPER, PAPER | {"doi": "", "authors": "Reed, Ben"}, False),
        (PAPER, PAPER | {"doi": "", "title": "On lakes"}, False),
    ],
)
@pytest.mark.parametrize("group", ["a", "b"])
def test_only_the_same_work_is_a_copy_and_each_group_keeps_one(first, second, is_same, group):
    records = [{"group": "a", "text": LONG} | first, {"group": group, "text": LONG} | second]
    corpus = read([*records, {"group": "b", "text": "Dogs bark."}])
    assert len(corpus.duplicates) == is_same
    assert len(corpus.documents) == 3 - (is_same and group == "a") and len(set(corpus.works)) == 3 - is_same
    assert len(read([*records, {"group": "b", "text": "Dogs bark."}], keep_duplicates=True).documents) == 3


def test_a_form_letter_is_no_boilerplate():
    letter = texts(1, 2)[0]
    corpus = read({"a": [*texts(20), *(f"{letter} Signed {name}." for name in WORDS[:25])], "b": texts(20, 1)})
    assert len(set(corpus.families)) == 41 and not any("boilerplate" in notice for notice in corpus.notices)


@pytest.mark.parametrize(
    "line",
    [
        "Severe liver toxicity forced withdrawal in {number} patients.",
        "Overall survival rose from 12.{number} to 18.{number}.",
        "Adults received {number} mg twice daily.",
        "Trials published in English were eligible.",
        "This paper focuses on neural machine translation.",
        "The treebank contains articles from the Wall Street Journal, published in 1989.",
        "We searched the database for each article published online.",
        "The court held that the defendant had infringed the copyright of the painter.",
    ],
)
def test_what_authors_repeat_stays_even_beside_a_publishers_line(line):
    own = [f"{text} {line.format(number=i)}" for i, text in enumerate(texts(20))]
    marked = [f"{text} Reprinted with permission." for text in own]
    corpus, whole = read({"a": marked, "b": texts(20, 1)}), read({"a": own, "b": texts(20, 1)}, keep_boilerplate=True)
    assert corpus.vocabulary == whole.vocabulary and (corpus.counts != whole.counts).nnz == 0


def test_short_texts_that_differ_in_a_word_are_not_copies():
    reviews = [f"The room was very clean and the staff at the desk were {word}." for word in ("kind", "rude")]
    assert read({"a": [*texts(9), *reviews], "b": texts(9, 1)}).notices == []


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
    assert f"boilerplate in {2 * size // 3} documents" in notice and line.replace("{text}", "").split()[0] in notice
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
    source = {"a": [*own, own[0], edited(own[20], 0.03, 0)], "b": texts(40, 1)}
    whole = read(source)
    monkeypatch.setattr(analyse, "BATCH_CHARACTERS", 3000)
    parted = prepare(source, tmp_path / "corpus", processes=1)
    assert len(whole.documents) == 81 and "archive" not in whole.vocabulary
    assert (parted.notices, parted.duplicates, list(parted.documents)) == (
        whole.notices,
        whole.duplicates,
        list(whole.documents),
    )
    assert (parted.counts != whole.counts).nnz == 0 and (parted.families == whole.families).all()
    assert parted.sentence_text(len(whole.sentences) - 1) == whole.sentence_text(len(whole.sentences) - 1)


def test_a_label_that_no_list_knows_goes_and_its_sentence_can_be_quoted():
    own, others = texts(30), texts(30, 1)
    labelled = ["Take-home message: " + text.replace(". ", ". WHAT THIS ADDS: ", 1) for text in own]
    corpus, clean = read({"a": labelled, "b": others}), read({"a": own, "b": others})
    assert corpus.vocabulary == clean.vocabulary and (corpus.counts != clean.counts).nnz == 0
    assert [corpus.sentence_text(row) for row in range(6)] == [clean.sentence_text(row) for row in range(6)]
    assert corpus.sentences.length.tolist() == clean.sentences.length.tolist() and corpus.sentences.is_prose[:2].all()
    assert "“take-home message” (30)" in corpus.notices[0]
