"""Changes to musl and libc++ that make them print what glibc and GCC's library do.

The sources are pinned, so each piece of text is sure to be there. It is replaced everywhere.
"""

from typing import Final, NamedTuple


class Patch(NamedTuple):
    path: str
    old: str
    new: str


_PRINTF: Final = "libc/musl/src/stdio/vfprintf.c"
_CXX: Final = "libcxx/include"
_NORMAL: Final = f"{_CXX}/__random/normal_distribution.h"
_UNIFORM: Final = f"{_CXX}/__random/uniform_int_distribution.h"
_PAST_END: Final = "__n (which is %zu) >= this->size() (which is %zu)"


def _before(path: str, old: str, addition: str) -> Patch:
    return Patch(path, old, addition + old)


def _bad_index(message: str, index: str = "__n") -> str:
    return f'__throw_bad_index("{message}", {index}, size());'


PATCHES: Final = (
    Patch("libc/include/generic-musl/stdio.h", "#define BUFSIZ 1024", "#define BUFSIZ 8192"),
    # A message to stderr is one write, so that those of several ranks do not mingle.
    Patch(_PRINTF, "internal_buf[80]", "internal_buf[2048]"),
    Patch(
        _PRINTF,
        "p = MAX(p, 2*sizeof(void*));",
        'if (!arg.p) { arg.p = "(nil)"; p = -1; goto nil; }',
    ),
    Patch(_PRINTF, "case 's':\n\t\t\ta = ", "case 's': nil:\n\t\t\ta = "),
    Patch(
        "libcxx/src/atomic.cpp",
        "#  include <linux/futex.h>",
        "enum { FUTEX_WAIT_PRIVATE = 128, FUTEX_WAKE_PRIVATE };",
    ),
    # See c/cxx/exceptions.cpp.
    Patch(
        "libcxxabi/src/cxa_exception.cpp",
        "void __cxa_end_catch() {",
        "void __release_output(); void __cxa_end_catch() { __release_output();",
    ),
    Patch(
        "libcxxabi/src/cxa_default_handlers.cpp",
        "static constexpr std::terminate_handler default_terminate_handler = "
        "demangling_terminate_h",
        'extern "C" void __report_termination();\n'
        "static constexpr auto default_terminate_handler = __report_termination; // ",
    ),
    # See c/cxx/include/__gnu_compatible.
    *(
        _before(path, "#include <__config>", "#include <__gnu_compatible>\n")
        for path in (f"{_CXX}/vector", f"{_CXX}/string", f"{_CXX}/array", _UNIFORM)
    ),
    _before(
        _UNIFORM,
        "typedef __conditional_t<sizeof(result_type) <= sizeof(uint32_t)",
        "return result_type(__p.a() + std::__gnu_draw(__g, uint64_t(__p.b()) - __p.a()));\n",
    ),
    _before(
        f"{_CXX}/__algorithm/shuffle.h",
        "auto __last          = __original_last;",
        "std::__gnu_shuffle<_IterOps<_AlgPolicy> >(__first, __original_last - __first, __g);\n"
        "return __original_last;\n",
    ),
    Patch(_NORMAL, "= __v * __fp;", "= __fp * __u;"),
    Patch(_NORMAL, "= __u * __fp;", "= __fp * __v;"),
    Patch(f"{_CXX}/__random/default_random_engine.h", "minstd_rand ", "minstd_rand0 "),
    Patch(
        f"{_CXX}/vector",
        "this->__throw_out_of_range();",
        _bad_index(f"vector::_M_range_check: {_PAST_END}"),
    ),
    Patch(
        f"{_CXX}/vector",
        '__throw_length_error("vector")',
        '__throw_length_error("cannot create std::vector larger than max_size()")',
    ),
    Patch(
        f"{_CXX}/array",
        '__throw_out_of_range("array::at");',
        _bad_index("array::at: __n (which is %zu) >= _Nm (which is %zu)"),
    ),
    Patch(
        f"{_CXX}/string",
        "if (__n >= size())\n    __throw_out_of_range();",
        "if (__n >= size())\n" + _bad_index(f"basic_string::at: {_PAST_END}"),
    ),
    _before(
        f"{_CXX}/string",
        "return basic_string(*this, __pos, __n);",
        "if (__pos > size()) "
        + _bad_index(
            "basic_string::substr: __pos (which is %zu) > this->size() (which is %zu)", "__pos"
        ),
    ),
    Patch(f"{_CXX}/map", ":  key not found", ""),
    Patch(f"{_CXX}/unordered_map", ": key not found", ""),
    Patch("libcxx/src/string.cpp", ' + ": out of range"', ""),
    Patch("libcxx/src/string.cpp", ' + ": no conversion"', ""),
    Patch("libcxx/src/optional.cpp", '"bad_optional_access"', '"bad optional access"'),
)
