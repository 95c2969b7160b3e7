/* Mutexes, spin locks, condition variables and pthread_once. */
#include "internal.h"

struct mutex { int type, depth; struct lock lock; };
#define MUTEX(given) ((struct mutex *)(given))

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    *MUTEX(mutex) = (struct mutex){attributes ? attributes->__attr : PTHREAD_MUTEX_NORMAL};
    return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) { return MUTEX(mutex)->lock.owner ? EBUSY : 0; }

static int is_reentered(struct mutex *mutex) {
    return mutex->type == PTHREAD_MUTEX_RECURSIVE && __holds(&mutex->lock) && ++mutex->depth;
}

int pthread_mutex_timedlock(pthread_mutex_t *given, const struct timespec *time) {
    struct mutex *mutex = MUTEX(given);
    if (is_reentered(mutex)) return 0;
    if (mutex->type == PTHREAD_MUTEX_ERRORCHECK && __holds(&mutex->lock)) return EDEADLK;
    if (!is_valid(time)) return EINVAL;
    return __acquire(&mutex->lock, deadline_of(time), "pthread_mutex_lock") ? 0 : ETIMEDOUT;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) { return pthread_mutex_timedlock(mutex, NULL); }

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return is_reentered(MUTEX(mutex)) || __try_acquire(&MUTEX(mutex)->lock) ? 0 : EBUSY;
}

int pthread_mutex_unlock(pthread_mutex_t *given) {
    struct mutex *mutex = MUTEX(given);
    if (mutex->type != PTHREAD_MUTEX_NORMAL && !__holds(&mutex->lock)) return EPERM;
    if (mutex->depth) mutex->depth--;
    else __release(&mutex->lock);
    return 0;
}

/* A spin lock is an int, which is too small for a lock: it holds the address of one. */
#define SPIN(spin) ((struct lock *)(uintptr_t)(unsigned)*(spin))

int pthread_spin_init(pthread_spinlock_t *spin, int is_shared) {
    return (*spin = (uintptr_t)calloc(1, sizeof(struct lock))) ? 0 : ENOMEM;
}

int pthread_spin_destroy(pthread_spinlock_t *spin) { return free(SPIN(spin)), *spin = 0; }
int pthread_spin_lock(pthread_spinlock_t *spin) { return !__acquire(SPIN(spin), FOREVER, __func__); }
int pthread_spin_trylock(pthread_spinlock_t *spin) { return __try_acquire(SPIN(spin)) ? 0 : EBUSY; }
int pthread_spin_unlock(pthread_spinlock_t *spin) { return __release(SPIN(spin)), 0; }

#define WAITERS(condition) ((struct queue *)(condition))

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
    *WAITERS(condition) = (struct queue){0};
    return 0;
}

int pthread_cond_destroy(pthread_cond_t *condition) { return 0; }

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *given,
                           const struct timespec *time) {
    struct mutex *mutex = MUTEX(given);
    if (!is_valid(time)) return EINVAL;
    if (mutex->type != PTHREAD_MUTEX_NORMAL && !__holds(&mutex->lock)) return EPERM;
    UNINTERRUPTED;
    int depth = mutex->depth;
    mutex->depth = 0;
    __enqueue(WAITERS(condition));
    __release(&mutex->lock);
    int error = __await_signal(WAITERS(condition), deadline_of(time), 1, "pthread_cond_wait");
    __acquire_out_of_turn(&mutex->lock, "pthread_cond_wait");
    mutex->depth = depth;
    if (error == ECANCELED) pthread_testcancel();
    return error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return pthread_cond_timedwait(condition, mutex, NULL);
}

int pthread_cond_signal(pthread_cond_t *condition) {
    UNINTERRUPTED;
    __take_turn(condition);
    if (WAITERS(condition)->first) __signal_first(WAITERS(condition));
    return 0;
}

int pthread_cond_broadcast(pthread_cond_t *condition) {
    UNINTERRUPTED;
    __take_turn(condition);
    int count = 0;
    for (pthread_t each = WAITERS(condition)->first; each; each = each->next) count++;
    while (count-- && WAITERS(condition)->first) __signal_first(WAITERS(condition));
    return 0;
}

int pthread_once(pthread_once_t *once, void (*run)(void)) {
    enum { NEW, RUNNING, DONE };
    UNINTERRUPTED;
    if (*once == NEW) {
        *once = RUNNING;
        {
            INTERRUPTIBLE;
            run();
        }
        __give_turn();
        __publish(once);
        *once = DONE;
        __wake(once, EVERYONE);
    }
    while (*once == RUNNING) __wait(once, RUNNING, FOREVER, 0, __func__);
    __observe(once);
    return 0;
}
