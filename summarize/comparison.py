"""From a corpus and its fitted distributions to a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.errors import check_count
from ..results.aspects import SentenceAspects
from ..results.comparison import Common, CommonWord, Comparison, Group, Sentence
from ..results.distributions import Distributions, DocumentTopics
from ..results.learned import Learned
from .quotes import Contexts, quote
from .selection.by_aspect import by_aspect, select_by_aspect
from .selection.claims import Claims
from .selection.coverage import coverage
from .selection.published import dgp, dsw
from .selection.recipe import Recipe
from .selection.shared import common_sentences, common_words
from .selection.term_values import Weights
from .statistics.confounders import field_notices
from .statistics.fields import adjusted_fields
from .statistics.permutation_test import separation
from .table.rows import Table, make_table
from .table.subjects import find_subjects
from .task import FactFinder, Pick, Selector, Task, make_task
from .words.evidence import Evidence
from .words.on_subject import LEAST_DOCUMENTS, SubjectEvidence
from .words.phrases import Phrases, discover
from .words.ranking import SPARE, listed_terms, shortlist_phrases, usual_terms

DEFAULT_METHOD = "aspects"
METHODS: dict[str, Selector] = {DEFAULT_METHOD: by_aspect, "coverage": coverage, "dsw": dsw, "dgp": dgp}
PLOTTED_WORDS = 600
PHRASES = 120  # for each group, from which its list and its cells take theirs


def select(
    corpus: Corpus,
    distributions: Distributions | None = None,
    *,
    method: str | Selector | None = None,
    facts: FactFinder | None = None,
    **options: Any,
) -> list[list[Pick]]:
    """Each group's sentences and nothing else. The options are `make_task`'s."""
    selector = _selector(method, facts)
    task = make_task(corpus, distributions, **options)
    return selector(task) if facts is None else (coverage if selector is coverage else by_aspect)(task, facts=facts)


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
    cluster: str | None = None,
    adjust: str | Sequence[str] | None = None,
    seed: int = 0,
    facts: FactFinder | None = None,
    settings: Mapping[str, Any] | None = None,
    aspects: SentenceAspects | None = None,
    topics: DocumentTopics | None = None,
) -> Comparison:
    """Say what sets each group apart, what the groups share, and whether they differ at all.

    Each group lists `top_words` single words, and up to half as many phrases beside them. Without
    `distributions`, counts stand in for the model. The table needs `aspects`, and the subjects need `topics`.
    `settings` are recorded beside this call's own.
    """
    learned = learned if isinstance(learned, Learned) else Learned(learned, topics, aspects)
    distributions, topics, aspects = learned.distributions, learned.topics, learned.aspects
    selector, top_words = _selector(method, facts), check_count("top_words", top_words)
    task = make_task(
        corpus,
        distributions,
        words=words,
        sentences=sentences,
        against=against,
        query=query,
        cluster=cluster,
        adjust=adjust,
        seed=seed,
        aspects=aspects,
    )
    rows = np.concatenate(task.candidates)
    weights = Weights(task, Recipe())
    claims = None if aspects is None else Claims(task)
    if selector in (by_aspect, coverage):
        picks = select_by_aspect(weights, claims if selector is by_aspect else None, facts)
    else:
        picks = selector(task)

    top_phrases = (top_words + 1) // 2
    evidence, ranked = _ranked_terms(task, discover(corpus, rows), max(SPARE * top_phrases, PHRASES))
    lists = listed_terms(evidence, ranked, top_words, top_phrases)
    shared_terms, shared_rates = common_words(weights, evidence, np.concatenate(lists), top_words)
    shared_picks = common_sentences(weights, evidence, [pick.sentence for chosen in picks for pick in chosen])
    separated = separation(evidence.word_counts, task.design, seed)
    table = Table([], None, {}, []) if claims is None else make_table(task, evidence, claims, separated.differ)
    subjects = find_subjects(task, evidence, distributions, topics) if distributions and topics and not query else []
    listed = np.unique(np.concatenate([*lists, shared_terms, np.array(list(table.terms), np.int64)]))

    def named(terms: np.ndarray) -> dict[tuple[int, ...], str]:
        return {evidence.phrase(term): evidence.name(term) for term in terms}

    def labelled(sentence: Sentence) -> Sentence:
        row = -1 if table.sentence_rows is None else table.sentence_rows[sentence.index]
        return replace(sentence, aspect=table.rows[row].name if row >= 0 else None)

    sizes = np.bincount(corpus.group_ids, minlength=len(corpus.groups)).tolist()
    groups = [
        Group(name, size, evidence.listed(group, terms), [labelled(quote(corpus, *p, named(terms))) for p in chosen])
        for group, (name, size, terms, chosen) in enumerate(zip(corpus.groups, sizes, lists, picks, strict=True))
    ]
    for cell in (cell for row in table.rows for cell in row.cells):
        cell.sentences[:] = map(labelled, cell.sentences)
    users = evidence.rates.overall.documents
    common = Common(
        [
            CommonWord(evidence.name(t), float(r), int(users[t]))
            for t, r in zip(shared_terms, shared_rates, strict=True)
        ],
        [quote(corpus, *pick, named(shared_terms)) for pick in shared_picks],
    )
    commonest = np.argsort(-evidence.rates.overall.counts[: len(corpus.vocabulary)], kind="stable")[:PLOTTED_WORDS]
    plotted = np.union1d(listed, commonest[users[commonest] > 0])
    contexts = Contexts(corpus, rows, named(plotted), set(named(listed).values()))
    own_settings = {
        "method": _method_name(method),
        task.limit.unit: task.limit.size,
        "top_words": top_words,
        "against": against,
        "query": query,
        "seed": seed,
    } | {name: value for name, value in (("cluster", cluster), ("adjust", adjusted_fields(adjust))) if value}
    return Comparison(
        groups=groups,
        common=common,
        separation=separated,
        skipped=[{"source": item.source, "reason": item.reason} for item in corpus.skipped],
        settings={**(settings or {}), **own_settings},
        notices=[
            *task.design.notices,
            *field_notices(corpus, cluster, adjusted_fields(adjust)),
            *_notices(task, groups, query),
            *table.notices,
        ],
        rates=evidence.table(plotted),
        contexts=contexts,
        aspects=table.rows,
        subjects=subjects,
        sentence_rows=table.sentence_rows,
        forms=contexts.forms,
    )


def _ranked_terms(task: Task, found: Phrases, phrases: int) -> tuple[Evidence, list[np.ndarray]]:
    count = partial(Evidence, task.corpus, against=task.against, design=task.design, seed=task.seed)
    if task.subject is None:
        evidence = count(shortlist_phrases(task, found, phrases), passed_over=found.counts)
        return evidence, usual_terms(task, evidence)
    shared = np.flatnonzero((found.counts > 0).sum(0) >= LEAST_DOCUMENTS)  # whatever their groups
    on_subject = SubjectEvidence(task, count([found.phrase(index) for index in shared.tolist()]))
    return on_subject, on_subject.ranked


def _selector(method: str | Selector | None, facts: FactFinder | None) -> Selector:
    selector = method if callable(method) else METHODS.get(method or DEFAULT_METHOD)
    if selector is None:
        raise ValueError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if facts is not None and selector not in (by_aspect, coverage):
        raise ValueError("only the methods aspects and coverage take content units as a redundancy control")
    return selector


def _method_name(method: str | Selector | None) -> str:
    if method is None or isinstance(method, str):
        return method or DEFAULT_METHOD
    return getattr(getattr(method, "func", method), "__name__", type(method).__name__)


def _notices(task: Task, groups: list[Group], query: str | None) -> list[str]:
    corpus, notices = task.corpus, []
    if query is not None:
        counted = filter(corpus.analyzer.is_content, corpus.analyzer.tokens(query))
        if unknown := [word for word in counted if not len(corpus.word_ids(word))]:
            notices.append(f"The query's {_some(unknown)} is absent or rare in these documents, and was left out.")
    if not len(corpus.sentences):
        return notices
    pairs = list(zip(groups, task.candidates, strict=True))
    if silent := [group.name for group, rows in pairs if not len(rows)]:
        notices.append(f"No sentence of {_some(silent)} {'can be quoted' if query is None else 'is on this subject'}.")
    if query is not None and (plain := [group.name for group, rows in pairs if len(rows) and not group.words]):
        notices.append(f"On this subject no word is shown to mark {_some(plain)}, beyond those that do so anyway.")
    if unfit := [group.name for group, rows in pairs if len(rows) and not group.sentences]:
        notices.append(f"No sentence of {_some(unfit)} fits a summary of {task.limit.size} {task.limit.unit}.")
    if rough := [group.name for group, rows in pairs if group.sentences and not corpus.sentences.is_prose[rows[0]]]:
        notices.append(f"No well-formed sentence was found in {_some(rough)}, so other lines are quoted.")
    return notices


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
