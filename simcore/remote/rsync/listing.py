"""The sender's list of files."""

from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath

from msgspec import Struct

from simcore.remote.rsync.filters import Filter
from simcore.remote.rsync.options import Options
from simcore.shell.fs import Errno, Files, FsError, Inode, Kind
from simcore.units import Millis


class Entry(Struct, array_like=True):
    """`name` is its path below the top of the transfer, and `path` is where the sender has it."""

    name: str
    path: str
    kind: Kind
    size: int
    mode: int
    mtime: Millis
    target: str = ""
    is_whole: bool = False
    """For a folder: whether its content is listed, so that what else it holds may be deleted."""

    @classmethod
    def of(cls, name: str, path: str, inode: Inode) -> "Entry":
        return cls(name, path, inode.kind, inode.size, inode.mode, inode.mtime, inode.target)

    @property
    def is_dir(self) -> bool:
        return self.kind is Kind.DIRECTORY


def below(folder: str, name: str) -> str:
    return name if folder == "." else folder if name == "." else join(folder, name)


def order(name: str, is_dir: bool) -> str:
    """Sorts as rsync does: in each folder its files, and then each folder with its content."""
    *folders, last = name.split("/")
    path = "".join(f"\2{folder}/" for folder in folders)
    return "" if name == "." else f"{path}\2{last}/" if is_dir else f"{path}\1{last}"


class Message(Struct, frozen=True):
    text: str
    is_error: bool = True


class Listing(Struct):
    """Call `list_next` while any are `pending`, and then `finish`.

    `pending` is a stack of the operands, and then of the folders that are still to be read.
    """

    pending: list[str | Entry]
    entries: list[Entry] = []

    def list_next(self, files: Files, options: Options, filter: Filter) -> Iterator[Message]:
        item = self.pending.pop()
        if isinstance(item, str):
            yield from self._operand(files, options, filter, item)
            return
        try:
            names = files.listdir(item.path)
        except FsError as error:
            item.is_whole = False
            yield Message(failure("sender", "opendir", files, item.path, error))
            return
        for name in names:
            path = join(item.path, name)
            try:
                inode = files.stat(path, follow="copy-links" in options)
            except FsError as error:
                yield _unreadable(files, path, error)
            else:
                stops = "one-file-system" in options and inode.area != files.stat(item.path).area
                entry = Entry.of(below(item.name, name), path, inode)
                self._add(options, filter, entry, opens="recursive" in options and not stops)

    def _add(self, options: Options, filter: Filter, entry: Entry, opens: bool) -> None:
        if not filter.excludes(entry.name, entry.is_dir):
            self.entries.append(entry)
            if entry.is_dir and opens:
                entry.is_whole = True
                self.pending.append(entry)

    def _operand(
        self, files: Files, options: Options, filter: Filter, path: str
    ) -> Iterator[Message]:
        means_content = basename(path) in ("", ".", "..")
        try:
            inode = files.stat(path, follow=means_content or "copy-links" in options)
        except FsError as error:
            if "ignore-missing-args" in options and error.errno is Errno.ENOENT:
                return
            folder = dirname(path)
            if folder and not files.find(folder + "/") and "relative" not in options:
                yield Message(failure("sender", "change_dir", files, folder, error))
            else:
                yield _unreadable(files, path, error)
            return
        if means_content and not inode.mode & 0o111:
            yield Message(failure("sender", "change_dir", files, path, FsError(Errno.EACCES)))
            return
        name = "." if means_content else basename(path)
        top, marker, rest = path.partition("/./")
        if "relative" in options:
            top = top + "/" if marker else "/" * path.startswith("/")
            name = normpath(rest if marker else path).lstrip("/") or "."
            if ".." in name.split("/"):
                yield Message(f'found ".." dir in relative path: {path}')
                return
        if inode.is_dir and "recursive" not in options and "dirs" not in options:
            yield Message(f"skipping directory {name}", is_error=False)
            return
        parent = name
        while parent := dirname(parent):
            self.entries.append(Entry.of(parent, top + parent, files.stat(top + parent)))
        self._add(
            options, filter, Entry.of(name, path, inode), means_content or "recursive" in options
        )

    def finish(self, options: Options) -> None:
        """Sort the entries. Of two with one name, the earlier source's is kept."""
        named: dict[str, Entry] = {}
        for entry in self.entries:
            first = named.setdefault(entry.name, entry)
            if entry.is_dir and not first.is_whole and (entry.is_whole or not first.is_dir):
                named[entry.name] = entry
        if "prune-empty-dirs" in options:
            needed = {"."}
            for name in (entry.name for entry in named.values() if not entry.is_dir):
                while name and name not in needed:
                    needed.add(name)
                    name = dirname(name)
            named = {name: entry for name, entry in named.items() if name in needed}
        self.entries = sorted(named.values(), key=lambda entry: order(entry.name, entry.is_dir))


def failure(side: str, action: str, files: Files, path: str, error: FsError) -> str:
    number = _NUMBERS.get(error.errno, 5)
    return (
        f'rsync: [{side}] {action} "{normpath(join(files.cwd, path))}" failed: {error} ({number})'
    )


def _unreadable(files: Files, path: str, error: FsError) -> Message:
    if (link := files.find(path, follow=False)) and link.is_link:
        return Message(f'symlink has no referent: "{normpath(join(files.cwd, path))}"')
    return Message(failure("sender", "link_stat", files, path, error))


_NUMBERS = {
    Errno.EPERM: 1, Errno.ENOENT: 2, Errno.EACCES: 13, Errno.EEXIST: 17, Errno.EXDEV: 18,
    Errno.ENOTDIR: 20, Errno.EISDIR: 21, Errno.EINVAL: 22, Errno.EFBIG: 27, Errno.ENOSPC: 28,
    Errno.ENAMETOOLONG: 36, Errno.ENOTEMPTY: 39, Errno.ELOOP: 40, Errno.EDQUOT: 122,
}  # fmt: skip
