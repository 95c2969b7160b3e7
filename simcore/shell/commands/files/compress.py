"""gzip, bzip2 and xz."""

import bz2
import lzma
import zlib
from collections.abc import Callable
from typing import NamedTuple, Protocol

from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_GATHERED, OverLimit
from simcore.shell.options import Args


class _Unpacker(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


class DamagedError(Exception):
    pass


class Codec(NamedTuple):
    name: str
    magic: bytes
    suffix: str
    bytes_per_fuel: int
    packer: Callable[[bytes], bytes]
    unpacker: Callable[[], _Unpacker]

    def pack(self, proc: Process, data: bytes) -> bytes:
        proc.charge(200 + len(data) // self.bytes_per_fuel)
        return self.packer(data)

    def unpack(self, proc: Process, data: bytes) -> bytes:
        if data and not data.startswith(self.magic):
            raise DamagedError(f"not in {self.name} format")
        plain = b""
        while True:
            unpacker = self.unpacker()
            try:
                plain += unpacker.decompress(data, max_length=MAX_GATHERED + 1 - len(plain))
            except (zlib.error, lzma.LZMAError, OSError):
                raise DamagedError("invalid compressed data--format violated") from None
            if len(plain) > MAX_GATHERED:
                raise OverLimit(f"more than {MAX_GATHERED >> 20} MB of unpacked data")
            proc.charge(50 + (len(data) + len(plain)) // 32)
            if not unpacker.eof:
                raise DamagedError("unexpected end of file")
            data = unpacker.unused_data
            if not data.startswith(self.magic):
                return plain


CODECS = {
    "gzip": Codec(
        "gzip",
        b"\x1f\x8b",
        ".gz",
        12,
        lambda data: zlib.compress(data, 4, 31),
        lambda: zlib.decompressobj(31),
    ),
    "bzip2": Codec("bzip2", b"BZh", ".bz2", 4, bz2.compress, bz2.BZ2Decompressor),
    "xz": Codec(
        "xz",
        b"\xfd7zXZ",
        ".xz",
        4,
        lambda data: lzma.compress(data, preset=0),
        lambda: lzma.LZMADecompressor(memlimit=80 << 20),
    ),
}
_PROGRAMS = {
    "gzip": ("gzip", "gunzip", "zcat"),
    "bzip2": ("bzip2", "bunzip2", "bzcat"),
    "xz": ("xz", "unxz", "xzcat"),
}


class _Compressor:
    def __init__(self, proc: Process, args: Args) -> None:
        self.proc, self.args = proc, args
        name = next(name for name, programs in _PROGRAMS.items() if proc.program in programs)
        self.codec = CODECS[name]
        self.unpacks = proc.program != name or "decompress" in args or "test" in args
        self.streams = proc.program.endswith("cat") or "stdout" in args

    def _complain(self, message: str, status: int, gap: str = "") -> int:
        self.proc.warn(f"{gap}{self.codec.name}: {message}\n")
        return status

    def _target(self, path: str) -> str | None:
        suffix = self.codec.suffix
        if not self.unpacks:
            return None if path.endswith(suffix) else path + suffix
        if path.endswith(".tgz"):
            return path[:-3] + "tar"
        return path.removesuffix(suffix) if path.endswith(suffix) else None

    def run(self, path: str) -> int:
        proc, args, files, codec = self.proc, self.args, self.proc.files, self.codec
        if (
            self.unpacks
            and path != "-"
            and not files.find(path)
            and not path.endswith(codec.suffix)
        ):
            path += codec.suffix
        inode, target = files.find(path), self._target(path)
        in_place = not (self.streams or path == "-" or "test" in args)
        if inode and inode.is_dir:
            return self._complain(f"{path} is a directory -- ignored", 2)
        if not (self.unpacks or in_place or "force" in args) and proc.isatty():
            return self._complain(
                "compressed data not written to a terminal. Use -f to force compression.", 1
            )
        try:
            data = proc.read_all(path)
            if in_place and target is None and self.unpacks:
                return self._complain(f"{path}: unknown suffix -- ignored", 2)
            if in_place and target is None:
                return self._complain(f"{path} already has {codec.suffix} suffix -- unchanged", 0)
            if in_place and target and files.find(target) and "force" not in args:
                return self._complain(f"{target} already exists;\tnot overwritten", 2)
            result = (codec.unpack if self.unpacks else codec.pack)(proc, data)
            if in_place and inode and target:
                files.write(target, result, mode=inode.mode, ballast=inode.ballast)
                files.set_mtime(target, inode.mtime)
                if "keep" not in args:
                    files.unlink(path)
            elif "test" not in args:
                proc.write(result)
        except FsError as error:
            return self._complain(f"{path}: {error}", 1)
        except DamagedError as error:
            return self._complain(f"{'stdin' if path == '-' else path}: {error}", 1, "\n")
        return 0


@command(
    "gzip",
    "compress files in place, or restore them",
    usage="[OPTION]... [FILE]...",
    manual="gunzip is gzip -d, and zcat is gzip -dc. bzip2 and xz work the same way.",
    aliases=("gunzip", "zcat", "bzip2", "bunzip2", "bzcat", "xz", "unxz", "xzcat"),
    options=options("""
        -d --decompress --uncompress  restore
        -c --stdout --to-stdout  write to standard output, and keep the files
        -k --keep  keep the files
        -f --force  overwrite
        -t --test  only check that the files are whole
        -1 -2 -3 -4 -5 -6 -7 -8 -9 --fast --best
        -n --no-name
        -q --quiet
        -v --verbose
        lacking: -l -r -S --list --recursive --suffix
    """),
)
def gzip(proc: Process, args: Args) -> int:
    statuses = list(map(_Compressor(proc, args).run, args.operands or ["-"]))
    return 1 if 1 in statuses else max(statuses)
