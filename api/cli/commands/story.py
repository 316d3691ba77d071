"""`differentia story`: print a story to edit."""

import argparse
import sys

from ..arguments import MODELS
from ..flags import value

USAGE = "MODEL"
EPILOG = "Save the output as my_story.py, edit it, and give my_story.py:story to --model, --kinds or --clusters."
FLAGS = {"story": {"model": value("MODEL", f"{', '.join(MODELS)}, kinds, clusters or units")}}


def run(args: argparse.Namespace) -> None:
    from ...models import story_source

    # Python reads source as UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write(story_source(args.model).encode())
