"""The parts of a lab, wired together and moved through time in step."""

from contextlib import suppress
from typing import Final, Self

from msgspec import Struct, field

from simcore.blobs import Blobs
from simcore.cluster.conf.writer import write_conf
from simcore.cluster.events import JobEvent
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import Reservation
from simcore.engine.controller import Controller
from simcore.engine.state import ControllerState
from simcore.execution.executor import ExecutionState, Executor
from simcore.programs.hosts import ClusterHosts
from simcore.programs.service import Programs, ProgramsState
from simcore.remote.access import Access, AccessState
from simcore.remote.laptop import laptop_commands
from simcore.shell import fs
from simcore.shell.catalog import declared_in
from simcore.shell.fs import State as FileSystemState
from simcore.shell.kernel.core import Kernel, KernelState
from simcore.shell.kernel.terminal import Terminal
from simcore.sites.premises import Premises, connect
from simcore.slurm.front_end import Slurm, SlurmState
from simcore.units import Millis
from simcore.workloads.agenda import Agenda, AgendaState, Applied

COMMANDS: Final = declared_in(
    "simcore.shell", "simcore.programs", "simcore.remote", "simcore.slurm", "simcore.lab"
)
_LAPTOP_COMMANDS: Final = laptop_commands(COMMANDS)

# In the kernel's unit, about a microsecond.
_INSTANT_FUEL: Final = 20
_PASS_FUEL: Final = 60
_JOB_EVENT_FUEL: Final = 200

_PAST_RESERVATIONS: Final = 50


class WorldState(Struct):
    fs: FileSystemState
    kernel: KernelState
    controller: ControllerState
    execution: ExecutionState
    front_end: SlurmState
    programs: ProgramsState
    agenda: AgendaState
    past_reservations: list[Reservation] = []
    access: AccessState = field(default_factory=AccessState)
    premises: Premises = field(default_factory=Premises)


class World:
    def __init__(
        self,
        kernel: Kernel,
        controller: Controller,
        agenda: AgendaState,
        execution: ExecutionState | None = None,
        front_end: SlurmState | None = None,
        programs: ProgramsState | None = None,
        access: AccessState | None = None,
        premises: Premises | None = None,
    ) -> None:
        self.kernel, self.controller, self.fs = kernel, controller, kernel.fs
        self.front_end = Slurm(controller, kernel, front_end or SlurmState())
        self.mailbox = self.front_end.mailbox
        hooks = self.front_end.hooks
        self.executor = Executor(controller, kernel, hooks, execution or ExecutionState())
        self.programs = Programs(self.executor, programs or ProgramsState())
        self.settle(premises or Premises())
        self.fs.hosts, self.fs.laptop_commands = ClusterHosts(self.programs), _LAPTOP_COMMANDS
        self.access = Access(self.executor, access or AccessState())
        self.agenda = Agenda(controller, kernel.blobs, agenda)
        self.job_events: list[JobEvent] = []
        self.applied: list[Applied] = []
        self.past_reservations: list[Reservation] = []  # kept for an operator's checks
        self.log_reported = controller.logged
        self._log_written = -1
        controller.meter_with(self._charge)

    @classmethod
    def new(cls, cluster: ClusterSpec, user: str, now: Millis, seed: int, is_tty: bool) -> Self:
        blobs = Blobs()
        tree, terminal = fs.standard_tree(blobs, user, now), Terminal(is_tty=is_tty)
        kernel = Kernel(tree, blobs, COMMANDS, now=now, seed=seed, terminal=terminal)
        return cls(kernel, Controller(cluster, now, blobs), AgendaState(seed))

    @classmethod
    def restore(cls, state: WorldState, blobs: Blobs) -> Self:
        kernel = Kernel(fs.FileSystem(state.fs, blobs), blobs, COMMANDS, state.kernel)
        controller = Controller.restore(state.controller, blobs)
        world = cls(
            kernel, controller, state.agenda, state.execution, state.front_end, state.programs,
            state.access, state.premises,
        )  # fmt: skip
        world.past_reservations = state.past_reservations
        return world

    def freeze(self) -> WorldState:
        return WorldState(
            self.fs.freeze(),
            self.kernel.freeze(),
            self.controller.freeze(),
            self.executor.freeze(),
            self.front_end.state,
            self.programs.freeze(),
            self.agenda.state,
            self.past_reservations,
            self.access.state,
            self.premises,
        )

    @property
    def now(self) -> Millis:
        return self.kernel.now

    @property
    def next_process_time(self) -> Millis | None:
        return earliest(self.kernel.next_wake, self.executor.next_wake, self.mailbox.next_wake)

    @property
    def next_time(self) -> Millis | None:
        return earliest(self.next_process_time, self.controller.next_event, self.agenda.next_time)

    def move_to(self, time: Millis) -> int:
        """Go to `time`, which is no later than `next_time`. Returns the fuel spent."""
        if self.controller.operators:
            ending = [each for each in self.controller.reservations.values() if each.end <= time]
            self.past_reservations = (self.past_reservations + ending)[-_PAST_RESERVATIONS:]
        self.kernel.step_fuel = 0
        self.controller.advance(time, settle=False)
        spent = self.kernel.step_fuel
        self.kernel.advance(time)
        self.executor.advance(time)
        self.mailbox.advance(time)
        return _INSTANT_FUEL + spent

    def step(self, fuel: int) -> tuple[int, bool]:
        """Do some of what is due now. Returns the fuel spent, and whether nothing is left.

        Processes go before the controller, so a job that ends exactly at its limit succeeds.
        """
        if self.kernel.busy:
            return self.kernel.run(fuel) + self._pump(), False
        if (spent := self._pump()) or self.kernel.busy:
            return spent, False
        if self.kernel.requests:
            return 0, True
        self.kernel.step_fuel = 0
        if self._due(self.agenda.next_time):
            spec = self.controller.spec
            self.applied += self.agenda.run()
            if self.controller.spec is not spec:
                self.publish_conf()
            if self._due(self.controller.hardware.next_event):
                self.controller.advance(self.now, settle=False)
            return _PASS_FUEL + self.kernel.step_fuel, False
        if self._due(self.controller.next_event):
            self.controller.advance(self.now)
            return _PASS_FUEL + len(self.controller.jobs) // 4 + self.kernel.step_fuel, False
        if self._due(self.next_process_time):
            return self.move_to(self.now), False
        if self._log_written != self.controller.logged:
            self._log_written = self.controller.logged
            self.front_end.write_logs()
        return 0, True

    def settle(self, premises: Premises) -> None:
        self.premises = premises
        connect(self.kernel, premises)

    def publish_conf(self) -> None:
        """Write the settings in force to slurm.conf."""
        root = fs.Files(self.fs)
        with suppress(fs.FsError):  # an operator has put something else in its place
            root.makedirs("/etc/slurm")
            root.write("/etc/slurm/slurm.conf", write_conf(self.controller.spec).encode())

    def _charge(self, fuel: int) -> None:
        """The controller's work is paid for by the step that caused it, a command's or its own."""
        self.kernel.step_fuel += fuel

    def _due(self, time: Millis | None) -> bool:
        return time is not None and time <= self.now

    def _pump(self) -> int:
        events = self.executor.pump()
        self.mailbox.notice(events)
        self.job_events += events
        return _JOB_EVENT_FUEL * len(events)


def earliest(*times: Millis | None) -> Millis | None:
    return min((time for time in times if time is not None), default=None)
