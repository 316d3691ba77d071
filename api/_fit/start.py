"""`init=`: an earlier fit, as a start for another."""

from os import PathLike

import numpy as np

from ..corpus import Corpus
from ..inference.options import Start
from .model import Fit, load


def start_of(init: "Fit | str | PathLike[str]", corpus: Corpus) -> Start:
    """Its topics, word by word; and its parameters too, if the words and groups are the same."""
    if not isinstance(init, Fit | str | PathLike):
        raise ValueError(f"init must be a Fit or the path of a saved one, not {type(init).__name__}")
    earlier = init if isinstance(init, Fit) else load(init)
    place = {word: index for index, word in enumerate(earlier.vocabulary)}
    columns = np.array([place.get(word, -1) for word in corpus.vocabulary])
    if (columns < 0).all():
        raise ValueError("the fit given as init has none of this corpus's words")
    topics = np.where(columns >= 0, earlier.topic_words[:, columns], earlier.topic_words.min(1, keepdims=True))
    same = earlier.vocabulary == corpus.vocabulary and earlier.groups == corpus.groups
    return Start(topics / topics.sum(1, keepdims=True), earlier.posterior.parameters if same else {})
