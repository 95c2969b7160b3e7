"""Translates to machine code in a process of its own: python -m simcore.sandbox.wasm.translator

With NAME and OUTPUT that is a guest. Otherwise it is a student's program, from input to output.
"""

import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final

from simcore.sandbox.guests import GUESTS
from simcore.sandbox.toolchain.binary import CODE, sections
from simcore.sandbox.wasm.engine import InvalidModuleError, translate

_LARGE_CODE, _LARGE_FUNCTION = 2 << 20, 48 << 10
_LIMITS: Final = {resource.RLIMIT_CPU: 25, resource.RLIMIT_DATA: 1 << 30}


def is_risky(wasm: bytes) -> bool:
    """A long function can take minutes and gigabytes, which would end every launch in a process."""
    for kind, section in sections(wasm):
        start = section.at
        for _ in range(section.number() if kind == CODE else 0):
            size = section.number()
            section.at += size
            if size > _LARGE_FUNCTION or section.at - start > _LARGE_CODE:
                return True
    return False


def translate_apart(wasm: bytes) -> bytes:
    ended = subprocess.run([sys.executable, "-m", __name__], input=wasm, capture_output=True)
    if ended.returncode:
        raise InvalidModuleError("it is damaged, or too large for the simulator")
    return ended.stdout


def _translate_program() -> None:
    for kind, limit in _LIMITS.items():
        with suppress(ValueError, OSError):  # macOS has no limit on data
            resource.setrlimit(kind, (limit, limit))
    sys.stdout.buffer.write(translate(sys.stdin.buffer.read(), metered=True))


if __name__ == "__main__" and sys.argv[1:]:
    guest = GUESTS[sys.argv[1]]
    Path(sys.argv[2]).write_bytes(translate(guest.wasm.read(), metered=guest.metered))
elif __name__ == "__main__":
    _translate_program()
