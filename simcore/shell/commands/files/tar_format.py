"""Members of a tar archive, to and from bytes."""

import tarfile
from collections.abc import Iterator
from tarfile import BLOCKSIZE, RECORDSIZE, TarInfo

from simcore.shell.commands.files.compress import DamagedError
from simcore.shell.kernel import Process
from simcore.shell.text import decode

Member = tuple[TarInfo, bytes]
_LONG_FIELDS = {tarfile.GNUTYPE_LONGNAME: "path", tarfile.GNUTYPE_LONGLINK: "linkpath"}


def pack(members: list[Member]) -> bytes:
    parts = []
    for info, data in members:
        header = info.tobuf(tarfile.PAX_FORMAT if info.pax_headers else tarfile.GNU_FORMAT, "utf-8")
        parts += [header, data, bytes(-len(data) % BLOCKSIZE)]
    archive = b"".join(parts) + bytes(2 * BLOCKSIZE)
    return archive + bytes(-len(archive) % RECORDSIZE)


def unpack(proc: Process, archive: bytes) -> Iterator[Member]:
    """tarfile's own loop can be made to run for ever, so only its header decoding is used."""
    at, extra = 0, dict[str, str]()
    while (header := archive[at : at + BLOCKSIZE]).strip(b"\0"):
        proc.charge(80)
        try:
            info = TarInfo.frombuf(header, "utf-8", "replace")
        except (tarfile.HeaderError, ValueError):
            raise DamagedError(
                "Skipping to next header" if at else "This does not look like a tar archive"
            ) from None
        data = archive[at + BLOCKSIZE : at + BLOCKSIZE + max(info.size, 0)]
        if len(data) != info.size:
            raise DamagedError("Unexpected EOF in archive")
        at += BLOCKSIZE + len(data) + -len(data) % BLOCKSIZE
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
            info.pax_headers, extra = extra, {}
            yield info, data
