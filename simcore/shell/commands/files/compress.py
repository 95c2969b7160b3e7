"""gzip, bzip2 and xz."""

import bz2
import lzma
import zlib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

from simcore.shell.command import Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford, content_of, write_extents
from simcore.shell.commands.support.walking import Asking, base_name, replace_file
from simcore.shell.fs import Errno, Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_GATHERED, OverLimit
from simcore.shell.options import Args, Option
from simcore.shell.text import encode

_MEGABYTE = 1 << 20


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
    packer: Callable[[bytes, int], bytes]
    """Takes the data and the level, 1 to 9, or 0 for the usual one."""
    unpacker: Callable[[], _Unpacker]

    def pack(self, proc: Process, content: Extents, level: int = 0) -> bytes:
        """All three formats allow streams to be joined, so a hole repeats one short stream."""
        streams = []
        for part in content.parts or [b""]:
            repeats, rest = divmod(part, _MEGABYTE) if isinstance(part, int) else (0, part)
            data = bytes(rest)
            effort = (1 + (level > 6)) * len(data) // self.bytes_per_fuel
            proc.charge(200 + (effort if data.strip(b"\0") else len(data) // 50))
            if repeats:
                afford(proc, repeats * len(_packed_zeros(self)))
                streams.append(repeats * _packed_zeros(self))
            if data or not repeats:
                streams.append(self.packer(data, level))
        return b"".join(streams)

    def unpack(self, proc: Process, data: bytes) -> Extents:
        if data and not data.startswith(self.magic):
            raise DamagedError(f"not in {self.name} format")
        parts, at, room = list[bytes | int](), 0, MAX_GATHERED
        while not parts or data.startswith(self.magic, at):
            proc.charge(2)
            if data.startswith(zeros := _packed_zeros(self), at):
                parts.append(_MEGABYTE)
                at += len(zeros)
                continue
            unpacker = self.unpacker()
            try:
                plain = unpacker.decompress(data[at:], max_length=room + 1)
            except (zlib.error, lzma.LZMAError, OSError):
                raise DamagedError("invalid compressed data--format violated") from None
            if len(plain) > room:
                raise OverLimit(f"more than {MAX_GATHERED >> 20} MB of unpacked data")
            proc.charge(50 + (len(data) - at + len(plain)) // 32)
            if not unpacker.eof:
                raise DamagedError("unexpected end of file")
            at = len(data) - len(unpacker.unused_data)
            parts.append(plain if plain.strip(b"\0") else len(plain))
            room -= len(plain) * isinstance(parts[-1], bytes)
        return Extents(parts)


@cache
def _packed_zeros(codec: Codec) -> bytes:
    return codec.packer(bytes(_MEGABYTE), 0)


CODECS = {
    "gzip": Codec(
        "gzip",
        b"\x1f\x8b",
        ".gz",
        7,
        lambda data, level: zlib.compress(data, level or 6, 31),
        lambda: zlib.decompressobj(31),
    ),
    "bzip2": Codec(
        "bzip2",
        b"BZh",
        ".bz2",
        4,
        lambda data, level: bz2.compress(data, level or 9),
        bz2.BZ2Decompressor,
    ),
    "xz": Codec(
        "xz",
        b"\xfd7zXZ",
        ".xz",
        4,
        lambda data, level: lzma.compress(data, preset=0),
        lambda: lzma.LZMADecompressor(memlimit=80 << 20),
    ),
}
_EXISTS = {
    "gzip": "{} already exists;\tnot overwritten",
    "bzip2": "Output file {} already exists.",
    "xz": "{}: File exists",
}
_LEVELS = {"fast": 1, "best": 9, **{str(level): level for level in range(2, 9)}}
_PROGRAMS = {
    "gzip": ("gzip", "gunzip", "zcat"),
    "bzip2": ("bzip2", "bunzip2", "bzcat"),
    "xz": ("xz", "unxz", "xzcat"),
}


class Compress(Asking, tag="compress"):
    name: str
    flags: list[str]
    unpacks: bool
    streams: bool
    level: int

    def _names(self, proc: Process, path: str) -> tuple[str, str]:
        """The file to read, and the one to write; "" if its name does not lead to one."""
        suffix = CODECS[self.name].suffix
        if not self.unpacks:
            return path, "" if path.endswith(suffix) else path + suffix
        if path != "-" and not proc.files.find(path) and not path.endswith(suffix):
            path += suffix
        if path.endswith(".tgz"):
            return path, path[:-3] + "tar"
        return path, path.removesuffix(suffix) if path.endswith(suffix) else ""

    def _refusal(self, proc: Process, path: str, target: str) -> tuple[str, int] | None:
        """Why the file cannot be replaced, and the exit status."""
        inode, forced = proc.files.stat(path, follow=False), "force" in self.flags
        if inode.is_link and not forced:
            return f"{path}: {Errno.ELOOP}", 1
        if inode.links > 1 and not forced:
            others = f"{inode.links - 1} other link{'s' * (inode.links > 2)}"
            return f"{path} has {others} -- file ignored", 2
        if not target and self.unpacks:
            return f"{path}: unknown suffix -- ignored", 2
        if not target:
            return f"{path} already has {CODECS[self.name].suffix} suffix -- unchanged", 0
        if proc.files.find(target, follow=False) and not forced and not self.question(proc, path):
            return _EXISTS[self.name].format(target), 2 if self.name == "gzip" else 1
        return None

    def question(self, proc: Process, operand: str) -> str:
        path, target = self._names(proc, operand)
        may_ask = self.name == "gzip" and proc.isatty(0) and "force" not in self.flags
        if may_ask and not self.streams and proc.files.find(path) and proc.files.find(target):
            return f"{target} already exists; do you wish to overwrite (y or n)"
        return ""

    def declined(self, proc: Process, operand: str) -> None:
        proc.warn("\tnot overwritten\n")
        self.status = self.status or 2

    def act(self, proc: Process, operand: str) -> None:
        path, target = self._names(proc, operand)
        gap = ""
        try:
            problem = self._convert(proc, path, target)
        except FsError as error:
            problem = f"{path}: {error}", 1
        except DamagedError as error:
            gap, problem = "\n", (f"{'stdin' if path == '-' else path}: {error}", 1)
        if problem:
            if problem[1] == 1 or "quiet" not in self.flags:
                proc.warn(f"{gap}{self.name}: {problem[0]}\n")
            self.status = 1 if 1 in (self.status, problem[1]) else max(self.status, problem[1])

    def _convert(self, proc: Process, path: str, target: str) -> tuple[str, int] | None:
        files, codec, flags = proc.files, CODECS[self.name], self.flags
        inode, in_place = files.find(path), not (self.streams or path == "-")
        if inode and inode.is_dir:
            return f"{path} is a directory -- ignored", 2
        if not (self.unpacks or in_place or "force" in flags) and proc.isatty():
            return "compressed data not written to a terminal. Use -f to force compression.", 1
        if in_place and (refusal := self._refusal(proc, path, target)):
            return refusal
        result = content = content_of(proc, path)
        if not self.unpacks:
            data = codec.pack(proc, content, self.level)
            if self.name == "gzip" and inode and "no-name" not in flags:
                # The header's flags, then the file's time, and its name after the header.
                stamp = (inode.mtime // 1000 & 0xFFFFFFFF).to_bytes(4, "little")
                data = b"%b\x08%b%b%b\0%b" % (
                    data[:3],
                    stamp,
                    data[8:10],
                    encode(base_name(path)),
                    data[10:],
                )
            result = Extents([data])
        elif in_place or "force" not in flags or content.stored.startswith(codec.magic):
            result = codec.unpack(proc, content.stored)
        if in_place and inode:
            replace_file(proc, target, result, inode.mode)
            files.set_mtime(target, inode.mtime)
            if "keep" not in flags:
                files.unlink(path)
        elif "test" not in flags:
            write_extents(proc, result)
        if "verbose" in flags:
            packed, plain = (content, result) if self.unpacks else (result, content)
            saved = f"{100 - 100 * packed.size / plain.size if plain.size else 0:5.1f}%"
            verb = "created" if "keep" in flags else "replaced with"
            outcome = " OK" if "test" in flags else saved + f" -- {verb} {target}" * in_place
            proc.warn(f"{path}:\t" * (path != "-") + f"{outcome}\n")
        return None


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
        -1 --fast  compress least; -2 to -8 lie between
        -9 --best  compress most
        -n --no-name  leave out the file's name and time
        -q --quiet  print no warnings
        -v --verbose  say how much each file shrank
        lacking: -l -r -S --list --recursive --suffix
    """)
    + [Option(f"-{level}") for level in range(2, 9)],
)
def gzip(proc: Process, args: Args) -> Outcome:
    name = next(name for name, programs in _PROGRAMS.items() if proc.program in programs)
    unpacks = proc.program != name or "decompress" in args or "test" in args
    streams = proc.program.endswith("cat") or "stdout" in args or "test" in args
    flags = [key for key, _ in args.options]
    level = _LEVELS.get(args.last_of(*_LEVELS) or "", 0)
    return Compress(name, flags, unpacks, streams, level, operands=args.operands or ["-"])
