"""Arguments that several commands share: the model, its training, and the summaries."""

import argparse
import ast
from typing import Any

from .output import TABLE_FORMATS, add_output_arguments, writable_path

# Spelt out because the modules that define them load torch or numpy, which --help must not. A test keeps them equal.
MODELS = ("contrast", "dtm-sage", "dtm-dirichlet", "lda", "sage", "dualsum", "aspects")
METHODS = ("aspects", "coverage", "dsw", "dgp", "centroid", "lexrank", "mmr", "dss", "cds")
INFERENCES = ("collapsed", "mean-field", "adam")


def positive_integer(text: str) -> int:
    return _integer(text, least=1)


def seed_integer(text: str) -> int:
    return _integer(text, least=0)


def _integer(text: str, least: int) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least {least}, not {text!r}")
    return int(text)


def story_argument(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    name = name.strip().replace("-", "_")
    if not (equals and name.isidentifier()):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, such as word_prior=0.05, not {text!r}")
    if value.lower() in ("true", "false"):
        return name, value.lower() == "true"
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def add_model_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the model's and the training's arguments, and return the group of the latter."""
    model = parser.add_argument_group("model")
    model.add_argument(
        "--model", metavar="M", help=f"{MODELS[0]} (the default), {', '.join(MODELS[1:])}, or your own as FILE.py:NAME"
    )
    model.add_argument(
        "--aspects",
        action="append",
        metavar="ROWS",
        help="the table's rows: auto (the default), research, trials, a number to learn, none, or once for each row "
        "NAME=WORDS with its cue words, as in cost=price,fee",
    )
    model.add_argument("--kinds", metavar="FILE.py:NAME", help="your copy of the story that gives concepts their rows")
    model.add_argument(
        "--topics", type=positive_integer, metavar="K", help="shared topics (default: suits the corpus's size)"
    )
    model.add_argument(
        "--set",
        type=story_argument,
        action="append",
        default=[],
        dest="story_arguments",
        metavar="NAME=VALUE",
        help="any other argument of the model, such as word_prior=0.05; may be repeated",
    )
    model.add_argument(
        "--seed", type=seed_integer, metavar="N", help="the same seed gives the same result (default: 0)"
    )
    training = parser.add_argument_group("training")
    training.add_argument("--inference", choices=INFERENCES, help="how to fit (default: collapsed)")
    training.add_argument("--device", metavar="D", help="auto (the default), cpu, cuda, cuda:N or mps")
    training.add_argument(
        "--batch-size", type=positive_integer, metavar="N", help="documents in each step; keeps the corpus on disk"
    )
    training.add_argument("--steps", type=positive_integer, metavar="N", help="the most steps to take")
    training.add_argument("--tolerance", type=float, metavar="X", help="stop when the objective gains less than this")
    training.add_argument("--restarts", type=positive_integer, metavar="N", help="fit from N starts, and keep the best")
    training.add_argument("--init", metavar="FIT", help="start from this saved fit's topics and parameters")
    training.add_argument("--threads", type=positive_integer, metavar="N", help="CPU threads (default: all cores)")
    training.add_argument(
        "--log",
        "--step-log",
        type=writable_path,
        metavar="FILE.jsonl",
        help="write each step's objective here; torchrun lets only --step-log through",
    )
    return training


def fitting_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `fit` that the user gave."""
    from .._options import SHARED_WITH_STORIES, CompareOptions, ModelOptions
    from ..corpus.keywords import among, names_of
    from ..corpus.options import ReadOptions

    given = among(vars(args), ModelOptions) | {"aspects": args.aspects and _aspects(args.aspects)}
    given = {name: value for name, value in given.items() if value is not None and name not in names_of(ReadOptions)}
    for name, value in args.story_arguments:
        if name in given:
            raise ValueError(f"{name} is given twice; give it once, by its own flag or by --set")
        if name in names_of(CompareOptions) and name not in SHARED_WITH_STORIES:
            raise ValueError(f"--set is for the model's own arguments, and {name} is not one; see --help")
        given[name] = value
    return given


def add_summary_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("summaries and tests")
    limit = group.add_mutually_exclusive_group()
    limit.add_argument("--words", type=positive_integer, metavar="N", help="the most words in each group's summary")
    limit.add_argument("--sentences", type=positive_integer, metavar="N", help="or its number of sentences")
    group.add_argument(
        "--top-words", type=positive_integer, default=10, metavar="N", help="distinctive words a group (default: 10)"
    )
    group.add_argument(
        "--method", choices=METHODS, metavar="M", help=f"{METHODS[0]} (the default), {', '.join(METHODS[1:])}"
    )
    group.add_argument("--redundancy", choices=["units"], help="also avoid sentences that state the same content units")
    group.add_argument("--against", metavar="GROUP", help="set each group against this one, not against all the rest")
    group.add_argument("--query", metavar="TEXT", help="show only the differences on this subject")
    add_cluster_argument(group)
    add_adjust_argument(group)


def add_cluster_argument(group: "argparse._ActionsContainer") -> None:
    group.add_argument(
        "--cluster",
        type=_field,
        metavar="FIELD",
        help="take each author, speaker or source as one piece of evidence; or none (default: chosen from the fields)",
    )


def add_adjust_argument(group: "argparse._ActionsContainer") -> None:
    group.add_argument(
        "--adjust",
        type=_field,
        action="append",
        metavar="FIELD",
        help="hold a field equal; may be repeated; or none (default: chosen from the fields)",
    )


def _field(text: str) -> str | bool:
    return text.lower() != "none" and text


def design_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords `cluster` and `adjust`."""
    if args.adjust and False in args.adjust and any(args.adjust):
        raise ValueError("--adjust takes fields, or none, but not both")
    return {"cluster": args.cluster, "adjust": args.adjust and all(args.adjust) and args.adjust}


def add_comparison_outputs(parser: argparse.ArgumentParser) -> None:
    add_output_arguments(parser, TABLE_FORMATS).add_argument(
        "--matrix", type=writable_path, metavar="FILE", help="write the evidence matrix, a paper a row: .xlsx or .csv"
    )


def summary_options(args: argparse.Namespace) -> dict[str, Any]:
    from .._options import SummaryOptions
    from ..corpus.keywords import among

    return among(vars(args), SummaryOptions) | design_options(args)


def _aspects(given: list[str]) -> Any:
    if all("=" in text for text in given):
        rows: dict[str, list[str]] = {}
        for name, _, words in (text.partition("=") for text in given):
            rows.setdefault(name.strip(), []).extend(word for word in words.split(",") if word.strip())
        return rows
    if given[1:]:
        raise ValueError("--aspects takes auto, research, trials, none or a number; or NAME=WORDS, once for each row")
    return int(given[0]) if given[0].isdecimal() else given[0].lower() not in ("none", "false") and given[0].lower()
