/* Requests: their buffers, starting them, and waiting for them. */
#include "internal.h"
#include <signal.h>

HOST(mpi_run) long host_run(const char *name, struct record **starts, long start_count,
                            struct record **waits, long wait_count, long need);
HOST(mpi_cancel) long host_cancel(struct record *record);

/* A call on the host costs the server more than anything else here, so starts travel together. */
enum { MOST_QUEUED = 64, FEW = 32 };
struct queue { int count; struct record *records[MOST_QUEUED]; };
static struct queue process_queue;
static _Thread_local struct queue thread_queue;
static _Thread_local MPI_Request spare, abandoned;

static struct queue *queue(void) {
    return __mpi_thread_level == MPI_THREAD_MULTIPLE ? &thread_queue : &process_queue;
}

void __mpi_run(struct record **waits, long count, long need) {
    struct queue *starts = queue();
    long start_count = starts->count;
    starts->count = 0;
    if (!start_count && !count) return;
    /* In a deadlock, the trap tells the host where the call came from. */
    if (host_run(__mpi_call.name, starts->records, start_count, waits, count, need) < 0)
        __builtin_trap();
}

static bool has_no_gaps(const struct piece *piece) {
    MPI_Datatype type = piece->type;
    if (!piece->count || !type->size) return true;
    return type->block_count == 1 && (piece->count == 1 || type->extent == type->size);
}

static char *first_byte(const struct piece *piece) {
    return piece->at + (piece->type->size ? piece->type->blocks[0].offset : 0);
}

void __mpi_side(struct side *side, const void *at, long count, MPI_Datatype type) {
    side->only = (struct piece){(char *)at, count, type};
    side->pieces = &side->only, side->count = 1, side->size = count * type->size;
    side->is_copy = !has_no_gaps(&side->only);
    side->bytes = side->is_copy ? NEW(char, side->size) : first_byte(&side->only);
    type->users++;
}

void __mpi_uneven_side(struct side *side, struct piece *pieces, int count) {
    *side = (struct side){.pieces = pieces, .count = count, .parts = NEW(struct block, count)};
    EACH(i, count) side->is_copy |= !has_no_gaps(pieces + i), pieces[i].type->users++;
    EACH(i, count) {
        long offset = side->is_copy ? side->size : (long)first_byte(pieces + i);
        side->parts[i] = (struct block){offset, pieces[i].count * pieces[i].type->size};
        side->size += side->parts[i].size;
    }
    if (side->is_copy) side->bytes = NEW(char, side->size);
}

void __mpi_fill(struct side *side) {
    char *packed = side->bytes;
    if (side->is_copy) EACH(i, side->count) {
        struct piece *piece = side->pieces + i;
        __mpi_pack(packed, piece->at, piece->type, piece->count * piece->type->size);
        packed += piece->count * piece->type->size;
    }
}

void __mpi_empty(struct side *side, long size) {
    char *packed = side->bytes;
    if (side->is_copy) EACH(i, side->count) {
        struct piece *piece = side->pieces + i;
        long part = LESSER(size, piece->count * piece->type->size);
        __mpi_unpack(packed, piece->at, piece->type, part);
        packed += part, size -= part;
    }
}

void __mpi_close_side(struct side *side) {
    EACH(i, side->count) __mpi_drop_type(side->pieces[i].type);
    if (side->is_copy) free(side->bytes);
    if (side->parts) free(side->parts), free(side->pieces);
}

MPI_Request __mpi_request(enum kind kind, MPI_Comm comm, int peer, long tag) {
    MPI_Request request = spare;
    if (request) spare = request->next, memset(request, 0, sizeof *request);
    else request = NEW(struct mpi_request, 1);
    request->mark = REQUEST_MARK, request->comm = comm;
    request->record.kind = kind, request->record.comm = comm->number;
    request->record.peer = peer, request->record.tag = tag;
    return request;
}

MPI_Request __mpi_finished_request(long size) {
    MPI_Request request = __mpi_request(0, &__mpi_self, 0, 0);
    request->is_active = true, request->record.state = DONE, request->record.found_size = size;
    return request;
}

static void destroy(MPI_Request request) {
    __mpi_close_side(&request->out), __mpi_close_side(&request->in);
    if (request->operands) free(request->operands);
    request->mark = 0, request->next = spare, spare = request;
}

void __mpi_start(MPI_Request request, bool is_urgent) {
    struct record *record = &request->record;
    request->is_active = true, record->state = PENDING;
    if (record->peer == MPI_PROC_NULL) {
        record->state = DONE, record->found_source = MPI_PROC_NULL, record->found_tag = MPI_ANY_TAG;
        return;
    }
    __mpi_fill(&request->out);
    struct queue *starts = queue();
    starts->records[starts->count++] = record;
    if (is_urgent || starts->count == MOST_QUEUED) __mpi_run(NULL, 0, 0);
}

static bool is_over(MPI_Request request) {
    while (request && request->record.state) request = request->next;
    return !request;
}

static bool is_active(MPI_Request request) { return request && request->is_active; }

static void describe(MPI_Request request, MPI_Status *status) {
    if (!status) return;
    struct record *record = is_active(request) ? &request->record : NULL;
    status->MPI_SOURCE = record ? record->found_source : MPI_ANY_SOURCE;
    if (status->MPI_SOURCE >= 0 && (record->kind == RECEIVE || record->kind == PROBE))
        status->MPI_SOURCE -= request->comm->remote_start;
    status->MPI_TAG = record ? record->found_tag : MPI_ANY_TAG;
    status->MPI_ERROR = record && record->state == TRUNCATED ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
    status->_cancelled = record && record->state == CANCELLED;
    status->_size = record ? record->found_size : 0;
}

/* Hands the user the outcome of a request that is over, or that is not active. */
static int conclude(MPI_Request *handle, MPI_Status *status) {
    MPI_Request request = *handle;
    describe(request, status);
    if (!is_active(request)) return MPI_SUCCESS;
    struct record *record = &request->record;
    struct side *in = &request->in;
    int code = request->next ? conclude(&request->next, NULL) : MPI_SUCCESS;
    if (record->state == BAD_ADDRESS) raise(SIGSEGV);
    if (record->state == TRUNCATED) {
        __mpi_comm(request->comm);
        code = __mpi_fail(MPI_ERR_TRUNCATE);
    } else if (request->operands) {
        int count = request->operand_count;
        __mpi_combine(request->op, in->only.type, in->only.count, request->operands, count);
        memcpy(in->bytes, request->operands + (count - 1) * in->size, in->size);
    }
    __mpi_empty(in, record->kind == RECEIVE ? record->found_size : in->size);
    request->is_active = false;
    if (!request->is_persistent) destroy(request), *handle = MPI_REQUEST_NULL;
    return code;
}

/* It goes on unobserved, and is tidied away by a later call of this function. */
void __mpi_abandon(MPI_Request request) {
    if (request->record.state) return destroy(request);
    request->next = abandoned, abandoned = request;
    long count = 0;
    struct record *waits[FEW];
    for (MPI_Request each = abandoned; each && count < FEW; each = each->next)
        waits[count++] = &each->record;
    __mpi_run(waits, count, 0);
    for (MPI_Request *link = &abandoned; count--;) {
        MPI_Request each = *link;
        if (each->record.state) *link = each->next, destroy(each);
        else link = &each->next;
    }
}

enum goal { NONE, ONE, ALL };

static int progress(int count, MPI_Request *requests, enum goal goal, bool wants_all) {
    REQUIRE(count >= 0, MPI_ERR_ARG);
    EACH(i, count) REQUIRE(!requests[i] || IS_A(requests[i], REQUEST_MARK), MPI_ERR_REQUEST);
    for (;;) {
        long pending = 0, listed = 0;
        EACH(i, count) if (is_active(requests[i])) {
            if (!wants_all && is_over(requests[i])) return __mpi_run(NULL, 0, 0), MPI_SUCCESS;
            for (MPI_Request part = requests[i]; part; part = part->next)
                pending += !part->record.state;
        }
        struct record *few[FEW], **waits = pending > FEW ? NEW(struct record *, pending) : few;
        EACH(i, count) if (is_active(requests[i]))
            for (MPI_Request part = requests[i]; part; part = part->next)
                if (!part->record.state && listed < pending) waits[listed++] = &part->record;
        __mpi_run(waits, listed, goal == ALL ? listed : LESSER(listed, (long)goal));
        if (waits != few) free(waits);
        if (goal != ONE || !listed) return MPI_SUCCESS;
    }
}

static int conclude_all(int count, MPI_Request *requests, MPI_Status *statuses) {
    int code = MPI_SUCCESS;
    EACH(i, count) if (conclude(requests + i, statuses ?
            statuses + i : NULL)) code = MPI_ERR_IN_STATUS;
    return code;
}

static int conclude_any(int count, MPI_Request *requests, int *index, int *flag,
                        MPI_Status *status) {
    *index = MPI_UNDEFINED, *flag = true;
    EACH(i, count) if (is_active(requests[i])) {
        if ((*flag = is_over(requests[i]))) return *index = i, conclude(requests + i, status);
    }
    if (*flag) describe(NULL, status);
    return MPI_SUCCESS;
}

static int conclude_some(int count, MPI_Request *requests, int *done, int *indices,
                         MPI_Status *statuses) {
    int code = MPI_SUCCESS, active = 0;
    *done = 0;
    EACH(i, count) if (is_active(requests[i]) && ++active && is_over(requests[i])) {
        if (conclude(requests + i, statuses ? statuses + *done : NULL)) code = MPI_ERR_IN_STATUS;
        indices[(*done)++] = i;
    }
    if (!active) *done = MPI_UNDEFINED;
    return code;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    ENTER;
    TRY(progress(1, request, ALL, true));
    return conclude(request, status);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    ENTER;
    return MPI_Testany(1, request, &(int){0}, flag, status);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
    ENTER;
    TRY(progress(count, requests, ALL, true));
    return conclude_all(count, requests, statuses);
}

int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses) {
    ENTER;
    TRY(progress(count, requests, NONE, true));
    *flag = true;
    EACH(i, count) *flag &= !is_active(requests[i]) || is_over(requests[i]);
    return *flag ? conclude_all(count, requests, statuses) : MPI_SUCCESS;
}

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status) {
    ENTER;
    TRY(progress(count, requests, ONE, false));
    return conclude_any(count, requests, index, &(int){0}, status);
}

int MPI_Testany(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status) {
    ENTER;
    TRY(progress(count, requests, NONE, false));
    return conclude_any(count, requests, index, flag, status);
}

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[],
                 MPI_Status *statuses) {
    ENTER;
    TRY(progress(count, requests, ONE, false));
    return conclude_some(count, requests, done, indices, statuses);
}

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[],
                 MPI_Status *statuses) {
    ENTER;
    TRY(progress(count, requests, NONE, false));
    return conclude_some(count, requests, done, indices, statuses);
}

int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status) {
    ENTER;
    TRY(progress(1, &request, NONE, true));
    if ((*flag = !is_active(request) || is_over(request))) describe(request, status);
    return MPI_SUCCESS;
}

int MPI_Request_free(MPI_Request *handle) {
    ENTER;
    MPI_Request request = *handle;
    REQUIRE(IS_A(request, REQUEST_MARK) && !request->next, MPI_ERR_REQUEST);
    /* Nobody would unpack it. */
    REQUIRE(!request->is_active || !request->in.is_copy, MPI_ERR_UNSUPPORTED_OPERATION);
    if (request->is_active) __mpi_abandon(request);
    else destroy(request);
    return *handle = MPI_REQUEST_NULL, MPI_SUCCESS;
}

int MPI_Cancel(MPI_Request *request) {
    ENTER;
    REQUIRE(IS_A(*request, REQUEST_MARK), MPI_ERR_REQUEST);
    __mpi_run(NULL, 0, 0);
    if (is_active(*request) && !is_over(*request)) host_cancel(&(*request)->record);
    return MPI_SUCCESS;
}

int MPI_Test_cancelled(const MPI_Status *status, int *flag) {
    return *flag = status->_cancelled, MPI_SUCCESS;
}
