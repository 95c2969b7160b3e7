"""Running a borrowed filter in the sandbox, on copies of the files that it names."""

import posixpath
import re
from typing import Final

from msgspec import msgpack

from simcore.sandbox import shared_sandbox
from simcore.sandbox.messages import CPU_SECONDS, MAX_OUTPUT_BYTES, Filter, Filtered
from simcore.shell.command import CommandError
from simcore.shell.commands.support.reading import afford
from simcore.shell.fs import READ, WRITE, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_CALL_FUEL: Final = 700
_MAX_UNNAMED_BYTES: Final = 1 << 20
_BAD_FLAG = re.compile(r"char ([0-9]{1,9}): (unknown option to `s'): `.'")


def _as_text(data: bytes) -> bytes:
    """The filters would replace bytes that are not UTF-8, so those travel as characters."""
    return data if data.isascii() else decode(data).encode()


def _as_bytes(data: bytes) -> bytes:
    return data if data.isascii() else encode(decode(data))


class FilterRun:
    """Gathers what a filter may need, runs it, and applies what it did."""

    def __init__(self, proc: Process, stdin: bytes = b"") -> None:
        self.proc = proc
        self.files = proc.files
        self.request = Filter([], cwd=proc.cwd, env=proc.env, user=proc.user, host=proc.host)
        self.request.stdin, self.request.folders = _as_text(stdin), [proc.cwd, "/tmp"]
        self.bad_pattern = ""
        self._copied = 0

    def absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.proc.cwd, path))

    def _add(self, path: str, data: bytes) -> None:
        self._copied += len(data)
        afford(self.proc, self._copied if self._copied > MAX_OUTPUT_BYTES else len(data))
        self.request.folders.append(posixpath.dirname(self.absolute(path)))
        self.request.files[self.absolute(path)] = _as_text(data)

    def operand(self, path: str) -> str:
        """Copy in a file that is to be read, and return its name there. Raises `FsError`."""
        data = self.proc.read_all("-" if path == "/dev/stdin" else path)
        if path in ("-", "/dev/stdin"):
            self.request.stdin = _as_text(data)
            return "-"
        name = path.replace("/dev/", "/.dev/", 1) if path.startswith("/dev/") else path
        self._add(name, data)
        return name

    def text_of(self, path: str, complaint: str, status: int) -> str:
        try:
            return decode(self.proc.read_all(path))
        except FsError as error:
            raise CommandError(f"{complaint}: {error}", status) from None

    def offer(self, path: str) -> None:
        """Copy in a file, or make its folder, in case the program means it."""
        self.proc.charge(20)
        inode = self.files.find(path)
        if inode and inode.is_file and self.files.may(inode, READ):
            self._add(path, self.files.read(path))
        for folder in (path, posixpath.dirname(path)):
            if (
                (inode := self.files.find(folder))
                and inode.is_dir
                and not folder.startswith("/dev")
            ):
                self.request.folders.append(self.absolute(folder))

    def offer_neighbours(self) -> None:
        """A program can compute a name, so it gets the small files of the folders it knows."""
        for folder in dict.fromkeys(self.request.folders):
            inode = self.files.find(folder)
            for name in inode.entries if inode and self.files.may(inode, READ) else ():
                file = self.files.find(f"{folder}/{name}")
                if file and self._copied + file.length < _MAX_UNNAMED_BYTES:
                    self.offer(f"{folder}/{name}")

    def attempt(self) -> Filtered:
        self.request.folders = list(dict.fromkeys(self.request.folders))
        reply = shared_sandbox().ask(self.request)
        result = msgpack.decode(reply, type=Filtered) if reply else Filtered(stopped=True)
        self.proc.charge(_CALL_FUEL + 1000 * min(result.cpu_ms, 1000))
        if result.stopped or b"loop limit" in result.stderr:
            limits = f"{CPU_SECONDS} s of real CPU time, 10 MB of output and 1,000 jumps a line"
            raise CommandError(f"stopped: the simulator allows {limits}", 2)
        return result

    def finish(self, argv: list[str], in_place: bool = False) -> int:
        proc, files = self.proc, self.files
        self.request.argv = argv
        result = self.attempt()
        # It may have meant to add to a file that it was not given.
        if unseen := [p for p in result.written if p not in self.request.files and files.find(p)]:
            for path in unseen:
                self.offer(path)
            result = self.attempt()
        status = result.status
        proc.write(_as_bytes(result.stdout))
        complaints = decode(result.stderr).replace("Bashkit", "the simulator")
        if self.bad_pattern and "invalid pattern: " in complaints:
            complaints = f"{complaints.partition('invalid pattern: ')[0]}{self.bad_pattern}\n"
        # GNU's wording for the commonest slip: a slash in a variable.
        complaints = _BAD_FLAG.sub(
            lambda found: f"char {int(found[1]) + 1}: {found[2]}", complaints
        )
        proc.warn(complaints.replace(" exceeded\n", " exceeded: a limit of the simulator\n"))
        for path, data in result.written.items():
            try:
                inode = files.find(path)
                if inode and in_place and not files.may(inode, WRITE):
                    files.unlink(path)
                if inode and not files.may(inode, READ):
                    raise FsError(Errno.EACCES)
                files.write(path, _as_bytes(data), mode=inode.mode if inode else None)
            except FsError as error:
                proc.error(f"cannot write to {path}: {error}")
                status = 4 if argv[0] == "sed" else 2
        return status


def spelt(args: Args, *omitted: str) -> list[str]:
    words = []
    for key, value in args.options:
        if key not in omitted:
            words.append(
                f"-{key}{value}" if len(key) == 1 else f"--{key}" + f"={value}" * bool(value)
            )
    return words


def grep_in_sandbox(
    proc: Process, args: Args, patterns: list[str], paths: list[str], named: bool
) -> int:
    run, names, status = FilterRun(proc), [], 0
    for path in paths or ["-"]:
        try:
            names.append(run.operand(path))
        except FsError as error:
            if "no-messages" not in args:
                proc.error(f"{path}: {error}")
            status = 2
    words = spelt(args, "regexp", "file", "recursive", "color", "include", "exclude", "exclude-dir")
    words += ["-H" if named else "-h", *(word for text in patterns for word in ("-e", text))]
    return max(status, run.finish(["grep", *words, *(names if paths else [])])) if names else status
