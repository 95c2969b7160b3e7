"""How a command is declared, and how it waits.

A command that finishes at once is a function that returns its status::

    @command("greet", "say hello", usage="[-l] NAME", options=[Option("-l --loud", "shout")])
    def greet(proc: Process, args: Args) -> int:
        if not args.operands:
            raise UsageError("missing operand")
        proc.print("HELLO" if "loud" in args else "hello", args.operands[0])
        return 0

One that waits returns a `Task`, which holds all that it needs to go on::

    class Nap(Task, tag="nap"):
        until: Millis

        def step(self, proc: Process) -> Progress:
            return 0 if proc.now >= self.until else Wait(until=self.until)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import Struct

from simcore.shell.options import Args, Option, OptionError, OptionParser
from simcore.units import Millis

if TYPE_CHECKING:
    from simcore.sandbox import Sandbox
    from simcore.shell.kernel.process import Process


class Wait(Struct, frozen=True, omit_defaults=True):
    """Step again as soon as any of these happens, or a caught signal arrives.

    `until`: the clock reaches it. `read`: one of these descriptors has data or has ended.
    `child`: a child ends. `on`: someone calls `kernel.wake` with one of these names.
    A step may also come early, so each one checks for itself what it is waiting for.
    """

    until: Millis | None = None
    read: tuple[int, ...] = ()
    child: bool = False
    on: tuple[str, ...] = ()
    streams: tuple[int, ...] = ()
    """For a task that acts for others: one of these ends of pipes may have become ready."""


class Again(Struct, frozen=True):
    """There is more to do: step again once others have had a turn and full pipes have drained."""


AGAIN = Again()
COMPUTING = "computing"
"""In `Wait.on`: it is at work `until` then. In the foreground, the clock goes there unasked."""


class Task(Struct):
    """A command half way through. Subclass it with a tag, and fields that msgspec can store.

    A snapshot holds the tag and the fields, so those are a stored format. The class may move.
    """

    def step(self, proc: Process) -> Progress:
        """Return the exit status, a `Wait`, `AGAIN`, or another task to carry on as."""
        raise NotImplementedError

    def outside(self, proc: Process, sandbox: Sandbox) -> bytes:
        """The work that `proc.wait_for_outside` asks for. `proc` is in a copy of the lab."""
        raise NotImplementedError

    def paused(self, proc: Process) -> None:
        """A signal has stopped the process or continued it, as `proc.stopped` says."""

    def killed(self, proc: Process, signal: int) -> None:
        """Clean up: a signal is ending the process. Its descriptors are still open."""


class ShellCode(Task, tag="shell_code"):
    """What an `in_shell` command leaves for its shell to run. With no shell, a new one runs it."""

    text: str

    def step(self, proc: Process) -> Progress:
        return proc.exec(["/usr/bin/bash", "-c", self.text])


Progress: TypeAlias = int | Wait | Again | Task
Choices: TypeAlias = str | tuple[str, ...] | Callable[["Process"], Iterable[str]]
Outcome: TypeAlias = int | Task
Run: TypeAlias = Callable[["Process", Args], Outcome]


class CommandError(Exception):
    """Ends the command with `NAME: message` on standard error."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class UsageError(Exception):
    """Ends the command as a bad option does: the message, a hint and `usage_status`."""


@dataclass(frozen=True)
class Command:
    """All that the shell, `--help`, `man` and completion know of a command.

    `operands` is the kind that Tab offers: "path", "folder", "command", "variable", one that a
    service adds with `kernel.completers`, or the words or a function that gives them;
    `later_operands` is for those after the first, if they differ. `in_order` stops parsing at the
    first operand. With `raw` nothing is parsed but a leading `--help`, and all words are operands;
    with `verbatim` not even that is.
    `hint` follows a usage error; `{name}` in it is the command's name. An `in_shell` command
    cannot wait, and the shell takes over the `proc.env` that it leaves. It may return `ShellCode`.
    """

    name: str
    summary: str
    run: Run
    usage: str = ""
    options: Sequence[Option] = ()
    manual: str = ""
    operands: Choices = "path"
    later_operands: Choices = ""
    aliases: tuple[str, ...] = ()
    in_order: bool = False
    raw: bool = False
    verbatim: bool = False
    usage_status: int = 1
    hint: str = "Try '{name} --help' for more information."
    version: str = ""
    in_shell: bool = False
    own_help: bool = False  # with `raw`: even a leading --help is an operand

    @cached_property
    def parser(self) -> OptionParser:
        keys = {option.key for option in self.options}
        extra = [] if "help" in keys else [Option("--help", "show this help")]
        if self.version and "version" not in keys:
            extra.append(Option("--version", "show the version"))
        return OptionParser([*self.options, *extra], in_order=self.in_order)

    def start(self, proc: Process) -> Outcome:
        words = proc.argv[1:]
        try:
            if self.verbatim:
                return self.run(proc, Args([], words))
            if self.raw:
                args = Args(
                    [("help", "")] if words[:1] == ["--help"] and not self.own_help else [], words
                )
            else:
                args = self.parser.parse(words)
            if "help" in args:
                proc.write(self.help_text())
                return 0
            if self.version and "version" in args:
                proc.print(self.version)
                return 0
            return self.run(proc, args)
        except (OptionError, UsageError) as error:
            proc.error(str(error))
            if self.hint:
                proc.write(self.hint.format(name=proc.signature) + "\n", 2)
            return self.usage_status

    def option_lines(self) -> Iterator[tuple[str, str]]:
        """The spelling and help of each listed option."""
        for option in self.parser.options:
            if option.help:
                yield option.spec.replace(" -", ", -"), option.help

    def help_text(self) -> str:
        lines = [f"Usage: {self.name} {self.usage}".rstrip()]
        lines += [f"{self.summary[:1].upper()}{self.summary[1:]}.", ""]
        for spelling, meaning in self.option_lines():
            gap = f"\n{'':30}" if len(spelling) > 26 else " " * (28 - len(spelling))
            lines.append(f"  {spelling}{gap}{meaning}")
        return "\n".join(lines) + "\n"


_declared: dict[tuple[str, str], Command] = {}


def declare(declaration: Command, module: str) -> Command:
    """Register a command that `module` builds without the decorator."""
    for name in (declaration.name, *declaration.aliases):
        _declared[module, name] = declaration
    return declaration


def command(name: str, summary: str, **details: Any) -> Callable[[Run], Run]:
    """Declare the function as a command; `details` are the other fields of `Command`."""

    def register(run: Run) -> Run:
        declare(Command(name, summary, run, **details), run.__module__)
        return run

    return register


class CommandTable:
    """Commands by name. Each module is imported when one of its commands is first used.

    A name that starts with "." is not in /usr/bin: only a binary file that names it runs it.
    """

    def __init__(self, modules: Mapping[str, str]) -> None:
        self._modules = modules

    def __contains__(self, name: str) -> bool:
        return name in self._modules

    def __iter__(self) -> Iterator[str]:
        return (name for name in sorted(self._modules) if name[0] != ".")

    def is_everyday(self, name: str) -> bool:
        module = self._modules.get(name, "")
        return module.startswith("simcore.shell.") and not module.endswith(".absent")

    def working(self) -> list[str]:
        """The commands' names, without those that only explain why they cannot exist here."""
        return [name for name in self if not self._modules[name].endswith(".absent")]

    def load_all(self) -> None:
        for module in set(self._modules.values()):
            import_module(module)

    def __getitem__(self, name: str) -> Command:
        key = self._modules[name], name
        if key not in _declared:
            import_module(key[0])
        return _declared[key]
