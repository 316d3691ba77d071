"""`differentia demo`."""

import argparse
import logging
import shlex

from ...examples import TRIALS
from ..arguments import add_comparison_outputs
from ..output import emit

SENTENCES = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_comparison_outputs(parser)


def run(args: argparse.Namespace) -> None:
    from ..._compare import compare

    logger = logging.getLogger("differentia")
    logger.info("Comparing trials of three treatments for poor sleep. They are model-written, their findings invented.")
    comparison = compare(TRIALS, sentences=SENTENCES)
    emit(comparison, args, comparison.fit.posterior if comparison.fit else None)
    logger.info("The same by hand:   differentia compare %s --sentences %d", shlex.quote(str(TRIALS)), SENTENCES)
    logger.info("Your own documents: differentia compare FOLDER --report report.html  (one subfolder a group)")
