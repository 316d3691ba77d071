"""Fit the stories and run the summarizers over comparisons and seeds, keeping every score."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..inference import FitOptions, fit_story
from ..inference.aspects import find_aspects
from ..models import get_story
from ..results.distributions import Distributions
from ..results.experiments import Score
from ..results.learned import Learned
from ..results.posterior import Posterior
from ..summarize import make_task, select
from ..summarize.selection.baselines import BASELINES
from ..summarize.selection.by_aspect import by_aspect
from .cases import Case
from .methods import DEFAULT_MODEL, Method
from .perplexity import completion_perplexity, split_corpus
from .scores import SummaryScorer
from .summary_metrics import classification_accuracy

COHERENCE_WORDS = 20
SHOWN_WORDS = 10
SHOWN_SENTENCES = 5
FEWEST_HELD_OUT_WORDS = 20

logger = logging.getLogger("differentia")


@dataclass(frozen=True)
class ExperimentPlan:
    """What to run. `words` or `sentences` limits each summary, and `held_out` = 0 skips the fits that need a split."""

    models: list[str]
    methods: list[Method]
    seeds: Sequence[int] = (0, 1, 2)
    words: int | None = None
    sentences: int | None = None
    held_out: float = 0.2
    rouge_words: int = 250
    stem: bool = True
    shown_group: str | None = None
    topics: int | None = None
    preset: str | None = None
    options: FitOptions = field(default_factory=FitOptions)


class TopWords(NamedTuple):
    """A group's most probable words under one fit."""

    comparison: str
    group: str
    model: str
    seed: int
    words: list[str]


@dataclass
class Results:
    """Everything measured. The shown words and sentences are one group's, from the first seed."""

    scores: list[Score] = field(default_factory=list)
    # (method, measure) -> (comparison, group) -> each reference's part in F, averaged over the seeds
    by_reference: dict[tuple[str, str], dict[tuple[str, str], np.ndarray]] = field(default_factory=dict)
    top_words: list[TopWords] = field(default_factory=list)
    shown_group: str = ""
    shown_words: dict[str, tuple[list[str], list[str]]] = field(default_factory=dict)  # probable, raised
    shown_sentences: dict[str, list[str]] = field(default_factory=dict)
    fits: Counter = field(default_factory=Counter)
    unconverged: Counter = field(default_factory=Counter)


def run_experiment(cases: Sequence[Case], plan: ExperimentPlan) -> Results:
    """Summaries come from fits to all documents. Perplexity and accuracy need a second fit, to the training part."""
    if not 0 <= plan.held_out < 1:
        raise ValueError(f"the held-out share must be at least 0 and below 1, not {plan.held_out}")
    shown_case, shown_group = _shown(cases, plan.shown_group)
    results = Results(shown_group=shown_case.corpus.groups[shown_group])
    experiment = _Experiment(plan, results)
    for number, case in enumerate(cases, 1):
        make_task(case.corpus, words=plan.words, sentences=plan.sentences)  # refuses bad limits before any fit
        scorer = SummaryScorer(case, plan.rouge_words, plan.stem)
        unseeded: dict[str, list[list[int]]] = {}
        for seed in plan.seeds:
            logger.info("Comparison %d of %d, seed %d", number, len(cases), seed)
            fitted = {model: experiment.fit(model, case.corpus, seed).distributions for model in plan.models}
            experiment.keep_top_words(case, fitted, seed)
            for method in plan.methods:
                summaries = unseeded.get(method.name) or experiment.summarize(case.corpus, method, fitted, seed)
                if method.name in BASELINES:
                    unseeded[method.name] = summaries
                experiment.score_summaries(scorer, method, summaries, seed)
            if case is shown_case and seed == plan.seeds[0]:
                experiment.keep_examples(case.corpus, shown_group, fitted, seed)
            if plan.held_out:
                experiment.score_held_out(case, seed)
    return results


class _Experiment:
    def __init__(self, plan: ExperimentPlan, results: Results) -> None:
        self.plan, self.results = plan, results
        self.stories = {model: get_story(model) for model in plan.models}

    def fit(self, model: str, corpus: Corpus, seed: int) -> Posterior:
        story, plan = self.stories[model], self.plan
        arguments: dict[str, Any] = {"topics": plan.topics} if plan.topics and "topics" in story.defaults else {}
        preset = None if model == DEFAULT_MODEL else plan.preset  # ours is measured as users get it
        options = replace(plan.options, seed=seed)
        logger.addFilter(_is_error)  # hundreds of fits would bury the progress lines; the tables count unconverged ones
        try:
            posterior = fit_story(story, corpus, arguments, options, preset=preset, rates=False)
        finally:
            logger.removeFilter(_is_error)
        self.results.fits[model] += 1
        self.results.unconverged[model] += not posterior.converged
        return posterior

    def summarize(
        self, corpus: Corpus, method: Method, fitted: dict[str, Distributions], seed: int, sentences: int | None = None
    ) -> list[list[int]]:
        """Return each group's sentences, within the plan's limit unless `sentences` gives another."""
        plan, aspects = self.plan, None
        if method.selector is by_aspect:
            options = FitOptions(seed=seed, device=plan.options.device)
            aspects, _ = find_aspects(get_story("aspects"), corpus, "auto", options)
        learned = Learned(fitted[method.model] if method.model else None, aspects=aspects)
        words, sentences = (None, sentences) if sentences else (plan.words, plan.sentences)
        picks = select(corpus, learned, method=method.selector, words=words, sentences=sentences, seed=seed)
        return [[pick.sentence for pick in own] for own in picks]

    def keep_top_words(self, case: Case, fitted: dict[str, Distributions], seed: int) -> None:
        for model, distributions in fitted.items():
            for group, probabilities in zip(case.corpus.groups, distributions.group_words, strict=True):
                words = _top(case.corpus, probabilities, COHERENCE_WORDS)
                self.results.top_words.append(TopWords(case.name, group, model, seed, words))

    def score_summaries(self, scorer: SummaryScorer, method: Method, summaries: list[list[int]], seed: int) -> None:
        case, results = scorer.case, self.results
        for group, summary in zip(case.corpus.groups, summaries, strict=True):
            scores, by_reference = scorer.score(group, summary)
            results.scores += [Score(case.name, group, method.name, seed, *item) for item in scores.items()]
            for measure, parts in by_reference.items():
                kept = results.by_reference.setdefault((method.name, measure), {})
                kept[case.name, group] = kept.get((case.name, group), 0) + parts / len(self.plan.seeds)

    def keep_examples(self, corpus: Corpus, group: int, fitted: dict[str, Distributions], seed: int) -> None:
        for model, distributions in fitted.items():
            own, tiny = distributions.group_words[group], np.finfo(np.float32).tiny
            raised = own / np.maximum(distributions.background, tiny)
            self.results.shown_words[model] = _top(corpus, own, SHOWN_WORDS), _top(corpus, raised, SHOWN_WORDS)
        for method in self.plan.methods:
            if method.model:
                chosen = self.summarize(corpus, method, fitted, seed, SHOWN_SENTENCES)[group]
                self.results.shown_sentences[method.name] = list(map(corpus.sentence_text, chosen))

    def score_held_out(self, case: Case, seed: int) -> None:
        training, held = split_corpus(case.corpus, self.plan.held_out, seed)
        if held.counts.sum() < FEWEST_HELD_OUT_WORDS:
            logger.warning("%s: too little text to hold out, so it has no perplexity or accuracy", case.name)
            return
        fitted, scores = {}, self.results.scores
        for model, story in self.stories.items():
            posterior = self.fit(model, training, seed)
            fitted[model] = posterior.distributions
            perplexity = completion_perplexity(story, posterior, held, training=training, seed=seed)
            scores.append(Score(case.name, None, model, seed, "Perplexity", perplexity))
        counts = training.sentence_counts()
        for method in self.plan.methods:
            summaries = self.summarize(training, method, fitted, seed)
            words = sparse.csr_array(np.array([counts[np.array(own, int)].sum(axis=0) for own in summaries]))
            accuracy = classification_accuracy(words, held.counts, held.group_ids)
            scores.append(Score(case.name, None, method.name, seed, "Accuracy", accuracy))


def _top(corpus: Corpus, weights: np.ndarray, count: int) -> list[str]:
    return [corpus.vocabulary[word] for word in np.argsort(-weights, kind="stable")[:count]]


def _shown(cases: Sequence[Case], name: str | None) -> tuple[Case, int]:
    if name is None:
        return cases[0], 0
    for case in cases:
        if name in case.corpus.groups:
            return case, case.corpus.groups.index(name)
    raise ValueError(f"no group is named {name!r}; one that is there is {cases[0].corpus.groups[0]!r}")


def _is_error(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR
