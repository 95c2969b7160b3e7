"""Turning an instructor's upload into the files that `git clone` of its URL starts from.

They are a bare repository with one pack, and `checkout/SHA` for each file of the default branch,
so that a clone can name the stored content. Only what branches and tags reach is kept: no
settings, hooks, stashes or dropped commits.
"""

import re
import stat
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha1
from io import BytesIO
from typing import Final

from dulwich.object_format import SHA1
from dulwich.pack import pack_object_header, write_pack_index_v2

from simcore.errors import InputError
from simcore.shell.commands.git.storage.basics import (
    FILE,
    HEADS,
    LINK,
    MAX_OBJECT,
    PROGRAM,
    REMOTES,
    SUBMODULE,
    TAGS,
    Charge,
    Entry,
    GitError,
    too_large,
)
from simcore.shell.commands.git.storage.objects import (
    Commit,
    Objects,
    Person,
    name_of,
    reading,
    write_tree,
)
from simcore.shell.commands.git.storage.packs import KINDS, Object, Pack
from simcore.shell.commands.git.storage.refs import Refs, packed_text
from simcore.shell.text import decode, encode

MAX_BYTES: Final = 100 << 20
MAX_FUEL: Final = 30_000_000
_NUMBERS: Final = {kind: number for number, kind in KINDS.items()}
_AUTHOR: Final = Person("Course material <material@example.org>", 1_704_067_200, 0)
_TOO_LARGE: Final = "The repository is too large. Upload a clone made with 'git clone --depth 1'."


class _Files:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def read(self, name: str) -> bytes | None:
        return self._files.get(name)

    def part(self, name: str, start: int, size: int) -> bytes:
        return self._files.get(name, b"")[start : start + size]

    def names(self, under: str) -> list[str]:
        return sorted(name for name in self._files if name.startswith(f"{under}/"))


class _Known(Objects):
    """Objects that come from somewhere else than a `.git`."""

    def __init__(self, find: Callable[[str], Object], charge: Charge) -> None:
        super().__init__(_Files({}), charge)
        self._find = find

    def __getitem__(self, sha: str) -> Object:
        with reading(f"object {sha}"):
            return self._find(sha)


@contextmanager
def _bounded() -> Iterator[Charge]:
    spent = 0

    def charge(fuel: int) -> None:
        nonlocal spent
        spent += fuel
        if spent > MAX_FUEL:
            raise InputError(_TOO_LARGE)

    try:
        yield charge
    except GitError as error:
        raise InputError(
            f"The repository cannot be used: {str(error).partition(' ')[2]}."
        ) from None


def is_bundle(data: bytes) -> bool:
    return data.startswith((b"# v2 git bundle\n", b"# v3 git bundle\n"))


def from_bundle(data: bytes) -> dict[str, bytes]:
    """Raises `InputError`."""
    header, _, content = data.partition(b"\n\n")
    if b"\n-" in header or b"sha256" in header.partition(b"refs/")[0]:
        raise InputError(
            "The bundle is not a whole repository. Make it with 'git bundle create FILE --all'."
        )
    with _bounded() as charge, reading("the bundle"):
        charge(len(header) // 4)
        files = {"packed-refs": header}
        refs = _published(Refs(_Files(files), charge))
        head = re.search(r"(?m)^([0-9a-f]{40}) HEAD$", decode(header))
        offsets = dict[str, int]()
        pack = Pack(lambda at, size: content[at : at + size], offsets.get, charge)
        _find_objects(pack, int.from_bytes(content[8:12]), offsets, charge)
        objects = _Known(lambda sha: pack.object(offsets[sha]), charge)
        return _stored(objects, refs, None, head[1] if head else None, charge)


def _find_objects(pack: Pack, count: int, offsets: dict[str, int], charge: Charge) -> None:
    at, waiting, ready = 12, dict[str, list[int]](), list[int]()
    for _ in range(count):
        ready.append(at)
        at = pack.packed(at).end
        while ready:
            offset = ready.pop()
            try:
                found = pack.object(offset)
            except LookupError as missing:  # its base comes later in the pack
                waiting.setdefault(missing.args[0], []).append(offset)
                continue
            charge(10 + len(found.data) // 300)
            offsets[sha := name_of(found)] = offset
            ready += waiting.pop(sha, [])


def from_folder(files: Mapping[str, tuple[bytes, int]]) -> dict[str, bytes]:
    """`files` has each path's content and mode. Raises `InputError`.

    It may be a clone, a bare repository, or plain files, which become one commit on main.
    """
    files = {path.removeprefix("./"): file for path, file in files.items() if not _is_litter(path)}
    if len({path.partition("/")[0] for path in files}) == 1 and all("/" in path for path in files):
        files = {path.partition("/")[2]: file for path, file in files.items()}
    inner = ".git/" if ".git/HEAD" in files else ""
    with _bounded() as charge:
        if f"{inner}HEAD" not in files or not any(p.startswith(f"{inner}objects/") for p in files):
            return _one_commit(files, charge)
        folder = _Files(
            {p.removeprefix(inner): f[0] for p, f in files.items() if p.startswith(inner)}
        )
        refs = Refs(folder, charge)
        published, branch = _published(refs), refs.target("HEAD")
        return _stored(Objects(folder, charge), published, branch, refs.get("HEAD"), charge)


def _is_litter(path: str) -> bool:
    """What macOS adds to the archives that it makes."""
    name = path.rpartition("/")[2]
    return path.startswith("__MACOSX/") or name == ".DS_Store" or name.startswith("._")


def _published(refs: Refs) -> dict[str, str]:
    """The branches and tags to offer. A clone has most branches only under origin/."""
    origin = f"{REMOTES}origin/"
    theirs = {HEADS + ref.removeprefix(origin): sha for ref, sha in refs.under(origin).items()}
    theirs.pop(f"{HEADS}HEAD", None)
    return theirs | refs.under(HEADS) | refs.under(TAGS)


def _one_commit(files: Mapping[str, tuple[bytes, int]], charge: Charge) -> dict[str, bytes]:
    made, listing = dict[str, Object](), dict[str, Entry]()

    def add(found: Object) -> str:
        if len(found.data) > MAX_OBJECT:
            raise too_large()
        made[sha := name_of(found)] = found
        return sha

    for path, (data, mode) in files.items():
        if ".git" not in path.lower().split("/"):
            kind = LINK if stat.S_ISLNK(mode) else PROGRAM if mode & 0o100 else FILE
            listing[path] = Entry(kind, add(Object("blob", data)))
    if not listing:
        raise InputError("The archive has no files.")
    commit = Commit(write_tree(listing, add), [], _AUTHOR, _AUTHOR, "Add the files\n")
    return _stored(_Known(made.__getitem__, charge), {}, None, add(commit.to_object()), charge)


def _stored(
    objects: Objects, refs: dict[str, str], branch: str | None, head: str | None, charge: Charge
) -> dict[str, bytes]:
    branches = [ref for ref in refs if ref.startswith(HEADS)]
    if branch not in branches:
        branches = [ref for ref in branches if head in (None, refs[ref])]
        usual = [ref for ref in (f"{HEADS}main", f"{HEADS}master") if ref in branches]
        branch = [*usual, *branches, f"{HEADS}main"][0]
        if head:
            refs[branch] = head
    if branch not in refs:
        raise InputError("The repository has no branch with a commit.")
    stored = {"HEAD": encode(f"ref: {branch}\n"), "packed-refs": packed_text(refs)}
    stored |= _packed(_reachable(objects, [*refs.values()]), charge)
    if objects.shallow:
        stored["shallow"] = "".join(f"{sha}\n" for sha in sorted(objects.shallow)).encode()
    size = sum(map(len, stored.values()))
    for mode, sha in objects.files(refs[branch]).values():
        if mode in (FILE, PROGRAM) and f"checkout/{sha}" not in stored:
            stored[f"checkout/{sha}"] = data = objects[sha].data
            if (size := size + len(data)) > MAX_BYTES:
                raise InputError(
                    f"The repository and its files take more than {MAX_BYTES >> 20} MB."
                )
    return stored


def _reachable(objects: Objects, pending: list[str]) -> Iterator[tuple[str, Object]]:
    """Commits come first, so that a log reads little of the pack."""
    seen, later = set[str](), list[str]()
    while pending or later:
        sha = (pending or later).pop()
        if sha in seen:
            continue
        seen.add(sha)
        found = objects[sha]
        if found.kind not in _NUMBERS or name_of(found) != sha:
            raise GitError(f"fatal: object {sha} is corrupt")
        yield sha, found
        if found.kind == "commit":
            pending += objects.commit(sha).parents
            later.append(objects.commit(sha).tree)
        elif found.kind == "tag":
            pending.append(objects.tag(sha).target)
        elif found.kind == "tree":
            entries = objects.tree(sha).values()
            later += [child for mode, child in entries if mode != SUBMODULE and child not in seen]


def _packed(objects: Iterator[tuple[str, Object]], charge: Charge) -> dict[str, bytes]:
    pack, rows = bytearray(b"PACK\0\0\0\2\0\0\0\0"), []
    for sha, (kind, data) in objects:
        charge(40 + len(data) // 25)
        entry = pack_object_header(_NUMBERS[kind], None, len(data), SHA1) + zlib.compress(data)
        rows.append((bytes.fromhex(sha), len(pack), zlib.crc32(entry)))
        pack += entry
        if len(pack) > MAX_BYTES:
            raise InputError(_TOO_LARGE)
    pack[8:12] = len(rows).to_bytes(4)
    checksum, index = sha1(pack, usedforsecurity=False).digest(), BytesIO()
    write_pack_index_v2(index, sorted(rows), checksum)
    name = f"objects/pack/pack-{checksum.hex()}"
    return {f"{name}.pack": bytes(pack) + checksum, f"{name}.idx": index.getvalue()}
