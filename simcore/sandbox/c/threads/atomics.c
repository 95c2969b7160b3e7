/* The compiler turns a threaded program's atomic operations into these calls. */
#include <string.h>

#include "internal.h"

/* A relaxed update, such as a counter's, orders nothing unless the program uses fences. */
static int has_fenced;

static void log_update(const volatile void *address, uint32_t value, int order) {
    if (order != __ATOMIC_RELAXED || has_fenced) __log_order(ATOMIC_UPDATE, address, value);
}

#define UPDATE(bits, name, result) \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *at, uint##bits##_t value, \
                                                int order) { \
        UNINTERRUPTED; \
        __take_turn(at); \
        uint##bits##_t old = *at, new = *at = result; \
        if (new == old) __log_order(ATOMIC_LOAD, at, old); \
        else log_update(at, new, order); \
        return old; \
    }

#define ATOMICS(bits) \
    uint##bits##_t __tsan_atomic##bits##_load(volatile uint##bits##_t *at, int order) { \
        UNINTERRUPTED; \
        __log_order(order == __ATOMIC_RELAXED ? OBSERVE : ATOMIC_LOAD, at, *at); \
        return *at; \
    } \
    void __tsan_atomic##bits##_store(volatile uint##bits##_t *at, uint##bits##_t value, int order) { \
        UNINTERRUPTED; \
        __take_turn(at); \
        __log_order(ATOMIC_UPDATE, at, *at = value); \
    } \
    uint##bits##_t __tsan_atomic##bits##_compare_exchange_val( \
        volatile uint##bits##_t *at, uint##bits##_t expected, uint##bits##_t value, int order, \
        int order_on_failure) { \
        UNINTERRUPTED; \
        uint##bits##_t old = *at; \
        if (old == expected) log_update(at, *at = value, order); \
        else __observe(at); \
        __take_turn(at); /* afterwards, or a retry would always be overtaken again */ \
        return old; \
    } \
    UPDATE(bits, exchange, value) \
    UPDATE(bits, fetch_add, old + value) \
    UPDATE(bits, fetch_sub, old - value) \
    UPDATE(bits, fetch_and, old & value) \
    UPDATE(bits, fetch_or, old | value) \
    UPDATE(bits, fetch_xor, old ^ value) \
    UPDATE(bits, fetch_nand, ~(old & value))

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(int order) { has_fenced = 1; }
void __tsan_atomic_signal_fence(int order) {}

/* Objects that are larger than a word, such as a long double or a struct. The compiler would not
   let functions be declared with these names. */
void __wide_load(size_t, void *, void *, int) __asm__("__atomic_load");
void __wide_store(size_t, void *, void *, int) __asm__("__atomic_store");
void __wide_exchange(size_t, void *, void *, void *, int) __asm__("__atomic_exchange");
_Bool __wide_compare(size_t, void *, void *, void *, int, int) __asm__("__atomic_compare_exchange");
_Bool __wide_is_lock_free(size_t, void *) __asm__("__atomic_is_lock_free");

void __wide_load(size_t size, void *at, void *out, int order) {
    UNINTERRUPTED;
    memcpy(out, at, size);
    __observe(at);
}

void __wide_store(size_t size, void *at, void *value, int order) {
    UNINTERRUPTED;
    memcpy(at, value, size);
    __log_order(ATOMIC_UPDATE, at, 0);
    __take_turn(at);
}

void __wide_exchange(size_t size, void *at, void *value, void *out, int order) {
    UNINTERRUPTED;
    __wide_load(size, at, out, order);
    __wide_store(size, at, value, order);
}

_Bool __wide_compare(size_t size, void *at, void *expected, void *value, int order, int on_failure) {
    UNINTERRUPTED;
    if (memcmp(at, expected, size)) return __wide_load(size, at, expected, order), 0;
    return __wide_store(size, at, value, order), 1;
}

_Bool __wide_is_lock_free(size_t size, void *at) { return size <= 8 && !(size & (size - 1)); }
