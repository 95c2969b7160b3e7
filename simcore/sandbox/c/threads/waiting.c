/* Taking turns, waiting, and the lock that every kind of mutex is made of. */
#include <signal.h>

#include "internal.h"

_Thread_local int __thread_number, __is_exact = 1;
_Thread_local char *__stack_limit;
int __has_threads;

static _Thread_local long turns_to_skip, turns_unpaid;
static _Thread_local const volatile void *last_turn; /* the host times the hold that follows it */
static int reviews_left = 300;

/* Nothing guards the end of a thread's stack, which lies in the heap. */
void __check_stack(void) {
    volatile char here;
    if (&here < __stack_limit) __die_by(SIGSEGV);
}

void __pause_for(long nanoseconds) {
    INTERRUPTIBLE;
    __fibers.owes_turn = 0;
    host_thread_pause(nanoseconds);
}

void __give_turn(void) { __pause_for(0); }

void __take_turn(const volatile void *address) {
    if (!__has_threads) return;
    turns_unpaid++;
    if (turns_to_skip-- > 0) return;
    __check_stack();
    INTERRUPTIBLE;
    turns_to_skip = host_thread_turn(address, turns_unpaid);
    __is_exact = !turns_to_skip;
    turns_unpaid = 0;
    last_turn = address;
}

static enum outcome block(volatile int *word, int value, long deadline, int quorum,
                          const char *what, int is_lock) {
    __check_stack();
    /* The program may never come to its end, where the rest of the log is read. */
    if (reviews_left > 0 && reviews_left--) __review_log();
    INTERRUPTIBLE;
    long outcome = host_thread_wait(word, value, deadline, quorum, what, is_lock);
    if (outcome < 0) __builtin_trap(); /* a deadlock: this tells the host where the thread is */
    return outcome;
}

enum outcome __wait(volatile int *word, int value, long deadline, int quorum, const char *what) {
    turns_to_skip = 0;
    return block(word, value, deadline, quorum, what, 0);
}

void __wake(volatile int *word, int count) {
    INTERRUPTIBLE;
    host_thread_wake(word, count);
}

/* For the C library's own locks, and C++'s atomic waits. */
void __batchlab_wait(volatile int *word, int value) { __wait(word, value, FOREVER, 0, "futex"); }
void __batchlab_wake(volatile int *word) { __wake(word, EVERYONE); }

int __holds(const struct lock *lock) { return lock->owner == __thread_number + 1; }

static int take(struct lock *lock, long deadline, const char *what) {
    while (lock->owner) {
        lock->waiters++;
        enum outcome outcome = block(&lock->owner, lock->owner, deadline, 0, what, 1);
        lock->waiters--;
        if (outcome == TIMED_OUT) return 0;
        if (__holds(lock)) break;
    }
    lock->owner = __thread_number + 1;
    __observe(lock);
    return 1;
}

int __acquire(struct lock *lock, long deadline, const char *what) {
    UNINTERRUPTED;
    __take_turn(lock);
    return take(lock, deadline, what);
}

void __acquire_out_of_turn(struct lock *lock, const char *what) {
    UNINTERRUPTED;
    take(lock, FOREVER, what);
}

int __try_acquire(struct lock *lock) {
    UNINTERRUPTED;
    __take_turn(lock);
    return !lock->owner && take(lock, FOREVER, "");
}

/* The lock goes to the thread that has waited longest. But threads that skip turns only wake it,
   since a queue that never emptied would need the host at every step. */
void __release(struct lock *lock) {
    UNINTERRUPTED;
    __publish(lock);
    int tells_host = lock->waiters || last_turn == lock, hands_over = tells_host && __is_exact;
    if (!hands_over) lock->owner = 0;
    if (tells_host) {
        INTERRUPTIBLE;
        last_turn = NULL;
        host_thread_unlock(&lock->owner, hands_over);
    }
}

void __enqueue(struct queue *queue) {
    pthread_t self = pthread_self();
    self->is_signalled = 0;
    self->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = self;
    queue->last = self;
}

static void leave(struct queue *queue, pthread_t self) {
    pthread_t before = NULL, *link = &queue->first;
    for (; *link != self; link = &before->next) before = *link;
    *link = self->next;
    if (queue->last == self) queue->last = before;
}

int __await_signal(struct queue *queue, long deadline, int may_cancel, const char *what) {
    pthread_t self = pthread_self();
    int error = 0;
    self->waits_on = &self->is_signalled;
    while (self->is_signalled != 1 && !error) {
        self->is_signalled = 0; /* pthread_cancel changes it too */
        if (may_cancel && self->is_cancelled && !self->cancel_state) error = ECANCELED;
        else if (__wait(self->waits_on, 0, deadline, 0, what) == TIMED_OUT) error = ETIMEDOUT;
    }
    self->waits_on = NULL;
    if (self->is_signalled == 1) {
        __observe(&self->is_signalled);
        return 0;
    }
    leave(queue, self);
    return error;
}

void __signal_first(struct queue *queue) {
    pthread_t first = queue->first;
    queue->first = first->next;
    first->is_signalled = 1;
    __publish(&first->is_signalled);
    __wake(&first->is_signalled, 1);
}
