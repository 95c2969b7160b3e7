"""od, xxd and base64: bytes made visible."""

import base64
import binascii
import math
import re
import struct
import sys
from contextlib import suppress
from typing import ClassVar

from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.printing import only_prints
from simcore.shell.commands.support.reading import Inputs, Reader, afford
from simcore.shell.commands.support.words import count, curly, need_operands, print_lines
from simcore.shell.fs.model import BLOCK, READ
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_SHORT_TYPES = {"b": "o1", "c": "c", "d": "u2", "o": "o2", "x": "x2", "i": "d4"}
_TYPE = re.compile(r"c|f[48]?|[doux][1248]?")
_ESCAPES = dict(zip(b"\0\a\b\t\n\v\f\r", "0abtnvfr", strict=True))
_OFFSETS = {"o": "07o", "d": "07d", "x": "06x", "n": ""}


def _bytes_from(
    proc: Process, paths: list[str], start: int, limit: str | None
) -> tuple[bytes, int]:
    size = count(limit, "number of bytes") if limit else None
    if size is not None and paths[:1] not in ([], ["-"]) and not paths[1:]:
        inode = proc.files.find(paths[0])
        if inode and proc.files.may(inode, READ) and inode.size > BLOCK:
            afford(proc, min(size, inode.size))
            return bytes(proc.files.extents(paths[0]).cut(start, start + size)), 0
        if inode and inode.source in ("zero", "urandom"):
            afford(proc, size)
            fd, data = proc.open(paths[0]), bytearray()
            while chunk := proc.read(fd, size - len(data)):
                data += chunk
            return bytes(data), 0
    inputs = Inputs(proc, paths)
    return b"".join(data for _, data in inputs)[start:][:size], inputs.status


def _shortest(data: bytes) -> str:
    """A floating-point number, in the fewest digits that read back as the same."""
    form, least, most = ("<f", 6, 9) if len(data) == 4 else ("<d", 15, 17)
    (value,) = struct.unpack(form, data)
    is_tiny = abs(value) < (2.0**-126 if len(data) == 4 else sys.float_info.min)
    for digits in range(1 if is_tiny else least, most):
        with suppress(OverflowError):
            if struct.pack(form, float(text := f"{value:.{digits}g}")) == data:
                return text
    return "-nan" if math.isnan(value) and data[-1] > 127 else f"{value:.{most}g}"


def _cells(kind: str, row: bytes) -> tuple[list[str], int]:
    """The row's values, and the bytes in each."""
    if kind == "c":
        texts = (
            f"\\{_ESCAPES[b]}" if b in _ESCAPES else chr(b) if 32 <= b < 127 else f"{b:03o}"
            for b in row
        )
        return [f"{text:>4}" for text in texts], 1
    size = int(kind[1:] or (8 if kind == "f" else 4))
    parts = (row[at : at + size].ljust(size, b"\0") for at in range(0, len(row), size))
    if kind[0] == "f":
        return [f" {_shortest(part):>{15 if size == 4 else 24}}" for part in parts], size
    values = [int.from_bytes(part, "little", signed=kind[0] == "d") for part in parts]
    widest = -(1 << 8 * size - 1) if kind[0] == "d" else (1 << 8 * size) - 1
    base = kind[0].replace("u", "d")
    return [
        f" {value:{'0' * (base != 'd')}{len(format(widest, base))}{base}}" for value in values
    ], size


@command(
    "od",
    "print the bytes of files as numbers or characters",
    usage="[OPTION]... [FILE]...",
    manual="od -c shows what is really in a file: \\r \\n at the end of a line is from Windows.",
    options=options("""
        -c  as characters
        -t --format=TYPE  c, or d, f, o, u or x with a size: x1 is single bytes in hexadecimal
        -A --address-radix=BASE  positions in d, o or x; n for none
        -j --skip-bytes=N  start after N bytes
        -N --read-bytes=N  stop after N bytes
        -w --width[=N]  N bytes a line
        -v --output-duplicates  print repeated lines too
        -b
        -d
        -o
        -x
        -i
        lacking: -a -f -l -s -S --endian
    """),
)
@only_prints()
def od(proc: Process, args: Args) -> int:
    kinds = [
        _SHORT_TYPES.get(key, value)
        for key, value in args.options
        if key in (*_SHORT_TYPES, "format")
    ]
    for kind in kinds:
        if not _TYPE.fullmatch(kind):
            raise CommandError(f"invalid type string {curly(kind)}")
    radix = args.get("address-radix") or "o"
    if radix not in _OFFSETS:
        raise CommandError(
            f"invalid output address radix '{radix}'; it must be one character from [doxn]"
        )
    width = count(args.get("width") or ("32" if "width" in args else "16"), "-w argument", 1)
    start = count(args.get("skip-bytes") or "0", "-j argument")
    data, status = _bytes_from(proc, args.operands, start, args.get("read-bytes"))
    proc.charge(2 * len(data) * max(1, len(kinds)))
    lines, previous = [], None
    for at in range(0, len(data), width):
        row, label = data[at : at + width], format(start + at, _OFFSETS[radix]) * (radix != "n")
        if row == previous and "output-duplicates" not in args:
            lines += ["*"] * (lines[-1] != "*")
            continue
        previous, versions = row, [_cells(kind, row) for kind in kinds or ["o2"]]
        byte_width = max(len(cells[0]) / size for cells, size in versions)
        for cells, size in versions:
            lines.append(label + "".join(cell.rjust(int(byte_width * size)) for cell in cells))
            label = " " * len(label)
    print_lines(
        proc,
        lines
        + [format(start + len(data), _OFFSETS[radix])]
        * (radix != "n" and (bool(data) or not status)),
    )
    return status


@command(
    "xxd",
    "print a file in hexadecimal, with its text alongside",
    usage="[OPTION]... [FILE]",
    options=options("""
        -p  only the digits
        -s N  start after N bytes
        -l N  stop after N bytes
        lacking: -b -c -e -g -i -r -u
    """),
)
@only_prints()
def xxd(proc: Process, args: Args) -> int:
    if args.operands[1:]:
        raise CommandError("the simulator writes only to standard output: use > FILE")
    start = count(args.get("s") or "0", "offset")
    data, status = _bytes_from(proc, args.operands, start, args.get("l"))
    proc.charge(len(data))
    lines = []
    for at in range(0, len(data), 30 if "p" in args else 16):
        row = data[at : at + 16]
        text = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
        line = f"{start + at:08x}: {row.hex(' ', -2):<39}  {text}"
        lines.append(data[at : at + 30].hex() if "p" in args else line)
    print_lines(proc, lines)
    return 2 * status


class ToBase64(Reader, tag="to_base64"):
    whole_lines: ClassVar[bool] = False
    width: int
    held: bytes = b""
    line: bytes = b""

    def take(self, proc: Process, data: bytes) -> bool:
        data = self.held + data
        whole = len(data) - len(data) % 3
        self.held = data[whole:]
        self._write(proc, data[:whole])
        return True

    def end(self, proc: Process) -> None:
        self._write(proc, self.held)
        proc.write(self.line and self.line + b"\n")

    def _write(self, proc: Process, data: bytes) -> None:
        text = self.line + base64.b64encode(data)
        if self.width:
            afford(proc, 0, len(text))
            proc.charge(len(text) // self.width)
            ends = range(self.width, len(text) + 1, self.width)
            self.line = text[len(ends) * self.width :]
            text = b"".join(text[end - self.width : end] + b"\n" for end in ends)
        proc.write(text)


class FromBase64(Reader, tag="from_base64"):
    whole_lines: ClassVar[bool] = False
    held: bytes = b""

    def take(self, proc: Process, data: bytes) -> bool:
        text = self.held + data.replace(b"\n", b"")
        whole = len(text) - len(text) % 4
        self.held = text[whole:]
        try:
            proc.write(base64.b64decode(text[:whole], validate=True))
        except binascii.Error:
            raise CommandError("invalid input") from None
        return True

    def end(self, proc: Process) -> None:
        if self.held:
            raise CommandError("invalid input")


@command(
    "base64",
    "write bytes as plain text, or read them back",
    usage="[OPTION]... [FILE]",
    options=options(
        "-d --decode  read them back\n-w --wrap=N  N characters a line; 0 for one line"
    ),
)
def base64_(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0, 1)
    if "decode" in args:
        return FromBase64(paths=args.operands)
    return ToBase64(count(args.get("wrap") or "76", "wrap size"), paths=args.operands)
