"""The configuration file of `srun --multi-prog`."""

import shlex

from simcore.shell.kernel import Process
from simcore.slurm.errors import RejectedError
from simcore.slurm.launch.submitting import read_file
from simcore.slurm.text.ids import parse_ranges


def commands_by_rank(proc: Process, path: str, tasks: int) -> list[list[str]]:
    """Lines are `RANKS PROGRAM ARGUMENTS`; %t is the rank, and %o its place among RANKS."""
    text = read_file(proc, path, RejectedError(f"Could not open multi_prog config file {path}"))
    proc.charge(len(text) * tasks // 16)
    commands: dict[int, list[str]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if not (words := shlex.split(line, comments=True)):
                continue
            spans = (range(tasks),) if words[0] == "*" else parse_ranges(words[0])
            if len(words) < 2:
                raise ValueError(line)
        except ValueError:
            raise RejectedError(f"Line {number} of configuration file {path} invalid") from None
        ranks = [
            rank for rank in range(tasks) if rank not in commands and any(rank in s for s in spans)
        ]
        for offset, rank in enumerate(ranks):
            commands[rank] = [
                w.replace("%t", str(rank)).replace("%o", str(offset)) for w in words[1:]
            ]
    for rank in range(tasks):
        if rank not in commands:
            raise RejectedError(f"Configuration file {path} invalid, no record for task id {rank}")
    return [commands[rank] for rank in range(tasks)]
