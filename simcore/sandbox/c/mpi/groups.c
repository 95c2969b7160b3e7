/* Groups, and the communicators that are made of them. */
#include "internal.h"

HOST(mpi_comm) long host_comm(long parent, const long *members, long count);

static struct mpi_group empty = {GROUP_MARK};

MPI_Group __mpi_group(MPI_Group handle) {
    return handle == MPI_GROUP_EMPTY ? &empty : IS_A(handle, GROUP_MARK) ? handle : NULL;
}

/* Without `members`, they count from 0. */
MPI_Group __mpi_new_group(int size, const int *members) {
    if (!size) return MPI_GROUP_EMPTY;
    MPI_Group group = __mpi_alloc(sizeof *group + size * sizeof(int));
    group->mark = GROUP_MARK, group->size = size;
    EACH(i, size) group->members[i] = members ? members[i] : i;
    return group;
}

int __mpi_find(MPI_Group group, int member) {
    if (member < group->size && group->members[member] == member) return member;
    EACH(i, group->size) if (group->members[i] == member) return i;
    return MPI_UNDEFINED;
}

int MPI_Group_size(MPI_Group group, int *size) {
    ENTER;
    GROUP(group);
    return *size = group->size, MPI_SUCCESS;
}

int MPI_Group_rank(MPI_Group group, int *rank) {
    ENTER;
    GROUP(group);
    return *rank = __mpi_find(group, __mpi_world.rank), MPI_SUCCESS;
}

int MPI_Group_free(MPI_Group *handle) {
    ENTER;
    MPI_Group group = *handle;
    GROUP(group);
    if (group != &empty) group->mark = 0, free(group);
    return *handle = MPI_GROUP_NULL, MPI_SUCCESS;
}

int MPI_Group_incl(MPI_Group group, int count, const int ranks[], MPI_Group *newgroup) {
    ENTER;
    GROUP(group);
    REQUIRE(count >= 0 && count <= group->size, MPI_ERR_RANK);
    SCRATCH(int, members, count);
    EACH(i, count) {
        REQUIRE(ranks[i] >= 0 && ranks[i] < group->size, MPI_ERR_RANK);
        members[i] = group->members[ranks[i]];
    }
    return *newgroup = __mpi_new_group(count, members), MPI_SUCCESS;
}

/* The members of `start`, and then those of `group` that are in `other`, or that are not. */
static int sift(MPI_Group start, MPI_Group group, MPI_Group other, bool are_in,
                MPI_Group *newgroup) {
    GROUP(start);
    GROUP(group);
    GROUP(other);
    SCRATCH(int, members, start->size + group->size);
    int count = start->size;
    memcpy(members, start->members, count * sizeof(int));
    EACH(i, group->size)
        if ((__mpi_find(other, group->members[i]) != MPI_UNDEFINED) == are_in)
            members[count++] = group->members[i];
    return *newgroup = __mpi_new_group(count, members), MPI_SUCCESS;
}

int MPI_Group_union(MPI_Group first, MPI_Group second, MPI_Group *newgroup) {
    ENTER;
    return sift(first, second, first, false, newgroup);
}

int MPI_Group_intersection(MPI_Group first, MPI_Group second, MPI_Group *newgroup) {
    ENTER;
    return sift(&empty, first, second, true, newgroup);
}

int MPI_Group_difference(MPI_Group first, MPI_Group second, MPI_Group *newgroup) {
    ENTER;
    return sift(&empty, first, second, false, newgroup);
}

static int without(MPI_Group group, MPI_Group unwanted, MPI_Group *newgroup) {
    TRY(MPI_Group_difference(group, unwanted, newgroup));
    return MPI_Group_free(&unwanted);
}

int MPI_Group_excl(MPI_Group group, int count, const int ranks[], MPI_Group *newgroup) {
    ENTER;
    TRY(MPI_Group_incl(group, count, ranks, newgroup));
    return without(group, *newgroup, newgroup);
}

int MPI_Group_range_incl(MPI_Group group, int count, int ranges[][3], MPI_Group *newgroup) {
    ENTER;
    GROUP(group);
    SCRATCH(int, ranks, group->size);
    int found = 0;
    EACH(i, count) {
        int last = ranges[i][1], step = ranges[i][2];
        REQUIRE(step, MPI_ERR_RANK);
        for (int rank = ranges[i][0]; step > 0 ? rank <= last : rank >= last; rank += step) {
            REQUIRE(found < group->size, MPI_ERR_RANK);
            ranks[found++] = rank;
        }
    }
    return MPI_Group_incl(group, found, ranks, newgroup);
}

int MPI_Group_range_excl(MPI_Group group, int count, int ranges[][3], MPI_Group *newgroup) {
    ENTER;
    TRY(MPI_Group_range_incl(group, count, ranges, newgroup));
    return without(group, *newgroup, newgroup);
}

int MPI_Group_translate_ranks(MPI_Group from, int count, const int ranks[], MPI_Group to,
                              int translated[]) {
    ENTER;
    GROUP(from);
    GROUP(to);
    EACH(i, count) {
        int rank = ranks[i];
        REQUIRE(rank == MPI_PROC_NULL || (rank >= 0 && rank < from->size), MPI_ERR_RANK);
        translated[i] = rank == MPI_PROC_NULL ? rank : __mpi_find(to, from->members[rank]);
    }
    return MPI_SUCCESS;
}

int MPI_Group_compare(MPI_Group first, MPI_Group second, int *result) {
    ENTER;
    GROUP(first);
    GROUP(second);
    *result = first->size == second->size ? MPI_IDENT : MPI_UNEQUAL;
    EACH(i, first->size) {
        int place = __mpi_find(second, first->members[i]);
        int match = place == i ? MPI_IDENT : place == MPI_UNDEFINED ? MPI_UNEQUAL : MPI_SIMILAR;
        *result = GREATER(*result, match);
    }
    return MPI_SUCCESS;
}

int MPI_Comm_rank(MPI_Comm comm, int *rank) {
    ENTER;
    ANY_COMM(comm);
    return *rank = comm->rank, MPI_SUCCESS;
}

int MPI_Comm_size(MPI_Comm comm, int *size) {
    ENTER;
    ANY_COMM(comm);
    return *size = comm->size, MPI_SUCCESS;
}

int MPI_Comm_group(MPI_Comm comm, MPI_Group *group) {
    ENTER;
    ANY_COMM(comm);
    return *group = __mpi_new_group(comm->size, comm->group->members), MPI_SUCCESS;
}

int MPI_Comm_compare(MPI_Comm first, MPI_Comm second, int *result) {
    ENTER;
    COMM(first);
    COMM(second);
    TRY(MPI_Group_compare(first->group, second->group, result));
    if (*result == MPI_IDENT && first != second) *result = MPI_CONGRUENT;
    return MPI_SUCCESS;
}

/* `ranks` are those of the parent. */
static MPI_Comm new_comm(MPI_Comm parent, int size, const long *ranks) {
    MPI_Comm comm = NEW(struct mpi_comm, 1);
    *comm = (struct mpi_comm){COMM_MARK, 0, size, host_comm(parent->number, ranks, size),
                              __mpi_new_group(size, NULL), parent->handler};
    EACH(i, size) comm->group->members[i] = parent->group->members[ranks[i]];
    return comm->rank = __mpi_find(comm->group, __mpi_world.rank), comm;
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm) {
    ENTER;
    COMM(comm);
    GROUP(group);
    *newcomm = MPI_COMM_NULL;
    if (__mpi_find(group, __mpi_world.rank) == MPI_UNDEFINED) return MPI_SUCCESS;
    SCRATCH(long, ranks, group->size);
    EACH(i, group->size)
        REQUIRE((ranks[i] = __mpi_find(comm->group, group->members[i])) >= 0, MPI_ERR_GROUP);
    return *newcomm = new_comm(comm, group->size, ranks), MPI_SUCCESS;
}

int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm) {
    ENTER;
    TRY(MPI_Barrier(comm));
    return MPI_Comm_create_group(comm, group, 0, newcomm);
}

static int inherit(MPI_Comm comm, MPI_Comm copy) {
    if (comm->topology) {
        size_t size = sizeof *comm->topology + comm->topology->length * sizeof(int);
        copy->topology = memcpy(__mpi_alloc(size), comm->topology, size);
    }
    return __mpi_copy_attributes(comm, copy);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    ENTER;
    ANY_COMM(comm);
    if (comm->remote)
        TRY(__mpi_join(comm->local, __mpi_new_group(comm->remote->size, comm->remote->members), newcomm));
    else TRY(MPI_Comm_create(comm, comm->group, newcomm));
    return inherit(comm, *newcomm);
}

/* The others need not have come, since nothing has to be agreed. */
int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request) {
    ENTER;
    COMM(comm);
    TRY(MPI_Comm_create_group(comm, comm->group, 0, newcomm));
    TRY(inherit(comm, *newcomm));
    return MPI_Ibarrier(comm, request);
}

int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm) {
    ENTER;
    return MPI_Comm_dup(comm, newcomm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
    ENTER;
    COMM(comm);
    REQUIRE(color >= 0 || color == MPI_UNDEFINED, MPI_ERR_ARG);
    SCRATCH(int, wishes, 2 * comm->size);
    SCRATCH(long, ranks, comm->size);
    TRY(MPI_Allgather((int[]){color, key}, 2, MPI_INT, wishes, 2, MPI_INT, comm));
    int size = 0;
    EACH(rank, comm->size) if (wishes[2 * rank] == color) {
        int at = size++;
        for (; at && wishes[2 * ranks[at - 1] + 1] > wishes[2 * rank + 1]; at--)
            ranks[at] = ranks[at - 1];
        ranks[at] = rank;
    }
    *newcomm = color == MPI_UNDEFINED ? MPI_COMM_NULL : new_comm(comm, size, ranks);
    return MPI_SUCCESS;
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *newcomm) {
    ENTER;
    return MPI_Comm_split(comm, type == MPI_UNDEFINED ? type : __mpi_node, key, newcomm);
}

/* Requests in progress may still point to it, so only its parts are freed. */
int MPI_Comm_free(MPI_Comm *handle) {
    ENTER;
    MPI_Comm comm = *handle;
    REQUIRE(IS_A(comm, COMM_MARK), MPI_ERR_COMM);
    TRY(__mpi_delete_attributes(comm));
    comm->mark = 0, free(comm->group), free(comm->topology);
    return *handle = MPI_COMM_NULL, MPI_SUCCESS;
}

int MPI_Comm_get_name(MPI_Comm comm, char *name, int *length) {
    ENTER;
    ANY_COMM(comm);
    return __mpi_copy_name(name, comm->name, length), MPI_SUCCESS;
}

int MPI_Comm_set_name(MPI_Comm comm, const char *name) {
    ENTER;
    ANY_COMM(comm);
    return __mpi_copy_name(comm->name, name, NULL), MPI_SUCCESS;
}

/* No process is spawned by another. */
int MPI_Comm_get_parent(MPI_Comm *parent) { return *parent = MPI_COMM_NULL, MPI_SUCCESS; }

/* No hint has any effect, so none is in use. */
int MPI_Comm_set_info(MPI_Comm comm, MPI_Info info) {
    ENTER;
    ANY_COMM(comm);
    return MPI_SUCCESS;
}

int MPI_Comm_get_info(MPI_Comm comm, MPI_Info *info) {
    ENTER;
    ANY_COMM(comm);
    return MPI_Info_create(info);
}

int MPI_Comm_disconnect(MPI_Comm *comm) {
    ENTER;
    return MPI_Comm_free(comm);
}
