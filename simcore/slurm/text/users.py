"""The numbers behind users' names."""

from typing import Final
from zlib import crc32

from simcore.shell.fs.layout import user_ids
from simcore.shell.fs.store import FileSystem

_SLURM_USER: Final = 64030


class UserIds(dict[str, int]):
    """Those of /etc/passwd. The owners of background jobs get a number made from their name."""

    def __init__(self, fs: FileSystem) -> None:
        super().__init__(user_ids(fs), slurm=_SLURM_USER)

    def __missing__(self, user: str) -> int:
        return 2000 + crc32(user.encode()) % 50_000
