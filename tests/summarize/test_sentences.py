"""Finding phrases in sentences, and judging whether a sentence can be read alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from differentia.summarize.selection.standalone import standalone
from differentia.summarize.tokens import find


@given(
    st.lists(st.integers(-1, 4), max_size=40),
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=4).map(tuple), max_size=6, unique=True),
)
def test_find_agrees_with_a_plain_scan(tokens, phrases):
    starts, which = find(np.array(tokens, dtype=int), phrases, 3)
    places = range(len(tokens))
    expected = [(i, k) for i in places for k, own in enumerate(phrases) if tuple(tokens[i : i + len(own)]) == own]
    assert sorted(zip(starts.tolist(), which.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "This makes the parser faster.",
        "However, the parser is slow.",
        "They are kept in a separate list.",
        "Table 2 shows the accuracy of each parser.",
        "The score in (3) is largest for short words.",
        "We tune the weights as described in Section 4.1.",
        "The parser uses the features described above.",
        "Words are kept (if they are frequent.",
        "Why do parsers fail on long sentences?",
    ],
)
def test_sentences_that_depend_on_their_context(text):
    assert standalone(text) <= 0.3


@pytest.mark.parametrize(
    "text",
    [
        "Thistles are weeds that farmers remove by hand.",
        "In this paper we describe a parser for noisy text.",
        "Vegetables such as leeks grow on a table of rock.",
        "First names are hard to tell from place names.",
        "Die Zimmer sind groß und sauber.",
    ],
)
def test_sentences_that_stand_alone(text):
    assert standalone(text) == 1
