/* The life of a thread. */
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "../libc/program.h"
#include "internal.h"

/* A process has little address space, so only its first threads get stacks of Linux's size. */
enum { USUAL_STACK = 8 << 20, SMALL_STACK = 256 << 10, ROOM_FOR_USUAL = 256 << 20 };
enum { STACK_MARGIN = 32 << 10 };

static struct __pthread main_thread;
static _Thread_local pthread_t self = &main_thread;
static pthread_t ended; /* detached, and so waiting to be freed by another thread */
static size_t stack_bytes;
static int others_running;
static struct queue last_to_end;

HOST(thread_reserve)(long stack_size);
__attribute__((weak)) void __end_thread_locals(void);

pthread_t pthread_self(void) { return self; }
int(pthread_equal)(pthread_t a, pthread_t b) { return a == b; }

/* WebAssembly traps on a call through a pointer of the wrong type, which C programs get away
   with elsewhere. `shape` is 3 * parameter + result, each being none, an int or a pointer. */
static void *call(void *run, void *argument, int shape) {
    int number = (long)argument;
    switch (shape) {
    case 0: return ((void (*)(void))run)(), NULL;
    case 1: return (void *)(long)((int (*)(void))run)();
    case 2: return ((void *(*)(void))run)();
    case 3: return ((void (*)(int))run)(number), NULL;
    case 4: return (void *)(long)((int (*)(int))run)(number);
    case 5: return ((void *(*)(int))run)(number);
    case 6: return ((void (*)(void *))run)(argument), NULL;
    case 7: return (void *)(long)((int (*)(void *))run)(argument);
    default: return ((void *(*)(void *))run)(argument);
    }
}

static __attribute__((noinline)) void begin(pthread_t thread, int number, int shape) {
    self = thread;
    __thread_number = number;
    __stack_limit = thread->stack + STACK_MARGIN;
    __observe(thread);
    pthread_exit(call(thread->run, thread->argument, shape));
}

static size_t program_local_bytes(void) { return (__program.thread_local_bytes + 63) & -64; }

__attribute__((export_name("thread_start"))) void __thread_start(pthread_t thread, int number,
                                                                 int shape) {
    char *locals = thread->stack + thread->stack_size;
    use_thread_locals(locals + program_local_bytes(), 1);
    __program.use_thread_locals(locals, 1);
    begin(thread, number, shape);
}

static void discard(pthread_t thread) {
    if (thread == &main_thread) return;
    __atomic_fetch_sub(&stack_bytes, thread->stack_size, __ATOMIC_RELAXED);
    free(thread->stack);
    free(thread->cpus);
    free(thread);
}

static void discard_ended(void) {
    for (pthread_t next, each = __atomic_exchange_n(&ended, NULL, __ATOMIC_RELAXED); each; each = next) {
        next = each->next;
        discard(each);
    }
}

static int start(pthread_t *out, void *(*run)(void *), void *argument, size_t size, int is_detached,
                 const cpu_set_t *cpus) {
    discard_ended();
    if (!size || size == USUAL_STACK) size = stack_bytes < ROOM_FOR_USUAL ? USUAL_STACK : SMALL_STACK;
    size = (size + 2 * STACK_MARGIN + 4095) & ~4095UL;
    host_thread_reserve(size);
    pthread_t thread = malloc(sizeof *thread);
    char *stack = aligned_alloc(4096, size + program_local_bytes() + __builtin_wasm_tls_size());
    if (!thread || !stack) return free(thread), free(stack), EAGAIN;
    *thread = (struct __pthread){.run = run, .argument = argument, .stack = stack,
                                 .stack_size = size, .is_detached = is_detached};
    __atomic_fetch_add(&stack_bytes, size, __ATOMIC_RELAXED);
    if (cpus && pthread_setaffinity_np(thread, sizeof *cpus, cpus)) return discard(thread), EINVAL;
    if (!__has_threads) __start_log();
    *out = thread;
    __publish(thread);
    if (host_thread_spawn(thread, stack + size, run, size) >= 0) return 0;
    discard(thread);
    return EAGAIN;
}

int __start_worker(void *(*run)(void *), void *argument, size_t stack_size) {
    INTERRUPTIBLE;
    pthread_t thread;
    return !start(&thread, run, argument, stack_size, 1, NULL);
}

int pthread_create(pthread_t *out, const pthread_attr_t *given, void *(*run)(void *), void *argument) {
    size_t size = 0;
    int is_detached = 0;
    if (given) {
        pthread_attr_getstacksize(given, &size);
        pthread_attr_getdetachstate(given, &is_detached);
    }
    __atomic_fetch_add(&others_running, 1, __ATOMIC_RELAXED);
    const cpu_set_t *cpus = (given ? __wanted_cpus(given) : NULL) ?: pthread_self()->cpus;
    int error = start(out, run, argument, size, is_detached, cpus);
    if (error) __atomic_fetch_sub(&others_running, 1, __ATOMIC_RELAXED);
    return error;
}

static _Noreturn void outlive_others(void) {
    {
        UNINTERRUPTED;
        __wake(&self->has_ended, EVERYONE);
        while (others_running) {
            __enqueue(&last_to_end);
            __await_signal(&last_to_end, FOREVER, 0, "pthread_exit");
        }
        __observe(&others_running);
    }
    exit(0);
}

void pthread_exit(void *result) {
    __set_uninterrupted(0);
    self->cancel_state = PTHREAD_CANCEL_DISABLE;
    while (self->cleanups) _pthread_cleanup_pop(self->cleanups, 1);
    if (self != &main_thread && __end_thread_locals) __end_thread_locals();
    __run_key_destructors();
    __give_turn(); /* nobody may see the end before its time */
    __set_uninterrupted(1);
    self->result = result;
    __publish(&self->has_ended);
    __publish(&others_running);
    if (self == &main_thread) {
        self->has_ended = 1;
        __set_uninterrupted(0);
        outlive_others();
    }
    if (!--others_running && last_to_end.first) __signal_first(&last_to_end);
    self->has_ended = 1;
    if (self->is_detached) {
        self->next = ended;
        ended = self;
    }
    /* From here on its stack may be freed, so the host wakes the thread that joins it. */
    host_thread_end(&self->has_ended, self->stack_size);
    __builtin_unreachable();
}

int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *time) {
    if (!thread) return ESRCH;
    if (thread == self) return EDEADLK;
    if (thread->is_detached || thread->is_joined) return EINVAL;
    {
        UNINTERRUPTED;
        __give_turn();
        while (!thread->has_ended) {
            pthread_testcancel();
            thread->is_joined = 1;
            self->waits_on = &thread->has_ended;
            enum outcome outcome = __wait(self->waits_on, 0, deadline_of(time), 0, "pthread_join");
            self->waits_on = NULL;
            thread->is_joined = 0;
            if (outcome == TIMED_OUT) return ETIMEDOUT;
        }
    }
    __observe(&thread->has_ended);
    if (result) *result = thread->result;
    discard(thread);
    return 0;
}

int pthread_join(pthread_t thread, void **result) {
    return pthread_timedjoin_np(thread, result, NULL);
}

int pthread_tryjoin_np(pthread_t thread, void **result) {
    int error = pthread_timedjoin_np(thread, result, &(struct timespec){0});
    return error == ETIMEDOUT ? EBUSY : error;
}

int pthread_detach(pthread_t thread) {
    UNINTERRUPTED;
    if (thread->is_detached) return EINVAL;
    thread->is_detached = 1;
    if (thread->has_ended) discard(thread);
    return 0;
}

int pthread_cancel(pthread_t thread) {
    UNINTERRUPTED;
    __give_turn();
    thread->is_cancelled = 1;
    __publish(&thread->is_cancelled);
    if (!thread->is_signalled) thread->is_signalled = -1;
    if (thread->waits_on) __wake(thread->waits_on, EVERYONE);
    return 0;
}

void pthread_testcancel(void) {
    if (!self->is_cancelled || self->cancel_state != PTHREAD_CANCEL_ENABLE) return;
    __observe(&self->is_cancelled);
    pthread_exit(PTHREAD_CANCELED);
}

static int switch_to(int *setting, int value, int *old) {
    if (value != 0 && value != 1) return EINVAL;
    if (old) *old = *setting;
    *setting = value;
    return 0;
}

int pthread_setcancelstate(int state, int *old) { return switch_to(&self->cancel_state, state, old); }
int pthread_setcanceltype(int type, int *old) { return switch_to(&self->cancel_type, type, old); }

void _pthread_cleanup_push(struct __ptcb *cleanup, void (*run)(void *), void *argument) {
    *cleanup = (struct __ptcb){run, argument, self->cleanups};
    self->cleanups = cleanup;
}

void _pthread_cleanup_pop(struct __ptcb *cleanup, int runs) {
    self->cleanups = cleanup->__next;
    if (runs) cleanup->__f(cleanup->__x);
}

int pthread_setname_np(pthread_t thread, const char *name) {
    if (strlen(name) >= sizeof thread->name) return ERANGE;
    strcpy(thread->name, name);
    return 0;
}

int pthread_getname_np(pthread_t thread, char *name, size_t size) {
    const char *known = *thread->name ? thread->name : program_invocation_short_name;
    return size < sizeof thread->name ? ERANGE : (snprintf(name, sizeof thread->name, "%s", known), 0);
}
