/* Semaphores, barriers and read-write locks. */
#include <semaphore.h>

#include "internal.h"

struct semaphore { struct queue waiters; int value, is_shared; };
#define SEMAPHORE(given) ((struct semaphore *)(given))
#define WAITERS(semaphore) (&SEMAPHORE(semaphore)->waiters)

static int fail(int error) { return errno = error, -1; }

int sem_init(sem_t *semaphore, int is_shared, unsigned value) {
    if (value > SEM_VALUE_MAX) return fail(EINVAL);
    *SEMAPHORE(semaphore) = (struct semaphore){.value = value, .is_shared = is_shared};
    return 0;
}

int sem_destroy(sem_t *semaphore) { return 0; }

int sem_getvalue(sem_t *semaphore, int *value) {
    __take_turn(semaphore);
    return *value = SEMAPHORE(semaphore)->value, 0;
}

int sem_trywait(sem_t *semaphore) {
    UNINTERRUPTED;
    __take_turn(semaphore);
    int *count = &SEMAPHORE(semaphore)->value, seen = *count;
    do if (!seen) return fail(EAGAIN);
    while (!__atomic_compare_exchange_n(count, &seen, seen - 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    __observe(semaphore);
    return 0;
}

/* A queue cannot reach into another process, so the caller looks again and again. */
static int await_shared(sem_t *semaphore, long deadline) {
    enum { LONGEST_NAP = 20000000 };
    for (struct timespec now, nap = {0, 1000}; sem_trywait(semaphore); nanosleep(&nap, NULL)) {
        clock_gettime(CLOCK_REALTIME, &now);
        if (deadline != FOREVER && deadline_of(&now) >= deadline) return fail(ETIMEDOUT);
        if (nap.tv_nsec < LONGEST_NAP) nap.tv_nsec += nap.tv_nsec / 2;
    }
    return 0;
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    if (!is_valid(time)) return fail(EINVAL);
    if (SEMAPHORE(semaphore)->is_shared && !__has_threads)
        return await_shared(semaphore, deadline_of(time));
    pthread_testcancel();
    UNINTERRUPTED;
    __take_turn(semaphore);
    if (SEMAPHORE(semaphore)->value) {
        SEMAPHORE(semaphore)->value--;
    } else {
        __enqueue(WAITERS(semaphore));
        int error = __await_signal(WAITERS(semaphore), deadline_of(time), 1, "sem_wait");
        if (error) return pthread_testcancel(), fail(error);
    }
    __observe(semaphore);
    return 0;
}

int sem_wait(sem_t *semaphore) { return sem_timedwait(semaphore, NULL); }

int sem_post(sem_t *semaphore) {
    UNINTERRUPTED;
    __take_turn(semaphore);
    if (SEMAPHORE(semaphore)->value == SEM_VALUE_MAX) return fail(EOVERFLOW);
    __publish(semaphore);
    if (WAITERS(semaphore)->first) __signal_first(WAITERS(semaphore));
    else __atomic_fetch_add(&SEMAPHORE(semaphore)->value, 1, __ATOMIC_RELAXED);
    return 0;
}

struct barrier { int count, arrivals, rounds[2]; };

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                         unsigned count) {
    if (!count) return EINVAL;
    *(struct barrier *)barrier = (struct barrier){count};
    return 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier) { return 0; }

int pthread_barrier_wait(pthread_barrier_t *given) {
    struct barrier *barrier = (void *)given;
    UNINTERRUPTED;
    int count = barrier->count, arrival = barrier->arrivals;
    int *round = &barrier->rounds[arrival / count];
    barrier->arrivals = (arrival + 1) % (2 * count);
    __publish(round);
    __wait(round, 0, FOREVER, count, __func__);
    __observe(round);
    __expect_overlap();
    return arrival % count == count - 1 ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

struct rwlock { int readers; pthread_t writer; struct queue waiters; };
#define RWLOCK(lock) ((struct rwlock *)(lock))

/* A thread that reads already does not queue behind a writer, which may be waiting for it. */
static _Thread_local int read_locks_held;

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
    *RWLOCK(lock) = (struct rwlock){0};
    return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock) { return 0; }

static int admit(struct rwlock *lock, pthread_t thread) {
    if (lock->writer || (thread->wants_to_write && lock->readers)) return 0;
    if (thread->wants_to_write) lock->writer = thread;
    else lock->readers++;
    return 1;
}

static void admit_waiters(struct rwlock *lock) {
    while (lock->waiters.first && admit(lock, lock->waiters.first)) __signal_first(&lock->waiters);
}

static int enter(struct rwlock *lock, int writes, int waits, const struct timespec *time) {
    UNINTERRUPTED;
    pthread_t self = pthread_self();
    if (lock->writer == self) return waits ? EDEADLK : EBUSY;
    __take_turn(lock);
    self->wants_to_write = writes;
    if ((lock->waiters.first && (writes || !read_locks_held)) || !admit(lock, self)) {
        if (!waits) return EBUSY;
        __enqueue(&lock->waiters);
        const char *what = writes ? "pthread_rwlock_wrlock" : "pthread_rwlock_rdlock";
        if (__await_signal(&lock->waiters, deadline_of(time), 0, what))
            return admit_waiters(lock), ETIMEDOUT;
    }
    __observe(&lock->writer);
    if (writes) __observe(&lock->readers);
    else read_locks_held++;
    return 0;
}

#define ENTRANCES(mode, writes) \
    int pthread_rwlock_##mode(pthread_rwlock_t *lock) { return enter(RWLOCK(lock), writes, 1, NULL); } \
    int pthread_rwlock_try##mode(pthread_rwlock_t *lock) { return enter(RWLOCK(lock), writes, 0, NULL); } \
    int pthread_rwlock_timed##mode(pthread_rwlock_t *lock, const struct timespec *time) { \
        return is_valid(time) ? enter(RWLOCK(lock), writes, 1, time) : EINVAL; \
    }

ENTRANCES(rdlock, 0)
ENTRANCES(wrlock, 1)

int pthread_rwlock_unlock(pthread_rwlock_t *given) {
    struct rwlock *lock = RWLOCK(given);
    UNINTERRUPTED;
    __take_turn(lock);
    if (lock->writer) {
        __publish(&lock->writer);
        lock->writer = NULL;
    } else if (lock->readers) {
        __publish(&lock->readers);
        lock->readers--;
        read_locks_held--;
    }
    admit_waiters(lock);
    return 0;
}
