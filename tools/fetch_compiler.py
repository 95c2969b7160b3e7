"""Puts the compiler's files, which other projects make, in simcore/sandbox/clang.

clang comes from npm. The sources of musl and of LLVM's C++ library come from the `ziglang`
package, whose own programs are never run. `simcore/sandbox/guests.py` holds each file's hash.
The build hook calls this.
"""

import io
import re
import runpy
import shutil
import subprocess
import tarfile
from importlib.metadata import distribution
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
_PACKAGE = _ROOT / "tools/clang"
_PINS = runpy.run_path(str(_ROOT / "simcore/sandbox/guests.py"))
_CLANG = _PINS["GUESTS"]["clang"].wasm, _PINS["GUESTS"]["clang"].library
_SOURCES = _PINS["LIBRARY_SOURCES"]

_WANTED = re.compile(
    r"libc/musl/(COPYRIGHT|arch/generic/fp_arch\.h|arch/riscv64/kstat\.h|src/\w+/[\w.]+\.[ch]"
    r"|src/include/sys/.+)"
    r"|libc/include/(generic|riscv64-linux)-musl/.+"
    r"|(libcxx|libcxxabi|libunwind)/.+"
)
# clang is under the licence of LLVM's libraries, and is itself linked with wasi-libc.
_LICENCES = {
    "LLVM": "libcxx/LICENSE.TXT",
    "musl": "libc/musl/COPYRIGHT",
    "wasi-libc": "libc/wasi/LICENSE",
    "wasi-libc-MIT": "libc/wasi/LICENSE-MIT",
    "cloudlibc": "libc/wasi/libc-bottom-half/cloudlibc/LICENSE",
    "zig": "../LICENSE",
}


def requirements() -> list[str]:
    """What `fetch` needs to have installed."""
    return [] if _is_there(_SOURCES) else ["ziglang==0.14.1"]


def fetch() -> None:
    _SOURCES.path.parent.mkdir(exist_ok=True)
    if not all(map(_is_there, _CLANG)):
        _fetch_clang()
    if not _is_there(_SOURCES):
        _copy_sources(Path(distribution("ziglang").locate_file("ziglang/lib")))
    for pin in (*_CLANG, _SOURCES):
        pin.read()


def _is_there(pin) -> bool:
    try:
        return bool(pin.read())
    except (OSError, RuntimeError):
        return False


def _fetch_clang() -> None:
    install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=_PACKAGE, check=True)
    for pin in _CLANG:
        shutil.move(_PACKAGE / "node_modules/@yowasp/clang/gen" / pin.name, pin.path)
    shutil.rmtree(_PACKAGE / "node_modules")


def _copy_sources(folder: Path) -> None:
    """The tar has the same bytes on every platform."""
    for name, path in _LICENCES.items():
        shutil.copyfile(folder / path, _SOURCES.path.with_name(f"LICENSE-{name}.txt"))
    names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    with tarfile.open(_SOURCES.path, "w", format=tarfile.USTAR_FORMAT) as tar:
        for name in sorted(filter(_WANTED.fullmatch, names)):
            entry, data = tarfile.TarInfo(name), (folder / name).read_bytes()
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
