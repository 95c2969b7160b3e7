"""The entries of a zip file, to and from bytes."""

import calendar
import io
import stat
import struct
import time
import zipfile
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from simcore.shell.commands.files.codecs import DamagedError
from simcore.shell.commands.support.reading import afford
from simcore.shell.fs import Extents
from simcore.shell.kernel import Process
from simcore.shell.text import decode, encode

STORED: Final = zipfile.ZIP_STORED
DEFLATED: Final = zipfile.ZIP_DEFLATED
MAX_SIZE: Final = (1 << 32) - 1
_EXACT_TIME: Final = 0x5455
_OWNER: Final = struct.pack("<HHBBIBI", 0x7875, 11, 1, 4, 1000, 4, 1000)
_PROGRAM: Final = 0x4C42
_ENCRYPTED, _UTF8 = 1, 0x800
_FIRST_TIME, _LAST_TIME = 315_532_800, (1 << 31) - 1


class Entry(Struct, array_like=True):
    name: str
    mode: int
    """With the file's type. It is 0 if the archive was not made on Unix."""
    seconds: int
    size: int = 0
    packed_size: int = 0
    method: int = STORED
    crc: int = 0
    offset: int = 0
    is_encrypted: bool = False
    sealed: str = ""
    is_text: bool = False
    has_extras: bool = True
    origin: str = "3.0 unx"
    """The version and the system of the program that packed it."""

    @property
    def is_dir(self) -> bool:
        return self.name.endswith("/")

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def saved(self) -> int:
        """How much the compression saved, in per cent."""
        return int((1 + int(200 * (self.size - self.packed_size) / (self.size or 1))) / 2)


def _facts(entry: Entry, extra_size: int) -> bytes:
    year, month, day, hour, minute, second = time.gmtime(_in_range(entry.seconds + 1))[:6]
    return struct.pack(
        "<HHHHHIIIHH", 20 if entry.method else 10, _UTF8 * (not entry.name.isascii()),
        entry.method, hour << 11 | minute << 5 | second // 2, year - 1980 << 9 | month << 5 | day,
        entry.crc, entry.packed_size, entry.size, len(encode(entry.name)), extra_size,
    )  # fmt: skip


def _in_range(seconds: int) -> int:
    return min(max(seconds, _FIRST_TIME), _LAST_TIME)


def local_header(entry: Entry) -> bytes:
    seconds = _in_range(entry.seconds)
    extra = struct.pack("<HHBII", _EXACT_TIME, 9, 3, seconds, seconds) + _OWNER
    extra *= entry.has_extras
    return b"PK\3\4" + _facts(entry, len(extra)) + encode(entry.name) + extra


def directory(entries: Sequence[Entry], offset: int) -> bytes:
    """What ends an archive whose entries take `offset` bytes."""
    records = []
    for entry in entries:
        extra = struct.pack("<HHBI", _EXACT_TIME, 5, 3, _in_range(entry.seconds)) + _OWNER
        extra *= entry.has_extras
        if sealed := encode(entry.sealed)[:60_000]:
            extra += struct.pack("<HH", _PROGRAM, len(sealed)) + sealed
        attributes = entry.is_text, entry.mode << 16 | 16 * entry.is_dir
        place = struct.pack("<HHHII", 0, 0, *attributes, entry.offset)
        records.append(
            b"PK\1\2\36\3" + _facts(entry, len(extra)) + place + encode(entry.name) + extra
        )
    body, count = b"".join(records), len(entries)
    return body + b"PK\5\6" + struct.pack("<HHHHIIH", 0, 0, count, count, len(body), offset, 0)


class _Reader(io.RawIOBase):
    def __init__(self, proc: Process, content: Extents) -> None:
        self._proc, self._content, self._at = proc, content, 0

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if (at := offset + (0, self._at, self._content.size)[whence]) < 0:
            raise OSError
        self._at = at
        return at

    def read(self, size: int = -1, /) -> bytes:
        part = self._content.cut(self._at, self._content.size if size < 0 else self._at + size)
        afford(self._proc, part.size)
        self._proc.charge(part.size // 8)
        self._at += part.size
        return bytes(part)


def _extras(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 4 <= len(data):
        kind, size = struct.unpack_from("<HH", data, at)
        yield kind, data[at + 4 : (at := at + 4 + size)]


def _entry(info: zipfile.ZipInfo) -> Entry:
    extras, name, is_unix = dict(_extras(info.extra)), info.filename, info.create_system == 3
    year, month, *rest = info.date_time
    seconds = calendar.timegm((year, min(max(month, 1), 12), *rest))
    if len(exact := extras.get(_EXACT_TIME, b"")) >= 5 and exact[0] & 1:
        seconds = int.from_bytes(exact[1:5], "little")
    if is_unix and not info.flag_bits & _UTF8:  # macOS writes UTF-8 without saying so.
        name = name.encode("cp437", "replace").decode(errors="replace")
    return Entry(
        name if is_unix else name.replace("\\", "/"), (info.external_attr >> 16) * is_unix, seconds,
        min(info.file_size, 1 << 60), min(info.compress_size, 1 << 60), info.compress_type,
        info.CRC, min(max(info.header_offset, 0), 1 << 60), bool(info.flag_bits & _ENCRYPTED),
        decode(extras.get(_PROGRAM, b"")), bool(info.internal_attr & 1), bool(extras),
        f"{info.create_version / 10} {'unx' if is_unix else 'fat'}",
    )  # fmt: skip


def read_entries(proc: Process, archive: Extents) -> tuple[list[Entry], str]:
    """Also gives the archive's comment. Raises `DamagedError`."""
    try:
        with zipfile.ZipFile(_Reader(proc, archive)) as opened:
            return [_entry(info) for info in opened.infolist()], decode(opened.comment)
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError, struct.error):
        raise DamagedError from None


def data_start(archive: Extents, entry: Entry) -> int:
    """Where the entry's packed bytes are. Raises `DamagedError`."""
    header = bytes(archive.cut(entry.offset, entry.offset + 30))
    if len(header) < 30 or not header.startswith(b"PK\3\4"):
        raise DamagedError
    return entry.offset + 30 + int(sum(struct.unpack_from("<HH", header, 26)))
