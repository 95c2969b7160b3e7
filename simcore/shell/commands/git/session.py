"""One run of a subcommand: its repository, settings and output, and the slicing of its work."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Final, TypeVar

from simcore.shell.commands.git.names import SUBCOMMANDS
from simcore.shell.commands.git.repository import Disk, Repository
from simcore.shell.commands.git.state import Effects, Memory, Pause
from simcore.shell.commands.git.storage.basics import GitError, fatal, unsupported
from simcore.shell.commands.git.storage.config import ConfigFile, canonical
from simcore.shell.commands.git.storage.objects import Objects
from simcore.shell.commands.git.storage.refs import Refs
from simcore.shell.commands.support.declaring import options
from simcore.shell.commands.support.walking import dir_name, join
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionError, OptionParser

Item = TypeVar("Item")

SLICE: Final = 30_000
_MAX_PAGED: Final = 500_000
_COLOURS: Final = {
    "bold": 1,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "blue": 34,
    "magenta": 35,
    "cyan": 36,
}
_FALSE: Final = ("false", "no", "off", "0", "", "never")


class Session:
    def __init__(self, proc: Process, memory: Memory) -> None:
        self.proc = proc
        self.memory = memory
        self.effects = Effects()
        self.disk = Disk(proc, self.effects.writes)
        self.cwd = self.disk.files.realpath(".")
        self.name = ""
        self.words: list[str] = []
        self.paths: list[str] | None = None
        """The words after `--`, if there is one."""
        self.overrides: dict[str, str] = {}
        self.may_page = proc.isatty()
        self.is_quiet = False
        self._kept = memory.kept
        self._pause_at: int | None = None

    def parse(self, usage: str, table: str) -> Args:
        """The options, and the operands before any `--`."""
        words, known = self.words, options(table)
        if "--" in words:
            words, self.paths = words[: words.index("--")], words[words.index("--") + 1 :]
        try:
            args = OptionParser([*known, *options("-h --help")]).parse(words)
        except OptionError as error:
            if str(error).startswith("option") and "ambiguous" not in str(error):
                raise GitError(f"error: {_lacking_value(str(error), error.letter)}", 129) from None
            word = f"-{error.letter}" if error.letter != "-" else str(error).split("'")[1]
            raise GitError(
                str(unsupported(f"the option '{word}' of git {self.name}")), 129
            ) from None
        if "help" in args:
            self.out(f"usage: git {self.name} {usage}".rstrip(), f"{SUBCOMMANDS[self.name][1]}.\n")
            self.out(*(f"    {o.spec.replace(' -', ', -'):28}  {o.help}" for o in known if o.help))
            raise GitError("", 129 * ("-h" in words))
        self.is_quiet = "quiet" in args
        if (when := args.last_of("color", "no-color")) is not None:
            self.overrides["color.ui"] = "never" if when == "no-color" else args[when] or "always"
        return args

    def absolute(self, path: str) -> str:
        return posixpath.normpath(join(self.cwd, path) if path[:1] != "/" else path)

    @cached_property
    def found(self) -> Repository | None:
        folder = self.cwd
        while not (repo := Repository.at(self.disk, folder)) and folder != "/":
            folder = dir_name(folder)
        return repo

    @property
    def repo(self) -> Repository:
        if self.found is None:
            raise fatal("not a git repository (or any of the parent directories): .git")
        return self.found

    @property
    def objects(self) -> Objects:
        return self.repo.objects

    @property
    def refs(self) -> Refs:
        return self.repo.refs

    @property
    def head(self) -> str | None:
        return self.refs.get("HEAD")

    @cached_property
    def prefix(self) -> str:
        """The current folder within the working tree: "" or a path that ends in a slash."""
        return join(self.cwd, "")[len(join(self.repo.top or self.cwd, "")) :]

    @property
    def global_config(self) -> str:
        return (
            self.proc.env.get("GIT_CONFIG_GLOBAL") or f"{self.proc.env.get('HOME', '')}/.gitconfig"
        )

    def config_files(self) -> list[ConfigFile]:
        paths = [f"{self.proc.env.get('HOME', '')}/.config/git/config", self.global_config]
        return [*map(self.disk.config, paths + ([self.found.config_path] if self.found else []))]

    @cached_property
    def settings(self) -> dict[str, str]:
        return dict(item for file in self.config_files() for item in file.items())

    def setting(self, key: str, default: str = "") -> str:
        key = canonical(key)
        return self.overrides.get(key, self.settings.get(key, default))

    def is_on(self, key: str, default: bool = False) -> bool:
        return self.setting(key, str(default)).lower() not in _FALSE

    def configuring(self) -> AbstractContextManager[ConfigFile]:
        vars(self).pop("settings", None)
        return self.disk.editing(self.repo.config_path)

    def out(self, *lines: str, fd: int = 1) -> None:
        self.effects.output.append((fd, "".join(f"{line}\n" for line in lines)))

    def err(self, *lines: str) -> None:
        self.out(*lines, fd=2)

    def tell(self, *lines: str, fd: int = 1) -> None:
        """Say what --quiet leaves out."""
        if not self.is_quiet:
            self.out(*lines, fd=fd)

    def hint(self, text: str) -> None:
        self.err(*(f"hint: {line}" for line in text.split("\n")))

    @cached_property
    def has_colour(self) -> bool:
        when = self.setting("color.ui", "auto").lower()
        return when == "always" or (when not in _FALSE and self.proc.isatty())

    def paint(self, colours: str, text: str) -> str:
        if not (colours and text and self.has_colour):
            return text
        return f"\x1b[{';'.join(str(_COLOURS[name]) for name in colours.split())}m{text}\x1b[m"

    def kept(self, key: str, work: Callable[[], str]) -> str:
        """Do `work` once, however often the subcommand is run again. It may pause after that."""
        self.proc.charge(1)
        if key not in self._kept:
            self._start_work()
            self._kept[key] = work()
            self._pause_if_due()
        return self._kept[key]

    def _start_work(self) -> None:
        # Running again up to here has cost fuel, so do at least twice that much new work.
        if self._pause_at is None:
            spent = self.proc.kernel.step_fuel
            self._pause_at = spent + max(SLICE, 2 * spent)

    def _pause_if_due(self) -> None:
        kernel = self.proc.kernel
        if kernel.preempted or kernel.step_fuel > (self._pause_at or 0):
            raise Pause

    def stream(self, items: Iterable[Item], render: Callable[[Item, bool], str]) -> None:
        """Print each item as soon as it is made. `render` is also told whether it is the first."""
        memory = self.memory
        pages = self.may_page and self.setting("core.pager", "less") not in ("cat", "")
        size = sum(map(len, memory.paged))
        for number, item in enumerate(items):
            if number < memory.streamed:
                continue
            if size > _MAX_PAGED:
                memory.paged.append(
                    "\n(The simulator's pager stops here. "
                    "Send the output to a file for the rest.)\n"
                )
                break
            self._start_work()
            self._kept = memory.parts
            text = render(item, not number)
            self._kept, memory.parts = memory.kept, {}
            memory.streamed += 1
            if pages:
                self.proc.charge(len(text) // 32)
                memory.paged.append(text)
                size += len(text)
            else:
                self.proc.write(text)
            self._pause_if_due()


def _lacking_value(complaint: str, letter: str) -> str:
    if letter != "-":
        return f"switch `{letter}' requires a value"
    name = complaint.split("'")[1].lstrip("-")
    return f"option `{name}' {'requires a value' if 'requires' in complaint else 'takes no value'}"


def number_of(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise fatal(f"'{text}': not an integer")
    return int(text)


def at_most(git: Session, operands: Sequence[object], most: int, least: int = 0) -> None:
    if not least <= len(operands) <= most:
        problem = "too few" if len(operands) < least else "too many"
        raise GitError(f"error: {problem} arguments; see 'git help {git.name}'", 129)
