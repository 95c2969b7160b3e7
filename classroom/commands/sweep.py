"""`batchlab sweep`, with `--on workers`. Only that imports Django."""

import os
from collections.abc import Mapping

from classroom.lib.environment import set_up_django
from simcore.cli import sweep
from simcore.errors import InputError
from simcore.experiments.runs import RunResults, RunSpec


def main(argv: list[str]) -> int:
    return sweep.main(argv, _on_workers)


def _on_workers(runs: Mapping[str, RunSpec], traces: Mapping[str, bytes]) -> RunResults:
    if not (os.environ.get("DATABASE_URL") and os.environ.get("REDIS_URL")):
        raise InputError("--on workers needs the service's DATABASE_URL and REDIS_URL")
    set_up_django()
    from classroom.studies.sweeping import on_workers

    return on_workers(runs, traces)
