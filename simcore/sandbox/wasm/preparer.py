"""Fills the cache: python -m simcore.sandbox.wasm.preparer [--at-once] [--background]"""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from simcore.sandbox import guests
from simcore.sandbox.wasm import runtimes, sysroot
from simcore.sandbox.wasm.cpython import image
from simcore.sandbox.wasm.engine import Module


def _translate(name: str, *, alone: bool) -> None:
    """Loading a translation removes it if it is damaged, or was made for another processor."""
    with suppress(guests.UnpreparedError):
        path = guests.translation(name, alone=alone)
        Module.from_translation(path, metered=guests.GUESTS[name].metered)
    guests.translation(name, alone=alone)


def _prepare_python(alone: bool) -> None:
    _translate("python", alone=alone)
    image.overlay()
    image.image(is_large=False)
    image.image(is_large=True)


def _prepare_compiler(alone: bool) -> None:
    _translate("clang", alone=alone)
    sysroot.build_libraries()
    runtimes.build_runtimes()


def main(at_once: bool) -> None:
    guests.Cache.on_missing = lambda name: print(f"Building {name}", flush=True)
    parts: list[Callable[[bool], None]] = [_prepare_python, _prepare_compiler]
    try:
        with ThreadPoolExecutor(len(parts) if at_once else 1) as pool:
            list(pool.map(lambda part: part(not at_once), parts))
    except subprocess.CalledProcessError as error:
        sys.exit(f"A translation ended with status {error.returncode}. It needs 2.5 GB of memory.")
    except sysroot.BuildError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    os.nice(19 if "--background" in sys.argv else 0)
    main("--at-once" in sys.argv)
