/* The builtins become one instruction each. */
#include <signal.h>
#include <string.h>

#include "host.h"

static inline void check(const void *pointer, size_t size) {
    if (!pointer && size) __die_by(SIGSEGV);
}

void *memmove(void *to, const void *from, size_t size) {
    check(to, size);
    check(from, size);
    return __builtin_memmove(to, from, size);
}

void *memcpy(void *restrict to, const void *restrict from, size_t size) {
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
    check(to, size);
    return __builtin_memset(to, byte, size);
}
