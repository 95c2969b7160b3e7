"""The process behind every application's binary."""

from simcore.execution.executor import components
from simcore.execution.records import BATCH_STEP
from simcore.execution.usage import MeteredTask
from simcore.formulas import FormulaError
from simcore.programs.application import Value
from simcore.programs.arguments import declared_words, describe, read_values
from simcore.programs.computing import Computation
from simcore.programs.mpirun import launch_of
from simcore.programs.planning import plan
from simcore.programs.service import HEAVY, Programs, run_changed
from simcore.shell.command import (
    CommandError,
    Outcome,
    Progress,
    UsageError,
    Wait,
    command,
)
from simcore.shell.fs import FsError
from simcore.shell.kernel import MistakeMade, Process
from simcore.shell.options import Args, OptionError

_USAGE_STATUS = 2
_START_FUEL = 200


def _spans_components(programs: Programs, proc: Process) -> bool:
    executor = programs.executor
    if not proc.group or proc.group[1] == BATCH_STEP:
        return False
    parts = components(executor.controller, executor.controller.jobs[proc.group[0]])
    steps = (s for part in parts for s in executor.steps(part.id) if s.restart == part.restarts)
    return len(parts) > 1 and sum(step.id == proc.group[1] for step in steps) > 1


class Rank(MeteredTask, tag="rank"):
    """Parallel ranks wait for each other, as in MPI_Init; then rank 0 stands for them all."""

    application: str
    values: dict[str, Value]
    copies: int
    gathering: str = ""
    started: bool = False

    def step(self, proc: Process) -> Progress:
        programs = proc.service(Programs)
        try:
            if not self.started and (ranks := self._ranks(programs, proc)):
                self.started = True
                self._start(programs, ranks)
            run = programs.by_pid.get(proc.pid)
            if (
                run
                and run.pids[0] == proc.pid
                and (wait := Computation(programs, proc, run).go_on())
            ):
                return wait
        except (CommandError, FormulaError, FsError) as error:
            proc.error(str(error))
            if run := programs.by_pid.get(proc.pid):
                run.record.note_error(str(error))
                programs.end(run, "failed", 1)
        if proc.pid in programs.state.statuses:
            return programs.state.statuses.pop(proc.pid)
        proc.take_signals()
        return Wait(on=(run_changed(proc.pid),))

    def measure(self, proc: Process) -> None:
        proc.service(Programs).measure(proc.group[0])

    def paused(self, proc: Process) -> None:
        programs = proc.service(Programs)
        if run := programs.by_pid.get(proc.pid):
            programs.follow_signals(run)

    def killed(self, proc: Process, signal: int) -> None:
        programs = proc.service(Programs)
        programs.state.statuses.pop(proc.pid, None)
        if run := programs.by_pid.get(proc.pid):
            programs.end(run, "killed", 128 + signal)
        elif proc.pid in programs.state.gathering.get(self.gathering, {}).values():
            programs.exit_ranks(programs.state.gathering.pop(self.gathering).values(), 1)

    def _ranks(self, programs: Programs, proc: Process) -> list[Process]:
        """All the ranks, for rank 0 once they are there; else none."""
        if not self.gathering:
            return [proc]
        pids = programs.state.gathering.get(self.gathering, {})
        if len(pids) < self.copies or pids[0] != proc.pid:
            return []
        del programs.state.gathering[self.gathering]
        return [proc.kernel.processes[pids[rank]] for rank in range(self.copies)]

    def _start(self, programs: Programs, ranks: list[Process]) -> None:
        proc, app = ranks[0], programs.application(self.application)
        proc.charge(_START_FUEL + len(programs.by_pid) // 2)
        record = programs.new_record(proc, app.name, app.version)
        record.parallel = app.parallel
        record.values, record.copies = self.values, 1 if self.gathering else self.copies
        try:
            run = plan(programs, ranks, self.application, record)
        except (CommandError, FormulaError, FsError) as error:
            record.note_error(str(error))
            programs.close_record(record, "failed", 1)
            programs.exit_ranks([rank.pid for rank in ranks], 1)
            raise
        if programs.is_on_login_node(record) and run.work > HEAVY:
            proc.post(MistakeMade("login_node", f"{app.name} ran on the login node"))
        programs.begin(run)
        Computation(programs, proc, run).start()


@command(".application", "a simulated application", raw=True, own_help=True)
def run_application(proc: Process, _: Args) -> Outcome:
    programs, key = proc.service(Programs), proc.program.partition(" ")[2]
    app = programs.application(key)
    described = describe(app)
    try:
        args = described.parser.parse(declared_words(app, proc.argv[1:]))
        if "help" in args or ("version" in args and all(o.name != "version" for o in app.options)):
            proc.write(described.help_text() if "help" in args else described.version + "\n")
            return 0
        values = read_values(app, args, proc.env)
    except (OptionError, UsageError) as error:
        proc.error(f"{error}\nTry '{proc.name} --help' for more information.")
        return _USAGE_STATUS
    launch, rank, size = launch_of(proc)
    if app.parallel == "mpi" and _spans_components(programs, proc):
        raise CommandError("MPI between the components of a heterogeneous job is not simulated")
    if app.parallel not in ("mpi", "nodes") or size == 1:
        return Rank(key, values, size)
    gathering = f"{launch} {key}"
    pids = programs.state.gathering.setdefault(gathering, {})
    if rank in pids:
        raise CommandError("MPI_Init: this rank has been started already")
    pids[rank] = proc.pid
    if len(pids) == size:
        proc.kernel.wake(run_changed(pids[0]))
    return Rank(key, values, size, gathering)
