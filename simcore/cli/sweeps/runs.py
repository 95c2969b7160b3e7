"""One replay as plain data, done in a process of its own on this machine or on a worker."""

import gc
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Final

from msgspec import Struct, msgpack

import simcore
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.reports.digests import Digest, digest
from simcore.workloads.cirne import Cirne
from simcore.workloads.dag import Dag
from simcore.workloads.scenario import Scenario

_HOME: Final = str(Path(simcore.__file__).parents[1])


class Run(Struct, frozen=True, omit_defaults=True):
    """Its workload is made by `cirne` or `dag`, or else is the file whose hash is `trace`."""

    cluster: ClusterSpec
    policy: str
    trace: str = ""
    fields: tuple[str, ...] = ()
    cirne: Cirne | None = None
    dag: Dag | None = None
    seed: int | None = None
    scenario: Scenario | None = None


class Outcome(Struct, frozen=True, omit_defaults=True):
    digest: Digest | None = None
    error: str = ""


class Allowance(Struct, frozen=True):
    cpu_seconds: int
    megabytes: int


class Child:
    """A run in progress, until it is closed."""

    def __init__(self, run: Run, trace: bytes, allowance: Allowance | None = None) -> None:
        self._allowance = allowance
        self._answer = TemporaryFile()  # noqa: SIM115
        path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), _HOME)))
        with TemporaryFile() as question:
            question.write(msgpack.encode((run, trace, allowance)))
            question.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=question,
                stdout=self._answer,
                env=os.environ | {"PYTHONPATH": path},
                process_group=0,  # Ctrl-C is for the parent
            )

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answer.close()

    def outcome(self, patience: float) -> Outcome | None:
        """None if it is not done in so many seconds."""
        try:
            status = self._process.wait(patience)
        except subprocess.TimeoutExpired:
            return None
        if self._allowance and status == -signal.SIGXCPU:
            return Outcome(error=f"it needs more than {self._allowance.cpu_seconds} s of CPU time")
        if status:
            return Outcome(error=f"its process ended with status {status}")
        self._answer.seek(0)
        return msgpack.decode(self._answer.read(), type=Outcome)


def _perform(run: Run, trace: bytes) -> Digest:
    model = run.cirne or run.dag
    workload = model.workload(run.seed or 0) if model else trace
    result = simcore.replay(
        workload,
        cluster=run.cluster,
        policy=run.policy,
        scenario=run.scenario,
        seed=run.seed,
        fields=run.fields,
    )
    return digest(result, "")


def _serve() -> None:
    gc.disable()
    # What a user's policy prints must not mix with the answer.
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    question = sys.stdin.buffer.read()
    run, trace, allowance = msgpack.decode(question, type=tuple[Run, bytes, Allowance | None])
    if allowance:
        os.nice(19)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (allowance.cpu_seconds, allowance.cpu_seconds + 5))
        resource.setrlimit(resource.RLIMIT_AS, (allowance.megabytes << 20,) * 2)
    # Made now, since there may be no room for it later.
    reply = msgpack.encode(Outcome(error="it needs more memory than it may have"))
    try:
        reply = msgpack.encode(Outcome(_perform(run, trace)))
    except InputError as error:
        reply = msgpack.encode(Outcome(error=str(error)))
    except MemoryError:
        pass
    answer.write(reply)
    answer.flush()
    gc.freeze()


if __name__ == "__main__":
    _serve()
