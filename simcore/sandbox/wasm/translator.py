"""Translates one guest to machine code: python -m simcore.sandbox.wasm.translator NAME OUTPUT"""

import sys
from pathlib import Path

from simcore.sandbox.guests import GUESTS
from simcore.sandbox.wasm.engine import translate

if __name__ == "__main__":
    guest = GUESTS[sys.argv[1]]
    Path(sys.argv[2]).write_bytes(translate(guest.wasm.read(), metered=guest.metered))
