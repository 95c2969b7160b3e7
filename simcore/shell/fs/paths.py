"""Following a path from inode to inode, as one user on one host."""

from collections.abc import Collection
from hashlib import blake2b
from typing import Final

from simcore.shell.fs.errors import Errno, FsError
from simcore.shell.fs.model import EXECUTE, LAPTOP, MOUNT, ROOT, Inode, Kind, Quota
from simcore.shell.fs.store import FileSystem, binary_content

MAX_PATH: Final = 4096
MAX_NAME: Final = 255
_MAX_SYMLINKS: Final = 40
_TMP_BYTES: Final = 100 << 30
_TMP_FILES: Final = 20_000


def _number_for(name: str) -> int:
    return 1 << 48 | int.from_bytes(blake2b(ascii(name).encode(), digest_size=6).digest())


class Walker:
    __slots__ = ("cwd", "fs", "host", "umask", "user")

    def __init__(
        self, fs: FileSystem, user: str = "root", host: str = "", cwd: str = "/", umask: int = 0o022
    ) -> None:
        self.fs = fs
        self.user = user
        self.host = host
        self.cwd = cwd
        self.umask = umask

    @property
    def on_laptop(self) -> bool:
        return self.host == LAPTOP and bool(self.fs.laptop_root)

    def place(self, path: str) -> str:
        """How the page and the checks name an absolute path: on the laptop, as scp would."""
        return f"{LAPTOP}:{path}" if self.on_laptop else path

    @property
    def commands(self) -> Collection[str]:
        """The names in this host's /usr/bin."""
        return self.fs.laptop_commands if self.on_laptop else self.fs.commands

    def is_mounted(self, inode: Inode) -> bool:
        """Whether the laptop is looking at a file in one of the cluster's places for files."""
        return self.on_laptop and bool(inode.area) and not inode.area.endswith(f"@{LAPTOP}")

    def _user_at(self, inode: Inode) -> str:
        """Through a mount, the laptop's user acts as the cluster's."""
        return self.fs.mounted_as if self.host == LAPTOP and self.is_mounted(inode) else self.user

    def may(self, inode: Inode, access: int) -> bool:
        """Whether the user has these READ, WRITE and EXECUTE bits. Each user is a group."""
        if self.user == "root":
            return not access & EXECUTE or inode.is_dir or bool(inode.mode & 0o111)
        is_owner = inode.owner == self._user_at(inode)
        return (inode.mode >> 6 if is_owner else inode.mode) & access == access

    def _require(self, inode: Inode, access: int) -> None:
        if not self.may(inode, access):
            raise FsError(Errno.EACCES)

    def _child(self, directory: Inode, name: str) -> Inode | None:
        number = directory.entries.get(name)
        if number is not None:
            inode = self.fs.inode(number)
            if inode.area in self.fs.login_only and self.fs.is_node(self.host):
                raise FsError(Errno.ENOENT)
            if inode.source.startswith(MOUNT):
                return self.fs.find(int(inode.source.removeprefix(MOUNT))) or inode
            return self._local_tmp(inode) if inode.source == "tmp" else inode
        if directory.source == "commands" and name in self.commands:
            content = bytearray(binary_content(name))
            return Inode(
                -_number_for(name), Kind.FILE, 0o755, "root", directory.mtime,
                length=len(content), tail=content, program=name,
            )  # fmt: skip
        if directory.source == "logs" and (write := self.fs.local_logs(self.host).get(name)):
            content = bytearray(write())
            return Inode(
                -_number_for(name), Kind.FILE, 0o644, "root", self.fs.now,
                length=len(content), tail=content,
            )  # fmt: skip
        if directory.source == "descriptors" and name.isascii() and name.isdigit():
            source = f"fd/{name}"
            return Inode(-_number_for(source), Kind.DEVICE, 0o666, "root", 0, source=source)
        return None

    def _local_tmp(self, mount: Inode) -> Inode:
        # Numbered by host and not in sequence, so that a mere look changes no later file.
        area = f"/tmp@{self.host}"
        inode = self.fs.find(_number_for(area))
        if inode is None:
            inode = Inode(_number_for(area), Kind.DIRECTORY, 0o1777, "root", mount.mtime, area)
            self.fs.quotas[area] = Quota(_TMP_BYTES, _TMP_FILES)
            self.fs.keep(inode)
        return inode

    def _walk(self, path: str, follow: bool) -> tuple[list[Inode], list[str], Inode | None]:
        """The directories from the root, the names below it, and the last name's inode if any."""
        if not path:
            raise FsError(Errno.ENOENT)
        whole = path if path[0] == "/" else f"{self.cwd}/{path}"
        if len(whole) >= MAX_PATH:
            raise FsError(Errno.ENAMETOOLONG)
        pending = [name for name in reversed(whole.split("/")) if name]
        must_be_dir = path[-1] == "/"
        root = self.fs.laptop_root if self.on_laptop else ROOT
        trail, names = [self.fs.inode(root)], list[str]()
        symlinks = 0
        self.fs.spend(len(pending))
        while pending:
            name, directory = pending.pop(), trail[-1]
            if directory.kind is not Kind.DIRECTORY:
                raise FsError(Errno.ENOTDIR)
            if directory.mode & 0o101 != 0o101:
                self._require(directory, EXECUTE)
            if name == "..":
                if names:
                    del trail[-1], names[-1]
            elif name != ".":
                child = self._child(directory, name)
                if child is None:
                    if len(name) > MAX_NAME:
                        raise FsError(Errno.ENAMETOOLONG)
                    if pending:
                        raise FsError(Errno.ENOENT)
                    return trail, [*names, name], None
                if child.target and (pending or follow or must_be_dir):
                    symlinks += 1
                    if symlinks > _MAX_SYMLINKS:
                        raise FsError(Errno.ELOOP)
                    pending += [name for name in reversed(child.target.split("/")) if name]
                    self.fs.spend(child.target.count("/") + 1)
                    if child.target[0] == "/":
                        del trail[1:], names[:]
                else:
                    trail.append(child)
                    names.append(name)
        if must_be_dir and not trail[-1].is_dir:
            raise FsError(Errno.ENOTDIR)
        return trail[:-1] or trail, names, trail[-1]

    def stat(self, path: str, follow: bool = True) -> Inode:
        inode = self._walk(path, follow)[2]
        if inode is None:
            raise FsError(Errno.ENOENT)
        return inode

    def find(self, path: str, follow: bool = True) -> Inode | None:
        """`stat`, with None for every failure."""
        try:
            return self._walk(path, follow)[2]
        except FsError:
            return None

    def realpath(self, path: str) -> str:
        """The absolute path with no symbolic link in it. Its last name need not exist."""
        return "/" + "/".join(self._walk(path, True)[1])
