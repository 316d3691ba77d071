"""Cleaning, sentence boundaries, and which sentences can be quoted."""

import itertools
import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from differentia.corpus.formats.markdown import without_markup
from differentia.corpus.text import Analyzer, quote, split_sentences
from differentia.corpus.text.batch import analyze
from differentia.corpus.text.mending import mend
from differentia.corpus.text.sentences import MAX_SENTENCE_CHARACTERS

PAPER = "The model finds the potential themes of a collection, and the semantic analysis shows that it works. " * 40


def sentences(text, language="en"):
    return [quote(text, start, end) for start, end in split_sentences(text, language)]


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("We ﬁnd it.", "We find it."),
        ("On summa-\nrization.", "On summarization."),
        ("On summa-\r\n  rization.", "On summarization."),
        ("A group-\nspecific word.", "A group-specific word."),
        ("On sum\u00admari\u00ad\nzation.", "On summarization."),
        ("In non-\nEnglish text.", "In non-English text."),
        ("Both pre-\nand post-war.", "Both pre- and post-war."),
        ("A tree-bank or a tree-\nbank.", "A tree-bank or a tree-bank."),
        ("A con- crete case is concrete.", "A concrete case is concrete."),
        ("Great location- close to town.", "Great location- close to town."),
        ("A cafe\u0301.", "A café."),
    ],
)
def test_words_are_mended(text, mended):
    assert sentences(text) == [mended]
    assert Analyzer().tokens(text) == Analyzer().tokens(mended)


@pytest.mark.parametrize(
    "expected",
    [
        ["Lee et al. (2019) use Eq. 3 in Fig. 2.", "It works."],
        ["See Tab. 4, Figs. 1 and 2, and Sec. IV for approx. 5 cases, e.g. BERT.", "Done!"],
        ["They are black and red, resp.", "The rest are (resp. seem) grey."],
        ["The answer was no.", "We left at 3.5 p.m. and slept."],
        ["It follows Lee et al.", "We do not."],
        ["It is given by […] and […].", "Next comes Eq. […] again."],
        ["great pool.", "we loved it.", "would go again"],
    ],
)
def test_boundaries(expected):
    assert sentences(" ".join(expected)) == expected


def test_boundaries_without_a_space():
    assert sentences("It helps.We show it.3 The end is in v2.1 Now.<br /><br />Good") == [
        "It helps.",
        "We show it.",
        "The end is in v2.1 Now.",
        "Good",
    ]


def test_wrapped_lines_are_joined_and_headings_are_not():
    first = "We compare the groups of papers that were collected from the Anthology by Smith and Jones in May of 2020."
    second = "The second sentence also runs well past the end of the line on which it starts, as most of them do."
    for width in (50, 60, 72, 80):
        text = (
            f"1 Introduction\n{textwrap.fill(f'{first} {second}', width)}\nRelated Work\n{textwrap.fill(first, width)}"
        )
        assert sentences(text) == ["1 Introduction", first, second, "Related Work", first]


def test_an_unclosed_bracket_does_not_swallow_the_paragraph():
    assert len(sentences(f"It opens (here. {PAPER} It closes) there.")) == 42


@pytest.mark.parametrize("unit", ["word ", "x", "(", "a-\n", "A. "])
def test_a_long_line_is_cut_and_nothing_is_lost(unit):
    text = unit * 15_000
    spans = split_sentences(text)
    assert max(end - start for start, end in spans) <= MAX_SENTENCE_CHARACTERS
    assert sum(text.count(unit[0], start, end) for start, end in spans) == 15_000


@pytest.mark.parametrize(
    ("sentence", "is_prose"),
    [
        ("We propose a model that finds the differences between groups (Lee et al., 2019).", True),
        ("The lexicon had 8,775 roots and 1,400 patterns, which is more than before (p < 0.05).", True),
        ("Figure 2 shows that the method works for most of the verbs.", True),
        ("3.1 Capturing the Semantic Correlations of Words.", False),
        ("A Study of the Effects of Pruning on Topic Models.", False),
        ("Slot filling and knowledge base population.", False),
        ("Table 2: Results of the models on the test set.", False),
        ("Baseline 0.61 0.72 0.55 and Ours 0.70 0.81 0.64 on the test set.", False),
        ("Then p(w | d) = x + y for all of the words w in d.", False),
        ("We ran the algorithm, which has the following steps:", False),
        ("that the words of the second sentence are in the first.", False),
        ("The system finds the poten tial opinions of a review.", False),
        ("The system finds thesemantic orientation of a review.", False),
        ("The relation is called the ?is-a? relation in this work.", False),
        ("Related Work The first of these systems was built by hand.", False),
        ("The weight is given by […] for each of the words.", False),
        ("The code for all of this is at https://example.org/code now.", False),
        ("We thank the reviewers for all of their helpful comments.", False),
    ],
)
def test_what_is_quoted_from_a_paper(sentence, is_prose):
    batch = analyze([f"{PAPER}\n\n{sentence}\n\n{PAPER}"], Analyzer())
    assert batch.is_prose[:40].all()
    assert batch.is_prose[40:-40].any() == is_prose


@pytest.mark.parametrize(
    "text",
    [
        "Great pool, friendly staff, huge rooms!",
        "Everything was perfect.",
        "we loved the view and would stay again :)",
        "The page shows <script>alert(1)</script> and [bold] text with $x_1$ or {{ 1 }} in the reviews.",
        "2 of us shared a room for $90 a night.",
        "Die Zimmer waren sauber und das Frühstück schmeckte ausgezeichnet.",
        "Мы изучаем различия между группами научных статей.",
        "我们提出了一种新的文本摘要方法。",
    ],
)
def test_informal_and_foreign_sentences_are_quoted(text):
    assert analyze([text], Analyzer()).is_prose.tolist() == [True]


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


pieces = ["We", "find", "ﬁ", "Eq.", "é", "猫。", "😀", "e.g.", "\r\n", "- ", *" \n\r\t.!?-\u00ad\u2028()\"'1"]
texts = st.lists(st.sampled_from(pieces), max_size=40).map("".join) | st.text(max_size=60)


@settings(max_examples=400)
@given(texts, st.sampled_from(["en", "de", "zh"]))
def test_sentences_are_ordered_verbatim_and_lose_no_word(text, language):
    spans = split_sentences(text, language)
    assert len(mend(text)) == len(text)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(one[1] <= other[0] for one, other in itertools.pairwise(spans))
    assert all(letters(quote(text, start, end)) == letters(text[start:end]) for start, end in spans)
    kept = letters("".join(text[start:end] for start, end in spans))
    assert [c for c in kept if not c.isdigit()] == [c for c in letters(text) if not c.isdigit()]  # footnote marks go


@given(st.lists(st.sampled_from(["a", "**", "```", "---\n", "<!--", "k: v\n", *"[]()!_`#>|\n "]), max_size=40))
def test_markdown_keeps_every_character_in_place(parts):
    text = "".join(parts)
    plain, _ = without_markup(text)
    assert all(new in (old, " ", "\n", "\u2060") for old, new in zip(text, plain, strict=True))


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_no_sentence_ends_inside_a_statistic(gap):
    first = f"Walls differed, F(2,{gap}17) = 4.2, and so did roofs, F(1,{gap}18) = 5.1, p = .02."
    text = f"{first} Moss explained it."
    assert [text[start:end] for start, end in split_sentences(text)] == [first, "Moss explained it."]


def test_colour_codes_are_no_words():
    text = "The \x1b[1;32mmoss\x1b[0m holds the rain."
    assert Analyzer().tokens(text) == ["the", "moss", "holds", "the", "rain"]
    assert quote(text, 0, len(text)) == "The moss holds the rain."
