"""What each library is made from: a folder of `simcore/sandbox/c`, and other makers' sources."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from simcore.sandbox.toolchain.target import AS_ON_X86, CXX, MOVABLE

SOURCE: Final = "/usr/src"
"""The library sources and our own folders are unpacked here for a build."""
MUSL: Final = f"{SOURCE}/libc/musl"


class Part(NamedTuple):
    """Files that are compiled alike. `wanted` and `unwanted` are patterns of their paths."""

    wanted: str
    flags: tuple[str, ...]
    unwanted: str = ""


def _any(names: str) -> str:
    return f"({'|'.join(names.split())})"


# What a program links is translated to machine code with it, which takes longer than compiling.
_SMALL: Final = "-Os"
_PLAIN: Final = ("-std=gnu17", "-Wall", "-D_GNU_SOURCE")
_IN_MUSL: Final = (
    "-std=c11", "-w", "-ffreestanding", "-D_XOPEN_SOURCE=700",
    f"-I{SOURCE}/own/libc/port", f"-I{MUSL}/arch/generic", f"-I{MUSL}/arch/riscv64",
    f"-I{MUSL}/src/include", f"-I{MUSL}/src/internal",
)  # fmt: skip
# As with glibc, the rest of mathematics needs -lm.
_MATH_IN_LIBC: Final = (
    "math/(frexp.?|ldexp.?|modf.?|scalbn.?|copysign.?|__(fpcl|signb).*|fmodl|fabsl)"
)
_IN_LIBC: Final = _any(
    "string/.* stdio/.* stdlib/.* dirent/.* internal/(shgetc|intscan) "
    f"{_MATH_IN_LIBC} ctype/.* multibyte/.* search/.* regex/.* temp/.* stat/.*"
    " prng/.*48.* env/(__environ|.*env) exit/(_Exit|.*quick_exit|atexit) fcntl/(open.*|creat|fcntl)"
    " internal/(floatscan|libc|syscall_ret|procfdname) errno/__errno_location"
    " locale/(?!cat|iconv|dcn|bind|textdomain|strfmon).* time/(?!timer_|getdate|clock_settime).*"
    " conf/(legacy|.*pathconf) legacy/(err|getpagesize) mman/(m(un)?map|msync|(posix_)?madvise)"
    " select/(poll|select) misc/(lockf|nftw) legacy/ftw"
    " linux/(getrandom|gettid|sysinfo|flock) sched/(sched_(yield|cpucount))"
    " misc/(basename|dirname|ffs.*|getentropy|getrusage|[gs]etrlimit|ioctl|realpath|syscall|uname"
    "|getsubopt|get_current_dir_name) network/(hton.|ntoh.)"
    " signal/(kill|psignal|signal|sig(add|del|empty|fill)set|sigismember|sigrt.*)"
    " unistd/(_exit|access|chdir|close|dup.?|f.*sync|f?truncate|getcwd|get.*id|gethostname|getlogin"
    "|isatty|link.*|lseek|p?readv?|readlink.*|renameat|rmdir|u?sleep|symlink.*|unlink.*|p?writev?)"
)
# c/libc has its own of these, or they need what a guest cannot do.
_REPLACED: Final = _any(
    "string/(mem(cpy|move|set)|strsignal) stdlib/qsort.*"
    " math/((sqrt|floor|ceil|trunc|rint)f?|__math_(invalid|divzero|xflow)f?)"
    " stdio/(popen|pclose|stdout|__stdout_write|__stdio_(write|read)) stat/(statvfs|mk(fifo|nod).*)"
)

_IN_LIBCXX: Final = (
    *CXX, "-std=c++23", "-Os", "-w", "-DNDEBUG", "-D_LIBCPP_BUILDING_LIBRARY",
    "-DLIBCXX_BUILDING_LIBCXXABI", "-D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES", "-fsized-deallocation",
    f"-I{SOURCE}/libcxx/src", f"-I{SOURCE}/libcxxabi/src", "-DHAS_THREAD_LOCAL",
    "-D_LIBCPP_SHARED_PTR_DEFINE_LEGACY_INLINE_FUNCTIONS",
)  # fmt: skip

# Reading the headers takes most of a C++ file's time, so several files are compiled as one.
_JOINED: Final = {
    "abi": "libcxxabi/src: abort_message cxa_aux_runtime cxa_default_handlers cxa_exception "
    "cxa_exception_storage cxa_guard cxa_handlers cxa_personality cxa_virtual fallback_malloc "
    "private_typeinfo stdlib_exception stdlib_stdexcept stdlib_typeinfo",
    "thread_exit": "libcxxabi/src: cxa_thread_atexit",
    "new": "libcxxabi/src: stdlib_new_delete",
    "core": "libcxx/src: algorithm any bind call_once chrono exception functional "
    "hash memory new_helpers optional random random_shuffle stdexcept string system_error valarray "
    "variant vector verbose_abort",
    "threads": "libcxx/src: atomic barrier condition_variable future mutex shared_mutex thread",
    "destructors": "libcxx/src: condition_variable_destructor mutex_destructor",
    "streams": "libcxx/src: ios ios.instantiations locale fstream regex",
    "console": "libcxx/src: iostream ostream print",
    "numbers": "libcxx/src: charconv ryu/d2fixed ryu/d2s ryu/f2s",
    "files": "libcxx/src/filesystem: directory_entry directory_iterator filesystem_clock "
    "filesystem_error int128_builtins operations path",
}
GENERATED: Final = {
    f"joined/{name}.cpp": "".join(
        f'#include "{SOURCE}/{files.split(":")[0]}/{file}.cpp"\n' for file in files.split()[1:]
    )
    for name, files in _JOINED.items()
}

RECIPES: Final[Mapping[str, tuple[Part, ...]]] = {
    "musl": (Part(rf"libc/musl/src/{_IN_LIBC}\.c", (*_IN_MUSL, _SMALL), rf".*/{_REPLACED}\.c"),),
    "musl-math": (
        Part(
            r"libc/musl/src/(math|complex|fenv)/.*\.c",
            (*_IN_MUSL, *AS_ON_X86, "-O2"),
            rf".*/({_REPLACED}|{_MATH_IN_LIBC})\.c",
        ),
    ),
    "libcxx": (Part(r"joined/.*", (*_IN_LIBCXX, "-D_LIBCXXABI_BUILDING_LIBRARY")),),
    "libcxx-small": (
        Part(r"libcxx/src/error_category\.cpp", _IN_LIBCXX),
        Part(
            r"libunwind/src/Unwind-wasm\.c",
            (
                "-O2",
                "-w",
                "-DNDEBUG",
                "-D__WASM_EXCEPTIONS__",
                "-D_LIBUNWIND_HIDE_SYMBOLS",
                "-fdeclspec",
                "-mllvm",
                "-wasm-enable-eh",
                f"-I{SOURCE}/libunwind/include",
            ),
        ),
    ),
    "cxx": (Part(r"own/cxx/\w+\.cpp", (*CXX, "-std=c++17", "-Os", "-Wall")),),
    "libc": (Part(r"own/libc/\w+\.c", (*_IN_MUSL, _SMALL, "-D_GNU_SOURCE")),),
    "layout": (Part(r"own/layout/\w+\.c", (*_PLAIN, *MOVABLE, "-O2")),),
    "entry": (Part(r"own/entry/\w+\.c", (*_PLAIN, *MOVABLE, "-O2")),),
    "mpi": (Part(r"own/mpi/\w+\.c", (*_PLAIN, _SMALL)),),
}


def parts_of(library: str) -> tuple[Part, ...]:
    plain = Part(rf"own/{library}/\w+\.c", (*_PLAIN, "-O2"))
    return RECIPES.get(library, (plain,))
