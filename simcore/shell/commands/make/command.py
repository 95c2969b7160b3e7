"""The command: it reads the makefiles, remakes them, and then updates the goals."""

from copy import copy
from typing import Final

from simcore.shell.command import AGAIN, Outcome, Progress, Task, Wait
from simcore.shell.commands.launchers.capture import wait_for
from simcore.shell.commands.make import builtin, settings
from simcore.shell.commands.make.database import Database, MakeError, Settings, Variable
from simcore.shell.commands.make.effects import Diary, Effects, ShellStarted, without_dot
from simcore.shell.commands.make.expansion import Expander
from simcore.shell.commands.make.reading import Reader, Source, read_text
from simcore.shell.commands.make.syntax import parse_assignment, words
from simcore.shell.commands.make.targets import Targets, stamp_of
from simcore.shell.commands.make.updating import FAILED, Updater
from simcore.shell.commands.make.variables import assign
from simcore.shell.commands.support.declaring import command
from simcore.shell.fs import FsError
from simcore.shell.fs.model import Inode
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN
from simcore.shell.options import Args
from simcore.shell.signals import SIGKILL, SIGPIPE, describe_signal
from simcore.shell.text import decode

VERSION: Final = "4.3"
_DEFAULT_NAMES: Final = ("GNUmakefile", "makefile", "Makefile")
_FEATURES: Final = (
    "target-specific order-only second-expansion else-if shortest-stem undefine oneshell "
    "nocomment grouped-target"
)
_MAX_RESTARTS: Final = 100
_MAX_LEVEL: Final = 50


class Make(Task, tag="make"):
    """It has a `reader` while it reads and an `updater` afterwards, and neither at the start."""

    settings: Settings
    files: list[Source]
    goals: list[str]
    database: Database
    diary: Diary
    reader: Reader | None = None
    updater: Updater | None = None
    stamps: dict[str, Inode | None] = {}
    """The makefiles' dates before they were remade."""

    def _expander(self, proc: Process) -> Expander:
        effects = Effects(proc, self.diary, self.settings.level)
        return Expander(self.database, self.settings, effects, read_text)

    def step(self, proc: Process) -> Progress:
        while self.diary.is_ready(proc):
            if proc.kernel.step_fuel > TURN or proc.kernel.preempted:
                return AGAIN
            proc.charge(10 + self.database.size // 100)
            before = self.database.copy(), copy(self.reader)
            expander = self._expander(proc)
            try:
                progress = self._advance(expander)
            except ShellStarted:
                self.database, self.reader = before
                continue
            except MakeError as error:
                expander.effects.warn(f"*** {error}.  Stop.", error.place)
                progress = None if self.updater else FAILED
                if self.updater:
                    self.updater.stop(expander)
            expander.effects.commit()
            if isinstance(progress, int):
                self.say_folder(proc, "Leaving")
            if progress is not None:
                return progress
        assert self.diary.child
        return wait_for(self.diary.child)

    def _advance(self, expander: Expander) -> int | Wait | None:
        if self.reader:
            if not self.reader.step(expander):
                self._finish_reading(expander)
        elif not self.updater:
            self._start_reading(expander)
        elif not self.updater.is_finished:
            return None if self.updater.step(expander) else Wait(child=True)
        elif self.updater.for_makefiles and not self.updater.status:
            self._after_makefiles(expander, self.updater)
        else:
            self.updater.remove_intermediates(expander, self.goals)
            return self.updater.status
        return None

    def _start_reading(self, expander: Expander) -> None:
        proc, database, flags = expander.proc, self.database, self.settings.flags
        if self.settings.level > _MAX_LEVEL:
            raise MakeError(f"make has started itself {_MAX_LEVEL} times over")
        defaults = {} if "no-builtin-variables" in flags else dict(builtin.VARIABLES)
        defaults |= {"MAKE": proc.argv[0], "MAKE_VERSION": VERSION, ".FEATURES": _FEATURES}
        defaults |= {"SHELL": "/bin/sh", ".SHELLFLAGS": "-c", "MAKECMDGOALS": " ".join(self.goals)}
        database.variables = {name: Variable(v, "default") for name, v in defaults.items() if v}
        for mark in "@%*<?^+":
            folders = f"$(patsubst %/,%,$(dir ${mark}))"
            database.variables[f"{mark}D"] = Variable(folders, "automatic")
            database.variables[f"{mark}F"] = Variable(f"$(notdir ${mark})", "automatic")
        inherited = {name: value for name, value in proc.env.items() if name != "SHELL"}
        database.exports = dict.fromkeys([*inherited, "MAKEFLAGS"], True)
        inherited["MAKELEVEL"] = str(self.settings.level)
        if self.settings.restarts:
            inherited["MAKE_RESTARTS"] = str(self.settings.restarts)
        database.variables |= {name: Variable(v, "environment") for name, v in inherited.items()}
        database.variables["CURDIR"] = Variable(proc.files.realpath("."), is_simple=True)
        database.variables["MAKEFILE_LIST"] = Variable("", is_simple=True)
        self._set_makeflags(with_assignments=False)
        suffixes = [] if "no-builtin-rules" in flags else builtin.SUFFIXES
        database.special[".SUFFIXES"] = dict.fromkeys(suffixes, True)
        proc.charge(100 + len(database.variables))
        for assignment in filter(None, map(parse_assignment, self.settings.assignments)):
            assign(expander, assignment, "command line")
        self.reader = Reader(Source("", ""), tuple(reversed(self.files)))

    def _set_makeflags(self, with_assignments: bool) -> None:
        text = settings.makeflags(self.settings, with_assignments)
        self.database.variables["MAKEFLAGS"] = Variable(text, is_simple=True)

    def _finish_reading(self, expander: Expander) -> None:
        database, proc = self.database, expander.proc
        settings.apply_makeflags(self.settings, expander.value("MAKEFLAGS"))
        self._set_makeflags(with_assignments=True)
        proc.charge(len(database.special[".SUFFIXES"]) ** 2 // 4)
        builtin.add_suffix_rules(database, "no-builtin-rules" not in self.settings.flags)
        rules = [rule for each in database.rules.values() for rule in each]
        mentioned = [name for rule in rules for name in rule.prerequisites + rule.order_only]
        for special in (".PHONY", ".INTERMEDIATE", ".SECONDARY"):
            mentioned += database.special.get(special, ())
        proc.charge(len(rules) + len(mentioned) // 4 + 10 * len(database.makefiles))
        self.stamps = {name: stamp_of(proc, name) for name in database.makefiles}
        targets = Targets(dict.fromkeys([*mentioned, *self.goals], True))
        self.reader, self.updater = None, Updater(targets, list(self.stamps), for_makefiles=True)

    def _after_makefiles(self, expander: Expander, updater: Updater) -> None:
        remade = [
            name
            for name, stamp in self.stamps.items()
            if stamp_of(expander.proc, name) != stamp
            and updater.targets[name].state == "done"
            and not self.database.lists(".PHONY", name)
        ]
        if remade and self.settings.restarts == _MAX_RESTARTS:
            raise MakeError(f"'{remade[0]}' is remade every time that it is read")
        if remade:
            updater.remove_intermediates(expander, self.goals)
            self.settings.restarts += 1
            self.database, self.updater = Database(), None
            return
        goals = self.goals or words(expander.value(".DEFAULT_GOAL"))
        if not goals:
            missing = " specified and no makefile found" * (not self.files)
            raise MakeError(f"No targets{missing}")
        if len(goals) > 1 and not self.goals:
            raise MakeError(".DEFAULT_GOAL contains more than one target")
        known = updater.targets.known
        updater.targets.known = {key: each for key, each in known.items() if each.state == "done"}
        self.updater = Updater(updater.targets, goals[::-1])

    def say_folder(self, proc: Process, verb: str) -> None:
        flags = self.settings.flags
        if "print-directory" in flags and not {"no-print-directory", "question"} & set(flags):
            proc.print(f"{self._expander(proc).effects.name}: {verb} directory '{proc.cwd}'")

    def killed(self, proc: Process, signal: int) -> None:
        if self.updater and signal not in (SIGKILL, SIGPIPE):
            self.diary = Diary()
            self.updater.interrupt(self._expander(proc), describe_signal(signal))


def _makefiles(proc: Process, names: list[str]) -> list[Source]:
    if not names:
        return [Source(name) for name in _DEFAULT_NAMES if proc.files.find(name)][:1]
    return [Source(name, decode(proc.read_all()) if name == "-" else None) for name in names]


@command(
    "make",
    "bring files up to date, following the rules of a makefile",
    usage="[OPTION]... [NAME=VALUE]... [TARGET]...",
    options=settings.OPTIONS,
    version=f"GNU Make {VERSION} (batchlab simulator)",
    usage_status=FAILED,
    raw=True,
)
def make(proc: Process, args: Args) -> Outcome:
    args, level = settings.parse(args.operands), proc.env.get("MAKELEVEL", "")
    if "version" in args or "help" in args:
        declared = proc.kernel.commands["make"]
        proc.write(declared.help_text() if "help" in args else f"{declared.version}\n")
        return 0
    chosen = Settings(level=int(level) if level.isdecimal() and len(level) < 9 else 0)
    settings.apply_makeflags(chosen, proc.env.get("MAKEFLAGS", ""))
    settings.apply(chosen, args)
    is_quiet = {"silent", "no-print-directory", "print-directory"} & set(chosen.flags)
    if (chosen.level or "directory" in args) and not is_quiet:
        chosen.flags.append("print-directory")
    goals = [without_dot(word) for word in args.operands if not parse_assignment(word)]
    task = Make(chosen, [], [goal for goal in goals if goal], Database(), Diary())
    if "-" in args.all("file"):
        proc.read_all()  # This may wait and start the command again, so it comes before -C.
    for folder in args.all("directory"):
        try:
            proc.files.enter(folder)
        except FsError as error:
            Effects(proc, task.diary, chosen.level).warn(f"*** {folder}: {error}.  Stop.")
            return FAILED
        proc.cwd = proc.files.realpath(folder)
    task.files = _makefiles(proc, args.all("file"))
    task.say_folder(proc, "Entering")
    return task
