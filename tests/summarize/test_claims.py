"""How strongly a sentence speaks for its group in an aspect, with the aspects given."""

import numpy as np

from differentia.corpus import read
from differentia.results.aspects import SentenceAspects
from differentia.results.learned import Learned
from differentia.summarize import Recipe, make_task
from differentia.summarize.selection.claims import Claims


def claims_of(groups):
    """A sentence that says "found" is a result, and any other a method."""
    corpus = read(groups, keep_duplicates=True, keep_boilerplate=True)
    is_result = np.array(["found" in corpus.sentence_text(row) for row in range(len(corpus.sentences))])
    chances = np.where(np.stack([~is_result, is_result], 1), 0.999, 0.001)
    names = ["method", "results"]
    aspects = SentenceAspects(
        names, names, ["approach", "finding"], chances, np.full(chances.shape, 2), np.zeros(len(chances), bool)
    )
    return Claims(make_task(corpus, Learned(aspects=aspects)), Recipe())


def test_a_word_marks_a_claim_only_in_the_aspect_where_the_groups_differ_in_it():
    ours = "We measured the shade in town. We found the shade to be cool. We found the bark to be cool."
    theirs = "We measured the paint in town. We found the shade to be cool. We found the tiles to be cool."
    claims = claims_of({"trees": [ours] * 8, "roofs": [theirs] * 8})
    trees = claims.task.corpus.group_index("trees")
    (method_shade, *_), (_, result_shade, result_bark) = (claims.on_subject(trees, each)[:3] for each in (0, 1))
    assert method_shade == result_bark == 1 and result_shade < 0.01


def test_a_cells_first_quote_mentions_an_entry_even_if_a_stronger_claim_does_not():
    ours = "We measured the shade of the bark in every street of the old town. "
    ours += "We found the bark of the plane trees to be cooler than the air around it."
    theirs = "We found the tiles of the flat roofs to be warmer than the air around them."
    claims = claims_of({"trees": [ours] * 8, "roofs": [theirs] * 8})
    corpus = claims.task.corpus
    shade = np.array([row for row in range(len(corpus.sentences)) if "shade" in corpus.sentence_text(row)])
    first, second = claims.quotes(corpus.group_index("trees"), "results", [shade])
    assert first.sentence in shade and "found" in corpus.sentence_text(second.sentence)
