"""A `.git` folder in the lab's file system."""

from collections.abc import Iterator
from contextlib import contextmanager

from simcore.shell.commands.git.storage.basics import MAX_OBJECT, fatal, too_large
from simcore.shell.commands.git.storage.config import ConfigFile
from simcore.shell.commands.git.storage.objects import Objects, loose_name, name_of
from simcore.shell.commands.git.storage.packs import Object
from simcore.shell.commands.git.storage.refs import Refs, packed_text
from simcore.shell.commands.support.walking import dir_name, join, walk
from simcore.shell.fs import READ, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.text import decode, encode


class Disk:
    """The lab's files, as they will be once `writes` has been carried out."""

    def __init__(self, proc: Process, writes: dict[str, bytes | None]) -> None:
        self.proc = proc
        self.files = proc.files
        self.writes = writes

    def read(self, path: str, start: int = 0, size: int | None = None) -> bytes | None:
        if path in self.writes:
            data = self.writes[path]
            return data and data[start:][:size]
        inode = self.files.find(path)
        if inode is None or not inode.is_file:
            return None
        if not self.files.may(inode, READ):
            raise fatal(f"unable to access '{path}': {Errno.EACCES}")
        if size is None and inode.size > MAX_OBJECT:
            raise too_large()
        size = min(inode.size, inode.size if size is None else size)
        self.proc.charge(6 + size // 500)
        return self.files.fs.content(inode, start, size)

    def config(self, path: str) -> ConfigFile:
        data = self.read(path) or b""
        self.proc.charge(len(data) // 4)
        return ConfigFile(path, decode(data))

    @contextmanager
    def editing(self, path: str) -> Iterator[ConfigFile]:
        config = self.config(path)
        yield config
        self.writes[path] = encode(config.text)

    def prepare(self, path: str) -> None:
        """Make the folder that `path` is to be in."""
        if not self.files.find(dir_name(path)):
            self.files.makedirs(dir_name(path))


class Repository:
    """`top` is the working tree's folder, or "" if there is none."""

    def __init__(self, disk: Disk, folder: str, top: str) -> None:
        self.disk = disk
        self.folder = folder
        self.top = top
        self.config_path = f"{folder}/config"
        self.objects = Objects(self, disk.proc.charge)
        self.refs = Refs(self, disk.proc.charge)

    @classmethod
    def at(cls, disk: Disk, path: str) -> "Repository | None":
        for folder, top in ((join(path, ".git"), path), (path, "")):
            if disk.files.find(f"{folder}/objects") and disk.files.find(f"{folder}/HEAD"):
                return cls(disk, folder, top)
        return None

    @classmethod
    def create(cls, disk: Disk, path: str, branch: str, is_bare: bool) -> "Repository":
        repo = cls(disk, path, "") if is_bare else cls(disk, join(path, ".git"), path)
        for name in (
            "branches",
            "hooks",
            "info",
            "objects/info",
            "objects/pack",
            "refs/heads",
            "refs/tags",
        ):
            disk.files.makedirs(f"{repo.folder}/{name}")
        core = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n"
        core += f"\tbare = {str(is_bare).lower()}\n"
        for name, text in {
            "HEAD": f"ref: refs/heads/{branch}\n",
            "config": core + "\tlogallrefupdates = true\n" * (not is_bare),
            "description": "Unnamed repository; edit this file 'description' "
            "to name the repository.\n",
            "info/exclude": "# Patterns to ignore in this clone only, written as in .gitignore.\n",
        }.items():
            if repo.read(name) is None:
                disk.files.write(f"{repo.folder}/{name}", encode(text))
        return repo

    def read(self, name: str) -> bytes | None:
        return self.disk.read(f"{self.folder}/{name}")

    def part(self, name: str, start: int, size: int) -> bytes:
        return self.disk.read(f"{self.folder}/{name}", start, size) or b""

    def names(self, under: str) -> list[str]:
        root, skip = f"{self.folder}/{under}", len(self.folder) + 1
        paths = {path for path in self.disk.writes if path.startswith(f"{root}/")}
        try:
            paths |= {visit.path for visit in walk(self.disk.proc, root) if visit.inode.is_file}
        except FsError as error:
            if error.errno is not Errno.ENOENT:
                raise
        return sorted(path[skip:] for path in paths)

    def copy(self, name: str, path: str) -> None:
        self.disk.files.copy(f"{self.folder}/{name}", path)

    def write(self, name: str, text: str | None) -> None:
        self.disk.writes[f"{self.folder}/{name}"] = None if text is None else encode(text)

    def add(self, found: Object) -> str:
        """Objects are written at once: one that nothing refers to does no harm."""
        self.disk.proc.charge(5 + len(found.data) // 400)
        sha = name_of(found)
        if sha not in self.objects:
            path, data = f"{self.folder}/{loose_name(sha)}", self.objects.loose(found)
            self.disk.prepare(path)
            self.disk.files.write(path, data, mode=0o444)
        return sha

    def set_ref(self, ref: str, value: str | None) -> None:
        """`value` is a hash, or "ref: " and another ref. None deletes the ref."""
        if value and ref != "HEAD" and not self.refs.get(ref):
            parents = (ref[:at] for at, char in enumerate(ref) if char == "/")
            for other in (*filter(self.refs.get, parents), *self.refs.under(f"{ref}/")):
                raise fatal(f"cannot lock ref '{ref}': '{other}' exists; cannot create '{ref}'")
        self.write(ref, value and f"{value}\n")
        if value is None and ref in self.refs.packed:
            del self.refs.packed[ref]
            self.write("packed-refs", decode(packed_text(self.refs.packed)))
