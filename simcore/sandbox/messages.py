"""What the sandbox's child process is asked, and what it answers. Answers are journalled."""

from typing import Final

import msgspec
from msgspec import Struct

CPU_SECONDS: Final = 2
PROGRAM_SECONDS: Final = 60
MAX_OUTPUT_BYTES: Final = 16 << 20


class Filter(Struct, tag=True):
    """Run grep or jq on copies of some files, named by absolute path."""

    argv: list[str]
    stdin: bytes = b""
    files: dict[str, bytes] = {}
    cwd: str = "/"
    env: dict[str, str] = {}


class Filtered(Struct, omit_defaults=True):
    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""
    cpu_ms: int = 0
    stopped: bool = False
    """It met a limit of time, memory or output, and nothing of its work is kept."""


def frame(message: Struct) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(4) + body
