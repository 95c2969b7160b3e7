"""Starts Python from the memory of an interpreter that has already imported what most need."""

import tarfile
from collections import defaultdict
from functools import cache
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import Final
from zipfile import ZipFile

from simcore.sandbox.guests import GUESTS, cached, translation
from simcore.sandbox.launches import (
    FORKING_PYTHON,
    LARGE_PYTHON,
    Answer,
    Description,
    Question,
    Rank,
)
from simcore.sandbox.wasm import wasi_files
from simcore.sandbox.wasm.cpython import calls
from simcore.sandbox.wasm.cpython.interpreter import Interpreter
from simcore.sandbox.wasm.cpython.memory import Snapshot, save
from simcore.sandbox.wasm.engine import Module
from simcore.sandbox.wasm.history import History
from simcore.sandbox.wasm.launch import Launch, Process
from simcore.sandbox.wasm.overlay import Overlay, mapped, members
from simcore.sandbox.wasm.wasi import ERRNO, HANDLERS

_ARCHIVE: Final = "/usr/local/lib/python315.zip"
_DATA: Final = f"{_ARCHIVE}/matplotlib/mpl-data"
_OURS: Final = "/usr/local/lib/python3.15"
_PREPARE: Final = f"import sys; sys.path.append({_OURS!r}); import _lab.image; _lab.image.prepare"
# What real Python has in memory when it starts. The rest of the image counts once it is imported.
_START_BYTES: Final = 9 << 20
# About this much of the image is copied as a process writes to it.
_OWN_BYTES: Final = 3 << 20


@cache
def _sources() -> dict[str, bytes]:
    folder = Path(__file__).parents[2] / "python"
    paths = sorted(folder.rglob("*.py"))
    return {f"{_OURS}/{path.relative_to(folder)}": path.read_bytes() for path in paths}


def _pack_data(path: Path) -> None:
    library = ZipFile(BytesIO(GUESTS["python"].library.read()))
    data = ZipFile(BytesIO(library.read("matplotlib/mpl-data.zip")))
    with tarfile.open(path, "w") as tar:
        for each in data.infolist():
            if not each.is_dir():
                member = tarfile.TarInfo(each.filename)
                member.size = each.file_size
                tar.addfile(member, data.open(each))


@cache
def overlay() -> Overlay:
    """matplotlib looks for its fonts and settings in a folder below the library's archive."""
    library = GUESTS["python"].library
    data = members(cached(f"matplotlib-{library.sha256[:16]}.tar", _pack_data), _DATA)
    files: dict[str, bytes | memoryview] = {_ARCHIVE: mapped(library.path), **data, **_sources()}
    return Overlay((_ARCHIVE, _DATA, _OURS), files)


def _build(path: Path, is_large: bool) -> None:
    program = f"{_PREPARE}({is_large})".encode()
    said: list[bytes] = []

    def answer(question: Question) -> Answer:
        if question.name != "write":
            return Answer(0, 0, error="" if question.name == "exit" else "ENOENT")
        said.append(question.args[1])
        return Answer(0, 0)

    rank = Rank(["python3"], {}, 1, "", fds=dict.fromkeys(range(3), "pipe"))
    module = Module.from_translation(translation("python"), metered=True)
    handlers = defaultdict(lambda: lambda *_args: ERRNO["ENOSYS"], HANDLERS)
    launch = Launch(Description("python", [rank], 0, 0), module, handlers, [])
    launch.set_part(wasi_files.overlay_of, overlay())
    process = launch.processes[0]
    interpreter = Interpreter(module, None)
    interpreter.attach(process)
    interpreter.start("host_alloc", len(program))
    while not interpreter.resume():
        pass
    process.store(address := interpreter.returned or 0, program)
    interpreter.start("turn", address, len(program))
    launch.add_thread(process, interpreter, 0)
    while not launch.has_ended:
        launch.run(answer, 0)
    if said or interpreter.crash:
        raise RuntimeError(f"Python did not start: {interpreter.crash or b''.join(said).decode()}")
    with path.open("wb") as file:
        save(interpreter, file)
    launch.close()


@cache
def image(is_large: bool) -> Snapshot:
    """The large one also has pandas and matplotlib, and so costs more to fork."""
    made_of = repr((GUESTS["python"], _sources(), is_large)).encode()
    name = f"python-{blake2b(made_of, digest_size=8).hexdigest()}.image"
    return Snapshot(cached(name, lambda path: _build(path, is_large)).open("rb"))


def start(process: Process) -> None:
    process.launch.set_part(wasi_files.overlay_of, overlay())
    snapshot = image(is_large=LARGE_PYTHON in process.spec.env)
    module = process.launch.module
    if FORKING_PYTHON in process.spec.env and len(process.launch.processes) == 1:
        process.part(History).new_fiber = lambda _memory: Interpreter(module, snapshot)
    interpreter = Interpreter(module, snapshot)
    process.uncounted_memory = snapshot.size - _START_BYTES
    calls.spare(process, _START_BYTES - _OWN_BYTES)
    process.time_scale = 1
    calls.begin(process, interpreter, process.spec.started)
    interpreter.start("turn", 0, 0)
