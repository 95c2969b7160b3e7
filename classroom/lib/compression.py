"""Quick compression. Making a compressor costs ten times as much as compressing a step."""

import threading

from zstandard import ZstdCompressor


class _Compressors(threading.local):
    def __init__(self) -> None:
        self.own = ZstdCompressor(level=1)


_compressors = _Compressors()


def compress(data: bytes) -> bytes:
    return _compressors.own.compress(data)
