/* Data that each thread has its own of. */
#include "internal.h"

/* A key that is deleted and made again has a new serial number, which voids its old values. */
static struct { unsigned serial; void (*destroy)(void *); } keys[PTHREAD_KEYS_MAX];
static _Thread_local struct { unsigned serial; void *value; } values[PTHREAD_KEYS_MAX];
static unsigned serials;

int pthread_key_create(pthread_key_t *out, void (*destroy)(void *)) {
    UNINTERRUPTED;
    for (unsigned key = 0; key < PTHREAD_KEYS_MAX; key++) {
        if (keys[key].serial) continue;
        keys[key].serial = ++serials;
        keys[key].destroy = destroy;
        return *out = key, 0;
    }
    return EAGAIN;
}

static int exists(pthread_key_t key) { return key < PTHREAD_KEYS_MAX && keys[key].serial; }

int pthread_key_delete(pthread_key_t key) { return exists(key) ? keys[key].serial = 0 : EINVAL; }

void *pthread_getspecific(pthread_key_t key) {
    return exists(key) && values[key].serial == keys[key].serial ? values[key].value : NULL;
}

int pthread_setspecific(pthread_key_t key, const void *value) {
    if (!exists(key)) return EINVAL;
    values[key].serial = keys[key].serial;
    values[key].value = (void *)value;
    return 0;
}

void __run_key_destructors(void) {
    for (int round = 0; serials && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        for (unsigned key = 0; key < PTHREAD_KEYS_MAX; key++) {
            void *value = pthread_getspecific(key);
            values[key].value = NULL;
            if (value && keys[key].destroy) keys[key].destroy(value);
        }
    }
}
