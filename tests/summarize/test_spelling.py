"""Terms are whole, and written as the documents write them."""

import numpy as np
import pytest

from differentia.corpus import read
from differentia.summarize.tokens import occurrences
from differentia.summarize.words.spelling import spell

TEXT = """Results on en-de and en-fr use ROUGE-1, ROUGE-2 and ROUGE-L for graph-based summarization. Scores in Figure 2
follow Turney (2002) and use WordNet (Miller, 1995). Size matters, as a size 300 shows. Both LLMs and an LLM need QA."""
NEWS = "We read the Daily Mail and the English Gigaword. Both the Daily Mail and the plain Gigaword are long."


@pytest.fixture(scope="module")
def corpus():
    return read({"a": [TEXT], "b": ["Many follow Turney's idea, as Turney and Littman (2003) did with Turney.", NEWS]})


@pytest.mark.parametrize(
    ("typed", "written", "is_whole"),
    [
        ("rouge", "ROUGE", True),
        ("wordnet", "WordNet", True),
        ("size", "size", True),
        ("qa", "QA", True),
        ("graph based summarization", "graph-based summarization", True),
        ("based summarization", "based summarization", False),
        ("mail", "Mail", False),
        ("daily", "Daily", False),
        ("daily mail", "Daily Mail", True),
        ("gigaword", "Gigaword", True),
        ("en", "en", False),
        ("figure 2", "Figure 2", False),
        ("size 300", "size 300", False),
    ],
)
def test_a_term_is_judged_from_its_sentences(corpus, typed, written, is_whole):
    phrase = tuple(corpus.token_spans(typed)[0].tolist())
    sentences = np.unique(occurrences(corpus, np.arange(len(corpus.sentences)), [phrase])[0])
    assert spell(corpus, [[phrase]], [sentences]) == [(written, is_whole, written.lower())]


def test_an_acronym_and_its_plural_are_one_word(corpus):
    assert corpus.word_ids("llm").tolist() == corpus.word_ids("LLMs").tolist() != []
