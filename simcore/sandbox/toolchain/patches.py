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
_TABLE, _SORT = f"{_CXX}/__hash_table", f"{_CXX}/__algorithm/sort.h"
_SAMPLE: Final = f"{_CXX}/__algorithm/sample.h"
_FUTURE: Final = "libcxx/src/future.cpp"
_TRAITS: Final = f"{_CXX}/__string/char_traits.h"
_PAST_END: Final = "__n (which is %zu) >= this->size() (which is %zu)"


def _before(path: str, old: str, addition: str) -> Patch:
    return Patch(path, old, addition + old)


def _bad_index(message: str, index: str = "__n") -> str:
    return f'__throw_bad_index("{message}", {index}, size());'


def _drawn(name: str, real: str, start: str, draw: str) -> tuple[Patch, ...]:
    """Have a distribution use c/cxx/include/__gnu_distributions. Its own way begins at `start`."""
    path = f"{_CXX}/__random/{name}_distribution.h"
    return (
        _before(path, "#include <__config>", "#include <__gnu_distributions>\n"),
        _before(path, "  param_type __p_;\n", f"__gnu_drawer<{real}> __gnu_;\n"),
        Patch(path, "void reset() {", "void reset() { __gnu_.__normal.reset();"),
        _before(path, start, f"return {draw};\n"),
    )


_CHECKS_ENGINE: Final = "static_assert(__libcpp_random_is_valid_urng"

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
    Patch("libc/musl/src/locale/locale_map.c", "cat == LC_CTYPE && val[1]", "val[1]"),
    Patch("libc/musl/src/time/gmtime_r.c", "= __utc;", '= "GMT";'),
    Patch(
        "libc/musl/src/time/__tz.c",
        "if (p != __utc &&",
        'if (!p || p != __utc && strcmp(p, "GMT") &&',
    ),
    *(
        Patch(f"libc/musl/src/math/{name}.c", "return 0/(x-x);", "return -__math_invalid(x);")
        for name in ("acos", "asin", "acosf", "asinf")
    ),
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
    *(
        _before(path, "#include <__config>", "#include <__gnu_compatible>\n")
        for path in (_TABLE, _SORT, _TRAITS)
    ),
    Patch(_TRAITS, "__murmur2_or_cityhash<size_t>()(", "std::__gnu_hash("),
    Patch(_TABLE, "2 * __bc + !std::__is_hash_power2(__bc),", "__bc ? 2 * __bc : 13,"),
    Patch(_TABLE, "__n = std::__next_prime(__n);", ";\nif (__n) __n = std::__gnu_buckets(__n);"),
    # Each node goes to the front of its bucket, and a new bucket to the front of the list.
    _before(
        _TABLE,
        "    if (__cp != nullptr) {\n      size_type __chash       =",
        """if (_UniqueKeys) {
          __pp->__next_ = nullptr;
          for (size_type __front = 0; __cp != nullptr;) {
            __next_pointer __node = __cp;
            __cp = __cp->__next_;
            size_type __own = std::__constrain_hash(__node->__hash(), __nbc);
            if (__bucket_list_[__own] == nullptr) {
              if (__pp->__next_ != nullptr) __bucket_list_[__front] = __node;
              __bucket_list_[__front = __own] = __pp;
            }
            __node->__next_ = __bucket_list_[__own]->__next_;
            __bucket_list_[__own]->__next_ = __node;
          }
        }
        """,
    ),
    Patch(
        _SORT,
        "std::__sort_dispatch<_AlgPolicy>(std::__unwrap_iter(__first), "
        "std::__unwrap_iter(__last), __comp);",
        """typedef decltype(std::__unwrap_iter(__first)) _Plain;
        struct _ByHeap {
          void operator()(_Plain __from, _Plain __to, _Comp& __order) const {
            std::__partial_sort<_AlgPolicy>(__from, __to, __to, __order);
          }
        };
        _Plain __from = std::__unwrap_iter(__first), __to = std::__unwrap_iter(__last);
        int __depth = 2 * (63 - __builtin_clzl((__to - __from) | 1));
        std::__gnu_split<_IterOps<_AlgPolicy> >(__from, __to, __depth, __comp, _ByHeap());
        std::__insertion_sort<_AlgPolicy, _Comp&>(__from, __to, __comp);""",
    ),
    # A vector ends its elements from the first, and each as soon as it has been moved.
    Patch(
        f"{_CXX}/vector",
        "while (__new_last != __soon_to_be_end)\n"
        "      __alloc_traits::destroy(__alloc(), std::__to_address(--__soon_to_be_end));",
        "for (pointer __each = __new_last; __each != __soon_to_be_end; ++__each)\n"
        "      __alloc_traits::destroy(__alloc(), std::__to_address(__each));",
    ),
    Patch(
        f"{_CXX}/__memory/uninitialized_algorithms.h",
        "#endif\n      ++__iter;",
        "#endif\nif (is_nothrow_move_constructible<_Tp>::value)\n"
        "allocator_traits<_Alloc>::destroy(__alloc, __first++);\n++__iter;",
    ),
    # A heap's gap is closed without its last element, and by the second of two equal children.
    Patch(
        f"{_CXX}/__algorithm/pop_heap.h",
        "std::__floyd_sift_down<_AlgPolicy>(__first, __comp_ref, __len);",
        "__len > 2 ? std::__floyd_sift_down<_AlgPolicy>(__first, __comp_ref, __len - 1) : __first;",
    ),
    Patch(
        f"{_CXX}/__algorithm/sift_down.h",
        "__comp(*__child_i, *(__child_i + difference_type(1)))",
        "!__comp(*(__child_i + difference_type(1)), *__child_i)",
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
    _before(_SAMPLE, "#include <__config>", "#include <__gnu_compatible>\n"),
    _before(
        _SAMPLE,
        "for (__n = std::min(__n, __unsampled_sz);",
        "return std::__gnu_sample(__first, __unsampled_sz, __output_iter, __n, __g);\n",
    ),
    *_drawn("poisson", "double", _CHECKS_ENGINE, "__gnu_.__poisson(__urng, __pr.mean())"),
    *_drawn("binomial", "double", _CHECKS_ENGINE, "__gnu_.__binomial(__g, __pr.t(), __pr.p())"),
    *_drawn("gamma", "_RealType", _CHECKS_ENGINE, "__gnu_.__gamma(__g, __p.alpha(), __p.beta())"),
    *_drawn("chi_squared", "_RealType", "return gamma_dis", "__gnu_.__gamma(__g, __p.n() / 2, 2)"),
    *_drawn(
        "geometric",
        "double",
        "return negative_binomial",
        "std::floor(-__gnu_.__exponential(__g) / std::log(1 - __p.p()))",
    ),
    *_drawn(
        "student_t",
        "_RealType",
        _CHECKS_ENGINE,
        "__nd_(__g) * std::sqrt(__p.n() / __gnu_.__gamma(__g, __p.n() / 2, 2))",
    ),
    *_drawn(
        "negative_binomial",
        "double",
        _CHECKS_ENGINE,
        "__gnu_drawer<double>().__poisson("
        "__urng, __gnu_.__gamma(__urng, __pr.k(), (1 - __pr.p()) / __pr.p()))",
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
    Patch("libcxx/src/any.cpp", '"bad any cast"', '"bad any_cast"'),
    Patch("libcxx/src/functional.cpp", '"std::bad_function_call"', '"bad_function_call"'),
    Patch("libcxx/src/variant.cpp", '"bad_variant_access"', '"std::get: wrong index for variant"'),
    Patch(
        _FUTURE,
        "logic_error(__ec.message())",
        'logic_error("std::future_error: " + __ec.message())',
    ),
    _before(
        _FUTURE,
        "  switch (static_cast<future_errc>(ev)) {",
        """if (ev == int(future_errc::broken_promise)) return "Broken promise";
        if (ev == int(future_errc::future_already_retrieved)) return "Future already retrieved";
        if (ev == int(future_errc::promise_already_satisfied)) return "Promise already satisfied";
        if (ev == int(future_errc::no_state)) return "No associated state";
        """,
    ),
    # GCC has std::jthread, std::osyncstream and the execution policies.
    Patch(
        f"{_CXX}/__config",
        "#  if !defined(_LIBCPP_ENABLE_EXPERIMENTAL) && !defined(_LIBCPP_BUILDING_LIBRARY)",
        "#define _LIBCPP_HAS_NO_EXPERIMENTAL_TZDB\n#if 0",
    ),
)
