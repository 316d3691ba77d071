"""Flags that several commands share: the model, its training, the summaries and the tests."""

import argparse
from typing import Any

from .flags import assignment, choice, given, number, repeated, value, written

# Spelt out because the modules that define them load torch or numpy, which --help must not. A test keeps them equal.
MODELS = ("contrast", "dtm-sage", "dtm-dirichlet", "lda", "sage", "dualsum", "aspects")
METHODS = ("aspects", "coverage", "dsw", "dgp", "centroid", "lexrank", "mmr", "dss", "cds")
INFERENCES = ("collapsed", "mean-field", "adam")

MODEL = {
    "--model": value("M", f"{MODELS[0]} (the default), {', '.join(MODELS[1:])}, or your own as FILE.py:NAME"),
    "--aspects": value(
        "ROWS",
        "the table's rows: auto (the default), research, trials, a number to learn, none, or once for each row "
        "NAME=WORDS with its cue words, as in cost=price,fee",
        action="append",
    ),
    "--kinds": value("FILE.py:NAME", "your copy of the story that gives concepts their rows"),
    "--topics": number("shared topics (default: suits the corpus's size)"),
    "--set": repeated("NAME=VALUE", "any other argument of the story that `differentia story` prints", assignment),
    "--seed": number("the same seed gives the same result (default: 0)", least=0),
}
TRAINING = {
    "--inference": choice(INFERENCES, "how to fit (default: collapsed)"),
    "--device": value("D", "auto (the default), cpu, cuda, cuda:N or mps"),
    "--batch-size": number("documents in each step; keeps the corpus on disk"),
    "--steps": number("the most steps to take"),
    "--tolerance": value("X", "stop when the objective gains less than this", float),
    "--restarts": number("fit from N starts, and keep the best"),
    "--init": value("FIT", "start from this saved fit's topics and parameters"),
    "--threads": number("CPU threads (default: all cores)"),
    "--log --step-log": written("FILE.jsonl", "write each step's objective; torchrun lets only --step-log through"),
}
LENGTH = {
    "--words": number("the most words in each group's summary (default: 250)"),
    "--sentences": number("or its number of sentences"),
}
SUMMARIES = LENGTH | {
    "--top-words": number("distinctive words a group (default: 10)"),
    "--method": choice(METHODS, f"{METHODS[0]} (the default), {', '.join(METHODS[1:])}", metavar="M"),
    "--redundancy": choice(("units",), "also avoid sentences that state the same content units"),
    "--against": value("GROUP", "set each group against this one, not against all the rest"),
    "--query": value("TEXT", "show only the differences on this subject"),
}
TESTS = {
    "--cluster": value("FIELD", "count each author, speaker or source once; or none (default: chosen from the fields)"),
    "--adjust": repeated("FIELD", "hold a field equal; or none (default: chosen from the fields)"),
}


def fitting_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags of the model and its training as keywords of `fit`."""
    from .._options import SHARED_WITH_STORIES, CompareOptions
    from ..corpus.keywords import names_of

    options = given(args, MODEL | TRAINING) | ({"aspects": _aspects(args.aspects)} if args.aspects else {})
    for name, setting in options.pop("set", ()):
        if name in options:
            raise ValueError(f"{name} is given twice; give it once, by its own flag or by --set")
        if name in names_of(CompareOptions) and name not in SHARED_WITH_STORIES:
            raise ValueError(f"--set is for the model's own arguments, and {name} is not one; see --help")
        options[name] = setting
    return options


def design_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the keywords `cluster` and `adjust`, in which False stands for "none"."""
    cluster, *adjust = (text and text.lower() != "none" and text for text in [args.cluster, *(args.adjust or ())])
    if any(adjust) and not all(adjust):
        raise ValueError("--adjust takes fields, or none, but not both")
    return {"cluster": cluster, "adjust": args.adjust and all(adjust) and adjust}


def _aspects(texts: list[str]) -> Any:
    if all("=" in text for text in texts):
        rows: dict[str, list[str]] = {}
        for name, _, words in (text.partition("=") for text in texts):
            rows.setdefault(name.strip(), []).extend(word for word in words.split(",") if word.strip())
        return rows
    if texts[1:]:
        raise ValueError("--aspects takes auto, research, trials, none or a number; or NAME=WORDS, once for each row")
    return int(texts[0]) if texts[0].isdecimal() else texts[0].lower() not in ("none", "false") and texts[0].lower()
