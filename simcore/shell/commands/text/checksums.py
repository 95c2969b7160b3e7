"""md5sum, the SHA sums and cksum."""

import hashlib
import re
import zlib
from collections.abc import Callable, Iterator

from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Inputs, content_of, lines_of
from simcore.shell.commands.support.words import complain, shown
from simcore.shell.fs import Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_LISTED_SUM = re.compile(r"([0-9a-fA-F]{32,}) [ *](.+?)\r?")
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _chunks(proc: Process, content: Extents) -> Iterator[bytes]:
    proc.charge(content.size // 256)
    return content.chunks()


def _digest(proc: Process, path: str) -> str:
    digest = hashlib.new(proc.program.removesuffix("sum"), usedforsecurity=False)
    for chunk in _chunks(proc, content_of(proc, path)):
        digest.update(chunk)
    return digest.hexdigest()


def _crc(proc: Process, content: Extents) -> int:
    """POSIX's CRC is zlib's with the order of the bits reversed, and the length appended."""
    length = content.size.to_bytes((content.size.bit_length() + 7) // 8, "little")
    crc = 0xFFFFFFFF
    for chunk in _chunks(proc, Extents([*content.parts, length])):
        crc = zlib.crc32(chunk.translate(_MIRRORED), crc)
    return int(f"{crc:032b}"[::-1], 2)


def _check_sums(proc: Process, args: Args, path: str, data: bytes) -> int:
    lines = [line for line in lines_of(proc, data) if line and line[0] != "#"]
    listed = [found for line in lines if (found := _LISTED_SUM.fullmatch(line))]
    if not listed:
        name = shown("standard input" if path == "-" else path)
        raise CommandError(f"{name}: no properly formatted checksum lines found")
    unread = wrong = 0
    for found in listed:
        try:
            verdict = "OK" if _digest(proc, found[2]) == found[1].lower() else "FAILED"
        except FsError as error:
            complain(proc, found[2], error)
            verdict, unread = "FAILED open or read", unread + 1
        wrong += verdict == "FAILED"
        if "status" not in args and not (verdict == "OK" and "quiet" in args):
            proc.print(f"{found[2]}: {verdict}")
    if (bad := len(lines) - len(listed)) and "status" not in args:
        proc.error(f"WARNING: {bad} line{'s are' if bad > 1 else ' is'} improperly formatted")
    if unread and "status" not in args:
        proc.error(f"WARNING: {unread} listed file{'s' * (unread > 1)} could not be read")
    if wrong and "status" not in args:
        proc.error(f"WARNING: {wrong} computed checksum{'s' * (wrong > 1)} did NOT match")
    return int(bool(unread or wrong))


@command(
    "md5sum",
    "print or check a fingerprint of each file",
    usage="[OPTION]... [FILE]...",
    manual="sha1sum, sha256sum and sha512sum work the same way.",
    aliases=("sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum"),
    options=options("""
        -c --check  read fingerprints from the files, and check them
        --quiet  with -c, name only the files that fail
        --status  with -c, print nothing
        -b --binary
        -t --text
        lacking: -z --ignore-missing --strict --tag
    """),
)
def md5sum(proc: Process, args: Args) -> int:
    if "check" in args:
        inputs = Inputs(proc, args.operands)
        return max([_check_sums(proc, args, *listing) for listing in inputs] + [inputs.status])
    mark = "*" if args.last_of("binary", "text") == "binary" else " "
    return _each(proc, args, lambda path: f"{_digest(proc, path)} {mark}{path}")


@command(
    "cksum",
    "print the CRC and the size of each file",
    usage="[FILE]...",
    options=options("lacking: -a -c -l -z --algorithm --check --tag --untagged"),
)
def cksum(proc: Process, args: Args) -> int:
    def line(path: str) -> str:
        content = content_of(proc, path)
        return f"{_crc(proc, content)} {content.size}" + f" {path}" * bool(args.operands)

    return _each(proc, args, line)


def _each(proc: Process, args: Args, line: Callable[[str], str]) -> int:
    status = 0
    for path in args.operands or ["-"]:
        try:
            proc.print(line(path))
        except FsError as error:
            complain(proc, path, error)
            status = 1
    return status
