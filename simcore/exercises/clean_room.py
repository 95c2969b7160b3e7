"""Runs lines in a new lab that no student has touched. The same request is run only once."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import blake2b
from shlex import quote
from typing import Final

from msgspec import msgpack

from simcore.lab.answers import AnswerSheet
from simcore.lab.driving import finish
from simcore.lab.events import Output
from simcore.lab.inputs import SkipUntilDone
from simcore.lab.lab import Lab
from simcore.lab.setup import Setup, prepare_lab
from simcore.programs.guests.task import Leader
from simcore.programs.records import Run
from simcore.shell.kernel import Exit, Process
from simcore.units import SECOND, Millis
from simcore.workloads.load import Load

MAX_OUTPUT: Final = 256 << 10
_SANDBOX_LOST: Final = "it took more real time or memory than there is"
_NANOSECONDS: Final = 1_000_000  # in a millisecond


@dataclass(frozen=True)
class Finished:
    status: int
    timed_out: bool
    output: str
    errors: str
    took: Millis
    """With the launcher's time."""
    runs: tuple[Run, ...]
    """Of the programs that really ran."""
    helpers: tuple[str, ...]
    """The other commands that those programs started."""
    product: bytes

    @property
    def elapsed(self) -> float | None:
        """Seconds from the start of the first program to the end of the last."""
        if not self.runs:
            return None
        first = min(run.start for run in self.runs)
        span = max((run.start - first) * _NANOSECONDS + run.elapsed_ns for run in self.runs)
        return span / _NANOSECONDS / SECOND


@dataclass(frozen=True)
class _Request:
    digest: bytes
    setup: Setup = field(compare=False)
    lines: str
    limit: Millis
    product: str


def run_clean(
    setup: Setup, files: dict[str, bytes], lines: str, limit: Millis, product: str = ""
) -> Finished:
    """Run `lines` on the idle cluster of `setup`, with only `files` in the home folder.

    They stop at the first command that fails. `product` names a file to bring back.
    """
    # With one seed for all, the noise in timings is the same for every student.
    clean = replace(
        setup, seed=0, files=files, load=Load(), bookings=(), events=(), script="",
        operator=False, sheet=AnswerSheet(), laptop=None, laptop_files={},
    )  # fmt: skip
    digest = blake2b(msgpack.encode(clean, order="deterministic")).digest()
    return _run(_Request(digest, clean, lines, limit, product))


@lru_cache(maxsize=128)
def _run(request: _Request) -> Finished:
    finished = _run_once(request)
    # The server may have been short of memory for a moment, which must not decide a mark.
    return _run_once(request) if _SANDBOX_LOST in finished.errors else finished


def _run_once(request: _Request) -> Finished:
    lab, _ = prepare_lab(request.setup)
    kernel, tree = lab.world.kernel, _ProcessTree(lab)
    for path, content in request.setup.files.items():
        if content.startswith(b"\0asm"):
            lab.files.chmod(path, 0o755)
    script = f"timeout -k 1 {request.limit / SECOND} bash -eo pipefail -c {quote(request.lines)}"
    host = request.setup.cluster.login_node
    kernel.start_shell(["bash", "trial"], user=lab.session.user, host=host, script=script)
    kernel.feed(b"")
    written = [event for event in finish(lab, SkipUntilDone()) if isinstance(event, Output)]
    status, took = kernel.terminal.exit_status, lab.now - lab.started_at
    product = lab.files.find(request.product) if request.product else None
    return Finished(
        status=1 if status is None else status,
        timed_out=status is None or took >= request.limit,
        output="".join(each.text for each in written if not each.stderr)[: MAX_OUTPUT + 1],
        errors="".join(each.text for each in written if each.stderr)[:MAX_OUTPUT],
        took=took,
        runs=tuple(run for run in lab.world.programs.runs() if run.compiled),
        helpers=tree.helpers(),
        product=kernel.fs.content(product) if product and product.is_file else b"",
    )


class _ProcessTree:
    """A record of who started whom. Shell commands take no simulated time, so must not help."""

    def __init__(self, lab: Lab) -> None:
        self._kernel = lab.world.kernel
        self._guests: set[str] = set()
        self._children: set[tuple[str, str]] = set()
        self._kernel.exit_watchers.append(self._note)

    def _note(self, ended: Process, _: Exit) -> None:
        if isinstance(ended.task, Leader):
            self._guests.add(ended.program)
        living = self._kernel.processes
        if parent := living.get(ended.parent):
            self._children.add((parent.program, ended.program))
        orphans = (proc for proc in living.values() if proc.parent and proc.parent not in living)
        self._children |= {(ended.program, proc.program) for proc in orphans}

    def helpers(self) -> tuple[str, ...]:
        started = {child for parent, child in self._children if parent in self._guests}
        return tuple(sorted(started - self._guests))
