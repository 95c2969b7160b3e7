"""Commits, trees, blobs and tags, whether loose or packed."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from hashlib import sha1
from typing import Final, NamedTuple

from dulwich import objects as dulwich
from dulwich.errors import ObjectFormatException

from simcore.shell.commands.git.storage.basics import (
    FILE,
    LINK,
    MAX_PATHS,
    PROGRAM,
    SUBMODULE,
    TREE,
    Charge,
    Entry,
    Folder,
    Listing,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.packs import Object, Pack, PackIndex, inflate
from simcore.shell.text import decode, encode

SHA: Final = re.compile(r"[0-9a-f]{40}")
_MAX_DEPTH: Final = 64
_MAX_TEXT: Final = 1 << 20
_MAX_PATH_BYTES: Final = 8 << 20
_MODES: Final = {mode: mode for mode in (FILE, PROGRAM, LINK, TREE, SUBMODULE)}


class Person(NamedTuple):
    """`who` is `Name <address>`, and `zone` is in seconds east of Greenwich."""

    who: str
    time: int
    zone: int


class Commit(NamedTuple):
    tree: str
    parents: list[str]
    author: Person
    committer: Person
    message: str

    @property
    def subject(self) -> str:
        return " ".join(self.message.strip("\n").partition("\n\n")[0].split("\n"))

    def to_object(self) -> Object:
        commit = dulwich.Commit()
        commit.tree = _id(self.tree)
        commit.parents = [*map(_id, self.parents)]
        commit.author, commit.committer = encode(self.author.who), encode(self.committer.who)
        commit.author_time, commit.author_timezone = self.author[1:]
        commit.commit_time, commit.commit_timezone = self.committer[1:]
        commit.message = encode(self.message)
        return Object("commit", commit.as_raw_string())


class Tag(NamedTuple):
    target: str
    name: str
    tagger: Person
    message: str

    def to_object(self) -> Object:
        tag = dulwich.Tag()
        tag.object = dulwich.Commit, _id(self.target)
        tag.name, tag.message = encode(self.name), encode(self.message)
        tag.tagger = encode(self.tagger.who)
        tag.tag_time, tag.tag_timezone = self.tagger[1:]
        return Object("tag", tag.as_raw_string())


def _id(sha: str) -> dulwich.ObjectID:
    return dulwich.ObjectID(sha.encode())


def _sha(written: bytes | None) -> str:
    if not SHA.fullmatch(sha := decode(written or b"")):
        raise ValueError(sha)
    return sha


def _person(who: bytes | None, time: int | None, zone: int | None) -> Person:
    return Person(decode(who or b" <>"), time or 0, zone or 0)


def _framed(found: Object) -> bytes:
    return b"%b %d\0%b" % (found.kind.encode(), len(found.data), found.data)


def name_of(found: Object) -> str:
    return sha1(_framed(found), usedforsecurity=False).hexdigest()


def loose_name(sha: str) -> str:
    return f"objects/{sha[:2]}/{sha[2:]}"


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Damaged bytes fail in many ways, which all mean the same to the user."""
    try:
        yield
    except (ValueError, LookupError, AttributeError, zlib.error, ObjectFormatException):
        raise fatal(f"{what} is corrupt") from None


def write_tree(listing: Listing, add: Callable[[Object], str], depth: int = 0) -> str:
    if depth > _MAX_DEPTH:
        raise unsupported(f"folders that are nested more than {_MAX_DEPTH} deep")
    tree, folders = dulwich.Tree(), dict[str, Listing]()
    for path, entry in listing.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = entry
        else:
            tree.add(encode(name), entry.mode, _id(entry.sha))
    for name, inside in folders.items():
        tree.add(encode(name), TREE, _id(write_tree(inside, add, depth + 1)))
    return add(Object("tree", tree.as_raw_string()))


class Objects:
    def __init__(self, folder: Folder, charge: Charge) -> None:
        self._folder = folder
        self._charge = charge
        self._commits: dict[str, Commit] = {}

    @cached_property
    def _packs(self) -> list[tuple[PackIndex, Pack]]:
        packs = []
        for name in self._folder.names("objects/pack"):
            if name.endswith(".idx"):
                index = PackIndex(self._folder.read(name) or b"")
                read = partial(self._folder.part, name.removesuffix("idx") + "pack")
                packs.append((index, Pack(read, index.offset, self._charge)))
        return packs

    @cached_property
    def shallow(self) -> set[str]:
        """The commits whose parents were not fetched."""
        return set(SHA.findall(decode(self._folder.read("shallow") or b"")))

    def cut_at(self, commits: set[str]) -> None:
        self.shallow, self._commits = commits, {}

    @cached_property
    def _digits(self) -> int:
        return max(7, (sum(index.count for index, _ in self._packs).bit_length() + 1) // 2)

    def short(self, sha: str) -> str:
        return sha[: self._digits]

    def starting(self, prefix: str) -> list[str]:
        self._charge(sum(10 + index.count // 256 for index, _ in self._packs))
        loose = self._folder.names(f"objects/{prefix[:2]}")
        names = {name.removeprefix("objects/").replace("/", "") for name in loose}
        names |= {name for index, _ in self._packs for name in index.starting(prefix)}
        return sorted(name for name in names if name.startswith(prefix) and SHA.fullmatch(name))

    def __contains__(self, sha: str) -> bool:
        self._charge(10 * len(self._packs))
        packed = any(index.offset(sha) for index, _ in self._packs)
        return packed or bool(self._folder.part(loose_name(sha), 0, 1))

    def __getitem__(self, sha: str) -> Object:
        with reading(f"object {sha}"):
            for index, pack in self._packs:
                self._charge(10)
                if offset := index.offset(sha):
                    return pack.object(offset)
            read = partial(self._folder.part, loose_name(sha))
            if not read(0, 1):
                raise fatal(f"bad object {sha}")
            head, _, data = inflate(read, 0, self._charge)[0].partition(b"\0")
            return Object(head.split()[0].decode(), data)

    def loose(self, found: Object) -> bytes:
        """What the object's own file holds."""
        self._charge(60 + len(found.data) // 30)
        return zlib.compress(_framed(found), 1)

    def _text(self, sha: str, kind: str) -> bytes:
        found = self[sha]
        if found.kind != kind:
            raise fatal(f"object {sha} is a {found.kind}, not a {kind}")
        if len(found.data) > _MAX_TEXT * (4 if kind == "tree" else 1):
            raise unsupported(f"a {kind} as large as {sha}")
        self._charge(20 + len(found.data) // 16)
        return found.data

    def commit(self, sha: str) -> Commit:
        if sha not in self._commits:
            with reading(f"commit {sha}"):
                c = dulwich.Commit.from_string(self._text(sha, "commit"))
                self._commits[sha] = Commit(
                    _sha(c.tree),
                    [] if sha in self.shallow else [*map(_sha, c.parents)],
                    _person(c.author, c.author_time, c.author_timezone),
                    _person(c.committer, c.commit_time, c.commit_timezone),
                    decode(c.message or b""),
                )
        return self._commits[sha]

    def tag(self, sha: str) -> Tag:
        with reading(f"tag {sha}"):
            t = dulwich.Tag.from_string(self._text(sha, "tag"))
            tagger = _person(t.tagger, t.tag_time, t.tag_timezone)
            return Tag(_sha(t.object[1]), decode(t.name), tagger, decode(t.message or b""))

    def peel(self, sha: str) -> str:
        """What an annotated tag points at. Any other object is itself."""
        for _ in range(_MAX_DEPTH):
            if sha in self._commits or self[sha].kind != "tag":
                break
            sha = self.tag(sha).target
        return sha

    def tree(self, sha: str | None) -> Listing:
        """One folder's entries. None is an empty folder."""
        entries: Listing = {}
        with reading(f"tree {sha}"):
            for raw, mode, child in dulwich.parse_tree(self._text(sha, "tree") if sha else b"", 20):
                name = decode(raw)
                if name.lower() in ("", ".", "..", ".git") or "/" in name:
                    raise fatal(f"invalid path '{name}'")
                entries[name] = Entry(_MODES.get(mode, FILE), child.decode())
        return entries

    def differing(self, old: str | None, new: str | None) -> tuple[Listing, Listing]:
        """The files of two trees, without those that they share."""
        found, seen, size = (Listing(), Listing()), 0, 0
        pending = [("", old, new)] * (old != new)
        while pending:
            prefix, *trees = pending.pop()
            sides = [self.tree(tree) for tree in trees]
            for name in sorted({name for name, _ in sides[0].items() ^ sides[1].items()}):
                inner: list[str | None] = [None, None]
                for side, entries in enumerate(sides):
                    if (entry := entries.get(name)) and entry.mode == TREE:
                        inner[side] = entry.sha
                    elif entry:
                        found[side][prefix + name] = entry
                pending += [(f"{prefix}{name}/", inner[0], inner[1])] * any(inner)
                seen, size = seen + 1, size + len(prefix) + len(name)
                if seen > MAX_PATHS or size > _MAX_PATH_BYTES or prefix.count("/") > _MAX_DEPTH:
                    raise unsupported(f"trees of over {MAX_PATHS:,} files or {_MAX_DEPTH} levels")
        self._charge(2 * seen)
        return found

    def files(self, commit: str | None) -> Listing:
        return self.differing(None, commit and self.commit(commit).tree)[1]
