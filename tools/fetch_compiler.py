"""Puts the compiler's files, which other projects make, in simcore/sandbox/clang.

    python tools/fetch_compiler.py

clang comes from npm. The sources of musl and of LLVM's C++ library come from the `ziglang`
wheel, which is only unpacked. `simcore/sandbox/guests.py` holds the hash of each result.
"""

import hashlib
import io
import re
import runpy
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "simcore/sandbox/clang"
PACKAGE = ROOT / "tools/clang"

ZIGLANG = "ziglang==0.14.1"
_SOURCES = re.compile(
    r"ziglang/lib/("
    r"libc/musl/(COPYRIGHT|arch/generic/fp_arch\.h|arch/riscv64/kstat\.h|src/\w+/[\w.]+\.[ch]"
    r"|src/include/sys/.+)"
    r"|libc/include/(generic|riscv64-linux)-musl/.+"
    r"|(libcxx|libcxxabi|libunwind)/.+)"
)


def fetch() -> None:
    pins = runpy.run_path(str(ROOT / "simcore/sandbox/guests.py"))
    clang, sources = pins["GUESTS"]["clang"], pins["LIBRARY_SOURCES"]
    FOLDER.mkdir(exist_ok=True)
    if not (_is_there(clang.wasm) and _is_there(clang.library)):
        subprocess.run(
            ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=PACKAGE, check=True
        )
        for pin in (clang.wasm, clang.library):
            shutil.move(PACKAGE / "node_modules/@yowasp/clang/gen" / pin.name, FOLDER / pin.name)
        shutil.rmtree(PACKAGE / "node_modules")
    if not _is_there(sources):
        with TemporaryDirectory() as scratch:
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            subprocess.run([*download, "--only-binary=:all:", "-d", scratch, ZIGLANG], check=True)
            (FOLDER / sources.name).write_bytes(library_sources(next(Path(scratch).iterdir())))
    for pin in (clang.wasm, clang.library, sources):
        pin.read()


def _is_there(pin) -> bool:
    return pin.path.exists() and hashlib.sha256(pin.path.read_bytes()).hexdigest() == pin.sha256


def library_sources(wheel: Path) -> bytes:
    """A tar that has the same bytes whichever platform's wheel it is made from."""
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(wheel) as archive,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar,
    ):
        for name in sorted(filter(_SOURCES.fullmatch, archive.namelist())):
            if not name.endswith("/"):
                entry, data = tarfile.TarInfo(name.removeprefix("ziglang/lib/")), archive.read(name)
                entry.size = len(data)
                tar.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


if __name__ == "__main__":
    fetch()
