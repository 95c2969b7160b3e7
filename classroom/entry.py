"""The `batchlab` command. It imports only the module of the subcommand that runs."""

import argparse
import gc
import os
import sys
from importlib import import_module

from simcore.errors import InputError

# Each module has `main(argv) -> int`.
SUBCOMMANDS = {
    "serve": ("classroom.commands.serve", "run the whole service"),
    "prepare": ("simcore.cli.prepare", "build the students' compiler and Python now"),
    "shell": ("simcore.cli.shell", "use one simulated cluster, with no server"),
    "replay": ("simcore.cli.replay", "schedule a workload and write the result"),
    "generate": ("simcore.cli.generate", "make a synthetic workload"),
    "sweep": ("classroom.commands.sweep", "run a grid of replays"),
    "exercise": ("simcore.cli.exercise", "start, check or list exercises"),
    "site": ("simcore.cli.site", "start or check a twin of a computing centre"),
    "roster": ("classroom.commands.roster", "show whom a roster file would enrol"),
    "manage": ("classroom.commands.manage", "run one of Django's commands"),
}


def main() -> int:
    name, *argv = sys.argv[1:] or [""]
    if name not in SUBCOMMANDS:
        _parser().parse_args()
    try:
        # Imports make many objects and little garbage, so collecting among them only costs time.
        gc.disable()
        subcommand = import_module(SUBCOMMANDS[name][0])
        gc.freeze()
        gc.enable()
        status: int = subcommand.main(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again at exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"batchlab {name}: {_describe(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _parser() -> argparse.ArgumentParser:
    from importlib.metadata import version

    from simcore.cli.arguments import Parser

    parser = Parser(prog="batchlab", description="Learn and study batch-scheduled clusters.")
    parser.add_argument("--version", action="version", version=f"batchlab {version('batchlab')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (_, summary) in SUBCOMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


if __name__ == "__main__":
    sys.exit(main())
