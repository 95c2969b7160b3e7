/* Work that one thread does at a time, or for all: locks, critical, reductions and single. */
#include "internal.h"

void __tsan_atomic_thread_fence(int order);

void omp_init_lock(omp_lock_t *lock) { *lock = (omp_lock_t){0}; }
void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t hint) { omp_init_lock(lock); }
void omp_destroy_lock(omp_lock_t *lock) {}
void omp_set_lock(omp_lock_t *lock) { __acquire((struct lock *)lock, FOREVER, __func__); }
void omp_unset_lock(omp_lock_t *lock) { __release((struct lock *)lock); }
int omp_test_lock(omp_lock_t *lock) { return __try_acquire((struct lock *)lock); }

struct nest_lock { struct lock lock; int depth; };

void omp_init_nest_lock(omp_nest_lock_t *lock) { *lock = (omp_nest_lock_t){0}; }
void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t hint) { omp_init_nest_lock(lock); }
void omp_destroy_nest_lock(omp_nest_lock_t *lock) {}

void omp_set_nest_lock(omp_nest_lock_t *given) {
    struct nest_lock *nest = (void *)given;
    if (!__holds(&nest->lock)) __acquire(&nest->lock, FOREVER, __func__);
    nest->depth++;
}

int omp_test_nest_lock(omp_nest_lock_t *given) {
    struct nest_lock *nest = (void *)given;
    return __holds(&nest->lock) || __try_acquire(&nest->lock) ? ++nest->depth : 0;
}

void omp_unset_nest_lock(omp_nest_lock_t *given) {
    struct nest_lock *nest = (void *)given;
    if (!--nest->depth) __release(&nest->lock);
}

void __kmpc_critical(CALLER, struct lock *lock) { __acquire(lock, FOREVER, "an OpenMP critical region"); }
void __kmpc_critical_with_hint(CALLER, struct lock *lock, int hint) { __kmpc_critical(place, caller, lock); }
void __kmpc_end_critical(CALLER, struct lock *lock) { __release(lock); }

/* 1 tells the compiled code to add its own part to the total. It adds any barrier itself. */
int __kmpc_reduce(CALLER, int count, size_t size, void *parts, void *combine, struct lock *lock) {
    __acquire_out_of_turn(lock, "an OpenMP reduction");
    return 1;
}

int __kmpc_reduce_nowait(CALLER, int count, size_t size, void *parts, void *combine, struct lock *lock)
    __attribute__((alias("__kmpc_reduce")));
void __kmpc_end_reduce(CALLER, struct lock *lock) { __release(lock); }
void __kmpc_end_reduce_nowait(CALLER, struct lock *lock) { __release(lock); }

int __kmpc_masked(CALLER, int number) { return me()->number == number; }
int __kmpc_master(CALLER) { return me()->number == 0; }
void __kmpc_end_masked(CALLER) {}
void __kmpc_end_master(CALLER) {}

int __kmpc_single(CALLER) {
    struct member *member = me();
    UNINTERRUPTED;
    if (member->singles++ < member->team->singles) return 0;
    if (member->team->size > 1) __take_turn(&member->team->singles);
    return member->singles > member->team->singles && ++member->team->singles;
}

void __kmpc_end_single(CALLER) {}

void __kmpc_copyprivate(CALLER, size_t size, void *own, void (*copy)(void *to, void *from), int did_it) {
    struct team *team = me()->team;
    if (did_it) team->copied = own;
    __omp_barrier("the end of an OpenMP single region");
    if (!did_it) copy(own, team->copied);
    __omp_barrier("the end of an OpenMP single region");
}

void __kmpc_flush(void *place) {
    static char memory;
    __tsan_atomic_thread_fence(__ATOMIC_SEQ_CST);
    __publish(&memory);
    __observe(&memory);
}
