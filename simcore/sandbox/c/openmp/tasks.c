/* Tasks. A team has one list of those that are ready. */
#include <string.h>

#include "internal.h"

/* Past these, a new task is run at once, or its maker first helps with the older ones. */
enum { MOST_READY_A_THREAD = 64, MOST_DEPENDENTS = 256 };
enum { IS_FINAL = 2, HAS_DESTRUCTORS = 8 };
enum { ONLY_READS = 1, ALL_MEMORY = 0x80 };

/* The compiler's part of a task, which follows ours. Its private variables come next. */
struct body {
    void *shared;
    int (*run)(int caller, struct body *);
    int part;
    int (*destroy)(int caller, struct body *);
};
struct dependence { char *address; size_t size; uint8_t flags; };

struct reduction {
    char *total, *original;
    size_t size;
    void (*start)(void *own, void *original), (*destroy)(void *own), (*combine)(void *total, void *own);
    int flags;
};

struct group {
    struct group *outer;
    struct task *owner;
    int tasks, is_cancelled, reduction_count;
    struct reduction *reductions;
    char **copies; /* of each reduction, for each thread */
};

static struct body *body_of(struct task *task) { return (struct body *)(task + 1); }
static struct task *task_of(struct body *body) { return (struct task *)body - 1; }

static void rouse(struct task *task) {
    if (!task->is_waiting) return;
    task->is_waiting = 0;
    task->wakings++;
    __wake(&task->wakings, 1);
}

static void make_ready(struct team *team, struct task *task) {
    task->previous = team->newest_ready;
    *(task->previous ? &task->previous->next : &team->oldest_ready) = task;
    team->newest_ready = task;
    team->ready++;
    team->news++;
}

static void call_idlers(struct team *team, int count) {
    if (count && team->idlers > 0) __wake(&team->news, count);
}

static int conflict(const struct task *one, const struct task *other) {
    for (int i = 0; i < one->dependence_count; i++) {
        for (int j = 0; j < other->dependence_count; j++) {
            const struct dependence *a = &one->dependences[i], *b = &other->dependences[j];
            if ((a->flags | b->flags) & ALL_MEMORY) return 1;
            if (a->address == b->address && (a->flags | b->flags) != ONLY_READS) return 1;
        }
    }
    return 0;
}

/* Gives how many tasks this has made ready. */
static int release_dependents(struct team *team, struct task *task) {
    struct task **link = &task->parent->first_dependent;
    int released = 0;
    while (*link != task) link = &(*link)->next_dependent;
    *link = task->next_dependent;
    task->parent->dependents--;
    for (int i = 0; i < task->dependence_count; i++) __publish(task->dependences[i].address);
    for (struct task *later = *link; later; later = later->next_dependent)
        if (conflict(task, later) && !--later->blockers && later->size) make_ready(team, later), released++;
    return released;
}

static void drop(struct task *task) {
    while (!--task->references) {
        struct task *parent = task->parent;
        free(task->dependences);
        free(task);
        task = parent;
    }
}

static void begin(struct task *task) {
    me()->task = task;
    __observe(task);
    for (int i = 0; i < task->dependence_count; i++) __observe(task->dependences[i].address);
}

static void finish(struct task *task, struct task *resumed) {
    struct team *team = me()->team;
    if (task->has_destructors) body_of(task)->destroy(0, body_of(task));
    UNINTERRUPTED;
    if (team->size > 1) __take_turn(task);
    me()->task = resumed;
    struct task *parent = task->parent, *owner = NULL;
    int released = task->dependences ? release_dependents(team, task) : 0;
    __publish(&parent->children);
    if (task->group) __publish(task->group);
    if (task->group && (!--task->group->tasks || released)) owner = task->group->owner;
    int is_news_to_parent = !--parent->children || task->dependences;
    if (owner) rouse(owner);
    if (is_news_to_parent) rouse(parent);
    call_idlers(team, released);
    drop(task);
}

static int is_cancelled(const struct group *group) {
    return group && (group->is_cancelled || is_cancelled(group->outer));
}

static void run(struct task *task) {
    struct task *resumed = me()->task;
    INTERRUPTIBLE;
    begin(task);
    task->runs_again = !is_cancelled(task->group);
    while (task->runs_again--) body_of(task)->run(0, body_of(task));
    finish(task, resumed);
}

static int run_if_any(struct team *team, struct task *task) {
    if (!task) return 0;
    *(task->previous ? &task->previous->next : &team->oldest_ready) = task->next;
    *(task->next ? &task->next->previous : &team->newest_ready) = task->previous;
    team->ready--;
    run(task);
    return 1;
}

int __omp_run_any_task(struct team *team) { return run_if_any(team, team->oldest_ready); }

static int descends(const struct task *task, const struct task *ancestor) {
    while (task && task != ancestor) task = task->parent;
    return task != NULL;
}

/* A task that waits may only run its own descendants, or it could block one that it waits for. */
static void help_until(const int *count, int most, const char *what) {
    struct team *team = me()->team;
    struct task *self = me()->task;
    while (*count > most) {
        struct task *found = team->newest_ready;
        while (found && !descends(found, self)) found = found->previous;
        if (run_if_any(team, found)) continue;
        self->is_waiting = 1;
        __wait(&self->wakings, self->wakings, FOREVER, 0, what);
        self->is_waiting = 0;
    }
}

struct body *__kmpc_omp_task_alloc(CALLER, int flags, size_t size, size_t shared_size, void *routine) {
    size = (size + 15) & ~15UL;
    struct task *task = __omp_allocate(sizeof *task + size + shared_size);
    task->size = sizeof *task + size + shared_size;
    task->is_final = flags & IS_FINAL || me()->task->is_final;
    task->has_destructors = flags & HAS_DESTRUCTORS;
    body_of(task)->shared = (char *)body_of(task) + size;
    body_of(task)->run = routine;
    return body_of(task);
}

static void adopt(struct task *task) {
    struct task *parent = task->parent = me()->task;
    task->references = 1;
    parent->references++;
    parent->children++;
    if ((task->group = parent->group)) task->group->tasks++;
    __publish(task);
}

/* Puts the task behind its siblings that have dependences, and counts those that it waits for. */
static void line_up(struct task *task) {
    struct task **link = &task->parent->first_dependent;
    for (; *link; link = &(*link)->next_dependent) task->blockers += conflict(*link, task);
    *link = task;
    task->parent->dependents++;
}

static void submit(struct task *task, int may_defer) {
    struct team *team = me()->team;
    UNINTERRUPTED;
    if (task->dependences) help_until(&me()->task->dependents, MOST_DEPENDENTS, "an OpenMP task");
    if (team->size > 1) __take_turn(&team->ready);
    adopt(task);
    if (task->dependences) line_up(task);
    if (task->blockers) return;
    if (may_defer && team->size > 1 && !task->parent->is_final &&
        team->ready < MOST_READY_A_THREAD * team->size) {
        make_ready(team, task);
        call_idlers(team, 1);
    } else {
        run(task);
    }
}

int __kmpc_omp_task(CALLER, struct body *body) {
    /* An untied task submits itself again, to go on with its next part. */
    if (task_of(body) == me()->task) task_of(body)->runs_again = 1;
    else submit(task_of(body), 1);
    return 0;
}

int __kmpc_omp_task_with_deps(CALLER, struct body *body, int count, struct dependence *dependences,
                              int unaliased_count, void *unaliased) {
    struct task *task = task_of(body);
    size_t size = count * sizeof *dependences;
    task->dependences = memcpy(__omp_allocate(size + 1), dependences, size);
    task->dependence_count = count;
    submit(task, 1);
    return 0;
}

void __kmpc_omp_taskwait_deps_51(CALLER, int count, struct dependence *dependences,
                                 int unaliased_count, void *unaliased, int is_nowait) {
    /* It has no size, so it is never made ready. */
    struct task marker = {me()->task, .dependences = dependences, .dependence_count = count};
    UNINTERRUPTED;
    line_up(&marker);
    help_until(&marker.blockers, 0, "an OpenMP taskwait");
    for (int i = 0; i < count; i++) __observe(dependences[i].address);
    release_dependents(me()->team, &marker);
}

/* A task whose `if` is false. The compiler calls its body. */
void __kmpc_omp_task_begin_if0(CALLER, struct body *body) {
    UNINTERRUPTED;
    adopt(task_of(body));
    begin(task_of(body));
}

void __kmpc_omp_task_complete_if0(CALLER, struct body *body) {
    struct task *task = task_of(body);
    while (task->runs_again--) body->run(0, body);
    finish(task, task->parent);
}

int __kmpc_omp_taskwait(CALLER) {
    UNINTERRUPTED;
    help_until(&me()->task->children, 0, "an OpenMP taskwait");
    __observe(&me()->task->children);
    return 0;
}

int __kmpc_omp_taskyield(CALLER, int part) { return __take_turn(me()), 0; }
int omp_in_final(void) { return me()->task->is_final; }

void __kmpc_taskgroup(CALLER) {
    struct group *group = __omp_allocate(sizeof *group);
    *group = (struct group){me()->task->group, me()->task};
    me()->task->group = group;
}

void __kmpc_end_taskgroup(CALLER) {
    struct group *group = me()->task->group;
    {
        UNINTERRUPTED;
        help_until(&group->tasks, 0, "the end of an OpenMP taskgroup");
        __observe(group);
    }
    for (int i = 0; i < group->reduction_count * me()->team->size; i++) {
        struct reduction *reduction = &group->reductions[i % group->reduction_count];
        if (!group->copies[i]) continue;
        reduction->combine(reduction->total, group->copies[i]);
        if (reduction->destroy) reduction->destroy(group->copies[i]);
        free(group->copies[i]);
    }
    me()->task->group = group->outer;
    free(group->reductions);
    free(group->copies);
    free(group);
}

int __omp_cancel_group(int cancels) {
    struct group *group = me()->task->group;
    if (group && cancels) group->is_cancelled = 1;
    return is_cancelled(group);
}

struct group *__kmpc_taskred_init(int caller, int count, struct reduction *reductions) {
    struct group *group = me()->task->group;
    size_t size = count * sizeof *reductions;
    group->reduction_count = count;
    group->reductions = memcpy(__omp_allocate(size), reductions, size);
    group->copies = __omp_allocate(count * me()->team->size * sizeof *group->copies);
    return group;
}

struct group *__kmpc_taskred_modifier_init(CALLER, int is_loop, int count, struct reduction *reductions) {
    __kmpc_taskgroup(place, caller);
    return __kmpc_taskred_init(caller, count, reductions);
}

void __kmpc_task_reduction_modifier_fini(CALLER, int is_loop) { __kmpc_end_taskgroup(place, caller); }

/* A task may know a reduction's variable by another thread's copy of it. */
static int is_known_as(const struct group *group, int index, const char *variable) {
    for (int thread = 0; thread < me()->team->size; thread++)
        if (group->copies[thread * group->reduction_count + index] == variable) return 1;
    return group->reductions[index].total == variable || group->reductions[index].original == variable;
}

void *__kmpc_task_reduction_get_th_data(int caller, struct group *group, char *variable) {
    for (group = group ?: me()->task->group; group; group = group->outer) {
        for (int i = 0; i < group->reduction_count; i++) {
            if (!is_known_as(group, i, variable)) continue;
            struct reduction *reduction = &group->reductions[i];
            char **copy = &group->copies[me()->number * group->reduction_count + i];
            if (*copy) return *copy;
            *copy = __omp_allocate(reduction->size);
            if (reduction->start) reduction->start(*copy, reduction->original ?: reduction->total);
            return *copy;
        }
    }
    __omp_give_up("couldn't find matching task_reduction or reduction with task modifier");
}

enum { BY_GRAINSIZE = 1, BY_COUNT = 2 };

/* Each task is a copy of `pattern`, in which `first` and `last` lie. The compiler adds the group. */
void __kmpc_taskloop_5(CALLER, struct body *pattern, int may_defer, int64_t *first, int64_t *last,
                       int64_t step, int has_no_group, int rule, int64_t amount, int is_strict,
                       void (*copy_privates)(struct body *to, struct body *from, int is_last)) {
    struct task *original = task_of(pattern);
    int64_t count = *last < *first ? 0 : (*last - *first) / step + 1, start = *first;
    int64_t grain = rule == BY_GRAINSIZE && amount > 0 ? amount : 0;
    int64_t tasks = grain ? (count + (is_strict ? grain - 1 : 0)) / grain ?: 1
                          : rule == BY_COUNT && amount > 0 ? amount : me()->team->size;
    if (tasks > count) tasks = count;
    for (int64_t i = 0; i < tasks; i++) {
        int64_t size = count / tasks + (i < count % tasks);
        if (grain && is_strict) size = i < tasks - 1 ? grain : count - i * grain;
        *first = start;
        *last = start + (size - 1) * step;
        start += size * step;
        struct task *task = memcpy(__omp_allocate(original->size), original, original->size);
        body_of(task)->shared = (char *)task + ((char *)pattern->shared - (char *)original);
        if (copy_privates) copy_privates(body_of(task), pattern, i == tasks - 1);
        submit(task, may_defer);
    }
    if (original->has_destructors) pattern->destroy(0, pattern);
    free(original);
}

void __kmpc_taskloop(CALLER, struct body *pattern, int may_defer, int64_t *first, int64_t *last,
                     int64_t step, int has_no_group, int rule, int64_t amount, void *copy_privates) {
    __kmpc_taskloop_5(place, caller, pattern, may_defer, first, last, step, has_no_group, rule,
                      amount, 0, copy_privates);
}
