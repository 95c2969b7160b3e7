/* Sharing out the iterations of a loop, and keeping them in order. */
#include "internal.h"

/* clang's numbers for schedules. An ordered loop's is 32 more. */
enum { CHUNKED = 33, STATIC, DYNAMIC, GUIDED, RUNTIME, AUTO, SIMD_CHUNKED = 45 };
enum { ORDERED = 32, TEAMS_CHUNKED = 91, TEAMS_STATIC, SCHEDULE_BITS = 0xffff, GATES = 64 };

/* What a team shares of a loop. With nowait, its threads may be in different loops of the chain. */
struct loop {
    struct loop *next;
    int threads_past, gates[GATES], waiters[GATES];
    uint64_t untaken, turn;
    int dimension_count;
    struct dimension { int64_t first, end, step; } *dimensions;
    char *is_posted;
};

static void leave(struct loop *loop, int team_size) {
    if (!loop || ++loop->threads_past < team_size) return;
    free(loop->dimensions);
    free(loop->is_posted);
    free(loop);
}

void __omp_leave_loops(struct member *member) {
    UNINTERRUPTED;
    leave(member->latest_loop, member->team->size);
}

static struct loop *enter_next_loop(struct member *member) {
    struct loop *before = member->latest_loop;
    struct loop **link = before ? &before->next : &member->team->first_loop;
    struct loop *fresh = *link ? NULL : __omp_allocate(sizeof *fresh);
    if (*link) free(fresh);
    else *link = fresh;
    member->latest_loop = *link;
    /* A doacross loop is entered twice, and stays in use through the second time. */
    if (before != member->doacross) leave(before, member->team->size);
    return member->latest_loop;
}

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* The first threads get one iteration more. Gives the size of the block. */
static uint64_t even_block(uint64_t count, uint64_t threads, uint64_t number, uint64_t *start) {
    *start = number * (count / threads) + smaller(number, count % threads);
    return count / threads + (number < count % threads);
}

struct block { uint64_t start, size, stride; int is_last; };

static struct block static_block(int schedule, uint64_t count, int64_t chunk) {
    int is_league = schedule == TEAMS_CHUNKED || schedule == TEAMS_STATIC;
    uint64_t threads = is_league ? omp_get_num_teams() : me()->team->size;
    uint64_t number = is_league ? omp_get_team_num() : me()->number, start;
    if (schedule == STATIC || schedule == TEAMS_STATIC) {
        uint64_t size = even_block(count, threads, number, &start);
        return (struct block){start, size, count, size && start + size == count};
    }
    uint64_t size = smaller(chunk > 0 ? chunk : 1, count ?: 1), chunks = (count + size - 1) / size;
    if (number >= chunks) return (struct block){count, 0, count};
    return (struct block){number * size, size, smaller(threads, chunks) * size,
                          (chunks - 1) % threads == number};
}

static void begin_share(int schedule, uint64_t first, uint64_t step, uint64_t count, int64_t chunk) {
    struct member *member = me();
    schedule &= SCHEDULE_BITS;
    if (schedule >= CHUNKED + ORDERED) schedule -= ORDERED;
    if (schedule == RUNTIME || schedule == RUNTIME + 10) { /* the second has the simd modifier */
        chunk = member->controls.chunk;
        schedule = (int[]){chunk ? CHUNKED : STATIC, DYNAMIC, GUIDED, AUTO}[member->controls.schedule - 1];
    }
    if (schedule == AUTO) schedule = STATIC;
    UNINTERRUPTED;
    member->share = (struct share){enter_next_loop(member), schedule, 0, first, step, count,
                                   chunk > 0 ? chunk : 1};
}

/* Gives the size of the thread's next chunk, which starts at its share's `iteration`. */
static uint64_t take_chunk(struct member *member) {
    struct share *share = &member->share;
    uint64_t threads = member->team->size, size = share->chunk;
    if (share->schedule == STATIC)
        return share->chunks_taken++ ? 0 : even_block(share->count, threads, member->number, &share->iteration);
    if (share->schedule == CHUNKED || share->schedule == SIMD_CHUNKED) {
        share->iteration = smaller((share->chunks_taken++ * threads + member->number) * size, share->count);
        return smaller(size, share->count - share->iteration);
    }
    UNINTERRUPTED;
    if (threads > 1) __take_turn(share->loop);
    if (member->team->cancelled_round == member->round + 1) return 0;
    uint64_t left = share->count - share->loop->untaken, part = (left + threads - 1) / threads;
    if (share->schedule == GUIDED && part > size) size = part;
    share->iteration = share->loop->untaken;
    share->loop->untaken += smaller(size, left);
    return smaller(size, left);
}

/* The compiler hands over a loop that counts upwards, with its last value included. */
#define LOOPS(suffix, type, signed_type) \
    static uint64_t count_##suffix(type first, type last, signed_type step) { \
        return last < first ? 0 : ((uint64_t)last - (uint64_t)first) / step + 1; \
    } \
    void __kmpc_for_static_init_##suffix(CALLER, int schedule, int *is_last, type *first, type *last, \
                                         signed_type *stride, signed_type step, signed_type chunk) { \
        uint64_t count = count_##suffix(*first, *last, step); \
        struct block block = static_block(schedule & SCHEDULE_BITS, count, chunk); \
        *first += block.start * step; \
        *last = *first + (block.size - 1) * step; \
        *stride = block.stride * step; \
        *is_last = block.is_last; \
    } \
    void __kmpc_dispatch_init_##suffix(CALLER, int schedule, type first, type last, \
                                       signed_type step, signed_type chunk) { \
        begin_share(schedule, first, step, count_##suffix(first, last, step), chunk); \
    } \
    int __kmpc_dispatch_next_##suffix(CALLER, int *is_last, type *first, type *last, \
                                      signed_type *step) { \
        struct share *share = &me()->share; \
        uint64_t size = take_chunk(me()); \
        if (!size) return 0; \
        *first = share->first + share->iteration * share->step; \
        *last = *first + (size - 1) * share->step; \
        *step = share->step; \
        *is_last = share->iteration + size == share->count; \
        return 1; \
    } \
    void __kmpc_dispatch_fini_##suffix(CALLER) { end_ordered_iteration(); }

static void wait_at_gate(struct loop *loop, uint64_t iteration) {
    int gate = iteration % GATES;
    loop->waiters[gate]++;
    __wait(&loop->gates[gate], loop->gates[gate], FOREVER, 0, "an OpenMP ordered region");
    loop->waiters[gate]--;
}

static void open_gate(struct loop *loop, uint64_t iteration) {
    int gate = iteration % GATES;
    loop->gates[gate]++;
    if (loop->waiters[gate]) __wake(&loop->gates[gate], EVERYONE);
}

void __kmpc_ordered(CALLER) {
    struct share *share = &me()->share;
    if (me()->team->size == 1 || !share->loop) return;
    UNINTERRUPTED;
    while (share->loop->turn < share->iteration) wait_at_gate(share->loop, share->iteration);
    __observe(&share->loop->turn);
}

void __kmpc_end_ordered(CALLER) {
    struct share *share = &me()->share;
    if (me()->team->size == 1 || !share->loop) return;
    UNINTERRUPTED;
    __take_turn(&share->loop->turn);
    __publish(&share->loop->turn);
    share->has_had_turn = 1;
    open_gate(share->loop, share->loop->turn = share->iteration + 1);
}

static void end_ordered_iteration(void) {
    struct share *share = &me()->share;
    if (!share->has_had_turn) {
        __kmpc_ordered(NULL, 0);
        __kmpc_end_ordered(NULL, 0);
    }
    share->has_had_turn = 0;
    share->iteration++;
}

LOOPS(4, int32_t, int32_t)
LOOPS(4u, uint32_t, int32_t)
LOOPS(8, int64_t, int64_t)
LOOPS(8u, uint64_t, int64_t)

void __kmpc_for_static_fini(CALLER) {}
void __kmpc_dispatch_deinit(CALLER) {}

/* `ordered depend(sink: ...)`: an iteration waits until others have posted. */
void __kmpc_doacross_init(CALLER, int count, const struct dimension *given) {
    struct dimension *dimensions = __omp_allocate(count * sizeof *dimensions);
    size_t iterations = 1;
    for (int i = 0; i < count; i++) iterations *= (dimensions[i] = given[i]).end + 1;
    char *is_posted = me()->number ? NULL : __omp_allocate(iterations);
    UNINTERRUPTED;
    struct loop *loop = enter_next_loop(me());
    me()->doacross = loop;
    if (is_posted) {
        loop->dimension_count = count;
        loop->dimensions = dimensions;
        loop->is_posted = is_posted;
        open_gate(loop, 0);
    } else {
        free(dimensions);
    }
    while (!loop->is_posted) wait_at_gate(loop, 0);
}

/* -1 if the loop has no such iteration. */
static int64_t iteration_at(const struct loop *loop, const int64_t *indexes) {
    int64_t iteration = 0;
    for (int i = 0; i < loop->dimension_count; i++) {
        if (indexes[i] < 0 || indexes[i] >= loop->dimensions[i].end) return -1;
        iteration = iteration * loop->dimensions[i].end + indexes[i];
    }
    return iteration;
}

void __kmpc_doacross_wait(CALLER, const int64_t *indexes) {
    struct loop *loop = me()->doacross;
    int64_t iteration = iteration_at(loop, indexes);
    if (iteration < 0) return;
    UNINTERRUPTED;
    while (!loop->is_posted[iteration]) wait_at_gate(loop, iteration);
    __observe(&loop->is_posted[iteration]);
}

void __kmpc_doacross_post(CALLER, const int64_t *indexes) {
    struct loop *loop = me()->doacross;
    int64_t iteration = iteration_at(loop, indexes);
    if (iteration < 0) return;
    UNINTERRUPTED;
    __take_turn(&loop->is_posted[iteration]);
    __publish(&loop->is_posted[iteration]);
    loop->is_posted[iteration] = 1;
    open_gate(loop, iteration);
}

void __kmpc_doacross_fini(CALLER) {
    struct member *member = me();
    UNINTERRUPTED;
    if (member->doacross != member->latest_loop) leave(member->doacross, member->team->size);
    member->doacross = NULL;
}
