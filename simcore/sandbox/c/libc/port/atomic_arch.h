/* musl builds its other atomic operations from these. */
#define a_cas a_cas
static inline int a_cas(volatile int *place, int expected, int value) {
    return __sync_val_compare_and_swap(place, expected, value);
}

#define a_cas_p a_cas_p
static inline void *a_cas_p(volatile void *place, void *expected, void *value) {
    return __sync_val_compare_and_swap((void *volatile *)place, expected, value);
}

#define a_crash a_crash
static inline void a_crash(void) { __builtin_trap(); }
