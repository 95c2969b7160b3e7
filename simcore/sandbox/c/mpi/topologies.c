/* Cartesian grids, graphs, and collectives among neighbours. Ranks are never reordered. */
#include "internal.h"

#define TOPOLOGY(wanted) ENTER; COMM(comm); \
    REQUIRE(comm->topology && comm->topology->kind == wanted, MPI_ERR_TOPOLOGY); \
    int count = comm->topology->count, *first = comm->topology->numbers, *second = first + count

/* A communicator of the ranks that share a `color`, with two lists of numbers. */
static int attach(MPI_Comm comm, int color, int kind, int count, const int *first,
                  int second_count, const int *second, MPI_Comm *newcomm) {
    TRY(MPI_Comm_split(comm, color, 0, newcomm));
    if (!*newcomm) return MPI_SUCCESS;
    struct topology *topology = __mpi_alloc(sizeof *topology + (count + second_count) * sizeof(int));
    *topology = (struct topology){kind, count, count + second_count};
    memcpy(topology->numbers, first, count * sizeof(int));
    memcpy(topology->numbers + count, second, second_count * sizeof(int));
    return (*newcomm)->topology = topology, MPI_SUCCESS;
}

int MPI_Topo_test(MPI_Comm comm, int *kind) {
    ENTER;
    COMM(comm);
    return *kind = comm->topology ? comm->topology->kind : MPI_UNDEFINED, MPI_SUCCESS;
}

int MPI_Dims_create(int nodes, int ndims, int dims[]) {
    ENTER;
    REQUIRE(nodes > 0 && ndims >= 0, MPI_ERR_DIMS);
    SCRATCH(int, sizes, ndims);
    int open = 0, primes[32], prime_count = 0;
    EACH(i, ndims) {
        REQUIRE(!dims[i] || (dims[i] > 0 && nodes % dims[i] == 0), MPI_ERR_DIMS);
        if (dims[i]) nodes /= dims[i];
        else sizes[open++] = 1;
    }
    REQUIRE(open || nodes == 1, MPI_ERR_DIMS);
    for (int prime = 2; nodes > 1; prime++)
        for (; nodes % prime == 0; nodes /= prime) primes[prime_count++] = prime;
    /* The largest factor left goes to the smallest size, which is kept last. */
    while (prime_count--) {
        int at = open - 1, size = sizes[at] * primes[prime_count];
        for (; at && sizes[at - 1] < size; at--) sizes[at] = sizes[at - 1];
        sizes[at] = size;
    }
    for (int i = ndims; i--;) if (!dims[i]) dims[i] = sizes[--open];
    return MPI_SUCCESS;
}

int MPI_Cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder,
                    MPI_Comm *newcomm) {
    ENTER;
    COMM(comm);
    REQUIRE(ndims >= 0, MPI_ERR_ARG);
    long size = 1;
    EACH(i, ndims) REQUIRE(dims[i] > 0 && (size *= dims[i]) <= comm->size, MPI_ERR_ARG);
    int color = comm->rank < size ? 0 : MPI_UNDEFINED;
    return attach(comm, color, MPI_CART, ndims, dims, ndims, periods, newcomm);
}

int MPI_Cartdim_get(MPI_Comm comm, int *ndims) {
    TOPOLOGY(MPI_CART);
    return *ndims = count, MPI_SUCCESS;
}

int MPI_Cart_coords(MPI_Comm comm, int rank, int room, int coords[]) {
    TOPOLOGY(MPI_CART);
    REQUIRE(rank >= 0 && rank < comm->size, MPI_ERR_RANK);
    for (int i = count; i--; rank /= first[i]) if (i < room) coords[i] = rank % first[i];
    return MPI_SUCCESS;
}

int MPI_Cart_get(MPI_Comm comm, int room, int dims[], int periods[], int coords[]) {
    TOPOLOGY(MPI_CART);
    EACH(i, LESSER(count, room)) dims[i] = first[i], periods[i] = second[i];
    return MPI_Cart_coords(comm, comm->rank, room, coords);
}

static int wrapped(int place, int size) { return (place % size + size) % size; }

int MPI_Cart_rank(MPI_Comm comm, const int coords[], int *rank) {
    TOPOLOGY(MPI_CART);
    *rank = 0;
    EACH(i, count) {
        REQUIRE(second[i] || wrapped(coords[i], first[i]) == coords[i], MPI_ERR_ARG);
        *rank = *rank * first[i] + wrapped(coords[i], first[i]);
    }
    return MPI_SUCCESS;
}

int MPI_Cart_shift(MPI_Comm comm, int direction, int distance, int *source, int *dest) {
    TOPOLOGY(MPI_CART);
    REQUIRE(direction >= 0 && direction < count, MPI_ERR_DIMS);
    int stride = 1, size = first[direction];
    for (int i = direction + 1; i < count; i++) stride *= first[i];
    int here = comm->rank / stride % size;
    EACH(forward, 2) {
        int wanted = here + (forward ? distance : -distance), there = wrapped(wanted, size);
        bool exists = second[direction] || there == wanted;
        *(forward ? dest : source) = exists ? comm->rank + (there - here) * stride : MPI_PROC_NULL;
    }
    return MPI_SUCCESS;
}

int MPI_Cart_sub(MPI_Comm comm, const int remains[], MPI_Comm *newcomm) {
    TOPOLOGY(MPI_CART);
    SCRATCH(int, coords, 3 * count);
    int *dims = coords + count, *periods = dims + count, kept = 0, color = 0;
    MPI_Cart_coords(comm, comm->rank, count, coords);
    EACH(i, count) {
        if (remains[i]) dims[kept] = first[i], periods[kept++] = second[i];
        else color = color * first[i] + coords[i];
    }
    return attach(comm, color, MPI_CART, kept, dims, kept, periods, newcomm);
}

int MPI_Graph_create(MPI_Comm comm, int nodes, const int index[], const int edges[], int reorder,
                     MPI_Comm *newcomm) {
    ENTER;
    COMM(comm);
    REQUIRE(nodes >= 0 && nodes <= comm->size, MPI_ERR_ARG);
    int color = comm->rank < nodes ? 0 : MPI_UNDEFINED;
    return attach(comm, color, MPI_GRAPH, nodes, index, nodes ? index[nodes - 1] : 0, edges,
            newcomm);
}

int MPI_Graphdims_get(MPI_Comm comm, int *nodes, int *edges) {
    TOPOLOGY(MPI_GRAPH);
    return *nodes = count, *edges = first[count - 1], MPI_SUCCESS;
}

int MPI_Graph_get(MPI_Comm comm, int index_room, int edge_room, int index[], int edges[]) {
    TOPOLOGY(MPI_GRAPH);
    EACH(i, LESSER(count, index_room)) index[i] = first[i];
    EACH(i, LESSER(first[count - 1], edge_room)) edges[i] = second[i];
    return MPI_SUCCESS;
}

int MPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *degree) {
    TOPOLOGY(MPI_GRAPH);
    REQUIRE(rank >= 0 && rank < count, MPI_ERR_RANK);
    return *degree = first[rank] - (rank ? first[rank - 1] : 0), MPI_SUCCESS;
}

int MPI_Graph_neighbors(MPI_Comm comm, int rank, int room, int neighbors[]) {
    TOPOLOGY(MPI_GRAPH);
    int degree;
    TRY(MPI_Graph_neighbors_count(comm, rank, &degree));
    EACH(i, LESSER(degree, room)) neighbors[i] = second[first[rank] - degree + i];
    return MPI_SUCCESS;
}

/* Any rank may name any edge, so each hears of them all and picks its own. */
int MPI_Dist_graph_create(MPI_Comm comm, int count, const int sources[], const int degrees[],
                          const int dests[], const int *weights, MPI_Info info, int reorder,
                          MPI_Comm *newcomm) {
    struct edge { int source, dest, weight; };
    ENTER;
    COMM(comm);
    int named = 0, total = 0, in = 0, out = 0;
    EACH(i, count) named += degrees[i];
    SCRATCH(struct edge, own, named);
    for (int i = 0, at = 0; i < count; i++)
        for (int end = at + degrees[i]; at < end; at++)
            own[at] = (struct edge){sources[i], dests[at], weights == MPI_UNWEIGHTED ? 1 : weights[at]};
    SCRATCH(int, sizes, comm->size);
    SCRATCH(int, places, comm->size);
    TRY(MPI_Allgather(&(int){3 * named}, 1, MPI_INT, sizes, 1, MPI_INT, comm));
    EACH(i, comm->size) places[i] = 3 * total, total += sizes[i] / 3;
    SCRATCH(struct edge, edges, total);
    TRY(MPI_Allgatherv(own, 3 * named, MPI_INT, edges, sizes, places, MPI_INT, comm));
    SCRATCH(int, from, 4 * total);
    int *to = from + total, *from_weights = to + total, *to_weights = from_weights + total;
    EACH(i, total) {
        if (edges[i].dest == comm->rank) from[in] = edges[i].source, from_weights[in++] = edges[i].weight;
        if (edges[i].source == comm->rank) to[out] = edges[i].dest, to_weights[out++] = edges[i].weight;
    }
    if (weights == MPI_UNWEIGHTED) from_weights = to_weights = MPI_UNWEIGHTED;
    return MPI_Dist_graph_create_adjacent(comm, in, from, from_weights, out, to, to_weights, info,
                                          reorder, newcomm);
}

int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                   const int *source_weights, int outdegree, const int dests[],
                                   const int *dest_weights, MPI_Info info, int reorder,
                                   MPI_Comm *newcomm) {
    ENTER;
    COMM(comm);
    REQUIRE(indegree >= 0 && outdegree >= 0, MPI_ERR_ARG);
    /* The second list is the number of destinations, the destinations, and any weights. */
    bool is_weighted = source_weights != MPI_UNWEIGHTED;
    SCRATCH(int, rest, 1 + 2 * outdegree + indegree);
    int length = 0;
    rest[length++] = outdegree;
    EACH(i, outdegree) rest[length++] = dests[i];
    EACH(i, is_weighted * indegree) rest[length++] = source_weights[i];
    EACH(i, is_weighted * outdegree) rest[length++] = dest_weights[i];
    return attach(comm, 0, MPI_DIST_GRAPH, indegree, sources, length, rest, newcomm);
}

int MPI_Dist_graph_neighbors_count(MPI_Comm comm, int *indegree, int *outdegree, int *is_weighted) {
    TOPOLOGY(MPI_DIST_GRAPH);
    *indegree = count, *outdegree = *second;
    return *is_weighted = comm->topology->length > count + 1 + *second, MPI_SUCCESS;
}

int MPI_Dist_graph_neighbors(MPI_Comm comm, int source_room, int sources[], int *source_weights,
                             int dest_room, int dests[], int *dest_weights) {
    TOPOLOGY(MPI_DIST_GRAPH);
    int outdegree = *second++, *weights = second + outdegree;
    bool has_weights = weights < first + comm->topology->length && source_weights != MPI_UNWEIGHTED;
    EACH(i, LESSER(count, source_room)) {
        sources[i] = first[i];
        if (has_weights) source_weights[i] = weights[i];
    }
    EACH(i, LESSER(outdegree, dest_room)) {
        dests[i] = second[i];
        if (has_weights) dest_weights[i] = weights[count + i];
    }
    return MPI_SUCCESS;
}

/* One direction of an exchange. Without `counts`, blocks of `count` lie `step` elements apart.
   With `types`, each block has its own, and its place in bytes. */
struct blocks {
    const void *buffer;
    int count, step;
    const int *counts, *displs;
    MPI_Datatype type;
    const MPI_Datatype *types;
    const MPI_Aint *places;
};

static int exchange(struct blocks out, struct blocks in, MPI_Comm comm, MPI_Request *request) {
    COMM(comm);
    struct topology *topology = comm->topology;
    REQUIRE(topology, MPI_ERR_TOPOLOGY);
    bool is_grid = topology->kind == MPI_CART;
    SCRATCH(int, peers, topology->length);
    int degrees[2] = {topology->length, topology->length}, *lists[2] = {peers, peers};
    if (is_grid) {
        EACH(i, topology->count) MPI_Cart_shift(comm, i, 1, peers + 2 * i, peers + 2 * i + 1);
    } else if (topology->kind == MPI_GRAPH) {
        MPI_Graph_neighbors_count(comm, comm->rank, degrees);
        MPI_Graph_neighbors(comm, comm->rank, degrees[1] = degrees[0], peers);
    } else {
        degrees[0] = topology->count, lists[0] = topology->numbers;
        degrees[1] = lists[0][degrees[0]], lists[1] = lists[0] + degrees[0] + 1;
    }
    MPI_Request last = *request = __mpi_finished_request(0);
    EACH(sends, 2) EACH(i, degrees[sends]) {
        struct blocks side = sends ? out : in;
        if (side.types) side.type = side.types[i];
        TYPE(side.type);
        long offset = side.types ? side.places[i]
                : (side.counts ? side.displs[i] : i * side.step) * side.type->extent;
        TRY(__mpi_message(sends ? SEND : RECEIVE, (char *)side.buffer + offset,
                          side.counts ? side.counts[i] : side.count, side.type, lists[sends][i], 0,
                          comm, &last->next));
        last = last->next;
        /* Tags below MPI_ANY_TAG match no receive of the user's. */
        last->record.tag = -2 - (is_grid ? i ^ sends : 0);
        __mpi_start(last, false);
    }
    if (IS_OUTERMOST) __mpi_run(NULL, 0, 0);
    return MPI_SUCCESS;
}

#define SAME(buffer, count, type) (struct blocks){buffer, count, 0, NULL, NULL, type}
#define EVEN(buffer, count, type) (struct blocks){buffer, count, count, NULL, NULL, type}
#define UNEVEN(buffer, counts, displs, type) (struct blocks){buffer, 0, 0, counts, displs, type}

int MPI_Ineighbor_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                            MPI_Request *request) {
    ENTER;
    return exchange(SAME(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm,
            request);
}

int MPI_Ineighbor_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                             void *recvbuf, const int recvcounts[], const int displs[],
                             MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER;
    return exchange(SAME(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, displs,
            recvtype), comm, request);
}

int MPI_Ineighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                           void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                           MPI_Request *request) {
    ENTER;
    return exchange(EVEN(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm,
            request);
}

int MPI_Ineighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                            MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                            const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                            MPI_Request *request) {
    ENTER;
    return exchange(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), UNEVEN(recvbuf, recvcounts,
            rdispls, recvtype), comm, request);
}

int MPI_Neighbor_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                           void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    BLOCKING(MPI_Ineighbor_allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
            comm, &request), NULL);
}

int MPI_Neighbor_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                            void *recvbuf, const int recvcounts[], const int displs[],
                            MPI_Datatype recvtype, MPI_Comm comm) {
    BLOCKING(MPI_Ineighbor_allgatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
            recvtype, comm, &request), NULL);
}

int MPI_Neighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype,
                          void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    BLOCKING(MPI_Ineighbor_alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
            comm, &request), NULL);
}

int MPI_Neighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                           MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                           const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
    BLOCKING(MPI_Ineighbor_alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts,
            rdispls, recvtype, comm, &request), NULL);
}

int MPI_Ineighbor_alltoallw(const void *sendbuf, const int sendcounts[],
                            const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                            void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[],
                            const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request) {
    ENTER;
    struct blocks out = {sendbuf, .counts = sendcounts, .types = sendtypes, .places = sdispls};
    struct blocks in = {recvbuf, .counts = recvcounts, .types = recvtypes, .places = rdispls};
    return exchange(out, in, comm, request);
}

int MPI_Neighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[],
                           const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                           const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                           MPI_Comm comm) {
    BLOCKING(MPI_Ineighbor_alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts,
            rdispls, recvtypes, comm, &request), NULL);
}
