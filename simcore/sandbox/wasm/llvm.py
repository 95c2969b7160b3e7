"""Runs one of LLVM's tools, such as clang or the linker, on files that are kept in memory."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Final, NamedTuple
from zlib import crc32

from simcore.sandbox.guests import translation
from simcore.sandbox.launches import Answer, Description, Question, Rank
from simcore.sandbox.toolchain.target import SCRATCH
from simcore.sandbox.wasm import wasi_files
from simcore.sandbox.wasm.engine import Module
from simcore.sandbox.wasm.launch import LabError, Launch
from simcore.sandbox.wasm.overlay import Overlay
from simcore.sandbox.wasm.wasi import ERRNO, HANDLERS

_MOST_PRINTED: Final = 1 << 20
_MOST_FILE_BYTES: Final = 900 << 20


@dataclass(slots=True)
class _Open:
    path: str
    data: bytearray
    position: int = 0


def _nothing(path: str) -> bytes | None:
    raise LabError("ENOENT")


class Workspace:
    """Answers a tool's calls on files, as the lab does for other guests.

    `load` gives a file that is not here yet, or None for a folder, or raises `LabError`.
    """

    def __init__(self, load: Callable[[str], bytes | None] = _nothing, stdin: bytes = b"") -> None:
        self.files: dict[str, bytearray] = {}
        self.folders = {"/", SCRATCH}
        self._load = load
        self._open, self._stdin = dict[int, _Open](), stdin

    def rewind_input(self) -> None:
        self._open[0] = _Open("", bytearray(self._stdin))

    def find(self, path: str) -> bytearray | None:
        """None for a folder."""
        path = _plain(path)
        if path not in self.files and path not in self.folders:
            if path.startswith(f"{SCRATCH}/"):
                raise LabError("ENOENT")
            if (data := self._load(path)) is None:
                self.folders.add(path)
            else:
                self.files[path] = bytearray(data)
        return self.files.get(path)

    def stat(self, path: str, follow: bool = True) -> list[str | int]:
        data, number = self.find(path), crc32(_plain(path).encode())
        return ["folder" if data is None else "file", number, 1, len(data or b""), 0]

    def stat_open(self, fd: int) -> list[str | int]:
        return self.stat(self._open[fd].path)

    def open(self, fd: int, path: str, wishes: list[str]) -> str:
        if "create" in wishes:
            self.files[_plain(path)] = bytearray()
        if (data := self.find(path)) is None:
            return "folder"
        self._open[fd] = _Open(path, data)
        return "file"

    def close(self, fd: int) -> None:
        self._open.pop(fd, None)

    def read(self, fd: int, size: int, position: int | None) -> bytes:
        file = self._open[fd]
        start = file.position if position is None else position
        data = bytes(file.data[start : start + size])
        file.position += len(data) if position is None else 0
        return data

    def write(self, fd: int, data: bytes, position: int | None) -> None:
        file = self._open[fd]
        start = file.position if position is None else position
        self.truncate(fd, max(len(file.data), start + len(data)))
        file.data[start : start + len(data)] = data
        file.position += len(data) if position is None else 0

    def seek(self, fd: int, offset: int, whence: int) -> int:
        file = self._open[fd]
        file.position = offset + (0, file.position, len(file.data))[whence]
        return file.position

    def truncate(self, fd: int, size: int) -> None:
        data = self._open[fd].data
        if size > _MOST_FILE_BYTES:
            raise LabError("EFBIG")
        data[size:] = bytes(max(size - len(data), 0))

    def rename(self, old: str, new: str) -> None:
        self.files[_plain(new)] = self.files.pop(_plain(old))

    def unlink(self, path: str) -> None:
        self.files.pop(_plain(path), None)

    def readlink(self, path: str) -> str:
        raise LabError("EINVAL")

    def list(self, path: str) -> tuple[()]:
        return ()


def _plain(path: str) -> str:
    return "/" + posixpath.normpath(path).lstrip("/")


class Outcome(NamedTuple):
    status: int
    has_crashed: bool
    output: bytes
    errors: bytes


@cache
def _module() -> Module:
    return Module.from_translation(translation("clang"), metered=False)


def run(argv: Sequence[str], workspace: Workspace, overlay: Overlay, date: int = 0) -> Outcome:
    """`date` is in milliseconds, for `__DATE__`."""
    printed, ending = {1: bytearray(), 2: bytearray()}, [1, 0]
    is_clang = argv[0] == "clang"

    def answer(question: Question) -> Answer:
        value: Any = None
        match question.name, *question.args:
            case "write", 1 | 2 as fd, bytes(data), _:
                printed[fd] += data[: max(_MOST_PRINTED - len(printed[fd]), 0)]
            case "exit", int(code), int(signal), *_:
                ending[:] = code, signal
            case "open", int(fd), str(path), list(wishes) if is_clang and "create" in wishes:
                # It writes to a file a few bytes at a time, and to a pipe all at once.
                workspace.open(fd, path, wishes)
                value = "pipe"
            case str(name), *args:
                try:
                    value = getattr(workspace, name)(*args)
                except LabError as error:
                    return Answer(0, 0, error=error.args[0])
        return Answer(0, 0, value)

    workspace.rewind_input()
    rank = Rank(["llvm", *argv], {}, 1, "", fds=dict.fromkeys(range(3), "pipe"))
    handlers = defaultdict(lambda: lambda *_args: ERRNO["ENOSYS"], HANDLERS)
    launch = Launch(Description("clang", [rank], date, 0), _module(), handlers, [])
    launch.set_part(wasi_files.overlay_of, overlay)
    launch.new_thread(launch.processes[0], 0).fiber.start("_start")
    try:
        while not launch.has_ended:
            launch.run(answer, 0)
    finally:
        launch.close()
    code, signal = ending
    return Outcome(1 if signal else code, bool(signal), bytes(printed[1]), bytes(printed[2]))
