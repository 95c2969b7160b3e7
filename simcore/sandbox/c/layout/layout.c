/* This file is linked first, so its two variables mark where the constants and the other data start.
   Each starts a page, and the host makes the pages between them read-only. */
#include "../libc/program.h"

enum { LARGEST_PAGE = 65536 };
const _Alignas(LARGEST_PAGE) char __first_constant = 1;
_Alignas(LARGEST_PAGE) char __first_variable = 1;

/* The host carries out copies and fills, and must not be the one to meet a protected page. So
   toolchain/instructions.py turns each into a call of a function below, which meets it first. */
static inline void try_writing(volatile char *to, size_t size) {
    volatile char *constants = (volatile char *)__program.constants;
    if ((size_t)constants - (size_t)to < size) to = constants;
    *to = *to;
}

__attribute__((export_name("__copy"))) void __copy(void *to, const void *from, size_t size) {
    if (!size) return;
    (void)*(const volatile char *)from;
    try_writing(to, size);
    __builtin_memmove(to, from, size);
}

__attribute__((export_name("__fill"))) void __fill(void *to, int byte, size_t size) {
    if (!size) return;
    try_writing(to, size);
    __builtin_memset(to, byte, size);
}
