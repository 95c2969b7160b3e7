/* The builtins become one instruction each. */
#include <string.h>

void *memmove(void *to, const void *from, size_t size) { return __builtin_memmove(to, from, size); }

void *memcpy(void *restrict to, const void *restrict from, size_t size) {
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
