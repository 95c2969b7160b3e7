/* The library's own locks, and what it keeps for each thread. */
#include "host.h"
#include "pthread_impl.h"

void __batchlab_wait(volatile int *address, int while_value);
void __batchlab_wake(volatile int *address);

enum { FREE, HELD, AWAITED };

void __lock(volatile int *lock) {
    if (a_cas(lock, FREE, HELD) == FREE) return;
    while (a_swap(lock, AWAITED) != FREE) __batchlab_wait(lock, AWAITED);
}

void __unlock(volatile int *lock) {
    if (__sync_lock_test_and_set(lock, FREE) == AWAITED) __batchlab_wake(lock);
}

uintptr_t __get_tp(void) {
    static _Thread_local struct pthread self;
    static int threads;
    if (!self.tid) {
        self.tid = __sync_add_and_fetch(&threads, 1);
        self.locale = &libc.global_locale;
    }
    return (uintptr_t)&self;
}
