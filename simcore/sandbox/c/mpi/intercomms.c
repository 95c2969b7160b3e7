/* Intercommunicators, which join two groups. Their collective operations are plain messages. */
#include "internal.h"

#define INTER(comm) do { ANY_COMM(comm); REQUIRE(comm->remote, MPI_ERR_COMM); } while (0)

/* Both groups as one. Only their members take part in making it. */
static int unite(MPI_Group first, MPI_Group second, MPI_Comm *comm) {
    MPI_Group both;
    TRY(MPI_Group_union(first, second, &both));
    REQUIRE(both->size == first->size + second->size, MPI_ERR_GROUP);
    TRY(MPI_Comm_create_group(MPI_COMM_WORLD, both, 0, comm));
    return MPI_Group_free(&both);
}

int __mpi_join(MPI_Comm local, MPI_Group remote, MPI_Comm *inter) {
    MPI_Group own = local->group;
    bool is_first = own->members[0] < remote->members[0];
    TRY(unite(is_first ? own : remote, is_first ? remote : own, inter));
    MPI_Comm comm = *inter;
    TRY(MPI_Comm_dup(comm, &comm->both));
    TRY(MPI_Comm_dup(local, &comm->local));
    free(comm->group);
    comm->group = __mpi_new_group(own->size, own->members);
    comm->rank = local->rank, comm->size = local->size, comm->handler = local->handler;
    comm->remote = remote, comm->remote_start = is_first ? own->size : 0;
    return MPI_SUCCESS;
}

int MPI_Intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag,
                         MPI_Comm *inter) {
    ENTER;
    COMM(local);
    SCRATCH(int, members, __mpi_world.size);
    int size = 0;
    if (local->rank == leader) {
        MPI_Status status;
        TRY(MPI_Sendrecv(local->group->members, local->size, MPI_INT, remote_leader, tag, members,
                         __mpi_world.size, MPI_INT, remote_leader, tag, bridge, &status));
        TRY(MPI_Get_count(&status, MPI_INT, &size));
    }
    TRY(MPI_Bcast(&size, 1, MPI_INT, leader, local));
    TRY(MPI_Bcast(members, size, MPI_INT, leader, local));
    REQUIRE(size, MPI_ERR_RANK);
    return __mpi_join(local, __mpi_new_group(size, members), inter);
}

int MPI_Intercomm_merge(MPI_Comm inter, int high, MPI_Comm *merged) {
    ENTER;
    INTER(inter);
    int is_high = !!high, is_other_high;
    TRY(MPI_Allreduce(&is_high, &is_other_high, 1, MPI_INT, MPI_MAX, inter));
    bool is_first = is_high == is_other_high ? inter->remote_start : !is_high;
    MPI_Group own = inter->group, other = inter->remote;
    TRY(unite(is_first ? own : other, is_first ? other : own, merged));
    return (*merged)->handler = inter->handler, MPI_SUCCESS;
}

int MPI_Comm_test_inter(MPI_Comm comm, int *flag) {
    ENTER;
    ANY_COMM(comm);
    return *flag = !!comm->remote, MPI_SUCCESS;
}

int MPI_Comm_remote_size(MPI_Comm comm, int *size) {
    ENTER;
    INTER(comm);
    return *size = comm->remote->size, MPI_SUCCESS;
}

int MPI_Comm_remote_group(MPI_Comm comm, MPI_Group *group) {
    ENTER;
    INTER(comm);
    return *group = __mpi_new_group(comm->remote->size, comm->remote->members), MPI_SUCCESS;
}

static int post(enum kind kind, MPI_Comm inter, int reach, struct shares shares, bool is_one_block,
                MPI_Request *requests) {
    if (reach == NOBODY) return MPI_SUCCESS;
    TYPE(shares.type);
    EACH(rank, inter->remote->size) if (reach == EVERYBODY || reach == rank) {
        long first = shares.counts ? shares.displs[rank] : rank * shares.count;
        char *at = (char *)shares.at + (is_one_block ? 0 : first * shares.type->extent);
        TRY(__mpi_message(kind, at, shares.counts ? shares.counts[rank] : shares.count, shares.type,
                          inter->remote_start + rank, 0, inter->both, requests + rank));
        __mpi_start(requests[rank], false);
    }
    return MPI_SUCCESS;
}

int __mpi_trade(MPI_Comm inter, int to, struct shares out, bool is_one_block, int from,
                struct shares in) {
    int size = inter->remote->size;
    SCRATCH(MPI_Request, requests, 2 * size);
    EACH(i, 2 * size) requests[i] = MPI_REQUEST_NULL;
    TRY(post(RECEIVE, inter, from, in, from != EVERYBODY, requests));
    TRY(post(SEND, inter, to, out, is_one_block, requests + size));
    return MPI_Waitall(2 * size, requests, NULL);
}

#define ROOTED ANY_COMM(inter); if (root == MPI_PROC_NULL) return MPI_SUCCESS; \
    REQUIRE(root == MPI_ROOT || (root >= 0 && root < inter->remote->size), MPI_ERR_ROOT)

int __mpi_spread(MPI_Comm inter, int root, struct shares out, bool is_one_block, struct shares in) {
    ROOTED;
    if (root == MPI_ROOT) return __mpi_trade(inter, EVERYBODY, out, is_one_block, NOBODY, in);
    return __mpi_trade(inter, NOBODY, out, false, root, in);
}

int __mpi_collect(MPI_Comm inter, int root, struct shares out, struct shares in) {
    ROOTED;
    if (root == MPI_ROOT) return __mpi_trade(inter, NOBODY, out, true, EVERYBODY, in);
    return __mpi_trade(inter, root, out, true, NOBODY, in);
}

/* Each group's first rank hands on its result. With MPI_UNDEFINED for a root, all ranks get one. */
int __mpi_reduce_across(MPI_Comm inter, int root, const void *sendbuf, void *recvbuf, int count,
                        MPI_Datatype type, MPI_Op op) {
    bool is_for_all = root == MPI_UNDEFINED;
    if (!is_for_all) { ROOTED; }
    const void *given = root == MPI_ROOT ? recvbuf : sendbuf;
    DATA(given, count, type);
    struct shares in = {recvbuf, count, type};
    if (root == MPI_ROOT) return __mpi_trade(inter, NOBODY, in, true, 0, in);
    SCRATCH(char, room, count * type->extent);
    char *result = room - type->lower;
    TRY(MPI_Reduce(sendbuf, result, count, type, op, 0, inter->local));
    int to = inter->rank ? NOBODY : is_for_all ? EVERYBODY : root;
    return __mpi_trade(inter, to, (struct shares){result, count, type}, true, is_for_all ? 0 : NOBODY, in);
}
