"""One replay as plain data, done in a process of its own on this machine or on a worker."""

import gc
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Final, TypeAlias

from msgspec import Struct, msgpack

import simcore
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.twin import Twin
from simcore.errors import InputError
from simcore.experiments.api import load_policy, load_workload
from simcore.reports.digests import Digest, digest
from simcore.units import Millis
from simcore.workloads.cirne import Cirne
from simcore.workloads.dag import Dag
from simcore.workloads.jitter import jittered
from simcore.workloads.scenario import Scenario

_PACKAGE_ROOT: Final = str(Path(simcore.__file__).parents[1])


class RunSpec(Struct, frozen=True, omit_defaults=True):
    """Its workload is made by `cirne` or `dag`, or else is the file whose hash is `trace`."""

    cluster: ClusterSpec
    policy: str
    trace: str = ""
    fields: tuple[str, ...] = ()
    cirne: Cirne | None = None
    dag: Dag | None = None
    seed: int | None = None
    scenario: Scenario | None = None
    unsimulated: tuple[str, ...] = ()  # of the cluster's settings
    jitter: Millis = 0


class RunResult(Struct, frozen=True, omit_defaults=True):
    digest: Digest | None = None
    error: str = ""


RunResults: TypeAlias = Generator[tuple[str, RunResult], None, None]
"""Each run's key with its result, as the runs finish."""


class RunLimits(Struct, frozen=True):
    cpu_seconds: int
    megabytes: int


class RunProcess:
    """A run in progress, until it is closed."""

    def __init__(self, run: RunSpec, trace: bytes, limits: RunLimits | None = None) -> None:
        self._limits = limits
        self._answer = TemporaryFile()  # noqa: SIM115
        path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), _PACKAGE_ROOT)))
        with TemporaryFile() as request:
            request.write(msgpack.encode((run, trace, limits)))
            request.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(os.getpid())],
                stdin=request,
                stdout=self._answer,
                env=os.environ | {"PYTHONPATH": path},
                process_group=0,  # Ctrl-C is for the parent
            )

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answer.close()

    def outcome(self, timeout: float) -> RunResult | None:
        """None if it is not done in so many seconds."""
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        if self._limits and status == -signal.SIGXCPU:
            return RunResult(error=f"it needs more than {self._limits.cpu_seconds} s of CPU time")
        if status:
            return RunResult(error=f"its process ended with status {status}")
        self._answer.seek(0)
        return msgpack.decode(self._answer.read(), type=RunResult)


def _perform(run: RunSpec, trace: bytes) -> Digest:
    if model := run.cirne or run.dag:
        workload = model.workload(run.seed or 0)
    else:
        workload = load_workload(trace, run.cluster, load_policy(run.policy), run.fields)
    result = simcore.replay(
        jittered(workload, run.jitter, run.seed or 0) if run.jitter else workload,
        cluster=Twin(run.cluster, run.unsimulated),
        policy=run.policy,
        scenario=run.scenario,
        seed=run.seed,
    )
    return digest(result, "")


def _serve() -> None:
    gc.disable()
    # What a user's policy prints must not mix with the answer.
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    request = sys.stdin.buffer.read()
    run, trace, limits = msgpack.decode(request, type=tuple[RunSpec, bytes, RunLimits | None])
    if limits:
        os.nice(19)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (limits.cpu_seconds, limits.cpu_seconds + 5))
        with suppress(ValueError, OSError):  # macOS has no such limit
            resource.setrlimit(resource.RLIMIT_AS, (limits.megabytes << 20,) * 2)
    # Made now, since there may be no room for it later.
    reply = msgpack.encode(RunResult(error="it needs more memory than it may have"))
    try:
        reply = msgpack.encode(RunResult(_perform(run, trace)))
    except InputError as error:
        reply = msgpack.encode(RunResult(error=str(error)))
    except MemoryError:
        pass
    answer.write(reply)
    answer.flush()
    gc.freeze()


def _end_with_parent(parent: int) -> None:
    """A server that stops or is killed leaves nobody to read the result."""
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)


if __name__ == "__main__":
    _end_with_parent(int(sys.argv[1]))
    _serve()
