"""What every sentence selector is given (its candidates and its limit), and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError, check_count
from ..results.aspects import SentenceAspects
from ..results.distributions import Distributions
from .query import on_subject
from .statistics.design import Design
from .statistics.fields import make_design
from .statistics.rates import split_by_group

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
class Task:
    """One summary for each group. A summary holds only its group's `candidates`, whose `costs` sum to `limit.size`
    at most. Per-sentence arrays cover every sentence of the corpus."""

    corpus: Corpus
    distributions: Distributions | None
    candidates: list[np.ndarray]  # for each group, its well-formed sentences, ascending; may be empty
    lengths: np.ndarray  # each sentence's words, split at white space
    limit: Limit
    against: int | None = None  # compare every other group with this one, and this one with the rest
    query: np.ndarray | None = None  # vocabulary indices; the candidates are already on this subject
    seed: int = 0
    given_design: Design | None = None
    subject: np.ndarray | None = None  # with a query: all the sentences on it, well formed or not
    aspects: SentenceAspects | None = None

    @cached_property
    def design(self) -> Design:
        """Its `weights`, one a document, hold the adjusted fields equal between the groups."""
        return make_design(self.corpus) if self.given_design is None else self.given_design

    @cached_property
    def costs(self) -> np.ndarray:
        """How much of the limit each sentence takes."""
        return self.lengths if self.limit.unit == "words" else np.ones_like(self.lengths)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Sentences x vocabulary."""
        return self.corpus.sentence_counts()

    def others(self, group: int) -> np.ndarray:
        """The groups that `group` is compared with."""
        return other_groups(group, len(self.corpus.groups), self.against)


def other_groups(group: int, num_groups: int, against: int | None) -> np.ndarray:
    if against is None or against == group:
        return np.delete(np.arange(num_groups), group)
    return np.array([against])


Selector = Callable[[Task], list[list[Pick]]]  # one list a group, in reading order

# A redundancy control: given one group's shortlist of sentence indices, the ids of the facts that each states.
FactFinder = Callable[[Corpus, np.ndarray], Sequence[Sequence[int]]]


def make_task(
    corpus: Corpus,
    distributions: Distributions | None = None,
    *,
    words: int | None = None,
    sentences: int | None = None,
    against: str | None = None,
    query: str | None = None,
    cluster: str | None = None,
    adjust: str | Sequence[str] | None = None,
    seed: int = 0,
    aspects: SentenceAspects | None = None,
) -> Task:
    """Check the options and gather each group's well-formed sentences; a huge group gives a sample of documents."""
    limit = _limit(words, sentences)
    _check_fit(corpus, distributions)
    reference = None if against is None else corpus.group_index(against)
    asked, subject = (None, None) if query is None else on_subject(corpus, query)
    rows = np.arange(len(corpus.sentences)) if subject is None else subject
    design = make_design(corpus, cluster, adjust, reference)
    rows = rows[design.weights[corpus.sentences.document[rows]] > 0]
    owners = corpus.group_ids[corpus.sentences.document[rows]]
    most = int(np.clip(MOST_CANDIDATES // len(corpus.groups), *GROUP_CANDIDATES))
    random = np.random.default_rng(seed)
    candidates = [
        _sample(corpus, _well_formed(corpus, rows[own]), most, random)
        for own in split_by_group(owners, len(corpus.groups))
    ]
    return Task(
        corpus,
        distributions,
        candidates,
        corpus.sentences.length,
        limit,
        reference,
        asked,
        seed,
        design,
        subject,
        aspects,
    )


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
