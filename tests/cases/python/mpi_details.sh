# Errors, pairs, packing and matched probes.
cat > d.py <<'END'
import numpy as np
from mpi4py import MPI
comm = MPI.COMM_WORLD
best = np.array([(5.0 - comm.rank, comm.rank)], np.dtype([("value", "f8"), ("rank", "i4")], align=True))
comm.Allreduce(MPI.IN_PLACE, [best, MPI.DOUBLE_INT], MPI.MINLOC)
column, packed = MPI.DOUBLE.Create_vector(2, 1, 2).Commit(), bytearray(16)
if comm.rank:
    comm.send({"a": 1}, 0, 4)
    comm.Send([packed, column.Pack(np.arange(3.0), packed, 0, comm), MPI.PACKED], 0)
else:
    print(best, comm.mprobe(status=(status := MPI.Status())).recv(), status.tag)
    comm.Mprobe().Recv([packed, MPI.PACKED])
    print(MPI.DOUBLE.Unpack(packed, 0, values := np.zeros(2), comm), values, column.Get_true_extent())
    try:
        comm.send(1, 9)
    except MPI.Exception as error:
        print(error.Get_error_class(), MPI.ERR_RANK, MPI.ERR_WIN, comm.Get_attr(MPI.TAG_UB) > 32766)
END
mpirun --oversubscribe -n 2 python3 d.py
