"""`differentia demo`."""

import argparse
import shlex

from ...examples import TRIALS
from ..output import TABLE_OUTPUT, emit, logger

USAGE = "[--report FILE.html] [more options]"
FLAGS = {"output": TABLE_OUTPUT}
SENTENCES = 3


def run(args: argparse.Namespace) -> None:
    from ..._compare import compare

    logger.info("Comparing trials of three treatments for poor sleep. They are model-written, their findings invented.")
    emit(compare(TRIALS, sentences=SENTENCES), args)
    logger.info("The same by hand:   differentia compare %s --sentences %d", shlex.quote(str(TRIALS)), SENTENCES)
    logger.info("Your own documents: differentia compare FOLDER --report report.html  (one subfolder a group)")
