"""What a running git holds between its slices."""

from msgspec import Struct

from simcore.shell.command import AGAIN, Again, Wait
from simcore.shell.commands.git.storage.basics import Entry, Index


class Pause(BaseException):
    """Ends a slice. The subcommand is run again from its start."""

    def __init__(self, until: Wait | Again = AGAIN) -> None:
        self.until = until


class Memory(Struct):
    kept: dict[str, str] = {}
    parts: dict[str, str] = {}
    """As `kept`, for the one item of a stream that is being made."""
    streamed: int = 0
    paged: list[str] = []
    """What a stream has for the terminal so far."""
    editor: int = 0


class Effects(Struct):
    """What a subcommand has decided. The fields are carried out in this order."""

    top: str = ""
    folder: str = ""
    source: str = ""
    """The URL of material whose stored files the working tree may name."""
    files: list[tuple[str, Entry | None]] = []
    """Files of the working tree to write or to remove, the last first."""
    index: Index | None = None
    writes: dict[str, bytes | None] = {}
    """Refs and settings, by their full paths."""
    output: list[tuple[int, str]] = []
    status: int = 0
