"""An experiment's results as the counterparts of Tables 2 to 6 in He, Li and Zhuge (2016)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..results.experiments import Cell, Figure, Table
from . import coherence, rouge
from .cases import Case
from .experiment import COHERENCE_WORDS, SHOWN_SENTENCES, ExperimentPlan, Results
from .methods import DEFAULT_METHOD, PAPER_METHOD
from .significance import paired_difference

ENOUGH_GROUPS = 10  # with fewer, a test across groups has almost no power and a bootstrap interval no meaning
TESTED_MEASURES = ("ROUGE-1", "ROUGE-2")


def build_tables(cases: Sequence[Case], plan: ExperimentPlan, results: Results) -> list[Table]:
    """The tables that have something to show."""
    means = _means(results)
    tables = [
        _corpus_table(cases),
        _model_table(plan, results, means),
        _word_table(results),
        _summary_table(cases, plan, means),
        _difference_table(plan, results),
        _reference_free_table(plan, means),
        _example_table(results),
    ]
    return [table for table in tables if table.rows]


Means = dict[tuple[str, str], list[float]]  # (system, metric) -> for each seed, the mean over comparisons and groups


def _means(results: Results) -> Means:
    values: dict[tuple[str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for score in results.scores:
        values[score.system, score.metric][score.seed].append(score.value)
    return {key: [float(np.mean(own)) for own in by_seed.values()] for key, by_seed in values.items()}


def _figure(by_seed: list[float], decimals: int) -> Figure:
    spread = float(np.std(by_seed, ddof=1)) if len(set(by_seed)) > 1 else None
    return Figure(float(np.mean(by_seed)), decimals, spread)


def _over_seeds(plan: ExperimentPlan) -> str:
    count = len(plan.seeds)
    return f"Means over groups and {count} seeds, ± the standard deviation over seeds." if count > 1 else "One seed."


def _corpus_table(cases: Sequence[Case]) -> Table:
    sizes = []
    for case in cases:
        corpus = case.corpus
        tokens, owners = corpus.counts.sum(axis=1), corpus.group_ids[corpus.sentences.document]
        for g, name in enumerate(corpus.groups):
            own = corpus.group_ids == g
            counted = (own.sum(), (owners == g).sum(), tokens[own].sum(), len(case.references.get(name, ())))
            sizes.append((name, list(map(int, counted))))
    total = np.sum([counted for _, counted in sizes], axis=0).tolist()
    vocabulary = np.mean([len(case.corpus.vocabulary) for case in cases])
    rows: list[list[Cell]]
    if len(cases) == 1:
        rows = [[name, *counted] for name, counted in (*sizes, ("all", total))]
        note = f"The vocabulary has {vocabulary:,.0f} words."
    else:
        rows = [["all", *total], ["mean", *(Figure(count / len(sizes), 1) for count in total)]]
        note = (
            f"{len(cases)} comparisons with {len(sizes)} groups. A vocabulary has {vocabulary:,.0f} words on average."
        )
    columns = ["Group", "Documents", "Sentences", "Counted words", "References"]
    return Table("corpus", "Table 2. The corpus", columns, rows, note)


def _model_table(plan: ExperimentPlan, results: Results, means: Means) -> Table:
    metrics = {"Perplexity": 0} | {f"{m} ({where})": 3 for where in ("outside", "within") for m in coherence.MEASURES}
    metrics["Absent words (outside)"] = 3
    rows: list[list[Cell]] = [
        [metric, *(_figure(means[model, metric], decimals) for model in plan.models)]
        for metric, decimals in metrics.items()
        if plan.models and (plan.models[0], metric) in means
    ]
    note = f"{_over_seeds(plan)} Coherence is that of each group's {COHERENCE_WORDS} most probable words."
    if rows and rows[0][0] == "Perplexity":
        note += f" Perplexity is by document completion on {plan.held_out:.0%} of the documents; lower is better."
    if stopped := [f"{count} of {results.fits[m]} for {m}" for m, count in results.unconverged.items() if count]:
        note += f" Fits that reached the step limit before converging: {', '.join(stopped)}."
    return Table("models", "Table 3. Perplexity and coherence", ["Measure", *plan.models], rows, note)


def _word_table(results: Results) -> Table:
    rows: list[list[Cell]] = [[model, *map(", ".join, lists)] for model, lists in results.shown_words.items()]
    columns = ["Model", "Most probable", "Most raised over the background"]
    return Table("words", f"Table 4. Top words of {results.shown_group}", columns, rows)


def _method_rows(plan: ExperimentPlan, means: Means, decimals: dict[str, int]) -> tuple[list[str], list[list[Cell]]]:
    """A row a method, and a column for each of the metrics that was measured."""
    names = [method.name for method in plan.methods]
    metrics = [metric for metric in decimals if names and (names[0], metric) in means]
    rows: list[list[Cell]] = [[name, *(_figure(means[name, m], decimals[m]) for m in metrics)] for name in names]
    return ["Method", *metrics], rows if metrics else []


def _summary_table(cases: Sequence[Case], plan: ExperimentPlan, means: Means) -> Table:
    columns, rows = _method_rows(plan, means, dict.fromkeys((*rouge.MEASURES, "Contrast", "Precision"), 3))
    note = _over_seeds(plan)
    if "ROUGE-1" in columns:
        stemming = "stemmed" if plan.stem else "unstemmed"
        note += f" ROUGE is the F score, {stemming}, on the first {plan.rouge_words} words, with pooled references."
    if "Contrast" in columns:
        note += " Contrast is ROUGE-1 against the group's own references minus that against the other groups'."
    if not any(case.marked for case in cases):
        note += " Precision is unmeasured: no sentences are marked as discriminative."
    return Table("summaries", "Table 5. Summaries", columns, rows, note)


def _difference_table(plan: ExperimentPlan, results: Results) -> Table:
    names = [method.name for method in plan.methods]
    leaders = [name for name in (DEFAULT_METHOD, PAPER_METHOD) if name in names] or names[-1:]
    pairs = [(first, second) for i, first in enumerate(leaders) for second in names if second not in leaders[: i + 1]]
    groups = len(next(iter(results.by_reference.values()), ()))
    rows: list[list[Cell]] = []
    for first, second in pairs if groups else ():
        rows.append([first, second])
        for measure in TESTED_MEASURES:
            ours, theirs = (list(results.by_reference[name, measure].values()) for name in (first, second))
            test = paired_difference(_paired_scores(ours), _paired_scores(theirs))
            wins = sum(bool(a.mean() > b.mean()) for a, b in zip(ours, theirs, strict=True))
            p_value = None if test.p_value is None else Figure(test.p_value)
            rows[-1] += [Figure(test.mean, 3, None, test.low, test.high), p_value, wins]
    columns = ["Method", "Against", *(f"{m}{part}" for m in TESTED_MEASURES for part in (" gain", " p", " wins"))]
    unit = "groups" if groups >= ENOUGH_GROUPS else "references, so they speak of these summaries and not of new groups"
    note = (
        f"95% bootstrap intervals and two-sided paired t-tests, not corrected for their number. They pair {unit}. "
        f"Wins count the groups, of {groups}, in which the method scores higher. Seeds are averaged first."
    )
    return Table("differences", "Table 5b. Paired differences", columns, rows, note)


def _paired_scores(groups: list[np.ndarray]) -> np.ndarray:
    """A score for each group or, if they are few, for each reference. Either way their mean is Table 5's figure."""
    if len(groups) >= ENOUGH_GROUPS:
        return np.array([parts.mean() for parts in groups])
    usual = np.mean([len(parts) for parts in groups])
    return np.concatenate([parts * usual / len(parts) for parts in groups])


def _reference_free_table(plan: ExperimentPlan, means: Means) -> Table:
    columns, rows = _method_rows(plan, means, {"Accuracy": 3, "Redundancy": 3, "Documents": 1, "Words": 0})
    note = "Redundancy is a sentence's highest cosine with another in its summary. Documents counts those quoted."
    if "Accuracy" in columns:
        note = f"Accuracy is that of a classifier built from the summaries alone, on held-out documents. {note}"
    return Table("reference_free", "Table 5c. Without references", columns, rows, note)


def _example_table(results: Results) -> Table:
    shown = results.shown_sentences
    rows: list[list[Cell]] = [[method, sentence] for method, sentences in shown.items() for sentence in sentences]
    title = f"Table 6. Summaries of {results.shown_group} in {SHOWN_SENTENCES} sentences"
    return Table("examples", title, ["Method", "Sentence"], rows)
