cat > m.py <<'END'
import numpy as np
from mpi4py import MPI
from mpi4py.util.dtlib import from_numpy_dtype

comm = MPI.COMM_WORLD
rank, size, said = comm.rank, comm.size, []
everyone = comm.Get_group()
odd = everyone.Range_incl(np.array([(3, 1, -2)], float))
said += [MPI.Group.Translate_ranks(odd, [0, 1], everyone), everyone.Range_excl([(0, 2, 1)]).size]
said.append(MPI.Group.Union(odd, everyone).Get_rank())
said.append(MPI.Comm.Compare(comm, comm.Dup()) == MPI.CONGRUENT)

grid, around = comm.Create_cart([2, 2], periods=[True, False]), np.full(4, -1, "i")
grid.Neighbor_allgather(np.array([rank], "i"), around)
line = comm.Create_cart([size], periods=[True])
ring = comm.Create_dist_graph_adjacent([(rank - 1) % size], [(rank + 1) % size])
said += [around.tolist(), line.neighbor_alltoall([-rank, rank]), ring.neighbor_allgather(rank)]

particle = np.dtype([("id", "i1"), ("place", "f8", 2), ("kind", "i4")], align=True)
kind, one = from_numpy_dtype(particle).Commit(), np.array([(rank, (rank, 0.5), 7)], particle)
comm.Bcast([one, kind], 2)
said += [kind.size, kind.extent, one["place"].tolist()]

shared = MPI.Win.Allocate_shared(0 if rank else 8 * size, 8, comm=comm)
table = np.ndarray(size, "d", shared.Shared_query(0)[0])
table[rank] = rank * rank
shared.Fence(MPI.MODE_NOPUT)
said.append(table.tolist())

cell, old = np.zeros(2, "i"), np.zeros(1, "i")
window = MPI.Win.Create(cell, 4, comm=comm)
window.Post(everyone.Incl([(rank + 1) % size]))
window.Start(everyone.Incl([(rank - 1) % size]))
window.Put(np.array([rank], "i"), (rank - 1) % size, [1, 1, MPI.INT])
window.Complete()
window.Wait()
comm.Barrier()
window.Lock_all()
window.Compare_and_swap(np.array([9], "i"), np.array([0], "i"), old, 0)
window.Unlock_all()
said += [sorted(comm.allgather(int(old[0]))), cell.tolist()]

file = MPI.File.Open(comm, "letters", MPI.MODE_RDWR | MPI.MODE_CREATE)
file.Write_ordered(b"%d" % rank * (rank + 1))
file.Set_view(10, MPI.BYTE, MPI.BYTE.Create_subarray([size], [1], [rank]).Commit())
file.Write_all(b"abcd"[rank : rank + 1] * 2)
file.Iwrite(b"-").Wait()
said.append(file.Get_position())
file.Close()
if not rank:
    print(*said, sep="\n")
END
mpirun --oversubscribe -n 4 python3 m.py; cat letters; echo
