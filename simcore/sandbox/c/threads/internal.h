/* Shared by the files of this library. */
#pragma once
#include <bits/fibers.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* simcore/sandbox/wasm/threads.py describes these. */
#define HOST(name) __attribute__((import_module("batchlab"), import_name(#name))) long host_##name
HOST(thread_share)(struct fibers *, long is_watched);
HOST(thread_spawn)(void *thread, void *stack_top, void *function, long stack_size);
HOST(thread_end)(volatile int *awaited, long stack_size);
HOST(thread_wait)(volatile int *, long value, long deadline, long quorum, const char *what, long owned);
HOST(thread_wake)(volatile int *, long count);
HOST(thread_turn)(const volatile void *, long operations);
HOST(thread_unlock)(volatile int *, long hands_over);
HOST(thread_pause)(long nanoseconds);
HOST(race_analysis)(long events);
HOST(race_found)(const char *, long is_write, long thread, const char *, long, long);

struct __pthread {
    int is_signalled, has_ended, is_detached, is_joined;
    int is_cancelled, cancel_state, cancel_type, wants_to_write;
    struct __pthread *next; /* in a queue, or among the ended */
    volatile int *waits_on;
    void *(*run)(void *), *argument, *result;
    char *stack;
    size_t stack_size;
    struct __ptcb *cleanups;
    char name[16];
    cpu_set_t *cpus; /* if it has been given some of its own */
};

/* The host's number for this thread. The main thread's is 0. */
extern _Thread_local int __thread_number;
extern _Thread_local char *__stack_limit;
/* Whether this thread takes every one of its turns. */
extern _Thread_local int __is_exact;
extern int __has_threads;

/* Threads that wait, the longest first. Both functions are called UNINTERRUPTED. */
struct queue { pthread_t first, last; };
void __enqueue(struct queue *);
/* Waits to be signalled, and gives 0, ETIMEDOUT or, if it `may_cancel`, ECANCELED. */
int __await_signal(struct queue *, long deadline, int may_cancel, const char *what);
void __signal_first(struct queue *);

const cpu_set_t *__wanted_cpus(const pthread_attr_t *);
void __pause_for(long nanoseconds);
void __check_stack(void);
void __run_key_destructors(void);
_Noreturn void __die_by(int signal);

static inline int is_valid(const struct timespec *time) {
    return !time || (time->tv_nsec >= 0 && time->tv_nsec < 1000000000);
}

/* Every clock shows the date, so a deadline needs no clock. */
static inline long deadline_of(const struct timespec *time) {
    if (!time || time->tv_sec > 1L << 33) return FOREVER;
    return time->tv_sec < 0 ? 0 : time->tv_sec * 1000000000 + time->tv_nsec;
}

/* The log of what threads do to memory: events.c writes it, and races.c reads it. */
enum { READ, WRITE, PUBLISH, OBSERVE, ATOMIC_LOAD, ATOMIC_UPDATE, FORGET, KIND_BITS = 3 };
struct event {
    uint32_t address, thread;
    uint32_t kind;   /* with the number of bytes above its KIND_BITS */
    uint32_t detail; /* an access's place in the source, an atomic's value, or FORGET's size */
};
void __log_order(int kind, const volatile void *key, uint32_t detail);
void __start_log(void);
void __review_log(void);
void __forget_accesses(const void *start, size_t size);
void __find_races(const struct event *first, const struct event *end, int has_order);
void __prepare_for_races(void);
