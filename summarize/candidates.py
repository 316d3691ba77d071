"""Which sentences may enter a summary, and how much a summary may hold."""

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError, check_count
from ..results.distributions import Distributions
from .query import on_subject, query_words
from .statistics.rates import split_by_group
from .task import Limit, Task

DEFAULT_WORDS = 250
MOST_CANDIDATES = 120_000  # shared among the groups, within these bounds for each:
GROUP_CANDIDATES = (1_000, 30_000)
LEAST_DOCUMENTS = 20  # in a sample, however long they are


def make_task(
    corpus: Corpus,
    distributions: Distributions | None = None,
    *,
    words: int | None = None,
    sentences: int | None = None,
    against: str | None = None,
    query: str | None = None,
    seed: int = 0,
) -> Task:
    """Check the options and gather each group's well-formed sentences; a huge group gives a sample of documents."""
    limit = _limit(words, sentences)
    _check_fit(corpus, distributions)
    reference = None if against is None else corpus.group_index(against)
    asked = None if query is None else query_words(corpus, query)
    rows = np.arange(len(corpus.sentences)) if asked is None else np.flatnonzero(on_subject(corpus, asked))
    owners = corpus.group_ids[corpus.sentences.document[rows]]
    most = int(np.clip(MOST_CANDIDATES // len(corpus.groups), *GROUP_CANDIDATES))
    random = np.random.default_rng(seed)
    candidates = [
        _sample(corpus, _well_formed(corpus, rows[own]), most, random)
        for own in split_by_group(owners, len(corpus.groups))
    ]
    return Task(corpus, distributions, candidates, corpus.sentences.length, limit, reference, asked, seed)


def _limit(words: int | None, sentences: int | None) -> Limit:
    if words is not None and sentences is not None:
        raise ValueError("give a limit in words or in sentences, not both")
    if sentences is not None:
        return Limit(check_count("sentences", sentences), "sentences")
    return Limit(DEFAULT_WORDS if words is None else check_count("words", words))


def _check_fit(corpus: Corpus, distributions: Distributions | None) -> None:
    shape = (len(corpus.groups), len(corpus.vocabulary))
    if shape[0] < 2:
        raise InputError(f"a comparison needs at least two groups, and there is only {corpus.groups}")
    if distributions is None:
        return
    if distributions.group_words.shape != shape:
        raise ValueError(f"group_words has shape {distributions.group_words.shape}; this corpus needs {shape}")
    if not np.isfinite(distributions.group_words).all():
        raise ValueError("group_words holds values that are not finite")


def _well_formed(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """The prose among the rows. Titles or notes have none, and then their lines must do."""
    prose = rows[corpus.sentences.is_prose[rows]]
    return prose if len(prose) else rows[corpus.sentences.length[rows] > 1]


def _sample(corpus: Corpus, rows: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """About `most` of the rows, as whole documents."""
    if len(rows) <= most:
        return rows
    _, documents, sizes = np.unique(corpus.sentences.document[rows], return_inverse=True, return_counts=True)
    order = random.permutation(len(sizes))
    kept = order[: max(int(np.searchsorted(np.cumsum(sizes[order]), most)), LEAST_DOCUMENTS)]
    return rows[np.isin(documents, kept)]
