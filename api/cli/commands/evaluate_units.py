"""`differentia evaluate units`: score content units against labelled or planted ones."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from ..arguments import positive_integer, seed_integer
from ..output import FORMATS, add_quiet_argument

if TYPE_CHECKING:
    from ...evaluation.units.cases import UnitCase
    from ...evaluation.units.experiment import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("labels", nargs="?", type=Path, metavar="LABELS.jsonl", help="documents with their gold units")
    source.add_argument(
        "--planted", type=positive_integer, metavar="N", help="or N sets of generated documents with planted units"
    )
    parser.add_argument("--documents", type=positive_integer, metavar="N", help="in each planted set (default: 2)")
    parser.add_argument(
        "--against-first", action="store_true", help="count only links to the first document, such as a summary"
    )
    parser.add_argument("--language", default="en", metavar="NAME", help="that of the documents (default: en)")
    parser.add_argument(
        "--seed", type=seed_integer, default=0, metavar="N", help="for planting and the paper's sampler (default: 0)"
    )
    output = parser.add_argument_group("output")
    output.add_argument("--format", choices=FORMATS, default="text", help="what to print (default: text)")
    output.add_argument("--per-topic", action="store_true", help="also list every matched topic's scores")
    output.add_argument("--plots", type=Path, metavar="FOLDER", help="write the paper's Figures 1 and 2 here")
    add_quiet_argument(output)


def run(args: argparse.Namespace) -> None:
    from ..._version import __version__
    from ...corpus.storage.outputs import check_output
    from ...evaluation.units.experiment import DEFAULT, PAPER, evaluate_units
    from ...evaluation.units.tables import unit_tables
    from ...report.experiments import print_tables

    cases = _cases(args)
    if args.plots:
        args.plots.mkdir(parents=True, exist_ok=True)
        for number, method in product((1, 2), (DEFAULT, PAPER)):
            check_output(_figure_path(args.plots, number, method), "figure")
    outcomes = evaluate_units(cases, language=args.language, seed=args.seed, against_first=args.against_first)
    if args.plots:
        for method, outcome in outcomes.items():
            if outcome.matchings:
                _write_figures(cases, method, outcome, args.plots)
    source = args.labels.name if args.labels else "generated"
    tables = [
        replace(table, title=f"{table.title} ({source})") for table in unit_tables(cases, outcomes, args.per_topic)
    ]
    settings = {"version": __version__, "source": source, "language": args.language, "seed": args.seed}
    print_tables(tables, [], settings, args.format)


def _cases(args: argparse.Namespace) -> list["UnitCase"]:
    from ...evaluation.units.cases import read_unit_cases
    from ...evaluation.units.planting import planted_case

    if args.labels:
        if args.documents:
            raise ValueError("--documents goes with --planted")
        return read_unit_cases(args.labels)
    if args.documents == 1:
        raise ValueError("--documents must be at least 2")
    return [planted_case(args.seed * args.planted + number, args.documents or 2) for number in range(args.planted)]


def _figure_path(folder: Path, number: int, method: str) -> Path:
    return folder / f"figure-{number}-{method}.png"


def _write_figures(cases: Sequence["UnitCase"], method: str, outcome: "Outcome", folder: Path) -> None:
    import numpy as np
    from matplotlib.figure import Figure

    from ...corpus.storage.outputs import replacing
    from ...evaluation.units import tables
    from ...report.plots import units as figures

    names, types = [case.name for case in cases], tables.gold_types(cases)
    first = Figure((14, 4.4), layout="constrained")
    a, b, c = first.subplots(1, 3)
    figures.topics_by_type(names, types, tables.type_counts(cases), a).set_title("(a) Gold topics")
    figures.f1_by_set(names, tables.case_means(outcome)[:, 2], b).set_title(f"(b) F1 of the {method} method")
    by_type = np.array([tables.type_means(outcome, kind) for kind in types])
    figures.scores_by_type(types, by_type, c).set_title("(c) By type")

    shown = min(len(cases), 3)
    second = Figure((4.7 * shown, 4), layout="constrained")
    for name, matchings, ax in zip(names, outcome.matchings, second.subplots(1, shown, squeeze=False)[0], strict=False):
        figures.topic_divergences(name, matchings[0].diagonal(), ax)
    for number, figure in enumerate((first, second), 1):
        path = _figure_path(folder, number, method)
        with replacing(path, "figure") as partial:
            figure.savefig(partial, format="png", dpi=130, metadata={"Software": "differentia"})
        logging.getLogger("differentia").info("Wrote %s", path)
