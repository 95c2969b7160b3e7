"""`batchlab prepare`: build now what the first `gcc` or `python3` would have to wait for."""

from simcore.cli.arguments import Parser
from simcore.sandbox.guests import cache_folder
from simcore.sandbox.preparation import prepare


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="batchlab prepare",
        description="Translate the students' compiler and Python for this machine, and build their "
        "libraries. It takes some minutes the first time. A server does it by itself.",
    )
    parser.add_argument("--at-once", action="store_true", help="use two cores and twice the memory")
    if not prepare(at_once=parser.parse_args(argv).at_once):
        return 1
    print(f"The compiler and Python are ready, in {cache_folder()}.")
    return 0
