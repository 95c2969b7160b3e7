/* What the threads library and the OpenMP library are built on. Programs do not include it.

   Only one thread runs at a time. Another gets its turn at a call on the host, or when a slice of
   work is over, but never in a slice's end inside an UNINTERRUPTED block. So these libraries need
   no atomic operations. malloc and free may call the host. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* The host reads and writes this: see simcore/sandbox/wasm/threads.py. */
extern struct fibers {
    int is_uninterrupted, owes_turn;
    struct event *next_event, *first_event;
    long events_before;
} __fibers;

void __give_turn(void);

static inline int __set_uninterrupted(int is_set) {
    int before = __fibers.is_uninterrupted;
    *(volatile int *)&__fibers.is_uninterrupted = is_set;
    __asm__ volatile("" ::: "memory");
    return before;
}

static inline void __restore_uninterrupted(const int *before) {
    __asm__ volatile("" ::: "memory");
    __set_uninterrupted(*before);
    if (!*before && __fibers.owes_turn) __give_turn();
}

#define UNTIL_BLOCK_ENDS(is_set) \
    __attribute__((cleanup(__restore_uninterrupted))) int was_set = __set_uninterrupted(is_set)
#define UNINTERRUPTED UNTIL_BLOCK_ENDS(1)
#define INTERRUPTIBLE UNTIL_BLOCK_ENDS(0)

enum { FOREVER = -1, EVERYONE = 1 << 30 };
enum outcome { WOKEN, TIMED_OUT, ALL_MET };

/* Blocks while *word is `value`, until it is woken or the `deadline` (nanoseconds of the date).
   If `quorum` is not 0, the waiter that makes up that number releases all. `what` is for `why`. */
enum outcome __wait(volatile int *word, int value, long deadline, int quorum, const char *what);
void __wake(volatile int *word, int count);

/* Lets the threads whose clocks are behind catch up, and charges for sharing `address`. A thread
   that does this very often skips most of its turns, and pays for them together. */
void __take_turn(const volatile void *address);

/* All zero when it is new. */
struct lock { int owner, waiters; };
int __acquire(struct lock *, long deadline, const char *what); /* 0 if it timed out */
int __try_acquire(struct lock *);
void __acquire_out_of_turn(struct lock *, const char *what);
void __release(struct lock *);
int __holds(const struct lock *);

/* Starts a thread that never ends, and that the program's end does not wait for. 0 if it cannot. */
int __start_worker(void *(*run)(void *), void *argument, size_t stack_size);

/* For finding races: what a thread did before it published `key` happens before what another
   does after observing it. */
void __publish(const volatile void *key);
void __observe(const volatile void *key);
/* Threads have started work together, so their first updates should overlap. */
void __expect_overlap(void);
