cat > m.py <<'END'
import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
rank, size, said = comm.rank, comm.size, []
grid = comm.Create_cart(MPI.Compute_dims(size, 2), periods=[True, False])
said += [grid.Get_coords(3), grid.Shift(0, 1), grid.Shift(1, 1)[0] == MPI.PROC_NULL]
said.append(grid.Sub([True, False]).allgather(rank))

table, halo = np.arange(6.0).reshape(2, 3) + 10 * rank, np.zeros(2)
column = MPI.DOUBLE.Create_vector(2, 1, 3).Commit()
MPI.Request.Waitall(
    [comm.Isend([table, 1, column], (rank + 1) % size), comm.Irecv(halo, (rank - 1) % size)]
)
said += [halo.tolist(), comm.sendrecv(rank, rank ^ 1, source=rank ^ 1)]

whole, total, swapped = np.empty(size, int), np.array(0.0), np.empty(size, "i")
comm.Allgather(np.array([rank * 10**10]), whole)
comm.Iallreduce(np.array(rank + 0.5), total, MPI.MAX).Wait()
comm.Alltoall(np.full(size, rank, "i"), swapped)
said += [whole.tolist(), float(total), swapped.tolist()]
said += [comm.allreduce((-rank, rank), MPI.MINLOC), comm.allreduce([rank]), comm.exscan(1)]

if rank:
    comm.send("x" * 100_000 * rank, 0, tag=rank)
else:
    status = MPI.Status()
    comm.probe(source=2, status=status)
    said += [status.Get_tag(), sorted(len(comm.recv()) for _ in range(size - 1))]

counter = np.zeros(1, "i")
window = MPI.Win.Create(counter, 4, comm=comm)
window.Fence()
window.Accumulate(np.ones(1, "i"), 0)
window.Fence()
file = MPI.File.Open(comm, "ranks", MPI.MODE_WRONLY | MPI.MODE_CREATE)
file.Write_at_all(2 * rank, b"%d\n" % rank)
file.Close()
if not rank:
    print(*said, counter, sep="\n")
END
mpirun --oversubscribe -n 4 python3 m.py; cat ranks
