"""The command: `main` parses the `flags` of one of `commands`, runs it, and prints its `output` or its failure."""

import argparse
import atexit
import gc
import io
import shlex
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from .._version import __version__
from .flags import add_flags
from .output import check_outputs
from .terminal import notices_on_stderr, printable, report_failure

COMMANDS = {
    "demo": "compare the bundled example",
    "compare": "say how groups of documents differ, in words and quoted sentences",
    "trends": "say what rises and falls over the years, or along any ordered field",
    "inspect": "show what would be read from a source, without fitting",
    "units": "find the facts that related documents share",
    "fit": "fit a model and save it, to compare later",
    "prepare": "read a large source once and save it for reuse",
    "story": "print an editable copy of a model",
    "evaluate": "score models and summarizers on a corpus",
    "evaluate units": "score content units against labelled or planted ones",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it repeats arguments, which may be file names with escape codes


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """The parser, with the arguments of `command` alone: no command pays for another's imports."""
    parser = _Parser(
        prog="differentia",
        description="How do these groups of documents differ?",
        epilog="Start with `differentia demo`. `differentia COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"differentia {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if name == command:
            module = import_module(f".commands.{name.replace(' ', '_')}", __name__)
            subparser.usage, subparser.epilog = f"%(prog)s {module.USAGE}", getattr(module, "EPILOG", None)
            add_flags(subparser, module.FLAGS)
            subparser.set_defaults(run_command=module.run)
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """argparse has no optional subcommand beside positionals, so a command of two words is given to it as one."""
    size = 2 if " ".join(arguments[:2]) in COMMANDS else 1
    command = " ".join(arguments[:size])
    return build_parser(command).parse_args([command, *arguments[size:]])


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0, 2 for bad usage or input, and 1 for any other failure."""
    if arguments is None:
        _take_over_the_process()
        arguments = sys.argv[1:]
    try:
        if not arguments:
            build_parser().print_help(sys.stderr)
            return 2
        args = parse(arguments)
        args.command_line = shlex.join(["differentia", *arguments])
        check_outputs(args)
        with notices_on_stderr(quiet=bool(getattr(args, "quiet", False))):
            args.run_command(args)
        sys.stdout.flush()  # here, where a closed pipe or a full disk can still be reported
    except (Exception, KeyboardInterrupt) as error:
        return report_failure(error)
    return 0


def _take_over_the_process() -> None:
    """Settings that suit a program, and that a caller of `main(arguments)` would not want."""
    # Scanning the objects of torch and numba, as they load and again on exit, took a sixth of a typical run.
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 1000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind as on Ctrl-C, so that temporary files go
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a narrow encoding must not cost a finished result
