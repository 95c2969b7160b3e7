/* OpenMP, as clang calls it: the __kmpc_ functions. Where the standard leaves a choice, this
   chooses as gcc does. Most of them begin with a place in the source and a thread's number, which
   are not needed. WebAssembly insists on each function's exact type all the same. */
#pragma once
#include <bits/fibers.h>
#include <omp.h>
#include <stdlib.h>

#define CALLER void *place, int caller

enum { MOST_LEVELS = 8 };

/* What a thread hands down to the teams that it starts. */
struct controls { int threads, is_dynamic, most_active_levels, schedule, chunk; };

struct environment {
    struct controls controls;
    int threads_at_level[MOST_LEVELS], thread_limit, can_cancel, binding, shows_affinity;
    size_t stack_size;
};

struct task {
    struct task *parent, *next, *previous; /* the last two in the team's list of ready tasks */
    struct group *group;
    int children, references, is_final, is_waiting, wakings;
    int has_destructors, runs_again;
    /* Its unfinished children that have dependences, oldest first. */
    struct task *first_dependent, *next_dependent;
    int dependents, blockers, dependence_count;
    struct dependence *dependences;
    size_t size;
} __attribute__((aligned(16)));

struct team {
    int size, level, active_level;
    struct member *parent;
    struct controls controls;
    void *body, **arguments;
    int argument_count;
    int singles, is_cancelled, cancelled_round;
    void *copied;
    struct loop *first_loop;
    struct task *oldest_ready, *newest_ready;
    int ready, idlers, news, rounds[2];
};

/* A thread's share of a loop. Its iterations are numbered from 0. */
struct share {
    struct loop *loop;
    int schedule, has_had_turn;
    uint64_t first, step, count, chunk, chunks_taken, iteration;
};

/* A thread's place in a team. */
struct member {
    struct team *team;
    int number, singles, round;
    struct controls controls;
    struct share share;
    struct loop *latest_loop, *doacross;
    struct task *task, implicit_task;
};

extern _Thread_local struct member *__omp_member;
struct member *__omp_first_member(void);
const struct environment *__omp_environment(void);
void *__omp_allocate(size_t size); /* zeros, or the end of the program */
void __omp_leave_loops(struct member *);
int __omp_run_any_task(struct team *);
int __omp_cancel_group(int cancels); /* gives whether the task's group is cancelled */
void __omp_call_body(void *body, void *number, void **arguments, int count);
_Noreturn void __omp_give_up(const char *reason);
void __omp_display_new_affinity(const struct team *);
void __omp_barrier(const char *what);

static inline struct member *me(void) { return __omp_member ?: __omp_first_member(); }
