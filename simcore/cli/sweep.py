"""`batchlab sweep`: run a grid of replays, and take it up again after an interruption."""

import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeAlias

import msgspec

from simcore.cli.arguments import Parser, positive
from simcore.cli.outputs import ProgressBar, check_outputs, write_output
from simcore.errors import InputError
from simcore.experiments.effects import describe
from simcore.experiments.grid import read_sweep
from simcore.experiments.runs import RunProcess, RunResult, RunResults, RunSpec
from simcore.experiments.tables import sweep_report, table_csv, table_text

Runner: TypeAlias = Callable[[Mapping[str, RunSpec], Mapping[str, bytes]], RunResults]
"""Given runs by key and traces by hash, it yields each key with its outcome, in any order."""


def main(argv: list[str], on_workers: Runner | None = None) -> int:
    parser = Parser(prog="batchlab sweep", description="Run a grid of replays.")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE.YAML")
    add("--out", type=Path, metavar="FOLDER", help="(default: FILE-results, beside the file)")
    add("--processes", type=positive, default=os.cpu_count() or 1, help="(default: all cores)")
    places = ("cores", "workers") if on_workers else ("cores",)
    add("--on", choices=places, default="cores", help="workers: those of DATABASE_URL, REDIS_URL")
    options = parser.parse_args(argv)
    sweep = read_sweep(options.file)
    folder: Path = options.out or options.file.with_name(f"{options.file.stem}-results")
    kept, table, report = folder / "runs", folder / "table.csv", folder / "report.html"
    kept.mkdir(parents=True, exist_ok=True)
    check_outputs([table, report, kept / "next"])

    runs = {cell.key: cell.run for cell in sweep.cells}
    outcomes = {key: outcome for key in runs if (outcome := _recall(kept / key))}
    if outcomes:
        print(f"{len(outcomes):,} of {len(runs):,} runs were done before", file=sys.stderr)
    runner: Runner = partial(_on_cores, processes=options.processes)
    if on_workers and options.on == "workers":
        runner = on_workers
    # So that its runs are stopped with it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    left = {key: run for key, run in runs.items() if key not in outcomes}
    with ProgressBar("runs") as bar, closing(runner(left, sweep.traces)) as finished:
        for key, outcome in finished:
            outcomes[key] = outcome
            if outcome.digest:
                (kept / key).write_bytes(msgspec.msgpack.encode(outcome))
            bar(len(outcomes), len(runs))

    rows = [(cell.labels, outcomes[cell.key]) for cell in sweep.cells]
    failures = [
        f"{describe(labels, list(labels))}: {outcome.error}"
        for labels, outcome in rows
        if outcome.error
    ]
    if len(failures) == len(rows):
        raise InputError(f"every run failed, the first being {failures[0]}")
    write_output(table, table_csv(rows))
    write_output(report, sweep_report(sweep.title, rows))
    print(f"{table_text(rows)}\nWrote {table} and {report}")
    for failure in failures:
        print(f"batchlab sweep: {failure}", file=sys.stderr)
    return 1 if failures else 0


def _recall(path: Path) -> RunResult | None:
    """A file that an interruption cut short counts as none."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=RunResult)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _on_cores(
    runs: Mapping[str, RunSpec], traces: Mapping[str, bytes], processes: int
) -> RunResults:
    waiting = list(runs.items())[::-1]
    children: dict[str, RunProcess] = {}
    try:
        while waiting or children:
            while waiting and len(children) < processes:
                key, run = waiting.pop()
                children[key] = RunProcess(run, traces.get(run.trace, b""))
            for key in list(children):
                if outcome := children[key].outcome(0.02 / len(children)):
                    children.pop(key).close()
                    yield key, outcome
    finally:
        for child in children.values():
            child.close()
