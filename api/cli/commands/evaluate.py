"""`differentia evaluate`."""

import argparse
import logging
from dataclasses import replace
from typing import Any

from ..arguments import INFERENCES, MODELS, positive_integer, seed_integer
from ..output import FORMATS, add_quiet_argument
from ..sources import add_source_arguments, reading_options

TABLES = ("corpus", "models", "words", "summaries", "differences", "reference_free", "examples")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'SOURCE may also be a collection: JSON Lines with one comparison a line, as {"groups": {NAME: [TEXT, ...]}, '
        '"references": {NAME: [TEXT, ...]}}. `differentia evaluate units --help` is about scoring content units.'
    )
    add_source_arguments(parser)

    gold = parser.add_argument_group("what to score against")
    gold.add_argument("--references", metavar="FILE", help="reference summaries: JSON, a table or a folder, by group")
    gold.add_argument("--reference-field", metavar="FIELD", help="or the documents' field that holds them")
    gold.add_argument(
        "--marked",
        metavar="FILE",
        help='sentences marked as discriminative, by group (default: the records\' own "marked")',
    )
    gold.add_argument("--coherence-corpus", metavar="SOURCE", help="outside text in which to measure coherence too")

    run = parser.add_argument_group("experiment")
    run.add_argument("--models", type=_names, metavar="LIST", help=f"of {','.join(MODELS)} or FILE.py:NAME, or 'none'")
    run.add_argument(
        "--methods", type=_names, metavar="LIST", help="such as mmr,dtm-sage:dgp, or 'none' (default: all)"
    )
    run.add_argument("--seeds", type=positive_integer, default=3, metavar="N", help="how many (default: 3)")
    run.add_argument("--seed", type=seed_integer, default=0, metavar="N", help="the first of them (default: 0)")
    run.add_argument(
        "--held-out", type=float, default=0.2, metavar="SHARE", help="for perplexity and accuracy; 0 skips them (0.2)"
    )
    limit = run.add_mutually_exclusive_group()
    limit.add_argument("--words", type=positive_integer, metavar="N", help="the most words in a summary (default: 250)")
    limit.add_argument("--sentences", type=positive_integer, metavar="N", help="or its number of sentences")
    run.add_argument(
        "--rouge-words", type=positive_integer, metavar="N", help="the words that ROUGE reads (250, or --words if more)"
    )
    run.add_argument("--unstemmed", action="store_true", help="ROUGE without stemming")
    run.add_argument("--topics", type=positive_integer, metavar="K", help="shared topics, for every model with topics")
    run.add_argument("--inference", choices=INFERENCES, help="how to fit (default: collapsed)")
    run.add_argument("--steps", type=positive_integer, metavar="N", help="the most steps in each fit")
    run.add_argument("--device", default="auto", metavar="D", help="auto (the default), cpu, cuda, cuda:N or mps")

    output = parser.add_argument_group("output")
    output.add_argument("--format", choices=FORMATS, default="text", help="what to print (default: text)")
    output.add_argument("--tables", type=_tables, default=TABLES, metavar="LIST", help=f"some of {', '.join(TABLES)}")
    output.add_argument("--show", metavar="GROUP", help="the group of Tables 4 and 6 (default: the first)")
    add_quiet_argument(output)


def run(args: argparse.Namespace) -> None:
    from ...corpus.storage.local_paths import without_folders
    from ...evaluation.cases import outside_texts, read_cases
    from ...evaluation.experiment import ExperimentPlan, run_experiment
    from ...evaluation.methods import choose
    from ...evaluation.tables import build_tables
    from ...evaluation.word_scores import coherence_scores
    from ...inference import FitOptions
    from ...report.experiments import print_tables

    models, methods = choose(args.models, args.methods)
    outside = None if args.coherence_corpus is None else outside_texts(args.coherence_corpus)
    gold = {"references": args.references, "reference_field": args.reference_field, "marked": args.marked}
    cases = read_cases(args.sources, **gold, **reading_options(args))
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
    training = {"inference": args.inference, "steps": args.steps, "device": args.device}
    plan = ExperimentPlan(models, methods, shown_group=args.show, options=FitOptions(**training), **settings)
    results = run_experiment(cases, plan)
    if "models" in args.tables and models:
        logging.getLogger("differentia").info("Measuring coherence")
        results.scores.extend(coherence_scores(cases, results.top_words, outside))
    tables = [table for table in build_tables(cases, plan, results) if table.name in args.tables]
    systems = {"models": models, "methods": [method.name for method in methods]}
    short = {name: without_folders(name) for names in systems.values() for name in names}  # a story's file may be named

    def shortened(cells: list[Any]) -> list[Any]:
        return [short.get(cell, cell) for cell in cells]

    tables = [replace(each, columns=shortened(each.columns), rows=list(map(shortened, each.rows))) for each in tables]
    scores = [score._replace(system=short[score.system]) for score in results.scores]
    print_tables(tables, scores, without_folders(systems) | settings | training, args.format)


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
