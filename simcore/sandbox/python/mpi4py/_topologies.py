"""Communicators whose ranks have neighbours: grids and graphs."""

import math

from mpi4py._communicators import Comm
from mpi4py._data import Message, memory
from mpi4py._errors import MPIError
from mpi4py._requests import PROC_NULL, Request

CART, GRAPH, DIST_GRAPH = 1, 2, 3
_FIRST_TAG = 1 << 40  # above any of the student's


class Topocomm(Comm):
    """`inedges` and `outedges` are the ranks that it hears from and sends to."""

    inoutedges = property(lambda self: (self.inedges, self.outedges))
    indegree = property(lambda self: len(self.inedges))
    outdegree = property(lambda self: len(self.outedges))
    degrees = property(lambda self: (self.indegree, self.outdegree))

    def _tags(self, place):
        """Of what it sends to its neighbour in this place, and of what it receives from there."""
        return _FIRST_TAG, _FIRST_TAG

    def _exchange(self, send, parts, receive, places):
        sends = enumerate(zip(self.outedges, parts, strict=True))
        receives = enumerate(zip(self.inedges, places, strict=True))
        requests = [receive(place, peer, self._tags(n)[1]) for n, (peer, place) in receives]
        requests += [send(part, peer, self._tags(n)[0]) for n, (peer, part) in sends]
        return Request.waitall(requests)[: self.indegree]

    def neighbor_alltoall(self, sendobj):
        return self._exchange(self.isend, sendobj, self.irecv, [None] * self.indegree)

    def neighbor_allgather(self, sendobj):
        return self.neighbor_alltoall([sendobj] * self.outdegree)

    def _receive_blocks(self, parts, recvbuf, is_uneven):
        whole = Message(recvbuf, is_written=True, ranks=self.indegree or 1, is_uneven=is_uneven)
        self._exchange(self.Isend, parts, self.Irecv, blocks_of(whole, self.indegree))
        whole.finish()

    def Neighbor_allgather(self, sendbuf, recvbuf, is_uneven=False):
        self._receive_blocks([sendbuf] * self.outdegree, recvbuf, is_uneven)

    def Neighbor_alltoall(self, sendbuf, recvbuf, is_uneven=False):
        whole = Message(sendbuf, ranks=self.outdegree or 1, is_uneven=is_uneven)
        self._receive_blocks(blocks_of(whole, self.outdegree), recvbuf, is_uneven)

    def Neighbor_allgatherv(self, sendbuf, recvbuf):
        self.Neighbor_allgather(sendbuf, recvbuf, is_uneven=True)

    def Neighbor_alltoallv(self, sendbuf, recvbuf):
        self.Neighbor_alltoall(sendbuf, recvbuf, is_uneven=True)


def blocks_of(whole, count):
    parts = whole.parts or [each for n in range(count) for each in (n * whole.size, whole.size)]
    return [memory(whole.address + parts[2 * n], parts[2 * n + 1]) for n in range(count)]


class Graphcomm(Topocomm):
    topology = GRAPH
    inedges = outedges = neighbors = property(lambda self: self.Get_neighbors(self.rank))

    def Get_dims(self):
        return len(self.index), len(self.edges)

    def Get_topo(self):
        return self.index, self.edges

    def Get_neighbors(self, rank):
        return self.edges[[0, *self.index][rank] : self.index[rank]]

    def Get_neighbors_count(self, rank):
        return len(self.Get_neighbors(rank))


class Distgraphcomm(Topocomm):
    topology = DIST_GRAPH

    def Get_dist_neighbors_count(self):
        return *self.degrees, self._weights is not None

    def Get_dist_neighbors(self):
        return *self.inoutedges, self._weights


class Cartcomm(Topocomm):
    topology = CART
    inedges = outedges = property(
        lambda self: [r for n in range(self.dim) for r in self.Shift(n, 1)]
    )
    ndim = dim = property(lambda self: len(self.dims))
    coords = property(lambda self: self.Get_coords(self.rank))
    topo = property(lambda self: (self.dims, self.periods, self.coords))

    def _tags(self, place):
        """Both neighbours along a short, periodic dimension may be the same rank."""
        return _FIRST_TAG + place, _FIRST_TAG + (place ^ 1)

    def Get_dim(self):
        return self.dim

    def Get_topo(self):
        return self.topo

    def Get_coords(self, rank):
        return [rank // math.prod(self.dims[n + 1 :]) % dim for n, dim in enumerate(self.dims)]

    def Get_cart_rank(self, coords):
        rank = 0
        for at, dim, wraps in zip(coords, self.dims, self.periods, strict=True):
            if not wraps and not 0 <= at < dim:
                raise MPIError("MPI_ERR_ARG: invalid argument of some other kind")
            rank = rank * dim + at % dim
        return rank

    def Shift(self, direction, disp):
        def neighbour(step):
            coords = self.coords
            coords[direction] += step
            is_inside = self.periods[direction] or 0 <= coords[direction] < self.dims[direction]
            return self.Get_cart_rank(coords) if is_inside else PROC_NULL

        return neighbour(-disp), neighbour(disp)

    def Sub(self, remain_dims):
        def part(values, is_kept):
            return [x for x, kept in zip(values, remain_dims, strict=True) if bool(kept) == is_kept]

        fixed = part(self.coords, False)
        ranks = [rank for rank in range(self.size) if part(self.Get_coords(rank), False) == fixed]
        return _shaped(self._of(ranks, Cartcomm), part(self.dims, True), part(self.periods, True))


def Compute_dims(nnodes, dims):
    dims = [0] * dims if isinstance(dims, int) else list(dims)
    left, rest = divmod(nnodes, math.prod(filter(None, dims)))
    if rest:
        raise MPIError("MPI_ERR_DIMS: invalid topology dimension")
    free = [1] * dims.count(0)
    for factor in range(left, 1, -1):
        while free and not left % factor and all(factor % each for each in range(2, factor)):
            free[free.index(min(free))] *= factor
            left //= factor
    free.sort()
    return [each or free.pop() for each in dims]


def _shaped(comm, dims, periods):
    comm.dims, comm.periods = list(map(int, dims)), [int(bool(each)) for each in periods]
    return comm


def _creates(function):
    setattr(Comm, function.__name__.removeprefix("_"), function)


@_creates
def _Create_cart(comm, dims, periods=None, reorder=False):
    if math.prod(dims) > comm.size:
        raise MPIError("MPI_ERR_ARG: invalid argument of some other kind")
    periods = periods if hasattr(periods, "__len__") else [periods] * len(dims)
    return _shaped(comm._of(range(math.prod(dims)), Cartcomm), dims, periods)


@_creates
def _Create_graph(comm, index, edges, reorder=False):
    graph = comm._of(range(len(index)), Graphcomm)
    graph.index, graph.edges = list(map(int, index)), list(map(int, edges))
    return graph


@_creates
def _Create_dist_graph_adjacent(
    comm, sources, destinations, sourceweights=None, destweights=None, info=None, reorder=False
):
    graph = comm._of(range(comm.size), Distgraphcomm)
    graph.inedges, graph.outedges = list(map(int, sources)), list(map(int, destinations))
    graph._weights = None if sourceweights is None else (list(sourceweights), list(destweights))
    return graph
