"""Static libraries, in the format of GNU ar. The linker needs no index of symbols."""

from collections.abc import Iterable
from typing import Final

MAGIC: Final = b"!<arch>\n"
_HEADER_BYTES: Final = 60
_LONGEST_SHORT_NAME: Final = 15


def pack(members: Iterable[tuple[str, bytes]]) -> bytes:
    long_names, entries = b"", []
    for name, data in members:
        if len(label := name.encode()) > _LONGEST_SHORT_NAME:
            entries.append(_entry(b"/%d" % len(long_names), data))
            long_names += label + b"/\n"
        else:
            entries.append(_entry(label + b"/", data))
    return b"".join([MAGIC, _entry(b"//", long_names) if long_names else b"", *entries])


def _entry(label: bytes, data: bytes) -> bytes:
    header = b"%-16s%-12d%-6d%-6d%-8d%-10d`\n" % (label, 0, 0, 0, 644, len(data))
    return header + data + b"\n" * (len(data) % 2)


def unpack(archive: bytes) -> list[tuple[str, bytes]]:
    """Raises ValueError if it is no archive."""
    if not archive.startswith(MAGIC):
        raise ValueError("no archive")
    members, long_names, at = [], b"", len(MAGIC)
    while at < len(archive):
        label, size = archive[at : at + 16].rstrip(), int(archive[at + 48 : at + 58])
        data = archive[at + _HEADER_BYTES : at + _HEADER_BYTES + size]
        if len(data) != size:
            raise ValueError("cut short")
        at += _HEADER_BYTES + size + size % 2
        if label == b"//":
            long_names = data
        elif label != b"/":
            if label.startswith(b"/"):
                label = long_names[int(label[1:]) :][:256].partition(b"\n")[0]
            members.append((label.removesuffix(b"/").decode(errors="replace"), data))
    return members
