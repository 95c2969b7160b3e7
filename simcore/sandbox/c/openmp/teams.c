/* Parallel regions and barriers. */
#include <stdarg.h>
#include <stdio.h>

#include "internal.h"

/* The workers of one thread's regions at one depth of nesting. They are kept between regions. */
struct pool {
    int hired, generation, wanted;
    struct team *team;
    struct pool *inner;
};

_Thread_local struct member *__omp_member;
static _Thread_local struct pool *free_pool;
static _Thread_local int threads_asked, teams_asked;
static int workers_busy, league_size = 1, league_member;

void __omp_give_up(const char *reason) {
    fprintf(stderr, "\nlibgomp: %s\n", reason);
    exit(1);
}

void *__omp_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) __omp_give_up("Out of memory");
    return memory;
}

static void join(struct member *member, struct team *team, int number) {
    *member = (struct member){team, number, .controls = team->controls, .task = &member->implicit_task};
    member->implicit_task.references = 1;
    __omp_member = member;
}

struct member *__omp_first_member(void) {
    static _Thread_local struct team team;
    static _Thread_local struct member member;
    team = (struct team){1, .controls = __omp_environment()->controls};
    join(&member, &team, 0);
    return &member;
}

static void form(struct team *team, int size) {
    struct member *parent = me();
    *team = (struct team){size, parent->team->level + 1, parent->team->active_level + (size > 1),
                          parent, parent->controls};
    int threads = team->level < MOST_LEVELS ? __omp_environment()->threads_at_level[team->level] : 0;
    if (threads) team->controls.threads = threads;
    threads_asked = 0;
}

/* Threads only meet when none is running a task and none is ready, so all tasks are done then. */
static int meet(struct member *member, int may_cancel, const char *what) {
    struct team *team = member->team;
    int size = team->size, *round = &team->rounds[member->round++ % 2];
    UNINTERRUPTED;
    for (;;) {
        if (may_cancel && team->is_cancelled) return member->round--, 1;
        if (__omp_run_any_task(team)) continue;
        if (size == 1) return 0;
        __publish(round);
        team->idlers++;
        /* After the last barrier of a region, the team may be gone. */
        if (__wait(&team->news, team->news, FOREVER, size, what) == ALL_MET) break;
        team->idlers--;
    }
    if (!member->number) team->idlers -= size;
    __observe(round);
    __expect_overlap();
    return 0;
}

static void take_part(struct team *team, int number) {
    struct member member, *outside = __omp_member;
    join(&member, team, number);
    __expect_overlap();
    {
        INTERRUPTIBLE;
        if (__omp_environment()->shows_affinity) __omp_display_new_affinity(team);
        __omp_call_body(team->body, &number, team->arguments, team->argument_count);
    }
    __omp_leave_loops(&member);
    meet(&member, 0, "the end of an OpenMP parallel region");
    __omp_member = outside;
}

struct hire { struct pool *pool; int number, generation; };

static void *work(void *given) {
    struct hire hire = *(struct hire *)given;
    struct pool *pool = hire.pool;
    free(given);
    UNINTERRUPTED;
    for (int seen = hire.generation;;) {
        while (pool->generation == seen) __wait(&pool->generation, seen, FOREVER, 0, "idle");
        seen = pool->generation;
        if (hire.number > pool->wanted) continue;
        __observe(pool);
        take_part(pool->team, hire.number);
    }
}

static void call_workers(struct pool *pool, struct team *team) {
    while (pool->hired < team->size - 1) {
        struct hire *hire = __omp_allocate(sizeof *hire);
        *hire = (struct hire){pool, ++pool->hired, pool->generation};
        if (!__start_worker(work, hire, __omp_environment()->stack_size))
            __omp_give_up("Thread creation failed: Resource temporarily unavailable");
    }
    __give_turn(); /* no worker may start before its time */
    pool->team = team;
    pool->wanted = team->size - 1;
    pool->generation++;
    __publish(pool);
    __wake(&pool->generation, EVERYONE);
}

static int size_of_new_team(void) {
    const struct member *member = me();
    if (member->team->active_level >= member->controls.most_active_levels) return 1;
    int size = threads_asked > 0 ? threads_asked : member->controls.threads;
    int most = __omp_environment()->thread_limit;
    if (member->controls.is_dynamic && omp_get_num_procs() < most) most = omp_get_num_procs();
    most -= workers_busy;
    return size <= most ? size : most > 1 ? most : 1;
}

#define COLLECT(arguments, count, last) \
    void *arguments[count + 1]; \
    va_list list; \
    va_start(list, last); \
    for (int i = 0; i < count; i++) arguments[i] = va_arg(list, void *); \
    va_end(list)

void __kmpc_fork_call(void *place, int count, void *body, ...) {
    COLLECT(arguments, count, body);
    struct pool *pool = free_pool ?: __omp_allocate(sizeof *pool);
    struct team team;
    UNINTERRUPTED;
    form(&team, size_of_new_team());
    team.body = body;
    team.arguments = arguments;
    team.argument_count = count;
    free_pool = pool->inner;
    workers_busy += team.size - 1;
    if (team.size > 1) call_workers(pool, &team);
    take_part(&team, 0);
    workers_busy -= team.size - 1;
    pool->inner = free_pool;
    free_pool = pool;
}

/* A region whose `if` is false. The compiler calls its body. */
struct alone { struct member member; struct team team; };

void __kmpc_serialized_parallel(CALLER) {
    struct alone *alone = __omp_allocate(sizeof *alone);
    form(&alone->team, 1);
    join(&alone->member, &alone->team, 0);
}

void __kmpc_end_serialized_parallel(CALLER) {
    struct member *member = me();
    __omp_leave_loops(member);
    __omp_member = member->team->parent;
    free(member);
}

/* The teams of a league run one after another, as gcc's do on the host. */
void __kmpc_fork_teams(void *place, int count, void *body, ...) {
    COLLECT(arguments, count, body);
    league_size = teams_asked > 0 ? teams_asked : 1;
    for (league_member = 0; league_member < league_size; league_member++)
        __omp_call_body(body, &(int){0}, arguments, count);
    league_size = 1;
    league_member = teams_asked = 0;
}

void __kmpc_push_num_teams(CALLER, int teams, int thread_limit) { teams_asked = teams; }
void __kmpc_push_num_threads(CALLER, int count) { threads_asked = count; }
void __kmpc_push_proc_bind(CALLER, int binding) {}
int __kmpc_global_thread_num(void *place) { return 0; }

void __omp_barrier(const char *what) { meet(me(), 0, what); }
void __kmpc_barrier(CALLER) { __omp_barrier("an OpenMP barrier"); }
int __kmpc_cancel_barrier(CALLER) { return meet(me(), 1, "an OpenMP barrier"); }

enum { PARALLEL = 1, TASKGROUP = 4 };

int __kmpc_cancellationpoint(CALLER, int construct) {
    if (!omp_get_cancellation()) return 0;
    struct member *member = me();
    __take_turn(member);
    if (construct == TASKGROUP) return __omp_cancel_group(0);
    return construct == PARALLEL ? member->team->is_cancelled
                                 : member->team->cancelled_round == member->round + 1;
}

int __kmpc_cancel(CALLER, int construct) {
    if (!omp_get_cancellation()) return 0;
    struct member *member = me();
    UNINTERRUPTED;
    __give_turn();
    if (construct == TASKGROUP) return __omp_cancel_group(1);
    if (construct != PARALLEL) return member->team->cancelled_round = member->round + 1;
    member->team->is_cancelled = 1;
    member->team->news++;
    __wake(&member->team->news, EVERYONE);
    return 1;
}

int omp_get_thread_num(void) { return me()->number; }
int omp_get_num_threads(void) { return me()->team->size; }
int omp_in_parallel(void) { return me()->team->active_level > 0; }
int omp_get_level(void) { return me()->team->level; }
int omp_get_active_level(void) { return me()->team->active_level; }
int omp_get_num_teams(void) { return league_size; }
int omp_get_team_num(void) { return league_member; }

static struct member *ancestor(int level) {
    struct member *member = me();
    while (member && member->team->level != level) member = member->team->parent;
    return member;
}

int omp_get_ancestor_thread_num(int level) { return ancestor(level) ? ancestor(level)->number : -1; }
int omp_get_team_size(int level) { return ancestor(level) ? ancestor(level)->team->size : -1; }
