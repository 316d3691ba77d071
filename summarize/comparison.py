"""From a corpus and what was learned from it to a comparison."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.errors import check_count
from ..results.comparison import Common, CommonWord, Comparison, Group
from ..results.distributions import Distributions
from ..results.learned import Learned
from .notices import notices_for
from .quotes import Contexts, quote
from .scope import Adjust, Cluster
from .selection.by_aspect import by_aspect, has_claims
from .selection.coverage import coverage
from .selection.published import dgp, dsw
from .selection.shared import shared_sentences
from .statistics import separation
from .table.assemble import make_table
from .table.subjects import find_subjects
from .task import FactFinder, Pick, Selector, Task, make_task
from .words.forms import Forms
from .words.index import TermIndex
from .words.lists import Ranking, first_terms, rank_on_subject, rank_terms, shared_words
from .words.phrases import commonest_phrases
from .words.scoring import TermScorer

DEFAULT_METHOD = "aspects"
METHODS: dict[str, Selector] = {DEFAULT_METHOD: by_aspect, "coverage": coverage, "dsw": dsw, "dgp": dgp}
PLOTTED_WORDS = 600  # the commonest, beside the listed terms
MOST_RATES = 1_000_000  # groups x listed terms, so that memory grows no faster than the number of groups


def select(
    corpus: Corpus,
    learned: Learned | Distributions | None = None,
    *,
    method: str | Selector | None = None,
    facts: FactFinder | None = None,
    **options: Any,
) -> list[list[Pick]]:
    """Return each group's sentences and nothing else. The options are `make_task`'s."""
    task = make_task(corpus, learned, **options)
    return _resolve(method, facts, task)[1](task)


def compare_groups(
    corpus: Corpus,
    learned: Learned | Distributions | None = None,
    *,
    method: str | Selector | None = None,
    words: int | None = None,
    sentences: int | None = None,
    top_words: int = 10,
    against: str | None = None,
    query: str | None = None,
    cluster: Cluster = None,
    adjust: Adjust = None,
    seed: int = 0,
    facts: FactFinder | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Comparison:
    """Say what sets each group apart, what the groups share, and whether they differ at all.

    Args:
        corpus: The documents.
        learned: What was fitted to them, or only its word distributions. Without distributions, counts stand in for
            the model. The table needs aspects, and the subjects need topics.
        method: The name of a method, or any function from a `Task` to each group's `Pick`s.
        words: The most words in each group's summary.
        sentences: Or the most sentences.
        top_words: The most words that a group lists. Up to half as many phrases stand among them.
        against: Set each group against this one, and not against all the rest.
        query: Keep to the sentences on this subject.
        cluster: The metadata field whose values are the sampling units, as for `compare`.
        adjust: The metadata fields to hold equal, as for `compare`.
        seed: For samples and permutations.
        facts: Keeps the methods "aspects" and "coverage" from stating a fact twice.
        settings: Recorded beside this call's own.
    """
    learned, top_words = (
        learned if isinstance(learned, Learned) else Learned(learned),
        check_count("top_words", top_words),
    )
    options: dict[str, Any] = {"against": against, "query": query, "seed": seed}
    task = make_task(corpus, learned, words=words, sentences=sentences, cluster=cluster, adjust=adjust, **options)
    method_name, selector = _resolve(method, facts, task)
    candidates = np.concatenate(task.candidates)
    pool = ThreadPoolExecutor(1)  # terms are counted and tested, mostly in numpy, while sentences are chosen
    scoring = pool.submit(_score_terms, task, learned.distributions, candidates)
    separating = pool.submit(lambda: separation(scoring.result()[0].respelled_words, task.design, seed))
    pool.shutdown(wait=False)
    picks, table = selector(task), make_table(task, learned, scoring)
    scorer, rankings = scoring.result()
    index = scorer.index
    lists = first_terms(scorer, [ranking.terms for ranking in rankings], top_words, (top_words + 1) // 2)

    groups, sizes = [], np.bincount(corpus.group_ids, minlength=len(corpus.groups)).tolist()
    for group, (name, terms) in enumerate(zip(corpus.groups, lists, strict=True)):
        quotes = [table.labelled(quote(corpus, *pick, index.names(terms))) for pick in picks[group]]
        groups.append(Group(name, sizes[group], scorer.words(group, terms), quotes))
    common, common_terms = _common(task, scorer, lists, picks, top_words)
    fitted, topics = learned.distributions, learned.topics
    listed = _interleaved([*lists, common_terms, *table.terms])
    plotted = _plotted(scorer, listed)
    forms = Forms(index, plotted)
    options = {"method": method_name, task.limit.unit: task.limit.size, "top_words": top_words} | options
    options |= {
        name: value for name, value in (("cluster", task.design.cluster), ("adjust", list(task.design.adjust))) if value
    }
    return Comparison(
        groups=groups,
        common=common,
        separation=separating.result(),
        skipped=[{"source": item.source, "reason": item.reason} for item in corpus.skipped],
        settings={**(settings or {}), **options},
        notices=[*task.design.notices, *notices_for(task, groups, rankings, query), *table.notices],
        rates=scorer.rates(plotted),
        contexts=Contexts(corpus, candidates, forms),
        aspects=table.rows,
        subjects=find_subjects(index, fitted, topics) if fitted and topics and query is None else [],
        sentence_rows=table.sentence_rows,
        row_names=table.row_names,
        matrix=table.matrix,
        forms=forms,
    )


def _score_terms(task: Task, fitted: Distributions | None, candidates: np.ndarray) -> tuple[TermScorer, list[Ranking]]:
    """Return the scorer of the sentences that are compared, and each group's terms that may be listed."""
    whole = TermScorer(TermIndex(task, commonest_phrases(task.corpus, candidates)), fitted=fitted)
    if task.subject is None:
        return whole, rank_terms(whole)
    scorer = TermScorer(whole.index, task.subject, fitted)
    return scorer, rank_on_subject(scorer, whole)


def _resolve(method: str | Selector | None, facts: FactFinder | None, task: Task) -> tuple[str, Selector]:
    """Return the name of the method that will really run, and that method."""
    if method in (None, DEFAULT_METHOD):
        method = DEFAULT_METHOD if has_claims(task) else "coverage"
    selector = method if callable(method) else METHODS.get(method)
    if selector is None:
        raise ValueError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    name = getattr(getattr(method, "func", method), "__name__", type(method).__name__) if callable(method) else method
    if facts is None:
        return name, selector
    if "facts" not in signature(selector).parameters:
        raise ValueError("only the methods aspects and coverage take content units as a redundancy control")
    return name, partial(selector, facts=facts)  # type: ignore[call-arg]


def _common(
    task: Task, scorer: TermScorer, lists: list[np.ndarray], picks: list[list[Pick]], wanted: int
) -> tuple[Common, np.ndarray]:
    """Return what the groups share, apart from their own words and sentences, and its words as terms."""
    index, documents = scorer.index, scorer.statistics.observed.overall.documents
    terms, scores, rates = shared_words(scorer, index.words[np.concatenate(lists)].indices)
    chosen = shared_sentences(task, terms, scores, [pick.sentence for own in picks for pick in own])
    terms = terms[:wanted]
    words = [CommonWord(index.name(t), float(rate), int(documents[t])) for t, rate in zip(terms, rates, strict=False)]
    return Common(words, [quote(task.corpus, *pick, index.names(terms)) for pick in chosen]), terms


def _interleaved(lists: list[np.ndarray]) -> np.ndarray:
    """Return the distinct terms of some lists: all first ones, then all second ones, and so on."""
    order = np.argsort(np.concatenate([np.arange(len(terms)) for terms in lists]), kind="stable")
    return np.array(list(dict.fromkeys(np.concatenate(lists)[order].tolist())), np.int64)


def _plotted(scorer: TermScorer, listed: np.ndarray) -> np.ndarray:
    """Return the terms whose rates are kept for every group: the listed ones and the commonest words."""
    counts = scorer.statistics.observed.overall.counts * (scorer.index.is_word & scorer.index.is_listed)
    commonest = np.argsort(-counts, kind="stable")[: min(PLOTTED_WORDS, np.count_nonzero(counts))]
    return np.union1d(listed[: MOST_RATES // len(scorer.scope.corpus.groups)], commonest)
