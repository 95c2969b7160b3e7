/* Which CPUs a thread may use. That decides what it is told, but not how fast it runs. */
#include <string.h>

#include "internal.h"

int __allowed_cpus(size_t size, cpu_set_t *set);

int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *set) {
    if (!thread->cpus) return __allowed_cpus(size, set);
    memcpy(memset(set, 0, size), thread->cpus, size < sizeof *set ? size : sizeof *set);
    return 0;
}

int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *set) {
    cpu_set_t chosen;
    __allowed_cpus(sizeof chosen, &chosen);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (!CPU_ISSET_S(cpu, size, set)) CPU_CLR(cpu, &chosen);
    if (!CPU_COUNT(&chosen)) return EINVAL;
    if (!thread->cpus && !(thread->cpus = malloc(sizeof chosen))) return ENOMEM;
    return *thread->cpus = chosen, 0;
}

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set) {
    return pthread_getaffinity_np(pthread_self(), size, set);
}

int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set) {
    int error = pthread_setaffinity_np(pthread_self(), size, set);
    return error ? (errno = error, -1) : 0;
}

/* Threads are spread over the CPUs that they may use. */
int sched_getcpu(void) {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    for (int cpu = 0, skipped = __thread_number % CPU_COUNT(&set);; cpu++)
        if (CPU_ISSET(cpu, &set) && !skipped--) return cpu;
}
