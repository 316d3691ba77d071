"""`differentia evaluate units`: score content units against labelled or planted ones."""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

from ..flags import number, switch, value
from ..output import FORMAT, QUIET, logger

USAGE = "(LABELS.jsonl | --planted N) [more options]"
CASES = {
    "labels": value("LABELS.jsonl", "documents with their gold units", Path, nargs="?"),
    "--planted": number("or N sets of generated documents with planted units"),
    "--documents": number("in each planted set (default: 2)", least=2),
    "--against-first": switch("count only links to the first document, such as a summary"),
    "--language": value("NAME", "that of the documents (default: en)", default="en"),
    "--seed": number("for planting and the paper's sampler (default: 0)", least=0, default=0),
}
SHOWN = {
    "--per-topic": switch("also list every matched topic's scores"),
    "--plots": value("FOLDER", "write the paper's Figures 1 and 2 here", Path),
}
FLAGS = {"documents": CASES, "output": FORMAT | SHOWN | QUIET}


def run(args: argparse.Namespace) -> None:
    from ..._version import __version__
    from ...corpus.storage.outputs import check_output, replacing
    from ...evaluation.units import tables
    from ...evaluation.units.cases import read_unit_cases
    from ...evaluation.units.experiment import DEFAULT, PAPER, evaluate_units
    from ...evaluation.units.planting import planted_case
    from ...report import print_result
    from ...report.outlines.experiments import Evaluation
    from ...report.plots.units import divergence_figure, score_figure

    if bool(args.labels) == bool(args.planted) or (args.labels and args.documents):
        raise ValueError("give either LABELS.jsonl, or --planted N with its --documents")
    seeds = range(args.seed * args.planted, (args.seed + 1) * args.planted) if args.planted else ()
    cases = [planted_case(seed, args.documents or 2) for seed in seeds] or read_unit_cases(args.labels)
    paths = {}
    for figure, method in product((1, 2), (DEFAULT, PAPER)) if args.plots else ():
        args.plots.mkdir(parents=True, exist_ok=True)
        paths[figure, method] = check_output(args.plots / f"figure-{figure}-{method}.png", "figure")

    outcomes = evaluate_units(cases, language=args.language, seed=args.seed, against_first=bool(args.against_first))
    names, types = [case.name for case in cases], tables.gold_types(cases)
    for (figure, method), path in paths.items():
        outcome = outcomes[method]
        if figure == 1:
            by_type = {kind: tables.type_means(outcome, kind) for kind in types}
            drawn = score_figure(names, tables.type_counts(cases), tables.case_means(outcome)[:, 2], by_type)
        else:
            drawn = divergence_figure(names, [own[0].diagonal() for own in outcome.matchings])
        with replacing(path, "figure") as partial:
            drawn.savefig(partial, format="png", dpi=130, metadata={"Software": "differentia"})
        logger.info("Wrote %s", path)
    source = args.labels.name if args.labels else "generated"
    shown = [
        replace(one, title=f"{one.title} ({source})") for one in tables.unit_tables(cases, outcomes, args.per_topic)
    ]
    settings = {"version": __version__, "source": source, "language": args.language, "seed": args.seed}
    print_result(Evaluation(shown, [], settings), args.format)
