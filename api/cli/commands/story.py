"""`differentia story`: print a story to edit."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="contrast, dtm-sage, dtm-dirichlet, lda, sage, dualsum, aspects or units"
    )
    parser.epilog = "Save the output as my_story.py, edit it, and fit it with --model my_story.py:story."


def run(args: argparse.Namespace) -> None:
    from ...models import story_source

    # Python reads source as UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write(story_source(args.model).encode())
