/* C11's <threads.h>, whose types have the layouts of pthreads'. */
#include <threads.h>

#include "internal.h"

static int status(int error) {
    switch (error) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ETIMEDOUT: return thrd_timedout;
    case EAGAIN: return thrd_nomem;
    default: return thrd_error;
    }
}

int thrd_create(thrd_t *thread, thrd_start_t run, void *argument) {
    return status(pthread_create(thread, NULL, (void *)run, argument));
}

int thrd_join(thrd_t thread, int *out) {
    void *result;
    int error = pthread_join(thread, &result);
    if (out && !error) *out = (long)result;
    return status(error);
}

int thrd_sleep(const struct timespec *time, struct timespec *left) { return nanosleep(time, left) ? -2 : 0; }
void thrd_exit(int result) { pthread_exit((void *)(long)result); }
int thrd_detach(thrd_t thread) { return status(pthread_detach(thread)); }
thrd_t thrd_current(void) { return pthread_self(); }
int(thrd_equal)(thrd_t a, thrd_t b) { return a == b; }
void thrd_yield(void) { sched_yield(); }
void call_once(once_flag *once, void (*run)(void)) { pthread_once(once, run); }

int mtx_init(mtx_t *mutex, int type) {
    pthread_mutexattr_t attributes = {type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : 0};
    return status(pthread_mutex_init((void *)mutex, &attributes));
}

int mtx_lock(mtx_t *mutex) { return status(pthread_mutex_lock((void *)mutex)); }
int mtx_trylock(mtx_t *mutex) { return status(pthread_mutex_trylock((void *)mutex)); }
int mtx_unlock(mtx_t *mutex) { return status(pthread_mutex_unlock((void *)mutex)); }
void mtx_destroy(mtx_t *mutex) {}

int mtx_timedlock(mtx_t *mutex, const struct timespec *time) {
    return status(pthread_mutex_timedlock((void *)mutex, time));
}

int cnd_init(cnd_t *condition) { return status(pthread_cond_init((void *)condition, NULL)); }
int cnd_signal(cnd_t *condition) { return status(pthread_cond_signal((void *)condition)); }
int cnd_broadcast(cnd_t *condition) { return status(pthread_cond_broadcast((void *)condition)); }
int cnd_wait(cnd_t *condition, mtx_t *mutex) { return cnd_timedwait(condition, mutex, NULL); }
void cnd_destroy(cnd_t *condition) {}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time) {
    return status(pthread_cond_timedwait((void *)condition, (void *)mutex, time));
}

int tss_create(tss_t *key, tss_dtor_t destroy) { return status(pthread_key_create(key, destroy)); }
int tss_set(tss_t key, void *value) { return status(pthread_setspecific(key, value)); }
void *tss_get(tss_t key) { return pthread_getspecific(key); }
void tss_delete(tss_t key) { pthread_key_delete(key); }
