"""What every part of git shares."""

from collections.abc import Callable, Iterator
from stat import S_IFDIR, S_IFLNK, S_IFREG
from typing import Final, NamedTuple, Protocol, TypeAlias

from msgspec import Struct

FILE: Final = S_IFREG | 0o644
PROGRAM: Final = S_IFREG | 0o755
LINK: Final = S_IFLNK
TREE: Final = S_IFDIR
SUBMODULE: Final = 0o160000
NO_OBJECT: Final = "0" * 40
MAX_OBJECT: Final = 16 << 20
MAX_PATHS: Final = 50_000
HEADS, TAGS, REMOTES = "refs/heads/", "refs/tags/", "refs/remotes/"

Charge: TypeAlias = Callable[[int], None]


class Entry(NamedTuple):
    mode: int
    sha: str


Listing: TypeAlias = dict[str, Entry]
"""The files of a commit, of the index or of the working tree, by path."""


class Index(Struct):
    entries: Listing = {}
    stamps: dict[str, bytes] = {}
    """How a file looked from outside when it last had its entry's content."""

    def put(self, path: str, entry: Entry | None) -> None:
        if self.entries.get(path) != entry:
            self.stamps.pop(path, None)
        if entry:
            self.entries[path] = entry
        else:
            self.entries.pop(path, None)


class GitError(Exception):
    """Ends git. `str(error)` is all that it prints."""

    def __init__(self, text: str, status: int = 1) -> None:
        super().__init__(text)
        self.status = status


def fatal(message: str) -> GitError:
    return GitError(f"fatal: {message}", 128)


def unsupported(what: str) -> GitError:
    return GitError(f"git: the simulator does not support {what}", 128)


def too_large() -> GitError:
    return unsupported(f"files of more than {MAX_OBJECT >> 20} MB in a repository")


def folders_of(path: str) -> Iterator[str]:
    """The folders that hold a path, outermost first."""
    at = 0
    while (at := path.find("/", at + 1)) > 0:
        yield path[:at]


class Folder(Protocol):
    """The files of a `.git`, wherever they are kept."""

    def read(self, name: str) -> bytes | None: ...
    def part(self, name: str, start: int, size: int) -> bytes: ...
    def names(self, under: str) -> list[str]:
        """The files below a folder, at any depth."""
