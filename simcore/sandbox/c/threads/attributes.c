/* The settings that threads and their locks are made with. */
#include <string.h>

#include "internal.h"

struct settings {
    size_t stacksize, guardsize;
    int detachstate, inheritsched, schedpolicy, priority;
    cpu_set_t *cpus;
};
#define OF(attributes) ((struct settings *)(attributes))

int pthread_attr_init(pthread_attr_t *attributes) {
    *attributes = (pthread_attr_t){0};
    OF(attributes)->stacksize = 8 << 20;
    OF(attributes)->guardsize = 4096;
    return 0;
}

#define SETTING(name, type, is_allowed) \
    int pthread_attr_get##name(const pthread_attr_t *attributes, type *value) { \
        return *value = OF(attributes)->name, 0; \
    } \
    int pthread_attr_set##name(pthread_attr_t *attributes, type value) { \
        return is_allowed ? (OF(attributes)->name = value, 0) : EINVAL; \
    }

SETTING(stacksize, size_t, value >= 16384)
SETTING(guardsize, size_t, 1)
SETTING(detachstate, int, value == 0 || value == 1)
SETTING(inheritsched, int, value == 0 || value == 1)
SETTING(schedpolicy, int, value >= SCHED_OTHER && value <= SCHED_RR)

int pthread_attr_getschedparam(const pthread_attr_t *attributes, struct sched_param *value) {
    return value->sched_priority = OF(attributes)->priority, 0;
}

int pthread_attr_setschedparam(pthread_attr_t *attributes, const struct sched_param *value) {
    return OF(attributes)->priority = value->sched_priority, 0;
}

int pthread_attr_getscope(const pthread_attr_t *attributes, int *scope) {
    return *scope = PTHREAD_SCOPE_SYSTEM, 0;
}

int pthread_attr_setscope(pthread_attr_t *attributes, int scope) {
    return scope == PTHREAD_SCOPE_SYSTEM ? 0 : scope == PTHREAD_SCOPE_PROCESS ? ENOTSUP : EINVAL;
}

int pthread_attr_setaffinity_np(pthread_attr_t *attributes, size_t size, const cpu_set_t *set) {
    free(OF(attributes)->cpus);
    if (!(OF(attributes)->cpus = calloc(1, sizeof *set))) return ENOMEM;
    return memcpy(OF(attributes)->cpus, set, size < sizeof *set ? size : sizeof *set), 0;
}

const cpu_set_t *__wanted_cpus(const pthread_attr_t *attributes) { return OF(attributes)->cpus; }

int pthread_attr_destroy(pthread_attr_t *attributes) {
    free(OF(attributes)->cpus);
    return OF(attributes)->cpus = NULL, 0;
}

/* Linux takes no notice of it either. */
static int concurrency;
int pthread_setconcurrency(int level) { return level < 0 ? EINVAL : (concurrency = level, 0); }
int pthread_getconcurrency(void) { return concurrency; }

int pthread_getschedparam(pthread_t thread, int *policy, struct sched_param *value) {
    return *policy = SCHED_OTHER, value->sched_priority = 0;
}

/* Only root may ask for a real-time policy. */
int pthread_setschedparam(pthread_t thread, int policy, const struct sched_param *value) {
    return policy != SCHED_OTHER ? EPERM : value->sched_priority ? EINVAL : 0;
}

/* Processes cannot share these, so `fork` refuses if it is asked for. */
extern int __has_shared_locks;
#define ATTRIBUTES_OF(kind) \
    int pthread_##kind##attr_init(pthread_##kind##attr_t *attributes) { \
        return *attributes = (pthread_##kind##attr_t){0}, 0; \
    } \
    int pthread_##kind##attr_destroy(pthread_##kind##attr_t *attributes) { return 0; } \
    int pthread_##kind##attr_setpshared(pthread_##kind##attr_t *attributes, int is_shared) { \
        __has_shared_locks |= is_shared; \
        return is_shared == 0 || is_shared == 1 ? 0 : EINVAL; \
    }

ATTRIBUTES_OF(mutex)
ATTRIBUTES_OF(cond)
ATTRIBUTES_OF(rwlock)
ATTRIBUTES_OF(barrier)

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
    return type < 0 || type > PTHREAD_MUTEX_ERRORCHECK ? EINVAL : (attributes->__attr = type, 0);
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t *attributes, int *type) {
    return *type = attributes->__attr, 0;
}

int pthread_condattr_setclock(pthread_condattr_t *attributes, clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ? (attributes->__attr = clock, 0) : EINVAL;
}

int pthread_condattr_getclock(const pthread_condattr_t *attributes, clockid_t *clock) {
    return *clock = attributes->__attr, 0;
}
