"""Members of a tar archive, to and from bytes."""

import tarfile
from collections.abc import Iterator
from tarfile import BLOCKSIZE, RECORDSIZE, TarInfo

from simcore.shell.commands.files.codecs import DamagedError
from simcore.shell.commands.support.reading import afford
from simcore.shell.commands.support.words import parse_count
from simcore.shell.fs import Extents
from simcore.shell.fs.extents import Part, size_of
from simcore.shell.fs.store import MAX_HOLES
from simcore.shell.kernel import Process
from simcore.shell.text import decode

Member = tuple[TarInfo, Extents]
_LONG_FIELDS = {tarfile.GNUTYPE_LONGNAME: "path", tarfile.GNUTYPE_LONGLINK: "linkpath"}


def _without_holes(info: TarInfo, content: Extents) -> Extents:
    """Describe any holes as `tar --sparse --sparse-version=0.1` does."""
    parts, size, regions, offset = list[Part](), 0, [0, 0], 0
    for number, part in enumerate(content.parts, 1):
        # Each region but the last fills whole blocks, with zeros from the hole that follows it.
        padding = -size % BLOCKSIZE * (number < len(content.parts))
        parts.append(stored := bytes(min(part, padding)) if isinstance(part, int) else part)
        size += len(stored)
        regions[-1] += len(stored)
        offset += size_of(part)
        if offset > regions[-2] + regions[-1]:
            regions += [offset, 0]
    if size < content.size:
        values = content.size, len(regions) // 2, ",".join(map(str, regions))
        keys = ("GNU.sparse.size", "GNU.sparse.numblocks", "GNU.sparse.map")
        info.pax_headers = {**info.pax_headers, **dict(zip(keys, map(str, values), strict=True))}
    info.size = size
    return Extents(parts)


def _with_holes(headers: dict[str, str], body: Extents) -> Extents:
    if "GNU.sparse.major" in headers:
        raise DamagedError("the simulator cannot read this form of sparse file")
    if "GNU.sparse.map" not in headers:
        # Releases up to 0.2.0 noted the length of a final hole in a header of their own.
        return Extents([*body.parts, parse_count(headers.pop("BATCHLAB.ballast", "0")) or 0])
    numbers = [parse_count(word) or 0 for word in headers["GNU.sparse.map"].split(",")]
    parts, used, end = list[Part](), 0, 0
    for offset, length in zip(numbers[: 2 * MAX_HOLES + 4 : 2], numbers[1::2], strict=False):
        parts += [max(offset - end, 0), *body.cut(used, used + length).parts]
        used, end = used + length, offset + length
    return Extents(parts)


def pack(info: TarInfo, content: Extents) -> Extents:
    data = _without_holes(info, content)
    header = info.tobuf(tarfile.PAX_FORMAT if info.pax_headers else tarfile.GNU_FORMAT, "utf-8")
    return Extents([header, *data.parts, bytes(-data.size % BLOCKSIZE)])


def ending(size: int) -> bytes:
    """What closes an archive whose members take `size` bytes."""
    return bytes(2 * BLOCKSIZE + -(size + 2 * BLOCKSIZE) % RECORDSIZE)


def unpack(proc: Process, archive: Extents, at: int) -> Iterator[tuple[TarInfo, Extents, int]]:
    """The members from an offset on, each with the offset of the next.

    tarfile's own loop can be made to run for ever, so only its header decoding is used.
    """
    extra = dict[str, str]()
    while (header := bytes(archive.cut(at, at + BLOCKSIZE))).strip(b"\0"):
        proc.charge(80)
        try:
            info = TarInfo.frombuf(header, "utf-8", "replace")
        except (tarfile.HeaderError, ValueError):
            raise DamagedError(
                "Skipping to next header" if at else "This does not look like a tar archive"
            ) from None
        body = archive.cut(at + BLOCKSIZE, at + BLOCKSIZE + max(info.size, 0))
        if body.size != info.size:
            raise DamagedError("Unexpected EOF in archive")
        at += BLOCKSIZE + body.size + -body.size % BLOCKSIZE
        proc.charge(2 * len(body.parts))
        if info.type in (*_LONG_FIELDS, tarfile.XHDTYPE):
            afford(proc, body.size)
            data = body.stored
        if info.type in _LONG_FIELDS:
            extra[_LONG_FIELDS[info.type]] = decode(data.rstrip(b"\0"))
        elif info.type == tarfile.XHDTYPE:
            proc.charge(len(data))
            records = (line.partition(" ")[2].partition("=") for line in decode(data).split("\n"))
            extra |= {key: value for key, _, value in records if key}
        elif info.type != tarfile.XGLTYPE:
            info.name = extra.pop("path", info.name).rstrip("/")
            info.linkname = extra.pop("linkpath", info.linkname)
            info.mtime = min(max(info.mtime, 0), 1 << 36)
            content = _with_holes(extra, body)
            info.pax_headers, info.size, extra = extra, content.size, {}
            yield info, content, at
