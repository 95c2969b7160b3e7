"""The machine that programs are compiled for: 64-bit WebAssembly, dressed as Linux.

Every library is rebuilt when a flag that it is compiled with changes.
"""

from typing import Final

INCLUDE: Final = "/usr/include"
LIB: Final = "/usr/lib/gcc"
"""The compiler's own files are below these two, where it cannot see the lab's."""
SCRATCH: Final = "/tmp/.cc"
"""What a command writes here is gone when it ends."""

_FEATURES: Final = ("atomics", "bulk-memory", "simd128", "exception-handling")

CC1: Final = (
    "clang", "-cc1", "-triple", "wasm64-unknown-unknown", "-disable-free", "-fno-temp-file",
    "-disable-llvm-verifier", "-discard-value-names", "-mconstructor-aliases", "-fmath-errno",
    "-mrelocation-model", "static", "-fvisibility=hidden", "-ftls-model=local-exec",
    *(word for feature in _FEATURES for word in ("-target-feature", f"+{feature}")),
    "-exception-model=wasm", "-mllvm", "-wasm-use-legacy-eh=false", "-mllvm", "-wasm-enable-sjlj",
    "-D__linux__", "-D__linux", "-D__gnu_linux__", "-D__unix__", "-D__unix",
)  # fmt: skip

AS_ON_X86: Final = ("-target-feature", "-nontrapping-fptoint")
"""A double that is too large for an integer then gives the least one, and not the nearest."""

MOVABLE: Final = ("-mrelocation-model", "pic")
"""Code that can be put anywhere in memory, as a program's must be to use a shared runtime."""

CXX: Final = (
    "-fcxx-exceptions", "-fexceptions", "-mllvm", "-wasm-enable-eh", "-D_GNU_SOURCE",
    "-D_LIBCPP_ABI_VERSION=1", "-D_LIBCPP_ABI_NAMESPACE=__1", "-D_LIBCPP_HAS_MUSL_LIBC",
    "-D_LIBCPP_HAS_THREAD_API_PTHREAD", "-D_LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS",
    "-D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS", "-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS",
    "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE", "-D_LIBCPP_PSTL_BACKEND_SERIAL",
    "-D_LIBCPP_HAS_NO_TIME_ZONE_DATABASE", "-D_LIBCPP_USING_GETENTROPY",
    "-internal-isystem", f"{LIB}/cxx/include", "-internal-isystem", f"{INCLUDE}/c++",
)  # fmt: skip

GUARD_BYTES: Final = 8 << 20
"""Memory starts with these, which a program may not use, and then comes its stack."""
STACK_BYTES: Final = 8 << 20

MOST_TABLES: Final = 100

ALWAYS_LINKED: Final = ("openmp", "threads", "libc")
"""Folders of `simcore/sandbox/c`. Their headers are found without being asked for."""

FIRST_POINTER: Final = 8
"""The least address of a function, as 1 is SIG_IGN."""

_LINK: Final = (
    "wasm-ld", "-mwasm64", "--shared-memory", "--import-memory", f"--max-memory={1 << 34}",
    "--error-limit=0", "--whole-archive", f"{LIB}/layout.a", "--no-whole-archive",
)  # fmt: skip
STATIC_LINK: Final = (
    *_LINK, "--stack-first", "-z", f"stack-size={GUARD_BYTES + STACK_BYTES}", "--export-table",
    "--export=__stack_pointer", f"--table-base={FIRST_POINTER}",
)  # fmt: skip
DYNAMIC_LINK: Final = (*_LINK, "--experimental-pic", "-pie", "--unresolved-symbols=import-dynamic")


def include_flags(*libraries: str) -> list[str]:
    """Where system headers are searched for, these libraries' first."""
    own = [f"{LIB}/{name}/include" for name in (*libraries, *ALWAYS_LINKED)]
    folders = [*own, INCLUDE, f"{LIB}/include"]
    return [word for folder in folders for word in ("-internal-isystem", folder)]


def library_path(name: str) -> str:
    """A link that names this file has the library built, if the cache lacks it."""
    return f"{LIB}/{name}.a"
