"""The list of files on the wire. Nothing in a client's list is trusted."""

import asyncio
import stat
from enum import IntFlag
from posixpath import dirname
from typing import NamedTuple

from classroom.gateway.files import FILE_TYPES, USER_ID, unix_mode
from classroom.gateway.rsync.wire import Wire, broken, ints, long
from simcore.remote.rsync.listing import Entry, order
from simcore.remote.rsync.options import Options, RsyncError
from simcore.shell.fs import Kind
from simcore.shell.fs.paths import MAX_PATH
from simcore.shell.fs.store import MAX_STORED_FILES
from simcore.shell.text import decode, encode
from simcore.units import SECOND

MOST_ENTRIES, MOST_NAME_BYTES = MAX_STORED_FILES, 8 * 1024 * 1024
_KINDS = {bits: kind for kind, bits in FILE_TYPES.items()}


class _Flag(IntFlag):
    TOP = 1 << 0
    SAME_MODE = 1 << 1
    EXTENDED = 1 << 2
    SAME_OWNER = 1 << 3
    SAME_GROUP = 1 << 4
    SAME_START = 1 << 5
    LONG_NAME = 1 << 6
    SAME_TIME = 1 << 7
    SAME_MAJOR = 1 << 8
    SHORT_MINOR = 1 << 11


class Listed(NamedTuple):
    """`digest` is there under --checksum. `is_top` marks a folder that was named as a source."""

    entry: Entry
    sent_as: str
    digest: bytes = b""
    is_top: bool = False


def in_order(listed: list[Listed]) -> list[Listed]:
    """Both ends sort the list like this, and then name an entry by its place."""
    return sorted(listed, key=lambda each: encode(order(each.sent_as, each.entry.is_dir)))


def _identities(options: Options) -> int:
    return ("owner" in options) + ("group" in options)


def pack(listed: list[Listed], options: Options, *, has_errors: bool) -> bytes:
    packed = bytearray()
    for entry, sent_as, digest, is_top in listed:
        name, seconds = encode(sent_as), min(entry.mtime // SECOND, 2**31 - 1)
        packed += bytes([_Flag.LONG_NAME | _Flag.TOP * is_top]) + ints(len(name)) + name
        packed += long(entry.size) + ints(max(seconds, 0), unix_mode(entry.kind, entry.mode))
        packed += ints(USER_ID) * _identities(options)
        if entry.target and "links" in options:
            packed += ints(len(target := encode(entry.target))) + target
        packed += digest
    names = 0 if "numeric-ids" in options else _identities(options)
    return bytes(packed) + b"\0" + ints(0) * names + ints(has_errors)


def _checked(raw: bytes, options: Options) -> str:
    name = decode(raw.lstrip(b"/") or b"." if "relative" in options else raw)
    if "\0" in name or (name != "." and {"", ".", ".."} & set(name.split("/"))):
        raise broken(f"the unsafe name {name[:200]!r}")
    return name


async def receive(wire: Wire, options: Options) -> tuple[list[Listed], bool]:
    """The sorted list, and whether the client failed to read some of its files."""
    listed: list[Listed] = []
    raw, seconds, mode, room = b"", 0, 0, MOST_NAME_BYTES
    while flags := _Flag(await wire.unsigned(1)):
        if _Flag.EXTENDED in flags:
            flags |= await wire.unsigned(1) << 8
        kept = await wire.unsigned(1) if _Flag.SAME_START in flags else 0
        is_long = _Flag.LONG_NAME in flags
        length = await wire.number(0, MAX_PATH) if is_long else await wire.unsigned(1)
        if kept > len(raw) or not 0 < kept + length < MAX_PATH:
            raise broken("a name of an impossible length")
        raw, size = raw[:kept] + await wire.read(length), await wire.size()
        seconds = seconds if _Flag.SAME_TIME in flags else await wire.unsigned(4)
        mode = mode if _Flag.SAME_MODE in flags else await wire.unsigned(4) & 0xFFFF
        kind = _KINDS.get(stat.S_IFMT(mode), Kind.DEVICE)
        await wire.read(_unused_bytes(flags, mode, options))
        target = b""
        if kind is Kind.SYMLINK and "links" in options:
            target = await wire.read(await wire.number(1, MAX_PATH - 1))
        digest = await wire.read(16 * (kind is Kind.FILE and "checksum" in options))
        name, room = _checked(raw, options), room - len(raw) - len(target)
        if name == "." and kind is not Kind.DIRECTORY:
            raise broken("a file called .")
        if room < 0 or len(listed) == MOST_ENTRIES:
            most = f"{MOST_ENTRIES:,} files, with {MOST_NAME_BYTES >> 20} MB of names"
            raise RsyncError(f"rsync: a lab takes at most {most}", 4)
        entry = Entry(name, "", kind, size, mode & 0o7777, seconds * SECOND, decode(target))
        listed.append(Listed(entry, decode(raw), digest, _Flag.TOP in flags))
    for _ in range(0 if "numeric-ids" in options else _identities(options)):
        while await wire.unsigned(4):
            await wire.read(await wire.unsigned(1))
    has_errors = bool(await wire.unsigned(4))
    return await asyncio.to_thread(_arranged, listed, options), has_errors


def _unused_bytes(flags: _Flag, mode: int, options: Options) -> int:
    """An entry's owner, group and device numbers, none of which a student could set."""
    size = 4 * ("owner" in options and _Flag.SAME_OWNER not in flags)
    size += 4 * ("group" in options and _Flag.SAME_GROUP not in flags)
    is_device = stat.S_ISCHR(mode) or stat.S_ISBLK(mode)
    is_special = stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
    if (is_device and "devices" in options) or (is_special and "specials" in options):
        size += 4 * (_Flag.SAME_MAJOR not in flags) + (1 if _Flag.SHORT_MINOR in flags else 4)
    return size


def _arranged(listed: list[Listed], options: Options) -> list[Listed]:
    """Under --relative, the folders on the way to a source are listed without their content."""
    listed, whole = in_order(listed), set[str]()
    for entry, *_, is_top in listed:
        is_inside = "recursive" in options and (dirname(entry.name) or ".") in whole
        if entry.is_dir and (is_top or is_inside):
            entry.is_whole = True
            whole.add(entry.name)
    return listed
