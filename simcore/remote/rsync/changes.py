"""What the receiver must change to match the sender's list."""

from collections.abc import Callable, Container, Iterator
from posixpath import dirname, join

from msgspec import Struct

from simcore.remote.rsync.filters import Filter
from simcore.remote.rsync.listing import Entry, below, failure, order
from simcore.remote.rsync.options import Options, RsyncError
from simcore.shell.fs import Errno, Files, FsError, Inode, Kind
from simcore.shell.fs.modes import apply_mode
from simcore.units import SECOND

NEW = "+++++++++"
_TYPES = {Kind.FILE: "f", Kind.DIRECTORY: "d", Kind.SYMLINK: "L"}


class Destination(Struct, array_like=True):
    """Where the list goes: into the folder `path`, or its one file to that name."""

    path: str
    is_folder: bool
    missing: int = 0
    """How many folders have to be made first."""

    def of(self, name: str) -> str:
        return below(self.path, name) if self.is_folder else self.path


def find_destination(
    files: Files, path: str, entries: list[Entry], options: Options
) -> Destination:
    """Raises `RsyncError`."""
    bare = path.rstrip("/") or path
    inode = files.find(bare)
    if inode and inode.is_dir:
        return Destination(bare, True)
    if inode and path.endswith("/"):
        place = f'"{join(files.cwd, path)}": {Errno.ENOTDIR} (20)'
        raise RsyncError(f"rsync: [Receiver] ERROR: cannot stat destination {place}", 3)
    if inode and entries[1:]:
        raise RsyncError("ERROR: destination must be a directory when copying more than 1 file", 3)
    if inode and entries[0].is_dir:
        raise RsyncError("ERROR: cannot overwrite non-directory with a directory", 3)
    is_folder = bool(entries[1:]) or entries[0].name == "." or path.endswith("/")
    folder, missing = bare if is_folder else dirname(bare), 0
    while folder and not files.find(folder):
        folder, missing = dirname(folder), missing + 1
    if missing > is_folder and "mkpath" not in options:
        action, where = ("mkdir", bare) if is_folder else ("change_dir#3", dirname(bare))
        message = failure("Receiver", action, files, where, FsError(Errno.ENOENT))
        raise RsyncError(message, 11 if is_folder else 3)
    return Destination(bare, is_folder, missing)


def wanted_mode(entry: Entry, options: Options) -> int:
    """The sender's permissions after --chmod. Raises `RsyncError`."""
    mode: int | None = entry.mode
    for part in options.values["chmod"].split(",") if "chmod" in options else ():
        if mode is not None and part[:1] != ("F" if entry.is_dir else "D"):
            mode = apply_mode(part.lstrip("DF"), mode, entry.is_dir, 0)
    if mode is None:
        raise RsyncError(f"rsync: Invalid argument passed to --chmod ({options.values['chmod']})")
    return mode


def keeps_time(entry: Entry, options: Options) -> bool:
    return "times" in options and not (entry.is_dir and "omit-dir-times" in options)


def itemize(
    entry: Entry, old: Inode | None, options: Options, differs: Callable[[Inode], bool]
) -> str | None:
    """The code that -i shows, such as ">f.st......", or None if the entry is to be passed over.

    `differs` compares the content of a file whose size and time are no guide.
    """
    if old is None and "existing" in options:
        return None
    if old and "ignore-existing" in options and not entry.is_dir:
        return None
    is_file, kind = entry.kind is Kind.FILE, _TYPES[entry.kind]
    least, most = options.size("min-size") or 0, options.size("max-size")
    if is_file and not least <= entry.size <= (most or entry.size):
        return None
    if old is None or old.kind is not entry.kind:
        return (">" if is_file else "c") + kind + NEW
    age = entry.mtime // SECOND - old.mtime // SECOND
    age *= abs(age) > (options.size("modify-window") or 0)
    resized, changed, update = is_file and old.size != entry.size, False, "."
    if is_file:
        is_complete = ("append" in options or "append-verify" in options) and old.size >= entry.size
        if is_complete or ("update" in options and age < 0):
            return None
        changed = "checksum" in options and (resized or differs(old))
        is_stale = not ("checksum" in options or "size-only" in options) and (age or differs(old))
        update = ">" if resized or changed or is_stale or "ignore-times" in options else "."
    elif old.target != entry.target:
        changed, update = True, "c"
    time = ("t" if age else ".") if keeps_time(entry, options) else "T" if update != "." else "."
    mode = "perms" in options and not entry.target and old.mode != wanted_mode(entry, options)
    flags = ("c" if changed else ".", "s" if resized else ".", time, "p" if mode else ".")
    return f"{update}{kind}{''.join(flags)}....."


def extraneous(
    files: Files, path: str, name: str, listed: Container[str], filter: Filter | None
) -> Iterator[tuple[str, bool]]:
    """What to delete from a folder, in order, and whether each is a folder.

    What `filter` excludes stays, and so do the folders around it. Those are reported with a name
    that ends in a slash. Raises `FsError`.
    """
    pending, spared = _children(files, path, name, listed), set[str]()
    while pending:
        path, name, is_dir, is_emptied = pending.pop()
        if is_emptied:
            yield name + "/" * (name in spared), True
        elif filter and filter.excludes(name, is_dir):
            while name := dirname(name):
                spared.add(name)
        elif is_dir:
            pending += [(path, name, True, True), *_children(files, path, name, ())]
        else:
            yield name, False


def _children(
    files: Files, path: str, name: str, listed: Container[str]
) -> list[tuple[str, str, bool, bool]]:
    found = [
        (join(path, child), below(name, child), files.stat(join(path, child), False).is_dir, False)
        for child in files.listdir(path)
        if below(name, child) not in listed
    ]
    return sorted(found, key=lambda child: order(child[1], child[2]))
