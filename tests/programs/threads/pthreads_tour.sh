# Every kind of lock and wait, keys, cancellation, and functions of the wrong type.
cat > tour.c <<'END'
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER, again = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_cond_t never = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t rw = PTHREAD_RWLOCK_INITIALIZER;
pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_spinlock_t spin;
pthread_barrier_t meet;
pthread_key_t key;
sem_t gate;
mtx_t c11;
long by_mutex, by_spin, by_sem, by_rw, by_c11, starts;
atomic_long by_atomic, freed, serial, seen;
_Thread_local int mine = 7;
void start(void) { starts++; }
void drop(void *value) { freed += *(int *)value; free(value); }
void *count(void *number) {
    pthread_once(&once, start);
    int *own = malloc(sizeof *own);
    *own = (long)number * starts;
    pthread_setspecific(key, own);
    for (int i = 0; i < 3000; i++) {
        pthread_mutex_lock(&m); by_mutex++; pthread_mutex_unlock(&m);
        pthread_spin_lock(&spin); by_spin++; pthread_spin_unlock(&spin);
        by_atomic++; mine++;
        if (i % 10) continue;
        sem_wait(&gate); by_sem++; sem_post(&gate);
        pthread_rwlock_wrlock(&rw); by_rw++; pthread_rwlock_unlock(&rw);
        pthread_rwlock_rdlock(&rw); seen += by_rw > 0; pthread_rwlock_unlock(&rw);
        if (i % 1000 == 0) serial += pthread_barrier_wait(&meet) == PTHREAD_BARRIER_SERIAL_THREAD;
    }
    return (void *)(long)mine;
}
void unlock(void *mutex) { puts("cleaned up"); pthread_mutex_unlock(mutex); }
void *wait_forever(void *unused) {
    pthread_mutex_lock(&m);
    pthread_cleanup_push(unlock, &m);
    for (;;) pthread_cond_wait(&never, &m);
    pthread_cleanup_pop(0);
}
void *doze() { for (;;) usleep(1000); }
void takes_int(int n) { printf("given %d\n", n); }
int plain(void *n) { mtx_lock(&c11); by_c11++; mtx_unlock(&c11); return -3; }
void *last(void *unused) { usleep(20000); puts("after main"); return NULL; }
int main(void) {
    pthread_t t[4];
    void *result;
    pthread_spin_init(&spin, 0); sem_init(&gate, 0, 1); pthread_key_create(&key, drop);
    pthread_barrier_init(&meet, NULL, 4);
    for (long i = 0; i < 4; i++) pthread_create(&t[i], NULL, count, (void *)i);
    for (int i = 0; i < 4; i++) pthread_join(t[i], &result);
    printf("%ld %ld %ld %ld %ld\n", by_mutex, by_spin, by_sem, by_rw, by_atomic);
    printf("%ld %ld %ld %ld %ld %d\n", starts, freed, serial, seen, (long)result, mine);

    pthread_mutexattr_t kind;
    pthread_mutex_t checked;
    pthread_mutexattr_init(&kind); pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&checked, &kind);
    puts(strerror(pthread_mutex_unlock(&checked)));
    pthread_mutex_lock(&checked);
    printf("%d %d\n", pthread_mutex_lock(&checked) == EDEADLK, pthread_mutex_trylock(&checked) == EBUSY);
    printf("%d\n", pthread_mutex_lock(&again) + pthread_mutex_lock(&again));
    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_sec++;
    printf("%d ", pthread_cond_timedwait(&never, &checked, &soon) == ETIMEDOUT);
    sem_wait(&gate);
    printf("%d\n", sem_timedwait(&gate, &soon) == -1 && errno == ETIMEDOUT);

    pthread_create(&t[0], NULL, wait_forever, NULL);
    pthread_create(&t[1], NULL, doze, NULL);
    usleep(10000);
    for (int i = 0; i < 2; i++) {
        pthread_cancel(t[i]);
        pthread_join(t[i], &result);
        printf("cancelled %d\n", result == PTHREAD_CANCELED);
    }
    pthread_create(&t[0], NULL, (void *)takes_int, (void *)5);
    pthread_join(t[0], NULL);
    thrd_t other;
    int status;
    mtx_init(&c11, mtx_plain); thrd_create(&other, plain, NULL); plain(NULL); thrd_join(other, &status);
    printf("%d %ld\n", status, by_c11);
    pthread_attr_t detached;
    pthread_attr_init(&detached); pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    pthread_create(&t[0], &detached, last, NULL);
    pthread_exit(NULL);
}
END
gcc -O1 tour.c -o tour -pthread && ./tour
