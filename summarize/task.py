"""What every sentence selector is given (its candidates and its limit), and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.errors import check_count
from ..results.aspects import SentenceAspects
from ..results.distributions import Distributions
from ..results.learned import Learned
from .scope import Scope, make_scope
from .statistics import split_by_group

DEFAULT_WORDS = 250
MOST_CANDIDATES = 120_000  # shared among the groups, within these bounds for each:
GROUP_CANDIDATES = (1_000, 30_000)
LEAST_DOCUMENTS = 20  # in a sample, however long they are


class Pick(NamedTuple):
    """A chosen sentence, by its index among all the corpus's sentences."""

    sentence: int
    score: float


@dataclass(frozen=True)
class Limit:
    """The most that one group's summary may hold."""

    size: int
    unit: Literal["words", "sentences"] = "words"


@dataclass(frozen=True, eq=False)
class Task(Scope):
    """The data to compare, what was learned from it, and the budget of each group's summary.

    A summary holds only its group's `candidates`, and their `costs` sum to `limit.size` at most.
    """

    distributions: Distributions | None
    aspects: SentenceAspects | None
    candidates: list[np.ndarray]  # for each group, its well-formed sentences on the subject, ascending; may be empty
    limit: Limit

    @property
    def lengths(self) -> np.ndarray:
        """The words of each of the corpus's sentences, split at white space."""
        return self.corpus.sentences.length

    @cached_property
    def costs(self) -> np.ndarray:
        """How much of the limit each of the corpus's sentences takes."""
        return self.lengths if self.limit.unit == "words" else np.ones_like(self.lengths)


Selector = Callable[[Task], list[list[Pick]]]  # one list a group, in reading order

# A redundancy control: given a shortlist of sentence indices, the ids of the facts that each states.
FactFinder = Callable[[Corpus, np.ndarray], Sequence[Sequence[int]]]


def make_task(
    corpus: Corpus,
    learned: Learned | Distributions | None = None,
    *,
    words: int | None = None,
    sentences: int | None = None,
    **options: Any,
) -> Task:
    """Check the options and gather each group's well-formed sentences. A huge group gives a sample of documents.

    Args:
        corpus: The documents.
        learned: What was fitted to them, or only its word distributions.
        words: The most words in each summary.
        sentences: Or the most sentences.
        **options: `against`, `query`, `cluster`, `adjust` and `seed`, as for `compare`.
    """
    learned = learned if isinstance(learned, Learned) else Learned(learned)
    limit, scope = _limit(words, sentences), make_scope(corpus, **options)
    if learned.distributions is not None:
        _check_fit(corpus, learned.distributions.group_words)
    rows = scope.sentences[scope.design.weights[corpus.sentences.document[scope.sentences]] > 0]
    most = int(np.clip(MOST_CANDIDATES // len(corpus.groups), *GROUP_CANDIDATES))
    random = np.random.default_rng(scope.seed)
    candidates = [
        _sample(corpus, _well_formed(corpus, rows[own]), most, random)
        for own in split_by_group(scope.groups_of(rows), len(corpus.groups))
    ]
    data = corpus, scope.design, scope.against, scope.query, scope.subject, scope.seed
    return Task(*data, learned.distributions, learned.aspects, candidates, limit)


def _limit(words: int | None, sentences: int | None) -> Limit:
    if words is not None and sentences is not None:
        raise ValueError("give a limit in words or in sentences, not both")
    if sentences is not None:
        return Limit(check_count("sentences", sentences), "sentences")
    return Limit(DEFAULT_WORDS if words is None else check_count("words", words))


def _check_fit(corpus: Corpus, group_words: np.ndarray) -> None:
    shape = (len(corpus.groups), len(corpus.vocabulary))
    if group_words.shape != shape:
        raise ValueError(f"group_words has shape {group_words.shape}; this corpus needs {shape}")
    if not np.isfinite(group_words).all():
        raise ValueError("group_words holds values that are not finite")


def _well_formed(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """Return the prose among the rows. Titles or notes have none, and then their lines must do."""
    prose = rows[corpus.sentences.is_prose[rows]]
    return prose if len(prose) else rows[corpus.sentences.length[rows] > 1]


def _sample(corpus: Corpus, rows: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Return about `most` of the rows, as whole documents."""
    if len(rows) <= most:
        return rows
    _, documents, sizes = np.unique(corpus.sentences.document[rows], return_inverse=True, return_counts=True)
    order = random.permutation(len(sizes))
    kept = order[: max(int(np.searchsorted(np.cumsum(sizes[order]), most)), LEAST_DOCUMENTS)]
    return rows[np.isin(documents, kept)]
