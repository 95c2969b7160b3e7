"""The file system's stored format."""

from enum import StrEnum
from typing import Final

from msgspec import Struct, field

from simcore.units import Millis

READ: Final = 4
WRITE: Final = 2
EXECUTE: Final = 1
STICKY: Final = 0o1000
BLOCK: Final = 4096
ROOT: Final = 2
LAPTOP: Final = "laptop"
"""The one host that does not share the cluster's tree."""
MOUNT: Final = "mount:"
"""Starts the `source` of a mount point. The number of the folder that it shows follows."""


class Kind(StrEnum):
    FILE = "f"
    DIRECTORY = "d"
    SYMLINK = "l"
    DEVICE = "c"
    FIFO = "p"


class Inode(Struct, omit_defaults=True):
    """A file. Callers read its fields; only the file system changes them."""

    number: int
    kind: Kind
    mode: int
    owner: str
    mtime: Millis
    area: str = ""
    """The quota that the file counts against."""
    version: int = 0
    """Changes with the content, and is never used twice in one file system."""
    writer: tuple[int, ...] = ()
    """The group, such as job and step, of the process that last changed the content."""
    dated: bool = False
    """Whether `mtime` was set by hand, and is not the time of the last change."""
    atime: Millis | None = None
    """Reading leaves it alone, as on a disk mounted with noatime. None means `mtime`."""
    ctime: Millis | None = None
    """When anything about the file last changed. None means `mtime`."""
    links: int = 1
    opens: int = 0
    length: int = 0
    """Bytes that are stored."""
    sparse: int = field(default=0, name="ballast")
    """Bytes in holes: they read as zeros and count in quotas, but are not stored."""
    holes: list[tuple[int, int]] = []
    """For each hole, the stored bytes before it and its length. The rest of `sparse` comes last."""
    chunks: list[str] = []
    tail: bytearray = field(default_factory=bytearray)
    """The stored bytes are the blobs named in `chunks`, then `tail`."""
    entries: dict[str, int] = {}
    target: str = ""
    program: str = ""
    """The registered command that runs when this binary is executed."""
    source: str = ""
    """The name of a device, or of whatever generates this file or directory."""
    cuts: list[int] = []
    """Where each of `chunks` but the first starts. Releases up to 0.2.0 did not note it."""

    @property
    def size(self) -> int:
        if self.kind is Kind.DIRECTORY:
            return BLOCK
        return len(self.target.encode()) or self.length + self.sparse

    def time(self, kind: str) -> Millis:
        """`kind` is "a", "c" or "m"."""
        time = self.atime if kind == "a" else self.ctime if kind == "c" else None
        return self.mtime if time is None else time

    def is_newer_than(self, other: "Inode") -> bool:
        """Commands take no simulated time, so within a millisecond the later change wins."""
        if self.mtime == other.mtime and not (self.dated or other.dated):
            return self.version > other.version
        return self.mtime > other.mtime

    @property
    def is_dir(self) -> bool:
        return self.kind is Kind.DIRECTORY

    @property
    def is_file(self) -> bool:
        return self.kind is Kind.FILE

    @property
    def is_link(self) -> bool:
        return self.kind is Kind.SYMLINK


class Handle(Struct, omit_defaults=True):
    """An open file, which outlives its name. Close it exactly once."""

    inode: int
    readable: bool = False
    writable: bool = False
    append: bool = False
    position: int = 0
    device: str = ""
    """null, zero, full or urandom; or one for the kernel to resolve: tty, fd/0, fd/1, ..."""
    generated: bytes | None = None


class Quota(Struct):
    max_bytes: int
    max_files: int
    bytes: int = 0
    files: int = 0


class Mount(Struct, frozen=True, array_like=True):
    """A shared file system of a site, and the user's `folder` on it."""

    point: str
    folder: str
    type: str


class State(Struct):
    next_number: int = ROOT
    last_version: int = 0
    stored_bytes: int = 0
    stored_files: int = 0
    random_reads: int = 0
    quotas: dict[str, Quota] = {}
    pages: dict[int, str] = {}
    """Blobs that hold the inodes, a run of numbers in each."""
    recent: dict[int, Inode | None] = {}
    """Inodes changed, or deleted, since their page was written."""
    material: dict[str, str] = {}
    """The blob that lists what can be downloaded, for each origin. See `simcore.shell.material`."""
    laptop_root: int = 0
    """The top of the laptop's tree, if there is one. Both trees draw on one table of inodes."""
    mounted_as: str = ""
    """The cluster's user, once the laptop has mounted a folder of the cluster."""
