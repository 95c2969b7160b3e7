"""A lab: inputs in, events out. The same inputs give the same events in any process."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from posixpath import join, normpath
from typing import Final, Self

from msgspec import Struct, msgpack

from simcore.blobs import Blobs
from simcore.errors import InputError
from simcore.lab import inputs, transfers
from simcore.lab.channels import Channels
from simcore.lab.events import Clock, Entered, Event, JobChanged, Notice, Output, Prompt, Unread
from simcore.lab.migrations import FORMAT, upgrade
from simcore.lab.queries import Aid
from simcore.lab.reporter import job_changed, report
from simcore.lab.saving import save
from simcore.lab.session import Session
from simcore.lab.world import World, WorldState, earliest
from simcore.shell.commands.support.screen import in_front
from simcore.shell.fs import LAPTOP, Files
from simcore.shell.kernel.terminal import MAX_TYPED_AHEAD, MAX_TYPED_BYTES
from simcore.shell.material import publish
from simcore.units import DAY, Millis
from simcore.workloads.agenda import Injected

SLICE_FUEL: Final = 5_000
SKIP_FUEL: Final = 4_000_000
LONGEST_SKIP: Final = 366 * DAY
LIFETIME: Final = 50 * LONGEST_SKIP
_BYTES_PER_KEY: Final = 8
SKIP_CUT_SHORT: Final = Notice("limit", "So much is happening that the skip stopped early.")


class _Header(Struct):
    format: int


class Snapshot(_Header):
    session: Session
    world: WorldState


class Call(Struct):
    """A copy of a lab that waits: its snapshot, and the blobs that are not stored yet."""

    key: str
    snapshot: bytes
    blobs: dict[str, bytes]

    def failed(self) -> inputs.Results:
        return inputs.Results({self.key: None})


_SNAPSHOTS: Final = msgpack.Decoder(Snapshot)


class Lab:
    """Make one with `simcore.lab.setup.create_lab`."""

    def __init__(self, world: World, session: Session) -> None:
        self.world, self.session = world, session
        self.channels = Channels(world.kernel, session.channels)
        world.kernel.attach(self)

    @classmethod
    def restore(
        cls, snapshot: bytes, load_blob: Callable[[str], bytes], unsaved: Mapping[str, bytes] = {}
    ) -> Self:
        blobs = Blobs(load_blob, unsaved)
        stored_format = msgpack.decode(snapshot, type=_Header).format
        if stored_format > FORMAT:
            raise InputError("this lab was saved by a newer release of batchlab")
        saved = _SNAPSHOTS.decode(snapshot if stored_format == FORMAT else upgrade(snapshot, blobs))
        return cls(World.restore(saved.world, blobs), saved.session)

    def snapshot(self) -> bytes:
        """Keep it together with `blobs.take_unsaved()`."""
        snapshot = msgpack.encode(Snapshot(FORMAT, self.session, self.world.freeze()))
        self.blobs.drop_unused(snapshot)
        return snapshot

    def copy(self) -> Self:
        return self.restore(self.snapshot(), self.blobs.peek, self.blobs.unsaved)

    @property
    def waits(self) -> bool:
        """Whether nothing more can happen until `call` is answered. The clock stands meanwhile."""
        return bool(self.world.kernel.requests) and not self.busy

    @property
    def call_key(self) -> str:
        """The key that tells one call from another, while the lab `waits`."""
        return next(iter(self.world.kernel.requests.values()))

    def call(self) -> Call:
        """The outside work that the lab waits for, for `simcore.lab.calls.run_call`."""
        return Call(self.call_key, self.snapshot(), dict(self.blobs.unsaved))

    @property
    def memory(self) -> int:
        """The lab's processes and blobs take roughly this many bytes."""
        return self.world.kernel.memory + self.blobs.size

    @property
    def blobs(self) -> Blobs:
        return self.world.kernel.blobs

    @property
    def files(self) -> Files:
        """The file system as the student sees it from their home folder."""
        user, host = self.session.user, self.world.controller.spec.login_node
        return Files(self.world.fs, user, host, self.world.premises.home(user))

    @property
    def laptop(self) -> Files | None:
        """The laptop's file system as the student sees it, if there is a laptop."""
        user = self.world.access.state.laptop_user
        return Files(self.world.fs, user, LAPTOP, f"/home/{user}") if user else None

    def locate(self, place: str) -> tuple[Files, str]:
        """The machine and the absolute path of PATH, or of laptop:PATH."""
        path = place.removeprefix(f"{LAPTOP}:")
        files, path = (self.laptop, path) if self.laptop and path != place else (self.files, place)
        return files, normpath(join(files.cwd, path))

    def start_shell(self, argv: list[str], script: str | None = None) -> None:
        """Start a shell on the laptop or, if there is none, on the login node."""
        home = self.laptop or self.files
        self.world.kernel.start_shell(argv, user=home.user, host=home.host, script=script)

    @property
    def now(self) -> Millis:
        return self.world.now

    @property
    def started_at(self) -> Millis:
        return self.session.started_at

    @property
    def busy(self) -> bool:
        """Whether there is work left for `Resume`."""
        return self.session.busy

    @property
    def prompt(self) -> Prompt:
        return self.session.prompt

    @property
    def continues(self) -> bool:
        """Whether the shell waits for the rest of a command, such as a here-document."""
        return self.prompt.mode == "command" and self.world.kernel.continues

    @property
    def hidden(self) -> frozenset[Aid]:
        return frozenset(self.session.hidden)

    @property
    def progress(self) -> int:
        """A number that changes whenever the grade might."""
        written = self.world.fs.version if self.session.watches_files else 0
        revisions = self.world.programs.revision + self.world.access.state.revision
        return self.session.progress + revisions + written

    @property
    def next_change(self) -> Millis | None:
        """When anything next happens. It gives away true run times: keep it on the server."""
        return self.world.next_time

    @property
    def next_wake(self) -> Millis | None:
        """When something next happens that could reach the student's terminal."""
        if self.session.live_jobs:
            return self.world.next_time
        return earliest(self.world.next_process_time, self.world.agenda.next_injection)

    def own_jobs(self, most: int = 200) -> list[JobChanged]:
        """The student's latest jobs, as they stand."""
        jobs = self.world.controller.history(users=[self.session.user])
        return [job_changed(self.world, job) for job in jobs[-most:]]

    def answer(self, name: str, text: str) -> str:
        """Record an answer and say so. Raises InputError if it is refused."""
        receipt = self.session.sheet.take(name, text, self.now - self.started_at)
        self.session.progress += 1
        return receipt

    def hurrying(self, is_hurried: bool = True) -> AbstractContextManager[None]:
        """Meanwhile a command's long step raises `LongStep`, after which this lab is useless."""
        return self.world.kernel.hurrying(is_hurried)

    def apply(self, input: inputs.Input, fuel: int = SLICE_FUEL) -> list[Event]:
        """Take one input and do a slice of the work that follows."""
        before = self.now
        events = self._take(input)
        self.session.busy = self._work(events, fuel)
        if self.now != before:
            events.append(Clock(self.now))
        prompt, terminal = Prompt(*self.world.kernel.prompt), self.world.kernel.terminal
        if prompt.mode == "busy" and self._is_raw:
            prompt = Prompt("keys")  # an editor that is still at work on earlier keys
        if prompt != self.session.prompt or any(isinstance(event, Entered) for event in events):
            self.session.prompt = prompt
            events.append(prompt)
        if terminal.keys and prompt.mode != "keys":
            events += [] if prompt.silent else [Unread("".join(terminal.keys))]
            terminal.keys = []
        return events

    @property
    def _is_raw(self) -> bool:
        """Whether Ctrl-C and Ctrl-Z are keys like any other."""
        screen = in_front(self.world.kernel)
        return screen is not None and screen.is_raw

    def _take(self, input: inputs.Input) -> list[Event]:
        kernel, session = self.world.kernel, self.session
        match input:
            case inputs.Key(data) if ("\x03" in data or "\x1a" in data) and not self._is_raw:
                return self._take(inputs.Interrupt() if "\x03" in data else inputs.Suspend())
            case inputs.Interrupt() | inputs.Suspend() if self._is_raw:
                session.skip, session.target = "", self.now
                key = "\x03" if isinstance(input, inputs.Interrupt) else "\x1a"
                return self._hold(inputs.Key(key))
            case inputs.Line() | inputs.Key() | inputs.EndOfInput():
                return self._hold(input)
            case inputs.Interrupt():
                session.skip, session.target, session.held = "", self.now, []
                self.channels.stop_skipping()
                mode, prompt, silent = kernel.prompt
                kernel.interrupt()
                shown = "" if silent else input.abandoned
                return [] if mode == "keys" else [Entered(prompt, shown + "^C")]
            case inputs.Suspend():
                if kernel.prompt[0] != "command":
                    kernel.suspend()
                    return [Output("^Z")]
            case inputs.Resize():
                kernel.resize(input.columns, input.rows)
            case inputs.AdvanceTo():
                session.target = max(session.target, min(input.time, self._horizon))
                session.skip_fuel = 0
            case inputs.SkipToJobEvent():
                session.skip, session.skip_fuel = "job_event", 0
            case inputs.SkipUntilDone():
                session.skip, session.skip_fuel = "done", 0
            case inputs.Results():
                kernel.deliver(input.answers)
            case inputs.SaveFile():
                return [*save(kernel, *self.locate(input.path), input)]
            case inputs.ChangeFiles():
                return transfers.change(kernel, self.files, input)
            case inputs.StartCommand():
                session.skip_fuel = 0
                return self.channels.start(self.files, input)
            case inputs.FeedCommand():
                self.channels.feed(input)
            case inputs.HangUp():
                self.channels.hang_up(input)
            case inputs.Restock():
                publish(kernel.fs, "course", input.key)
                self.world.premises.place_data(kernel.fs)
            case inputs.Answer():
                try:
                    return [Notice("answer", self.answer(input.name, input.value))]
                except InputError as error:
                    return [Notice("answer", str(error))]
            case inputs.Inject() if all(known.id != input.id for known in session.injections):
                at = max(input.at, self.now - self.started_at)
                session.injections.append(Injected(at, input.id, input.injection))
                self.world.agenda.inject(input.id, input.injection, self.started_at + at)
                session.progress += 1
        return []

    def _hold(self, typed: inputs.Line | inputs.Key | inputs.EndOfInput) -> list[Event]:
        terminal, waiting = self.world.kernel.terminal, [*self.session.held, typed]
        held = [each.text if isinstance(each, inputs.Line) else "" for each in waiting]
        lines = len(terminal.typed) + sum(text.count("\n") + 1 for text in held)
        keys = len(terminal.keys) + sum(len(e.data) for e in waiting if isinstance(e, inputs.Key))
        size = sum(map(len, [*terminal.typed, *held])) + _BYTES_PER_KEY * keys
        if lines > MAX_TYPED_AHEAD or size > MAX_TYPED_BYTES:
            most = f"{MAX_TYPED_AHEAD:,} lines or {MAX_TYPED_BYTES >> 20} MB"
            text = f"Not taken: at most {most} can wait. Use the editor."
            return [Notice("limit", text)]
        self.session.held.append(typed)
        self.session.skip_fuel = 0
        return []

    def _release_held(self) -> None:
        kernel = self.world.kernel
        for typed in self.session.held:
            if isinstance(typed, inputs.Line):
                kernel.type_line(typed.text)
            elif isinstance(typed, inputs.Key):
                kernel.press(typed.data)
            else:
                kernel.feed(b"")
        self.session.held = []

    def _work(self, events: list[Event], fuel: int) -> bool:
        """Run until nothing is left to do, and return whether the fuel ran out first."""
        world, session = self.world, self.session
        world.kernel.horizon = session.target
        while fuel > 0:
            # What was typed after a skip runs at the time skipped to.
            if session.held and session.target <= self.now and session.skip != "job_event":
                self._release_held()
            spent, settled = world.step(fuel)
            report(world, session, events)
            if settled and world.kernel.requests:
                return False
            if settled and not self._replace_ended_shell():
                stop = self._next_stop(events)
                if stop is not None:
                    spent += world.move_to(stop)
                elif not session.held:
                    return False
            fuel -= spent + 1
            session.skip_fuel += spent
        return True

    def _replace_ended_shell(self) -> bool:
        kernel, session = self.world.kernel, self.session
        if kernel.terminal.exit_status is None or not kernel.terminal.is_tty:
            return False
        session.last_exit_status = kernel.terminal.exit_status
        session.logouts += 1
        # A start-up file that ends the shell must not lock its owner out.
        argv = ["-bash"] if session.shell_used else ["-bash", "--noprofile", "--norc"]
        self.start_shell(argv)
        session.shell_used = False
        return True

    @property
    def _horizon(self) -> Millis:
        return min(self.now + LONGEST_SKIP, self.started_at + LIFETIME)

    def _next_stop(self, events: list[Event]) -> Millis | None:
        """The next instant on the way to wherever the clock is going, if it is going anywhere."""
        session, kernel = self.session, self.world.kernel
        goal = session.target
        for woken in (kernel.bare_sleep_until, kernel.computing_until):
            if woken is not None and woken <= self._horizon:
                goal = max(goal, woken)
        if session.skip:
            foreground_waits = kernel.prompt[0] == "busy" and kernel.terminal.exit_status is None
            wanted = foreground_waits if session.skip == "done" else bool(session.live_jobs)
            wake = self.next_wake
            if wanted and wake is not None and wake <= self._horizon:
                goal = max(goal, wake)
            else:
                session.skip = ""
        if session.channels and self.channels.waiting():
            if (wake := self.next_wake) is not None and wake <= self._horizon:
                goal = max(goal, wake)
            else:
                self.channels.stop_skipping()
        if goal <= self.now:
            return None
        if session.skip_fuel > SKIP_FUEL:
            session.skip, session.target = "", self.now
            self.channels.stop_skipping()
            events.append(SKIP_CUT_SHORT)
            return None
        return earliest(self.world.next_time, goal)
