# Intercommunicators, and the executors of mpi4py.futures.
cat > inter.py <<'END'
from array import array
from mpi4py import MPI
world = MPI.COMM_WORLD
odd = world.rank % 2
inter = world.Split(odd).Create_intercomm(0, world, 1 - odd)
root = 0 if odd else MPI.ROOT if inter.rank == 0 else MPI.PROC_NULL
status, mine, total, each = MPI.Status(), array("i", [world.rank + 1]), array("i", [0]), array("i", [0, 0])
said = [inter.remote_size, inter.bcast("news", root), inter.gather(world.rank, root), inter.allreduce(world.rank)]
if inter.rank == 0:
    said += inter.sendrecv(world.rank, 0, status=status), status.source
inter.Allreduce(mine, total)
inter.Allgather(mine, [each, 1, MPI.INT])
said += total[0], each.tolist(), inter.Merge(not odd).rank
for line in world.gather(said) or ():
    print(line)
END
mpirun --oversubscribe -n 3 python3 inter.py
cat > pool.py <<'END'
from mpi4py import MPI
from mpi4py.futures import MPIPoolExecutor
def inverse(x):
    return 1 / x, MPI.COMM_WORLD.rank > 0
if __name__ == "__main__":
    with MPIPoolExecutor() as pool:
        print(pool.num_workers, list(pool.map(inverse, [1, 2, 4], chunksize=2)))
        print(type(pool.submit(inverse, 0).exception()), list(pool.starmap(pow, [(2, 5)])))
END
mpirun --oversubscribe -n 3 python3 -m mpi4py.futures pool.py
