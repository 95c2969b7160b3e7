/* musl's port to the simulator. Its system calls are a function: see ../linux.c. */
#define __SYSCALL_LL_E(x) (x)
#define __SYSCALL_LL_O(x) (x)

long __linux_call(long number, long, long, long, long, long, long);

static inline long __syscall0(long n) { return __linux_call(n, 0, 0, 0, 0, 0, 0); }
static inline long __syscall1(long n, long a) { return __linux_call(n, a, 0, 0, 0, 0, 0); }
static inline long __syscall2(long n, long a, long b) { return __linux_call(n, a, b, 0, 0, 0, 0); }
static inline long __syscall3(long n, long a, long b, long c) {
    return __linux_call(n, a, b, c, 0, 0, 0);
}
static inline long __syscall4(long n, long a, long b, long c, long d) {
    return __linux_call(n, a, b, c, d, 0, 0);
}
static inline long __syscall5(long n, long a, long b, long c, long d, long e) {
    return __linux_call(n, a, b, c, d, e, 0);
}
static inline long __syscall6(long n, long a, long b, long c, long d, long e, long f) {
    return __linux_call(n, a, b, c, d, e, f);
}
