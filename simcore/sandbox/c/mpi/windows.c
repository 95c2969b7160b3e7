/* One-sided communication. The host moves the data at once, so only its time is waited for. */
#include "internal.h"

HOST(mpi_share) long host_share(long comm, void *address, long size);

enum { PAGE = 65536, MOST_PENDING = 64, POSTED_TAG = 1, COMPLETED_TAG };
struct region { long base, size, unit, node; };
struct mpi_win {
    int mark, flavor, unit, model, pending_count, locks;
    bool is_fenced;
    MPI_Comm comm;
    MPI_Errhandler handler;
    struct region *regions;
    char *memory; /* if the window allocated it */
    long shared_size;
    MPI_Group origins, targets; /* between post and wait, and between start and complete */
    MPI_Request pending[MOST_PENDING];
};

static bool is_window(MPI_Win win) {
    if (!IS_A(win, WIN_MARK)) return false;
    return __mpi_blame("win", "window", win->handler, win), true;
}
#define WIN ENTER; REQUIRE(is_window(win), MPI_ERR_WIN)
#define TARGET(rank) REQUIRE(rank >= 0 && rank < win->comm->size, MPI_ERR_RANK)

static int announce(MPI_Win win, void *base, long size) {
    struct region own = {(long)base, size, win->unit, __mpi_node};
    return MPI_Allgather(&own, 4, MPI_LONG, win->regions, 4, MPI_LONG, win->comm);
}

static int create(int flavor, void *base, long size, int unit, MPI_Comm comm, MPI_Win *handle) {
    COMM(comm);
    REQUIRE(size >= 0, MPI_ERR_SIZE);
    REQUIRE(unit > 0, MPI_ERR_DISP);
    MPI_Win win = *handle = NEW(struct mpi_win, 1);
    *win = (struct mpi_win){WIN_MARK, flavor, unit, MPI_WIN_UNIFIED,
            .handler = MPI_ERRORS_ARE_FATAL,
                            .regions = NEW(struct region, comm->size)};
    TRY(MPI_Comm_create_group(comm, comm->group, 0, &win->comm));
    return announce(win, base, size);
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *win) {
    ENTER;
    return create(MPI_WIN_FLAVOR_CREATE, base, size, unit, comm, win);
}

int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win) {
    ENTER;
    return create(MPI_WIN_FLAVOR_DYNAMIC, NULL, 0, 1, comm, win);
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win) {
    ENTER;
    char *memory = *(char **)base = NEW(char, GREATER(size, 0));
    TRY(create(MPI_WIN_FLAVOR_ALLOCATE, memory, size, unit, comm, win));
    return (*win)->memory = memory, MPI_SUCCESS;
}

static char *shared_base(MPI_Win win, int rank) {
    char *base = win->memory;
    EACH(i, rank) base += win->regions[i].size;
    return base;
}

int MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                            MPI_Win *handle) {
    ENTER;
    TRY(create(MPI_WIN_FLAVOR_SHARED, NULL, size, unit, comm, handle));
    MPI_Win win = *handle;
    EACH(i, win->comm->size) {
        REQUIRE(win->regions[i].node == __mpi_node, MPI_ERR_RMA_SHARED);
        win->shared_size += win->regions[i].size;
    }
    win->shared_size = (win->shared_size / PAGE + 1) * PAGE;
    REQUIRE(win->memory = aligned_alloc(PAGE, win->shared_size), MPI_ERR_NO_MEM);
    host_share(win->comm->number, win->memory, win->shared_size);
    return announce(win, *(char **)base = shared_base(win, win->comm->rank), size);
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base) {
    WIN;
    REQUIRE(win->flavor == MPI_WIN_FLAVOR_SHARED, MPI_ERR_WIN);
    if (rank == MPI_PROC_NULL)
        for (rank = 0; rank < win->comm->size - 1 && !win->regions[rank].size;) rank++;
    TARGET(rank);
    *size = win->regions[rank].size, *unit = win->regions[rank].unit;
    return *(char **)base = shared_base(win, rank), MPI_SUCCESS;
}

/* All of a process's memory can be reached through a dynamic window. */
int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size) {
    WIN;
    REQUIRE(win->flavor == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR);
    return MPI_SUCCESS;
}

int MPI_Win_detach(MPI_Win win, const void *base) {
    WIN;
    return MPI_Win_attach(win, NULL, 0);
}

int MPI_Win_flush_all(MPI_Win win) {
    WIN;
    int count = win->pending_count;
    return win->pending_count = 0, MPI_Waitall(count, win->pending, NULL);
}

int MPI_Win_flush(int rank, MPI_Win win) { WIN; return MPI_Win_flush_all(win); }
int MPI_Win_flush_local(int rank, MPI_Win win) { WIN; return MPI_Win_flush_all(win); }
int MPI_Win_flush_local_all(MPI_Win win) { WIN; return MPI_Win_flush_all(win); }

/* A rank that polls its own window calls this, so it lets the others have a turn. */
int MPI_Win_sync(MPI_Win win) {
    WIN;
    return MPI_Iprobe(MPI_ANY_SOURCE, 0, win->comm, &(int){0}, NULL);
}

int MPI_Win_fence(int mode, MPI_Win win) {
    WIN;
    TRY(MPI_Win_flush_all(win));
    win->is_fenced = !(mode & MPI_MODE_NOSUCCEED);
    return MPI_Barrier(win->comm);
}

int MPI_Win_free(MPI_Win *handle) {
    MPI_Win win = *handle;
    WIN;
    TRY(MPI_Win_fence(0, win));
    if (win->shared_size) host_share(-1, win->memory, win->shared_size);
    MPI_Comm_free(&win->comm);
    win->mark = 0, free(win->memory), free(win->regions), free(win);
    return *handle = MPI_WIN_NULL, MPI_SUCCESS;
}

static int keep(MPI_Win win, MPI_Request request) {
    __mpi_start(win->pending[win->pending_count++] = request, true);
    return win->pending_count == MOST_PENDING ? MPI_Win_flush_all(win) : MPI_SUCCESS;
}

int MPI_Win_lock(int type, int rank, int mode, MPI_Win win) {
    WIN;
    REQUIRE(type == MPI_LOCK_SHARED || type == MPI_LOCK_EXCLUSIVE, MPI_ERR_LOCKTYPE);
    if (rank != MPI_PROC_NULL) TARGET(rank);
    win->locks++;
    TRY(keep(win, __mpi_request(LOCK, win->comm, rank, type == MPI_LOCK_EXCLUSIVE)));
    return MPI_Win_flush_all(win);
}

int MPI_Win_unlock(int rank, MPI_Win win) {
    WIN;
    if (rank != MPI_PROC_NULL) TARGET(rank);
    REQUIRE(win->locks, MPI_ERR_RMA_SYNC);
    win->locks--;
    TRY(MPI_Win_flush_all(win));
    TRY(keep(win, __mpi_request(UNLOCK, win->comm, rank, 0)));
    return MPI_Win_flush_all(win);
}

static int for_all(MPI_Win win, enum kind kind) {
    TRY(MPI_Win_flush_all(win));
    SCRATCH(MPI_Request, requests, win->comm->size);
    EACH(i, win->comm->size) __mpi_start(requests[i] = __mpi_request(kind, win->comm, i, 0), false);
    return MPI_Waitall(win->comm->size, requests, NULL);
}

int MPI_Win_lock_all(int mode, MPI_Win win) {
    WIN;
    return win->locks++, for_all(win, LOCK);
}

int MPI_Win_unlock_all(MPI_Win win) {
    WIN;
    REQUIRE(win->locks, MPI_ERR_RMA_SYNC);
    return win->locks--, for_all(win, UNLOCK);
}

/* Sends an empty message to each member of a group, or receives one from each. */
static int signal_group(MPI_Win win, MPI_Group group, int tag, bool sends) {
    GROUP(group);
    EACH(i, group->size) {
        int peer = __mpi_find(win->comm->group, group->members[i]);
        TRY(sends ? MPI_Send(NULL, 0, MPI_BYTE, peer, tag, win->comm)
                  : MPI_Recv(NULL, 0, MPI_BYTE, peer, tag, win->comm, NULL));
    }
    return MPI_SUCCESS;
}

int MPI_Win_post(MPI_Group group, int mode, MPI_Win win) {
    WIN;
    TRY(MPI_Group_union(group, MPI_GROUP_EMPTY, &win->origins));
    return signal_group(win, group, POSTED_TAG, true);
}

int MPI_Win_start(MPI_Group group, int mode, MPI_Win win) {
    WIN;
    TRY(MPI_Group_union(group, MPI_GROUP_EMPTY, &win->targets));
    return signal_group(win, group, POSTED_TAG, false);
}

int MPI_Win_complete(MPI_Win win) {
    WIN;
    REQUIRE(win->targets, MPI_ERR_RMA_SYNC);
    TRY(MPI_Win_flush_all(win));
    TRY(signal_group(win, win->targets, COMPLETED_TAG, true));
    return MPI_Group_free(&win->targets);
}

int MPI_Win_wait(MPI_Win win) {
    WIN;
    REQUIRE(win->origins, MPI_ERR_RMA_SYNC);
    TRY(signal_group(win, win->origins, COMPLETED_TAG, false));
    return MPI_Group_free(&win->origins);
}

/* Makes one operation of the host's for each block of the target. */
static int reach(enum kind kind, char *out, char *in, long size, int rank, long displacement,
                 int count, MPI_Datatype type, int reduction, MPI_Win win) {
    if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
    TARGET(rank);
    REQUIRE(win->is_fenced || win->locks || win->targets, MPI_ERR_RMA_SYNC);
    TYPE(type);
    REQUIRE(count >= 0, MPI_ERR_COUNT);
    REQUIRE(displacement >= 0, MPI_ERR_DISP);
    struct region region = win->regions[rank];
    bool is_dense = type->block_count == 1 && type->extent == type->size;
    long done = 0;
    size = LESSER(size, count * type->size);
    for (long start = displacement * region.unit; done < size; start += type->extent)
        for (long i = 0; i < type->block_count && done < size; i++) {
            long at = start + type->blocks[i].offset;
            long length = is_dense ? size : LESSER(type->blocks[i].size, size - done);
            bool is_inside = at >= 0 && at + length <= region.size;
            REQUIRE(is_inside || win->flavor == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_RANGE);
            MPI_Request request = __mpi_request(kind, win->comm, rank, region.base + at);
            struct record *record = &request->record;
            if (out) record->send = out + done,
                    record->send_size = length << (kind == COMPARE_AND_SWAP);
            if (in) record->receive = in + done, record->receive_size = length;
            record->reduction = reduction, done += length;
            TRY(keep(win, request));
        }
    return MPI_SUCCESS;
}

int MPI_Get_accumulate(const void *origin, int origin_count, MPI_Datatype origin_type,
                       void *result, int result_count, MPI_Datatype result_type, int rank,
                       MPI_Aint displacement, int count, MPI_Datatype type, MPI_Op op,
                       MPI_Win win) {
    WIN;
    TYPE(type);
    int reduction = 0;
    if (op != MPI_REPLACE && op != MPI_NO_OP) {
        REQUIRE((reduction = __mpi_reduction(op, type)) >= 0, MPI_ERR_OP);
        REQUIRE(reduction, MPI_ERR_UNSUPPORTED_OPERATION);
    }
    if (op != MPI_NO_OP) DATA(origin, origin_count, origin_type);
    if (result_count) DATA(result, result_count, result_type);
    struct side out = {0}, in = {0};
    if (op != MPI_NO_OP) __mpi_side(&out, origin, origin_count, origin_type), __mpi_fill(&out);
    if (result_count) __mpi_side(&in, result, result_count, result_type);
    long size = out.count && in.count ? LESSER(out.size, in.size) : out.size + in.size;
    enum kind kind = op == MPI_NO_OP ? GET : ACCUMULATE;
    int code = reach(kind, out.bytes, in.bytes, size, rank, displacement, count, type, reduction,
            win);
    if (!code && rank != MPI_PROC_NULL) __mpi_empty(&in, size);
    return __mpi_close_side(&out), __mpi_close_side(&in), code;
}

int MPI_Accumulate(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
                   MPI_Aint displacement, int count, MPI_Datatype type, MPI_Op op, MPI_Win win) {
    WIN;
    return MPI_Get_accumulate(origin, origin_count, origin_type, NULL, 0, NULL, rank,
            displacement, count, type, op, win);
}

int MPI_Put(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
            MPI_Aint displacement, int count, MPI_Datatype type, MPI_Win win) {
    WIN;
    return MPI_Accumulate(origin, origin_count, origin_type, rank, displacement, count, type,
            MPI_REPLACE, win);
}

int MPI_Get(void *origin, int origin_count, MPI_Datatype origin_type, int rank,
            MPI_Aint displacement, int count, MPI_Datatype type, MPI_Win win) {
    WIN;
    return MPI_Get_accumulate(NULL, 0, NULL, origin, origin_count, origin_type, rank,
            displacement, count, type, MPI_NO_OP, win);
}

int MPI_Fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank,
                     MPI_Aint displacement, MPI_Op op, MPI_Win win) {
    WIN;
    return MPI_Get_accumulate(origin, 1, type, result, 1, type, rank, displacement, 1, type, op,
            win);
}

int MPI_Compare_and_swap(const void *origin, const void *expected, void *result,
                         MPI_Datatype type, int rank, MPI_Aint displacement, MPI_Win win) {
    WIN;
    TYPE(type);
    char both[16];
    REQUIRE(type->size <= 8 && type->block_count == 1, MPI_ERR_TYPE);
    memcpy(both, origin, type->size), memcpy(both + type->size, expected, type->size);
    return reach(COMPARE_AND_SWAP, both, result, type->size, rank, displacement, 1, type, 0, win);
}

int MPI_Rput(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
             MPI_Aint displacement, int count, MPI_Datatype type, MPI_Win win,
             MPI_Request *request) {
    WIN;
    return MPI_Raccumulate(origin, origin_count, origin_type, rank, displacement, count, type,
            MPI_REPLACE, win, request);
}

int MPI_Rget(void *origin, int origin_count, MPI_Datatype origin_type, int rank,
             MPI_Aint displacement, int count, MPI_Datatype type, MPI_Win win,
             MPI_Request *request) {
    WIN;
    TRY(MPI_Get(origin, origin_count, origin_type, rank, displacement, count, type, win));
    *request = win->pending_count ? win->pending[--win->pending_count] : __mpi_finished_request(0);
    return MPI_SUCCESS;
}

int MPI_Win_get_attr(MPI_Win win, int key, void *value, int *flag) {
    WIN;
    REQUIRE(key >= MPI_WIN_BASE && key <= MPI_WIN_MODEL, MPI_ERR_KEYVAL);
    struct region *own = win->regions + win->comm->rank;
    void *values[] = {(void *)own->base, &own->size, &win->unit, &win->flavor, &win->model};
    return *(void **)value = values[key - MPI_WIN_BASE], *flag = true, MPI_SUCCESS;
}

int MPI_Win_get_group(MPI_Win win, MPI_Group *group) {
    WIN;
    return MPI_Comm_group(win->comm, group);
}

int MPI_Win_set_errhandler(MPI_Win win, MPI_Errhandler handler) {
    WIN;
    REQUIRE(handler, MPI_ERR_ARG);
    return win->handler = handler, MPI_SUCCESS;
}

int MPI_Raccumulate(const void *origin, int origin_count, MPI_Datatype origin_type, int rank,
                    MPI_Aint displacement, int count, MPI_Datatype type, MPI_Op op, MPI_Win win,
                    MPI_Request *request) {
    WIN;
    TRY(MPI_Accumulate(origin, origin_count, origin_type, rank, displacement, count, type, op, win));
    return *request = __mpi_finished_request(0), MPI_SUCCESS;
}

int MPI_Win_test(MPI_Win win, int *flag) {
    WIN;
    MPI_Group origins = win->origins;
    REQUIRE(origins, MPI_ERR_RMA_SYNC);
    GROUP(origins);
    *flag = true;
    for (int i = 0; *flag && i < origins->size; i++) {
        int peer = __mpi_find(win->comm->group, origins->members[i]);
        TRY(MPI_Iprobe(peer, COMPLETED_TAG, win->comm, flag, NULL));
    }
    return *flag ? MPI_Win_wait(win) : MPI_SUCCESS;
}
