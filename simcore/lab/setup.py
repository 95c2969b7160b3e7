"""Builds a new lab from a description of its starting point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import dirname, join
from typing import Final

from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.execution.messages import NodeMessage
from simcore.hardware.simulated import SimulatedHardware
from simcore.lab.answers import AnswerSheet
from simcore.lab.driving import finish, printed
from simcore.lab.events import Clock, Event, JobChanged, Output
from simcore.lab.inputs import AdvanceTo, Resume, SkipUntilDone
from simcore.lab.lab import Lab
from simcore.lab.queries import Aid
from simcore.lab.session import Session
from simcore.lab.world import World
from simcore.programs.application import Application
from simcore.programs.environments.modules import Module, add_module
from simcore.remote.laptop import Laptop, set_up_laptop
from simcore.shell.fs import LAPTOP, Files, FsError, add_user
from simcore.shell.fs.layout import is_user_name
from simcore.shell.material import Origin, Stock
from simcore.sites.model import Site
from simcore.units import SECOND, Millis, parse_span
from simcore.workloads.injections import Injection
from simcore.workloads.load import Booking, Load

TIME_ZERO: Final = 1_799_053_200 * SECOND  # Monday 4 January 2027, 09:00 UTC


@dataclass(frozen=True)
class Setup:
    """Paths that are not absolute are in the home folder. `events` are at exercise times."""

    cluster: ClusterSpec
    user: str = "student"
    seed: int = 0
    files: Mapping[str, bytes] = field(default_factory=dict)
    material: Mapping[Origin, Stock] = field(default_factory=dict)
    programs: Mapping[str, Application] = field(default_factory=dict)
    modules: Sequence[tuple[Module, Mapping[str, Application]]] = ()
    load: Load = field(default_factory=Load)
    bookings: Sequence[Booking] = ()
    events: Sequence[tuple[Millis, Injection]] = ()
    script: str = ""  # run as the student, before they arrive
    home_quota_mb: int | None = None
    operator: bool = False
    classmates: tuple[str, ...] = ()  # other users with a home folder
    node_messages: Sequence[NodeMessage] = ()
    hidden: tuple[Aid, ...] = ()
    sheet: AnswerSheet = field(default_factory=AnswerSheet)
    watches_files: bool = False
    time_scale: float = 1.0  # these two are for programs that really run
    memory_scale: float = 1.0
    login_names: tuple[str, ...] = ()  # what ssh may call the login node, besides its name
    laptop: Laptop | None = None
    laptop_files: Mapping[str, bytes] = field(default_factory=dict)
    site: Site | None = None  # for all but `cluster`
    lenient: bool = False  # the site's rules at submission only warn
    shares_all: bool = False  # the nodes have even the site's storage that is `login_only`


def create_lab(setup: Setup) -> tuple[Lab, list[Event]]:
    """A lab at its first prompt, and the events that lead there."""
    lab, events = prepare_lab(setup)
    home = lab.files
    if not home.find(".bashrc"):
        home.write(".bashrc", b"# Runs in every new shell. Aliases and variables can go here.\n")
    lab.world.kernel.terminal.is_tty = True
    if lab.laptop:
        events.append(Output(lab.laptop.read("/etc/motd").decode()))
    elif setup.site and (motd := setup.site.files.get("/etc/motd")):
        events.append(Output(motd.decode()))
    lab.start_shell(["-bash"])
    return lab, [Clock(lab.now), *events, *finish(lab, Resume())]


def prepare_lab(setup: Setup) -> tuple[Lab, list[Event]]:
    """A lab at time zero with no terminal and no shell, and the jobs that its script queued."""
    if not is_user_name(setup.user):
        raise InputError(f"{setup.user!r} cannot be a user name: use lower-case letters and digits")
    starts = [TIME_ZERO + parse_span(job.at) for job in setup.load.jobs]
    starts += [TIME_ZERO - parse_span(model.warm_up) for model in setup.load.models]
    starts += [TIME_ZERO + at for at, _ in setup.events]
    start = min((TIME_ZERO, *starts, *(booking.at for booking in setup.bookings)))
    world = World.new(setup.cluster, setup.user, start, setup.seed, is_tty=False)
    session = Session(setup.user, TIME_ZERO, start, setup.hidden, setup.sheet)
    session.watches_files = setup.watches_files
    programs = world.programs.state
    programs.time_scale, programs.memory_scale = setup.time_scale, setup.memory_scale
    lab = Lab(world, session)
    world.controller.accounts.choose(setup.user, "", "")  # so that sshare knows the student
    world.agenda.open_cloud()
    world.agenda.add_load(setup.load, TIME_ZERO)
    world.agenda.add_bookings(list(setup.bookings))
    for number, (at, injection) in enumerate(setup.events, 1):
        world.agenda.inject(-number, injection, TIME_ZERO + at)
    finish(lab, AdvanceTo(TIME_ZERO))
    if lab.now < TIME_ZERO:
        raise InputError("the load before time zero is too heavy: shorten its warm-up")
    if isinstance(world.controller.hardware, SimulatedHardware):
        world.controller.hardware.reset_meter(TIME_ZERO)
    _furnish(lab, setup)
    events = _run_script(lab, setup) if setup.script else []
    world.premises.rules = "warn" if setup.lenient else "enforce"
    if setup.site and not setup.shares_all:
        world.premises.login_only = setup.site.login_only(setup.user)
    world.settle(world.premises)
    return lab, events


def _furnish(lab: Lab, setup: Setup) -> None:
    lab.world.publish_conf()
    for origin, stock in setup.material.items():
        stock.install(lab.world.fs, origin)
    for classmate in setup.classmates:
        add_user(lab.world.fs, classmate)
    names = setup.login_names
    if setup.site:
        from simcore.sites.moving_in import move_in  # slow to import

        lab.world.settle(move_in(lab.world.programs, setup.site, setup.user, bool(setup.modules)))
        names += setup.site.addresses
    home = lab.files
    if setup.home_quota_mb:
        lab.world.fs.quotas[home.cwd].max_bytes = setup.home_quota_mb << 20
    _create_files(lab, home, {**setup.files, **setup.programs})
    lab.world.access.state.login_names = names
    if setup.laptop:
        set_up_laptop(lab.world.access, setup.laptop, setup.user)
    if lab.laptop:
        _create_files(lab, lab.laptop, setup.laptop_files)
    for module, applications in setup.modules:
        try:
            add_module(lab.world.programs, module, applications)
        except FsError as error:
            raise InputError(f"cannot create the module {module.name}: {error}") from None
    lab.world.front_end.state.node_messages.lines += setup.node_messages
    if setup.operator:
        lab.world.front_end.appoint_operator(setup.user)


def _create_files(lab: Lab, home: Files, files: Mapping[str, bytes | Application]) -> None:
    for path, content in files.items():
        writer = Files(home.fs, host=LAPTOP * home.on_laptop) if path.startswith("/") else home
        full = join(home.cwd, path)
        try:
            writer.makedirs(dirname(full))
            if isinstance(content, Application):
                lab.world.programs.install(content, full, writer.user)
            else:
                writer.write(full, content, mode=0o755 if content.startswith(b"#!") else 0o644)
        except FsError as error:
            raise InputError(f"cannot create {home.place(full)}: {error}") from None


def _run_script(lab: Lab, setup: Setup) -> list[Event]:
    kernel = lab.world.kernel
    argv = ["bash", "setup.sh"]
    kernel.start_shell(argv, user=setup.user, host=setup.cluster.login_node, script=setup.script)
    kernel.feed(b"")
    events = finish(lab, SkipUntilDone())
    if kernel.terminal.exit_status != 0:
        raise InputError(f"setup.sh failed: {printed(events).strip()[-300:]}")
    kernel.terminal.typed.clear()
    queued = [event for event in events if isinstance(event, JobChanged)]
    lab.session.preset_jobs = max((event.id for event in queued), default=0)
    return [*queued]
