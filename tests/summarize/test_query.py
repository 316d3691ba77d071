"""A query lists what differs on its subject, beyond what differs anyway. The differences are planted."""

from dataclasses import replace

import numpy as np
import pytest

from differentia.corpus import read
from differentia.summarize import compare_groups

FILLERS = [f"{first}{second}on" for first in ("bal", "cor", "dun", "fel", "gam", "hul") for second in "bdgkmpt"]
# A term's chance in a sentence on the subject, and in any other.
SHARED = {"metric": (0.5, 0.02), "systems": (0.1, 0.05)}
OWN = {
    "digests": {"summary": (0.8, 0.4), "rouge": (0.4, 0.02), "gold standard": (0.3, 0.01), "news": (0.2, 0.2)},
    "glosses": {"sense": (0.3, 0.5), "sense systems": (0.2, 0.02), "senseval": (0.3, 0.01), "noun": (0.3, 0.3)},
}
SHARED_IN_DIGESTS = {"systems": (0.3, 0.07)}  # as often as the glosses have it, with their phrase


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)

    def sentence(chances, on_subject):
        terms = [term for term, both in chances.items() if random.random() < both[not on_subject]]
        words = [*terms, *random.choice(FILLERS, 5), "evaluation" if on_subject else "design"]
        return f"The {' and the '.join(random.permutation(words))} are there."

    def document(name):
        chances = SHARED | OWN[name] | (SHARED_IN_DIGESTS if name == "digests" else {})
        return " ".join(sentence(chances, place % 5 == 0) for place in range(20))

    return read({name: [document(name) for _ in range(30)] for name in OWN})


def listed(comparison):
    return {group.name: {word.word for word in group.words} for group in comparison.groups}


def test_only_the_subjects_own_terms_are_listed(corpus):
    usual = listed(compare_groups(corpus))
    assert {"summary", "rouge", "news"} <= usual["digests"] and {"sense", "noun"} <= usual["glosses"]
    found = compare_groups(corpus, query="evaluation")
    assert listed(found) == {"digests": {"rouge", "gold standard"}, "glosses": {"senseval"}}
    assert all(word.q_value < 0.05 and word.low > 0 for group in found.groups for word in group.words)


def test_the_figures_count_only_the_subjects_sentences(corpus):
    (word,) = compare_groups(corpus, query="evaluation").groups[1].words
    texts = map(corpus.sentence_text, range(len(corpus.sentences)))
    assert word.uses == sum("senseval" in text and "evaluation" in text for text in texts)


def test_groups_dealt_at_random_get_no_word(corpus):
    random = np.random.default_rng(0)
    dealt = (replace(corpus, group_ids=random.permutation(corpus.group_ids)) for _ in range(20))
    assert sum(any(listed(compare_groups(each, query="evaluation", sentences=1)).values()) for each in dealt) <= 2


@pytest.mark.parametrize("query", [FILLERS[0], "news"])
def test_a_subject_with_nothing_of_its_own_gets_a_notice_and_no_word(corpus, query):
    found = compare_groups(corpus, query=query)
    assert not any(listed(found).values())
    assert any("no word is shown to mark 'digests'" in notice for notice in found.notices)
