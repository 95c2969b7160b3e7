/* Collective operations. The host does them, given each rank's packed buffers. */
#include "internal.h"

enum { UNEVEN = 1 };

#define ROOTED ENTER; COMM(comm); REQUIRE(root >= 0 && root < comm->size, MPI_ERR_ROOT); \
    bool is_root = comm->rank == root

/* `blocks` is the number of ranks that a side has equal blocks for. */
static void sends(MPI_Request request, const void *buffer, long count, MPI_Datatype type,
                  int blocks) {
    __mpi_side(&request->out, buffer, count * blocks, type);
    request->record.send_size = count * type->size;
}

static void receives(MPI_Request request, void *buffer, long count, MPI_Datatype type, int blocks) {
    __mpi_side(&request->in, buffer, count * blocks, type);
    request->record.receive_size = count * type->size;
}

/* With `types`, displacements are in bytes. Without displacements, the blocks are adjacent. */
static int uneven(struct side *side, const void *buffer, const int *counts, const int *displs,
                  MPI_Datatype type, const MPI_Datatype *types, int ranks) {
    REQUIRE(counts, MPI_ERR_COUNT);
    struct piece *pieces = NEW(struct piece, ranks);
    long next = 0;
    EACH(i, ranks) {
        MPI_Datatype each = types ? types[i] : type;
        DATA(buffer, counts[i], each);
        long offset = (displs ? displs[i] : next) * (types ? 1 : each->extent);
        pieces[i] = (struct piece){(char *)buffer + offset, counts[i], each};
        next += counts[i];
    }
    return __mpi_uneven_side(side, pieces, ranks), MPI_SUCCESS;
}

static struct piece own_piece(struct side *side, MPI_Comm comm) {
    if (side->parts) return side->pieces[comm->rank];
    long count = side->only.count / comm->size;
    MPI_Datatype type = side->only.type;
    return (struct piece){side->only.at + comm->rank * count * type->extent, count, type};
}

static int start(MPI_Request request) {
    struct record *record = &request->record;
    record->send = request->out.bytes, record->send_parts = request->out.parts;
    record->receive = request->operands ? request->operands : request->in.bytes;
    record->receive_parts = request->in.parts;
    return __mpi_start(request, IS_OUTERMOST), MPI_SUCCESS;
}

/* Starts a kind of gather, whose receiving side is ready. */
static int contribute(MPI_Request request, const void *buffer, int count, MPI_Datatype type) {
    if (buffer == MPI_IN_PLACE && request->in.count) {
        struct piece own = own_piece(&request->in, request->comm);
        sends(request, own.at, own.count, own.type, 1);
    } else {
        DATA(buffer, count, type);
        sends(request, buffer, count, type, 1);
    }
    return start(request);
}

/* Starts a kind of scatter, whose sending side is ready. */
static int take_share(MPI_Request request, void *buffer, int count, MPI_Datatype type) {
    if (buffer == MPI_IN_PLACE && request->out.count) {
        struct piece own = own_piece(&request->out, request->comm);
        receives(request, own.at, own.count, own.type, 1);
    } else {
        DATA(buffer, count, type);
        receives(request, buffer, count, type, 1);
    }
    return start(request);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    return start(*request = __mpi_request(BARRIER, comm, 0, 0));
}

int MPI_Ibcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm,
               MPI_Request *request) {
    ROOTED;
    DATA(buffer, count, type);
    *request = __mpi_request(BCAST, comm, root, 0);
    if (is_root) sends(*request, buffer, count, type, 1);
    else receives(*request, buffer, count, type, 1);
    return start(*request);
}

int MPI_Igather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                MPI_Request *request) {
    ROOTED;
    if (is_root) DATA(recvbuf, recvcount, recvtype);
    *request = __mpi_request(GATHER, comm, root, 0);
    if (is_root) receives(*request, recvbuf, recvcount, recvtype, comm->size);
    return contribute(*request, sendbuf, sendcount, sendtype);
}

int MPI_Igatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                 MPI_Comm comm, MPI_Request *request) {
    ROOTED;
    *request = __mpi_request(GATHER, comm, root, UNEVEN);
    if (is_root) TRY(uneven(&(*request)->in, recvbuf, recvcounts, displs, recvtype, NULL,
            comm->size));
    return contribute(*request, sendbuf, sendcount, sendtype);
}

int MPI_Iscatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                 MPI_Request *request) {
    ROOTED;
    if (is_root) DATA(sendbuf, sendcount, sendtype);
    *request = __mpi_request(SCATTER, comm, root, 0);
    if (is_root) sends(*request, sendbuf, sendcount, sendtype, comm->size);
    return take_share(*request, recvbuf, recvcount, recvtype);
}

int MPI_Iscatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                  MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm comm, MPI_Request *request) {
    ROOTED;
    *request = __mpi_request(SCATTER, comm, root, UNEVEN);
    if (is_root) TRY(uneven(&(*request)->out, sendbuf, sendcounts, displs, sendtype, NULL,
            comm->size));
    return take_share(*request, recvbuf, recvcount, recvtype);
}

int MPI_Iallgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    DATA(recvbuf, recvcount, recvtype);
    *request = __mpi_request(ALLGATHER, comm, 0, 0);
    receives(*request, recvbuf, recvcount, recvtype, comm->size);
    return contribute(*request, sendbuf, sendcount, sendtype);
}

int MPI_Iallgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                    const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                    MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    *request = __mpi_request(ALLGATHER, comm, 0, 0);
    TRY(uneven(&(*request)->in, recvbuf, recvcounts, displs, recvtype, NULL, comm->size));
    return contribute(*request, sendbuf, sendcount, sendtype);
}

int MPI_Ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    if (sendbuf == MPI_IN_PLACE) sendbuf = recvbuf, sendcount = recvcount, sendtype = recvtype;
    DATA(sendbuf, sendcount, sendtype);
    DATA(recvbuf, recvcount, recvtype);
    *request = __mpi_request(ALLTOALL, comm, 0, 0);
    sends(*request, sendbuf, sendcount, sendtype, comm->size);
    receives(*request, recvbuf, recvcount, recvtype, comm->size);
    return start(*request);
}

int MPI_Ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                   MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                   const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                   MPI_Request *request) {
    ENTER;
    COMM(comm);
    if (sendbuf == MPI_IN_PLACE)
        sendbuf = recvbuf, sendcounts = recvcounts, sdispls = rdispls, sendtype = recvtype;
    *request = __mpi_request(ALLTOALL, comm, 0, 0);
    TRY(uneven(&(*request)->out, sendbuf, sendcounts, sdispls, sendtype, NULL, comm->size));
    TRY(uneven(&(*request)->in, recvbuf, recvcounts, rdispls, recvtype, NULL, comm->size));
    return start(*request);
}

int MPI_Ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                   const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                   const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                   MPI_Request *request) {
    ENTER;
    COMM(comm);
    if (sendbuf == MPI_IN_PLACE)
        sendbuf = recvbuf, sendcounts = recvcounts, sdispls = rdispls, sendtypes = recvtypes;
    *request = __mpi_request(ALLTOALL, comm, 0, 0);
    TRY(uneven(&(*request)->out, sendbuf, sendcounts, sdispls, NULL, sendtypes, comm->size));
    TRY(uneven(&(*request)->in, recvbuf, recvcounts, rdispls, NULL, recvtypes, comm->size));
    return start(*request);
}

/* Starts a reduction whose sending side is ready. This rank's result has so many `operands`. */
static int combine(MPI_Request request, void *buffer, int count, MPI_Datatype type, MPI_Op op,
                   int operands) {
    REQUIRE((request->record.reduction = __mpi_reduction(op, type)) >= 0, MPI_ERR_OP);
    if (operands) {
        DATA(buffer, count, type);
        receives(request, buffer, count, type, 1);
        request->op = op, request->operand_count = operands;
        if (!request->record.reduction) request->operands = NEW(char, operands * request->in.size);
    }
    return start(request);
}

static int reduce(enum kind kind, const void *sendbuf, void *recvbuf, int count,
                  MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm, int operands,
                  MPI_Request *request) {
    if (sendbuf == MPI_IN_PLACE && (operands || kind == EXSCAN)) sendbuf = recvbuf;
    else if (kind == REDUCE && operands && count) REQUIRE(sendbuf != recvbuf, MPI_ERR_ARG);
    else if (kind == ALLREDUCE && count > 1) REQUIRE(sendbuf != recvbuf, MPI_ERR_BUFFER);
    DATA(sendbuf, count, type);
    sends(*request = __mpi_request(kind, comm, root, 0), sendbuf, count, type, 1);
    return combine(*request, recvbuf, count, type, op, operands);
}

int MPI_Ireduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
                int root, MPI_Comm comm, MPI_Request *request) {
    ROOTED;
    return reduce(REDUCE, sendbuf, recvbuf, count, type, op, root, comm, is_root * comm->size,
            request);
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    return reduce(ALLREDUCE, sendbuf, recvbuf, count, type, op, 0, comm, comm->size, request);
}

int MPI_Iscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    return reduce(SCAN, sendbuf, recvbuf, count, type, op, 0, comm, comm->rank + 1, request);
}

int MPI_Iexscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
                MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    return reduce(EXSCAN, sendbuf, recvbuf, count, type, op, 0, comm, comm->rank, request);
}

int MPI_Ireduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                        MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    TYPE(type);
    if (sendbuf == MPI_IN_PLACE) sendbuf = recvbuf;
    *request = __mpi_request(REDUCE_SCATTER, comm, 0, 0);
    TRY(uneven(&(*request)->out, sendbuf, recvcounts, NULL, type, NULL, comm->size));
    (*request)->record.send_size = (*request)->out.size;
    return combine(*request, recvbuf, recvcounts[comm->rank], type, op, comm->size);
}

int MPI_Ireduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount,
                              MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    SCRATCH(int, counts, comm->size);
    EACH(i, comm->size) counts[i] = recvcount;
    TRY(MPI_Ireduce_scatter(sendbuf, recvbuf, counts, type, op, comm, request));
    if (IS_OUTERMOST) __mpi_run(NULL, 0, 0);
    return MPI_SUCCESS;
}

/* What a call does on an intercommunicator. */
#define ACROSS(call) if (IS_INTER(comm)) { ENTER; return call; }
#define BLOCKS(...) ((struct shares){__VA_ARGS__})
#define OUT BLOCKS(sendbuf, sendcount, sendtype)
#define IN BLOCKS(recvbuf, recvcount, recvtype)
#define UNEVEN_OUT(displs) BLOCKS(sendbuf, 0, sendtype, sendcounts, displs)
#define UNEVEN_IN(displs) BLOCKS(recvbuf, 0, recvtype, recvcounts, displs)

int MPI_Barrier(MPI_Comm comm) {
    ACROSS(MPI_Barrier(comm->both));
    BLOCKING(MPI_Ibarrier(comm, &request), NULL);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    ACROSS(__mpi_spread(comm, root, BLOCKS(buffer, count, type), true, BLOCKS(buffer, count, type)));
    BLOCKING(MPI_Ibcast(buffer, count, type, root, comm, &request), NULL);
}

int MPI_Gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
               int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
    ACROSS(__mpi_collect(comm, root, OUT, IN));
    BLOCKING(MPI_Igather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm,
            &request), NULL);
}

int MPI_Gatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                MPI_Comm comm) {
    ACROSS(__mpi_collect(comm, root, OUT, UNEVEN_IN(displs)));
    BLOCKING(MPI_Igatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype,
            root, comm, &request), NULL);
}

int MPI_Scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
    ACROSS(__mpi_spread(comm, root, OUT, false, IN));
    BLOCKING(MPI_Iscatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm,
            &request), NULL);
}

int MPI_Scatterv(const void *sendbuf, const int sendcounts[], const int displs[],
                 MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                 int root, MPI_Comm comm) {
    ACROSS(__mpi_spread(comm, root, UNEVEN_OUT(displs), false, IN));
    BLOCKING(MPI_Iscatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype,
            root, comm, &request), NULL);
}

int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    ACROSS(__mpi_trade(comm, EVERYBODY, OUT, true, EVERYBODY, IN));
    BLOCKING(MPI_Iallgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm,
            &request), NULL);
}

int MPI_Allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                   const int recvcounts[], const int displs[], MPI_Datatype recvtype,
                   MPI_Comm comm) {
    ACROSS(__mpi_trade(comm, EVERYBODY, OUT, true, EVERYBODY, UNEVEN_IN(displs)));
    BLOCKING(MPI_Iallgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype,
            comm, &request), NULL);
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    ACROSS(__mpi_trade(comm, EVERYBODY, OUT, false, EVERYBODY, IN));
    BLOCKING(MPI_Ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm,
            &request), NULL);
}

int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                  const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
    ACROSS(__mpi_trade(comm, EVERYBODY, UNEVEN_OUT(sdispls), false, EVERYBODY, UNEVEN_IN(rdispls)));
    BLOCKING(MPI_Ialltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
            recvtype, comm, &request), NULL);
}

int MPI_Alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                  const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                  const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm) {
    BLOCKING(MPI_Ialltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls,
            recvtypes, comm, &request), NULL);
}

int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
               int root, MPI_Comm comm) {
    ACROSS(__mpi_reduce_across(comm, root, sendbuf, recvbuf, count, type, op));
    BLOCKING(MPI_Ireduce(sendbuf, recvbuf, count, type, op, root, comm, &request), NULL);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    ACROSS(__mpi_reduce_across(comm, MPI_UNDEFINED, sendbuf, recvbuf, count, type, op));
    BLOCKING(MPI_Iallreduce(sendbuf, recvbuf, count, type, op, comm, &request), NULL);
}

int MPI_Scan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
             MPI_Comm comm) {
    BLOCKING(MPI_Iscan(sendbuf, recvbuf, count, type, op, comm, &request), NULL);
}

int MPI_Exscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm) {
    BLOCKING(MPI_Iexscan(sendbuf, recvbuf, count, type, op, comm, &request), NULL);
}

int MPI_Reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[],
                       MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    BLOCKING(MPI_Ireduce_scatter(sendbuf, recvbuf, recvcounts, type, op, comm, &request), NULL);
}

int MPI_Reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype type,
                             MPI_Op op, MPI_Comm comm) {
    BLOCKING(MPI_Ireduce_scatter_block(sendbuf, recvbuf, recvcount, type, op, comm, &request),
            NULL);
}
