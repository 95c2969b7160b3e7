/* musl's port to the simulator. Its system calls are functions: see ../linux.c and ../files.c. */
#include <sys/syscall.h>

#define INLINE __attribute__((always_inline)) static inline
#define __SYSCALL_LL_E(x) (x)
#define __SYSCALL_LL_O(x) (x)

long __stream_call(long number, long, long, long);
long __basic_call(long number, long, long, long);
long __other_call(long number, long, long, long, long, long, long);
void pthread_testcancel(void);

/* The number is nearly always a constant. So a program that makes only the commonest calls is
   linked without the others, and they need not be translated to machine code for it. */
INLINE long __linux_call(long n, long a, long b, long c, long d, long e, long f) {
    switch (n) {
    case SYS_read: case SYS_write: case SYS_writev: case SYS_lseek: case SYS_close: case SYS_ioctl:
        return __stream_call(n, a, b, c);
    case SYS_clock_gettime: case SYS_uname: case SYS_getpid: case SYS_futex: case SYS_sched_yield:
    case SYS_gettimeofday: case SYS_exit: case SYS_exit_group:
        return __basic_call(n, a, b, c);
    }
    return __other_call(n, a, b, c, d, e, f);
}

INLINE long __syscall_cp(long n, long a, long b, long c, long d, long e, long f) {
    pthread_testcancel();
    long result = __linux_call(n, a, b, c, d, e, f);
    if (n == SYS_nanosleep || n == SYS_clock_nanosleep) pthread_testcancel();
    return result;
}

INLINE long __syscall0(long n) { return __linux_call(n, 0, 0, 0, 0, 0, 0); }
INLINE long __syscall1(long n, long a) { return __linux_call(n, a, 0, 0, 0, 0, 0); }
INLINE long __syscall2(long n, long a, long b) { return __linux_call(n, a, b, 0, 0, 0, 0); }
INLINE long __syscall3(long n, long a, long b, long c) {
    return __linux_call(n, a, b, c, 0, 0, 0);
}
INLINE long __syscall4(long n, long a, long b, long c, long d) {
    return __linux_call(n, a, b, c, d, 0, 0);
}
INLINE long __syscall5(long n, long a, long b, long c, long d, long e) {
    return __linux_call(n, a, b, c, d, e, 0);
}
INLINE long __syscall6(long n, long a, long b, long c, long d, long e, long f) {
    return __linux_call(n, a, b, c, d, e, f);
}
#undef INLINE
