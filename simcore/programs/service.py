"""The applications of a lab: their binaries, the runs in progress and the records of all runs."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from hashlib import blake2b

from msgspec import Struct, field, msgpack

from simcore.activity import Activity
from simcore.execution.executor import Executor
from simcore.execution.ledger import Ledger, LedgerState
from simcore.execution.usage import Sample, account
from simcore.programs.application import Application
from simcore.programs.contention import Contention
from simcore.programs.records import Result, Run
from simcore.programs.running import ActiveRun
from simcore.shell.fs import Files
from simcore.shell.kernel import Process
from simcore.units import SECOND

HEAVY = 10 * SECOND  # more work than this does not belong on the login node
_LOGIN_NODE = 0  # stands for a job id
_OUTPUT_PAGES = 2048
_MOST_ACTIVITIES = 24


class KnownOutput(Struct, frozen=True, array_like=True):
    """A file's content as a program wrote it; `share` is the work that a checkpoint holds."""

    digest: str
    program: str
    share: float = 1.0


class ProgramsState(Struct, omit_defaults=True):
    revision: int = 0
    run_count: int = 0
    running: dict[int, ActiveRun] = field(default_factory=dict)
    finished: LedgerState = field(default_factory=LedgerState)
    products: LedgerState = field(default_factory=LedgerState)
    # The pids of the ranks that wait in MPI_Init, by launch and by rank.
    gathering: dict[str, dict[int, int]] = field(default_factory=dict)
    statuses: dict[int, int] = field(default_factory=dict)  # for ranks whose run has ended
    spent_failures: list[str] = field(default_factory=list)  # those that happen only once
    # For programs that really run.
    time_scale: float = 1.0
    memory_scale: float = 1.0
    activities: dict[int, str] = field(default_factory=dict)  # blobs, by the latest runs' ids


def digest_of(content: bytes) -> str:
    """As in `Run.outputs`."""
    return blake2b(content, digest_size=16).hexdigest()


def run_changed(pid: int) -> str:
    return f"rank:{pid}"


class Programs:
    def __init__(self, executor: Executor, state: ProgramsState) -> None:
        self.executor = executor
        self.kernel = kernel = executor.kernel
        self.state, blobs = state, kernel.blobs
        self.application = lru_cache(64)(
            lambda key: msgpack.decode(blobs.get(key), type=Application)
        )
        self.by_pid: dict[int, ActiveRun] = {}
        self._contention: dict[int, Contention] = {}
        self._blobs = blobs
        self._finished = Ledger(Run, self.state.finished, blobs)
        self._products = Ledger(KnownOutput, self.state.products, blobs)
        for run in self.state.running.values():
            self._index(run)
        kernel.exec_watchers["hostname"] = self._note_command
        kernel.attach(self)

    def freeze(self) -> ProgramsState:
        self.state.finished, self.state.products = self._finished.freeze(), self._products.freeze()
        return self.state

    @property
    def revision(self) -> int:
        """Changes when a run starts or ends."""
        return self.state.revision

    def binary(self, application: Application) -> str:
        """What a file must name, as its `program`, to run this application."""
        return f".application {self._blobs.put(msgpack.encode(application))}"

    def install(self, application: Application, path: str, owner: str = "root") -> None:
        files = Files(self.kernel.fs)
        files.install(path, self.binary(application))
        files.chown(path, owner)

    def runs(self, ids: Collection[int] | None = None) -> list[Run]:
        """All of them, or those with these ids, in the order in which they started."""
        for job in self._contention:
            self.measure(job)
        running = (run.record for run in self.state.running.values())
        if ids is None:
            return sorted((*self._finished, *running), key=lambda run: run.id)
        finished = [run for each in ids for run in self._finished.get(each)]
        return sorted((*finished, *(r for r in running if r.id in ids)), key=lambda run: run.id)

    def new_record(self, proc: Process, program: str, version: str) -> Run:
        self.state.run_count += 1
        self.state.revision += 1
        record = Run(
            self.state.run_count, program, version, proc.user, proc.host,
            tuple(word[:200] for word in proc.argv[1:33]), proc.now,
        )  # fmt: skip
        if proc.group and (job := self.executor.controller.jobs.get(proc.group[0])):
            record.job, record.step, record.restart = job.id, proc.group[1], job.restarts
            record.interactive = not job.request.batch
        return record

    def is_on_login_node(self, record: Run) -> bool:
        return record.job is None and record.host == self.executor.controller.spec.login_node

    def keep_activity(self, record: Run, activity: Activity) -> None:
        kept = self.state.activities
        kept[record.id] = self._blobs.put(msgpack.encode(activity))
        if len(kept) > _MOST_ACTIVITIES:
            del kept[min(kept)]

    def close_record(self, record: Run, result: Result, status: int) -> None:
        record.end, record.result, record.status = self.kernel.now, result, status
        self.state.revision += 1
        self._finished.add(record.id, record)

    def _note_command(self, proc: Process) -> None:
        if proc.group:
            self.close_record(self.new_record(proc, proc.program, ""), "finished", 0)

    def _index(self, run: ActiveRun) -> list[ActiveRun]:
        self.by_pid.update(dict.fromkeys(run.pids, run))
        return self._contention.setdefault(run.record.job or _LOGIN_NODE, Contention()).add(run)

    def begin(self, run: ActiveRun) -> None:
        job = run.record.job or _LOGIN_NODE
        self.measure(job)
        self.state.running[run.record.id] = run
        self._readjust(job, run, self._index(run))
        if run.resident_mb:  # it holds memory from the start, which must be measured again
            self._contention[job].measured_at = None

    def end(self, run: ActiveRun, result: Result, status: int) -> None:
        """Close the record, and let every rank that is still there exit with `status`."""
        job = run.record.job or _LOGIN_NODE
        self.measure(job)
        del self.state.running[run.record.id]
        self._readjust(job, run, self._contention[job].remove(run))
        if not self._contention[job].runs:
            del self._contention[job]
        self.close_record(run.record, result, status)
        for pid in run.pids:
            del self.by_pid[pid]
            if rank := self.kernel.processes.get(pid):
                rank.cpu_time += run.record.cpu_time // len(run.pids)
                rank.peak_memory_kb = max(rank.peak_memory_kb, run.resident_mb * 1024)
        self.exit_ranks(run.pids, status)

    def follow_signals(self, run: ActiveRun) -> None:
        """Stop or continue a run, as its ranks now are."""
        stopped = any(self.kernel.processes[pid].stopped for pid in run.pids)
        if stopped != run.stopped:
            job = run.record.job or _LOGIN_NODE
            self.measure(job)
            self._readjust(job, run, self._contention[job].set_stopped(run, stopped))

    def exit_ranks(self, pids: Iterable[int], status: int) -> None:
        for pid in pids:
            if pid in self.kernel.processes:
                self.state.statuses[pid] = status
                self.kernel.wake(run_changed(pid))

    def _readjust(self, job: int, cause: ActiveRun, runs: list[ActiveRun]) -> None:
        """`cause` has started, stopped or ended, and so `runs` may go at another pace."""
        for run in runs:
            if (rate := self._contention[job].pace(run)) != run.rate:
                run.go_on_at(self.kernel.now, rate)
                self.kernel.wake(run_changed(run.pids[0]))
        for memory in cause.memory:
            for run in self._contention[job].predict_oom(memory, self.kernel.now):
                self.kernel.wake(run_changed(run.pids[0]))

    def measure(self, job: int | None) -> None:
        """Bring a job's runs, and the usage of their steps, up to the present."""
        contention = self._contention.get(job or _LOGIN_NODE)
        if contention is None or contention.measured_at == self.kernel.now:
            return
        contention.measured_at = self.kernel.now
        samples = []
        for run in contention.runs.values():
            cpu_time, record = run.catch_up(self.kernel.now), run.record
            record.peak_memory_mb = run.resident_mb * run.ranks_on_fullest_node
            if job and (step := self.executor.running.step_of((job, record.step or 0))):
                host, held = run.full_host or record.host, run.resident_mb * 1024
                samples.append(Sample(step.record, run.task, host, cpu_time, held, len(run.pids)))
        account(samples)

    def note_output(self, content: bytes, program: str, share: float = 1.0) -> str:
        digest = digest_of(content)
        self._products.add(int(digest, 16) % _OUTPUT_PAGES, KnownOutput(digest, program, share))
        return digest

    def maker_of(self, content: bytes) -> KnownOutput | None:
        """None unless a program wrote exactly this."""
        digest = digest_of(content)
        products = self._products.get(int(digest, 16) % _OUTPUT_PAGES)
        return next((product for product in products if product.digest == digest), None)
