"""A Python script's calls on the simulated file system."""

from pathlib import PurePosixPath
from typing import Any

from pydantic_monty import ExcType, MontyFileHandle, ScanEntry, StatResult

from simcore.sandbox.python.run import Call, ScriptError
from simcore.shell.commands.support.walking import join, walk
from simcore.shell.fs import Errno, FsError
from simcore.shell.fs.modes import full_mode
from simcore.shell.kernel import Process
from simcore.shell.text import decode

_EXCEPTIONS: dict[Errno, tuple[ExcType, int]] = {
    Errno.EPERM: ("PermissionError", 1),
    Errno.ENOENT: ("FileNotFoundError", 2),
    Errno.EACCES: ("PermissionError", 13),
    Errno.EEXIST: ("FileExistsError", 17),
    Errno.EXDEV: ("OSError", 18),
    Errno.ENOTDIR: ("NotADirectoryError", 20),
    Errno.EISDIR: ("IsADirectoryError", 21),
    Errno.EFBIG: ("OSError", 27),
    Errno.ENOSPC: ("OSError", 28),
    Errno.ENOTEMPTY: ("OSError", 39),
    Errno.EDQUOT: ("OSError", 122),
}


def script_error(proc: Process, error: FsError, path: str) -> ScriptError:
    kind, number = _EXCEPTIONS.get(error.errno, ("OSError", 22))
    return ScriptError(kind, f"[Errno {number}] {error}: {path.removeprefix(proc.cwd + '/')!r}")


def _write(proc: Process, path: str, data: str | bytes, appends: bool, position: int = 0) -> int:
    fd = proc.open(path, "a" if appends else "r+" if position else "w")
    try:
        if position and (file := proc.open_file(fd)):
            file.handle.position = position
        proc.write(data, fd)
    finally:
        proc.close(fd)
    return len(data)


def _scan(proc: Process, path: str, options: dict[str, Any]) -> list[ScanEntry]:
    entries, deepest = [], options.get("max_depth")
    for visit in walk(proc, path, follow_root=True):
        visit.prune = deepest is not None and visit.depth >= deepest
        if not visit.leaving:
            target = proc.files.find(visit.path) or visit.inode
            name = visit.path[len(path) :].lstrip("/")
            entries.append(ScanEntry(name, target.is_dir, target.is_file, visit.inode.is_link))
    return entries


def file_call(proc: Process, call: Call) -> object:
    """Raises `FsError`."""
    files = proc.files
    match call.name.removeprefix("Path."), *call.args:
        case ("exists" | "is_file" | "is_dir" | "is_symlink") as question, str(path):
            inode = files.find(path, follow=question != "is_symlink")
            answers = inode and {
                "is_file": inode.is_file,
                "is_dir": inode.is_dir,
                "is_symlink": inode.is_link,
            }
            return bool(answers and answers.get(question, True))
        case "open", str(path), str(mode):
            proc.close(proc.open(path, "w" if "w" in mode else "a" if "a" in mode else "r"))
            if files.stat(path).is_dir:
                raise FsError(Errno.EISDIR)
            return MontyFileHandle(path, mode)
        case "create_exclusive", str(path), *_:
            proc.close(proc.open(path, "x"))
        case ("read_text" | "read_bytes") as form, str(path):
            data = files.read(path)
            proc.charge(len(data) // 64)
            return decode(data).replace("\r\n", "\n") if form == "read_text" else data
        case ("write_text" | "write_bytes" | "append_text" | "append_bytes") as form, str(
            path
        ), str(data) | bytes(data):
            return _write(proc, path, data, form.startswith("append"))
        case "write_bytes_at", str(path), int(position), bytes(data):
            return _write(proc, path, data, False, max(position, 0))
        case "mkdir", str(path):
            inode = files.find(path)
            if not (inode and inode.is_dir and call.options.get("exist_ok")):
                (files.makedirs if call.options.get("parents") and not inode else files.mkdir)(path)
        case ("unlink" | "rmdir") as form, str(path):
            (files.unlink if form == "unlink" else files.rmdir)(path)
        case "rename", str(path), str(new):
            files.rename(path, new)
        case "iterdir", str(path):
            return [PurePosixPath(join(path, name)) for name in files.listdir(path)]
        case "scan", str(path):
            return _scan(proc, path, call.options)
        case "stat", str(path):
            inode = files.stat(path)
            times = [inode.mtime / 1000] * 3
            return StatResult(
                full_mode(inode), abs(inode.number), 0, inode.links, 0, 0, inode.size, *times
            )
        case ("resolve" | "absolute") as form, str(path):
            return PurePosixPath(
                files.realpath(path) if form == "resolve" and files.find(path) else path
            )
        case _:
            raise ScriptError("NotImplementedError", f"{call.name} is not supported in this form")
    return None
