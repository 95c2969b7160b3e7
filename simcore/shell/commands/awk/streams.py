"""An awk program's input files, redirections and child processes."""

import re
from typing import Final

from msgspec import Struct

from simcore.shell.bash.errors import Suspend
from simcore.shell.command import CommandError, Wait
from simcore.shell.commands.awk.memory import SPLITTERS, Memory
from simcore.shell.commands.awk.values import (
    FatalError,
    from_input,
    to_integer,
    to_number,
    unescaped,
)
from simcore.shell.commands.support.records import Records
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.signals import SIGPIPE
from simcore.shell.text import decode

_ASSIGNMENT: Final = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.DOTALL)
_STANDARD: Final = {"/dev/stdout": 1, "-": 1, "/dev/stderr": 2}
_MAX_OPEN: Final = 1024


def assign(m: Memory, word: str) -> bool:
    """Carry out a NAME=VALUE from the command line. False if the word is not one."""
    if found := _ASSIGNMENT.fullmatch(word):
        if type(m.globals.get(found[1])) is int:
            raise FatalError(f"attempt to use array `{found[1]}' in a scalar context")
        m.globals[found[1]] = from_input(unescaped(found[2]))
        m.splitter = found[1] if found[1] in SPLITTERS else m.splitter
    return bool(found)


def _read_record(proc: Process, m: Memory, records: Records) -> str | None:
    if (separator := m.globals["RS"]) == "\n":
        data = records.next(proc, b"\n")
    elif len(separator := m.text(separator)) == 1:
        data = records.next(proc, separator.encode())
    else:
        while not separator and not records.is_at_end(proc) and records.data[records.at] == 10:
            records.at += 1
        data = _read_to_pattern(proc, m, records, separator or "\n\n+|\n$")
    if data is None:
        return None
    m.globals["RT"] = "\n" if records.terminator == b"\n" else decode(records.terminator)
    return decode(data)


def _read_to_pattern(proc: Process, m: Memory, records: Records, pattern: str) -> bytes | None:
    regex = m.regex(m.paid_pattern(pattern))
    while not records.is_at_end(proc):
        size, at = len(records.data), records.at
        while (found := regex.search(records.data, m.charge, at)) and at < size:
            start, end = found.span()
            if end > start:
                break
            at = end + 1
        else:
            start = end = size
        # A terminator at the end of what has been read may go on in what has not.
        if end < size or records.ended:
            return records.take(start, end)
        records.fill(proc)
    return None


class Streams(Struct):
    """Each method that can raise `Suspend` is safe to call again."""

    current: Records | None = None
    has_had_file: bool = False
    inputs: dict[str, Records] = {}
    outputs: dict[str, int] = {}
    children: dict[str, int] = {}
    """The process behind each pipe. That of system() is under ""."""

    def _open_input(self, proc: Process, path: str) -> Records:
        if path in ("-", "/dev/stdin"):
            return self.inputs.setdefault("-", Records(0))
        if proc.files.stat(path).is_dir:
            raise FsError(Errno.EISDIR)
        return Records(proc.open(path))

    def open_next_file(self, proc: Process, m: Memory) -> bool:
        names, arguments = m.globals, m.array(m.globals["ARGV"])
        while self.current is None:
            m.charge(10)
            if (index := to_integer(names["ARGIND"]) + 1) < to_integer(names["ARGC"]):
                names["ARGIND"], path = float(index), m.text(arguments.get(str(index)))
                if not path or assign(m, path):
                    continue
            elif self.has_had_file:
                return False
            else:
                path = "-"
            self.has_had_file = True
            try:
                self.current = self._open_input(proc, path)
            except FsError as error:
                if error.errno is not Errno.EISDIR:
                    raise CommandError(
                        f"fatal: cannot open file `{path}' for reading: {error}", 2
                    ) from None
                proc.error(f"warning: command line argument `{path}' is a directory: skipped")
            names["FILENAME"], names["FNR"] = path, 0.0
        return True

    def close_file(self, proc: Process) -> None:
        if self.current and self.current.fd:
            self.current.close(proc)
        self.current = None

    def next_in_file(self, proc: Process, m: Memory) -> str | None:
        records = self.current and (self.current if self.current.fd else self.inputs["-"])
        if records is None or (text := _read_record(proc, m, records)) is None:
            return None
        names = m.globals
        try:
            names["NR"], names["FNR"] = names["NR"] + 1.0, names["FNR"] + 1.0
        except TypeError:
            names["NR"], names["FNR"] = to_number(names["NR"]) + 1, to_number(names["FNR"]) + 1
        return text

    def getline(self, proc: Process, m: Memory, arrow: str, name: str) -> str | None:
        """Raises `FsError` if the file cannot be read."""
        if not arrow:
            while self.open_next_file(proc, m):
                if (text := self.next_in_file(proc, m)) is not None:
                    return text
                self.close_file(proc)
            return None
        name = "-" if name == "/dev/stdin" else name
        if name not in self.inputs:
            self.flush(proc, m)
            self._check_room(name)
            if arrow == "|":
                outlet, inlet = proc.pipe()
                self._start(proc, m, name, name, {1: inlet})
            self.inputs[name] = Records(outlet) if arrow == "|" else self._open_input(proc, name)
        return _read_record(proc, m, self.inputs[name])

    def _check_room(self, name: str) -> None:
        if not name:
            raise FatalError("expression for redirection has null string value")
        if len(self.inputs) + len(self.outputs) >= _MAX_OPEN:
            raise FatalError(f"the simulator keeps at most {_MAX_OPEN} files open: use close()")

    def _start(self, proc: Process, m: Memory, name: str, line: str, fds: dict[int, int]) -> None:
        self.flush(proc, m)
        env = {key: m.text(value) for key, value in m.array(m.globals["ENVIRON"]).items()}
        self.children[name] = proc.spawn(["/usr/bin/sh", "-c", line], env=env, fds=fds)
        for fd in fds.values():
            proc.close(fd)

    def holds_output(self, proc: Process, m: Memory) -> bool:
        """Unless it goes to a terminal, what is printed last follows a pipe's own output."""
        is_piping = any(name not in self.inputs for name in self.children)
        return is_piping and not proc.isatty() and sum(map(len, m.output)) < 4096

    def flush(self, proc: Process, m: Memory) -> None:
        text, m.output = "".join(m.output), []
        try:
            proc.write(text)
        except FsError as error:
            raise FatalError(f'print to "standard output" failed: {error}') from None

    def write(self, proc: Process, m: Memory, arrow: str, name: str, text: str) -> None:
        m.fuel += 2
        if m.output and not self.holds_output(proc, m):
            self.flush(proc, m)
        if name not in self.outputs and (arrow == "|" or name not in _STANDARD):
            self._check_room(name)
            if arrow == "|":
                outlet, self.outputs[name] = proc.pipe()
                self._start(proc, m, name, name, {0: outlet})
            else:
                try:
                    self.outputs[name] = proc.open(name, "w" if arrow == ">" else "a")
                except FsError as error:
                    raise FatalError(f"cannot redirect to `{name}': {error}") from None
        # A command such as `head` may leave early, and that does not end the program.
        ignored = proc.ignored
        if name in self.children:
            proc.ignore(SIGPIPE)
        try:
            proc.write(text, self.outputs.get(name) or _STANDARD[name])
        except FsError as error:
            if error.errno is not Errno.EPIPE:
                raise FatalError(f'print to "{name}" failed: {error}') from None
        finally:
            proc.ignored = ignored

    def system(self, proc: Process, m: Memory, line: str) -> float:
        if "" not in self.children:
            self._start(proc, m, "", line, {})
        return self._reap(proc, "")

    def _reap(self, proc: Process, name: str) -> float:
        if (ended := proc.reap(self.children[name])) is None:
            raise Suspend(Wait(child=True))
        del self.children[name]
        return float(256 + ended.signal if ended.signal else ended.code)

    def close(self, proc: Process, name: str, m: Memory | None = None) -> float:
        if m:
            self.flush(proc, m)
        was_open = name in self.inputs or name in self.outputs or name in _STANDARD
        if name in self.inputs and name != "-":
            self.inputs.pop(name).close(proc)
        proc.close(self.outputs.pop(name, -1))
        if name in self.children:
            return self._reap(proc, name)
        return 0.0 if was_open else -1.0

    def close_all(self, proc: Process) -> None:
        for name in reversed([*self.children]):
            self.close(proc, name)
        if "-" in self.inputs:
            self.inputs.pop("-").close(proc)
