/* The calls that simcore/sandbox/toolchain/threaded.py puts into a program.

   An access is only logged. That takes a fixed number of instructions, which the host leaves out
   of simulated time. */
#include <string.h>

#include "internal.h"

enum { LOG_SIZE = 1 << 15, IDLE_LOG_SIZE = 1 << 10, MOST_THREADS = 1024 };

/* Before there are threads, the log is small and is never read. */
static struct event idle_log[IDLE_LOG_SIZE + 1];
struct fibers __fibers = {.next_event = idle_log, .first_event = idle_log};
static struct event *log_end = idle_log + IDLE_LOG_SIZE;
static int has_order;
/* A pointer, so that a program without threads is linked without the function. */
static typeof(__find_races) *volatile find_races;

__attribute__((noinline)) void __review_log(void) {
    int was_set = __set_uninterrupted(1);
    if (find_races) find_races(__fibers.first_event, __fibers.next_event, has_order);
    __fibers.events_before += __fibers.next_event - __fibers.first_event;
    __fibers.next_event = __fibers.first_event;
    has_order = 0;
    __set_uninterrupted(was_set);
}

static __attribute__((noinline)) void handle_full_log(void) {
    __review_log();
    __check_stack();
    if (__fibers.is_uninterrupted) return;
    if (__fibers.owes_turn) __give_turn();
    if (__has_threads && pthread_self()->cancel_type == PTHREAD_CANCEL_ASYNCHRONOUS)
        pthread_testcancel();
}

void __start_log(void) {
    struct event *log = malloc((LOG_SIZE + MOST_THREADS + 1) * sizeof *log);
    if (!log) abort();
    host_thread_share(&__fibers, 0);
    __prepare_for_races();
    __review_log();
    __fibers.next_event = __fibers.first_event = log;
    log_end = log + LOG_SIZE;
    find_races = __find_races;
    __has_threads = 1;
}

/* A slice can end only where a function or a loop starts. So each of the other threads may add
   one more event before a full log is emptied, and it has room for those. */
static inline void log_event(const volatile void *address, uint32_t kind, uint32_t detail) {
    struct event *event = __fibers.next_event++;
    *event = (struct event){(uintptr_t)address, __thread_number, kind, detail};
    if (event >= log_end) handle_full_log();
}

void __log_order(int kind, const volatile void *key, uint32_t detail) {
    has_order = 1;
    log_event(key, kind, detail);
}

void __publish(const volatile void *key) { __log_order(PUBLISH, key, 0); }
void __observe(const volatile void *key) { __log_order(OBSERVE, key, 0); }

/* free calls this. */
void __forget_accesses(const void *start, size_t size) {
    if (!__has_threads) return;
    int was_set = __set_uninterrupted(1);
    __log_order(FORGET, start, size);
    __set_uninterrupted(was_set);
}

void __race_access(const void *address, uint32_t kind, const char *place) {
    log_event(address, kind, (uintptr_t)place);
}

static void log_range(const void *start, size_t size, int kind, const char *place) {
    if (size) __race_access(start, (size < 1 << 20 ? size : 1 << 20) << KIND_BITS | kind, place);
}

void *__race_memset(void *to, int byte, size_t size, const char *place) {
    log_range(to, size, WRITE, place);
    return memset(to, byte, size);
}

void *__race_memmove(void *to, const void *from, size_t size, const char *place) {
    log_range(from, size, READ, place);
    log_range(to, size, WRITE, place);
    return memmove(to, from, size);
}

void __tsan_init(void) { host_thread_share(&__fibers, 1); }

static _Thread_local long updates_until_pause, pause_interval;
static _Thread_local int has_paused;
static int pauses_left = 1500;
static unsigned seed = 1;

void __expect_overlap(void) {
    has_paused = 1;
    if (pauses_left > 0) updates_until_pause = pause_interval = 0;
}

/* Lets other threads run between the read and the write of an update such as `n++`, as they would
   on other cores. It costs real time, so it gets rarer as a thread goes on. */
static __attribute__((noinline)) void pause_in_update(void) {
    enum { RAREST = 200000, FIRST_NANOSECONDS = 30000, LATER_NANOSECONDS = 20 };
    pause_interval = __has_threads && pauses_left > 0 && pause_interval < RAREST ? 3 * pause_interval + 2 : RAREST;
    seed = seed * 1103515245 + 12345;
    updates_until_pause = pause_interval / 2 + (seed >> 8) % pause_interval;
    if (!__has_threads) return;
    pauses_left -= pauses_left > 0;
    /* The first is long enough for the next thread to be created. */
    __pause_for(has_paused ? LATER_NANOSECONDS : FIRST_NANOSECONDS);
    has_paused = 1;
}

void __race_update(const void *address, uint32_t kind, const char *place) {
    log_event(address, kind, (uintptr_t)place);
    if (--updates_until_pause < 0) pause_in_update();
}

/* Called in each round of a loop that can only end when another thread changes something. It
   lets time pass in growing steps, unless the loop is about to end. */
void __spinning(const char *place, _Bool condition, _Bool goes_on_if) {
    enum { SHORTEST = 40, LONGEST = 2000000, MOST_EVENTS_A_ROUND = 40 };
    static _Thread_local const char *last_place;
    static _Thread_local long waited, last_event;
    if (condition != goes_on_if) return (void)(last_place = NULL);
    long events = __fibers.events_before + (__fibers.next_event - __fibers.first_event) - last_event;
    int is_same_wait = place == last_place && events <= MOST_EVENTS_A_ROUND;
    for (struct event *event = __fibers.next_event; is_same_wait && events-- && event-- > __fibers.first_event;) {
        int kind = event->kind % (1 << KIND_BITS);
        long above_stack = event->address - (long)__builtin_frame_address(0);
        if (kind == ATOMIC_UPDATE || (kind == WRITE && labs(above_stack) > 1024)) is_same_wait = 0;
    }
    if (!is_same_wait) waited = 0;
    long pause = waited / 8 < LONGEST ? SHORTEST + waited / 8 : LONGEST;
    waited += pause;
    __pause_for(pause);
    last_place = place;
    last_event = __fibers.events_before + (__fibers.next_event - __fibers.first_event);
    if (pthread_self()->cancel_type == PTHREAD_CANCEL_ASYNCHRONOUS) pthread_testcancel();
}
