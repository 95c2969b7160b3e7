"""How a file's stored bytes are laid out in blobs.

A snapshot moves each file's tail into a short blob. Nothing that a lab does may depend on when
that happened, so short blobs are never handed out as pieces, and are joined again as a file grows.
That also gives every student who makes the same file the same blobs.
"""

from bisect import bisect_right
from itertools import accumulate

from simcore.blobs import PIECE_BYTES, Blobs
from simcore.shell.fs.extents import Part, Piece
from simcore.shell.fs.model import Inode


class Contents:
    """Offsets count stored bytes only. Holes and quotas belong to `FileSystem`."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def _cuts(self, inode: Inode) -> list[int]:
        if len(inode.cuts) < len(inode.chunks) - 1:
            inode.cuts = list(accumulate(len(self._blobs.get(key)) for key in inode.chunks[:-1]))
        return inode.cuts

    def parts(self, inode: Inode, start: int, stop: int) -> list[Part]:
        sealed = inode.length - len(inode.tail)
        parts: list[Part] = []
        loose: list[bytes] = []
        cuts = self._cuts(inode)
        for index in range(bisect_right(cuts, start), len(inode.chunks)) if start < sealed else ():
            low = cuts[index - 1] if index else 0
            high = cuts[index] if index < len(cuts) else sealed
            if low >= stop:
                break
            key = inode.chunks[index]
            if start <= low and high <= stop and high - low >= PIECE_BYTES:
                parts += [b"".join(loose), Piece(key, high - low, self._blobs.get)]
                loose = []
            else:
                loose.append(self._blobs.get(key)[max(start - low, 0) : stop - low])
        loose.append(bytes(inode.tail[max(start - sealed, 0) : max(stop - sealed, 0)]))
        return [*parts, b"".join(loose)]

    def append(self, inode: Inode, part: bytes | Piece) -> None:
        if isinstance(part, Piece):
            self.seal(inode)
            self._add_chunk(inode, part.key, inode.length)
        else:
            inode.tail += part
        inode.length += len(part)
        if inode.length >= PIECE_BYTES and not isinstance(part, Piece):
            self._seal_whole_pieces(inode)

    def seal(self, inode: Inode) -> None:
        if inode.tail:
            start = inode.length - len(inode.tail)
            self._add_chunk(inode, self._blobs.put(bytes(inode.tail)), start)
            inode.tail = bytearray()

    def _add_chunk(self, inode: Inode, key: str, start: int) -> None:
        if inode.chunks:
            self._cuts(inode).append(start)
        inode.chunks.append(key)

    def _seal_whole_pieces(self, inode: Inode) -> None:
        cuts, kept, start = self._cuts(inode), len(inode.chunks), inode.length - len(inode.tail)
        while kept and start - (before := cuts[kept - 2] if kept > 1 else 0) < PIECE_BYTES:
            kept, start = kept - 1, before
        if inode.length - start < PIECE_BYTES:
            return
        data = b"".join([*map(self._blobs.get, inode.chunks[kept:]), inode.tail])
        del inode.chunks[kept:], cuts[max(kept - 1, 0) :]
        whole = len(data) - len(data) % PIECE_BYTES
        for at in range(0, whole, PIECE_BYTES):
            self._add_chunk(inode, self._blobs.put(data[at : at + PIECE_BYTES]), start + at)
        inode.tail = bytearray(data[whole:])
