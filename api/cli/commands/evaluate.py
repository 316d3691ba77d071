"""`differentia evaluate`."""

import argparse
from dataclasses import replace
from typing import Any

from ..arguments import LENGTH, MODEL, MODELS, TRAINING
from ..flags import given, number, some, switch, value
from ..output import FORMAT, QUIET, logger
from ..sources import READING, reading_options

TABLES = ("corpus", "models", "words", "summaries", "differences", "reference_free", "examples")


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not all(names):
        raise argparse.ArgumentTypeError(f"expected names with commas between them, not {text!r}")
    return [] if names == ["none"] else names


def _tables(text: str) -> list[str]:
    names = _names(text)
    if not names or not set(names) <= set(TABLES):
        raise argparse.ArgumentTypeError(f"expected some of {','.join(TABLES)}, not {text!r}")
    return names


USAGE = "SOURCE... [--references FILE] [--models LIST] [--methods LIST] [more options]"
EPILOG = (
    'SOURCE may also be a collection: JSON Lines with one comparison a line, as {"groups": {NAME: [TEXT, ...]}, '
    '"references": {NAME: [TEXT, ...]}}. `differentia evaluate units --help` is about scoring content units.'
)
GOLD = {
    "--references": value("FILE", "reference summaries: JSON, a table or a folder, by group"),
    "--reference-field": value("FIELD", "or the documents' field that holds them"),
    "--marked": value("FILE", "sentences marked as discriminative, by group (default: the records' own 'marked')"),
}
EXPERIMENT = {
    "--models": value("LIST", f"of {','.join(MODELS)} or FILE.py:NAME, or 'none'", _names),
    "--methods": value("LIST", "such as mmr,dtm-sage:dgp, or 'none' (default: all)", _names),
    "--seeds": number("how many (default: 3)", default=3),
    "--seed": number("the first of them (default: 0)", least=0, default=0),
    "--held-out": value("SHARE", "for perplexity and accuracy; 0 skips them (default: 0.2)", float, default=0.2),
    "--coherence-corpus": value("SOURCE", "outside text in which to measure coherence too"),
    "--rouge-words": number("the words that ROUGE reads (250, or --words if more)"),
    "--unstemmed": switch("ROUGE without stemming"),
}
SHOWN = {
    "--tables": value("LIST", f"some of {', '.join(TABLES)}", _tables, default=TABLES),
    "--show": value("GROUP", "the group of Tables 4 and 6 (default: the first)"),
}
FLAGS = READING | {"what to score against": GOLD, "experiment": EXPERIMENT | LENGTH, "output": FORMAT | SHOWN | QUIET}
FLAGS |= {"fitting": some(MODEL | TRAINING, "--topics", "--inference", "--steps", "--device")}


def run(args: argparse.Namespace) -> None:
    from ...corpus.storage.local_paths import without_folders
    from ...evaluation.cases import outside_texts, read_cases
    from ...evaluation.experiment import ExperimentPlan, run_experiment
    from ...evaluation.methods import choose
    from ...evaluation.tables import build_tables
    from ...evaluation.word_scores import coherence_scores
    from ...inference import FitOptions
    from ...report import print_result
    from ...report.outlines.experiments import Evaluation

    models, methods = choose(args.models, args.methods)
    outside = None if args.coherence_corpus is None else outside_texts(args.coherence_corpus)
    cases = read_cases(args.sources, **given(args, GOLD), **reading_options(args))
    settings = {
        "seeds": list(range(args.seed, args.seed + args.seeds)),
        "words": args.words,
        "sentences": args.sentences,
        "held_out": args.held_out,
        "rouge_words": args.rouge_words or max(250, args.words or 0),
        "stem": not args.unstemmed and cases[0].corpus.analyzer.language == "en",  # ROUGE's stemmer is Porter's
        "topics": args.topics,
        "preset": args.preset or cases[0].corpus.settings.get("preset"),
    }
    training = {"inference": args.inference, "steps": args.steps, "device": args.device or "auto"}
    plan = ExperimentPlan(models, methods, shown_group=args.show, options=FitOptions(**training), **settings)
    results = run_experiment(cases, plan)
    if "models" in args.tables and models:
        logger.info("Measuring coherence")
        results.scores.extend(coherence_scores(cases, results.top_words, outside))
    tables = [table for table in build_tables(cases, plan, results) if table.name in args.tables]
    systems = {"models": models, "methods": [method.name for method in methods]}
    short = {name: without_folders(name) for names in systems.values() for name in names}  # a story's file may be named

    def shortened(cells: list[Any]) -> list[Any]:
        return [short.get(cell, cell) for cell in cells]

    tables = [replace(each, columns=shortened(each.columns), rows=list(map(shortened, each.rows))) for each in tables]
    scores = [score._replace(system=short[score.system]) for score in results.scores]
    print_result(Evaluation(tables, scores, without_folders(systems) | settings | training), args.format)
