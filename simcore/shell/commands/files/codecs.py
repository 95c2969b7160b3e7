"""Compressing and restoring content of any size, a slice at a time."""

import bz2
import lzma
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Final, NamedTuple

from msgspec import Struct

from simcore.blobs import PIECE_BYTES
from simcore.shell.commands.support.reading import afford, write_extents
from simcore.shell.commands.support.spooling import is_slice_over, next_part, spooled, spooled_size
from simcore.shell.fs import Extents
from simcore.shell.fs.extents import size_of
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_GATHERED, OverLimit

DEFLATE: Final = "deflate"
"""The bare format inside a zip file."""
NOWHERE: Final = -1
"""As a target: the content is only checked."""
_MEGABYTE: Final = 1 << 20
_WINDOW: Final = 32768


class DamagedError(Exception):
    pass


class Codec(NamedTuple):
    name: str
    magic: bytes
    suffix: str
    bytes_per_fuel: int
    pack: Callable[[bytes, int], bytes]
    """Takes the data and the level, 1 to 9, or 0 for the usual one."""


CODECS: Final = {
    "gzip": Codec("gzip", b"\x1f\x8b", ".gz", 7, lambda data, n: zlib.compress(data, n or 6, 31)),
    "bzip2": Codec("bzip2", b"BZh", ".bz2", 4, lambda data, n: bz2.compress(data, n or 9)),
    "xz": Codec("xz", b"\xfd7zXZ", ".xz", 4, lambda data, _: lzma.compress(data, preset=0)),
}


def codec_of(content: Extents) -> Codec | None:
    start = bytes(content.cut(0, 8))
    return next((codec for codec in CODECS.values() if start.startswith(codec.magic)), None)


@cache
def _packed_zeros(codec: Codec) -> bytes:
    return codec.pack(bytes(_MEGABYTE), 0)


def _charge_packing(proc: Process, data: bytes, level: int, bytes_per_fuel: int) -> None:
    effort = (1 + (level > 6)) * len(data) // bytes_per_fuel
    proc.charge(200 + (effort if data.strip(b"\0") else len(data) // 50))


class Packing(Struct):
    """From the spool `source` to the descriptor `target`.

    All three formats allow streams to be joined. So each piece becomes a stream, which leaves no
    compressor to store between steps, and a hole repeats one short stream.
    """

    codec: str
    source: int
    target: int
    level: int = 0
    label: bytes = b""
    """For gzip's header: the file's time in four bytes, and its name."""
    at: int = 0
    made: int = 0

    def advance(self, proc: Process) -> bool:
        """Whether it is done."""
        codec = CODECS[self.codec]
        while (part := next_part(proc, self.source, self.at)) or not self.made:
            repeats, rest = divmod(part, _MEGABYTE) if isinstance(part, int) else (0, part)
            data, packed = bytes(rest), b""
            _charge_packing(proc, data, self.level, codec.bytes_per_fuel)
            if repeats:
                afford(proc, repeats * len(_packed_zeros(codec)))
                packed = repeats * _packed_zeros(codec)
            if data or not repeats:
                packed += codec.pack(data, self.level)
            if self.label and not self.made:
                time, name = self.label[:4], self.label[4:]
                packed = b"%b\x08%b%b%b\0%b" % (packed[:3], time, packed[8:10], name, packed[10:])
            proc.write(packed, self.target)
            self.at, self.made = self.at + size_of(part), self.made + len(packed)
            if is_slice_over(proc):
                return False
        return True


class Deflating(Struct):
    """As `Packing`, for a zip file's single stream. With level 0 it only works out `crc`."""

    source: int
    target: int
    level: int
    at: int = 0
    crc: int = 0

    def advance(self, proc: Process) -> bool:
        size = spooled_size(proc, self.source)
        while self.at < size:
            if is_slice_over(proc):
                return False
            data = bytes(spooled(proc, self.source, self.at, PIECE_BYTES))
            proc.charge(len(data) // 256)
            self.at, self.crc = self.at + len(data), zlib.crc32(data, self.crc)
            if self.level:
                _charge_packing(proc, data, self.level, CODECS["gzip"].bytes_per_fuel)
                packer = zlib.compressobj(self.level, wbits=-15)
                ending = zlib.Z_SYNC_FLUSH if self.at < size else zlib.Z_FINISH
                proc.write(packer.compress(data) + packer.flush(ending), self.target)
        return True


class _Output(NamedTuple):
    plain: bytes
    end: int = 0
    """With a stream's last output: the offset at which the stream ended."""


def _inflated(content: Extents, at: int, bits: int) -> Iterator[_Output]:
    unpacker = zlib.decompressobj(bits)
    while not unpacker.eof:
        if not (data := unpacker.unconsumed_tail):
            data = bytes(content.cut(at, at + _WINDOW))
            at += len(data)
        plain = unpacker.decompress(data, PIECE_BYTES)
        if not (data or plain or unpacker.eof):
            raise DamagedError("unexpected end of file")
        yield _Output(plain, at - len(unpacker.unused_data) if unpacker.eof else 0)


def _whole_stream(content: Extents, at: int, name: str) -> Iterator[_Output]:
    """These two take megabytes of memory, so they are not kept from one step to the next."""
    unpacker = (
        bz2.BZ2Decompressor() if name == "bzip2" else lzma.LZMADecompressor(memlimit=80 << 20)
    )
    plain, start = bytearray(), at
    while not unpacker.eof:
        if not (data := bytes(content.cut(at, at + _WINDOW))):
            raise DamagedError("unexpected end of file")
        at += len(data)
        plain += unpacker.decompress(data, MAX_GATHERED + 1 - len(plain))
        if max(len(plain), at - start) > MAX_GATHERED:
            raise OverLimit(f"more than {MAX_GATHERED >> 20} MB in one {name} stream; use gzip")
    yield _Output(bytes(plain), at - len(unpacker.unused_data))


class Unpacking(Struct, dict=True):
    """From the spool `source` to the descriptor `target`. With no `codec` it copies.

    zlib's state cannot be stored. After a restore, the stream at `start` is unpacked again, and
    the outputs that were `taken` already are dropped.
    """

    codec: str
    source: int
    target: int
    start: int = 0
    taken: int = 0
    made: int = 0
    crc: int = 0

    def advance(self, proc: Process) -> bool:
        """Whether it is done. Raises `DamagedError`."""
        while self.taken or self._has_stream(proc):
            try:
                plain, end = self._next_output(proc)
            except (zlib.error, lzma.LZMAError, OSError):
                raise DamagedError("invalid compressed data--format violated") from None
            proc.charge(50 + len(plain) // (64 if self.codec in ("gzip", DEFLATE, "") else 16))
            self.start, self.taken = (end, 0) if end else (self.start, self.taken + 1)
            self.made += len(plain)
            if self.codec not in CODECS:
                self.crc = zlib.crc32(plain, self.crc)
            proc.kernel.fs.note_bulk(self.made, len(plain))
            if self.target != NOWHERE:
                proc.write(plain, self.target)
            if is_slice_over(proc):
                return False
        return True

    def _has_stream(self, proc: Process) -> bool:
        if not (codec := CODECS.get(self.codec)):
            is_spent = self.codec == DEFLATE and self.start
            return not is_spent and self.start < spooled_size(proc, self.source)
        zeros = _packed_zeros(codec)
        while (ahead := bytes(spooled(proc, self.source, self.start, len(zeros)))) == zeros:
            if self.target != NOWHERE and not proc.open_file(self.target):
                break
            proc.charge(10)
            self.start, self.made = self.start + len(zeros), self.made + _MEGABYTE
            if self.target != NOWHERE:
                write_extents(proc, Extents([_MEGABYTE]), self.target)
        if not (self.start or ahead.startswith(codec.magic)):
            raise DamagedError(f"not in {codec.name} format" if ahead else "unexpected end of file")
        return ahead.startswith(codec.magic)

    def _next_output(self, proc: Process) -> _Output:
        if not self.codec:
            data = bytes(spooled(proc, self.source, self.start, PIECE_BYTES))
            return _Output(data, self.start + len(data))
        if not self.taken or "outputs" not in vars(self):
            content = spooled(proc, self.source, is_charged=not self.taken)
            if bits := {"gzip": 31, DEFLATE: -15}.get(self.codec):
                outputs = _inflated(content, self.start, bits)
            else:
                outputs = _whole_stream(content, self.start, self.codec)
            vars(self)["outputs"] = islice(outputs, self.taken, None)
        output: _Output = next(vars(self)["outputs"])
        return output
